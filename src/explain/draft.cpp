#include "explain/draft.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <tuple>
#include <utility>

#include "base/text.hpp"
#include "explain/causes.hpp"
#include "explain/errors.hpp"
#include "explain/measures.hpp"
#include "explain/pairs.hpp"
#include "model/ancestors.hpp"

namespace abduce::explain {
namespace {

/// A title stands for a name only where it tells its variable from all others.
std::vector<VariableId> titled_variables(const Network& network) {
  std::map<std::string_view, std::size_t> uses;
  std::vector<VariableId> titled;
  for (VariableId id = 0; id < network.size(); ++id) {
    const Variable& variable = network.variable(id);
    if (variable.title.empty() && variable.state_titles.empty()) continue;
    titled.push_back(id);
    ++uses[variable.title];
  }
  std::erase_if(titled, [&](VariableId id) {
    const std::string& title = network.variable(id).title;
    return !title.empty() && (uses[title] > 1 || network.find(title).value_or(id) != id);
  });
  return titled;
}

}  // namespace

Draft::Draft(const DiagnosticProblem& problem, Answer::Kind kind, Rank rank) : problem_(problem) {
  const Network& network = problem.network();
  answer.kind = kind;
  answer.evidence = problem.findings;
  answer.interventions = problem.interventions;
  answer.normalised = !network.markov;
  answer.rank = rank;
  answer.hypotheses_chosen = problem.chosen;
  answer.every_variable = problem.every_variable;
  answer.estimated = problem.estimated();
  const bool conditional = !network.markov && !problem.evidence.empty();
  const double error = network.markov ? problem.after.total_error
                       : conditional  ? problem.after.total_error + problem.before.total_error
                                      : 0;
  if (!problem.after.total.is_zero() && !std::isinf(error)) {
    answer.log_evidence = (problem.after.total / (network.markov ? 1 : problem.before.total)).log();
    answer.log_evidence_error = error;
  }
  answer.notes = notes_on(problem, variables_of(problem.evidence));
  if (!problem.after.entries.empty()) list_hypotheses();
}

void Draft::list_hypotheses() {
  const Network& network = problem_.network();
  const std::vector<Odds> before = odds_of(problem_.before);
  const std::vector<Odds> after = odds_of(problem_.after);
  std::vector<Hypothesis> all;
  std::vector<Literal> literals;
  all.reserve(problem_.hypotheses.size() + problem_.asides.size());
  const auto add = [&](Literal literal, std::size_t slot, bool normal) -> Hypothesis& {
    const Variable& variable = network.variable(literal.variable);
    Hypothesis& added = all.emplace_back();
    added.name = network.label(literal);
    added.short_name = short_name(network, literal);
    added.variable = variable.name;
    if (variable.kind == Variable::Kind::ordinary) added.state = variable.states[literal.state];
    added.normal = normal;
    const std::size_t entry = problem_.after.starts[slot] + literal.state;
    measure(before[entry], after[entry], added);
    if (problem_.estimated()) add_errors(problem_, entry, answer.rank, added);
    literals.push_back(literal);
    return added;
  };
  std::vector<std::size_t> slots(network.size());
  for (std::size_t i = 0; i < problem_.variables.size(); ++i) slots[problem_.variables[i]] = i;
  // A chosen variable is on trial for the states that the findings raise.
  const auto is_idle = [&](Literal literal) {
    if (!problem_.chosen || problem_.evidence.empty() || answer.kind == Answer::Kind::compete)
      return false;
    return !is_raised(problem_.before, problem_.after, slots[literal.variable], literal.state);
  };
  for (std::size_t i = 0; i < problem_.hypotheses.size(); ++i) {
    const Literal literal = problem_.hypotheses[i];
    add(literal, slots[literal.variable], problem_.listed_only[i]).aside =
        !problem_.listed_only[i] && is_idle(literal);
  }
  std::size_t slot = problem_.variables.size();
  for (const auto& [literal, mechanism] : problem_.asides) {
    Hypothesis& added =
        add(literal, slot++, literal.state == problem_.normal_states[literal.variable]);
    added.aside = true;
    added.mechanism = mechanism && !added.normal;
  }
  if (problem_.every_variable && answer.rank == Rank::posterior) {
    answer.hypotheses = std::move(all);
    literals_ = std::move(literals);
    return;
  }
  std::vector<std::size_t> order(all.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater{}, [&](std::size_t i) {
    return std::tuple{!all[i].normal, !all[i].aside, ranked_by(all[i], answer.rank).value_or(-1)};
  });
  answer.hypotheses.reserve(all.size());
  for (const std::size_t i : order) {
    answer.hypotheses.push_back(std::move(all[i]));
    literals_.push_back(literals[i]);
  }
}

std::vector<std::size_t> Draft::leaders(std::size_t most) const {
  std::vector<std::size_t> positions;
  for (std::size_t i = 0; i < literals_.size() && positions.size() < most; ++i) {
    if (!answer.hypotheses[i].normal && !answer.hypotheses[i].aside) positions.push_back(i);
  }
  return positions;
}

std::vector<Literal> Draft::literals(std::span<const std::size_t> positions) const {
  std::vector<Literal> some;
  some.reserve(positions.size());
  for (const std::size_t i : positions) some.push_back(literals_[i]);
  return some;
}

std::vector<Pair> Draft::pairs(const DiagnosticProblem& problem,
                               std::span<const std::size_t> positions) const {
  std::vector<Pair> found = all_pairs(problem, literals(positions));
  for (Pair& pair : found) {
    pair.a = positions[pair.a];
    pair.b = positions[pair.b];
  }
  return found;
}

Answer Draft::finish() {
  const auto any = [](const auto& items, auto doubtful) {
    return std::ranges::any_of(items, doubtful);
  };
  answer.estimated = answer.estimated ||
                     any(answer.tests, [](auto& t) { return t.bits_error > 0; }) ||
                     any(answer.pairs, [](auto& p) { return p.error + p.prior_error > 0; });
  answer.exact = answer.exact && !answer.estimated;
  answer.titles = titles_in(problem_);
  return std::move(answer);
}

std::map<std::string, std::string> titles_in(const DiagnosticProblem& problem) {
  std::map<std::string, std::string> titles;
  const Network& network = problem.network();
  const auto add = [&](const std::string& name, const std::string& title) {
    if (!title.empty() && title != name) titles.emplace(name, title);
  };
  const auto add_finding = [&](const Observation& finding) {
    add(question::wording(network, finding),
        question::wording(network, finding, question::Naming::titles));
  };
  const std::vector<VariableId> titled = titled_variables(network);
  for (const VariableId id : titled) {
    add(network.variable(id).name, network.variable(id).title);
    for (State state = 0; state < network.states(id); ++state) {
      add_finding(network.observe({id, state}));
    }
  }
  for (const Observation& finding : problem.evidence) {
    if (std::ranges::binary_search(titled, finding.variable)) add_finding(finding);
  }
  return titles;
}

std::vector<std::string> notes_on(const DiagnosticProblem& problem,
                                  std::span<const VariableId> observed) {
  const Network& network = problem.network();
  std::vector<std::string> notes = network.notes;
  if (problem.settings.empty()) return notes;
  std::vector<bool> affected(network.size());
  for (const Literal setting : problem.settings) affected[setting.variable] = true;
  std::vector<bool> seen(network.size());
  for (const VariableId id : observed) seen[id] = true;
  std::vector<std::string> later;
  for (const VariableId id : causes_first(network, observed)) {
    if (std::ranges::none_of(network.parents(id), [&](VariableId p) { return affected[p]; }))
      continue;
    affected[id] = true;
    if (seen[id]) later.push_back(network.variable(id).name);
  }
  if (later.empty()) return notes;
  notes.push_back(fmt::format(
      "{} {} as seen after setting {}. If {} seen before, `whatif` says what would have happened "
      "instead.",
      listed(later, "and", 4), later.size() == 1 ? "counts" : "count",
      listed(problem.interventions, "and", 4), later.size() == 1 ? "it was" : "they were"));
  return notes;
}

}  // namespace abduce::explain
