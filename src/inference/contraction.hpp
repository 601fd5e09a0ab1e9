#pragma once

#include <cfenv>
#include <cstddef>
#include <cstdint>
#include <span>

#include "base/weight.hpp"
#include "inference/tile.hpp"

namespace abduce::inference {

/// A variable of a reduced problem. In a tensor, axes ascend and the last varies fastest.
using Axis = std::uint32_t;
using Axes = std::span<const Axis>;
/// The number of states of each axis.
using Sizes = std::span<const std::uint32_t>;

inline double volume(Axes axes, Sizes sizes) {
  double product = 1;
  for (const Axis axis : axes) product *= sizes[axis];
  return product;
}

template <class Number>
struct View {
  Axes axes;
  Number* values = nullptr;
  /// With more than one lane, each entry is that many numbers side by side.
  std::size_t lanes = 1;
};

/// The one operation of inference: multiplies `a` by `b` and sums (or maximises) over the axes
/// that `out` lacks. The order of additions depends on the shapes alone: not on the threads, the
/// instruction set, the number type or, given more than one, the number of lanes.
template <Semiring semiring, class Number>
void contract(View<const Number> a, View<const Number> b, View<Number> out, Sizes sizes,
              unsigned threads);

/// Doubles are several times as fast as `Weight` and give the same bits unless they leave their
/// range. So work is tried in doubles, and done again in `Weight` if the processor says they did.
class RangeWatch {
 public:
  RangeWatch() {
    if (left_range()) std::feclearexcept(kFlags);
  }
  [[nodiscard]] static bool left_range() { return std::fetestexcept(kFlags) != 0; }
  /// Passes on what another thread has seen.
  static void raise() { std::feraiseexcept(FE_UNDERFLOW); }

 private:
  static constexpr int kFlags = FE_UNDERFLOW | FE_OVERFLOW;
};

}  // namespace abduce::inference
