#pragma once

#include <cstddef>
#include <utility>

#include "base/budget.hpp"

namespace abduce::theory {

/// What one search may spend: a number of steps, so that its result does not depend on the machine,
/// and the user's time. A step is about one look at one clause instance.
class Effort {
 public:
  Effort(Budget budget, double steps) : budget_(std::move(budget)), limit_(steps) {}

  void spend(std::size_t steps) { spent_ += static_cast<double>(steps); }

  [[nodiscard]] bool exhausted() {
    constexpr double kStepsPerPoll = 20'000;
    if (spent_ >= next_poll_) {
      next_poll_ = spent_ + kStepsPerPoll;
      if (budget_.expired()) limit_ = 0;
    }
    return spent_ >= limit_;
  }

  [[nodiscard]] double spent() const { return spent_; }
  [[nodiscard]] double left() const { return limit_ - spent_; }
  [[nodiscard]] const Budget& budget() const { return budget_; }

 private:
  Budget budget_;
  double limit_;
  double spent_ = 0;
  double next_poll_ = 0;
};

}  // namespace abduce::theory
