#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "model/network.hpp"

namespace abduce::inference {

/// The states of each variable that may still have weight.
class Domains {
 public:
  explicit Domains(const Network& network);

  [[nodiscard]] std::span<const State> operator[](VariableId variable) const {
    return {states_.data() + first_[variable], sizes_[variable]};
  }
  /// Whether every state that the variable lost was one that its own table could not produce, so
  /// that the table's rows still sum to 1.
  [[nodiscard]] bool whole(VariableId variable) const { return whole_[variable] != 0; }
  [[nodiscard]] bool restricts(const Factor& factor) const;

  /// Drops the states of likelihood 0. False if none is left.
  bool observe(const Observation& observation);
  /// Drops each state that has only zeros in some factor, until none does (generalised arc
  /// consistency). False if a variable has none left.
  bool propagate(std::span<const Factor* const> factors);

  /// Calls `visit(row)` for each joint state of all but the factor's last variable, in order,
  /// with the factor's row for it, until it returns false. During the call, `position(i)` gives
  /// that state.
  template <class Visit>
  void for_each_row(const Factor& factor, Visit visit);
  [[nodiscard]] State position(std::size_t i) const { return wheels_[i].position; }

 private:
  struct Wheel {
    const State* states;
    std::size_t stride;
    State size;
    State position;
  };

  /// Marks in `supported_` the states of the factor's variables that occur with a non-zero entry.
  void find_support(const Factor& factor);
  template <class Keep>
  bool filter(VariableId variable, Keep keep);

  const Network& network_;
  std::vector<std::size_t> first_;
  std::vector<State> sizes_;
  std::vector<State> states_;
  std::vector<std::uint8_t> supported_;
  std::vector<State> missing_;
  std::vector<std::uint8_t> whole_;
  std::vector<Wheel> wheels_;
};

template <class Visit>
void Domains::for_each_row(const Factor& factor, Visit visit) {
  const std::size_t count = factor.scope.size() - 1;
  wheels_.resize(count);
  std::size_t stride = network_.states(factor.scope.back());
  const double* row = factor.values.data();
  for (std::size_t i = count; i-- > 0;) {
    const VariableId variable = factor.scope[i];
    wheels_[i] = {states_.data() + first_[variable], stride, sizes_[variable], 0};
    row += wheels_[i].states[0] * stride;
    stride *= network_.states(variable);
  }
  for (std::size_t turned = 0; turned != count + 1;) {
    if (!visit(row)) return;
    for (turned = 1; turned <= count; ++turned) {
      Wheel& wheel = wheels_[count - turned];
      row -= wheel.states[wheel.position] * wheel.stride;
      if (++wheel.position == wheel.size) wheel.position = 0;
      row += wheel.states[wheel.position] * wheel.stride;
      if (wheel.position != 0) break;
    }
  }
}

}  // namespace abduce::inference
