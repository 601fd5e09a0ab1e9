#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "base/weight.hpp"
#include "inference/contraction.hpp"
#include "inference/engine.hpp"
#include "model/network.hpp"

namespace abduce::inference {

/// A list of lists in two flat arrays.
template <class T>
class Lists {
 public:
  void push(T item) { items_.push_back(item); }
  /// Ends the list that `push` has been adding to.
  void close() { ends_.push_back(static_cast<std::uint32_t>(items_.size())); }
  void add(std::span<const T> list) {
    items_.insert(items_.end(), list.begin(), list.end());
    close();
  }
  void reserve(std::size_t lists, std::size_t items) {
    ends_.reserve(lists + 1);
    items_.reserve(items);
  }

  [[nodiscard]] std::size_t size() const { return ends_.size() - 1; }
  [[nodiscard]] std::size_t items() const { return items_.size(); }
  [[nodiscard]] std::span<const T> operator[](std::size_t i) const {
    return {items_.data() + ends_[i], ends_[i + 1] - ends_[i]};
  }
  friend bool operator==(const Lists&, const Lists&) = default;

 private:
  std::vector<T> items_;
  std::vector<std::uint32_t> ends_{0};
};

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
