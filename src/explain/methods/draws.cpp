#include "explain/methods/draws.hpp"

#include <algorithm>
#include <numeric>

#include "explain/methods/random.hpp"
#include "model/ancestors.hpp"

namespace abduce::explain {
namespace {

/// The state in which `share` of the whole weight falls; never one without weight.
State pick(std::span<const double> weights, double share) {
  double left = share * std::accumulate(weights.begin(), weights.end(), 0.0);
  State picked = 0;
  for (State state = 0; state < weights.size() && left >= 0; ++state) {
    if (weights[state] > 0) picked = state;
    left -= weights[state];
  }
  return picked;
}

std::vector<Draw> draw_forward(const Network& network, std::span<const VariableId> variables,
                               DrawRange range) {
  const std::vector<VariableId> order = causes_first(network, variables);
  std::vector<State> world(network.size());
  std::vector<Draw> draws(range.count);
  for (std::size_t i = 0; i < draws.size(); ++i) {
    for (const VariableId variable : order) {
      std::size_t row = 0;
      for (const VariableId parent : network.parents(variable)) {
        row = row * network.states(parent) + world[parent];
      }
      const State states = network.states(variable);
      world[variable] =
          pick(std::span(network.conditional(variable)->values).subspan(row * states, states),
               random_share(range.seed, range.first + i, variable));
    }
    for (const VariableId variable : variables) draws[i].states.push_back(world[variable]);
  }
  return draws;
}

/// Draws one variable after another, each from its marginal given those before it: by probability
/// or, `evenly`, among the possible states. Weighting by how many there were then makes all joint
/// states count alike (Knuth 1975).
std::vector<Draw> draw_in_turn(const inference::Engine& engine, const Evidence& evidence,
                               std::span<const VariableId> variables, bool evenly, DrawRange range,
                               const Budget& budget) {
  const Network& network = engine.network();
  std::vector<bool> needs_inference(network.size(), !evenly);
  for (const Factor& factor : network.factors()) {
    if (std::ranges::find(factor.values, 0.0) == factor.values.end()) continue;
    for (const VariableId variable : factor.scope) needs_inference[variable] = true;
  }
  std::vector<std::size_t> position(network.size(), variables.size());
  for (std::size_t i = 0; i < variables.size(); ++i) position[variables[i]] = i;

  std::vector<Draw> draws(range.count, {std::vector<State>(variables.size())});
  std::vector<inference::Varying> drawn;
  for (const VariableId variable : causes_first(network, variables)) {
    if (position[variable] == variables.size()) continue;
    const auto choose = [&](std::size_t row, std::span<const double> weights) {
      draws[row].states[position[variable]] =
          pick(weights, random_share(range.seed, range.first + row, variable));
      if (evenly) draws[row].weight *= std::accumulate(weights.begin(), weights.end(), 0.0);
    };
    if (!needs_inference[variable]) {
      const std::vector<double> alike(network.states(variable), 1);
      for (std::size_t row = 0; row < draws.size(); ++row) choose(row, alike);
      continue;
    }
    const auto fill = [&](std::size_t row, inference::Row& findings) {
      for (std::size_t i = 0; i < drawn.size(); ++i) {
        findings.observe(i, draws[row].states[position[drawn[i].variable]]);
      }
    };
    const auto take = [&](std::size_t row, const inference::Tables& tables, unsigned) {
      std::vector<double> weights;
      for (const Weight weight : tables[0]) {
        weights.push_back(weight.is_zero() ? 0 : evenly ? 1 : (weight / tables.total).value());
      }
      choose(row, weights);
    };
    const inference::Scope scope{variable};
    engine.batch(evidence, drawn, {&scope, 1}, draws.size(), budget)
        .run(draws.size(), fill, take, budget);
    drawn.push_back({variable, true});
  }
  return draws;
}

}  // namespace

std::vector<Draw> draw_cases(const inference::Engine& engine, std::span<const VariableId> variables,
                             DrawRange range, const Budget& budget) {
  const std::vector<Factor>& factors = engine.network().factors();
  if (factors.size() == engine.network().size() &&
      std::ranges::all_of(factors, &Factor::conditional)) {
    return draw_forward(engine.network(), variables, range);
  }
  return draw_in_turn(engine, {}, variables, false, range, budget);
}

std::vector<Draw> draw_possible(const inference::Engine& engine, const Evidence& evidence,
                                std::span<const VariableId> variables, DrawRange range,
                                const Budget& budget) {
  return draw_in_turn(engine, evidence, variables, true, range, budget);
}

}  // namespace abduce::explain
