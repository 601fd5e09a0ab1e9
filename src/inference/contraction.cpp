#include "inference/contraction.hpp"

#include <array>
#include <atomic>
#include <type_traits>
#include <utility>
#include <vector>

#include "base/parallel.hpp"

namespace abduce::inference {
namespace {

constexpr std::size_t kMostLoops = 72;   // each has two or more steps
constexpr std::size_t kScalarWork = 48;  // below it, setting up vectors costs more

constexpr std::size_t kLongestRun = 512;  // past one vector, a run grows only if it stays as cheap
constexpr std::size_t kMostRows = 32;     // of one tile
constexpr std::size_t kMostTerms = 48;    // of one tile
constexpr std::size_t kMostExpanded = 1 << 17;  // entries of an operand's expanded copy
constexpr std::size_t kWorkForAThread = 1 << 19;

/// One axis: its length and its stride in each tensor, 0 where the tensor lacks it.
struct Loop {
  std::int64_t size, a, b, out;
};

/// Loops, the fastest first.
struct Nest {
  void add(const Loop& loop) {
    loops[count++] = loop;
    size *= loop.size;
  }
  [[nodiscard]] std::span<Loop> all() { return {loops.data(), count}; }
  [[nodiscard]] std::span<const Loop> all() const { return {loops.data(), count}; }

  /// The offset of every step of the nest in one tensor.
  const std::int64_t* offsets(std::int64_t Loop::* stride, std::int64_t*& space) const {
    std::int64_t* const table = space;
    table[0] = 0;
    std::int64_t filled = 1;
    for (const Loop& loop : all()) {
      const std::int64_t end = filled * loop.size;
      for (std::int64_t i = filled; i < end; ++i) table[i] = table[i - filled] + loop.*stride;
      filled = end;
    }
    space += filled;
    return table;
  }

  /// The offsets of the step with this number.
  [[nodiscard]] Loop locate(std::size_t step) const {
    Loop at{};
    for (const Loop& loop : all()) {
      const auto digit = static_cast<std::int64_t>(step % loop.size);
      step /= loop.size;
      at.a += digit * loop.a;
      at.b += digit * loop.b;
      at.out += digit * loop.out;
    }
    return at;
  }

  [[nodiscard]] Access access(std::int64_t Loop::* stride) const {
    std::size_t present = 0;
    for (const Loop& loop : all()) present += loop.*stride != 0 ? 1 : 0;
    if (present == 0) return Access::broadcast;
    return present == count ? Access::contiguous : Access::gather;
  }

  /// How many of a tensor's entries the nest covers.
  [[nodiscard]] std::size_t extent(std::int64_t Loop::* stride) const {
    std::size_t entries = 1;
    for (const Loop& loop : all()) entries *= loop.*stride != 0 ? loop.size : 1;
    return entries;
  }

  std::array<Loop, kMostLoops> loops;  // left unset, as this is built for every step
  std::size_t count = 0;
  std::size_t size = 1;
};

/// Walks one tensor's axes from the fastest.
struct Cursor {
  template <class Number>
  explicit Cursor(const View<Number>& view)
      : axes(view.axes), left(axes.size()), stride(static_cast<std::int64_t>(view.lanes)) {}

  [[nodiscard]] std::int64_t next() const { return left == 0 ? -1 : std::int64_t{axes[left - 1]}; }
  std::int64_t take(std::int64_t axis, std::int64_t size) {
    if (next() != axis) return 0;
    --left;
    return std::exchange(stride, stride * size);
  }

  Axes axes;
  std::size_t left;
  std::int64_t stride;
};

void merge_axes(Cursor a, Cursor b, Cursor out, Sizes sizes, Nest& nest) {
  if (out.stride > 1) nest.add({out.stride, a.stride > 1 ? 1 : 0, b.stride > 1 ? 1 : 0, 1});
  for (std::int64_t axis = 0; (axis = std::max(a.next(), b.next())) >= 0;) {
    const std::int64_t size = sizes[axis];
    const Loop loop{size, a.take(axis, size), b.take(axis, size), out.take(axis, size)};
    if (size > 1) nest.add(loop);
  }
}

/// Whether to stretch each `block` entries of an operand to a whole `run`; see `expand`.
bool worth_expanding(const Nest& nest, std::int64_t Loop::* stride, std::size_t block,
                     std::size_t run) {
  return nest.extent(stride) / block * run <= std::min(kMostExpanded, nest.size / 2);
}

/// A contraction's loops, dealt out among the three of a tile and the two around it.
struct Schedule {
  Schedule(const Nest& nest, bool laned) {
    for (const Loop& loop : nest.all()) {
      open = open && joins_run(loop, nest, laned);
      if (open) {
        run.add(loop);
        continue;
      }
      const bool sum = loop.out == 0;
      Nest& near = sum ? terms : rows;
      Nest& far = sum ? far_terms : far_rows;
      const bool fits = near.count == 0 || near.size * loop.size <= (sum ? kMostTerms : kMostRows);
      (far.count == 0 && fits ? near : far).add(loop);
    }
  }

  [[nodiscard]] bool joins_run(const Loop& loop, const Nest& nest, bool laned) const {
    if (laned && run.count == 0) return true;
    if (!laned && run.size < kWidestVector / 2) return true;
    const auto stays = [&](std::int64_t Loop::* stride) {
      const Access access = run.access(stride);
      return access == Access::gather || (access == Access::contiguous) == (loop.*stride != 0);
    };
    if (run.size < kWidestVector && !laned) {  // Half a vector of loads beats a whole one gathered.
      const auto cheap = [&](std::int64_t Loop::* stride) {
        const std::size_t block = run.extent(stride) * (loop.*stride != 0 ? loop.size : 1);
        return stays(stride) || worth_expanding(nest, stride, block, run.size * loop.size);
      };
      return cheap(&Loop::a) && cheap(&Loop::b);
    }
    return loop.out != 0 && run.size * loop.size <= kLongestRun && stays(&Loop::a) &&
           stays(&Loop::b);
  }

  Nest run, rows, terms, far_rows, far_terms;
  bool open = true;
};

template <class T>
T* at_least(std::vector<T>& scratch, std::size_t size) {
  if (scratch.size() < size) scratch.resize(size);
  return scratch.data();
}

/// A gather costs several times a load. So a small operand that lacks some of the run's axes is
/// first copied out along them.
template <class Number>
const Number* expand(const Number* values, std::size_t size, std::int64_t Loop::* stride,
                     Schedule& schedule, Tile::Operand& operand, std::vector<Number>& copy) {
  const std::size_t run = schedule.run.size;
  const std::size_t block = schedule.run.extent(stride);
  Number* to = at_least(copy, size / block * run);
  for (std::size_t first = 0; first < size; first += block) {
    for (std::size_t i = 0; i < run; ++i) *to++ = values[first + operand.gather[i]];
  }
  for (Nest* nest : {&schedule.rows, &schedule.terms, &schedule.far_rows, &schedule.far_terms}) {
    for (Loop& loop : nest->all()) loop.*stride = loop.*stride / block * run;
  }
  operand.access = Access::contiguous;
  return copy.data();
}

template <Semiring semiring, class Number>
class Contraction {
 public:
  Contraction(const Nest& nest, bool laned, const Number* a, const Number* b, Number* out)
      : schedule_(nest, laned), a_(a), b_(b), out_(out) {
    thread_local std::vector<std::int64_t> offsets;
    thread_local std::array<std::vector<Number>, 2> copies;
    const Nest& run = schedule_.run;
    tile_ = {.rows = schedule_.rows.size, .terms = schedule_.terms.size, .run = run.size};
    std::int64_t* space = at_least(offsets, 2 * (tile_.rows + tile_.terms) + 4 * tile_.run + 2);
    const auto prepare = [&](std::int64_t Loop::* stride, Tile::Operand& operand,
                             const Number*& values, std::vector<Number>& copy) {
      operand.access = run.access(stride);
      if (operand.access == Access::gather) {
        operand.gather = run.offsets(stride, space);
        if (worth_expanding(nest, stride, run.extent(stride), run.size)) {
          values = expand(values, nest.extent(stride), stride, schedule_, operand, copy);
        }
      }
      operand.rows = schedule_.rows.offsets(stride, space);
      operand.terms = schedule_.terms.offsets(stride, space);
    };
    prepare(&Loop::a, tile_.a, a_, copies[0]);
    prepare(&Loop::b, tile_.b, b_, copies[1]);
    swapped_ = tile_.a.access < tile_.b.access;
    if (swapped_) std::swap(tile_.a, tile_.b);
    kept_ = run.extent(&Loop::out);
    if (kept_ != run.size) split_run(space);
  }

  [[nodiscard]] std::size_t parts() const { return schedule_.far_rows.size; }

  /// Fills one tile's worth of the output.
  void compute(std::size_t part) const {
    const Loop at = schedule_.far_rows.locate(part);
    Number* const out = out_ + at.out;
    if (schedule_.far_terms.count == 0 && kept_ == tile_.run) return tile(at.a, at.b, out);
    thread_local std::vector<Number> scratch;
    const std::size_t size = tile_.rows * tile_.run;
    Number* const more = at_least(scratch, 2 * size);
    Number* const sums = kept_ == tile_.run ? out : more + size;
    tile(at.a, at.b, sums);
    for (std::size_t term = 1; term < schedule_.far_terms.size; ++term) {
      const Loop shift = schedule_.far_terms.locate(term);
      tile(at.a + shift.a, at.b + shift.b, more);
      for (std::size_t i = 0; i < size; ++i) sums[i] = reduce<semiring>(sums[i], more[i]);
    }
    if (sums != out) reduce_run(sums, out);
  }

 private:
  /// Where in the run the kept entries start, and where the terms of each lie from there.
  void split_run(std::int64_t* space) {
    Nest kept, summed;
    std::int64_t position = 1;
    for (const Loop& loop : schedule_.run.all()) {
      (loop.out != 0 ? kept : summed).add({.size = loop.size, .a = position});
      position *= loop.size;
    }
    kept_at_ = kept.offsets(&Loop::a, space);
    summed_at_ = summed.offsets(&Loop::a, space);
  }

  /// Several rows at once hide the latency of each addition.
  template <std::size_t rows>
  void reduce_rows(const Number* sums, Number* out) const {
    const std::size_t run = tile_.run;
    const std::size_t terms = run / kept_;
    for (std::size_t i = 0; i < kept_; ++i) {
      const Number* first = sums + kept_at_[i];
      [&]<std::size_t... row>(std::index_sequence<row...>) {
        std::array sum{first[row * run]...};
        for (std::size_t t = 1; t < terms; ++t) {
          ((sum[row] = reduce<semiring>(sum[row], first[row * run + summed_at_[t]])), ...);
        }
        ((out[row * kept_ + i] = sum[row]), ...);
      }(std::make_index_sequence<rows>());
    }
  }

  void reduce_run(const Number* sums, Number* out) const {
    std::size_t row = 0;
    for (; row + 4 <= tile_.rows; row += 4)
      reduce_rows<4>(sums + row * tile_.run, out + row * kept_);
    for (; row < tile_.rows; ++row) reduce_rows<1>(sums + row * tile_.run, out + row * kept_);
  }

  void tile(std::int64_t a_offset, std::int64_t b_offset, Number* out) const {
    const Number* a = a_ + a_offset;
    const Number* b = b_ + b_offset;
    if (swapped_) std::swap(a, b);
    if constexpr (std::is_same_v<Number, double>) {
      if (tile_.run >= kWidestVector / 2) return vector_tile(semiring, tile_, a, b, out);
    }
    scalar_tile<semiring>(tile_, a, b, out);
  }

  Schedule schedule_;
  Tile tile_;
  const Number* a_;
  const Number* b_;
  Number* out_;
  bool swapped_ = false;
  std::size_t kept_ = 1;
  const std::int64_t* kept_at_ = nullptr;
  const std::int64_t* summed_at_ = nullptr;
};

/// Most steps of a small network are over before tiles for them could be laid out.
template <Semiring semiring, class Number>
void contract_few(const Nest& nest, const Number* a, const Number* b, Number* out) {
  struct Offsets {
    std::uint32_t a, b, out;
    /// Whether no earlier step has reached this entry of the output.
    bool first;
  };
  std::array<Offsets, kScalarWork> steps;
  steps[0] = {0, 0, 0, true};
  out[0] = multiply<semiring>(a[0], b[0]);
  std::size_t filled = 1;
  for (const Loop& loop : nest.all()) {
    const std::size_t end = filled * loop.size;
    for (std::size_t i = filled; i < end; ++i) {
      const Offsets& from = steps[i - filled];
      const Offsets& at = steps[i] = {
          static_cast<std::uint32_t>(from.a + loop.a), static_cast<std::uint32_t>(from.b + loop.b),
          static_cast<std::uint32_t>(from.out + loop.out), from.first && loop.out != 0};
      const Number term = multiply<semiring>(a[at.a], b[at.b]);
      out[at.out] = at.first ? term : reduce<semiring>(out[at.out], term);
    }
    filled = end;
  }
}

}  // namespace

template <Semiring semiring, class Number>
void contract(View<const Number> a, View<const Number> b, View<Number> out, Sizes sizes,
              unsigned threads) {
  Nest nest;
  merge_axes(Cursor(a), Cursor(b), Cursor(out), sizes, nest);
  if (out.lanes == 1 && nest.size <= kScalarWork)
    return contract_few<semiring>(nest, a.values, b.values, out.values);
  const Contraction<semiring, Number> job(nest, out.lanes > 1, a.values, b.values, out.values);
  const std::size_t parts = job.parts();
  const std::size_t shares = std::min({std::size_t{threads}, parts, nest.size / kWorkForAThread});
  if (shares < 2) {
    for (std::size_t part = 0; part < parts; ++part) job.compute(part);
    return;
  }
  std::atomic<bool> left_range{false};
  parallel_for(shares, threads, [&](std::size_t share, unsigned) {
    for (std::size_t part = parts * share / shares; part < parts * (share + 1) / shares; ++part) {
      job.compute(part);
    }
    if (RangeWatch::left_range()) left_range = true;
  });
  if (left_range) RangeWatch::raise();
}

template void contract<Semiring::sum_product>(View<const double>, View<const double>, View<double>,
                                              Sizes, unsigned);
template void contract<Semiring::max_product>(View<const double>, View<const double>, View<double>,
                                              Sizes, unsigned);
template void contract<Semiring::max_sum>(View<const double>, View<const double>, View<double>,
                                          Sizes, unsigned);
template void contract<Semiring::sum_product>(View<const Weight>, View<const Weight>, View<Weight>,
                                              Sizes, unsigned);
template void contract<Semiring::max_product>(View<const Weight>, View<const Weight>, View<Weight>,
                                              Sizes, unsigned);

}  // namespace abduce::inference
