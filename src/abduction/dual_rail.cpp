#include "abduction/dual_rail.hpp"

#include <array>

namespace abduce::abduction {

bool is_unate(const Circuit& circuit, std::span<const Input> inputs) {
  for (GateId gate = 1; gate < circuit.size(); ++gate) {
    if (circuit.is_input(gate) && inputs[circuit.input(gate)].values != 2) return false;
    for (const Wire operand : circuit.operands(gate)) {
      if (operand.negated() && !operand.constant()) return false;
    }
  }
  return true;
}

Circuit dual_rail(const Circuit& circuit) {
  Circuit result;
  // Rail 0 has what is surely true, and rail 1 what may be. The choices' second values follow.
  const auto on_rail = [&](Wire wire, GateId rail) {
    return wire.constant() ? wire : Wire(wire.gate() + rail * (circuit.size() - 1), wire.negated());
  };
  GateId next_denial = 2 * circuit.size() - 1;
  std::vector<GateId> choices;
  for (const GateId rail : {0, 1}) {
    for (GateId gate = 1; gate < circuit.size(); ++gate) {
      std::vector<Wire> operands;
      for (const Wire operand : circuit.operands(gate)) operands.push_back(on_rail(operand, rail));
      if (!circuit.is_input(gate)) {
        result.add(circuit.kind(gate), operands);
      } else if (rail == 0) {
        result.add_input(circuit.input(gate));
        choices.push_back(gate);
      } else {
        result.add(Circuit::Kind::all, std::array{!Wire(next_denial++)});
      }
    }
  }
  for (const GateId gate : choices) result.add_input(circuit.input(gate) + 1);
  for (const GateId gate : choices) {
    result.required.push_back(result.fold(Circuit::Kind::any, !Wire(gate), on_rail(Wire(gate), 1)));
  }
  for (const Wire wire : circuit.required) result.required.push_back(on_rail(wire, wire.negated()));
  return sorted(result);
}

}  // namespace abduce::abduction
