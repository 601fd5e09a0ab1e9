#include "explain/methods/simplify.hpp"

#include "base/simd.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "explain/methods/simplify.cpp"
#include <hwy/foreach_target.h>
// Highway's own header must follow, once for each target.
#include <hwy/highway.h>

#include "explain/methods/pair_lanes.hpp"

HWY_BEFORE_NAMESPACE();
namespace abduce::explain::HWY_NAMESPACE {
namespace {

/// Greater by more than rounding, so that hypotheses that are alike tie under every reading.
HWY_INLINE auto beats(V a, V b) { return a > b * all(1 + 1e-10); }

/// A hypothesis that the evidence rules out has no merit, whatever else is zero.
HWY_INLINE V over(V a, V b) { return hn::IfThenElseZero(a > all(0), a / b); }

HWY_INLINE Table times(const Table& a, const Table& b) {
  return {a.both * b.both, a.first * b.first, a.second * b.second, a.neither * b.neither};
}

/// The measure of a hypothesis, up to a factor that its rivals share, from its weight and its
/// negation's before the evidence and with it.
template <Rank rank>
HWY_INLINE V merit(V prior, V prior_not, V joint, V joint_not, V evidence) {
  if constexpr (rank == Rank::bayes_factor) return over(joint * prior_not, joint_not * prior);
  if constexpr (rank == Rank::likelihood) return over(joint, prior);
  if constexpr (rank == Rank::overlap) return over(joint, prior + joint_not * evidence);
  if constexpr (rank == Rank::product) return over(joint * joint, prior);
  return joint;
}

/// The `Choice`, in its place in a verdict. `a` is in units of the true P(evidence).
template <Rank rank>
HWY_INLINE V choose(Reading reading, const Table& b, const Table& a, V evidence) {
  const V first = merit<rank>(b.both + b.first, b.second + b.neither, a.both + a.first,
                              a.second + a.neither, evidence);
  const V second = merit<rank>(b.both + b.second, b.first + b.neither, a.both + a.second,
                               a.first + a.neither, evidence);
  const V neither = merit<rank>(b.neither, b.both + b.first + b.second, a.neither,
                                a.both + a.first + a.second, evidence);
  return hn::IfThenElse(
      beats(neither, hn::Max(first, second)), all(2 << Verdict::shift(reading)),
      hn::IfThenElseZero(beats(second, first), all(1 << Verdict::shift(reading))));
}

/// How many of the two are likely, in its place in a verdict. `a` sums to 1.
HWY_INLINE V count_likely(const Table& a) {
  const V one = all(1 << Verdict::kLikelyShift);
  return hn::IfThenElseZero(beats(a.both + a.first, all(0.5)), one) +
         hn::IfThenElseZero(beats(a.both + a.second, all(0.5)), one);
}

/// Whether even the less probable of the two outweighs its negation.
HWY_INLINE auto both_likely(const Table& a) {
  return beats(a.both, a.neither + hn::Abs(a.first - a.second));
}

/// All three simplifications keep the true likelihood of each cell, and differ in its prior.
/// `shrink` is P(H or G) / (P(H) + P(G)).
template <Rank rank>
HWY_INLINE V verdict(const Table& before, const Table& after, const Table& likelihood, V shrink,
                     V evidence) {
  const V h = (before.both + before.first) * shrink;
  const V g = (before.both + before.second) * shrink;
  const V not_h = g + before.neither;
  const V not_g = h + before.neither;

  const V none = all(-0.0);  // unlike 0.0, it drops out of sums at compile time
  const Table mex1{none, before.first, before.second, before.both + before.neither};
  const Table mex1_after{none, after.first, after.second, mex1.neither * likelihood.neither};
  const Table mex2{none, h, g, before.neither};
  const Table mex2_after{none, h * likelihood.first, g * likelihood.second, after.neither};
  const Table ind{h * g, h * not_g, not_h * g, not_h * not_g};
  const Table ind_after = times(ind, likelihood);
  return choose<rank>(Reading::mex1, mex1, mex1_after, evidence) +
         choose<rank>(Reading::mex2, mex2, mex2_after, evidence) +
         choose<rank>(Reading::ind, ind, ind_after, evidence) +
         choose<rank>(Reading::truth, before, after, evidence) + count_likely(after) +
         hn::IfThenElseZero(both_likely(ind_after), all(1 << Verdict::kIndependentShift));
}

template <Rank rank>
void judge_by(const PairModels& models, std::int32_t* codes) {
  // The divisions get a pass of their own, so that the rest need not wait for them.
  alignas(64) std::array<PairModels::Lanes, 4> likelihoods;
  alignas(64) PairModels::Lanes shrink;
  for (std::size_t lane = 0; lane < PairModels::kSize; lane += hn::Lanes(Tag())) {
    const Table before = load(models.before, lane);
    const Table after = load(models.after, lane);
    const Table likelihood{after.both / before.both, after.first / before.first,
                           after.second / before.second, after.neither / before.neither};
    likelihood.store(likelihoods, lane);
    const V either = before.both + before.first + before.second;
    hn::Store(either / (either + before.both), Tag(), &shrink[lane]);
  }
  const hn::Rebind<std::int32_t, Tag> whole;
  for (std::size_t lane = 0; lane < PairModels::kSize; lane += hn::Lanes(Tag())) {
    const V code =
        verdict<rank>(load(models.before, lane), load(models.after, lane), load(likelihoods, lane),
                      load(shrink, lane), load(models.evidence, lane));
    hn::StoreU(hn::DemoteTo(whole, code), whole, codes + lane);
  }
}

void judge_lanes(const PairModels& models, Rank rank, std::int32_t* codes) {
  switch (rank) {
    case Rank::bayes_factor:
      return judge_by<Rank::bayes_factor>(models, codes);
    case Rank::likelihood:
      return judge_by<Rank::likelihood>(models, codes);
    case Rank::overlap:
      return judge_by<Rank::overlap>(models, codes);
    case Rank::product:
      return judge_by<Rank::product>(models, codes);
    default:
      return judge_by<Rank::posterior>(models, codes);
  }
}

}  // namespace
}  // namespace abduce::explain::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace abduce::explain {

std::array<std::int32_t, PairModels::kSize> judge(const PairModels& models, Rank rank) {
  std::array<std::int32_t, PairModels::kSize> codes;
  ABDUCE_WIDEST(judge_lanes)(models, rank, codes.data());
  return codes;
}

}  // namespace abduce::explain
#endif
