#include "inference/sampling/draws.hpp"

#include <cstring>

#include "inference/vectors.hpp"

namespace abduce::inference {

double sum_of(const PerDraw<double>& numbers) { return dot(numbers, kOnes.data()); }

bool Draws::rescale() {
  const double sum = sum_of(weights);
  if (sum > 0 && (sum < 1e-10 || sum > 1e10)) {
    for (double& weight : weights) weight /= sum;
    scale *= sum;
  }
  return sum > 0;
}

double Draws::find_exceptions(std::size_t node) {
  const DrawnStates& drawn = states[node];
  Exceptions& odd = exceptions_[node];
  odd.usual = drawn[0] == drawn[kDraws - 1] ? drawn[0] : drawn[kDraws / 2];
  std::uint32_t count = 0;
  const std::uint64_t four = odd.usual * std::uint64_t{0x0001000100010001};
  for (std::size_t i = 0; i < kDraws; ++i) {
    if (i % 4 == 0 && std::memcmp(&drawn[i], &four, sizeof four) == 0) {
      i += 3;
      continue;
    }
    odd.listed[count] = static_cast<std::uint8_t>(i);
    count += drawn[i] != odd.usual ? 1 : 0;
  }
  odd.count = count;
  known_[node] = 1;
  return 0.7;
}

PerDraw<std::uint32_t> positions_in(std::span<const std::uint32_t> scope,
                                    std::span<const std::uint32_t> sizes,
                                    std::span<const DrawnStates> states) {
  PerDraw<std::uint32_t> positions{};
  for (const std::uint32_t node : scope) {
    const DrawnStates& drawn = states[node];
    if (const std::uint32_t size = sizes[node]; size == 2) {
      for (std::size_t i = 0; i < kDraws; ++i) positions[i] = 2 * positions[i] + drawn[i];
    } else {
      for (std::size_t i = 0; i < kDraws; ++i) positions[i] = size * positions[i] + drawn[i];
    }
  }
  return positions;
}

}  // namespace abduce::inference
