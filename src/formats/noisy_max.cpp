#include <fmt/core.h>

#include <utility>

#include "formats/network_builder.hpp"

namespace abduce::formats {
namespace {

/// Up to this size one table is as fast as a chain, and leaves nothing extra to sum out.
constexpr double kWidestPlainTable = 1024;

/// For each row of `table` and each row of `cause`, the distribution of the more severe of two
/// states drawn from them. Nothing is subtracted, so small probabilities keep their digits.
std::vector<double> combine(std::span<const double> table, std::span<const double> cause,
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

std::vector<double> identity(std::size_t states) {
  std::vector<double> table(states * states);
  for (std::size_t state = 0; state < states; ++state) table[state * states + state] = 1;
  return table;
}

}  // namespace

void NetworkBuilder::add_noisy_max(const Family& family, std::vector<double> parameters,
                                   Severity severity) {
  check_family(family);
  const std::string name = name_of(family.child);
  const std::size_t states = network_.states(family.child);
  std::vector<Literal> causes;
  auto plain_size = static_cast<double>(states);
  for (const VariableId parent : family.parents) {
    for (State state = 0; state < network_.states(parent); ++state) {
      causes.push_back({parent, state});
    }
    plain_size *= network_.states(parent);
  }
  check_size(family, parameters.size(), causes.size() + 1);
  normalise(family, parameters, {}, [&](std::size_t row) {
    if (row == causes.size()) return "the leak of " + name;
    return fmt::format("the row of {} for {}", name, network_.label(causes[row]));
  });
  const bool chained = plain_size > kWidestPlainTable;
  check_room(chained ? static_cast<double>(parameters.size() * states) : plain_size, name,
             family.at);

  // In a chain, each link is the result of the leak and the parents so far (Heckerman 1993).
  std::span<const double> unused = parameters;
  std::vector<double> table(unused.end() - static_cast<std::ptrdiff_t>(states), unused.end());
  Family link{family.child, {}, family.at};
  for (const VariableId parent : family.parents) {
    if (chained && !link.parents.empty()) {
      const VariableId partial = declare({.name = fmt::format("{}#{}", name, network_.size()),
                                          .states = network_.variable(family.child).states,
                                          .kind = Variable::Kind::auxiliary},
                                         family.at);
      store({partial, std::exchange(link.parents, {partial}), family.at},
            std::exchange(table, identity(states)));
    }
    const std::size_t size = network_.states(parent) * states;
    table = combine(table, unused.first(size), states, severity);
    unused = unused.subspan(size);
    link.parents.push_back(parent);
  }
  store(std::move(link), std::move(table));
}

}  // namespace abduce::formats
