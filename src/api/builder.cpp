#include "abduce/builder.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "api/loaded_model.hpp"
#include "explain/findings.hpp"
#include "formats/network_builder.hpp"

namespace abduce {
namespace {

using formats::Family;
using formats::NetworkBuilder;

Family family_of(const NetworkBuilder& builder, const std::string& child,
                 const std::vector<std::string>& parents) {
  Family family{builder.variable(child, 0)};
  for (const std::string& parent : parents) family.parents.push_back(builder.variable(parent, 0));
  return family;
}

}  // namespace

Builder::Builder(const std::string& name) : builder_(std::make_unique<NetworkBuilder>()) {
  builder_->set_name(name);
}
Builder::Builder(Builder&&) noexcept = default;
Builder& Builder::operator=(Builder&&) noexcept = default;
Builder::~Builder() = default;

Builder& Builder::variable(const std::string& name, std::vector<std::string> states,
                           const Marks& marks) {
  Variable made{.name = name, .cost = marks.cost, .observable = marks.observable || marks.cost};
  for (const std::string& fault : marks.faults) {
    if (std::ranges::count(states, fault) != 0) continue;
    builder_->fail(0, fmt::format("{} has no state {} to mark as a fault", name, fault), {name});
  }
  for (State state = 0; state < states.size(); ++state) {
    if (std::ranges::count(marks.faults, states[state]) != 0) made.faults.push_back(state);
  }
  made.states = std::move(states);
  builder_->add_variable(std::move(made), 0);
  return *this;
}

Builder& Builder::table(const std::string& child, const std::vector<std::string>& parents,
                        std::vector<double> probabilities) {
  builder_->add_table(family_of(*builder_, child, parents), std::move(probabilities));
  return *this;
}

Builder& Builder::function(const std::string& child, const std::vector<std::string>& parents,
                           const std::vector<std::string>& states) {
  const Family family = family_of(*builder_, child, parents);
  std::vector<State> results;
  results.reserve(states.size());
  for (const std::string& state : states)
    results.push_back(builder_->state(family.child, state, 0));
  builder_->add_function(family, results);
  return *this;
}

Builder& Builder::noisy_or(const std::string& effect,
                           const std::vector<std::pair<std::string, double>>& causes, double leak) {
  const Network& network = builder_->network();
  const Literal present = explain::resolve_state(network, effect);
  if (network.states(present.variable) != 2) {
    builder_->fail(0, fmt::format("a noisy-OR needs two states; make {} a noisy-MAX", effect),
                   {effect});
  }
  Family family{present.variable};
  std::map<Literal, double> strengths;
  for (const auto& [text, strength] : causes) {
    const Literal cause = explain::resolve_state(network, text);
    if (!strengths.emplace(cause, strength).second) {
      builder_->fail(0, fmt::format("{} has the cause {} twice", effect, text), {effect, text});
    }
    if (std::ranges::count(family.parents, cause.variable) == 0) {
      family.parents.push_back(cause.variable);
    }
  }
  std::vector<double> parameters;
  const auto add_row = [&](double strength) {
    if (!(strength >= 0 && strength <= 1)) {
      builder_->fail(0, fmt::format("in {}: {} is not a probability", effect, strength), {effect});
    }
    for (const State state : {0, 1}) {
      parameters.push_back(state == present.state ? strength : 1 - strength);
    }
  };
  for (const VariableId parent : family.parents) {
    for (State state = 0; state < network.states(parent); ++state)
      add_row(strengths[{parent, state}]);
  }
  add_row(leak);
  builder_->add_noisy_max(
      family, std::move(parameters),
      present.state == 0 ? formats::Severity::falling : formats::Severity::rising);
  return *this;
}

Builder& Builder::noisy_max(const std::string& child, const std::vector<std::string>& parents,
                            std::vector<double> parameters) {
  builder_->add_noisy_max(family_of(*builder_, child, parents), std::move(parameters));
  return *this;
}

Model Builder::build() const {
  return Model(std::make_shared<api::LoadedModel>(NetworkBuilder(*builder_).finish()));
}

}  // namespace abduce
