#pragma once

#include <cstddef>
#include <exception>
#include <limits>
#include <utility>

#include "base/budget.hpp"

namespace abduce {

/// Thrown out of an attempt that has used up its steps, its time or its memory.
struct GaveUp : std::exception {
  explicit GaveUp(bool memory = false) : for_memory(memory) {}
  bool for_memory;
};

/// What one search may spend: a number of steps, so that its result does not depend on the machine,
/// and the user's time.
class Effort {
 public:
  static constexpr double kUnlimited = std::numeric_limits<double>::infinity();

  Effort(Budget budget, double steps) : budget_(std::move(budget)), limit_(steps) {}

  /// For a search that asks `exhausted` when it can stop.
  void count(std::size_t steps) { spent_ += static_cast<double>(steps); }
  [[nodiscard]] bool exhausted() {
    if (spent_ >= next_poll_) {
      next_poll_ = spent_ + kStepsPerPoll;
      if (budget_.expired()) limit_ = 0;
    }
    return spent_ >= limit_;
  }

  /// For one that is abandoned wherever it is: these throw `GaveUp`.
  void spend(std::size_t steps) {
    count(steps);
    if (exhausted()) throw GaveUp();
  }
  void need_memory(double bytes) const {
    if (!budget_.fits(bytes)) throw GaveUp(true);
  }

  [[nodiscard]] double spent() const { return spent_; }
  [[nodiscard]] double left() const { return limit_ - spent_; }
  [[nodiscard]] const Budget& budget() const { return budget_; }

 private:
  static constexpr double kStepsPerPoll = 4096;

  Budget budget_;
  double limit_;
  double spent_ = 0;
  double next_poll_ = 0;
};

}  // namespace abduce
