#pragma once

// Include this before <hwy/foreach_target.h>. Highway is used from its headers alone: its shared
// library calibrates a timer whenever it is loaded, which takes longer than most questions.

#define HWY_IS_DEBUG_BUILD 0
#ifdef __x86_64__
#define HWY_DISABLED_TARGETS \
  (~(HWY_AVX3 | HWY_AVX2 | HWY_BASELINE_TARGETS | HWY_EMU128 | HWY_SCALAR))
#else
#define HWY_COMPILE_ONLY_STATIC
#endif

/// The widest build of a Highway function that this processor can run.
#define ABDUCE_WIDEST(name) \
  ::abduce::simd::widest(&HWY_STATIC_DISPATCH(name), HWY_CHOOSE_AVX2(name), HWY_CHOOSE_AVX3(name))

namespace abduce::simd {

enum class Level { baseline, avx2, avx512 };

/// The widest level that the processor has, or the limit if that is lower.
Level level();
/// Lets tests show that every level gives the same bits.
void set_limit(Level limit);

template <class Function, class Avx2, class Avx512>
Function widest(Function baseline, Avx2 avx2, Avx512 avx512) {
  const Function builds[] = {baseline, avx2, avx512};  // null if not built
  auto index = static_cast<int>(level());
  while (builds[index] == nullptr) --index;
  return builds[index];
}

}  // namespace abduce::simd
