#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

namespace abduce::inference {

/// How entries are combined, and then reduced. `max_sum` is for logarithms.
enum class Semiring { sum_product, max_product, max_sum };

/// How an operand's entries line up with a run of results.
enum class Access { broadcast, contiguous, gather };

/// The innermost three loops of a contraction:
///   out[row * run + i] = sum over term of a[rows[row] + terms[term] + i-th] * b[likewise].
struct Tile {
  struct Operand {
    Access access = Access::broadcast;
    const std::int64_t* rows = nullptr;
    const std::int64_t* terms = nullptr;
    const std::int64_t* gather = nullptr;

    [[nodiscard]] std::int64_t at(std::size_t i) const {
      if (access == Access::gather) return gather[i];
      return access == Access::contiguous ? static_cast<std::int64_t>(i) : 0;
    }
  };

  std::size_t rows = 1;
  std::size_t terms = 1;
  std::size_t run = 1;
  /// `a.access` is never below `b.access`.
  Operand a, b;
};

template <Semiring semiring, class Number>
Number reduce(Number a, Number b) {
  return semiring == Semiring::sum_product ? a + b : std::max(a, b);
}

template <Semiring semiring, class Number>
Number multiply(Number a, Number b) {
  return semiring == Semiring::max_sum ? a + b : a * b;
}

/// One entry at a time. The vector kernels do the same operations in the same order.
template <Semiring semiring, class Number>
void scalar_tile(const Tile& tile, const Number* a, const Number* b, Number* out) {
  for (std::size_t row = 0; row < tile.rows; ++row) {
    for (std::size_t i = 0; i < tile.run; ++i) {
      const Number* x = a + tile.a.rows[row] + tile.a.at(i);
      const Number* y = b + tile.b.rows[row] + tile.b.at(i);
      const auto term = [&](std::size_t t) {
        return multiply<semiring>(x[tile.a.terms[t]], y[tile.b.terms[t]]);
      };
      Number result = term(0);
      for (std::size_t t = 1; t < tile.terms; ++t) result = reduce<semiring>(result, term(t));
      *out++ = result;
    }
  }
}

/// The most doubles in a vector. `vector_tile` takes runs of half that or more.
constexpr std::size_t kWidestVector = 8;

/// With the widest vectors that this processor has.
void vector_tile(Semiring semiring, const Tile& tile, const double* a, const double* b,
                 double* out);

}  // namespace abduce::inference
