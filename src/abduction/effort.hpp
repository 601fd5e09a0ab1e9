#pragma once

#include <cstdint>
#include <exception>

#include "base/budget.hpp"

namespace abduce::abduction {

/// Thrown out of an attempt that has used up its steps, its time or its memory.
struct GaveUp : std::exception {
  bool for_memory = false;
};

/// The steps that one attempt may take. Counting steps, and not seconds, makes the same method win
/// on every run.
class Effort {
 public:
  Effort(const Budget& budget, std::uint64_t steps) : budget_(budget), steps_(steps) {}

  /// False once the steps or the time are used up.
  [[nodiscard]] bool take(std::uint64_t steps) {
    used_ += steps;
    if (used_ < next_look_) return true;
    if (used_ > steps_ || budget_.expired()) return false;
    next_look_ = used_ + kStepsBetweenLooks;
    return true;
  }
  void spend(std::uint64_t steps) {
    if (!take(steps)) throw GaveUp();
  }
  void need_memory(double bytes) const {
    if (budget_.fits(bytes)) return;
    GaveUp reason;
    reason.for_memory = true;
    throw GaveUp(reason);
  }

 private:
  static constexpr std::uint64_t kStepsBetweenLooks = 4096;

  const Budget& budget_;
  std::uint64_t steps_;
  std::uint64_t used_ = 0;
  std::uint64_t next_look_ = 0;
};

}  // namespace abduce::abduction
