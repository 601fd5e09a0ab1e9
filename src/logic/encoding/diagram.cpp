#include "logic/encoding/diagram.hpp"

#include <algorithm>
#include <array>
#include <optional>

namespace abduce::logic {
namespace {

constexpr std::size_t kSpendingsPerPoll = 1 << 12;
constexpr std::size_t kMostRemembered = 1 << 20;

}  // namespace

std::uint32_t Sequences::number(std::span<const std::uint32_t> sequence) {
  std::uint32_t hash = 1;
  for (const std::uint32_t item : sequence) hash = mix_hash(hash, item);
  for (;; ++hash) {
    const auto [entry, added] = ids_.try_emplace(hash, items_.size());
    if (added) items_.add(sequence);
    if (added || std::ranges::equal(items_[entry->second], sequence)) return entry->second;
  }
}

Diagram::Diagram(std::size_t effort, const Budget& budget)
    : last_levels_{kLeaf, kLeaf}, effort_(effort), budget_(budget) {
  for (const Node leaf : {kFalse, kTrue}) nodes_.number(std::array{kLeaf, leaf});
}

void Diagram::spend(std::size_t steps) {
  if (steps > effort_) throw OutOfEffort{};
  effort_ -= steps;
  if (++spendings_ % kSpendingsPerPoll == 0) budget_.check("encoding the program");
}

Diagram::Node Diagram::branch(std::uint32_t level, std::span<const Node> children) {
  if (std::ranges::count(children, children[0]) == std::ssize(children)) return children[0];
  scratch_.assign(1, level);
  scratch_.insert(scratch_.end(), children.begin(), children.end());
  const Node node = nodes_.number(scratch_);
  if (node == last_levels_.size()) {
    for (const Node child : children) {
      if (child > kTrue) level = std::max(level, last_levels_[child]);
    }
    last_levels_.push_back(level);
  }
  return node;
}

Diagram::Node Diagram::apply(Operation operation, Node a, Node b) {
  const auto key = [&](Node x, Node y) {
    return std::uint64_t{x} << 34 | std::uint64_t{y} << 2 | static_cast<std::uint64_t>(operation);
  };
  const auto settled = [&](Node x, Node y) -> std::optional<Node> {
    if (operation == Operation::unless) {
      if (x == kFalse || y == kTrue || x == y) return kFalse;
      if (y == kFalse) return x;
    } else {
      const Node neutral = operation == Operation::both ? kTrue : kFalse;
      if (x == neutral || x == y) return y;
      if (y == neutral) return x;
      if (x <= kTrue || y <= kTrue) return kTrue - neutral;
    }
    const auto found = known_.find(key(x, y));
    return found != known_.end() ? std::optional(found->second) : std::nullopt;
  };
  if (known_.size() > kMostRemembered) known_.clear();
  results_.clear();
  for (;;) {
    if (const std::optional<Node> result = settled(a, b)) {
      results_.push_back(*result);
    } else {
      calls_.push_back({a, b, results_.size()});
    }
    for (;; calls_.pop_back()) {
      if (calls_.empty()) return results_[0];
      const Call call = calls_.back();
      const Node top = level(call.a) < level(call.b) ? call.a : call.b;
      const auto done = static_cast<std::uint32_t>(results_.size() - call.first);
      if (done + 1 < nodes_[top].size()) {
        a = given(call.a, level(top), done);
        b = given(call.b, level(top), done);
        break;
      }
      spend(1 + done / 4);
      results_[call.first] = branch(level(top), std::span(results_).subspan(call.first));
      results_.resize(call.first + 1);
      known_.emplace(key(call.a, call.b), results_.back());
    }
  }
}

}  // namespace abduce::logic
