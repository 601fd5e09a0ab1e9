#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "induction/tabular/feature_index.hpp"

namespace abduce::induction {

/// Rows that count for a rule which covers them, or against it.
struct PricedRows {
  Bits rows;
  bool positive = true;
  /// What one row counts for, up to 1.
  double weight = 1;
};

/// Finds the test that best narrows a rule, from one histogram of the rows that it covers.
/// For one thread.
class ConditionFinder {
 public:
  explicit ConditionFinder(const FeatureIndex& index) : index_(index) {}

  /// Of the features, the `most` whose best tests have the greatest information gain (Quinlan's
  /// FOIL, 1990) beyond their own length, the best first. A test that gains no more is left out.
  std::vector<Condition> best(const Bits& covered, std::span<const PricedRows> prices,
                              std::size_t most);

 private:
  struct Weights {
    float positive = 0;
    float negative = 0;

    Weights& operator+=(Weights more) {
      positive += more.positive;
      negative += more.negative;
      return *this;
    }
    friend Weights operator+(Weights a, Weights b) { return a += b; }
    friend Weights operator*(Weights a, float times) {
      return {a.positive * times, a.negative * times};
    }
    friend Weights operator-(Weights a, Weights b) {
      return {a.positive - b.positive, a.negative - b.negative};
    }
    [[nodiscard]] float sum() const { return positive + negative; }
  };
  struct Choice {
    double merit = 0;
    Condition condition;
    /// Of numbers: the first bin above the threshold.
    std::size_t cut = 0;
  };

  void fill_histogram(const Bits& covered, std::span<const PricedRows> prices);
  /// The gain of keeping these rows, or 0 if it is surely no more than `to_beat`.
  [[nodiscard]] double gain(Weights kept, double to_beat) const;
  void choose_threshold(std::uint32_t feature, Choice& choice) const;
  void choose_categories(std::uint32_t feature, Choice& choice);
  void place_threshold(Choice& choice, const Bits& covered,
                       std::span<const PricedRows> prices) const;

  const FeatureIndex& index_;
  std::vector<Weights> histogram_;
  std::vector<std::size_t> offsets_;
  /// Of one kind of row, by bin.
  std::vector<std::uint32_t> counts_;
  /// The bins of each row that is being counted.
  std::vector<const std::uint8_t*> counted_;
  std::vector<std::pair<float, std::uint32_t>> order_;
  Weights total_;
  /// Of a positive row, before the test.
  float surprise_ = 0;
};

}  // namespace abduce::induction
