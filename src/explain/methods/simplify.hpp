#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <limits>

#include "abduce/answer.hpp"

namespace abduce::explain {

/// Models of two hypotheses and their evidence, side by side for SIMD lanes.
struct PairModels {
  static constexpr std::size_t kSize = 128;
  using Lanes = std::array<double, kSize>;

  /// `probability` is that of the evidence.
  void set(std::size_t lane, const Pair& pair, double probability) {
    for (std::size_t cell = 0; cell < before.size(); ++cell) {
      // A cell without probability then has a likelihood of 0: it explains nothing.
      before[cell][lane] = std::max(pair.before[cell], std::numeric_limits<double>::min());
      after[cell][lane] = pair.after[cell];
    }
    evidence[lane] = probability;
  }

  /// As `Cells`: both, only the first, only the second, neither.
  alignas(64) std::array<Lanes, 4> before{};
  std::array<Lanes, 4> after{};
  Lanes evidence{};
};

enum class Choice { first, second, neither };
enum class Reading { mex1, mex2, ind, truth };

/// What a true model and its three simplifications conclude, packed into a small number.
struct Verdict {
  static constexpr std::size_t kCodes = 1 << 11;
  static constexpr int kLikelyShift = 8;
  static constexpr int kIndependentShift = 10;
  static constexpr int shift(Reading reading) { return 2 * static_cast<int>(reading); }

  [[nodiscard]] Choice choice(Reading reading) const {
    return static_cast<Choice>((code >> shift(reading)) & 3);
  }
  /// How many of the two truly have a posterior above 0.5.
  [[nodiscard]] unsigned likely() const { return (code >> kLikelyShift) & 3; }
  [[nodiscard]] bool independent_finds_both() const { return (code >> kIndependentShift) != 0; }

  std::int32_t code = 0;
};

/// Builds the simplified models of Glass's Table 1, and lets each choose by `rank`. Gives the code
/// of each lane's `Verdict`. A tie goes to the first hypothesis, then to the second.
std::array<std::int32_t, PairModels::kSize> judge(const PairModels& models, Rank rank);

}  // namespace abduce::explain
