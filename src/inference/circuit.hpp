#pragma once

#include <cstdint>
#include <vector>

#include "inference/order.hpp"
#include "inference/problem.hpp"

namespace abduce::inference {

using NodeId = std::uint32_t;

/// A computation as contractions of two tensors at a time: a binary join tree (Shenoy 1997) that
/// never stores a clique. Axes are renumbered by their place in the elimination order, so that all
/// tensors agree on which varies fastest.
class Circuit {
 public:
  /// Node 0 is the number 1, which stands in for a missing operand. Table t is node t + 1.
  static constexpr NodeId kOne = 0;

  struct Node {
    NodeId left = kOne;
    NodeId right = kOne;
    double volume = 1;
    bool laned = false;
    /// A table of the problem or a table of ones; else the contraction of `left` and `right`.
    bool leaf = false;
  };

  Circuit(const Shape& shape, const Order& order);

  /// A table of ones, over axes of the problem.
  NodeId add_ones(Axes problem_axes);
  NodeId add_contraction(NodeId left, NodeId right, Axes axes);
  /// Sums the first `count` axes out of the product of all leaves (bucket elimination, Dechter
  /// 1999), and returns the nodes whose product is left.
  std::vector<NodeId> eliminate(std::size_t count);
  /// The product of nodes, with nothing summed out.
  NodeId multiply(std::vector<NodeId> nodes);
  /// Leaves an axis one state, so that the circuit computes one slice of the sum.
  void slice(Axis axis);

  [[nodiscard]] NodeId size() const { return static_cast<NodeId>(nodes_.size()); }
  [[nodiscard]] const Node& operator[](NodeId node) const { return nodes_[node]; }
  [[nodiscard]] Axes axes(NodeId node) const { return axes_[node]; }
  [[nodiscard]] Sizes sizes() const { return sizes_; }
  /// The circuit's number for an axis of the problem.
  [[nodiscard]] Axis rank(Axis problem_axis) const { return ranks_[problem_axis]; }
  /// The products that a contraction of two nodes takes.
  [[nodiscard]] double joint_volume(NodeId left, NodeId right) const;

 private:
  NodeId add_leaf(Axes problem_axes, bool laned);
  /// Multiplies the nodes, the cheapest pair first, and sums out each axis below `summable` as
  /// soon as no other node holds it.
  NodeId merge(std::vector<NodeId>& nodes, Axis summable);
  NodeId merge_pair(NodeId left, NodeId right, Axis summable);

  std::vector<Axis> ranks_;
  std::vector<std::uint32_t> sizes_;
  std::vector<Node> nodes_;
  Lists<Axis> axes_;
  /// For each axis, how many of the nodes that are not yet merged hold it.
  std::vector<std::uint32_t> holders_;
  std::vector<Axis> scratch_;
};

}  // namespace abduce::inference
