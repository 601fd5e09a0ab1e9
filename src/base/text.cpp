#include "base/text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <numeric>
#include <utility>

namespace abduce {
namespace {

/// Insertions, deletions, replacements and swaps of neighbours (optimal string alignment).
std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> older(b.size() + 1), old(b.size() + 1), row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (std::size_t i = 1; i <= a.size(); ++i) {
    older.swap(old);
    old.swap(row);
    row[0] = i;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      row[j] = std::min({old[j] + 1, row[j - 1] + 1, old[j - 1] + (a[i - 1] != b[j - 1] ? 1 : 0)});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
        row[j] = std::min(row[j], older[j - 2] + 1);
      }
    }
  }
  return row.back();
}

}  // namespace

std::size_t count_characters(std::string_view text) {
  return text.size() - std::ranges::count_if(text, continues_character);
}

std::string abbreviated(std::string text, std::size_t most_bytes) {
  if (text.size() <= most_bytes) return text;
  while (most_bytes > 0 && continues_character(text[most_bytes])) --most_bytes;
  text.resize(most_bytes);
  return text + "...";
}

std::string_view trim(std::string_view text) {
  constexpr std::string_view kNoBreakSpace = "\xC2\xA0";
  const auto blank = [](char c) { return c == ' ' || (c >= '\t' && c <= '\r'); };
  while (!text.empty() && (blank(text.front()) || text.starts_with(kNoBreakSpace))) {
    text.remove_prefix(blank(text.front()) ? 1 : 2);
  }
  while (!text.empty() && (blank(text.back()) || text.ends_with(kNoBreakSpace))) {
    text.remove_suffix(blank(text.back()) ? 1 : 2);
  }
  return text;
}

std::optional<double> parse_number(std::string_view text) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  double value = 0;
  const auto [end, status] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (status != std::errc{} || end != text.data() + text.size()) return std::nullopt;
  return value;
}

std::string listed(std::span<const std::string> items, std::string_view last_word,
                   std::size_t most) {
  const std::size_t shown = std::min(items.size(), most);
  std::string text;
  for (std::size_t i = 0; i < shown; ++i) {
    if (i > 0) text += i + 1 == items.size() ? fmt::format(" {} ", last_word) : ", ";
    text += items[i];
  }
  if (shown < items.size()) text += fmt::format(" {} {} more", last_word, items.size() - shown);
  return text;
}

std::string counted(std::size_t count, std::string_view noun, std::string_view plural) {
  if (count == 1) return fmt::format("1 {}", noun);
  return plural.empty() ? fmt::format("{} {}s", count, noun) : fmt::format("{} {}", count, plural);
}

std::vector<std::string> near_matches(std::string_view word,
                                      std::span<const std::string> candidates) {
  constexpr std::size_t kLongestWord = 200;
  if (word.size() > kLongestWord) return {};
  const std::string wanted = fold_case(word);
  const std::size_t reach = std::min<std::size_t>(3, (wanted.size() + 1) / 3);
  std::vector<std::pair<std::size_t, std::size_t>> near;  // distance, position
  for (std::size_t i = 0; i < candidates.size(); ++i) {
    const std::string name = fold_case(candidates[i]);
    const std::size_t gap =
        std::max(name.size(), wanted.size()) - std::min(name.size(), wanted.size());
    if (const std::size_t distance = gap <= reach ? edit_distance(wanted, name) : gap;
        distance <= reach) {
      near.emplace_back(distance, i);
    } else if (std::min(name.size(), wanted.size()) >= 3 &&
               (name.find(wanted) != std::string::npos || wanted.starts_with(name))) {
      near.emplace_back(reach + 1, i);
    }
  }
  std::ranges::sort(near);
  std::vector<std::string> matches;
  for (const auto& [distance, i] : near) {
    if (matches.size() < 3 && distance <= near[0].first + 1) matches.push_back(candidates[i]);
  }
  return matches;
}

std::string did_you_mean(std::string_view word, std::span<const std::string> candidates) {
  const std::vector<std::string> matches = near_matches(word, candidates);
  return matches.empty() ? "" : fmt::format("; did you mean {}?", listed(matches, "or"));
}

}  // namespace abduce
