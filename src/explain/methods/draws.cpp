#include "explain/methods/draws.hpp"

#include <algorithm>
#include <utility>

#include "explain/methods/random.hpp"
#include "model/ancestors.hpp"

namespace abduce::explain {
namespace {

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
      world[variable] = static_cast<State>(inference::pick(
          std::span(network.conditional(variable)->values).subspan(row * states, states),
          random_share(range.seed, range.first + i, variable)));
    }
    for (const VariableId variable : variables) draws[i].states.push_back(world[variable]);
  }
  return draws;
}

std::vector<Draw> draw_from(const inference::Sampler& sampler, DrawRange range,
                            const Budget& budget) {
  std::vector<Draw> draws(range.count);
  for (std::size_t i = 0; i < draws.size(); ++i) {
    budget.check("drawing samples");
    draws[i].states = sampler.draw(
        [&](std::uint32_t index) { return random_share(range.seed, range.first + i, index); });
  }
  return draws;
}

/// The Markov network in which each joint state that the evidence leaves possible weighs 1.
std::shared_ptr<const Network> support(const Network& network, const Evidence& evidence) {
  auto made = std::make_shared<Network>();
  made->markov = true;
  for (const Variable& variable : network.variables()) made->add_variable(variable);
  const auto add = [&](std::vector<VariableId> scope, std::vector<double> values) {
    if (std::ranges::find(values, 0.0) == values.end()) return;
    std::ranges::replace_if(values, [](double value) { return value > 0; }, 1);
    made->add_factor({std::move(scope), std::move(values), false});
  };
  for (const Factor& factor : network.factors()) add(factor.scope, factor.values);
  for (const auto& [variable, likelihoods] : evidence) add({variable}, likelihoods);
  return made;
}

}  // namespace

std::vector<Draw> draw_cases(const inference::Engine& engine, std::span<const VariableId> variables,
                             DrawRange range, const Budget& budget) {
  const std::vector<Factor>& factors = engine.network().factors();
  if (factors.size() == engine.network().size() &&
      std::ranges::all_of(factors, &Factor::conditional)) {
    return draw_forward(engine.network(), variables, range);
  }
  return draw_from(inference::Sampler(engine.network(), {}, variables, budget), range, budget);
}

PossibleStates::PossibleStates(const Network& network, const Evidence& evidence,
                               std::span<const VariableId> variables, const Budget& budget)
    : support_(support(network, evidence)), sampler_(support_.network(), {}, variables, budget) {
  for (const VariableId variable : variables) drawn_.push_back({variable, true});
}

// A state is drawn as often as it has ways to be completed by the other variables.
std::vector<Draw> PossibleStates::draw(DrawRange range, const Budget& budget) const {
  constexpr std::size_t kTypicalDraws = 1000;  // fixed, so that a draw's bits are too
  std::vector<Draw> draws = draw_from(sampler_, range, budget);
  const auto fill = [&](std::size_t row, inference::Row& findings) {
    for (std::size_t i = 0; i < drawn_.size(); ++i) findings.observe(i, draws[row].states[i]);
  };
  const auto take = [&](std::size_t row, const inference::Tables& completions, unsigned) {
    draws[row].weight = 1 / completions.total;
  };
  support_.batch({}, drawn_, {}, kTypicalDraws, budget).run(draws.size(), fill, take, budget);
  return draws;
}

}  // namespace abduce::explain
