#include "api/diagnose.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <unordered_map>
#include <utility>

#include "abduce/diagnose.hpp"
#include "base/spelling.hpp"
#include "base/text.hpp"
#include "diagnose/fragility.hpp"
#include "diagnose/sensitivity.hpp"
#include "diagnose/whatif.hpp"
#include "explain/draft.hpp"
#include "grounding/parameters.hpp"
#include "prolog/program.hpp"
#include "report/sensitivity.hpp"
#include "report/titles.hpp"

namespace abduce {
namespace {

using api::LoadedModel;
using Distributions = std::vector<logic::Distribution>;

std::vector<diagnose::ClauseParameters> clause_parameters(const LoadedModel& model,
                                                          const Distributions& distributions) {
  std::vector<diagnose::ClauseParameters> clauses;
  for (const logic::Distribution& distribution : distributions) {
    const logic::Program& program = *model.program();
    const logic::Clause& clause = program.clause(distribution.clause);
    if (clause.library) continue;
    diagnose::ClauseParameters& made = clauses.emplace_back();
    made.row = {.kind = Sensitivity::Row::Kind::clause,
                .clause = logic::clause_text(program, distribution),
                .place = {clause.source != nullptr ? clause.source->name : "", clause.line}};
    for (std::size_t head = 0; head < distribution.heads.size(); ++head) {
      made.heads.push_back(logic::head_text(program, distribution, head));
    }
    for (const logic::GroundChoice& choice : distribution.choices)
      made.choices.push_back(choice.variable);
  }
  return clauses;
}

/// For the actual world, whose sums both questions need exactly.
Budget exact_budget(Limits limits) {
  limits.exact = true;
  return Budget(limits);
}

/// Grounds the program again for each twin world. Empty for a network.
diagnose::TwinMaker twin_maker(const LoadedModel& model, const Question& question,
                               const explain::DiagnosticProblem& problem,
                               const Distributions& distributions) {
  if (model.program() == nullptr) return {};
  std::unordered_map<logic::Term, VariableId> by_key;
  for (const logic::Distribution& distribution : distributions) {
    for (const auto& [variable, key] : distribution.choices) by_key.emplace(key, variable);
  }
  return [&model, by_key = std::move(by_key), engine = problem.engine, budget = problem.budget,
          prior = question.prior](std::span<const Literal> settings,
                                  std::span<const VariableId> wanted) {
    const Network& actual = engine->network();
    Question twin{.prior = prior};
    for (const VariableId id : wanted) twin.hypotheses.push_back(actual.variable(id).name);
    for (const Literal setting : settings) twin.interventions.emplace_back(actual.label(setting));
    Distributions own;
    const explain::ResolvedQuestion resolved = model.resolve(twin, budget, {}, false, &own);
    diagnose::OtherGrounding other{resolved.engine->network(), resolved.query.interventions};
    for (const auto& each : resolved.query.hypotheses) other.wanted.push_back(each.variable);
    for (const logic::Distribution& distribution : own) {
      for (const auto& [variable, key] : distribution.choices) {
        const auto shared = by_key.find(key);
        other.choices.emplace_back(variable, shared != by_key.end() ? shared->second : kNoVariable);
      }
    }
    return diagnose::twin_of_program(actual, other);
  };
}

/// Each variable's name with its state, as the actual world has them too.
std::vector<std::pair<std::string, State>> named_settings(const LoadedModel& model,
                                                          const Question& question,
                                                          const Budget& budget) {
  const explain::DiagnosticProblem changed =
      model.pose({.interventions = question.interventions, .prior = question.prior},
                 explain::Fallback::nothing, budget);
  std::vector<std::pair<std::string, State>> settings;
  settings.reserve(changed.settings.size());
  for (const auto [id, state] : changed.settings)
    settings.emplace_back(changed.network().variable(id).name, state);
  return settings;
}

WhatIf counterfactual_in(const LoadedModel& model, const Question& question) {
  const Budget budget = exact_budget(question.limits);
  const Budget for_twins(question.limits);
  const auto named = named_settings(model, question, budget);
  std::vector<std::string> atoms;
  atoms.reserve(named.size());
  for (const auto& [name, state] : named) atoms.push_back(name);
  Question actual = question;
  actual.interventions.clear();
  Distributions distributions;
  explain::DiagnosticProblem problem =
      explain::pose(model.resolve(actual, budget, atoms, false, &distributions),
                    explain::Fallback::nothing, budget);
  problem.budget = for_twins;
  std::vector<Literal> settings;
  settings.reserve(named.size());
  for (const auto& [name, state] : named)
    settings.push_back({problem.network().find(name).value(), state});
  const diagnose::TwinMaker maker = twin_maker(model, question, problem, distributions);
  auto titles = explain::titles_in(problem);
  WhatIf result = diagnose::counterfactual(std::move(problem), settings, maker);
  result.titles = std::move(titles);
  return result;
}

WhatIf repairs_in(const LoadedModel& model, const Question& question) {
  const Budget budget = exact_budget(question.limits);
  const Budget for_twins(question.limits);
  Distributions distributions;
  explain::DiagnosticProblem problem =
      explain::pose(model.resolve(question, budget, {}, true, &distributions),
                    explain::Fallback::likeliest_causes, budget);
  problem.budget = for_twins;
  if (problem.evidence.empty()) {
    throw UsageError(fmt::format("give the findings to cure with {}, or what to change with {}",
                                 spelled("--evidence"), spelled("--do")));
  }
  const Network& network = problem.network();
  std::vector<VariableId> faults = problem.variables;
  // A fault that has been seen is no hypothesis, but it can still be repaired.
  for (const auto& [id, likelihoods] : problem.evidence) {
    const State normal = problem.normal_states[id];
    if (question.hypotheses.empty() && network.variable(id).role == Role::fault &&
        normal < likelihoods.size() && likelihoods[normal] == 0 &&
        std::ranges::count(faults, id) == 0) {
      faults.push_back(id);
    }
  }
  std::vector<std::string> unsettable;
  std::erase_if(faults, [&](VariableId id) {
    const Variable& variable = network.variable(id);
    if (!network.from_program ||
        (variable.kind == Variable::Kind::atom && model.atom_named(variable.name))) {
      return false;
    }
    if (variable.kind == Variable::Kind::choice) unsettable.push_back(variable.states.back());
    return true;
  });
  WhatIf result =
      diagnose::repairs(problem, faults, twin_maker(model, question, problem, distributions));
  result.titles = explain::titles_in(problem);
  if (!unsettable.empty()) {
    result.notes.push_back(
        fmt::format("Only atoms can be repaired, not choices such as {}; name them with {}.",
                    unsettable[0], spelled("--hypothesis")));
  }
  if (problem.chosen) {
    result.notes.emplace_back(
        "The model has no roles, so the likely causes of the findings stand in for its faults.");
  }
  return result;
}

}  // namespace

Sensitivity sensitivity(const Model& model, const Question& question, bool brief) {
  const LoadedModel& loaded = model.loaded();
  const Budget budget = exact_budget(question.limits);
  Distributions distributions;
  const explain::DiagnosticProblem problem =
      explain::pose(loaded.resolve(question, budget, {}, true, &distributions),
                    explain::Fallback::likeliest_causes, budget);
  Sensitivity result =
      diagnose::sensitivity(problem, clause_parameters(loaded, distributions), brief);
  result.titles = explain::titles_in(problem);
  result.model = loaded.name();
  return result;
}

WhatIf whatif(const Model& model, const Question& question) {
  const LoadedModel& loaded = model.loaded();
  if (model.is_markov()) {
    throw InputError(
        "a Markov network does not say what causes what, so it cannot say what would have happened",
        {loaded.name()});
  }
  WhatIf result = question.interventions.empty() ? repairs_in(loaded, question)
                                                 : counterfactual_in(loaded, question);
  result.model = loaded.name();
  return result;
}

std::optional<std::string> api::fragility_note(const LoadedModel& model, const Question& question,
                                               const explain::DiagnosticProblem& problem) {
  if (!diagnose::may_be_fragile(problem)) return std::nullopt;
  try {
    Distributions distributions;
    std::optional<explain::DiagnosticProblem> traced;
    if (model.program() != nullptr) {
      traced = explain::pose(model.resolve(question, problem.budget, {}, true, &distributions),
                             explain::Fallback::likeliest_causes, problem.budget);
    }
    std::optional<Sensitivity> result =
        diagnose::fragility(traced ? *traced : problem, clause_parameters(model, distributions));
    if (!result) return std::nullopt;
    result->titles = explain::titles_in(problem);
    return fmt::format(
        "This is a close call. {}",
        report::smallest_changes(report::with_titles(std::move(*result)))[0].plain());
  } catch (const LimitError&) {
    return std::nullopt;  // The answer stands without it.
  }
}

}  // namespace abduce
