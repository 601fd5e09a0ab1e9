#include "cli/command.hpp"

#include <fmt/core.h>

#include <charconv>
#include <cmath>

#include "abduce/error.hpp"
#include "base/text.hpp"
#include "report/names.hpp"

namespace abduce::cli {

double to_real(const std::string& text) {
  const std::optional<double> value = parse_number(trim(text));
  if (!value || std::isnan(*value)) throw UsageError(fmt::format("'{}' is not a number", text));
  return *value;
}

std::uint64_t to_count(const std::string& text, std::uint64_t most) {
  std::uint64_t count = 0;
  const auto [end, status] = std::from_chars(text.data(), text.data() + text.size(), count);
  if (status == std::errc{} && end == text.data() + text.size() && count <= most) return count;
  const double value = parse_number(trim(text)).value_or(-1);
  if (!(value >= 0) || value != std::floor(value)) {
    throw UsageError(fmt::format("'{}' is not a whole number of 0 or more", text));
  }
  if (value >= 0x1p64 || static_cast<std::uint64_t>(value) > most) {
    throw UsageError(fmt::format("{} is too large; the most is {}", text, most));
  }
  return static_cast<std::uint64_t>(value);
}

std::size_t to_choice(const std::string& text, const std::vector<std::string>& choices) {
  if (const auto position = report::find_choice(text, choices)) return *position;
  throw UsageError(fmt::format("'{}' is not one of {}", text, listed(choices, "or")));
}

Option& Command::flag(std::string names, bool& target, std::string help) {
  return options.emplace_back(Option{std::move(names), "", std::move(help),
                                     [&target](const std::string&) { target = true; }});
}

}  // namespace abduce::cli
