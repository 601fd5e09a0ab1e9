#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "inference/circuit.hpp"

namespace abduce::inference {

/// A circuit, the nodes that are wanted of it, and a place in memory for each node.
struct Plan {
  /// An axis that is conditioned on, to trade time for memory (Pearl's cutset conditioning).
  struct Slice {
    Axis axis;
    std::uint32_t size;
  };

  /// Lays the circuit out so that a node's memory is used again once nothing needs it.
  Plan(Circuit computation, std::vector<NodeId> wanted);

  /// What one slice's evaluation may need, in bytes.
  [[nodiscard]] double bytes(std::size_t lanes = 1) const;
  /// Whether the budget has room for all that slicing could save, at so many bytes an entry.
  [[nodiscard]] bool fits(const Budget& budget, double entry_bytes) const;
  /// Slices until the plan fits, or costs more than `most_work`.
  void shrink(const Budget& budget, double entry_bytes, double most_work);
  /// This plan, sliced for as long as the memory saved is worth more than the work repeated.
  [[nodiscard]] std::optional<Plan> leaner() const;

  Circuit circuit;
  std::vector<NodeId> outputs;
  std::vector<Slice> slices;

  /// Each node's place among the entries that all lanes share or, if it is laned, among one lane's.
  std::vector<std::size_t> offsets;
  double shared_entries = 0;
  double lane_entries = 0;
  /// Products, over all slices, and the part of that which each lane must repeat.
  double work = 0;
  double lane_work = 0;
  std::size_t width = 0;

 private:
  void lay_out();
  /// Conditions on the axis that the most entries have.
  void slice();
};

/// The order for `plan_tables`. A lone scope is eliminated last, so that no pass back is needed.
Order order_for_tables(const Shape& shape, const Lists<Axis>& scopes, double uses,
                       const Budget& budget);

/// Outputs the table of each scope and then the total. The pass back is the derivative of the
/// pass forward (Darwiche 2003), taken only towards the scopes, and it divides by nothing.
Plan plan_tables(const Shape& shape, const Lists<Axis>& scopes, const Order& order);

/// Outputs the derivative of the total by each of `tables`, without the axes along which it is
/// constant, and then the total.
Plan plan_derivatives(const Shape& shape, std::span<const std::size_t> tables, const Order& order);

}  // namespace abduce::inference
