#include "explain/measures.hpp"

#include <cmath>
#include <limits>

namespace abduce::explain {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();

/// Weights are sums of products of non-negative numbers, so their relative error stays near the
/// machine's epsilon. A log ratio below this is rounding, and must not be called a dependence.
constexpr double kRounding = 1e-12;

double without_rounding(double log) { return std::abs(log) < kRounding ? 0 : log; }

Measure difference(Measure a, Measure b) {
  if (!a || !b || std::isnan(*a - *b)) return std::nullopt;
  return without_rounding(*a - *b);
}

/// ln(b1/a1) and ln(b2/a2), where a1 = P(H|G), b1 = P(H|not G), and likewise for G given H.
std::optional<std::array<double, 2>> disconfirmations(const CellWeights& cells) {
  const auto [both, first, second, neither] = cells;
  const Measure one = log_ratio(first * (both + second), both * (first + neither));
  const Measure two = log_ratio(second * (both + first), both * (second + neither));
  if (!one || !two) return std::nullopt;
  // The odds ratio decides independence: it keeps its digits when a1 and b1 are both near 1.
  if (log_ratio(first * second, both * neither) == 0.0) return {{0, 0}};
  return {{*one, *two}};
}

Cells normalised(const CellWeights& cells) {
  const Weight total = cells[0] + cells[1] + cells[2] + cells[3];
  Cells shares{};
  for (std::size_t i = 0; i < shares.size(); ++i) shares[i] = ratio(cells[i], total).value_or(0);
  return shares;
}

}  // namespace

Odds Odds::of(std::span<const Weight> table, std::size_t entry) {
  Odds odds{table[entry], {}};
  for (std::size_t i = 0; i < table.size(); ++i) {
    if (i != entry) odds.no += table[i];
  }
  return odds;
}

std::vector<Odds> odds_of(const inference::Tables& tables) {
  std::vector<Odds> odds(tables.entries.size());
  for (std::size_t table = 0; table + 1 < tables.starts.size(); ++table) {
    const std::span<const Weight> entries = tables[table];
    Odds* const own = odds.data() + tables.starts[table];
    Weight earlier, later;
    for (std::size_t i = 0; i < entries.size(); earlier += entries[i++])
      own[i] = {entries[i], earlier};
    for (std::size_t i = entries.size(); i-- > 0; later += entries[i]) own[i].no += later;
  }
  return odds;
}

Measure ratio(Weight a, Weight b) {
  if (!b.is_zero()) return (a / b).value();
  return a.is_zero() ? Measure{} : kInfinity;
}

Measure log_ratio(Weight a, Weight b) {
  return b.is_zero() ? ratio(a, b) : without_rounding((a / b).log());
}

Measure bayes_factor(Odds before, Odds after) {
  const Measure factor = ratio(after.yes * before.no, after.no * before.yes);
  return factor && std::abs(*factor - 1) < kRounding ? 1 : factor;
}

void measure(Odds before, Odds after, Hypothesis& hypothesis) {
  hypothesis.prior = before.probability();
  hypothesis.posterior = after.probability();
  hypothesis.bayes_factor = bayes_factor(before, after);
  hypothesis.likelihood = ratio(after.yes, before.yes);
  hypothesis.overlap = ratio(after.yes, before.yes + after.no);
  hypothesis.product = ratio(after.yes * after.yes, before.yes * (after.yes + after.no));
}

Measure ranked_by(const Hypothesis& hypothesis, Rank rank) {
  switch (rank) {
    case Rank::bayes_factor:
      return hypothesis.bayes_factor;
    case Rank::likelihood:
      return hypothesis.likelihood;
    case Rank::overlap:
      return hypothesis.overlap;
    case Rank::product:
      return hypothesis.product;
    default:
      return hypothesis.posterior;
  }
}

Pair competition(const CellWeights& before, const CellWeights& after) {
  Pair pair{.before = normalised(before), .after = normalised(after)};
  if (const auto logs = disconfirmations(after)) {
    const auto [one, two] = *logs;
    pair.log_degree = (one + two) / 2;  // Glass (2)
    // Glass (4), since (b - a) / (b + a) is tanh(ln(b / a) / 2).
    pair.degree = (std::tanh(one / 2) + std::tanh(two / 2)) / 2;
  }
  if (const auto logs = disconfirmations(before)) pair.direct = ((*logs)[0] + (*logs)[1]) / 2;
  pair.indirect = difference(pair.log_degree, pair.direct);  // Glass, footnote 4
  return pair;
}

}  // namespace abduce::explain
