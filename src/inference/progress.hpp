#pragma once

#include <chrono>

#include "base/budget.hpp"

namespace abduce::inference {

/// Watches an exact sum of known size. It tells the user how long the rest will take, and gives up
/// as soon as the deadline is plainly out of reach, which leaves the time to an estimate.
class Progress {
 public:
  Progress(const Budget& budget, double work);

  /// Throws LimitError if the budget has ended, or will have long before the sum does.
  void check(double share_done) const;
  [[nodiscard]] bool worth_telling() const { return long_; }

 private:
  const Budget& budget_;
  bool long_;
  /// What the process had spent in the system when the sum began.
  double system_seconds_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

}  // namespace abduce::inference
