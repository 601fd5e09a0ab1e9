#include "inference/tile.hpp"

#include "base/simd.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "inference/tile.cpp"
#include <hwy/foreach_target.h>
// Highway's own header must follow, once for each target.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace abduce::inference::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

template <class Doubles, Access access>
HWY_INLINE hn::Vec<Doubles> load(const double* first, const std::int64_t* gather, std::size_t i) {
  if constexpr (access == Access::broadcast) {
    return hn::Set(Doubles(), *first);
  } else if constexpr (access == Access::contiguous) {
    return hn::LoadU(Doubles(), first + i);
  } else {
    return hn::GatherIndex(Doubles(), first, hn::LoadU(hn::RebindToSigned<Doubles>(), gather + i));
  }
}

template <class Doubles, Semiring semiring, Access left, Access right>
struct Kernel {
  using Vector = hn::Vec<Doubles>;

  static HWY_INLINE Vector term(const Tile& tile, const double* a, const double* b, std::size_t i) {
    const Vector x = load<Doubles, left>(a, tile.a.gather, i);
    const Vector y = load<Doubles, right>(b, tile.b.gather, i);
    return semiring == Semiring::max_sum ? hn::Add(x, y) : hn::Mul(x, y);
  }

  static HWY_INLINE Vector fold(Vector x, Vector y) {
    return semiring == Semiring::sum_product ? hn::Add(x, y) : hn::Max(x, y);
  }

  static HWY_INLINE void one(const Tile& tile, const double* a, const double* b, std::size_t i,
                             double* out) {
    Vector sum = term(tile, a + tile.a.terms[0], b + tile.b.terms[0], i);
    for (std::size_t t = 1; t < tile.terms; ++t) {
      sum = fold(sum, term(tile, a + tile.a.terms[t], b + tile.b.terms[t], i));
    }
    hn::StoreU(sum, Doubles(), out + i);
  }

  /// Four independent sums hide the latency of each addition.
  static HWY_INLINE void four(const Tile& tile, const double* a, const double* b, std::size_t i,
                              double* out) {
    const std::size_t n = hn::Lanes(Doubles());
    const std::size_t third = HWY_MIN(i + 2 * n, tile.run - n);
    const std::size_t fourth = HWY_MIN(i + 3 * n, tile.run - n);
    const double* x = a + tile.a.terms[0];
    const double* y = b + tile.b.terms[0];
    Vector sum0 = term(tile, x, y, i);
    Vector sum1 = term(tile, x, y, i + n);
    Vector sum2 = term(tile, x, y, third);
    Vector sum3 = term(tile, x, y, fourth);
    for (std::size_t t = 1; t < tile.terms; ++t) {
      x = a + tile.a.terms[t];
      y = b + tile.b.terms[t];
      sum0 = fold(sum0, term(tile, x, y, i));
      sum1 = fold(sum1, term(tile, x, y, i + n));
      sum2 = fold(sum2, term(tile, x, y, third));
      sum3 = fold(sum3, term(tile, x, y, fourth));
    }
    hn::StoreU(sum0, Doubles(), out + i);
    hn::StoreU(sum1, Doubles(), out + i + n);
    hn::StoreU(sum2, Doubles(), out + third);
    hn::StoreU(sum3, Doubles(), out + fourth);
  }

  static void run(const Tile& shared, const double* a, const double* b, double* out) {
    const Tile tile = shared;  // Vector stores may alias anything but a local.
    const std::size_t n = hn::Lanes(Doubles());
    for (std::size_t row = 0; row < tile.rows; ++row, out += tile.run) {
      const double* x = a + tile.a.rows[row];
      const double* y = b + tile.b.rows[row];
      std::size_t i = 0;
      // The last vectors overlap those before them, so nothing is read past the end.
      for (; i + 2 * n < tile.run; i += 4 * n) four(tile, x, y, i, out);
      for (; i < tile.run; i += n) one(tile, x, y, HWY_MIN(i, tile.run - n), out);
    }
  }
};

template <class Doubles, Semiring semiring>
void by_access(const Tile& tile, const double* a, const double* b, double* out) {
  using enum Access;
  if (tile.b.access == gather) {
    Kernel<Doubles, semiring, gather, gather>::run(tile, a, b, out);
  } else if (tile.a.access == gather && tile.b.access == contiguous) {
    Kernel<Doubles, semiring, gather, contiguous>::run(tile, a, b, out);
  } else if (tile.a.access == gather) {
    Kernel<Doubles, semiring, gather, broadcast>::run(tile, a, b, out);
  } else if (tile.b.access == contiguous) {
    Kernel<Doubles, semiring, contiguous, contiguous>::run(tile, a, b, out);
  } else {
    Kernel<Doubles, semiring, contiguous, broadcast>::run(tile, a, b, out);
  }
}

template <Semiring semiring>
void by_width(const Tile& tile, const double* a, const double* b, double* out) {
  if (tile.run >= kWidestVector) {
    by_access<hn::CappedTag<double, kWidestVector>, semiring>(tile, a, b, out);
  } else {
    by_access<hn::CappedTag<double, kWidestVector / 2>, semiring>(tile, a, b, out);
  }
}

void by_semiring(Semiring semiring, const Tile& tile, const double* a, const double* b,
                 double* out) {
  if (semiring == Semiring::sum_product) {
    by_width<Semiring::sum_product>(tile, a, b, out);
  } else if (semiring == Semiring::max_product) {
    by_width<Semiring::max_product>(tile, a, b, out);
  } else {
    by_width<Semiring::max_sum>(tile, a, b, out);
  }
}

}  // namespace abduce::inference::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace abduce::inference {

void vector_tile(Semiring semiring, const Tile& tile, const double* a, const double* b,
                 double* out) {
  ABDUCE_WIDEST(by_semiring)(semiring, tile, a, b, out);
}

}  // namespace abduce::inference
#endif
