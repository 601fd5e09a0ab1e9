#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <vector>

#include "abduction/circuit.hpp"
#include "base/effort.hpp"

namespace abduce::abduction {

/// The cheapest values of a circuit's gates, by bucket elimination (Dechter 1999). The gates of a
/// cycle need only agree with their operands, so they may support each other.
class Buckets {
 public:
  using Price = std::int64_t;
  /// By gate: the price of false and of true.
  using Prices = std::vector<std::array<Price, 2>>;
  static constexpr Price kImpossible = std::numeric_limits<Price>::max() / 2;

  /// Throws `GaveUp` unless the effort is enough to collect and distribute once.
  Buckets(const Circuit& circuit, Effort& effort);

  /// The least total price at which the requirements hold, or `kImpossible`.
  Price collect(const Prices& prices, Effort& effort);
  /// After `collect` has found that possible, works out `value` and `regret`.
  void distribute(const Prices& prices, Effort& effort);

  [[nodiscard]] bool value(Wire wire) const { return values_[wire.gate()] != wire.negated(); }
  /// The least that is added to the price if the gate takes its other value, or `kImpossible`.
  [[nodiscard]] Price regret(GateId gate) const { return regrets_[gate]; }

 private:
  using Variable = std::uint32_t;
  /// Prices over some variables, the first being the lowest bit of the index.
  struct Table {
    std::vector<Variable> scope;
    std::vector<Price> prices;
  };
  struct Bucket {
    Variable variable = 0;
    std::vector<std::uint32_t> tables;
    /// The table that it sends on. `distribute` replaces that by the one that comes back.
    std::uint32_t message = 0;
  };

  void add_gate(const Circuit& circuit, GateId gate);
  void add_table(std::span<const Wire> wires, unsigned allowed);
  void plan(std::span<const Variable> order);
  template <class Visit>
  void for_entries(const Bucket& bucket, const Table& table, Visit visit);
  void join(const Bucket& bucket, const Prices& prices, Effort& effort);
  void send_back(const Bucket& bucket, Table& message);

  /// The gates, and then those that break wide gates up.
  Variable variables_;
  /// Those of the gates, and from `first_message_` on the buckets' own.
  std::vector<Table> tables_;
  std::size_t first_message_ = 0;
  std::vector<Bucket> buckets_;
  /// The sum of one bucket's tables, over its variable and then its message's.
  std::vector<Price> joint_;
  std::vector<bool> values_;
  std::vector<Price> regrets_;
};

}  // namespace abduce::abduction
