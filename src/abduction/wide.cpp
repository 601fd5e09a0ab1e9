#include "abduction/wide.hpp"

#include <algorithm>

namespace abduce::abduction {
namespace {

template <class Attempt>
bool finishes(Effort effort, Attempt attempt) {
  try {
    attempt(effort);
    return true;
  } catch (const GaveUp&) {
    return false;
  }
}

}  // namespace

WideSearch::WideSearch(const Problem& problem, Effort& effort)
    : problem_(problem),
      rails_(problem.goal == Goal::models ? DualRail{simplified(problem.circuit), true}
                                          : dual_rail(problem, effort)),
      cores_(rails_.circuit, problem.inputs) {}

bool WideSearch::run(const Quota& quota, const Budget& budget, double steps) {
  const auto by_partition = [&](Effort& effort) {
    if (!partition_) partition_.emplace(rails_.circuit, problem_.inputs, effort);
    partition_->run(quota, effort);
  };
  // Cores are at their best where all inputs cost the same, and at their worst where none do.
  return (problem_.goal == Goal::implicants && finishes({budget, steps}, by_partition)) ||
         finishes({budget, steps}, [&](Effort& effort) { cores_.run(quota, effort); });
}

const std::vector<CostedSet>& WideSearch::found() const {
  const bool ahead = partition_ && partition_->found().size() > cores_.found().size();
  return ahead ? partition_->found() : cores_.found();
}

Cost WideSearch::bound() const {
  if (!exact()) return {};
  return problem_.goal == Goal::models ? Cost{0, cores_.bound()} : Cost{cores_.bound()};
}

void WideSearch::add_good_sets(std::vector<CostedSet>& sets, std::size_t count, Effort& effort) {
  const auto add = [&](CostedSet set) {
    if (!exact()) set = without_spare_choices(std::move(set), effort);
    if (std::ranges::find(sets, set.members, &CostedSet::members) == sets.end()) {
      sets.push_back(std::move(set));
    }
  };
  for (const CostedSet& set : found()) {
    if (sets.size() < count) add(set);
  }
  while (sets.size() < count) {
    std::optional<CostedSet> set = cores_.any_other(effort);
    if (!set) return;
    add(std::move(*set));
  }
}

/// Drops each member, the least probable first, if no world then breaks the requirements.
CostedSet WideSearch::without_spare_choices(CostedSet set, Effort& effort) {
  const std::span<const Input> inputs = problem_.inputs;
  if (!refuter_) {
    failure_ = simplified(problem_.circuit);
    failure_.required = {!failure_.fold(Circuit::Kind::all, failure_.required)};
    refuter_.emplace(failure_, inputs.size());
  }
  std::vector<InputId> order = set.members;
  std::ranges::stable_sort(order, {}, [&](InputId input) { return inputs[input].probability; });
  for (const InputId spare : order) {
    std::vector<int> assumptions;
    for (const InputId member : set.members) {
      if (member == spare) continue;
      for (InputId value = inputs[member].first; value <= member; ++value) {
        const int literal = refuter_->literal_of(value);
        if (literal != 0) assumptions.push_back(value == member ? literal : -literal);
      }
    }
    if (refuter_->solve(assumptions, effort)) continue;
    std::erase(set.members, spare);
    set.cost = set.cost - Cost::of(inputs[spare]);
  }
  return set;
}

}  // namespace abduce::abduction
