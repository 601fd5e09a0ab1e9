#pragma once

#include <Random123/philox.h>

#include <array>
#include <cstdint>

namespace abduce::explain {

/// The fewest in which the generator's authors know of no statistical flaw.
constexpr unsigned kPhiloxRounds = 8;

/// 128 random bits that depend only on their arguments (Philox; Salmon et al. 2011), so that no
/// result depends on which thread draws them.
inline std::array<std::uint32_t, 4> random_bits(std::uint64_t seed, std::uint64_t stream,
                                                std::uint32_t index) {
  const auto low = [](std::uint64_t word) { return static_cast<std::uint32_t>(word); };
  const philox4x32_ctr_t counter{{index, low(stream), low(stream >> 32), 0}};
  const philox4x32_key_t key{{low(seed), low(seed >> 32)}};
  const philox4x32_ctr_t bits = philox4x32_R(kPhiloxRounds, counter, key);
  return {bits.v[0], bits.v[1], bits.v[2], bits.v[3]};
}

/// Uniform on [0, 1).
inline double random_share(std::uint64_t seed, std::uint64_t stream, std::uint32_t index) {
  const auto bits = random_bits(seed, stream, index);
  return static_cast<double>((std::uint64_t{bits[0]} << 21) | (bits[1] >> 11)) * 0x1p-53;
}

}  // namespace abduce::explain
