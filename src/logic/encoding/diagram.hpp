#pragma once

#include <tsl/robin_map.h>

#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <vector>

#include "base/budget.hpp"
#include "base/lists.hpp"
#include "logic/term.hpp"

namespace abduce::logic {

/// Thrown when an encoding has used up its effort, to be caught by whoever set that.
struct OutOfEffort {};

/// Numbers distinct sequences from 0, in order of first appearance.
class Sequences {
 public:
  std::uint32_t number(std::span<const std::uint32_t> sequence);
  [[nodiscard]] std::size_t size() const { return items_.size(); }
  std::span<const std::uint32_t> operator[](std::size_t id) const { return items_[id]; }

 private:
  abduce::Lists<std::uint32_t> items_;
  /// By hash; a sequence whose place is taken tries the next hash.
  tsl::robin_map<std::uint32_t, std::uint32_t> ids_;
};

/// Reduced ordered decision diagrams over variables with any number of states (Srinivasan, Kam,
/// Malik and Brayton 1990). Equal functions are equal nodes.
class Diagram {
 public:
  using Node = std::uint32_t;
  static constexpr Node kFalse = 0;
  static constexpr Node kTrue = 1;
  static constexpr std::uint32_t kLeaf = std::numeric_limits<std::uint32_t>::max();

  Diagram(std::size_t effort, const Budget& budget);

  /// `children` has one node for each state of the level's variable.
  Node branch(std::uint32_t level, std::span<const Node> children);
  Node both(Node a, Node b) { return apply(Operation::both, a, b); }
  Node either(Node a, Node b) { return apply(Operation::either, a, b); }
  Node unless(Node a, Node b) { return apply(Operation::unless, a, b); }

  [[nodiscard]] std::uint32_t level(Node node) const { return nodes_[node][0]; }
  /// The function once the variable of a level, at or above the node's, is in a state.
  [[nodiscard]] Node given(Node node, std::uint32_t at, std::uint32_t state) const {
    return level(node) == at ? nodes_[node][1 + state] : node;
  }
  /// The last level that the function depends on; kLeaf for a constant.
  [[nodiscard]] std::uint32_t last_level(Node node) const { return last_levels_[node]; }

  /// Throws OutOfEffort once too many steps have been spent.
  void spend(std::size_t steps);

 private:
  enum class Operation : std::uint8_t { both, either, unless };
  struct Call {
    Node a;
    Node b;
    std::size_t first;  ///< of its children, in `results_`
  };
  struct KeyHash {
    std::size_t operator()(std::uint64_t key) const {
      return mix_hash(static_cast<std::uint32_t>(key >> 32), static_cast<std::uint32_t>(key));
    }
  };

  Node apply(Operation operation, Node a, Node b);

  /// Each is its level and then its children.
  Sequences nodes_;
  std::vector<std::uint32_t> last_levels_;
  tsl::robin_map<std::uint64_t, Node, KeyHash> known_;
  std::vector<Call> calls_;
  std::vector<Node> results_;
  std::vector<std::uint32_t> scratch_;
  std::size_t effort_;
  std::size_t spendings_ = 0;
  const Budget& budget_;
};

}  // namespace abduce::logic
