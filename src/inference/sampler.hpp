#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "inference/evaluation.hpp"

namespace abduce::inference {

/// The position in which `share` of the whole weight falls; never one without weight.
std::size_t pick(std::span<const double> weights, double share);

/// Draws joint states exactly by their weight. It keeps every table of one pass of elimination,
/// and each draw goes back through them (Dawid 1992).
class Sampler {
 public:
  /// The evidence must be possible. Throws LimitError if the tables would not fit the budget.
  Sampler(const Network& network, const Evidence& evidence, std::span<const VariableId> variables,
          const Budget& budget);
  Sampler(const Sampler&) = delete;
  Sampler& operator=(const Sampler&) = delete;

  /// A state of each of the variables. `share(i)` is the draw's i-th uniform number on [0, 1).
  [[nodiscard]] std::vector<State> draw(const std::function<double(std::uint32_t)>& share) const;

 private:
  [[nodiscard]] Weight entry(NodeId node, std::span<const State> positions) const;

  std::vector<VariableId> variables_;
  Problem problem_;
  Plan plan_;
  Evaluation<Weight> evaluation_;
  /// For each node, the axes that it sums out.
  Lists<Axis> summed_;
};

}  // namespace abduce::inference
