#include "abduction/paths.hpp"

#include <algorithm>
#include <set>

namespace abduce::abduction {
namespace {

/// The paths of a diagram, the cheapest first. Each is an earlier path up to some node, then the
/// branch not taken, then the cheapest way on (Lawler 1972).
class Paths {
 public:
  /// No more than `most` will be asked for.
  Paths(Diagrams& diagrams, Node family, std::span<const Cost> costs, std::size_t most)
      : diagrams_(diagrams), flat_(diagrams.flatten(family)), costs_(costs), most_(most) {
    for (const Branching& node : flat_) {
      if (node.level != kLeaf) {
        rest_.push_back(std::min(rest_[node.low], by_high(node)));
      } else {
        rest_.push_back(rest_.empty() ? Cost::infinite() : Cost::of(diagrams.weight(node)));
      }
    }
    if (family != kZero) detours_.insert({rest_.back(), static_cast<Node>(flat_.size() - 1)});
  }

  [[nodiscard]] bool has_one_within(Cost ceiling) const {
    return !detours_.empty() && detours_.begin()->cost <= ceiling;
  }

  CostedSet next(Effort& effort) {
    const Detour start = detours_.extract(detours_.begin()).value();
    --most_;
    CostedSet path{.cost = start.cost};
    std::uint32_t trail = start.trail;
    Node node = start.node;
    std::uint64_t steps = 0;
    for (; flat_[node].level != kLeaf; ++steps) {
      const Branching& top = flat_[node];
      const Cost here = start.cost - rest_[node];
      if (by_high(top) == rest_[node]) {
        if (top.low != kZero) offer({here + rest_[top.low], top.low, trail});
        trail = extend(trail, top.level);
        node = top.high;
      } else {
        const Cost cost = here + by_high(top);
        if (top.high != kZero && wanted(cost)) offer({cost, top.high, extend(trail, top.level)});
        node = top.low;
      }
    }
    effort.spend(steps / 4 + 1);
    path.score = diagrams_.weight(flat_[node]);
    path.members.resize(start.cost.size);
    for (auto member = path.members.rbegin(); trail != 0; trail = trails_[trail].before) {
      *member++ = trails_[trail].level;
    }
    return path;
  }

 private:
  struct Detour {
    Cost cost;
    Node node = 0;
    /// The levels taken on the way to `node`.
    std::uint32_t trail = 0;
    bool operator<(const Detour& other) const { return cost < other.cost; }
  };
  struct Trail {
    std::uint32_t before = 0;
    Level level = 0;
  };

  [[nodiscard]] Cost by_high(const Branching& node) const {
    return node.high == kZero ? Cost::infinite() : rest_[node.high] + costs_[node.level];
  }
  [[nodiscard]] bool wanted(Cost cost) const {
    return detours_.size() < most_ || (most_ > 0 && cost < detours_.rbegin()->cost);
  }
  void offer(const Detour& detour) {
    if (!wanted(detour.cost)) return;
    detours_.insert(detour);
    if (detours_.size() > most_) detours_.erase(std::prev(detours_.end()));
  }
  std::uint32_t extend(std::uint32_t trail, Level level) {
    trails_.push_back({trail, level});
    return static_cast<std::uint32_t>(trails_.size() - 1);
  }

  const Diagrams& diagrams_;
  Flat flat_;
  std::span<const Cost> costs_;
  std::size_t most_;
  /// For each node, the least cost from there to a leaf.
  std::vector<Cost> rest_;
  std::multiset<Detour> detours_;
  std::vector<Trail> trails_{1};
};

bool contains_one_of(const CostedSet& set, std::span<const CostedSet> others) {
  return std::ranges::any_of(others, [&](const CostedSet& other) {
    return other.cost.size < set.cost.size && std::ranges::includes(set.members, other.members);
  });
}

}  // namespace

Census census(const Flat& family) {
  std::vector<Census> below;
  for (const Branching& node : family) {
    if (node.level == kLeaf) {
      below.push_back({below.empty() ? 0.0 : 1.0});
    } else {
      const Census low = below[node.low];
      const Census high = below[node.high];
      below.push_back({low.sets + high.sets, low.members + high.members + high.sets});
    }
  }
  return below.back();
}

void cheapest(Diagrams& diagrams, Node family, std::span<const Cost> costs, const Quota& quota,
              Effort& effort, std::vector<CostedSet>& found) {
  Paths paths(diagrams, family, costs, quota.room(found));
  while (paths.has_one_within(quota.ceiling(found))) found.push_back(paths.next(effort));
}

// A subset costs less than its superset, so a path is minimal unless it contains an earlier one.
// When one does, the supersets of all that was found leave the family, and the walk starts again.
void cheapest_minimal(Diagrams& diagrams, Node family, std::span<const Cost> costs,
                      const Quota& quota, Effort& effort, std::vector<CostedSet>& found) {
  while (quota.room(found) > 0) {
    Paths paths(diagrams, family, costs, quota.room(found));
    const std::size_t first = found.size();
    while (true) {
      if (!paths.has_one_within(quota.ceiling(found))) return;
      CostedSet path = paths.next(effort);
      if (contains_one_of(path, std::span(found).subspan(first))) break;
      found.push_back(std::move(path));
    }
    std::vector<std::vector<Level>> sets;
    for (const CostedSet& set : std::span(found).subspan(first)) sets.push_back(set.members);
    family = diagrams.without_supersets(family, diagrams.family_of(sets));
  }
}

}  // namespace abduce::abduction
