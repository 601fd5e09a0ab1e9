#include "abduction/search.hpp"

#include <algorithm>
#include <memory>

#include "abduce/error.hpp"
#include "abduction/arrange.hpp"
#include "abduction/chances.hpp"
#include "abduction/compile.hpp"
#include "abduction/cores.hpp"
#include "abduction/dual_rail.hpp"
#include "abduction/paths.hpp"

namespace abduce::abduction {
namespace {

constexpr double kFirstSteps = 1'000'000;
constexpr double kFirstStepsForEachGate = 500;
constexpr double kGrowth = 4;
/// The rest of the time is kept for finding good sets, should the best not be proven.
constexpr double kExactShare = 0.8;
/// A fraction of a second past the limit is better than no answer.
constexpr double kOvertimeSteps = 5'000'000;
/// For more sets than this, working out all the minimal ones beats excluding supersets in rounds.
constexpr std::size_t kMostOneByOne = 2000;
constexpr std::size_t kMostForwardInputs = 64;
constexpr double kMostListed = 2e6;
constexpr double kBytesForEachSet = 600;
constexpr double kBytesForEachMember = 100;

[[noreturn]] void refuse(const Budget& budget) {
  budget.check("searching for minimal explanations");
  throw LimitError(
      "no minimal explanation was found within the limits on time and memory; raise them with "
      "--time-limit and --memory-limit");
}

class Portfolio {
 public:
  Portfolio(const Problem& problem, const Quota& quota, const Budget& budget)
      : problem_(problem),
        quota_(quota),
        budget_(budget),
        exact_budget_(budget.portion(kExactShare)),
        simple_(simplified(problem.circuit)),
        layout_(arranged(simple_, problem.inputs)),
        costs_(layout_.size()),
        choices_(layout_.size()) {
    std::size_t inputs = 0;
    for (GateId gate = 1; gate < layout_.size(); ++gate) {
      if (!layout_.is_input(gate)) continue;
      const Input& input = problem.inputs[layout_.input(gate)];
      costs_[gate] = Cost::of(input);
      choices_[gate] = {gate - (layout_.input(gate) - input.first), input.values};
      ++inputs;
    }
    has_solver_ = problem.goal == Goal::models ||
                  (problem.goal == Goal::implicants && is_unate(simple_, problem.inputs));
    if (inputs <= kMostForwardInputs || !has_solver_) directions_.push_back(Direction::forward);
  }

  Found run() {
    double steps = kFirstSteps + kFirstStepsForEachGate * layout_.size();
    while (!by_diagrams(steps) && !by_solver(steps)) {
      if (exact_budget_.expired() || (directions_.empty() && !has_solver_)) {
        settle_for_less();
        break;
      }
      steps *= kGrowth;
    }
    return std::move(result_);
  }

 private:
  /// Keeps what an attempt has proven, if it got further than the others.
  void keep(std::vector<CostedSet> sets) {
    if (sets.size() >= result_.sets.size()) result_.sets = std::move(sets);
  }

  [[nodiscard]] std::vector<CostedSet> as_inputs(std::vector<CostedSet> sets) const {
    for (CostedSet& set : sets) {
      for (std::uint32_t& member : set.members) member = layout_.input(member);
      std::ranges::sort(set.members);
    }
    return sets;
  }

  /// Runs a search that lists sets of levels, and keeps them even if it gives up.
  template <class Attempt>
  bool finishes(Attempt attempt, bool& out_of_memory) {
    std::vector<CostedSet> found;
    bool finished = true;
    try {
      attempt(found);
    } catch (const GaveUp& reason) {
      finished = false;
      out_of_memory = reason.for_memory;
    }
    keep(as_inputs(std::move(found)));
    return finished;
  }

  bool by_diagrams(double steps) {
    // A solver that lacks only ties is nearly done.
    if (cores_ && quota_.k != 0 && cores_->found().size() >= quota_.k) return false;
    for (const Direction direction : std::vector(directions_)) {
      bool full = false;
      if (finishes([&](auto& found) { list_paths(direction, steps, found); }, full)) return true;
      if (full) std::erase(directions_, direction);
      if (function_.empty()) continue;
      Effort effort(exact_budget_, steps);
      const LevelWeights weights = level_weights(layout_, problem_.inputs);
      return finishes([&](auto& found) { best_scores(function_, weights, quota_, effort, found); },
                      full);
    }
    return false;
  }

  void list_paths(Direction direction, double steps, std::vector<CostedSet>& found) {
    Effort effort(exact_budget_, steps);
    Diagrams diagrams(effort);
    Node family = compile(layout_, direction, diagrams);
    if (problem_.goal == Goal::implicants) family = diagrams.implicants(family, choices_);
    if (problem_.goal == Goal::scores) {
      function_ = diagrams.flatten(family);
      family = diagrams.sum_out(family, level_weights(layout_, problem_.inputs));
    }
    if (quota_.k != 0 && quota_.k <= kMostOneByOne) {
      cheapest_minimal(diagrams, family, costs_, quota_, effort, found);
      return;
    }
    family = diagrams.minimal(family);
    const auto [sets, members] = census(diagrams.flatten(family));
    Quota quota = quota_;
    const double asked = quota.k == 0 ? sets : std::min<double>(sets, quota.k);
    const double each = kBytesForEachSet + kBytesForEachMember * members / std::max(sets, 1.0);
    if (asked > kListedOfTooMany && (asked > kMostListed || !budget_.fits(asked * each))) {
      quota = {kListedOfTooMany};
      result_ = {.total = sets};
    }
    Effort listing(exact_budget_, Effort::kUnlimited);
    cheapest(diagrams, family, costs_, quota, listing, found);
  }

  bool by_solver(double steps) {
    if (!has_solver_) return false;
    if (!cores_) {
      if (problem_.goal == Goal::implicants) simple_ = dual_rail(simple_);
      cores_ = std::make_unique<CoreSearch>(simple_, problem_.inputs);
    }
    try {
      Effort effort(exact_budget_, steps);
      cores_->run(quota_, effort);
      result_ = {cores_->found()};
      return true;
    } catch (const GaveUp&) {
      keep(cores_->found());
      return false;
    }
  }

  void settle_for_less() {
    std::vector<CostedSet>& sets = result_.sets;
    // With k sets in hand, only the search for their equals was cut short.
    if (quota_.k != 0 && sets.size() >= quota_.k) return;
    result_.stopped = true;
    if (!sets.empty()) result_.bound = sets.back().cost;
    if (!add_unproven(Effort(budget_, Effort::kUnlimited)) && sets.empty() &&
        !budget_.cancelled()) {
      const Budget overtime = budget_.without_deadline();
      add_unproven(Effort(overtime, kOvertimeSteps));
    }
    if (sets.empty()) refuse(budget_);
    std::ranges::stable_sort(sets, {}, &CostedSet::cost);
  }

  /// False if the effort ran out.
  bool add_unproven(Effort effort) {
    try {
      if (cores_) {
        add_from_solver(effort);
      } else if (result_.sets.empty() && !function_.empty()) {
        const auto set = greedy_score(function_, level_weights(layout_, problem_.inputs), effort);
        if (set) result_.sets = as_inputs({*set});
      }
      return true;
    } catch (const GaveUp&) {
      return false;
    }
  }

  void add_from_solver(Effort& effort) {
    const bool by_size = problem_.goal == Goal::models;
    result_.bound =
        std::max(result_.bound, by_size ? Cost{0, cores_->bound()} : Cost{cores_->bound()});
    const std::vector<CostedSet> proven = result_.sets;
    while (result_.sets.size() < quota_.k + quota_.ties || result_.sets.empty()) {
      std::optional<CostedSet> set = cores_->any_other(effort);
      if (!set) return;
      if (std::ranges::find(proven, set->members, &CostedSet::members) == proven.end()) {
        result_.sets.push_back(std::move(*set));
      }
    }
  }

  const Problem& problem_;
  Quota quota_;
  const Budget& budget_;
  Budget exact_budget_;
  Circuit simple_;
  Circuit layout_;
  // By level.
  std::vector<Cost> costs_;
  std::vector<Levels> choices_;
  /// Those that have not run out of memory.
  std::vector<Direction> directions_{Direction::backward};
  bool has_solver_ = false;
  std::unique_ptr<CoreSearch> cores_;
  /// Where sets are scored: the requirements, once they are compiled.
  Flat function_;
  Found result_;
};

Flat compiled(const Circuit& layout, const Budget& budget) {
  int failures = 0;
  for (double steps = kFirstSteps; failures < 2 && !budget.expired(); steps *= kGrowth) {
    failures = 0;
    for (const Direction direction : {Direction::backward, Direction::forward}) {
      try {
        Effort effort(budget, steps + kFirstStepsForEachGate * layout.size());
        Diagrams diagrams(effort);
        return diagrams.flatten(compile(layout, direction, diagrams));
      } catch (const GaveUp& reason) {
        failures += reason.for_memory ? 1 : 0;
      }
    }
  }
  refuse(budget);
}

}  // namespace

Found search(const Problem& problem, const Quota& quota, const Budget& budget) {
  return Portfolio(problem, quota, budget).run();
}

std::vector<Weight> chances_given(const Problem& problem, std::span<const CostedSet> sets,
                                  const Budget& budget) {
  const Circuit layout = arranged(simplified(problem.circuit), problem.inputs);
  const Flat function = compiled(layout, budget);
  const LevelWeights free = level_weights(layout, problem.inputs);
  std::vector<Level> level_of(problem.inputs.size());
  for (GateId gate = 1; gate < layout.size(); ++gate) {
    if (layout.is_input(gate)) level_of[layout.input(gate)] = gate;
  }
  std::vector<Weight> chances;
  for (const CostedSet& set : sets) {
    budget.check("weighing explanations against the constraints");
    LevelWeights weights = free;
    for (const InputId member : set.members) {
      if (level_of[member] == 0) continue;
      for (InputId earlier = problem.inputs[member].first; earlier < member; ++earlier) {
        weights[level_of[earlier]] = {1.0, 0.0};
      }
      weights[level_of[member]] = {0.0, 1.0};
    }
    chances.push_back(chance(function, weights));
  }
  return chances;
}

}  // namespace abduce::abduction
