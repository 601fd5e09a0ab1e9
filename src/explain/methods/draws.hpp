#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "inference/engine.hpp"
#include "inference/sampler.hpp"

namespace abduce::explain {

/// Which draws to make. Each depends only on the seed and its own number.
struct DrawRange {
  std::uint64_t seed = 1;
  std::size_t first = 0;
  std::size_t count = 0;
};

struct Draw {
  /// Of the variables asked for, in their order.
  std::vector<State> states;
  Weight weight = 1;
};

/// Joint states, by their probability in the network. All weigh the same.
std::vector<Draw> draw_cases(const inference::Engine& engine, std::span<const VariableId> variables,
                             DrawRange range, const Budget& budget);

/// Joint states that the evidence leaves possible, weighted so that each counts alike.
class PossibleStates {
 public:
  PossibleStates(const Network& network, const Evidence& evidence,
                 std::span<const VariableId> variables, const Budget& budget);
  [[nodiscard]] std::vector<Draw> draw(DrawRange range, const Budget& budget) const;

 private:
  inference::Engine support_;
  inference::Sampler sampler_;
  std::vector<inference::Varying> drawn_;
};

}  // namespace abduce::explain
