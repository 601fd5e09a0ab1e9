#include "abduction/dual_rail.hpp"

#include <algorithm>
#include <array>
#include <limits>

namespace abduce::abduction {
namespace {

using GateKind = BooleanCircuit::Kind;

/// The problem's circuit, with an input for "the choice takes this value" in place of its gate.
BooleanCircuit by_value(const Problem& problem) {
  BooleanCircuit circuit = problem.circuit;
  for (InputId input = 0; input < problem.taken.size(); ++input) {
    const Wire wire = problem.taken[input];
    if (!wire.constant() && !wire.negated()) circuit.make_input(wire.gate(), input);
  }
  return simplified(circuit);
}

class Rails {
 public:
  explicit Rails(const Problem& problem)
      : inputs_(problem.inputs),
        circuit_(by_value(problem)),
        readers_(readers_of(circuit_)),
        gate_of_(inputs_.size()),
        wanted_(2 * std::size_t{circuit_.size()}),
        worst_(wanted_.size(), kAll),
        ways_(wanted_.size()) {
    for (std::vector<Wire> stack = circuit_.required; !stack.empty();) {
      const Wire wire = stack.back();
      stack.pop_back();
      if (wire.constant() || wanted_[wire.index()]) continue;
      wanted_[wire.index()] = true;
      if (circuit_.is_input(wire.gate())) gate_of_[circuit_.input(wire.gate())] = wire.gate();
      for (const Wire operand : circuit_.operands(wire.gate())) {
        stack.push_back(operand ^ wire.negated());
      }
    }
  }

  [[nodiscard]] BooleanCircuit circuit() const {
    BooleanCircuit result;
    std::vector<std::array<Wire, 2>> values;
    while (values.size() < inputs_.size()) add_choice(inputs_[values.size()], result, values);
    // Rail 0 has what is sure, and rail 1 what is possible. A negation crosses over.
    const GateId base = result.size();
    const auto on_rail = [&](Wire wire, bool rail) {
      if (wire.constant()) return wire;
      return Wire(base + 2 * (wire.gate() - 1) + (rail != wire.negated() ? 1 : 0), wire.negated());
    };
    std::vector<Wire> operands;
    for (GateId gate = 1; gate < circuit_.size(); ++gate) {
      for (const bool rail : {false, true}) {
        operands.clear();
        if (circuit_.is_input(gate)) operands.push_back(values[circuit_.input(gate)][rail]);
        for (const Wire wire : circuit_.operands(gate)) operands.push_back(on_rail(wire, rail));
        result.add(circuit_.is_input(gate) ? GateKind::all : circuit_.kind(gate), operands);
      }
    }
    for (const Wire wire : circuit_.required) result.required.push_back(on_rail(wire, false));
    return simplified(result);
  }

  /// A set can entail a disjunction and none of its operands only if those read one choice, and no
  /// value of it is the worst for them all.
  bool complete(Effort& effort) {
    for (InputId first = 0; first < inputs_.size(); first += inputs_[first].values) {
      if (effort.exhausted() || splits_a_disjunction(inputs_[first], effort)) return false;
    }
    return true;
  }

 private:
  /// One bit for each value of a choice.
  using Values = std::uint64_t;
  static constexpr Values kAll = ~Values{0};

  [[nodiscard]] bool wanted(InputId value, bool negated) const {
    return wanted_[Wire(gate_of_[value], negated).index()];
  }

  /// Appends both rails of each value, and requires that at most one is named.
  void add_choice(const Input& choice, BooleanCircuit& result,
                  std::vector<std::array<Wire, 2>>& values) const {
    const InputId end = choice.first + choice.values;
    std::size_t denied = 0;
    for (InputId value = choice.first; value < end; ++value) denied += wanted(value, true) ? 1 : 0;
    Wire no_other = kTrue;
    for (InputId value = choice.first; value < end; ++value) {
      const bool helps = wanted(value, false) || denied > (wanted(value, true) ? 1U : 0U);
      const Wire named = helps ? result.add_input(value) : kFalse;
      values.push_back({named, no_other});
      result.required.push_back(result.fold(GateKind::any, !named, no_other));
      no_other = result.fold(GateKind::all, !named, no_other);
    }
    no_other = kTrue;
    for (InputId value = end; value-- > choice.first;) {
      values[value][1] = result.fold(GateKind::all, values[value][1], no_other);
      no_other = result.fold(GateKind::all, !values[value][0], no_other);
    }
  }

  /// Gives each wanted wire above the choice the values that are the worst for it.
  bool splits_a_disjunction(const Input& choice, Effort& effort) {
    if (choice.values >= std::numeric_limits<Values>::digits) return true;
    // A wire, and whether it is met for the first time.
    std::vector<std::pair<Wire, bool>> pending;
    std::vector<Wire> touched;
    const auto narrow = [&](Wire wire, Values worst) {
      Values& known = worst_[wire.index()];
      if (known == kAll) touched.push_back(wire);
      if ((known & ~worst) != 0) pending.emplace_back(wire, known == kAll);
      known &= worst;
    };
    Values for_all = kAll;
    for (std::uint32_t value = 0; value < choice.values; ++value) {
      const Values own = Values{1} << value;
      for (const bool negated : {false, true}) {
        if (!wanted(choice.first + value, negated)) continue;
        const Values worst = negated ? own : ((Values{1} << choice.values) - 1) & ~own;
        narrow(Wire(gate_of_[choice.first + value], negated), worst);
        for_all &= worst;
      }
    }
    while (for_all == 0 && !pending.empty()) {
      const auto [wire, fresh] = pending.back();
      pending.pop_back();
      effort.count(1 + readers_[wire.gate()].size());
      for (const Wire reader : readers_[wire.gate()]) {
        const Wire above = reader ^ wire.negated();
        if (!wanted_[above.index()]) continue;
        if (fresh && (circuit_.kind(above.gate()) == GateKind::any) != above.negated()) {
          ++ways_[above.index()];
        }
        narrow(above, worst_[wire.index()]);
      }
    }
    bool splits = false;
    for (const Wire wire : touched) {
      splits |= worst_[wire.index()] == 0 && ways_[wire.index()] > 1;
      worst_[wire.index()] = kAll;
      ways_[wire.index()] = 0;
    }
    return splits;
  }

  std::span<const Input> inputs_;
  BooleanCircuit circuit_;
  Readers readers_;
  /// By input; 0 for one that nothing required reads.
  std::vector<GateId> gate_of_;
  /// By wire: whether making it sure can help to make the requirements sure.
  std::vector<bool> wanted_;
  /// By wire, for the choice in hand: `kAll` if it does not read the choice.
  std::vector<Values> worst_;
  /// Likewise, of a disjunction: how many of its operands read the choice.
  std::vector<std::uint32_t> ways_;
};

}  // namespace

DualRail dual_rail(const Problem& problem, Effort& effort) {
  Rails rails(problem);
  return {rails.circuit(), rails.complete(effort)};
}

}  // namespace abduce::abduction
