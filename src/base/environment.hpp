#pragma once

#include <cstddef>

namespace abduce {

/// The limit that the environment variable `name` sets, or else `usual`. Throws UsageError unless
/// it holds a number from 1 up, such as `5000000` or `5e6`. It is at most 2^40, so callers may
/// multiply it.
std::size_t limit_from_environment(const char* name, std::size_t usual);

}  // namespace abduce
