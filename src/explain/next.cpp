#include "explain/next.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "explain/description.hpp"
#include "explain/errors.hpp"
#include "explain/measures.hpp"
#include "question/roles.hpp"

namespace abduce::explain {
namespace {

using inference::Tables;

/// Probabilities found by subtraction, and information, are rounding below this.
constexpr double kNothing = 1e-13;
/// How many outcomes of a test, the likeliest first, are searched for a new leader, and for how
/// long.
constexpr std::size_t kOutcomesSearched = 12;
constexpr double kLeaderSeconds = 2;
/// So many explanations fill the lanes of a batch, which plans once for them all.
constexpr std::size_t kFullLanes = 8;

/// A test, with the ids of its variable and of each outcome's state.
struct Assessment {
  Test test;
  VariableId variable = 0;
  std::vector<State> states;
};

/// `joint[x][s]` is P(explanation x, state s | evidence), with "none of them" as the last x.
Assessment assess(const Network& network, VariableId id,
                  const std::vector<std::vector<double>>& joint) {
  const Variable& variable = network.variable(id);
  Assessment made{{.variable = variable.name, .cost = variable.cost}, id};
  Test& test = made.test;
  std::vector<double> posteriors;
  posteriors.reserve(joint.size());
  for (const auto& row : joint) posteriors.push_back(std::accumulate(row.begin(), row.end(), 0.0));
  for (State s = 0; s < variable.states.size(); ++s) {
    Outcome outcome{variable.states[s]};
    for (const auto& row : joint) outcome.probability += row[s];
    if (outcome.probability == 0) continue;
    for (std::size_t x = 0; x < joint.size(); ++x) {
      const double given = outcome.posteriors.emplace_back(joint[x][s] / outcome.probability);
      if (given > 0) test.bits += joint[x][s] * (std::log2(given) - std::log2(posteriors[x]));
    }
    test.outcomes.push_back(std::move(outcome));
    made.states.push_back(s);
  }
  if (test.bits < kNothing) test.bits = 0;
  return made;
}

double information(const std::vector<std::vector<double>>& joint) {
  std::vector<double> columns(joint[0].size());
  double total = 0;
  double sum = 0;
  const auto term = [](double p) { return p > 0 ? p * std::log2(p) : 0; };
  for (const std::vector<double>& row : joint) {
    for (std::size_t s = 0; s < row.size(); ++s) {
      columns[s] += row[s];
      sum += term(row[s]);
    }
    const double own = std::accumulate(row.begin(), row.end(), 0.0);
    total += own;
    sum -= term(own);
  }
  for (const double column : columns) sum -= term(column);
  return total > 0 ? (sum + term(total)) / total : 0;
}

/// The error of each entry of one test's `joint`.
std::vector<std::vector<double>> joint_errors(const Tables& now, std::span<const Tables> given,
                                              std::size_t scope) {
  std::vector errors(given.size() + 1, std::vector<double>(now[scope].size()));
  for (std::size_t s = 0; s < now[scope].size(); ++s) {
    const std::size_t entry = now.starts[scope] + s;
    errors.back()[s] = now.error(entry);
    for (std::size_t x = 0; x < given.size(); ++x) {
      const double share = std::min((given[x].entries[entry] / now.total).value(), 1.0);
      errors[x][s] = error_of_share(share, now.total_error + given[x].total_error) +
                     (given[x].total / now.total).value() * given[x].error(entry);
      errors.back()[s] += errors[x][s];
    }
  }
  return errors;
}

/// Adds up what each entry of `joint` could do to the information, were it off by its error.
void add_errors(std::vector<std::vector<double>> joint,
                const std::vector<std::vector<double>>& errors, const Tables& now,
                std::size_t scope, Assessment& made) {
  const double bits = information(joint);
  for (std::size_t x = 0; x < joint.size(); ++x) {
    for (std::size_t s = 0; s < joint[x].size(); ++s) {
      const double found = joint[x][s];
      double most = 0;
      for (const double sign : {-1, 1}) {
        joint[x][s] = std::max(0.0, found + sign * errors[x][s]);
        most = std::max(most, std::abs(information(joint) - bits));
      }
      joint[x][s] = found;
      made.test.bits_error += most;
    }
  }
  for (std::size_t i = 0; i < made.states.size(); ++i) {
    Outcome& outcome = made.test.outcomes[i];
    outcome.error = now.error(now.starts[scope] + made.states[i]);
    // "None of them" is found by subtraction, and so has the greatest error.
    const double doubt = errors.back()[made.states[i]];
    outcome.posterior_error = doubt < outcome.probability - outcome.error
                                  ? doubt / (outcome.probability - outcome.error)
                                  : 1;
  }
}

void order_by_worth(std::vector<Assessment>& all) {
  std::vector<double> costs;
  for (const Assessment& each : all) {
    if (each.test.cost) costs.push_back(*each.test.cost);
  }
  std::ranges::sort(costs);
  for (std::size_t i = 0; i < all.size() && !costs.empty(); ++i) {
    Test& test = all[i].test;
    const double median = (costs[(costs.size() - 1) / 2] + costs[costs.size() / 2]) / 2;
    test.bits_per_cost =
        test.bits == 0 ? 0 : ratio(test.bits, std::max(test.cost.value_or(median), 0.0));
  }
  std::ranges::stable_sort(all, std::greater{}, [](const Assessment& each) {
    return std::pair{each.test.bits_per_cost.value_or(0), each.test.bits};
  });
}

/// The best of the listed explanations leads if no other can beat it. Another has no more than all
/// others together, and had no more than the last of the list before the outcome.
std::optional<std::size_t> proven_leader(const Ranking& ranking, const Outcome& outcome) {
  const std::vector<double>& after = outcome.posteriors;
  if (ranking.explanations.empty()) return {};
  const auto best = std::max_element(after.begin(), after.end() - 1);
  const double last = ranking.exact ? ranking.explanations.back().posterior.value_or(1) : 1;
  const double margin = 2 * outcome.posterior_error;
  if (*best == 0 || *best - margin < std::min(after.back(), last / outcome.probability)) return {};
  const auto near = [&](double other) { return other > *best - margin; };
  if (std::count_if(after.begin(), after.end() - 1, near) > 1) return {};
  return best - after.begin();
}

/// `weight` is that of the evidence together with `seen`.
void search_leader(const DiagnosticProblem& problem, const Ranking& ranking, Literal seen,
                   Weight weight, const Budget& budget, Outcome& outcome) {
  Evidence evidence = problem.evidence;
  evidence.push_back(problem.network().observe(seen));
  const inference::BestStates best =
      problem.engine->most_probable(evidence, problem.variables, 1, budget);
  if (best.entries.empty() || best.log_bound) return;
  std::vector<Literal> literals;
  literals.reserve(problem.variables.size());
  for (std::size_t i = 0; i < problem.variables.size(); ++i) {
    literals.push_back({problem.variables[i], best.entries[0].states[i]});
  }
  std::vector<Literal> first;
  for (const auto& [id, state] : ranking.explanations.at(0).ids) first.push_back({id, state});
  Explanation leader = word(problem, {&literals, 1}, Claims::not_normal, first)[0];
  const auto listed = std::ranges::find(ranking.explanations, leader.ids, &Explanation::ids);
  if (listed != ranking.explanations.end()) {
    outcome.leader = listed - ranking.explanations.begin();
    return;
  }
  leader.posterior = std::min(1.0, std::exp(best.entries[0].log_weight - weight.log()));
  leader.error = outcome.posterior_error;
  outcome.newcomer = std::move(leader);
}

void search_leaders(const DiagnosticProblem& problem, const Ranking& ranking, Weight total,
                    const Budget& budget, Assessment& assessment) {
  std::vector<Outcome>& outcomes = assessment.test.outcomes;
  std::vector<std::size_t> order(outcomes.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater{}, [&](auto i) { return outcomes[i].probability; });
  order.resize(std::min(order.size(), kOutcomesSearched));
  try {
    for (const std::size_t i : order) {
      if (outcomes[i].leader || budget.expired()) continue;
      search_leader(problem, ranking, {assessment.variable, assessment.states[i]},
                    total * outcomes[i].probability, budget, outcomes[i]);
    }
  } catch (const LimitError&) {  // NOLINT(bugprone-empty-catch): the leader stays unknown
  }
}

/// The tables under the findings and each explanation in turn.
std::vector<Tables> given_each(const DiagnosticProblem& problem, const Ranking& ranking,
                               std::span<const inference::Scope> scopes, bool may_estimate) {
  const std::vector<Explanation>& explanations = ranking.explanations;
  std::vector<Tables> given(explanations.size());
  if (may_estimate || given.size() < kFullLanes) {
    for (std::size_t x = 0; x < given.size(); ++x) {
      Evidence all = problem.evidence;
      for (const auto& [id, state] : explanations[x].ids)
        all.push_back(problem.network().observe({id, state}));
      const double share = 0.5 / static_cast<double>(given.size());
      given[x] = may_estimate ? problem.engine->estimate(all, scopes, problem.budget, share)
                              : problem.engine->tables(all, scopes, problem.budget);
    }
    return given;
  }
  // All the explanations give states to the same variables.
  std::vector<inference::Varying> varying;
  varying.reserve(explanations[0].ids.size());
  for (const auto& [id, state] : explanations[0].ids) {
    varying.push_back({id, std::ranges::count(scopes, inference::Scope{id}) == 0});
  }
  const auto fill = [&](std::size_t x, inference::Row& row) {
    for (const auto& [id, state] : explanations[x].ids) {
      const auto place = std::ranges::find(varying, id, &inference::Varying::variable);
      row.observe(place - varying.begin(), state);
    }
  };
  const auto take = [&](std::size_t x, const Tables& found, unsigned) { given[x] = found; };
  problem.engine->batch(problem.evidence, varying, scopes, given.size(), problem.budget)
      .run(given.size(), fill, take, problem.budget);
  return given;
}

std::vector<bool> suspected(const DiagnosticProblem& problem) {
  std::vector<bool> suspect(problem.network().size());
  for (const VariableId id : problem.variables) suspect[id] = true;
  return suspect;
}

}  // namespace

Observables possible_tests(const DiagnosticProblem& problem) {
  const Network& network = problem.network();
  Observables found{unobserved(network, problem.evidence), true};
  const auto keep_marked = [&](auto marked) {
    if (std::ranges::none_of(network.variables(), marked)) return false;
    std::erase_if(found.variables, [&](VariableId id) { return !marked(network.variable(id)); });
    return true;
  };
  if (keep_marked([](const Variable& v) { return v.role == Role::test; }) ||
      keep_marked([](const Variable& v) { return v.cost && v.role != Role::context; })) {
    return found;
  }
  std::vector<bool> hidden = suspected(problem);
  for (VariableId id = 0; id < network.size(); ++id) {
    for (const VariableId parent : network.parents(id)) hidden[parent] = true;
  }
  std::erase_if(found.variables, [&](VariableId id) {
    const Variable& variable = network.variable(id);
    return hidden[id] || variable.role != Role::none || !variable.settable ||
           question::is_chance_of_rule(variable);
  });
  found.marked = false;
  return found;
}

std::vector<VariableId> last_resorts(const DiagnosticProblem& problem) {
  std::vector<VariableId> all = unobserved(problem.network(), problem.evidence);
  std::erase_if(all, [&](VariableId id) {
    return question::is_chance_of_rule(problem.network().variable(id));
  });
  const std::vector<bool> suspect = suspected(problem);
  std::vector<VariableId> others = all;
  std::erase_if(others, [&](VariableId id) { return suspect[id]; });
  return others.empty() ? all : others;
}

std::vector<Test> rank_tests(const DiagnosticProblem& problem, const Ranking& ranking,
                             std::span<const VariableId> candidates, std::size_t searched,
                             bool may_estimate) {
  const Network& network = problem.network();
  const std::vector<inference::Scope> scopes = inference::singletons(candidates);
  const Tables now = may_estimate
                         ? problem.engine->estimate(problem.evidence, scopes, problem.budget, 0.5)
                         : problem.engine->tables(problem.evidence, scopes, problem.budget);
  const std::vector<Tables> given = given_each(problem, ranking, scopes, may_estimate);
  const bool exact = now.exact && std::ranges::all_of(given, &Tables::exact);
  std::vector<Assessment> assessed;
  std::vector<std::vector<double>> joint(given.size() + 1);
  for (std::size_t i = 0; i < candidates.size(); ++i) {
    for (auto& row : joint) row.resize(now[i].size());
    for (std::size_t s = 0; s < now[i].size(); ++s) {
      const double all = (now[i][s] / now.total).value();
      double rest = all;
      for (std::size_t x = 0; x < given.size(); ++x) {
        rest -= joint[x][s] = (given[x][i][s] / now.total).value();
      }
      joint.back()[s] = rest > kNothing * all ? rest : 0;
    }
    assessed.push_back(assess(network, candidates[i], joint));
    if (!exact) add_errors(joint, joint_errors(now, given, i), now, i, assessed.back());
  }
  order_by_worth(assessed);
  const Budget budget = problem.budget.or_default(kLeaderSeconds).portion(0.9);
  std::vector<Test> tests;
  for (Assessment& each : assessed) {
    for (Outcome& outcome : each.test.outcomes) outcome.leader = proven_leader(ranking, outcome);
    if (tests.size() < searched && each.test.bits > 0) {
      search_leaders(problem, ranking, now.total, budget, each);
    }
    tests.push_back(std::move(each.test));
  }
  return tests;
}

}  // namespace abduce::explain
