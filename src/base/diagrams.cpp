#include "base/diagrams.hpp"

#include <algorithm>
#include <optional>
#include <utility>

namespace abduce {
namespace {

using Known = std::optional<Node>;

/// Leaves this close are one leaf, so that rounding cannot make a set outweigh its subset.
constexpr double kLeafTolerance = 1e-12;
constexpr std::size_t kFirstSlots = 1 << 9;
constexpr std::size_t kMissesForEachMemo = 8;
constexpr std::size_t kMostMemos = 1 << 24;
constexpr std::size_t kMostNodes = std::size_t{1} << 30;
constexpr std::uint64_t kStepsForEachLeaf = 16;
constexpr double kBytesForEachLeaf = 100;

std::size_t hash(std::uint64_t a, std::uint64_t b, std::uint64_t c) {
  return (a * 0x9E3779B97F4A7C15 + b * 0xC2B2AE3D27D4EB4F + c * 0xD6E8FEB86659FD93) >> 31;
}

}  // namespace

/// What an operation does next: return a node, or call itself with other arguments.
struct Diagrams::Next {
  Next(Node node) : result(node) {}
  Next(std::uint32_t a, std::uint32_t b, std::uint32_t c) : call{a, b, c} {}

  Known result;
  Key call{};
};

Diagrams::Diagrams(Effort& effort)
    : effort_(effort),
      nodes_{{kLeaf, kZero, 0}, {kLeaf, 1, 0}},
      weights_{0.0, 1.0},
      leaves_{{1.0, kOne}},
      first_parents_(2),
      table_(kFirstSlots),
      memos_(kFirstSlots) {}

/// Memoised recursion on a stack of our own. `trivial` answers the base cases; `step` is called
/// with the frame until it returns a node, and finds there the results of the calls it asked for.
template <class Trivial, class Step>
Node Diagrams::recurse(Operation operation, Key key, Trivial trivial, Step step) {
  const std::size_t floor = frames_.size();
  while (true) {
    Known result = trivial(key);
    if (!result) {
      const Memo& old = memo(operation, key);
      if (old.key[0] == key[0] && old.key[1] == key[1] && old.key[2] == key[2] &&
          old.operation == operation) {
        result = old.result;
      }
    }
    if (!result) {
      effort_.spend(1);
      if (++misses_ > kMissesForEachMemo * memos_.size() && memos_.size() < kMostMemos)
        grow_memos();
      frames_.push_back({key});
    }
    while (true) {
      if (frames_.size() == floor) return *result;
      if (result) frames_.back().results[frames_.back().stage++] = *result;
      const Frame frame = frames_.back();
      const Next next = step(frame);
      result = next.result;
      key = next.call;
      if (!result) break;
      memo(operation, frame.key) = {frame.key, operation, *result};
      frames_.pop_back();
    }
  }
}

Diagrams::Memo& Diagrams::memo(Operation operation, const Key& key) {
  const std::size_t slot = hash(key[0], key[1], key[2]) + static_cast<std::size_t>(operation);
  return memos_[slot & (memos_.size() - 1)];
}

void Diagrams::check_memory() const {
  // Each array may be about to double.
  const double bytes = 3.0 * (sizeof(Branching) + sizeof(Node)) * nodes_.size() +
                       3.0 * (sizeof(Node) * table_.size() + sizeof(Memo) * memos_.size()) +
                       kBytesForEachLeaf * weights_.size();
  effort_.need_memory(nodes_.size() < kMostNodes ? bytes : std::numeric_limits<double>::infinity());
}

void Diagrams::grow_memos() {
  check_memory();
  for (const Memo& old : std::exchange(memos_, std::vector<Memo>(2 * memos_.size()))) {
    if (old.operation != Operation::none) memo(old.operation, old.key) = old;
  }
}

Node Diagrams::add(const Branching& branching) {
  if (nodes_.size() == nodes_.capacity()) check_memory();
  nodes_.push_back(branching);
  first_parents_.push_back(kZero);
  return static_cast<Node>(nodes_.size() - 1);
}

/// The node's slot in the table, or the empty one where it belongs.
Node& Diagrams::slot_of(const Branching& branching) {
  for (std::size_t slot = hash(branching.level, branching.low, branching.high);; ++slot) {
    Node& node = table_[slot & (table_.size() - 1)];
    if (node == kZero || nodes_[node] == branching) return node;
  }
}

Node Diagrams::unique(const Branching& branching) {
  const Node younger = std::max(branching.low, branching.high);
  if (first_parents_[younger] == kZero) {
    const Node node = add(branching);
    return first_parents_[younger] = node;
  }
  if (nodes_[first_parents_[younger]] == branching) return first_parents_[younger];
  if (2 * hashed_ > table_.size()) {
    for (const Node node : std::exchange(table_, std::vector<Node>(2 * table_.size()))) {
      if (node != kZero) slot_of(nodes_[node]) = node;
    }
  }
  Node& node = slot_of(branching);
  if (node == kZero) {
    node = add(branching);
    ++hashed_;
  }
  return node;
}

Node Diagrams::leaf(Weight weight) {
  if (weight.is_zero()) return kZero;
  effort_.spend(kStepsForEachLeaf);
  const auto near = leaves_.lower_bound(weight * (1 - kLeafTolerance));
  if (near != leaves_.end() && near->first <= weight * (1 + kLeafTolerance)) return near->second;
  weights_.push_back(weight);
  return leaves_[weight] = add({kLeaf, static_cast<Node>(weights_.size() - 1), 0});
}

Node Diagrams::function(Level level, Node low, Node high) {
  return low == high ? low : unique({level, low, high});
}

/// Where both branches are the same, no set on the high one is minimal, and it is dropped.
Node Diagrams::family(Level level, Node low, Node high) {
  return high == kZero ? low : function(level, low, high);
}

Node Diagrams::subfamily(Node sets, Level level, bool high) const {
  return high && nodes_[sets].level != level ? kZero : cofactor(sets, level, high);
}

Flat Diagrams::flatten(Node root) {
  if (root == kZero) return {nodes_[kZero]};
  Flat flat{nodes_[kZero], nodes_[kOne]};
  positions_.resize(nodes_.size());
  positions_[kOne] = kOne;
  const auto waiting = [&](Node node) { return node != kZero && positions_[node] == 0; };
  std::vector<Node> placed;
  for (std::vector<Node> stack{root}; !stack.empty();) {
    const Node node = stack.back();
    Branching top = nodes_[node];
    if (top.level != kLeaf && (waiting(top.low) || waiting(top.high))) {
      stack.push_back(waiting(top.low) ? top.low : top.high);
      continue;
    }
    stack.pop_back();
    if (!waiting(node)) continue;
    if (top.level != kLeaf) top = {top.level, positions_[top.low], positions_[top.high]};
    positions_[node] = static_cast<Node>(flat.size());
    flat.push_back(top);
    placed.push_back(node);
  }
  for (const Node node : placed) positions_[node] = 0;
  effort_.spend(flat.size());
  return flat;
}

Node Diagrams::if_then_else(Node condition, Node then, Node otherwise) {
  const auto trivial = [](const Key& key) -> Known {
    const auto [f, g, h] = key;
    if (f == kOne || g == h) return g;
    if (f == kZero) return h;
    if ((g == kOne || g == f) && (h == kZero || h == f)) return f;
    return {};
  };
  const auto step = [&](const Frame& frame) -> Next {
    const auto [f, g, h] = frame.key;
    const Level top = std::min({level(f), level(g), level(h)});
    if (frame.stage == 2) return function(top, frame.results[0], frame.results[1]);
    const bool high = frame.stage == 1;
    return {cofactor(f, top, high), cofactor(g, top, high), cofactor(h, top, high)};
  };
  return recurse(Operation::choose, {condition, then, otherwise}, trivial, step);
}

Node Diagrams::compose(Node f, Level replaced, Node definition) {
  const auto trivial = [&](const Key& key) -> Known {
    if (level(key[0]) > replaced) return key[0];
    if (level(key[0]) < replaced || level(key[1]) != kLeaf) return {};
    return cofactor(key[0], replaced, key[1] == kOne);
  };
  const auto step = [&](const Frame& frame) -> Next {
    const Level top = std::min(level(frame.key[0]), level(frame.key[1]));
    if (frame.stage == 2) return function(top, frame.results[0], frame.results[1]);
    const bool high = frame.stage == 1;
    return {cofactor(frame.key[0], top, high), cofactor(frame.key[1], top, high), replaced};
  };
  return recurse(Operation::compose, {f, definition, replaced}, trivial, step);
}

/// The weighted mean of two functions. `name` tells these weights from others in the memos.
Node Diagrams::mix(Node low, Node high, std::array<Weight, 2> weights, std::uint32_t name) {
  const auto trivial = [](const Key& key) { return key[0] == key[1] ? Known(key[0]) : Known(); };
  const auto step = [&](const Frame& frame) -> Next {
    const Node a = frame.key[0];
    const Node b = frame.key[1];
    const Level top = std::min(level(a), level(b));
    if (top == kLeaf) return leaf(weights[0] * weight(nodes_[a]) + weights[1] * weight(nodes_[b]));
    if (frame.stage == 2) return function(top, frame.results[0], frame.results[1]);
    return {cofactor(a, top, frame.stage == 1), cofactor(b, top, frame.stage == 1), name};
  };
  return recurse(Operation::mix, {low, high, name}, trivial, step);
}

Node Diagrams::sum_out(Node f, std::span<const std::array<Weight, 2>> weights) {
  const std::uint32_t first_name = mixtures_;
  mixtures_ += static_cast<std::uint32_t>(weights.size());
  std::vector<Node> sums;
  for (const Branching& top : flatten(f)) {
    if (top.level == kLeaf) {
      sums.push_back(leaf(weight(top)));
    } else if ((weights[top.level][0] + weights[top.level][1]).is_zero()) {
      sums.push_back(function(top.level, sums[top.low], sums[top.high]));
    } else {
      sums.push_back(
          mix(sums[top.low], sums[top.high], weights[top.level], first_name + top.level));
    }
  }
  return sums.back();
}

/// Of Boolean families.
Node Diagrams::unite(Node a, Node b) {
  const auto trivial = [](const Key& key) -> Known {
    if (key[0] == kZero || key[0] == key[1]) return key[1];
    return key[1] == kZero ? Known(key[0]) : Known();
  };
  const auto step = [&](const Frame& frame) -> Next {
    const Level top = std::min(level(frame.key[0]), level(frame.key[1]));
    if (frame.stage == 2) return family(top, frame.results[0], frame.results[1]);
    const bool high = frame.stage == 1;
    return {subfamily(frame.key[0], top, high), subfamily(frame.key[1], top, high), 0};
  };
  return recurse(Operation::unite, {a, b, 0}, trivial, step);
}

Node Diagrams::family_of(std::span<const std::vector<Level>> sets) {
  Node all = kZero;
  for (const std::vector<Level>& set : sets) {
    Node one = kOne;
    for (std::size_t member = set.size(); member-- > 0;) one = family(set[member], kZero, one);
    all = unite(all, one);
  }
  return all;
}

Node Diagrams::without_supersets(Node sets, Node others) {
  const auto trivial = [&](Key& key) -> Known {
    if (key[0] == kZero) return kZero;
    while (level(key[1]) < level(key[0])) key[1] = nodes_[key[1]].low;
    if (key[1] == kZero) return key[0];
    if (key[1] == kOne || key[0] == key[1]) return kZero;
    if (level(key[0]) != kLeaf) return {};
    return weight(nodes_[key[0]]) > weight(nodes_[key[1]]) ? key[0] : kZero;
  };
  const auto step = [&](const Frame& frame) -> Next {
    const Branching top = nodes_[frame.key[0]];
    const Node lacking = subfamily(frame.key[1], top.level, false);
    switch (frame.stage) {
      case 0:
        return {top.low, lacking, 0};
      case 1:
        return {top.high, subfamily(frame.key[1], top.level, true), 0};
      case 2:
        return {frame.results[1], lacking, 0};
      default:
        return family(top.level, frame.results[0], frame.results[2]);
    }
  };
  return recurse(Operation::without, {sets, others, 0}, trivial, step);
}

// Rauzy (1993): a set with the top variable is minimal if it is so among those with it, and
// contains no minimal set without it.
Node Diagrams::minimal(Node sets) {
  std::vector<Node> kept;
  for (const Branching& top : flatten(sets)) {
    if (top.level == kLeaf) {
      kept.push_back(leaf(weight(top)));
    } else {
      const Node low = kept[top.low];
      kept.push_back(family(top.level, low, without_supersets(kept[top.high], low)));
    }
  }
  return kept.back();
}

Node Diagrams::at_value(Node f, Levels choice, std::uint32_t value) const {
  while (level(f) < choice.first + choice.count) {
    f = cofactor(f, level(f), level(f) == choice.first + value);
  }
  return f;
}

// Coudert and Madre (1992): an implicant names one value of the top choice and implies what is
// left of f, or names none and implies what every value leaves. A key is f, that common part, and
// one more than the first value to consider; or f alone.
Node Diagrams::implicants(Node f, std::span<const Levels> choices) {
  const auto trivial = [&](Key& key) -> Known {
    if (level(key[0]) == kLeaf) return key[0];
    if (key[2] != 0) return {};
    const Levels choice = choices[level(key[0])];
    key = {key[0], kOne, 1};
    for (std::uint32_t value = 0; value < choice.count; ++value) {
      key[1] = if_then_else(key[1], at_value(key[0], choice, value), kZero);
    }
    return {};
  };
  const auto step = [&](const Frame& frame) -> Next {
    const auto [whole, common, number] = frame.key;
    const Levels choice = choices[level(whole)];
    if (frame.stage == 0) {
      return number == choice.count ? Next(common, 0, 0) : Next(whole, common, number + 1);
    }
    if (frame.stage == 2) {
      return family(choice.first + number - 1, frame.results[0], frame.results[1]);
    }
    const Node rest = at_value(whole, choice, number - 1);
    return rest == common ? Next(frame.results[0]) : Next(rest, 0, 0);
  };
  return recurse(Operation::implicants, {f, 0, 0}, trivial, step);
}

}  // namespace abduce
