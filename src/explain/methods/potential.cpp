#include "explain/methods/potential.hpp"

#include <cstdint>
#include <numeric>
#include <utility>

#include "inference/alignment.hpp"

namespace abduce::explain {
namespace {

std::uint32_t stride_of(const Potential& table, VariableId variable) {
  std::uint32_t stride = 1;
  for (std::size_t axis = table.scope.size(); axis-- > 0; stride *= table.sizes[axis]) {
    if (table.scope[axis] == variable) return stride;
  }
  return 0;
}

/// For each joint state of `walked`, the entry of `other` that agrees with it. Valid until the
/// thread's next call.
const std::uint32_t* offsets(const Potential& walked, const Potential& other) {
  return inference::aligned_positions(
      walked.scope.size(), [&](std::size_t axis) { return walked.sizes[axis]; },
      [&](std::size_t axis) { return stride_of(other, walked.scope[axis]); });
}

void gather(Potential& to, const Potential& from, std::size_t start) {
  const std::uint32_t* const at = offsets(to, from);
  for (std::size_t i = 0; i < to.values.size(); ++i) to.values[i] = from.values[start + at[i]];
}

}  // namespace

Potential::Potential(const Network& network, std::vector<VariableId> variables)
    : scope(std::move(variables)), values(static_cast<std::size_t>(volume(network, scope)), 1) {
  sizes.reserve(scope.size());
  for (const VariableId variable : scope) sizes.push_back(network.states(variable));
}

Potential::Potential(const Network& network, const Factor& factor)
    : Potential(network, factor.scope) {
  std::ranges::copy(factor.values, values.begin());
}

Potential& Potential::operator*=(const Potential& other) {
  const std::uint32_t* const at = offsets(*this, other);
  for (std::size_t i = 0; i < values.size(); ++i) values[i] *= other.values[at[i]];
  return *this;
}

Potential Potential::marginal(const Potential& like) const {
  Potential result;
  result.scope = like.scope;
  result.sizes = like.sizes;
  result.values.resize(like.values.size());
  const std::uint32_t* const at = offsets(*this, result);
  for (std::size_t i = 0; i < values.size(); ++i) result.values[at[i]] += values[i];
  return result;
}

Potential Potential::slice(Literal literal) const {
  const auto axis = std::ranges::find(scope, literal.variable) - scope.begin();
  Potential result;
  result.scope = scope;
  result.sizes = sizes;
  result.scope.erase(result.scope.begin() + axis);
  result.sizes.erase(result.sizes.begin() + axis);
  result.values.resize(values.size() / sizes[axis]);
  gather(result, *this, std::size_t{literal.state} * stride_of(*this, literal.variable));
  return result;
}

Potential Potential::sum_last() const {
  return fold_last([](std::span<const Weight> run) {
    return std::accumulate(run.begin() + 1, run.end(), run.front());
  });
}

std::vector<VariableId> joint_scope(std::span<const Potential* const> tables, VariableId last) {
  std::vector<VariableId> scope;
  scope.reserve(tables.front()->scope.size() + tables.size());
  for (const Potential* table : tables) {
    for (const VariableId variable : table->scope) {
      if (variable != last && std::ranges::find(scope, variable) == scope.end()) {
        scope.push_back(variable);
      }
    }
  }
  scope.push_back(last);
  return scope;
}

Potential product(const Network& network, std::span<const Potential* const> tables,
                  VariableId last) {
  Potential result(network, joint_scope(tables, last));
  gather(result, *tables.front(), 0);
  for (const Potential* table : tables.subspan(1)) result *= *table;
  return result;
}

}  // namespace abduce::explain
