#include "report/csv.hpp"

#include <algorithm>
#include <cmath>

#include "base/text.hpp"
#include "report/numbers.hpp"

namespace abduce::report {
namespace {

bool is_formula(std::string_view text) {
  const std::string_view start = trim(text);
  if (start.empty() || std::string_view("=+-@").find(start.front()) == start.npos) return false;
  const std::optional<double> value = parse_number(start);
  return !value || !std::isfinite(*value);
}

}  // namespace

std::string csv_field(std::string_view text) {
  // Semicolons and tabs too, as some spreadsheets split at those.
  const bool quoted = std::ranges::any_of(text, [](char c) {
    return c == ',' || c == '"' || c == '\n' || c == '\r' || c == ';' || c == '\t';
  });
  std::string field = quoted ? "\"" : "";
  if (is_formula(text)) field += '\'';
  if (!quoted) return field.append(text);
  for (const char c : text) field.append(c == '"' ? 2 : 1, c);
  return field + '"';
}

std::string csv_number(std::optional<double> value) { return value ? full_precision(*value) : ""; }

std::string csv_line(std::initializer_list<std::string_view> fields) {
  std::string line;
  for (const std::string_view field : fields) line.append(field) += ',';
  line.back() = '\n';
  return line;
}

}  // namespace abduce::report
