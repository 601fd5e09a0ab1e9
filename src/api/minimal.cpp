#include "api/minimal.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <optional>
#include <ranges>
#include <set>

#include "abduce/error.hpp"
#include "abduction/explain.hpp"
#include "api/loaded_model.hpp"
#include "appraisal/appraiser.hpp"
#include "base/spelling.hpp"
#include "base/text.hpp"
#include "explain/answers.hpp"
#include "explain/description.hpp"
#include "explain/measures.hpp"
#include "prolog/writer.hpp"
#include "question/findings.hpp"

namespace abduce::api {
namespace {

/// Under `--prior` each explanation's posterior takes a propagation, so only so many get one.
constexpr std::size_t kMostPosteriors = 100;
/// An explanation this close to all of P(evidence) is the only way for the evidence to hold.
constexpr double kRounding = 1e-12;
/// The proofs for other methods are an extra, and must not hold up the answer.
constexpr std::size_t kMostProved = 3;
constexpr std::uint64_t kStepsForEachProof = 1'000'000;

std::string text_of(const logic::Signed& literal) {
  return (literal.positive ? "" : "\\+") + logic::to_text(literal.atom);
}

logic::Signed literal_of(const logic::Program& program, const Finding& finding) {
  const bool typed = finding.states.empty() && finding.likelihoods.empty();
  if (!finding.likelihoods.empty() || finding.states.size() > 1 ||
      (typed && question::read_likelihoods(finding.variable))) {
    throw UsageError(
        fmt::format("minimal explanations need each finding to be true or false, "
                    "and {} is uncertain",
                    finding.variable));
  }
  logic::Signed literal = logic::read_literal(program, finding.variable);
  if (!literal.atom.is_ground()) {
    throw InputError(fmt::format("{} holds a variable; a finding must be a ground atom, and a "
                                 "name that starts with a capital needs quotes",
                                 finding.variable),
                     {}, {finding.variable});
  }
  const std::string state = typed ? "true" : fold_case(finding.states.front());
  if (state != "true" && state != "false" && state != "yes" && state != "no") {
    throw InputError(fmt::format("{} is true or false, not '{}'", finding.variable, state), {},
                     {finding.variable});
  }
  if ((state == "false" || state == "no") != finding.negated) literal.positive = !literal.positive;
  return literal;
}

/// The program's own, then the user's, each once.
std::vector<logic::Signed> observations_of(const logic::Program& program, const Question& question,
                                           const Budget& budget) {
  std::vector<logic::Signed> all = logic::stated_evidence(program, budget);
  for (const Finding& finding : question.evidence) {
    all.push_back(question::at_place_of(finding, [&] { return literal_of(program, finding); }));
  }
  std::set<std::pair<std::uint64_t, bool>> seen;
  std::vector<logic::Signed> distinct;
  for (const logic::Signed& literal : all) {
    if (seen.contains({literal.atom.bits(), !literal.positive})) {
      const std::vector names{text_of({literal.atom}), text_of({literal.atom, false})};
      throw ImpossibleEvidence(fmt::format("{} cannot both hold", listed(names)), {}, names);
    }
    if (seen.emplace(literal.atom.bits(), literal.positive).second) distinct.push_back(literal);
  }
  if (distinct.empty() && program.constraints().empty()) {
    throw InputError(
        fmt::format("there is nothing to explain: give an observation with {} ATOM, or state it in "
                    "the program as evidence(ATOM)",
                    spelled("-e")));
  }
  return distinct;
}

/// Poole's explanations entail the evidence, so P(evidence) is all that their posteriors need.
void add_posteriors(Ranking& ranking, double log_evidence) {
  for (Explanation& explanation : ranking.explanations) {
    const double log_share = std::min(0.0, *explanation.log_joint - log_evidence);
    const double others = -std::expm1(log_share);
    const bool alone = others < kRounding * std::max(1.0, -log_evidence);
    const Weight prior = Weight::from_log(*explanation.log_joint);
    explanation.posterior = alone ? 1 : std::exp(log_share);
    explanation.bayes_factor =
        explain::bayes_factor({prior, std::max(0.0, -std::expm1(*explanation.log_joint))},
                              {prior, Weight::from_log(log_evidence) * (alone ? 0 : others)});
  }
}

/// The probability that all of an explanation's abducibles are true, whatever the others are.
void add_posteriors(abduction::Result& result, explain::DiagnosticProblem problem) {
  // A search that met its limit still gets a posterior for its best explanation.
  const std::size_t most = problem.budget.expired() ? 1 : kMostPosteriors;
  problem.budget = problem.budget.without_deadline();
  std::vector<std::vector<Literal>> sets(std::min(most, result.assumed.size()));
  for (std::size_t i = 0; i < sets.size(); ++i) {
    for (const logic::Term atom : result.assumed[i]) {
      const std::optional<VariableId> variable = problem.network().find(logic::to_text(atom));
      if (!variable) return;
      sets[i].push_back({*variable, 1});
    }
  }
  if (problem.estimated()) {
    result.notes.emplace_back(
        "The explanations have no posteriors, as the model is too wide to sum.");
    return;
  }
  const std::vector<Explanation> weighed = explain::describe(problem, sets, explain::Claims::all);
  for (std::size_t i = 0; i < weighed.size(); ++i) {
    Explanation& explanation = result.ranking.explanations[i];
    explanation.log_joint = weighed[i].log_joint;
    explanation.posterior = weighed[i].posterior;
    explanation.bayes_factor = weighed[i].bayes_factor;
  }
  if (sets.size() < result.assumed.size()) {
    result.notes.push_back(fmt::format("Posteriors are given for the first {}.", sets.size()));
  }
}

/// The question as one of probabilities, unless inference meets a limit. It goes before the search,
/// which would use up any time that it is given.
std::optional<explain::DiagnosticProblem> problem_of(const LoadedModel& model,
                                                     const std::optional<Source>& background,
                                                     const Question& question, const Budget& budget,
                                                     std::vector<std::string>& notes) {
  try {
    std::optional<LoadedModel> whole;
    if (background) {
      whole.emplace(Source{model.name(), model.program_text()}, model.consulted(), budget,
                    model.roles(), background);
    }
    explain::DiagnosticProblem problem = (whole ? *whole : model)
                                             .pose(question, explain::Fallback::likeliest_causes,
                                                   budget.portion(0.5), {}, /*choices=*/false);
    problem.budget = budget;
    return problem;
  } catch (const LimitError& limit) {
    notes.push_back(fmt::format("Posteriors are left out: {}.", limit.what()));
    return std::nullopt;
  }
}

}  // namespace

void add_proofs(const LoadedModel& model, const Question& question, Ranking& ranking,
                const Budget& budget) {
  const logic::Program& program = *model.program();
  if (program.has_abducibles()) return;
  try {
    abduction::Request request{.observations = observations_of(program, question, budget),
                               .theory = appraisal::clauses_from(program, 0),
                               .k = 1,
                               .steps = kStepsForEachProof,
                               .settle_ties = false};
    for (const Finding& set : question.interventions) {
      request.interventions.push_back(literal_of(program, set));
    }
    const std::size_t findings = request.observations.size();
    for (Explanation& explanation : ranking.explanations | std::views::take(kMostProved)) {
      request.observations.resize(findings);
      for (const auto& [name, state] : explanation.assignment) {
        if (!model.atom_named(name)) return;
        request.observations.push_back({logic::read_literal(program, name).atom, state == "true"});
      }
      Ranking ways = abduction::explain_observations(program, request, budget).ranking;
      if (ways.explanations.empty()) return;
      // The trees of the findings come first, and are the only ones wanted.
      std::size_t trees = 0;
      for (ProofStep& step : ways.explanations[0].proof) {
        if (step.depth == 0 && ++trees > findings) break;
        explanation.proof.push_back(std::move(step));
      }
    }
  } catch (const Error&) {
    // The answer stands without a proof, as it must if a finding is uncertain or there is none.
    return;
  }
}

Answer explain_minimal(const Model& model, const Question& question,
                       const ExplainOptions& options) {
  const LoadedModel& loaded = model.loaded();
  if (loaded.program() == nullptr) {
    throw UsageError(fmt::format(
        "{} minimal is for logic programs; for a network's concise explanations, try {} mre",
        spelled("--method"), spelled("--method")));
  }
  const Budget budget(question.limits);
  logic::Program program = logic::Program::over(*loaded.program());
  std::optional<Source> background;
  if (!options.background.empty()) {
    background = Source::read(options.background);
    program.load(*background, {.budget = budget});
  }
  const bool weighed = question.prior || (program.has_probabilities() && !program.has_abducibles());

  abduction::Request request{.observations = observations_of(program, question, budget),
                             .theory = appraisal::clauses_from(*loaded.program(), 0),
                             .k = options.k};
  if (!options.examples.empty()) {
    request.examples = appraisal::read_examples(Source::read(options.examples), program);
  }
  for (const Finding& set : question.interventions) {
    request.interventions.push_back(literal_of(program, set));
  }
  // Where there are posteriors, -H says whose to show; otherwise it says what may be assumed.
  for (const std::string& text : weighed ? std::vector<std::string>() : question.hypotheses) {
    const logic::Signed hypothesis = logic::read_literal(program, text);
    if (!hypothesis.positive) throw UsageError("only atoms can be assumed, not " + text);
    request.hypotheses.push_back(hypothesis.atom);
  }
  std::vector<std::string> notes;
  const std::optional<explain::DiagnosticProblem> problem =
      weighed ? problem_of(loaded, background, question, budget, notes) : std::nullopt;
  abduction::Result result = abduction::explain_observations(program, request, budget);

  Answer answer{.kind = Answer::Kind::explain, .rank = question.rank};
  if (problem) {
    if (question.prior) {
      add_posteriors(result, *problem);
    } else {
      add_posteriors(result.ranking, (problem->after.total / problem->before.total).log());
    }
    answer = explain::explain_with(*problem, question.rank, std::move(result.ranking), options);
  } else {
    for (const auto& seen : request.observations) answer.evidence.push_back(text_of(seen));
    for (const auto& set : request.interventions) answer.interventions.push_back(text_of(set));
    answer.exact = result.ranking.exact;
    answer.ranking = std::move(result.ranking);
  }
  answer.notes.insert(answer.notes.begin(), notes.begin(), notes.end());
  // Both groundings tell of the program's guesses.
  std::erase_if(result.notes, [&](const std::string& note) {
    return std::ranges::count(answer.notes, note) != 0;
  });
  answer.notes.insert(answer.notes.begin(), result.notes.begin(), result.notes.end());
  return answer;
}

}  // namespace abduce::api
