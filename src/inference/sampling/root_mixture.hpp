#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "base/lists.hpp"
#include "inference/noisy_or/conditioned.hpp"
#include "inference/sampling/draws.hpp"

namespace abduce::inference {

/// A guess at the joint posterior of the core's roots, to draw them from: a mixture, in each of
/// whose components they are independent. One component alone would hardly ever draw a rival
/// diagnosis, in which several rare causes together take the place of a likely one.
class RootMixture {
 public:
  /// `marginals` are by node. They stay the first component, whatever is learned later.
  RootMixture(const Conditioned& model, std::span<const std::vector<double>> marginals);

  /// Sets the roots' states, and each weight to their prior over their chance to be drawn. Returns
  /// the work.
  double draw(Uniform& uniform, Draws& draws) const;

  /// Fits itself, by EM, to `work` products of draws of a sampler that uses it (Cappé et al. 2008).
  /// With `explore`, it then starts components at the draws that weigh the most, which is where it
  /// falls furthest short (Raftery and Bao 2010).
  void learn(const Proposal& sampler, Uniform& uniform, double work, bool explore,
             const Budget& budget);

 private:
  static constexpr std::size_t kMostComponents = 16;
  using PerComponent = std::array<double, kMostComponents>;
  struct Root {
    Node node;
    /// Its most probable state. Draws are mostly told by where they depart from these.
    State usual;
    /// Where its states start among the entries of all roots.
    std::uint32_t first;
  };
  struct Component {
    /// By entry.
    std::vector<double> chances;
    double mass = 1;
    /// By how much the draws' variance would grow without it.
    double worth = 0;
  };
  /// Weighted draws, each as the entries in which it departs.
  struct Sample {
    Lists<std::uint32_t> departures;
    std::vector<double> weights;
    /// How many draws each stands for.
    std::vector<double> counts;
  };

  /// Not yet divided by the sum over the root's states.
  [[nodiscard]] double chance(std::size_t component, std::size_t entry) const;
  State unusual_state(const Root& root, std::size_t component, Uniform& uniform) const;
  [[nodiscard]] Sample collect(const Proposal& sampler, Uniform& uniform, double work,
                               const Budget& budget) const;
  /// The chance that each component gave a draw with these departures.
  [[nodiscard]] PerComponent responsibilities(std::span<const std::uint32_t> departures) const;
  void refit(const Sample& sample);
  void add_components(const Sample& sample);
  /// Works out all that follows from `components_`.
  void prepare();

  const Conditioned* model_;
  std::vector<Root> roots_;
  /// By entry.
  std::vector<double> priors_;
  std::vector<std::uint32_t> root_of_;
  std::vector<Component> components_;

  /// Each component makes a fixed share of a run's draws, which ends here.
  std::vector<std::size_t> ends_;
  /// ln of a component's share and chance, over the prior: for the usual states, and by entry what
  /// a departure adds.
  PerComponent log_usual_{};
  std::vector<PerComponent> log_departures_;
  /// By root: -ln of each component's chance of the usual state, and its sum over a run's draws.
  std::vector<PerComponent> hazards_;
  std::vector<double> run_hazards_;
};

}  // namespace abduce::inference
