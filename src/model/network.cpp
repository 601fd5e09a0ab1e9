#include "model/network.hpp"

#include <bit>
#include <utility>

namespace abduce {
namespace {

constexpr std::uint32_t kNoFactor = std::numeric_limits<std::uint32_t>::max();

}  // namespace

VariableId Network::add_variable(Variable variable) {
  const auto id = static_cast<VariableId>(variables_.size());
  if (2 * variables_.size() >= by_name_.size()) reserve(2 * variables_.size() + 4);
  sizes_.push_back(static_cast<State>(variable.states.size()));
  conditionals_.push_back(kNoFactor);
  variables_.push_back(std::move(variable));
  index(id);
  return id;
}

void Network::add_factor(Factor factor) {
  if (factor.conditional) {
    conditionals_[factor.scope.back()] = static_cast<std::uint32_t>(factors_.size());
  }
  factors_.push_back(std::move(factor));
}

void Network::reserve(std::size_t variables) {
  variables_.reserve(variables);
  factors_.reserve(variables);
  sizes_.reserve(variables);
  conditionals_.reserve(variables);
  if (2 * variables <= by_name_.size()) return;
  by_name_.assign(std::bit_ceil(2 * variables), kNoVariable);
  for (VariableId id = 0; id < variables_.size(); ++id) index(id);
}

std::size_t Network::slot_of(std::string_view wanted) const {
  for (std::size_t slot = std::hash<std::string_view>()(wanted);; ++slot) {
    slot &= by_name_.size() - 1;
    if (by_name_[slot] == kNoVariable || variables_[by_name_[slot]].name == wanted) return slot;
  }
}

void Network::index(VariableId id) {
  if (variables_[id].kind == Variable::Kind::auxiliary) return;
  VariableId& holder = by_name_[slot_of(variables_[id].name)];
  if (holder == kNoVariable) holder = id;
}

void Network::remember(NoisyMax gate) {
  auto& kept = gates_[gate.child];
  kept = std::make_shared<NoisyMax>(std::move(gate));
}

const NoisyMax* Network::noisy_max(VariableId id) const {
  const auto found = gates_.find(id);
  return found == gates_.end() ? nullptr : found->second.get();
}

void Network::set_conditional(Factor factor) {
  gates_.erase(factor.scope.back());
  if (const std::uint32_t index = conditionals_[factor.scope.back()]; index != kNoFactor) {
    factors_[index] = std::move(factor);
  } else {
    add_factor(std::move(factor));
  }
}

const Factor* Network::conditional(VariableId id) const {
  return conditionals_[id] == kNoFactor ? nullptr : &factors_[conditionals_[id]];
}

std::span<const VariableId> Network::parents(VariableId id) const {
  const Factor* factor = conditional(id);
  if (factor == nullptr) return {};
  return {factor->scope.data(), factor->scope.size() - 1};
}

std::optional<VariableId> Network::find(std::string_view wanted) const {
  const VariableId found = by_name_.empty() ? kNoVariable : by_name_[slot_of(wanted)];
  return found == kNoVariable ? std::nullopt : std::optional(found);
}

std::string Network::label(Literal literal) const {
  const Variable& owner = variables_[literal.variable];
  switch (owner.kind) {
    case Variable::Kind::atom:
      return literal.state == 1 ? owner.name : "\\+" + owner.name;
    case Variable::Kind::choice:
      return owner.states[literal.state];
    default:
      return owner.name + '=' + owner.states[literal.state];
  }
}

Observation Network::observe(Literal literal) const {
  Observation observation{literal.variable, std::vector<double>(sizes_[literal.variable])};
  observation.likelihoods[literal.state] = 1;
  return observation;
}

}  // namespace abduce
