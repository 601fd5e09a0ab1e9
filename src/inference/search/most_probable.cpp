// Turns a question into a cost network for `minimise`: at once if nothing is to be summed (MPE), or
// else by summing first (marginal MAP). Where that would be too wide, it searches with relaxed
// bounds, from the answer of a local search.

#include <algorithm>
#include <cmath>
#include <optional>
#include <random>

#include "abduce/error.hpp"
#include "inference/buffer.hpp"
#include "inference/engine.hpp"
#include "inference/engine_caches.hpp"
#include "inference/noisy_or/best_causes.hpp"
#include "inference/planner.hpp"
#include "inference/search/best_first.hpp"
#include "inference/search/best_states.hpp"
#include "inference/search/determined.hpp"
#include "inference/search/mini_buckets.hpp"
#include "inference/search/minimise.hpp"
#include "inference/search/neighbourhood_search.hpp"
#include "inference/search/prefix_weight.hpp"
#include "inference/search/relaxed_tree.hpp"

namespace abduce::inference {
namespace search {
namespace {

constexpr double kUnlimited = Effort::kUnlimited;
constexpr double kFirstLimit = 512;       // entries of a table, in the loosest relaxed bounds
constexpr double kLastLimit = 1e5;        // and in the tightest
constexpr double kGrowth = 8;             // from one round of bounds to the next
constexpr double kLargeTables = 300;      // entries for each axis
constexpr double kSweepsOfASearch = 200;  // products of elimination that cost as much as an entry
constexpr double kTrifle = 2e5;           // products
constexpr double kSmallJoint = 1 << 16;   // states
constexpr double kWorthATable = 1e7;      // products
/// Before work of this many products, there should be an answer to fall back on. Where the
/// user has set no time limit, ten times as many.
constexpr double kLongWork = 2e8;
constexpr double kLongestHedge = 1e10;
/// How many passes over the network a search with relaxed bounds is expected to take.
constexpr double kPassesOfASearch = 20;
/// How many copies of its tables a search holds, reduced and shifted in various ways.
constexpr double kCopiesInASearch = 16;
/// The share of the usual effort that goes into an order, since bounds often spare its full cost.
constexpr double kOrderEffort = 0.1;
/// A longer list is quicker to read off exact bounds than to keep up during a search.
constexpr std::size_t kShortList = 256;

CostNetwork costs_of(const Problem& problem) {
  CostNetwork network;
  for (const std::uint32_t size : problem.shape.sizes) network.add_axis(size);
  std::vector<double> costs;
  for (std::size_t t = 0; t < problem.values.size(); ++t) {
    costs.resize(static_cast<std::size_t>(volume(problem.shape.scopes[t], problem.shape.sizes)));
    for (std::size_t i = 0; i < costs.size(); ++i) {
      const double value = problem.values[t][i];
      costs[i] = value == 0 ? kForbidden : value == 1 ? 0 : -std::log(value);
    }
    network.add_costs(problem.shape.scopes[t], costs);
  }
  network.index();
  return network;
}

/// As log weights.
BestStates best_states(Minima minima) {
  BestStates best;
  for (Solution& each : minima.solutions)
    best.entries.push_back({std::move(each.states), -each.cost});
  if (minima.lower_bound) best.log_bound = -*minima.lower_bound;
  return best;
}

class Maximiser {
 public:
  Maximiser(const Engine& engine, Planner& planner, const Evidence& evidence,
            std::span<const VariableId> variables, std::size_t k, const Budget& budget)
      : engine_(engine),
        planner_(planner),
        evidence_(evidence),
        variables_(variables),
        k_(k),
        budget_(budget),
        problem_(reduce_network(engine.network(), evidence, singletons(variables))) {
    if (!problem_.impossible())
      maximised_ = with_determined(problem_, problem_.open_axes(variables_));
  }

  BestStates run() && {
    if (problem_.impossible()) return {};
    try {
      choose_and_search();
    } catch (const LimitError&) {
      search_unproved();
    }
    return std::move(best_);
  }

 private:
  [[nodiscard]] bool nothing_to_sum() const {
    const auto open = [](std::uint32_t size) { return size > 1; };
    return std::ranges::count_if(problem_.shape.sizes, open) == std::ssize(maximised_);
  }
  [[nodiscard]] bool affordable(double entries) const {
    return entries <= work_limit(budget_) && budget_.fits(entries * sizeof(double));
  }
  /// Each caller has a way to fall back on that needs less memory.
  void require(double entries) const {
    constexpr double kAlwaysAllowed = 1 << 19;
    if (entries > kAlwaysAllowed && !budget_.fits(entries * sizeof(double)))
      throw LimitError("the tables do not fit in memory");
  }
  [[nodiscard]] double tree_overhead() const {
    return 300 * static_cast<double>(problem_.shape.scopes.size());
  }
  [[nodiscard]] bool long_list() const { return k_ == 0 || k_ > kShortList; }
  [[nodiscard]] bool proved() const { return !best_.log_bound; }

  /// Where tables are large, an order costs little beside them, and elimination may cost no more
  /// than a few sweeps of the search would.
  void maximise() {
    double entries = 0;
    for (std::size_t t = 0; t < problem_.values.size(); ++t)
      entries += volume(problem_.shape.scopes[t], problem_.shape.sizes);
    if (entries > kLargeTables * static_cast<double>(maximised_.size())) {
      Order order = find_order(problem_.shape, {.uses = 0}, budget_);
      order.early_cost = 0;  // Nothing is summed.
      if (order.cost < kSweepsOfASearch * entries && affordable(4 * order.cost)) {
        return search_after_sums(order, kUnlimited, true);
      }
    }
    search_costs(costs_of(problem_), {}, kUnlimited);
  }

  void choose_and_search() {
    if (nothing_to_sum() && !long_list()) return maximise();
    // Summing first gives exact bounds, but may need far wider tables than a free order does.
    const Budget planning = budget_.portion(0.2);
    Order sums_first = planner_.order(problem_.shape, maximised_, kOrderEffort, planning);
    if (std::isinf(sums_first.cost) && planning.expired()) return search_unproved();
    const bool dear = sums_first.early_cost > tree_overhead() && sums_first.cost > kTrifle;
    if (dear && !maximised_.empty() && search_relaxed(sums_first)) return;
    const double sums = sums_first.early_cost;
    const bool as_table =
        volume(engine_.network(), variables_) <= kSmallJoint && sums > kWorthATable;
    if (affordable(sums) || (as_table && sums < 10 * kLongWork)) {
      hedge(sums);
      if (proved()) return;
      return as_table ? list_joint() : search_after_sums(sums_first, kUnlimited);
    }
    if (engine_.cost(evidence_, {}, budget_).work > work_limit(budget_) / kPassesOfASearch) {
      return search_unproved();
    }
    hedge(kUnlimited);
    PrefixWeight bound(engine_, evidence_, problem_, variables_, budget_);
    search(bound, kUnlimited);
  }

  /// Searches with a free order's bounds, tighter in each round, for as long as that is cheaper
  /// than summing first, whose order it may improve meanwhile. True if no more is to be done.
  bool search_relaxed(Order& sums_first) {
    if (sums_first.cost > kMostWork) hedge(2 * kLongWork);
    Order free = planner_.order(problem_.shape, {}, kOrderEffort, budget_.portion(0.2));
    if (!affordable(free.cost / kGrowth)) return false;
    if (free.cost > kLongWork / kPassesOfASearch)
      hedge(std::min(sums_first.cost, kPassesOfASearch * free.cost));
    if (free.cost > kTrifle) free = planner_.order(problem_.shape, {}, 2, budget_);
    if (!affordable(4 * free.cost)) return false;
    const auto nodes = static_cast<double>(2 * problem_.shape.scopes.size());
    for (double limit = kFirstLimit;; limit *= kGrowth) {
      const double expected =
          kPassesOfASearch * (free.cost + tree_overhead() + nodes * limit / kGrowth);
      const double rival = affordable(sums_first.cost) ? sums_first.cost : kUnlimited;
      if (rival < expected) return false;
      hedge(expected);
      const bool last = limit >= kLastLimit || !affordable(nodes * limit * kGrowth);
      const auto bound = relaxed_tree_bound(problem_, free, maximised_, limit, budget_);
      search(*bound, last && affordable(sums_first.early_cost)
                         ? std::min(rival, kPassesOfASearch * expected)
                     : last ? kUnlimited
                            : 2 * expected);
      if (proved() || budget_.expired()) return true;
      if (last) return !affordable(sums_first.early_cost);
      if (limit != kFirstLimit || sums_first.cost >= kMostWork) continue;
      Order better = planner_.order(problem_.shape, maximised_, 3 * kOrderEffort, budget_);
      if (better.cost < sums_first.cost) sums_first = std::move(better);
    }
  }

  /// One table of all the joint states gets what any sum gets: a kept plan, sliced to fit.
  void list_joint() {
    const Scope scope(variables_.begin(), variables_.end());
    best_ = greatest_entries(engine_.network(), scope,
                             engine_.tables(evidence_, {&scope, 1}, budget_).entries, k_);
  }

  void search_after_sums(const Order& order, double most_work, bool eliminate = false) {
    Circuit circuit(problem_.shape, order);
    std::vector<NodeId> left = circuit.eliminate(order.axes.size() - maximised_.size());
    const Plan plan(std::move(circuit), std::move(left));
    double entries = 0;
    for (const NodeId table : plan.outputs) entries += plan.circuit[table].volume;
    // Sums that leave the range of doubles are done again, in numbers of twice the size.
    const double held = 2 * plan.shared_entries + entries;
    require(held);
    Objective objective(problem_, plan, order, maximised_.size(), budget_);
    const double exact_cost = order.cost - order.early_cost;
    if (eliminate) {
      // Buckets no larger than the model's own tables mostly bound well enough for a short search.
      if (const auto bound = MiniBuckets::make(objective, entries / 2, kUnlimited, budget_))
        search(*bound, bound->work + exact_cost / 2);
      if (proved()) return;
    }
    if (eliminate || exact_cost <= kTrifle + plan.work + plan.shared_entries * 4 ||
        (long_list() && exact_cost < 10 * kLongWork)) {
      const double bytes =
          budget_.fits(sizeof(double) * (held + 4 * exact_cost))
              ? kUnlimited
              : 0.5 * (static_cast<double>(budget_.memory()) - sizeof(double) * held);
      if (const auto bound =
              MiniBuckets::make(objective, kUnlimited, bytes,
                                exact_cost < kLongWork ? budget_.without_deadline() : budget_)) {
        return search(*bound, kUnlimited);
      }
    }
    require(kCopiesInASearch * entries);
    CostNetwork network = objective.costs();
    objective.tables.clear();
    release_spare_block();
    search_costs(std::move(network), Axes(order.axes).last(maximised_.size()), most_work);
  }

  /// `axes` are the problem's for each of the network's; none if they are the same.
  void search_costs(CostNetwork network, Axes axes, double most_work) {
    constexpr std::size_t kLongestList = 16 * kShortList;
    const std::size_t k = k_ == 0 ? kLongestList : std::min(k_, kLongestList);
    BestStates found = best_states(minimise(std::move(network), k, budget_, most_work));
    if (k != k_ && found.entries.size() == k && !found.log_bound) {
      found.log_bound = found.entries.back().log_weight;
    }
    take(std::move(found), axes);
  }

  void search(Bound& bound, double most_work) {
    SearchOptions options{k_, most_work};
    if (k_ != 0 && best_.entries.size() == k_ && !best_.weights_are_floors) {
      options.floor = best_.entries.back().log_weight - problem_.constant.log();
    }
    take(best_first(bound, options, budget_), bound.levels);
  }

  /// From positions on `axes` (none for all) to the states of the variables that were asked for.
  void translate(BestStates& found, Axes axes) const {
    std::vector<State> positions(problem_.shape.sizes.size());
    for (BestStates::Entry& entry : found.entries) {
      for (Axis i = 0; i < entry.states.size(); ++i)
        positions[axes.empty() ? i : axes[i]] = entry.states[i];
      entry.states.clear();
      for (const VariableId variable : variables_) {
        const Axis axis = problem_.axis_of[variable];
        entry.states.push_back(problem_.states[axis][positions[axis]]);
      }
      entry.log_weight += problem_.constant.log();
    }
    if (found.log_bound) *found.log_bound += problem_.constant.log();
  }

  void take(BestStates found, Axes axes) {
    translate(found, axes);
    if (!found.log_bound) {
      best_ = std::move(found);
      return;
    }
    best_.log_bound = std::min(found.log_bound, best_.log_bound);
    merge(best_, std::move(found.entries), k_);
  }

  /// For when a proof is out of reach, and the rest of the time goes to the answer.
  void search_unproved() {
    if (nothing_to_sum()) return search_costs(costs_of(problem_), {}, kUnlimited);
    search_locally(kUnlimited, budget_);
  }

  /// Makes sure of an answer before `work` that may not end in time.
  void hedge(double work) {
    if (work > (budget_.time_limit() ? 1 : 10) * kLongWork && !nothing_to_sum())
      search_locally(std::min(work / 4, kLongestHedge), budget_.portion(0.5));
  }

  /// Starts from what the most probable state of everything says of the variables.
  void project(double work, const Budget& budget) {
    BestStates found = best_states(minimise(costs_of(problem_), 1, budget, work));
    projected_ = found.log_bound ? work : kUnlimited;
    if (found.entries.empty()) return take(std::move(found), {});
    // A sum is at most its greatest term times their number.
    double terms = 0;
    for (const std::uint32_t size : problem_.shape.sizes) terms += std::log(size);
    for (const Axis axis : maximised_) terms -= std::log(problem_.shape.sizes[axis]);
    found.log_bound =
        std::max(found.log_bound.value_or(-kUnlimited), found.entries[0].log_weight) + terms;
    translate(found, {});
    best_.log_bound = std::min(found.log_bound, best_.log_bound);
    if (best_.entries.empty() || best_.weights_are_floors) {
      best_.entries = found.entries;
      best_.weights_are_floors = true;
    }
    solve_for({}, found.entries[0].states, work_limit(budget_) / kPassesOfASearch,
              budget_.expired() ? budget_.overtime(kGraceSeconds) : budget_);
  }

  /// Solves for the variables in the places `free`, with the others in `states`. Returns the work
  /// that it took, or nothing if that would have been too much.
  std::optional<double> solve_for(std::span<const std::size_t> free,
                                  const std::vector<State>& states, double most_work,
                                  const Budget& budget) {
    std::vector<VariableId> some;
    std::vector<bool> is_free(variables_.size());
    for (const std::size_t i : free) {
      some.push_back(variables_[i]);
      is_free[i] = true;
    }
    Evidence evidence = evidence_;
    for (std::size_t i = 0; i < variables_.size(); ++i) {
      if (!is_free[i]) evidence.push_back(engine_.network().observe({variables_[i], states[i]}));
    }
    Maximiser part(engine_, planner_, evidence, some, long_list() ? kShortList : k_, budget);
    const Order order = find_order(
        part.problem_.shape, {part.maximised_, nullptr, free.empty() ? kOrderEffort : 0}, budget);
    if (order.early_cost > most_work || !affordable(order.early_cost)) return std::nullopt;
    try {
      part.search_after_sums(order, most_work);
    } catch (const LimitError&) {
      return std::nullopt;
    }
    for (BestStates::Entry& entry : part.best_.entries) {
      std::vector<State> whole = states;
      for (std::size_t i = 0; i < free.size(); ++i) whole[free[i]] = entry.states[i];
      entry.states = std::move(whole);
    }
    merge(best_, std::move(part.best_.entries), k_);
    if (!part.proved()) return std::nullopt;
    return order.early_cost + std::min(order.cost, most_work / 4);
  }

  /// Neighbourhood search over the variables, each step with exact sums (after Park and Darwiche
  /// 2004). It ends when it can free no more of them, and has long found nothing.
  void search_locally(double work, const Budget& budget) {
    if (!proved() && work > 4 * projected_)
      project(std::min(work / 2, kLongestHedge), budget.portion(0.6));
    if (proved() || best_.entries.empty() || best_.weights_are_floors) return;
    constexpr std::size_t kNotAsked = ~std::size_t{0};
    std::vector<std::size_t> place(problem_.shape.sizes.size(), kNotAsked);
    std::size_t open = 0;
    for (std::size_t i = 0; i < variables_.size(); ++i) {
      const Axis axis = problem_.axis_of[variables_[i]];
      if (problem_.shape.sizes[axis] == 1) continue;
      place[axis] = i;
      ++open;
    }
    const Neighbourhoods graph(problem_.shape.scopes, place.size());
    const double overhead = 10 * tree_overhead();
    Effort effort(budget, work / 2);
    double step = 2 * overhead + kLongWork / 50;
    for (double fruitless = 0;
         open > 0 && fruitless < 30 * static_cast<double>(open) && !effort.exhausted();) {
      std::vector<std::size_t> free;
      graph.grow(random_, [&](Axis axis) {
        if (place[axis] != kNotAsked) free.push_back(place[axis]);
        return free.size() < std::min(open, static_cast<std::size_t>(size_));
      });
      const auto score = [&] {
        return std::pair(best_.entries.size(),
                         best_.entries[0].log_weight + best_.entries.back().log_weight);
      };
      const auto before = score();
      const std::optional<double> spent =
          solve_for(free, std::vector(best_.entries[0].states), step, budget);
      effort.count(static_cast<std::size_t>(overhead + spent.value_or(0)));
      fruitless = score() > std::pair(before.first, before.second + 1e-9) ? 0 : fruitless + size_;
      if (spent && free.size() == open)
        best_.log_bound = long_list() ? best_.log_bound : std::nullopt;
      if (proved()) return;
      // The size settles where about one step in four is too dear.
      if (!spent && free.size() == 1) step *= 2;
      size_ = std::clamp(size_ * (spent ? 1.05 : 0.85), 1.0, static_cast<double>(open));
    }
  }

  const Engine& engine_;
  Planner& planner_;
  const Evidence& evidence_;
  std::span<const VariableId> variables_;
  std::size_t k_;
  const Budget& budget_;
  Problem problem_;
  std::vector<Axis> maximised_;
  BestStates best_{.log_bound = kUnlimited};
  /// The work that went into the last projection, and how many variables a step frees.
  double projected_ = 0;
  double size_ = 2;
  std::mt19937_64 random_;  // unseeded, to be the same on every run
};

}  // namespace
}  // namespace search

BestStates Engine::most_probable(const Evidence& evidence, std::span<const VariableId> variables,
                                 std::size_t k, const Budget& budget) const {
  if (auto best = best_causes(network(), evidence, variables, k, budget)) return std::move(*best);
  return search::Maximiser(*this, *caches_->planner, evidence, variables, k, budget).run();
}

}  // namespace abduce::inference
