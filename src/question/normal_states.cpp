#include "question/normal_states.hpp"

#include <algorithm>
#include <numeric>

#include "model/ancestors.hpp"
#include "question/findings.hpp"

namespace abduce::question {
namespace {

using Distribution = std::vector<double>;

constexpr double kUsualShare = 2.0 / 3 - 1e-9;

bool is_fault(const Variable& variable, State state) {
  return std::ranges::count(variable.faults, state) > 0;
}

void rescale(Distribution& weights) {
  const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
  for (double& weight : weights) weight = total > 0 ? weight / total : 0;
}

/// Adds to `sum` the rows of `table`, each weighted by the shares of its parents' states.
void mix_rows(std::span<const double> table, std::span<const VariableId> parents,
              const std::vector<Distribution>& shares, double weight, Distribution& sum) {
  static const Distribution certain{1};
  const Distribution& first = parents.empty() ? certain : shares[parents[0]];
  const std::size_t part = table.size() / first.size();
  for (std::size_t state = 0; state < first.size(); ++state) {
    const double share = weight * first[state];
    if (share == 0) continue;
    const std::span<const double> rows = table.subspan(state * part, part);
    if (parents.size() > 1) {
      mix_rows(rows, parents.subspan(1), shares, share, sum);
    } else {
      for (std::size_t own = 0; own < part; ++own) sum[own] += share * rows[own];
    }
  }
}

/// A Markov network has no parents, so there each potential gives its own marginal, and those of
/// one variable multiply.
void weigh_by_potentials(const Network& network, std::vector<Distribution>& shares) {
  for (const Factor& factor : network.factors()) {
    std::size_t stride = factor.values.size();
    for (const VariableId id : factor.scope) {
      Distribution marginal(network.states(id));
      stride /= marginal.size();
      for (std::size_t i = 0; i < factor.values.size(); ++i) {
        marginal[i / stride % marginal.size()] += factor.values[i];
      }
      for (State state = 0; state < marginal.size(); ++state) shares[id][state] *= marginal[state];
      rescale(shares[id]);
    }
  }
}

State guess_normal(const Variable& variable, const Distribution& shares) {
  const auto usual = std::ranges::find_if(shares, [](double p) { return p >= kUsualShare; });
  const auto none = static_cast<State>(shares.size());
  const auto fits = [&](State state) { return state != none && !is_fault(variable, state); };
  if (const State named = state_among(variable, {"normal", "ok", "none"}).value_or(none);
      fits(named))
    return named;
  if (const auto common = static_cast<State>(usual - shares.begin()); fits(common)) return common;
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
  std::vector<Distribution> shares(network.size());
  for (VariableId id = 0; id < network.size(); ++id) shares[id].assign(network.states(id), 1);
  if (network.markov) weigh_by_potentials(network, shares);
  std::vector<VariableId> all(network.size());
  std::iota(all.begin(), all.end(), 0);
  for (const VariableId id : causes_first(network, all)) {
    Distribution& own = shares[id];
    if (const Factor* table = network.conditional(id); table != nullptr && !network.markov) {
      std::ranges::fill(own, 0);
      mix_rows(table->values, network.parents(id), shares, 1, own);
    }
    rescale(own);
    const Variable& variable = network.variable(id);
    normal[id] = known[id]                                    ? *known[id]
                 : variable.kind == Variable::Kind::auxiliary ? network.states(id)
                                                              : guess_normal(variable, own);
    if (normal[id] >= own.size()) continue;
    std::ranges::fill(own, 0);
    own[normal[id]] = 1;
  }
  return normal;
}

}  // namespace abduce::question
