#pragma once

#include <algorithm>
#include <iterator>
#include <utility>
#include <vector>

#include "inference/buffer.hpp"
#include "inference/contraction.hpp"

namespace abduce::inference {

/// A table that owns its entries, for the searches, whose shapes are not known in advance.
template <class Number>
struct Tensor {
  Tensor() = default;
  Tensor(std::vector<Axis> over, Sizes sizes)
      : axes(std::move(over)), size(static_cast<std::size_t>(volume(axes, sizes))), values(size) {}

  static Tensor constant(Number value) {
    Tensor tensor({}, {});
    tensor[0] = value;
    return tensor;
  }

  Number& operator[](std::size_t i) const { return values.data()[i]; }

  std::vector<Axis> axes;
  std::size_t size = 0;
  Buffer<Number> values;
};

inline std::vector<Axis> union_of(Axes a, Axes b) {
  std::vector<Axis> axes;
  axes.reserve(a.size() + b.size());
  std::ranges::set_union(a, b, std::back_inserter(axes));
  return axes;
}

/// `contract`, into a new tensor over `axes`.
template <Semiring semiring, class Number>
Tensor<Number> combine(const Tensor<Number>& a, const Tensor<Number>& b, std::vector<Axis> axes,
                       Sizes sizes, unsigned threads) {
  Tensor<Number> out(std::move(axes), sizes);
  contract<semiring, Number>({a.axes, a.values.data()}, {b.axes, b.values.data()},
                             {out.axes, out.values.data()}, sizes, threads);
  return out;
}

}  // namespace abduce::inference
