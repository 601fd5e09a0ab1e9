#pragma once

#include <cstddef>
#include <span>
#include <vector>

// A row of probabilities in which one entry moves, and the rest are scaled in proportion. Where the
// rest are all 0 they share evenly.
namespace abduce::diagnose {

std::vector<double> with_entry(std::span<const double> row, std::size_t entry, double value);

/// Turns each partial derivative into the derivative along that entry's move.
void turn_into_slopes(std::span<const double> row, std::span<double> derivatives);

/// The probability whose odds are `factor` times those of `value`.
inline double with_odds_times(double value, double factor) {
  return value * factor / (value * factor + (1 - value));
}

}  // namespace abduce::diagnose
