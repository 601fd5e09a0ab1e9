#pragma once

#include <array>
#include <bit>
#include <charconv>
#include <cstdint>
#include <cstring>

namespace abduce::formats {

/// Reads the number at `first`, and gives its end, or `first` if there is none. `*last` must be
/// readable and no digit.
///
/// Tables are mostly short decimals, for which one division of exact doubles is correctly rounded
/// (Clinger 1990) and three times as fast as the general method.
[[gnu::always_inline]] inline const char* scan_number(const char* first, const char* last,
                                                      double& value) {
  static constexpr std::array<double, 16> kPowers{1,   1e1, 1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                                  1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15};
  const char* next = first;
  std::uint64_t digits = 0;
  const auto take_digits = [&] {
    const char* start = next;
    for (unsigned digit = 0; (digit = *next - unsigned{'0'}) < 10; ++next) {
      digits = digits * 10 + digit;
    }
    return next - start;
  };
  const auto whole = take_digits();
  std::ptrdiff_t decimals = 0;
  if (*next == '.') {
    const char* const point = ++next;
    // Four digits at a time, each in a byte of one word (after Lemire 2021).
    for (std::uint32_t word = 0; std::endian::native == std::endian::little && last - next >= 4;
         next += 4) {
      std::memcpy(&word, next, sizeof word);
      word ^= 0x30303030;
      if (((word | (word + 0x06060606)) & 0xF0F0F0F0) != 0) break;
      word = (word * 10 + (word >> 8U)) & 0x00FF00FF;
      digits = digits * 10000 + ((word * (1 + (100U << 16U))) >> 16U);
    }
    take_digits();
    decimals = next - point;
  }
  if (whole + decimals > 0 && whole + decimals < 16 && (*next | 0x20) != 'e') {
    value = static_cast<double>(static_cast<std::int64_t>(digits)) / kPowers[decimals];
    return next;
  }
  const auto [end, status] = std::from_chars(first + (*first == '+' ? 1 : 0), last, value);
  return status == std::errc{} ? end : first;
}

}  // namespace abduce::formats
