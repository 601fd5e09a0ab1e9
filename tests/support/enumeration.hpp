#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "model/network.hpp"

namespace abduce::testing {

/// Every joint state of a small network with its weight, found by the definition alone. It shares
/// no code with the engine; long doubles reach 1e-4900, so it needs no care about underflow.
class Enumeration {
 public:
  struct World {
    std::vector<State> states;
    long double weight;
  };

  explicit Enumeration(const Network& network, const Evidence& evidence = {}) : network_(network) {
    std::vector<State> states(network.size());
    for (std::size_t carry = 0; carry <= network.size();) {
      long double weight = 1;
      for (const Factor& factor : network.factors()) {
        weight *= factor.values[index(factor.scope, states)];
      }
      for (const Observation& seen : evidence) weight *= seen.likelihoods[states[seen.variable]];
      if (weight > 0) worlds_.push_back({states, weight});
      for (carry = 0; carry < network.size(); ++carry) {
        if (++states[carry] < network.states(static_cast<VariableId>(carry))) break;
        states[carry] = 0;
      }
      if (carry == network.size()) break;
    }
  }

  /// Those of weight above zero.
  [[nodiscard]] const std::vector<World>& worlds() const { return worlds_; }

  /// The weight of the worlds whose states satisfy `holds`.
  template <class Predicate>
  [[nodiscard]] long double weight_if(Predicate holds) const {
    long double sum = 0;
    for (const World& world : worlds_) sum += holds(world.states) ? world.weight : 0;
    return sum;
  }
  /// The weight of the worlds in which all of `literals` hold.
  [[nodiscard]] long double weight(std::span<const Literal> literals = {}) const {
    return weight_if([&](const std::vector<State>& states) {
      bool all = true;
      for (const Literal literal : literals) all = all && states[literal.variable] == literal.state;
      return all;
    });
  }
  /// The joint table of `scope`; its last variable varies fastest.
  [[nodiscard]] std::vector<long double> table(std::span<const VariableId> scope) const {
    std::size_t size = 1;
    for (const VariableId variable : scope) size *= network_.states(variable);
    std::vector<long double> entries(size);
    for (const World& world : worlds_) entries[index(scope, world.states)] += world.weight;
    return entries;
  }

  [[nodiscard]] std::size_t index(std::span<const VariableId> scope,
                                  const std::vector<State>& states) const {
    std::size_t position = 0;
    for (const VariableId variable : scope) {
      position = position * network_.states(variable) + states[variable];
    }
    return position;
  }

 private:
  const Network& network_;
  std::vector<World> worlds_;
};

}  // namespace abduce::testing
