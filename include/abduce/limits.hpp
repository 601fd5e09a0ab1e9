#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string_view>

namespace abduce {

/// What a call may spend. Every options struct has one.
struct Limits {
  /// 0 uses every core. Results never depend on it.
  unsigned threads = 0;
  /// In seconds; 0 is none. Unset, searches take their own default and exact work has no limit.
  std::optional<double> time_limit;
  /// In bytes; 0 is half of the free memory.
  std::size_t memory_limit = 0;
  /// Polled now and then, on the calling thread. True ends the call as the time limit would.
  std::function<bool()> cancelled;
  /// Told now and then, on the calling thread, what share is done (negative where unknown).
  std::function<void(double share, std::string_view status)> progress;

  /// Throws LimitError where probabilities would otherwise be estimated by sampling.
  bool exact = false;
  /// Sampling stops once every estimated probability has an error this small.
  double tolerance = 0.002;
  /// The same seed gives the same estimates, unless the time limit cuts them short.
  std::uint64_t seed = 1;
  /// Whether what the process holds already counts against `memory_limit`, as in the command.
  bool whole_process = false;
};

}  // namespace abduce
