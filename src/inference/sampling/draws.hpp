#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "base/budget.hpp"
#include "base/weight.hpp"
#include "model/network.hpp"

namespace abduce::inference {

/// A stream of uniform numbers (SplitMix64; Steele et al. 2014). Samplers take one for each
/// variable of each draw, and this is several times as fast as the standard generators.
class Uniform {
 public:
  Uniform(std::uint64_t seed, std::uint64_t stream) : state_(mix(mix(seed + kStep) + stream)) {}

  /// On [0, 1).
  double operator()() {
    return static_cast<double>(static_cast<std::int64_t>(mix(state_ += kStep) >> 11U)) * 0x1p-53;
  }
  std::size_t below(std::size_t count) { return (mix(state_ += kStep) >> 32U) * count >> 32U; }

 private:
  static constexpr std::uint64_t kStep = 0x9E3779B97F4A7C15U;
  static std::uint64_t mix(std::uint64_t bits) {
    bits = (bits ^ (bits >> 30U)) * 0xBF58476D1CE4E5B9U;
    bits = (bits ^ (bits >> 27U)) * 0x94D049BB133111EBU;
    return bits ^ (bits >> 31U);
  }

  std::uint64_t state_;
};

/// Samples are made this many at a time, one variable after another, in loops that vectorise.
constexpr std::size_t kDraws = 128;
template <class T>
using PerDraw = std::array<T, kDraws>;
using DrawnStates = PerDraw<std::uint16_t>;

inline constexpr PerDraw<double> kOnes = [] {
  PerDraw<double> ones{};
  ones.fill(1);
  return ones;
}();
double sum_of(const PerDraw<double>& numbers);

/// The draws in which a node is not in its usual state. Most causes are absent in nearly all draws,
/// so going through these is far quicker than going through all.
struct Exceptions {
  [[nodiscard]] std::span<const std::uint8_t> draws() const { return {listed.data(), count}; }

  State usual = 0;
  std::uint32_t count = 0;
  PerDraw<std::uint8_t> listed;
};

/// Weighted samples of a `Conditioned` model. The sum of the weights, times `scale`, is an unbiased
/// estimate of the total weight.
struct Draws {
  explicit Draws(std::size_t nodes) : states(nodes), exceptions_(nodes), known_(nodes) {}

  /// Comes before each run.
  void clear() { std::ranges::fill(known_, 0); }
  /// Gives a node one state in all draws, which `depart` then changes in a few.
  void fill(std::size_t node, State usual) {
    states[node].fill(static_cast<std::uint16_t>(usual));
    exceptions_[node].usual = usual;
    exceptions_[node].count = 0;
    known_[node] = 1;
  }
  void depart(std::size_t node, std::size_t draw, State state) {
    states[node][draw] = static_cast<std::uint16_t>(state);
    exceptions_[node].listed[exceptions_[node].count++] = static_cast<std::uint8_t>(draw);
  }
  /// Of a node whose states are final. Adds to `work`, for each draw, if it must look for them.
  const Exceptions& exceptions(std::size_t node, double& work) {
    if (known_[node] == 0) work += find_exceptions(node);
    return exceptions_[node];
  }
  /// Keeps the weights within the range of doubles. False if all are zero.
  bool rescale();

  /// By node.
  std::vector<DrawnStates> states;
  PerDraw<double> weights{};
  Weight scale;
  /// By node; may be empty. A node's distribution in these draws, where the sampler knows it more
  /// precisely than their states show it (Rao-Blackwellisation).
  std::vector<std::vector<double>> smoothed;

 private:
  double find_exceptions(std::size_t node);

  std::vector<Exceptions> exceptions_;
  std::vector<std::uint8_t> known_;
};

/// The position of each draw's entry in a table over `scope`, whose last variable varies fastest.
PerDraw<std::uint32_t> positions_in(std::span<const std::uint32_t> scope,
                                    std::span<const std::uint32_t> sizes,
                                    std::span<const DrawnStates> states);

/// A way to sample the core of a `Conditioned` model. Any number of threads may use one.
class Proposal {
 public:
  Proposal() = default;
  Proposal(const Proposal&) = delete;
  Proposal& operator=(const Proposal&) = delete;
  virtual ~Proposal() = default;

  /// One run, independent of all others. Returns the work that it took, in products. It may throw
  /// LimitError when the budget ends.
  virtual double draw(Uniform& uniform, Draws& draws, const Budget& budget) const = 0;
  /// Whether it draws from the posterior itself.
  [[nodiscard]] virtual bool exact() const { return false; }
  /// Whether a run's draws come from one chain, and so may all miss the same region.
  [[nodiscard]] virtual bool chained() const { return false; }
};

}  // namespace abduce::inference
