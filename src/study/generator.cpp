#include "study/generator.hpp"

#include "base/simd.hpp"
#include "explain/methods/random.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "study/generator.cpp"
#include <hwy/foreach_target.h>
// Highway's own header must follow, once for each target.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace abduce::studies::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using explain::PairModels;
using Tag = hn::ScalableTag<double>;
using V = hn::Vec<Tag>;
using WordTag = hn::RebindToUnsigned<Tag>;
using Words = hn::Vec<WordTag>;
/// A model takes six numbers, so one draw of 128 bits gives 21 to each.
using Draws = std::array<PairModels::Lanes, 6>;

struct Table {
  V both, first, second, neither;
};

HWY_INLINE V all(double value) { return hn::Set(Tag(), value); }
HWY_INLINE Words words(std::uint64_t value) { return hn::Set(WordTag(), value); }

/// The whole product of each lane's low half.
HWY_INLINE Words times(Words word, std::uint32_t factor) {
#if HWY_TARGET == HWY_SCALAR
  return words((hn::GetLane(word) & 0xFFFF'FFFF) * factor);
#else
  const hn::Repartition<std::uint32_t, WordTag> halves;
  return hn::MulEven(hn::BitCast(halves, word), hn::Set(halves, factor));
#endif
}

/// `explain::random_bits` for many indices at once, which compilers do not manage from the
/// library's code. Each word is the low half of its lane; the high half is never read.
HWY_INLINE std::array<Words, 4> philox(std::uint64_t seed, std::uint64_t stream, Words index) {
  std::array<Words, 4> c{index, words(stream), words(stream >> 32), words(0)};
#pragma GCC unroll 16
  for (std::uint64_t round = 0; round < explain::kPhiloxRounds; ++round) {
    const Words first = times(c[0], PHILOX_M4x32_0);
    const Words second = times(c[2], PHILOX_M4x32_1);
    const Words key0 = words(seed + round * PHILOX_W32_0);
    const Words key1 = words((seed >> 32) + round * PHILOX_W32_1);
    c = {hn::Xor3(hn::ShiftRight<32>(second), c[1], key0), second,
         hn::Xor3(hn::ShiftRight<32>(first), c[3], key1), first};
  }
  return c;
}

/// Uniform on (0, 1), ends left out, from bits 31 to 51: the top of a double's fraction.
HWY_INLINE V uniform(Words bits) {
  const Words one_and_a_bit = words(0x3FF0'0000'4000'0000);
  return hn::BitCast(Tag(), hn::OrAnd(one_and_a_bit, bits, words(0x000F'FFFF'8000'0000))) - all(1);
}

/// The 11 low bits of one word, then the 10 of another, in place for `uniform`.
HWY_INLINE Words spare_bits(Words a, Words b) {
  return hn::OrAnd(hn::ShiftLeft<41>(a), hn::ShiftLeft<31>(b), words(std::uint64_t{0x3FF} << 31));
}

HWY_INLINE void draw(std::uint64_t seed, std::uint64_t stream, Draws& draws) {
  Words index = hn::Iota(WordTag(), 0);
  for (std::size_t lane = 0; lane < PairModels::kSize; lane += hn::Lanes(Tag())) {
    const auto bits = philox(seed, stream, index);
    index += words(hn::Lanes(Tag()));
    for (std::size_t word = 0; word < bits.size(); ++word) {
      hn::Store(uniform(hn::ShiftLeft<20>(bits[word])), Tag(), &draws[word][lane]);
    }
    hn::Store(uniform(spare_bits(bits[0], bits[1])), Tag(), &draws[4][lane]);
    hn::Store(uniform(spare_bits(bits[2], bits[3])), Tag(), &draws[5][lane]);
  }
}

HWY_INLINE V between(V low, V high, V share) { return low + (high - low) * share; }

HWY_INLINE Table independent(V p, V q) {
  const V one = all(1);
  return {p * q, p * (one - q), (one - p) * q, (one - p) * (one - q)};
}

/// The posterior, from equations (7) to (9). P(H|E) is drawn from the values that give a
/// probability model; the paper does not say what happens to the others.
HWY_INLINE Table competing(double degree, V spread, V share) {
  const V one = all(1);
  const V offset = between(all(-0.1), all(0.1), spread);
  const V d1 = all(degree) + offset;
  const V d2 = all(degree) - offset;
  // With r = (1 + d) / (1 - d), these are r1 - 1 and r2 - 1, times (1 - d1) (1 - d2).
  const V unit = (one - d1) * (one - d2);
  const V excess1 = (d1 + d1) * (one - d2);
  const V excess2 = (d2 + d2) * (one - d1);
  const V least = degree > 0 ? excess1 / (unit + excess1 + excess2) : all(0);
  const V not_p = between(least, hn::Min(one, excess1 / excess2), share);
  const V p = one - not_p;
  // P(G|H,E) and P(G|not H,E), with P(not G|E) = P(not H|E) (r2 - 1) / (r1 - 1).
  const V scale = (excess1 - excess2 * not_p) / (excess1 * (unit + excess2 * not_p));
  const V a2 = scale * unit;
  const V b2 = scale * (unit + excess2);
  return {p * a2, p * (one - a2), not_p * b2, not_p * (one - b2)};
}

/// The table given that the evidence is false, in which each hypothesis is less probable, by
/// equation (10). Drawing P(G|not H) between its limits is drawing that cell between its own.
HWY_INLINE Table otherwise(const Table& after, V share_h, V share_g, V share_cell) {
  const V x = (after.both + after.first) * share_h;
  const V y = (after.both + after.second) * share_g;
  const V not_x = all(1) - x;
  const V second = between(hn::Max(all(0), y - x), hn::Min(y, not_x), share_cell);
  return {y - second, x - (y - second), second, not_x - second};
}

HWY_INLINE void store(const Table& table, std::array<PairModels::Lanes, 4>& cells,
                      std::size_t lane) {
  hn::Store(table.both, Tag(), &cells[0][lane]);
  hn::Store(table.first, Tag(), &cells[1][lane]);
  hn::Store(table.second, Tag(), &cells[2][lane]);
  hn::Store(table.neither, Tag(), &cells[3][lane]);
}

void generate_lanes(std::uint64_t seed, int tenths, std::uint64_t block, PairModels& models) {
  alignas(64) Draws draws;
  draw(seed, block * 32 + (tenths + 16), draws);
  for (std::size_t lane = 0; lane < PairModels::kSize; lane += hn::Lanes(Tag())) {
    const auto share = [&](std::size_t which)
                           HWY_ATTR { return hn::Load(Tag(), &draws[which][lane]); };
    const Table after = tenths == 0 ? independent(share(0), share(1))
                                    : competing(tenths / 10.0, share(0), share(1));
    const V evidence = share(2);
    const Table other = otherwise(after, share(3), share(4), share(5));
    const Table before{between(other.both, after.both, evidence),
                       between(other.first, after.first, evidence),
                       between(other.second, after.second, evidence),
                       between(other.neither, after.neither, evidence)};
    store(before, models.before, lane);
    store(after, models.after, lane);
    hn::Store(evidence, Tag(), &models.evidence[lane]);
  }
}

}  // namespace
}  // namespace abduce::studies::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace abduce::studies {

void generate(std::uint64_t seed, int tenths, std::uint64_t block, explain::PairModels& models) {
  ABDUCE_WIDEST(generate_lanes)(seed, tenths, block, models);
}

}  // namespace abduce::studies
#endif
