#include "model/noisy_max.hpp"

#include <fmt/format.h>

#include <utility>

namespace abduce {

std::vector<double> more_severe(std::span<const double> table, std::span<const double> cause,
                                std::size_t states, Severity severity) {
  std::vector<double> result(table.size() / states * cause.size());
  double* out = result.data();
  for (std::size_t a = 0; a < table.size(); a += states) {
    for (std::size_t b = 0; b < cause.size(); b += states, out += states) {
      double table_milder = 0;
      double cause_no_worse = 0;
      for (std::size_t rank = 0; rank < states; ++rank) {
        const std::size_t state = severity == Severity::rising ? rank : states - 1 - rank;
        cause_no_worse += cause[b + state];
        out[state] = table[a + state] * cause_no_worse + table_milder * cause[b + state];
        table_milder += table[a + state];
      }
    }
  }
  return result;
}

std::vector<double> table_of(const NoisyMax& gate, std::span<const Variable> variables) {
  const std::size_t states = variables[gate.child].states.size();
  std::span<const double> unused = gate.parameters;
  std::vector<double> table(unused.last(states).begin(), unused.last(states).end());
  for (const VariableId parent : gate.parents) {
    const std::size_t size = variables[parent].states.size() * states;
    table = more_severe(table, unused.first(size), states, gate.severity);
    unused = unused.subspan(size);
  }
  return table;
}

void add_noisy_max(Network& network, NoisyMax gate) {
  const std::size_t states = network.states(gate.child);
  const double plain_size = volume(network, gate.parents) * static_cast<double>(states);
  const bool chained = plain_size > kWidestPlainTable;

  // In a chain, each link is the result of the leak and the parents so far (Heckerman 1993).
  std::span<const double> unused = gate.parameters;
  Factor link{{}, {unused.last(states).begin(), unused.last(states).end()}};
  for (const VariableId parent : gate.parents) {
    if (chained && !link.scope.empty()) {
      const Variable& child = network.variable(gate.child);
      const VariableId partial =
          network.add_variable({.name = fmt::format("{}#{}", child.name, network.size()),
                                .states = child.states,
                                .kind = Variable::Kind::auxiliary});
      link.scope.push_back(partial);
      network.add_factor(std::exchange(link, {{partial}, std::vector<double>(states * states)}));
      for (std::size_t state = 0; state < states; ++state) link.values[state * states + state] = 1;
    }
    const std::size_t size = network.states(parent) * states;
    link.values = more_severe(link.values, unused.first(size), states, gate.severity);
    unused = unused.subspan(size);
    link.scope.push_back(parent);
  }
  link.scope.push_back(gate.child);
  network.add_factor(std::move(link));
  network.remember(std::move(gate));
}

}  // namespace abduce
