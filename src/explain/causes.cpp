#include "explain/causes.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "model/ancestors.hpp"

namespace abduce::explain {
namespace {

using inference::Tables;

/// The Bayes factor from which a state counts as raised, and that from which a likely state is
/// always listed ("positive" evidence for Kass and Raftery 1995).
constexpr double kRaisingFactor = 2;
constexpr double kTellingFactor = 3;
/// A mechanism owes less than this share of its rise to itself, and the rest to its parents. A hub,
/// which has many effects, is worth naming even if it mostly follows from its parents, as cirrhosis
/// does from fibrosis; but not if it follows from a greater hub, as a sign does from its disease.
constexpr double kLeastOwnShare = 0.5;
constexpr double kLeastOwnShareOfHub = 0.1;
constexpr std::size_t kEffectsOfHub = 4;
/// A state that most cases have, such as a sex, explains little. A hub gets the benefit of the
/// doubt up to this prior, and always if it is a root or has no normal state.
constexpr double kUsualPriorOfHub = 2.0 / 3;
constexpr std::size_t kMostCauses = 12;
/// Past a few causes, their posteriors together may hold this many bits of doubt. With more, even
/// the best explanation is one among thousands, which is of no use and slow to prove.
constexpr std::size_t kFewCauses = 3;
constexpr double kMostBits = 11;

bool rises_by(double prior, double posterior, double factor) {
  return posterior > prior * (1 + 1e-9) &&
         posterior * (1 - prior) >= factor * prior * (1 - posterior) * (1 - 1e-9);
}

/// The Kullback-Leibler divergence of one coin from another.
double coin_divergence(double found, double expected) {
  const auto term = [](double p, double q) { return p > 0 ? p * std::log(p / (q + 1e-300)) : 0; };
  expected = std::clamp(expected, 0.0, 1.0);
  return term(found, expected) + term(1 - found, 1 - expected);
}

/// Adds to `own` how far each state's posterior exceeds what the parents' posterior would give it.
void add_own_rise(const Factor& conditional, std::span<const Weight> family, Weight total,
                  std::vector<double>& own) {
  for (std::size_t row = 0; row < family.size(); row += own.size()) {
    double share = 0;
    for (std::size_t s = 0; s < own.size(); ++s) {
      const double joint = (family[row + s] / total).value();
      own[s] += joint;
      share += joint;
    }
    for (std::size_t s = 0; s < own.size(); ++s) own[s] -= share * conditional.values[row + s];
  }
}

}  // namespace

bool is_raised(const Tables& before, const Tables& after, std::size_t slot, State state) {
  return rises_by((before[slot][state] / before.total).value(),
                  (after[slot][state] / after.total).value(), kRaisingFactor);
}

std::vector<State> unsaid_beside(const DiagnosticProblem& problem, std::span<const Literal> best) {
  std::vector<State> unsaid = unsaid_states(problem);
  if (!problem.chosen || problem.evidence.empty()) return unsaid;
  for (const auto [id, state] : best) {
    const std::size_t slot = std::ranges::find(problem.variables, id) - problem.variables.begin();
    if (slot < problem.variables.size() && !is_raised(problem.before, problem.after, slot, state)) {
      unsaid[id] = state;
    }
  }
  return unsaid;
}

/// What the findings do to one candidate.
struct CauseFinder::Movement {
  /// Summed over its raised states: the rise, and the part of that which is not its parents'.
  double rise = 0;
  double own_rise = 0;
  double surprise = 0;
  double bits = 0;
  State likeliest = 0;
  /// Whether that state is likely because of the findings.
  bool telling = false;
};

CauseFinder::CauseFinder(const DiagnosticProblem& problem, std::span<const VariableId> observed,
                         std::vector<VariableId> open)
    : network_(problem.network()), normal_(problem.normal_states), candidates_(std::move(open)) {
  const auto keep_if_any = [&](auto wanted) {
    if (std::ranges::none_of(candidates_, wanted)) return;
    std::erase_if(candidates_, [&](VariableId id) { return !wanted(id); });
  };
  std::erase_if(candidates_, [&](VariableId id) {
    const Role role = network_.variable(id).role;
    return role == Role::test || role == Role::context;
  });
  std::vector<VariableId> starts;
  for (const VariableId id : observed) {
    starts.insert(starts.end(), network_.parents(id).begin(), network_.parents(id).end());
  }
  const std::vector<bool> above = ancestry(network_, std::move(starts));
  if (!network_.markov) {
    keep_if_any(
        [&](VariableId id) { return observed.empty() ? network_.parents(id).empty() : above[id]; });
  }

  std::vector<std::size_t> effects(network_.size());
  for (VariableId id = 0; id < network_.size(); ++id) {
    for (const VariableId parent : network_.parents(id)) ++effects[parent];
  }
  for (const VariableId id : candidates_) effects_.push_back(effects[id]);
  own_families_.resize(candidates_.size());
  parents_.resize(candidates_.size());
  for (std::size_t i = 0; i < candidates_.size() && !network_.markov; ++i) {
    for (std::vector<VariableId> links{candidates_[i]}; !links.empty();) {
      const VariableId link = links.back();
      links.pop_back();
      if (network_.parents(link).empty()) continue;
      own_families_[i].push_back(families_.size());
      families_.push_back(network_.conditional(link)->scope);
      for (const VariableId parent : network_.parents(link)) {
        const auto place = std::ranges::lower_bound(candidates_, parent);
        if (network_.variable(parent).kind == Variable::Kind::auxiliary) {
          if (network_.states(parent) == network_.states(link)) links.push_back(parent);
        } else if (place != candidates_.end() && *place == parent) {
          parents_[i].push_back(place - candidates_.begin());
        }
      }
    }
  }
}

bool CauseFinder::is_hub(std::size_t position) const { return effects_[position] >= kEffectsOfHub; }

CauseFinder::Movement CauseFinder::movement(std::size_t position, const Tables& before,
                                            const Tables& after) const {
  const VariableId id = candidates_[position];
  thread_local std::vector<double> own;
  own.assign(network_.states(id), 0);
  for (const std::size_t family : own_families_[position]) {
    add_own_rise(*network_.conditional(families_[family].back()),
                 after[candidates_.size() + family], after.total, own);
  }
  Movement found;
  // What has no normal state and few effects is more often a trait than a fault.
  const double least_factor =
      normal_[id] < own.size() || is_hub(position) ? kRaisingFactor : kTellingFactor;
  double raised = 0, most = -1, any_surprise = 0;
  for (State state = 0; state < own.size(); ++state) {
    const double prior = (before[position][state] / before.total).value();
    const double posterior = std::min((after[position][state] / after.total).value(), 1.0);
    if (own_families_[position].empty()) own[state] = posterior - prior;
    const bool usual = is_hub(position)
                           ? prior > kUsualPriorOfHub && !own_families_[position].empty() &&
                                 normal_[id] < own.size()
                           : prior > 0.5 + 1e-9;
    if (state != normal_[id] && !usual && rises_by(prior, posterior, least_factor)) {
      raised += posterior;
      found.rise += posterior - prior;
      found.own_rise += own[state];
    }
    if (posterior > 0) found.bits -= posterior * std::log2(posterior);
    any_surprise = std::max(any_surprise, std::abs(own[state]));
    if (posterior <= most) continue;
    most = posterior;
    found.likeliest = state;
    found.telling = posterior > 0.5 && rises_by(prior, posterior, kTellingFactor);
  }
  // By Pinsker's inequality, the second is on the scale of the first.
  found.surprise = found.rise > 0 ? coin_divergence(std::min(raised, 1.0), raised - found.own_rise)
                                  : 2 * any_surprise * any_surprise;
  return found;
}

CauseFinder::Choice CauseFinder::choose(const Tables& before, const Tables& after,
                                        std::span<const char> eligible) const {
  std::vector<Movement> moves(candidates_.size());
  std::vector<std::size_t> order;
  for (std::size_t i = 0; i < moves.size(); ++i) {
    if (!eligible.empty() && eligible[i] == 0) continue;
    moves[i] = movement(i, before, after);
    order.push_back(i);
  }
  const auto is_mechanism = [&](std::size_t i) {
    return std::ranges::any_of(parents_[i], [&](std::size_t p) {
      const bool greater = is_hub(i) && effects_[i] >= effects_[p];
      return moves[p].rise > 0 &&
             moves[i].own_rise < (greater ? kLeastOwnShareOfHub : kLeastOwnShare) * moves[i].rise;
    });
  };
  // Rounded, so that twins keep the model's order whichever plan has summed them.
  std::ranges::stable_sort(order, std::greater{}, [&](std::size_t i) {
    return static_cast<float>(moves[i].surprise + 1e-9);
  });

  Choice choice;
  std::vector<bool> taken(moves.size());
  double bits = 0;
  const auto take_up_to = [&](std::size_t most, auto wanted) {
    for (const std::size_t i : order) {
      if (choice.causes.size() >= most) return;
      if (taken[i] || !wanted(i)) continue;
      if (choice.causes.size() >= kFewCauses && bits + moves[i].bits > kMostBits) continue;
      bits += moves[i].bits;
      taken[i] = true;
      choice.causes.push_back({i, moves[i].rise > 0 ? moves[i].surprise : 0});
    }
  };
  take_up_to(kMostCauses, [&](std::size_t i) { return moves[i].rise > 0 && !is_mechanism(i); });
  // One of a list of diseases is always true, so the list is of interest even if none is raised.
  take_up_to(std::min(choice.causes.size() + 1, kMostCauses), [&](std::size_t i) {
    return is_hub(i) && normal_[candidates_[i]] == network_.states(candidates_[i]) &&
           std::ranges::none_of(choice.causes, [&](const Cause& c) { return is_hub(c.position); });
  });
  take_up_to(1, [](std::size_t) { return true; });
  // Where little is raised, what the findings speak against is worth showing.
  const bool moved = std::ranges::any_of(moves, [](auto& move) { return move.surprise > 1e-20; });
  take_up_to(moved ? kFewCauses : kMostCauses, [&](std::size_t i) {
    return !moved || (moves[i].likeliest == normal_[candidates_[i]] && moves[i].rise == 0 &&
                      moves[i].surprise > 1e-20);
  });
  for (const std::size_t i : order) {
    if (taken[i] || !moves[i].telling) continue;
    const bool follows = moves[i].rise == 0 ? !parents_[i].empty() : is_mechanism(i);
    choice.asides.push_back({i, moves[i].likeliest, follows});
  }
  std::ranges::sort(choice.causes, {}, &Cause::position);
  return choice;
}

}  // namespace abduce::explain
