#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "base/lists.hpp"
#include "base/weight.hpp"
#include "inference/contraction.hpp"
#include "inference/engine.hpp"
#include "model/network.hpp"

namespace abduce::inference {

/// The shape of a product of tables, which is all that planning looks at.
struct Shape {
  friend bool operator==(const Shape&, const Shape&) = default;

  std::vector<std::uint32_t> sizes;
  /// The axes of each table, in no set order; none has size 1.
  Lists<Axis> scopes;
  /// The tables from this one on differ from lane to lane.
  std::size_t first_laned = 0;
};

/// What is left of a network for one question: without the variables that the question does not
/// depend on, the states that the evidence rules out, and the arcs that it makes idle.
struct Problem {
  /// A laned table is the likelihoods of one varying variable.
  struct Lane {
    std::size_t varying;
    Axis axis;
  };

  [[nodiscard]] bool impossible() const { return constant.is_zero(); }
  /// The axes of those variables that have more than one state left.
  [[nodiscard]] std::vector<Axis> open_axes(std::span<const VariableId> variables) const;

  Shape shape;
  /// The entries of each table that is not laned, in the network or in `storage`.
  std::vector<const double*> values;
  std::vector<Lane> lanes;
  /// The product of the tables that have no axis left.
  Weight constant = 1;

  /// The network's state at each position of each axis.
  Lists<State> states;
  /// By variable; set for every variable that was asked for.
  std::vector<Axis> axis_of;
  std::vector<std::vector<double>> storage;
};

Problem reduce_network(const Network& network, const Evidence& evidence,
                       std::span<const Scope> wanted, std::span<const Varying> varying = {});

}  // namespace abduce::inference
