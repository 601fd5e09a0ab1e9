#include "abduction/buckets.hpp"

#include <algorithm>
#include <bit>
#include <ranges>
#include <utility>

#include "inference/order.hpp"

namespace abduce::abduction {
namespace {

using Price = Buckets::Price;

constexpr double kEntriesPerStep = 128;
/// About how often `collect` and `distribute` together go over each entry.
constexpr double kSweeps = 12;
/// `find_order` works in proportion to an order's uses; this makes that a share of the effort.
constexpr double kStepsPerUse = 1e7;
constexpr double kMostUses = 2;

Price plus(Price a, Price b) { return std::min(a + b, Buckets::kImpossible); }
Price minus(Price a, Price b) { return a == Buckets::kImpossible ? a : a - b; }

}  // namespace

Buckets::Buckets(const Circuit& circuit, Effort& effort) : variables_(circuit.size()) {
  for (GateId gate = 0; gate < circuit.size(); ++gate) {
    if (!circuit.is_input(gate)) add_gate(circuit, gate);
  }
  for (const Wire wire : circuit.required) add_table(std::array{wire}, 0b10);

  inference::Shape shape{.sizes = std::vector<std::uint32_t>(variables_, 2)};
  for (const Table& table : tables_) {
    std::vector<Variable> scope = table.scope;
    std::ranges::sort(scope);
    shape.scopes.add(std::span(scope.begin(), std::ranges::unique(scope).begin()));
  }
  const inference::Order order = inference::find_order(
      shape, {.uses = std::min(kMostUses, effort.left() / kStepsPerUse)}, effort.budget());
  if (kSweeps * order.cost / kEntriesPerStep >= effort.left()) throw GaveUp();
  effort.need_memory(2 * sizeof(Price) * order.cost);
  plan(order.axes);
  values_.resize(variables_);
  regrets_.resize(variables_);
}

/// As a chain of disjunctions of two; a conjunction is one of its negated operands, negated.
void Buckets::add_gate(const Circuit& circuit, GateId gate) {
  const bool all = circuit.kind(gate) == Circuit::Kind::all;
  const Wire output(gate, all);
  std::vector<Wire> operands;
  for (const Wire operand : circuit.operands(gate)) {
    if ((operand ^ all) == kTrue) return add_table(std::array{output}, 0b10);
    if (!operand.constant()) operands.push_back(operand ^ all);
  }
  if (operands.empty()) return add_table(std::array{output}, 0b01);
  constexpr unsigned kFirstIsEither = 0b10101001;
  Wire so_far = operands.front();
  for (std::size_t next = 1; next + 1 < operands.size(); ++next) {
    const Wire either(variables_++);
    add_table(std::array{either, so_far, operands[next]}, kFirstIsEither);
    so_far = either;
  }
  add_table(std::array{output, so_far, operands.back()}, kFirstIsEither);
}

/// Bit n of `allowed` says whether the wires, the first being the lowest bit, may spell n.
void Buckets::add_table(std::span<const Wire> wires, unsigned allowed) {
  Table& table = tables_.emplace_back();
  unsigned negated = 0;
  for (const Wire wire : wires) {
    if (wire.negated()) negated |= 1U << table.scope.size();
    table.scope.push_back(wire.gate());
  }
  for (unsigned entry = 0; entry < 1U << wires.size(); ++entry) {
    table.prices.push_back((allowed >> (entry ^ negated) & 1) != 0 ? 0 : kImpossible);
  }
}

void Buckets::plan(std::span<const Variable> order) {
  std::vector<std::uint32_t> position(variables_);
  for (std::uint32_t i = 0; i < order.size(); ++i) position[order[i]] = i;
  const auto position_of = [&](Variable variable) { return position[variable]; };
  buckets_.resize(order.size());
  const auto place = [&](std::uint32_t table) {
    const std::vector<Variable>& scope = tables_[table].scope;
    if (scope.empty()) return;
    buckets_[position[std::ranges::min(scope, {}, position_of)]].tables.push_back(table);
  };
  first_message_ = tables_.size();
  for (std::uint32_t table = 0; table < first_message_; ++table) place(table);
  for (const Variable variable : order) {
    Bucket& bucket = buckets_[position[variable]];
    std::vector<Variable> scope;
    for (const std::uint32_t table : bucket.tables) {
      scope.insert(scope.end(), tables_[table].scope.begin(), tables_[table].scope.end());
    }
    std::erase(scope, variable);
    std::ranges::sort(scope, {}, position_of);
    scope.erase(std::ranges::unique(scope).begin(), scope.end());
    bucket.variable = variable;
    bucket.message = static_cast<std::uint32_t>(tables_.size());
    tables_.push_back({scope, std::vector<Price>(std::size_t{1} << scope.size())});
    place(bucket.message);
  }
}

/// Calls `visit` with each entry of `joint_`, and the index of the entry of `table` that it is in.
template <class Visit>
void Buckets::for_entries(const Bucket& bucket, const Table& table, Visit visit) {
  const std::vector<Variable>& others = tables_[bucket.message].scope;
  // How the table's index moves when the joint's carries into each bit. It may wrap around.
  std::array<std::size_t, std::numeric_limits<std::size_t>::digits> moves;
  std::size_t below = 0;
  for (std::size_t bit = 0; bit <= others.size(); ++bit) {
    const Variable variable = bit == 0 ? bucket.variable : others[bit - 1];
    std::size_t stride = 0;
    for (std::size_t own = 0; own < table.scope.size(); ++own) {
      if (table.scope[own] == variable) stride += std::size_t{1} << own;
    }
    moves[bit] = stride - below;
    below += stride;
  }
  moves[others.size() + 1] = 0;
  Price* const joint = joint_.data();
  for (std::size_t entry = 0, index = 0, end = joint_.size(); entry < end; ++entry) {
    visit(joint[entry], index);
    index += moves[std::countr_one(entry)];
  }
}

void Buckets::join(const Bucket& bucket, const Prices& prices, Effort& effort) {
  joint_.resize(2 * tables_[bucket.message].prices.size());
  effort.spend((bucket.tables.size() + 1) *
               (1 + joint_.size() / static_cast<std::size_t>(kEntriesPerStep)));
  const auto own = bucket.variable < prices.size() ? prices[bucket.variable] : Prices::value_type{};
  for (std::size_t entry = 0; entry < joint_.size(); ++entry) joint_[entry] = own[entry & 1];
  for (const std::uint32_t table : bucket.tables) {
    const Price* const added = tables_[table].prices.data();
    for_entries(bucket, tables_[table],
                [&](Price& sum, std::size_t index) { sum = plus(sum, added[index]); });
  }
}

Price Buckets::collect(const Prices& prices, Effort& effort) {
  Price total = 0;
  for (const Bucket& bucket : buckets_) {
    join(bucket, prices, effort);
    Table& message = tables_[bucket.message];
    for (std::size_t entry = 0; entry < message.prices.size(); ++entry) {
      message.prices[entry] = std::min(joint_[2 * entry], joint_[2 * entry + 1]);
    }
    if (message.scope.empty()) total = plus(total, std::exchange(message.prices[0], 0));
  }
  return total;
}

void Buckets::distribute(const Prices& prices, Effort& effort) {
  for (const Bucket& bucket : std::views::reverse(buckets_)) {
    join(bucket, prices, effort);
    const Table& rest = tables_[bucket.message];
    std::array least{kImpossible, kImpossible};
    for (std::size_t entry = 0; entry < joint_.size(); ++entry) {
      joint_[entry] = plus(joint_[entry], rest.prices[entry / 2]);
      least[entry & 1] = std::min(least[entry & 1], joint_[entry]);
    }
    std::size_t row = 0;
    for (const Variable other : std::views::reverse(rest.scope)) {
      row = 2 * row + (values_[other] ? 1 : 0);
    }
    const bool value = joint_[2 * row + 1] < joint_[2 * row];
    values_[bucket.variable] = value;
    regrets_[bucket.variable] = minus(least[!value], least[value]);
    for (const std::uint32_t table : bucket.tables) {
      if (table >= first_message_) send_back(bucket, tables_[table]);
    }
  }
}

/// Replaces a message to the bucket by the least price of all that did not go into it.
void Buckets::send_back(const Bucket& bucket, Table& message) {
  std::vector<Price> least(message.prices.size(), kImpossible);
  for_entries(bucket, message,
              [&](Price sum, std::size_t index) { least[index] = std::min(least[index], sum); });
  std::ranges::transform(least, message.prices, message.prices.begin(), minus);
}

}  // namespace abduce::abduction
