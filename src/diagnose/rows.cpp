#include "diagnose/rows.hpp"

#include <algorithm>
#include <cmath>

namespace abduce::diagnose {

std::vector<double> with_entry(std::span<const double> row, std::size_t entry, double value) {
  double rest = 0;
  for (std::size_t i = 0; i < row.size(); ++i) rest += i == entry ? 0 : row[i];
  std::vector<double> moved(row.size());
  for (std::size_t i = 0; i < row.size(); ++i) {
    const double share = rest > 0 ? row[i] / rest : 1 / static_cast<double>(row.size() - 1);
    moved[i] = i == entry ? value : share * (1 - value);
  }
  return moved;
}

void turn_into_slopes(std::span<const double> row, std::span<double> derivatives) {
  if (row.size() == 1) derivatives[0] = 0;
  if (std::ranges::all_of(derivatives, [](double each) { return each == 0; })) return;
  // The sums over the rest come from a subtraction, except for the greatest entry, where that
  // would lose their digits.
  const auto greatest = static_cast<std::size_t>(std::ranges::max_element(row) - row.begin());
  double rest = 0;
  double weighted = 0;
  double plain = 0;
  for (std::size_t i = 0; i < row.size(); ++i) {
    if (i == greatest) continue;
    rest += row[i];
    weighted += row[i] * derivatives[i];
    plain += derivatives[i];
  }
  const double of_greatest = row[greatest] * derivatives[greatest];
  for (std::size_t i = 0; i < row.size(); ++i) {
    const double mean = i != greatest ? (weighted - row[i] * derivatives[i] + of_greatest) /
                                            (rest - row[i] + row[greatest])
                        : rest > 0 ? weighted / rest
                                   : plain / static_cast<double>(row.size() - 1);
    constexpr double kRounding = 1e-14;
    const double slope = derivatives[i] - mean;
    derivatives[i] = std::abs(slope) > kRounding * mean ? slope : 0;
  }
}

}  // namespace abduce::diagnose
