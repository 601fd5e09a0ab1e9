#include "inference/progress.hpp"

#include <fmt/format.h>
#include <sys/resource.h>

#include <algorithm>
#include <string>

#include "abduce/error.hpp"
#include "base/duration.hpp"
#include "base/spelling.hpp"

namespace abduce::inference {
namespace {

constexpr double kWorthWatching = 1e8;

double system_seconds() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return static_cast<double>(usage.ru_stime.tv_sec) +
         1e-6 * static_cast<double>(usage.ru_stime.tv_usec);
}

}  // namespace

Progress::Progress(const Budget& budget, double work)
    : budget_(budget),
      long_(work > kWorthWatching),
      system_seconds_(long_ ? system_seconds() : 0) {}

void Progress::check(double share_done) const {
  // Before this share, and this part of the time, the pace says little.
  constexpr double kTelling = 0.002;
  constexpr double kPatience = 0.12;
  constexpr double kMargin = 1.25;
  budget_.check("computing probabilities");
  if (!long_ || share_done < kTelling) return;
  const double spent =
      std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
  // The system may be slow to hand out memory, but only once, so that is no part of the pace.
  const double working = std::max(0.0, spent - (system_seconds() - system_seconds_));
  const double rest = working / share_done - working;
  const double left = budget_.seconds_left();
  if (spent > kPatience * left && rest > kMargin * left && !budget_.limits().exact) {
    throw LimitError(fmt::format("an exact answer would take {}; allow that with {}",
                                 about(spent + rest), spelled("--time-limit")));
  }
  budget_.report(share_done, fmt::format("summing exactly, {} left", about(rest)));
}

}  // namespace abduce::inference
