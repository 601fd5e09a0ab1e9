#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "inference/noisy_or/conditioned.hpp"
#include "inference/sampling/draws.hpp"
#include "inference/sampling/root_mixture.hpp"

namespace abduce::inference {

/// The state in which `share` of a row's weight falls, if the row sums to 1; never one of weight 0.
inline State state_at(const double* row, State states, double share) {
  if (states == 2) return share < row[1] ? 1 : 0;
  State picked = 0;
  for (State state = 0; state < states && share >= 0; share -= row[state++]) {
    if (row[state] > 0) picked = state;
  }
  return picked;
}

/// Draws variables given their parents. It does so for the core in likelihood weighting, and takes
/// any proposal's draws of the core on to the variables that the evidence does not depend on.
class ForwardSampler {
 public:
  ForwardSampler(const Network& network, const Conditioned& model, std::span<const Scope> scopes,
                 std::span<const std::size_t> starts);
  ~ForwardSampler();

  /// Likelihood weighting (Fung and Chang 1989; Shachter and Peot 1989), which nothing beats while
  /// the evidence is not improbable. Where it is, the core's roots may be drawn from a guess at
  /// their posterior (Cheng and Druzdzel 2000). It must not outlive this.
  [[nodiscard]] std::unique_ptr<Proposal> weighting(std::shared_ptr<const RootMixture> roots) const;
  /// Draws the nodes outside the core, and adds the draws' weights to the entries of the scopes'
  /// tables. Returns the work.
  double tally(Uniform& uniform, Draws& draws, std::span<double> entries) const;
  /// Whether a scope's table comes out the same from any draws.
  [[nodiscard]] bool certain(std::size_t scope) const;

 private:
  struct Step;
  class Sweep;
  class Weighting;

  const Network& network_;
  const Conditioned& model_;
  std::span<const Scope> scopes_;
  std::span<const std::size_t> starts_;
  /// By node, and then one for each positive finding.
  std::vector<Step> steps_;
};

}  // namespace abduce::inference
