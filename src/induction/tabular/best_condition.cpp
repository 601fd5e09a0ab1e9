#include "induction/tabular/best_condition.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

namespace abduce::induction {
namespace {

/// Of each kind of row, times its weight, the most that a histogram counts. More would seldom
/// change which test is best, and rules are judged on all the rows.
constexpr std::size_t kRowsCounted = 800;
/// The same for the rows among which a threshold is placed.
constexpr std::size_t kRowsScanned = 400;
/// How much of its own length a test must gain. Less than all, since a later test may complete it.
constexpr double kShareOfLength = 0.6;
constexpr double kNoThreshold = std::numeric_limits<double>::infinity();

}  // namespace

std::vector<Condition> ConditionFinder::best(const Bits& covered,
                                             std::span<const PricedRows> prices, std::size_t most) {
  fill_histogram(covered, prices);
  if (total_.positive <= 0 || total_.negative <= 0) return {};
  surprise_ = std::log2(total_.sum() / total_.positive);
  std::vector<Choice> choices;
  for (std::uint32_t feature = 0; feature < index_.entries().size(); ++feature) {
    const double to_beat = choices.size() < most ? 1e-4 : choices.back().merit;
    Choice choice{to_beat};
    if (index_.entries()[feature].is_numeric()) {
      choose_threshold(feature, choice);
    } else {
      choose_categories(feature, choice);
    }
    if (choice.merit <= to_beat) continue;
    choice.condition.feature = feature;
    choices.insert(std::ranges::upper_bound(choices, choice.merit, std::greater{}, &Choice::merit),
                   choice);
    if (choices.size() > most) choices.pop_back();
  }
  std::vector<Condition> conditions;
  for (Choice& choice : choices) {
    if (choice.condition.kind != Condition::Kind::among) place_threshold(choice, covered, prices);
    conditions.push_back(index_.completed(choice.condition));
  }
  return conditions;
}

void ConditionFinder::fill_histogram(const Bits& covered, std::span<const PricedRows> prices) {
  if (offsets_.empty()) {
    for (const auto& entry : index_.entries()) offsets_.push_back(entry.first_bin);
  }
  histogram_.assign(index_.total_bins(), {});
  total_ = {};
  const std::size_t features = offsets_.size();
  for (const PricedRows& priced : prices) {
    const std::size_t rows = count_common(covered, priced.rows);
    // Whole words are taken or passed over, so that the time goes with the rows counted.
    const std::size_t stride = 1 + rows / static_cast<std::size_t>(priced.weight * kRowsCounted);
    counted_.clear();
    for (std::size_t word = 0, wait = 1; rows > 0 && word < covered.size(); ++word) {
      const std::uint64_t members = covered[word] & priced.rows[word];
      if (members == 0 || --wait > 0) continue;
      wait = stride;
      for_each_bit(members,
                   [&](unsigned bit) { counted_.push_back(index_.bins_of(word * 64 + bit)); });
    }
    if (counted_.empty()) continue;
    const auto weight = static_cast<float>(priced.weight * static_cast<double>(rows) /
                                           static_cast<double>(counted_.size()));
    const Weights each = priced.positive ? Weights{weight, 0} : Weights{0, weight};
    // Whole numbers add up faster than weights, as the same few bins are hit again and again.
    counts_.assign(histogram_.size(), 0);
    std::uint32_t* counts = counts_.data();
    const std::size_t* offsets = offsets_.data();
    for (const std::uint8_t* bins : counted_) {
      for (std::size_t i = 0; i < features; ++i) ++counts[offsets[i] + bins[i]];
    }
    for (std::size_t bin = 0; bin < counts_.size(); ++bin) {
      histogram_[bin] += each * static_cast<float>(counts[bin]);
    }
    total_ += each * static_cast<float>(counted_.size());
  }
}

double ConditionFinder::gain(Weights kept, double to_beat) const {
  // log2(1 + x) is at least x for x up to 1, which saves most logarithms.
  const float least_surprise = std::min(1.0F, kept.negative / kept.positive);
  if (kept.positive <= 0 || kept.positive * (surprise_ - least_surprise) <= to_beat) return 0;
  return kept.positive * (surprise_ - std::log2(kept.sum() / kept.positive));
}

void ConditionFinder::choose_threshold(std::uint32_t feature, Choice& choice) const {
  const FeatureIndex::Entry& entry = index_.entries()[feature];
  const Weights* bins = histogram_.data() + entry.first_bin;
  const Weights blanks = bins[entry.bins];
  const double cost = kShareOfLength * index_.bits_for(feature, 1);
  const auto offer = [&](Weights kept, Condition::Kind kind, bool blank, std::size_t cut) {
    const double merit = gain(kept, choice.merit + cost) - cost;
    if (merit <= choice.merit) return;
    choice.merit = merit;
    choice.cut = cut;
    choice.condition.kind = kind;
    choice.condition.blank = blank;
  };
  const Weights numbers = total_ - blanks;
  Weights below;
  for (std::size_t cut = 0; cut < entry.bins; below += bins[cut++]) {
    if (cut > 0 && bins[cut - 1].sum() == 0) continue;
    offer(below, Condition::Kind::at_most, false, cut);
    offer(numbers - below, Condition::Kind::above, false, cut);
    if (blanks.positive == 0) continue;
    offer(below + blanks, Condition::Kind::at_most, true, cut);
    offer(total_ - below, Condition::Kind::above, true, cut);
  }
}

// For two classes, the best subset is a prefix of the categories in order of their share of
// positives (Breiman et al., "Classification and Regression Trees", 1984).
void ConditionFinder::choose_categories(std::uint32_t feature, Choice& choice) {
  const FeatureIndex::Entry& entry = index_.entries()[feature];
  const Weights* bins = histogram_.data() + entry.first_bin;
  const std::size_t all = entry.bins + (entry.has_blanks ? 1 : 0);
  const float share = total_.positive / total_.sum();
  order_.clear();
  for (std::uint32_t bin = 0; bin < all; ++bin) {
    if (bins[bin].sum() == 0) continue;
    order_.emplace_back(-(bins[bin].positive + share) / (bins[bin].sum() + 1), bin);
  }
  std::ranges::sort(order_);
  // Categories that no row here has go to whichever side is then shorter to state.
  const std::size_t unseen = all - order_.size();
  std::size_t chosen = 0;
  Weights kept;
  for (std::size_t size = 1; size < order_.size(); ++size) {
    kept += bins[order_[size - 1].second];
    const double cost =
        kShareOfLength * index_.bits_for(feature, 2 * size > order_.size() ? size + unseen : size);
    const double merit = gain(kept, choice.merit + cost) - cost;
    if (merit <= choice.merit) continue;
    choice.merit = merit;
    chosen = size;
  }
  if (chosen == 0) return;
  std::bitset<kMostBins>& categories = choice.condition.categories;
  for (std::size_t bin = 0; bin < all; ++bin) categories[bin] = 2 * chosen > order_.size();
  for (std::size_t i = 0; i < order_.size(); ++i) categories[order_[i].second] = i < chosen;
  choice.condition.blank = categories[entry.bins];
  categories[entry.bins] = false;
}

void ConditionFinder::place_threshold(Choice& choice, const Bits& covered,
                                      std::span<const PricedRows> prices) const {
  Condition& condition = choice.condition;
  condition.threshold = -kNoThreshold;
  if (choice.cut == 0) return;
  const FeatureIndex::Entry& entry = index_.entries()[condition.feature];
  const std::vector<double>& values = entry.feature->values;
  const Weights* bins = histogram_.data() + entry.first_bin;
  std::size_t last = choice.cut;
  while (last + 1 < entry.bins && bins[last].sum() == 0) ++last;
  const double edge = values[entry.sorted[entry.starts[choice.cut] - 1]];
  condition.threshold = std::midpoint(edge, values[entry.sorted[entry.starts[last]]]);
  if (entry.distinct == entry.bins) return;

  // The histogram may be of a sample, so the rows scanned only share out its weights.
  const Weights near = std::accumulate(bins + choice.cut - 1, bins + last + 1, Weights{});
  const auto stride = 1 + static_cast<std::size_t>(near.sum()) / kRowsScanned;
  std::vector<std::pair<double, Weights>> points;
  Weights scanned;
  // Whether a row is covered cannot be foreseen, so they are picked out without a branch.
  thread_local std::vector<std::uint32_t> rows;
  rows.resize((entry.starts[last + 1] - entry.starts[choice.cut - 1]) / stride + 1);
  std::size_t found = 0;
  for (std::size_t i = entry.starts[choice.cut - 1]; i < entry.starts[last + 1]; i += stride) {
    rows[found] = entry.sorted[i];
    found += has(covered, entry.sorted[i]) ? 1 : 0;
  }
  points.reserve(found);
  for (const std::uint32_t row : std::span(rows).first(found)) {
    Weights own;
    for (const PricedRows& priced : prices) {
      (priced.positive ? own.positive : own.negative) +=
          static_cast<float>(priced.weight) * static_cast<float>(has(priced.rows, row));
    }
    if (own.sum() > 0) scanned += points.emplace_back(values[row], own).second;
  }
  const Weights scale{scanned.positive > 0 ? near.positive / scanned.positive : 0,
                      scanned.negative > 0 ? near.negative / scanned.negative : 0};
  const Weights blanks = bins[entry.bins];
  Weights below = std::accumulate(bins, bins + choice.cut - 1, Weights{});
  double best = 0;
  for (std::size_t i = 0; i + 1 < points.size(); ++i) {
    const auto& [value, own] = points[i];
    below += {own.positive * scale.positive, own.negative * scale.negative};
    if (value == points[i + 1].first) continue;
    Weights kept = condition.kind == Condition::Kind::at_most ? below : total_ - blanks - below;
    if (condition.blank) kept += blanks;
    kept.negative = std::max(0.0F, kept.negative);
    if (const double gained = gain(kept, best); gained > best) {
      best = gained;
      condition.threshold = std::midpoint(value, points[i + 1].first);
    }
  }
}

}  // namespace abduce::induction
