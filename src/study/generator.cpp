#include "study/generator.hpp"

#include "base/simd.hpp"
#include "explain/methods/random.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "study/generator.cpp"
#include <hwy/foreach_target.h>
// Highway's own header must follow, once for each target.
#include <hwy/highway.h>

#include "explain/methods/pair_lanes.hpp"

HWY_BEFORE_NAMESPACE();
namespace abduce::studies::HWY_NAMESPACE {
namespace {

using namespace explain::HWY_NAMESPACE;
using explain::PairModels;
using WordTag = hn::RebindToUnsigned<Tag>;
using Words = hn::Vec<WordTag>;
/// A model takes six numbers, so one draw of 128 bits gives 21 to each.
using Draws = std::array<PairModels::Lanes, 6>;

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

/// One round of `explain::random_bits` for many indices at once, which compilers do not manage from
/// the library's code. Each word is the low half of its lane; the high half is never read.
struct Philox {
  HWY_INLINE Philox next(std::uint64_t seed, std::uint64_t round) const {
    const Words first = times(a, PHILOX_M4x32_0);
    const Words second = times(c, PHILOX_M4x32_1);
    const Words key0 = words(seed + round * PHILOX_W32_0);
    const Words key1 = words((seed >> 32) + round * PHILOX_W32_1);
    return {hn::Xor3(hn::ShiftRight<32>(second), b, key0), second,
            hn::Xor3(hn::ShiftRight<32>(first), d, key1), first};
  }
  Words a, b, c, d;
};

/// Uniform on (0, 1), ends left out, from bits 31 to 51: the top of a double's fraction.
HWY_INLINE V uniform(Words bits) {
  const Words one_and_a_bit = words(0x3FF0'0000'4000'0000);
  return hn::BitCast(Tag(), hn::OrAnd(one_and_a_bit, bits, words(0x000F'FFFF'8000'0000))) - all(1);
}

/// The 11 low bits of one word, then the 10 of another, in place for `uniform`.
HWY_INLINE Words spare_bits(Words a, Words b) {
  return hn::OrAnd(hn::ShiftLeft<41>(a), hn::ShiftLeft<31>(b), words(std::uint64_t{0x3FF} << 31));
}

HWY_INLINE void share_out(const Philox& bits, Draws& draws, std::size_t lane) {
  hn::Store(uniform(hn::ShiftLeft<20>(bits.a)), Tag(), &draws[0][lane]);
  hn::Store(uniform(hn::ShiftLeft<20>(bits.b)), Tag(), &draws[1][lane]);
  hn::Store(uniform(hn::ShiftLeft<20>(bits.c)), Tag(), &draws[2][lane]);
  hn::Store(uniform(hn::ShiftLeft<20>(bits.d)), Tag(), &draws[3][lane]);
  hn::Store(uniform(spare_bits(bits.a, bits.b)), Tag(), &draws[4][lane]);
  hn::Store(uniform(spare_bits(bits.c, bits.d)), Tag(), &draws[5][lane]);
}

/// Each round waits for the one before, so several vectors take turns.
HWY_INLINE void draw(std::uint64_t seed, std::uint64_t stream, Draws& draws) {
  constexpr std::size_t kTurns = 4;
  const std::size_t lanes = hn::Lanes(Tag());
  Philox start{hn::Iota(WordTag(), 0), words(stream), words(stream >> 32), words(0)};
  for (std::size_t lane = 0; lane < PairModels::kSize; lane += kTurns * lanes) {
    // GCC cannot default-construct a struct of NEON vectors.
    std::array<Philox, kTurns> turns{start, start, start, start};
    for (Philox& turn : turns) {
      turn = start;
      start.a += words(lanes);
    }
#pragma GCC unroll 16
    for (std::uint64_t round = 0; round < explain::kPhiloxRounds; ++round) {
      for (Philox& turn : turns) turn = turn.next(seed, round);
    }
    for (std::size_t i = 0; i < kTurns; ++i) share_out(turns[i], draws, lane + i * lanes);
  }
}

HWY_INLINE V between(V low, V high, V share) { return low + (high - low) * share; }

HWY_INLINE Table independent(V p, V q) {
  const V one = all(1);
  return {p * q, p * (one - q), (one - p) * q, (one - p) * (one - q)};
}

/// The posterior, by equations (7) to (9), in which a2 is P(G|H,E) and b2 is P(G|not H,E).
///
/// P(not H|E) is drawn from the values that give a probability model; the paper does not say what
/// happens to the others. It stays a fraction, so that one division serves for everything.
HWY_INLINE Table dependent(V degree, bool competing, V spread, V share) {
  const V one = all(1);
  const V offset = between(all(-0.1), all(0.1), spread);
  const V d1 = degree + offset;
  const V d2 = degree - offset;
  // With r = (1 + d) / (1 - d): 1, r1 - 1 and r2 - 1, all times (1 - d1) (1 - d2) / 2.
  const V unit = (one - d1) * (one - d2) * all(0.5);
  const V excess1 = d1 * (one - d2);
  const V excess2 = d2 * (one - d1);

  const V sum = competing ? unit + excess1 + excess2 : one;
  const V below = excess2 * sum;
  const V above = competing ? between(excess1 * excess2, hn::Min(excess1, excess2) * sum, share)
                            : hn::Max(excess1, excess2) * share;
  const V spare = excess2 * above;
  const V divisor = excess1 * (unit * below + spare);
  const V inverse = one / (divisor * below);
  const V not_p = above * divisor * inverse;
  const V scale = (excess1 * below - spare) * below * inverse;

  const V p = one - not_p;
  const V both = p * scale * unit;
  const V second = not_p * scale * (unit + excess2);
  return {both, p - both, second, not_p - second};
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

/// In short passes: one long one would spend its time waiting for its division.
void generate_lanes(std::uint64_t seed, int tenths, std::uint64_t block, PairModels& models) {
  alignas(64) Draws draws;
  draw(seed, block * 32 + (tenths + 16), draws);
  const V degree = all(tenths / 10.0);
  const std::size_t lanes = hn::Lanes(Tag());
  for (std::size_t lane = 0; lane < PairModels::kSize; lane += lanes) {
    const V first = load(draws[0], lane);
    const V second = load(draws[1], lane);
    (tenths == 0 ? independent(first, second) : dependent(degree, tenths > 0, first, second))
        .store(models.after, lane);
  }
  for (std::size_t lane = 0; lane < PairModels::kSize; lane += lanes) {
    const Table after = load(models.after, lane);
    const V evidence = load(draws[2], lane);
    const Table other =
        otherwise(after, load(draws[3], lane), load(draws[4], lane), load(draws[5], lane));
    const Table before{between(other.both, after.both, evidence),
                       between(other.first, after.first, evidence),
                       between(other.second, after.second, evidence),
                       between(other.neither, after.neither, evidence)};
    before.store(models.before, lane);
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
