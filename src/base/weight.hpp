#pragma once

#include <algorithm>
#include <cmath>
#include <compare>
#include <cstdint>
#include <numbers>

namespace abduce {

/// A non-negative number with a double's digits and no practical limit on its exponent. Wherever
/// plain doubles neither underflow nor overflow, sums and products have exactly their bits.
class Weight {
 public:
  constexpr Weight() = default;
  /// `value` must be finite and not negative.
  constexpr Weight(double value) : digits_(value), steps_(0) {
    rebalance();
    rebalance();
  }
  static Weight from_log(double log) {
    if (std::isinf(log)) return {};
    Weight weight;
    weight.steps_ = std::llround(log / kLogStep);
    weight.digits_ = std::exp(log - static_cast<double>(weight.steps_) * kLogStep);
    weight.rebalance();
    return weight;
  }

  [[nodiscard]] constexpr bool is_zero() const { return digits_ == 0; }
  /// The nearest double, which may be 0 or infinite.
  [[nodiscard]] double value() const {
    if (steps_ == 0) return digits_;
    return std::ldexp(digits_, static_cast<int>(std::clamp<std::int64_t>(steps_, -4, 4)) * 512);
  }
  [[nodiscard]] double log() const {
    return std::log(digits_) + static_cast<double>(steps_) * kLogStep;
  }

  friend constexpr Weight operator*(Weight a, Weight b) {
    a.digits_ *= b.digits_;
    a.steps_ += b.steps_;
    a.rebalance();
    return a;
  }
  /// `b` must not be zero.
  friend constexpr Weight operator/(Weight a, Weight b) {
    a.digits_ /= b.digits_;
    a.steps_ -= b.steps_;
    a.rebalance();
    return a;
  }
  friend constexpr Weight operator+(Weight a, Weight b) {
    if (a.steps_ < b.steps_) std::swap(a, b);
    if (a.steps_ - b.steps_ > 1) return a;
    a.digits_ += a.steps_ == b.steps_ ? b.digits_ : b.digits_ * 0x1p-512;
    a.rebalance();
    return a;
  }
  constexpr Weight& operator*=(Weight other) { return *this = *this * other; }
  constexpr Weight& operator+=(Weight other) { return *this = *this + other; }

  friend constexpr bool operator==(Weight a, Weight b) = default;
  friend constexpr std::partial_ordering operator<=>(Weight a, Weight b) {
    if (a.steps_ != b.steps_) return a.steps_ <=> b.steps_;
    return a.digits_ <=> b.digits_;
  }

 private:
  static constexpr double kLogStep = 512 * std::numbers::ln2;
  static constexpr std::int64_t kZeroSteps = -(std::int64_t{1} << 60);

  constexpr void rebalance() {
    if (digits_ < 0x1p-256) {
      digits_ *= 0x1p512;
      steps_ = digits_ == 0 ? kZeroSteps : steps_ - 1;
    } else if (digits_ >= 0x1p256) {
      digits_ *= 0x1p-512;
      ++steps_;
    }
  }

  // The value is digits_ * 2^(512 steps_), with digits_ in [2^-256, 2^256) or 0.
  double digits_ = 0;
  std::int64_t steps_ = kZeroSteps;
};

}  // namespace abduce
