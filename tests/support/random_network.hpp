#pragma once

#include <algorithm>
#include <cstdlib>
#include <memory>
#include <numeric>
#include <random>
#include <string>

#include "model/network.hpp"

namespace abduce::testing {

/// How many seeds a property test tries: `usual`, or ABDUCE_SEEDS for a long run.
inline unsigned seeds(unsigned usual) {
  const char* setting = std::getenv("ABDUCE_SEEDS");
  return setting != nullptr ? static_cast<unsigned>(std::stoul(setting)) : usual;
}

struct NetworkShape {
  unsigned variables = 7;
  unsigned most_states = 3;
  unsigned most_parents = 3;
  /// Zeros, rows that are certain and, if `tiny`, entries of 1e-300.
  bool extremes = true;
  bool tiny = false;
  /// Factors that are not conditional.
  unsigned constraints = 0;
};

/// Seeded draws that are the same with every standard library.
class Dice {
 public:
  explicit Dice(unsigned seed) : random_(seed) {}

  unsigned below(std::size_t count) { return static_cast<unsigned>(random_() % count); }
  bool one_in(unsigned count) { return below(count) == 0; }
  double share() { return (below(1000) + 1) / 1000.0; }

  /// `count` distinct variables among the first `from`.
  std::vector<VariableId> pick(std::size_t count, std::size_t from) {
    std::vector<VariableId> all(from);
    std::iota(all.begin(), all.end(), 0);
    count = std::min(count, from);
    for (std::size_t i = 0; i < count; ++i) std::swap(all[i], all[i + below(from - i)]);
    all.resize(count);
    return all;
  }

  /// Variables are v0, v1, ..., parents first, with states s0, s1, ...
  std::shared_ptr<Network> network(const NetworkShape& shape = {}) {
    auto made = std::make_shared<Network>();
    for (VariableId id = 0; id < shape.variables; ++id) {
      Variable variable{"v" + std::to_string(id)};
      for (unsigned s = 0, states = 2 + below(shape.most_states - 1); s < states; ++s) {
        variable.states.push_back("s" + std::to_string(s));
      }
      made->add_variable(variable);
      std::vector<VariableId> scope = pick(below(shape.most_parents + 1), id);
      scope.push_back(id);
      made->add_factor(factor(*made, scope, shape, true));
    }
    for (unsigned i = 0; i < shape.constraints; ++i) {
      made->add_factor(factor(*made, pick(1 + below(3), shape.variables), shape, false));
    }
    return made;
  }

  /// Up to `most` findings: mostly states, but also excluded states and likelihoods.
  Evidence evidence(const Network& model, unsigned most) {
    Evidence findings;
    for (const VariableId variable : pick(below(most + 1), model.size())) {
      Observation seen = model.observe({variable, below(model.states(variable))});
      const unsigned kind = below(5);
      for (double& likelihood : seen.likelihoods) {
        if (kind == 0) likelihood = 1 - likelihood;
        if (kind == 1) likelihood = share();
      }
      findings.push_back(seen);
    }
    return findings;
  }

 private:
  Factor factor(const Network& model, const std::vector<VariableId>& scope,
                const NetworkShape& shape, bool conditional) {
    std::size_t size = 1;
    for (const VariableId variable : scope) size *= model.states(variable);
    const std::size_t width = model.states(scope.back());
    const bool gate = shape.extremes && conditional && scope.size() > 1 && one_in(5);
    std::vector<double> values(size);
    for (auto row = values.begin(); row != values.end(); row += static_cast<int>(width)) {
      const auto end = row + static_cast<int>(width);
      for (auto entry = row; entry != end && !gate; ++entry) {
        *entry = shape.extremes && one_in(6) ? 0 : share();
        if (shape.tiny && one_in(6)) *entry = 1e-300;
      }
      if (!conditional) continue;
      if (*std::max_element(row, end) < 1e-9) row[below(width)] = 1;
      const double sum = std::accumulate(row, end, 0.0);
      std::for_each(row, end, [&](double& entry) { entry /= sum; });
    }
    return {scope, values, conditional};
  }

  std::mt19937 random_;
};

}  // namespace abduce::testing
