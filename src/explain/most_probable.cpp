#include "explain/most_probable.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "abduce/error.hpp"
#include "base/spelling.hpp"
#include "explain/clash.hpp"
#include "explain/description.hpp"
#include "inference/search/best_states.hpp"

namespace abduce::explain {
namespace {

using inference::BestStates;

/// The most explanations of so many variables that the limits leave room to describe and write.
std::size_t longest_list(std::size_t variables, const Budget& budget) {
  constexpr double kMostStates = 2e7;
  constexpr double kBytesForAState = 400;
  constexpr double kStatesASecond = 5e5;
  double states = std::min(kMostStates, static_cast<double>(budget.memory()) / kBytesForAState);
  if (const double seconds = budget.time_limit().value_or(0); seconds > 0) {
    states = std::min(states, seconds * kStatesASecond);
  }
  return static_cast<std::size_t>(states / static_cast<double>(variables + 8));
}

/// The evidence, with the states of the hypotheses ruled out whose posterior is below a floor. No
/// explanation is more probable than any one of its states.
struct Shortlist {
  Shortlist(const DiagnosticProblem& problem, Weight floor) : evidence(problem.evidence) {
    for (std::size_t i = 0; i < problem.variables.size(); ++i) {
      const std::span<const Weight> weights = problem.after[i];
      const Weight least = std::min(floor, std::ranges::max(weights));
      Observation kept{problem.variables[i], {}};
      for (const Weight weight : weights) {
        kept.likelihoods.push_back(weight < least ? 0 : 1);
        if (weight < least) best_left_out = std::max(best_left_out, weight);
      }
      const auto count = std::ranges::count(kept.likelihoods, 1);
      bits += std::log2(count);
      if (count < std::ssize(weights)) evidence.push_back(std::move(kept));
    }
  }

  Evidence evidence;
  Weight best_left_out;
  /// Of the number of explanations that are left.
  double bits = 0;
};

/// Where exact posteriors rule most states out, it searches the rest: first the likely ones, and
/// then all that could beat what that found.
BestStates search_hypotheses(const DiagnosticProblem& problem, std::size_t k,
                             const Budget& budget) {
  constexpr double kFewBits = 24;
  constexpr double kLikely = 0.01;
  const auto search = [&](const Evidence& evidence, const Budget& limits) {
    return problem.engine->most_probable(evidence, problem.variables, k, limits);
  };
  const double bits = std::log2(volume(problem.network(), problem.variables));
  if (bits <= kFewBits || problem.after.total.is_zero() || !problem.after.exact) {
    return search(problem.evidence, budget);
  }
  const Shortlist likely(problem, problem.after.total * kLikely);
  if (likely.bits > std::min(bits, 1000.0) / 2) return search(problem.evidence, budget);
  BestStates first = search(likely.evidence, budget.portion(0.4));
  if (first.weights_are_floors || first.entries.empty()) return search(problem.evidence, budget);
  const Weight floor =
      first.entries.size() == k ? Weight::from_log(first.entries.back().log_weight - 1e-9) : 0;
  if (!first.log_bound && likely.best_left_out <= floor) return first;
  const Shortlist possible(problem, floor);
  BestStates best = search(possible.evidence, budget);
  if (!best.log_bound) return best;
  inference::search::merge(best, std::move(first.entries), k);
  best.log_bound = std::max(*best.log_bound, possible.best_left_out.log());
  return best;
}

/// Any other explanation has a state that the best lacks, and is no more probable than that.
double most_for_a_rival(const DiagnosticProblem& problem, std::span<const State> best) {
  Weight most;
  for (std::size_t i = 0; i < best.size(); ++i) {
    for (State state = 0; state < problem.after[i].size(); ++state) {
      if (state != best[i]) most = std::max(most, problem.after[i][state]);
    }
  }
  return (most / problem.after.total).value();
}

BestStates find_best(const DiagnosticProblem& problem, std::span<const VariableId> variables,
                     std::size_t k) {
  constexpr std::size_t kShortList = 20;
  const std::size_t most =
      k != 0 && k <= kShortList
          ? k
          : std::max(kShortList, longest_list(variables.size(), problem.budget));
  const bool cut = k == 0 || k > most;
  // Describing a long list takes longer than finding it.
  const Budget budget = problem.budget.or_default(kDefaultSearchSeconds).portion(cut ? 0.5 : 0.9);
  const std::size_t wanted = cut ? most + 1 : k;
  BestStates best =
      std::ranges::equal(variables, problem.variables)
          ? search_hypotheses(problem, wanted, budget)
          : problem.engine->most_probable(problem.evidence, variables, wanted, budget);
  if (best.entries.empty()) {
    if (!best.log_bound) refuse_impossible(problem, problem.evidence);
    budget.check("looking for a first explanation");
    throw LimitError(fmt::format("the search found no explanation within its memory; raise {}",
                                 spelled("--memory-limit")));
  }
  if (best.entries.size() > most) {
    best.log_bound = std::max(best.log_bound, std::optional(best.entries.back().log_weight));
    best.entries.pop_back();
  }
  return best;
}

std::vector<Literal> literals_of(std::span<const VariableId> variables,
                                 std::span<const State> states) {
  std::vector<Literal> literals;
  literals.reserve(variables.size());
  for (std::size_t i = 0; i < variables.size(); ++i) literals.push_back({variables[i], states[i]});
  return literals;
}

/// For where not even one explanation can be summed: ranks a sampled table of them all if that is
/// small, and else gives the search's own, without figures.
Ranking sampled_ranking(const DiagnosticProblem& problem, const inference::Scope& variables,
                        const BestStates& best, std::size_t k) {
  constexpr double kLargestListing = 1 << 14;
  Ranking ranking{.method = Method::map, .exact = false};
  std::vector<std::vector<Literal>> found;
  if (volume(problem.network(), variables) > kLargestListing) {
    found.push_back(literals_of(variables, best.entries[0].states));
    ranking.explanations = word(problem, found, Claims::not_normal);
    return ranking;
  }
  const inference::Tables joint =
      problem.engine->estimate(problem.evidence, {&variables, 1}, problem.budget, 0.5);
  std::vector<std::size_t> entries;
  for (const BestStates::Entry& each :
       inference::search::greatest_entries(problem.network(), variables, joint.entries, k)
           .entries) {
    found.push_back(literals_of(variables, each.states));
    std::size_t& entry = entries.emplace_back();
    for (const auto [variable, state] : found.back())
      entry = entry * problem.network().states(variable) + state;
  }
  ranking.explanations = word(problem, found, Claims::not_normal);
  for (std::size_t i = 0; i < entries.size(); ++i) {
    ranking.explanations[i].posterior = (joint.entries[entries[i]] / joint.total).value();
    ranking.explanations[i].error = joint.error(entries[i]);
  }
  return ranking;
}

/// Describes the list piece by piece, so that what is done when the budget ends can be shown.
std::vector<Explanation> describe_best(const DiagnosticProblem& problem,
                                       std::span<const VariableId> variables, BestStates& best) {
  constexpr std::size_t kFirstPiece = 256;
  constexpr std::size_t kLargestPiece = 1 << 14;
  const Budget budget = problem.budget.portion(0.5);
  const std::vector<Literal> first = literals_of(variables, best.entries[0].states);
  std::vector<Explanation> described;
  for (std::size_t piece = kFirstPiece; described.size() < best.entries.size();
       piece = std::min(4 * piece, kLargestPiece)) {
    const auto rest = std::span(best.entries).subspan(described.size());
    if (!described.empty() && budget.expired()) {
      best.log_bound = std::max(best.log_bound, std::optional(rest[0].log_weight));
      break;
    }
    std::vector<std::vector<Literal>> found;
    std::vector<double> log_weights;
    for (const BestStates::Entry& entry : rest.first(std::min(piece, rest.size()))) {
      found.push_back(literals_of(variables, entry.states));
      log_weights.push_back(entry.log_weight);
    }
    std::ranges::move(describe(problem, found, Claims::not_normal, log_weights, first),
                      std::back_inserter(described));
  }
  return described;
}

}  // namespace

Ranking most_probable(const DiagnosticProblem& problem, Method method, std::size_t k) {
  const Network& network = problem.network();
  const std::vector<VariableId> variables = method != Method::mpe ? problem.variables
                                            : network.from_program
                                                ? network.choices
                                                : unobserved(network, problem.evidence);
  BestStates best = find_best(problem, variables, k);
  Ranking ranking =
      best.weights_are_floors ? sampled_ranking(problem, variables, best, k) : Ranking{};
  ranking.method = method;
  if (best.weights_are_floors) return ranking;

  ranking.explanations = describe_best(problem, variables, best);
  ranking.exact = !best.log_bound;
  const Weight total = problem.after.total;
  if (!total.is_zero()) {
    double covered = 0;
    for (const Explanation& explanation : ranking.explanations)
      covered += explanation.posterior.value_or(0);
    ranking.coverage = std::min(covered, 1.0);
  }
  if (!best.log_bound) return ranking;
  if (!total.is_zero() && problem.after.exact) {
    ranking.bound = std::min(std::exp(*best.log_bound - total.log()), 1 - *ranking.coverage);
    if (variables == problem.variables) {
      ranking.bound = std::min(*ranking.bound, most_for_a_rival(problem, best.entries[0].states));
    }
  } else if (std::isfinite(*best.log_bound) && ranking.explanations[0].log_joint) {
    // In the same unit as the log joints.
    ranking.bound =
        *best.log_bound + *ranking.explanations[0].log_joint - best.entries[0].log_weight;
    ranking.bound_on = Ranking::BoundOn::log_joint;
    if (!network.markov) {
      double certainty = 0;
      for (const Observation& finding : problem.evidence) {
        certainty += std::log(std::ranges::max(finding.likelihoods));
      }
      ranking.bound = std::min(*ranking.bound, certainty);
    }
  }
  return ranking;
}

}  // namespace abduce::explain
