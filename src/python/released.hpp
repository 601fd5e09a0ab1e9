#pragma once

#include <functional>
#include <optional>
#include <utility>

#include "abduce/limits.hpp"

namespace abduce::python {

/// Runs `work` without the GIL. Meanwhile `limits.cancelled` lets Python's signal handlers run, and
/// what one of them raises (KeyboardInterrupt, for Ctrl-C) replaces the work's outcome.
void run_released(Limits& limits, const std::function<void()>& work);

/// For the child of a fork: whether threads, which the child does not have, were in `run_released`.
bool forget_running_calls();

template <class Work>
auto released(Limits& limits, Work work) {
  std::optional<decltype(work())> result;
  run_released(limits, [&] { result.emplace(work()); });
  return std::move(*result);
}

/// For work that takes no limits.
template <class Work>
auto released(Work work) {
  Limits unused;
  return released(unused, std::move(work));
}

}  // namespace abduce::python
