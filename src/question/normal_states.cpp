#include "question/normal_states.hpp"

#include <algorithm>
#include <numeric>

#include "model/ancestors.hpp"
#include "question/findings.hpp"

namespace abduce::question {
namespace {

/// By variable and state.
using Shares = std::span<const std::span<double>>;

constexpr double kUsualShare = 2.0 / 3 - 1e-9;

bool is_fault(const Variable& variable, State state) {
  return std::ranges::count(variable.faults, state) > 0;
}

void rescale(std::span<double> weights) {
  const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
  for (double& weight : weights) weight = total > 0 ? weight / total : 0;
}

/// The mean of the rows of `table`, weighted by the shares of the parents' states. It lies in the
/// table or in `scratch`.
std::span<const double> mix_rows(std::span<const double> table, std::span<const VariableId> parents,
                                 Shares shares, std::vector<double>& scratch) {
  for (const VariableId parent : parents) {
    const std::span<const double> own = shares[parent];
    const std::size_t part = table.size() / own.size();
    if (const auto sure = std::ranges::find(own, 1.0); sure != own.end()) {
      table = table.subspan((sure - own.begin()) * part, part);
      continue;
    }
    if (scratch.size() < part) scratch.resize(part);
    double* const sum = scratch.data();
    for (std::size_t i = 0; i < part; ++i) sum[i] = own[0] * table[i];
    for (std::size_t state = 1; state < own.size(); ++state) {
      const double share = own[state];
      for (std::size_t i = 0; share != 0 && i < part; ++i)
        sum[i] += share * table[state * part + i];
    }
    table = {sum, part};
  }
  return table;
}

/// A Markov network has no parents, so there each potential gives its own marginal, and those of
/// one variable multiply.
void weigh_by_potentials(const Network& network, Shares shares) {
  for (const Factor& factor : network.factors()) {
    std::size_t stride = factor.values.size();
    for (const VariableId id : factor.scope) {
      std::vector<double> marginal(network.states(id));
      stride /= marginal.size();
      for (std::size_t i = 0; i < factor.values.size(); ++i) {
        marginal[i / stride % marginal.size()] += factor.values[i];
      }
      for (State state = 0; state < marginal.size(); ++state) shares[id][state] *= marginal[state];
      rescale(shares[id]);
    }
  }
}

/// `shares` is called only if the states' names leave a doubt.
template <class SharesOf>
State guess_normal(const Variable& variable, SharesOf shares) {
  const auto none = static_cast<State>(variable.states.size());
  const auto fits = [&](State state) { return state != none && !is_fault(variable, state); };
  if (const State named = state_among(variable, {"normal", "ok", "none"}).value_or(none);
      fits(named))
    return named;
  const std::span<const double> own = shares();
  const auto usual = std::ranges::find_if(own, [](double p) { return p >= kUsualShare; });
  if (const auto common = static_cast<State>(usual - own.begin()); fits(common)) return common;
  if (const State named = state_among(variable, {"no", "false", "absent"}).value_or(none);
      fits(named))
    return named;
  return none;
}

}  // namespace

std::optional<State> marked_normal(const Variable& variable) {
  if (variable.normal) return variable.normal;
  if (variable.faults.empty() || variable.faults.size() + 1 != variable.states.size()) return {};
  State state = 0;
  while (is_fault(variable, state)) ++state;
  return state;
}

std::vector<State> normal_states(const Network& network, std::span<const Literal> given) {
  std::vector<std::optional<State>> known(network.size());
  for (VariableId id = 0; id < network.size(); ++id)
    known[id] = marked_normal(network.variable(id));
  for (const Literal literal : given) known[literal.variable] = literal.state;
  std::vector<State> normal(network.size());
  if (network.from_program) {
    std::ranges::transform(known, normal.begin(), [](auto state) { return state.value_or(0); });
    return normal;
  }

  // A variable that has a normal state is held in it; any other passes on its distribution.
  std::size_t states = 0;
  for (VariableId id = 0; id < network.size(); ++id) states += network.states(id);
  std::vector<double> entries(states, 1);
  std::vector<std::span<double>> shares(network.size());
  for (VariableId id = 0; id < network.size(); ++id)
    shares[id] = std::span(entries).subspan(states -= network.states(id), network.states(id));
  std::vector<double> scratch;
  if (network.markov) weigh_by_potentials(network, shares);
  std::vector<VariableId> all(network.size());
  std::iota(all.begin(), all.end(), 0);
  for (const VariableId id : causes_first(network, all)) {
    const std::span<double> own = shares[id];
    const auto weigh = [&] {
      if (const Factor* table = network.conditional(id); table != nullptr && !network.markov) {
        std::ranges::copy(mix_rows(table->values, network.parents(id), shares, scratch),
                          own.begin());
      }
      rescale(own);
      return own;
    };
    const Variable& variable = network.variable(id);
    normal[id] = known[id]                                    ? *known[id]
                 : variable.kind == Variable::Kind::auxiliary ? static_cast<State>(weigh().size())
                                                              : guess_normal(variable, weigh);
    if (normal[id] >= own.size()) continue;
    std::ranges::fill(own, 0);
    own[normal[id]] = 1;
  }
  return normal;
}

}  // namespace abduce::question
