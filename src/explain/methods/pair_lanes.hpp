// `PairModels` in vectors. Highway includes this once for each target, so its guard toggles.
#if defined(ABDUCE_PAIR_LANES) == defined(HWY_TARGET_TOGGLE)
#ifdef ABDUCE_PAIR_LANES
#undef ABDUCE_PAIR_LANES
#else
#define ABDUCE_PAIR_LANES
#endif

#include <hwy/highway.h>

#include "explain/methods/simplify.hpp"

HWY_BEFORE_NAMESPACE();
namespace abduce::explain::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
using Tag = hn::ScalableTag<double>;
using V = hn::Vec<Tag>;

struct Table {
  HWY_INLINE void store(std::array<PairModels::Lanes, 4>& cells, std::size_t lane) const {
    hn::Store(both, Tag(), &cells[0][lane]);
    hn::Store(first, Tag(), &cells[1][lane]);
    hn::Store(second, Tag(), &cells[2][lane]);
    hn::Store(neither, Tag(), &cells[3][lane]);
  }

  V both, first, second, neither;
};

HWY_INLINE V all(double value) { return hn::Set(Tag(), value); }

HWY_INLINE V load(const PairModels::Lanes& values, std::size_t lane) {
  return hn::Load(Tag(), &values[lane]);
}

HWY_INLINE Table load(const std::array<PairModels::Lanes, 4>& cells, std::size_t lane) {
  return {load(cells[0], lane), load(cells[1], lane), load(cells[2], lane), load(cells[3], lane)};
}

}  // namespace abduce::explain::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
