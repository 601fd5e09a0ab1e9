#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace abduce {

/// Whether a byte of UTF-8 is not the first of its character.
inline bool continues_character(char byte) { return (byte & 0xC0) == 0x80; }
std::size_t count_characters(std::string_view text);
/// A longer text is cut between two characters, and ends in "...".
std::string abbreviated(std::string text, std::size_t most_bytes);

/// Without white space, non-breaking spaces included, at either end.
std::string_view trim(std::string_view text);
/// In lower case, accented and non-Latin letters too, for comparing names.
std::string fold_case(std::string_view text);
/// The number that the whole of `text` spells, whatever the locale.
std::optional<double> parse_number(std::string_view text);

/// "a", "a and b", "a, b and c"; past `most` items, "a, b and 7 more".
std::string listed(std::span<const std::string> items, std::string_view last_word = "and",
                   std::size_t most = 30);
/// "1 state", "2 states". Give `plural` where an added s is wrong.
std::string counted(std::size_t count, std::string_view noun, std::string_view plural = {});

/// Up to three candidates that `word` may be a misspelling of, the nearest first.
std::vector<std::string> near_matches(std::string_view word,
                                      std::span<const std::string> candidates);
/// "; did you mean a or b?", or nothing if no candidate is near.
std::string did_you_mean(std::string_view word, std::span<const std::string> candidates);

}  // namespace abduce
