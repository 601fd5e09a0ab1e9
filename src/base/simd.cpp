#include "base/simd.hpp"

#include <algorithm>
#include <atomic>

namespace abduce::simd {
namespace {

Level supported() {
#ifdef __x86_64__
  if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma") ||
      !__builtin_cpu_supports("bmi2")) {
    return Level::baseline;
  }
  const bool avx512 = __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512dq") &&
                      __builtin_cpu_supports("avx512bw");
  return avx512 ? Level::avx512 : Level::avx2;
#else
  return Level::baseline;
#endif
}

std::atomic<Level>& chosen() {
  static std::atomic<Level> level{supported()};
  return level;
}

}  // namespace

Level level() { return chosen().load(std::memory_order_relaxed); }

void set_limit(Level limit) { chosen() = std::min(limit, supported()); }

}  // namespace abduce::simd
