#include "inference/circuit.hpp"

#include <algorithm>
#include <limits>
#include <utility>

namespace abduce::inference {
namespace {

/// Up to this many nodes, every pair is tried for the next merge.
constexpr std::size_t kFewNodes = 12;

/// Calls `visit(axis, holders)` for each axis of either list, with how many of the two hold it.
template <class Visit>
void for_union(Axes a, Axes b, Visit visit) {
  std::size_t i = 0;
  std::size_t j = 0;
  while (i < a.size() || j < b.size()) {
    const bool from_a = j == b.size() || (i < a.size() && a[i] <= b[j]);
    const bool from_b = i == a.size() || (j < b.size() && b[j] <= a[i]);
    visit(from_a ? a[i] : b[j], from_a && from_b ? 2U : 1U);
    i += from_a ? 1 : 0;
    j += from_b ? 1 : 0;
  }
}

}  // namespace

Circuit::Circuit(const Shape& shape, const Order& order)
    : ranks_(order.axes.size()), sizes_(order.axes.size()), holders_(order.axes.size()) {
  for (Axis rank = 0; rank < order.axes.size(); ++rank) {
    ranks_[order.axes[rank]] = rank;
    sizes_[rank] = shape.sizes[order.axes[rank]];
  }
  nodes_.reserve(6 * shape.scopes.size() + 4);
  axes_.reserve(nodes_.capacity(), 6 * shape.scopes.items());
  add_leaf({}, false);
  for (std::size_t table = 0; table < shape.scopes.size(); ++table) {
    add_leaf(shape.scopes[table], table >= shape.first_laned);
  }
}

NodeId Circuit::add_leaf(Axes problem_axes, bool laned) {
  scratch_.clear();
  for (const Axis axis : problem_axes) {
    scratch_.push_back(ranks_[axis]);
    ++holders_[ranks_[axis]];
  }
  std::ranges::sort(scratch_);
  axes_.add(scratch_);
  nodes_.push_back({.volume = volume(scratch_, sizes_), .laned = laned, .leaf = true});
  return size() - 1;
}

NodeId Circuit::add_ones(Axes problem_axes) { return add_leaf(problem_axes, false); }

NodeId Circuit::add_contraction(NodeId left, NodeId right, Axes axes) {
  nodes_.push_back({left, right, volume(axes, sizes_), nodes_[left].laned || nodes_[right].laned});
  axes_.add(axes);
  return size() - 1;
}

double Circuit::joint_volume(NodeId left, NodeId right) const {
  double product = 1;
  for_union(axes_[left], axes_[right], [&](Axis axis, unsigned) { product *= sizes_[axis]; });
  return product;
}

NodeId Circuit::merge_pair(NodeId left, NodeId right, Axis summable) {
  scratch_.clear();
  for_union(axes_[left], axes_[right], [&](Axis axis, unsigned here) {
    holders_[axis] -= here;
    if (holders_[axis] == 0 && axis < summable) return;
    ++holders_[axis];
    scratch_.push_back(axis);
  });
  return add_contraction(left, right, scratch_);
}

NodeId Circuit::merge(std::vector<NodeId>& nodes, Axis summable) {
  // Too many to try all pairs: merge neighbours in an order that puts like axes together, as
  // long as that grows nothing, and then the smallest.
  for (bool stuck = false; nodes.size() > kFewNodes;) {
    std::ranges::stable_sort(nodes, [&](NodeId a, NodeId b) {
      if (stuck) return nodes_[a].volume < nodes_[b].volume;
      return std::ranges::lexicographical_compare(axes_[a], axes_[b]);
    });
    std::size_t kept = 0;
    for (std::size_t i = 1; i < nodes.size(); ++i) {
      const NodeId a = nodes[kept];
      const NodeId b = nodes[i];
      const bool join = stuck ? i % 2 == 1 && 2 * i <= nodes.size()
                              : joint_volume(a, b) <= std::max(nodes_[a].volume, nodes_[b].volume);
      nodes[join ? kept : ++kept] = join ? merge_pair(a, b, summable) : b;
    }
    stuck = !stuck;
    nodes.resize(kept + 1);
  }
  while (nodes.size() > 1) {
    std::pair<std::size_t, std::size_t> best{0, 1};
    double least = std::numeric_limits<double>::infinity();
    for (std::size_t j = 1; nodes.size() > 2 && j < nodes.size(); ++j) {
      for (std::size_t i = 0; i < j; ++i) {
        const bool laned = nodes_[nodes[i]].laned || nodes_[nodes[j]].laned;
        const double cost = joint_volume(nodes[i], nodes[j]) * (laned ? 2 : 1);
        if (cost < least) {
          least = cost;
          best = {i, j};
        }
      }
    }
    nodes[best.first] = merge_pair(nodes[best.first], nodes[best.second], summable);
    nodes.erase(nodes.begin() + static_cast<std::ptrdiff_t>(best.second));
  }
  return nodes.empty() ? kOne : nodes[0];
}

NodeId Circuit::multiply(std::vector<NodeId> nodes) { return merge(nodes, 0); }

std::vector<NodeId> Circuit::eliminate(std::size_t count) {
  // Each node waits in a linked list: the bucket of its first axis.
  std::vector<NodeId> first(count, kOne);
  std::vector<NodeId> next;
  std::vector<NodeId> rest;
  const auto place = [&](NodeId node) {
    if (axes_[node].empty() || axes_[node][0] >= count) return rest.push_back(node);
    if (next.size() <= node) next.resize(2 * size());
    next[node] = std::exchange(first[axes_[node][0]], node);
  };
  for (NodeId node = 1, leaves = size(); node < leaves; ++node) place(node);
  const auto summable = static_cast<Axis>(count);
  std::vector<NodeId> bucket;
  for (Axis axis = 0; axis < count; ++axis) {
    bucket.clear();
    for (NodeId node = first[axis]; node != kOne; node = next[node]) bucket.push_back(node);
    if (bucket.empty()) continue;
    place(bucket.size() == 1 ? merge_pair(bucket[0], kOne, summable) : merge(bucket, summable));
  }
  return rest;
}

void Circuit::slice(Axis axis) {
  sizes_[axis] = 1;
  for (NodeId node = 0; node < size(); ++node) nodes_[node].volume = volume(axes_[node], sizes_);
}

}  // namespace abduce::inference
