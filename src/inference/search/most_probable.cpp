#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>

#include "abduce/error.hpp"
#include "inference/engine.hpp"
#include "inference/planner.hpp"
#include "inference/search/best_first.hpp"
#include "inference/search/determined.hpp"
#include "inference/search/mini_buckets.hpp"
#include "inference/search/relaxed_tree.hpp"

namespace abduce::inference {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();
constexpr double kFirstLimit = 512;  // entries of a table, in the loosest bounds
constexpr double kLastLimit = 1e5;   // and in the tightest relaxed ones
constexpr double kGrowth = 8;        // from one round of bounds to the next
constexpr double kTrifle = 2e5;      // products
/// How many passes over the network a search with relaxed bounds is expected to take.
constexpr double kPassesOfASearch = 20;
/// The share of the usual effort that goes into an order, since bounds often spare its full cost.
constexpr double kOrderEffort = 0.1;

/// The bound of last resort, which needs little memory: the weight of the prefix itself.
class PrefixWeight final : public Bound {
 public:
  PrefixWeight(const Engine& engine, const Evidence& evidence, const Problem& problem,
               std::span<const VariableId> variables, const Budget& budget)
      : engine_(engine), evidence_(evidence), problem_(problem), budget_(budget) {
    for (const VariableId variable : variables) {
      if (problem.shape.sizes[problem.axis_of[variable]] == 1) continue;
      variables_.push_back(variable);
      levels.push_back(problem.axis_of[variable]);
    }
    root = (engine.total(evidence, budget) / problem.constant).log();
  }

  void children(std::span<const State> prefix, double, std::vector<double>& bounds) override {
    Evidence all = evidence_;
    for (std::size_t i = 0; i < prefix.size(); ++i) {
      const State state = problem_.states[levels[i]][prefix[i]];
      all.push_back(engine_.network().observe({variables_[i], state}));
    }
    const Scope next{variables_[prefix.size()]};
    const Tables tables = engine_.tables(all, {&next, 1}, budget_);
    bounds.clear();
    for (const State state : problem_.states[levels[prefix.size()]]) {
      bounds.push_back((tables[0][state] / problem_.constant).log());
    }
  }

 private:
  const Engine& engine_;
  const Evidence& evidence_;
  const Problem& problem_;
  const Budget& budget_;
  std::vector<VariableId> variables_;
};

class Maximiser {
 public:
  Maximiser(const Engine& engine, const Evidence& evidence, std::span<const VariableId> variables,
            std::size_t k, const Budget& budget)
      : engine_(engine),
        evidence_(evidence),
        variables_(variables),
        k_(k),
        budget_(budget),
        problem_(reduce_network(engine.network(), evidence, singletons(variables))) {}

  BestStates run() && {
    if (problem_.impossible()) return {};
    const std::vector<Axis> maximised = with_determined(problem_, problem_.open_axes(variables_));
    try {
      choose_and_search(maximised);
    } catch (const LimitError&) {
      if (!best_) throw;
    }
    return std::move(*best_);
  }

 private:
  /// Summing first gives exact bounds, but may need far wider tables than a free order does.
  void choose_and_search(Axes maximised) {
    Order sums_first = find_order(problem_.shape, {maximised, nullptr, kOrderEffort}, budget_);
    const bool dear = sums_first.early_cost > tree_overhead() && sums_first.cost > kTrifle;
    if (dear && !maximised.empty() && search_relaxed(maximised, sums_first)) return;
    if (affordable(sums_first.early_cost) && search_exact_sums(sums_first, maximised.size())) {
      return;
    }
    PrefixWeight bound(engine_, evidence_, problem_, variables_, budget_);
    search(bound, kInfinity);
  }

  /// Searches with a free order's bounds, tighter in each round, for as long as that is cheaper
  /// than summing first, whose order it may improve meanwhile. True if no more is to be done.
  bool search_relaxed(Axes maximised, Order& sums_first) {
    const Order free = find_order(problem_.shape, {.uses = 2}, budget_);
    if (!affordable(2 * free.cost)) return false;
    const auto nodes = static_cast<double>(2 * problem_.shape.scopes.size());
    for (double limit = kFirstLimit;; limit *= kGrowth) {
      const double expected =
          kPassesOfASearch * (free.cost + tree_overhead() + nodes * limit / kGrowth);
      const double rival = affordable(sums_first.cost) ? sums_first.cost : kInfinity;
      if (rival < expected) return false;
      const bool last = limit >= kLastLimit || !affordable(nodes * limit * kGrowth);
      const auto bound = relaxed_tree_bound(problem_, free, maximised, limit, budget_);
      if (search(*bound, last ? rival : 2 * expected)) return true;
      if (last) return false;
      if (limit != kFirstLimit || sums_first.cost >= kMostWork) continue;
      Order better = find_order(problem_.shape, {maximised, nullptr, 3 * kOrderEffort}, budget_);
      if (better.cost < sums_first.cost) sums_first = std::move(better);
    }
  }

  [[nodiscard]] bool affordable(double entries) const {
    return entries <= work_limit(budget_) && budget_.fits(entries * sizeof(double));
  }
  [[nodiscard]] double tree_overhead() const {
    return 300 * static_cast<double>(problem_.shape.scopes.size());
  }

  /// Each round has tighter bounds than the last, and searches for as long as the next would take
  /// to prepare. False if not even the first could be prepared.
  bool search_exact_sums(const Order& order, std::size_t count) {
    Circuit circuit(problem_.shape, order);
    std::vector<NodeId> left = circuit.eliminate(order.axes.size() - count);
    const Plan plan(std::move(circuit), std::move(left));
    Objective objective(problem_, plan, order, count, budget_);
    const double exact_cost = order.cost - order.early_cost;
    double limit =
        exact_cost <= kTrifle + plan.work + plan.shared_entries * 4 ? exact_cost : kFirstLimit;
    if (limit < exact_cost) objective.shift_costs(exact_cost / kGrowth, budget_);
    for (std::unique_ptr<Bound> bound;; limit *= kGrowth) {
      auto tighter =
          mini_bucket_bound(objective, limit, best_ ? budget_ : budget_.without_deadline());
      if (!tighter) {
        if (bound) search(*bound, kInfinity);
        return bound != nullptr;
      }
      bound = std::move(tighter);
      const double spent = bound->work;
      if (search(*bound, limit >= exact_cost ? kInfinity : 2 * spent)) return true;
      if (exact_cost < kGrowth * spent && affordable(exact_cost)) limit = exact_cost;
    }
  }

  /// Merges what a search finds into the best so far. True if no more is to be done.
  bool search(Bound& bound, double most_work) {
    SearchOptions options{k_, most_work};
    if (best_ && k_ != 0 && best_->entries.size() == k_) {
      options.floor = best_->entries.back().log_weight - problem_.constant.log();
    }
    BestStates found = best_first(bound, options, budget_);
    std::vector<State> positions(problem_.shape.sizes.size());
    for (BestStates::Entry& entry : found.entries) {
      for (std::size_t i = 0; i < entry.states.size(); ++i) {
        positions[bound.levels[i]] = entry.states[i];
      }
      entry.states.clear();
      for (const VariableId variable : variables_) {
        const Axis axis = problem_.axis_of[variable];
        entry.states.push_back(problem_.states[axis][positions[axis]]);
      }
      entry.log_weight += problem_.constant.log();
    }
    if (found.log_bound) {
      *found.log_bound += problem_.constant.log();
      if (best_) merge_earlier(found);
    }
    best_ = std::move(found);
    return !best_->log_bound || std::isinf(most_work) || budget_.expired();
  }

  void merge_earlier(BestStates& found) {
    using Entry = BestStates::Entry;
    std::vector<Entry>& entries = found.entries;
    std::ranges::move(best_->entries, std::back_inserter(entries));
    std::ranges::stable_sort(entries, {}, &Entry::states);
    entries.erase(std::ranges::unique(entries, {}, &Entry::states).begin(), entries.end());
    std::ranges::stable_sort(entries, std::greater{}, &Entry::log_weight);
    if (k_ != 0 && entries.size() > k_) entries.resize(k_);
    found.log_bound = std::min(found.log_bound, best_->log_bound);
  }

  const Engine& engine_;
  const Evidence& evidence_;
  std::span<const VariableId> variables_;
  std::size_t k_;
  const Budget& budget_;
  Problem problem_;
  std::optional<BestStates> best_;
};

}  // namespace

BestStates Engine::most_probable(const Evidence& evidence, std::span<const VariableId> variables,
                                 std::size_t k, const Budget& budget) const {
  return Maximiser(*this, evidence, variables, k, budget).run();
}

}  // namespace abduce::inference
