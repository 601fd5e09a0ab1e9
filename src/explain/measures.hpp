#pragma once

#include <array>
#include <span>
#include <vector>

#include "abduce/answer.hpp"
#include "base/weight.hpp"
#include "inference/engine.hpp"

namespace abduce::explain {

/// The weights of a proposition and of its negation. Each is summed on its own, since a
/// difference would lose its digits when the other is nearly everything.
struct Odds {
  /// For one entry of a table against the rest.
  static Odds of(std::span<const Weight> table, std::size_t entry);

  [[nodiscard]] double probability() const { return (yes / (yes + no)).value(); }

  Weight yes;
  Weight no;
};

/// `Odds::of` each entry against the rest of its table, laid out as the entries are.
std::vector<Odds> odds_of(const inference::Tables& tables);

/// a / b: infinite if only `b` is zero, undefined if both are.
Measure ratio(Weight a, Weight b);
/// ln(a / b), likewise.
Measure log_ratio(Weight a, Weight b);
/// P(e|h) / P(e|not h), from the odds of h before the evidence and with it.
Measure bayes_factor(Odds before, Odds after);
/// Fills in the prior, the posterior and each measure of `Rank`.
void measure(Odds before, Odds after, Hypothesis& hypothesis);
/// The measure that `rank` names.
Measure ranked_by(const Hypothesis& hypothesis, Rank rank);

/// The weights of both, only the first, only the second, and neither.
using CellWeights = std::array<Weight, 4>;

/// Every measure of competition, from two hypotheses' tables before the evidence and with it.
Pair competition(const CellWeights& before, const CellWeights& after);

}  // namespace abduce::explain
