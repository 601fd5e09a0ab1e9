#include "cases/cells.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <optional>

#include "base/text.hpp"
#include "explain/findings.hpp"

namespace abduce::cases {
namespace {

/// `1,5` as `1.5`; but `1,000` may be a thousand.
std::string with_decimal_point(std::string_view cell) {
  std::string text(cell);
  const std::size_t comma = text.find(',');
  if (comma != text.npos && (text.size() - comma != 4 || text.starts_with("0,"))) text[comma] = '.';
  return text;
}

}  // namespace

bool is_missing(std::string_view cell) {
  constexpr std::array<std::string_view, 9> kMarks{"",    "na",   "n/a", "#n/a", "<na>",
                                                   "nan", "null", "?",   "*"};
  return std::ranges::find(kMarks, fold_case(trim(cell))) != kMarks.end();
}

CellReader::CellReader(const Network& network, VariableId variable)
    : network_(&network), variable_(variable), states_(network.variable(variable).states) {}

std::vector<std::size_t> CellReader::states_meant(std::string_view cell) const {
  std::vector<std::size_t> states = states_.find(cell);
  if (!states.empty()) return states;
  const Variable& variable = network_->variable(variable_);
  const std::string text = with_decimal_point(cell);
  const std::optional<double> number = parse_number(text);
  if (const std::optional<State> yes = explain::affirmative_state(variable)) {
    // Where "yes" is the first state, 0 could be its position as well as "no".
    const std::string word = fold_case(cell);
    if (word == "true" || word == "yes" || (number == 1.0 && yes == 1)) return {*yes};
    if (word == "false" || word == "no" || (number == 0.0 && yes == 1)) return {1 - *yes};
  }
  if (const auto state = number ? explain::find_state(variable, text) : std::nullopt)
    return {*state};
  return {};
}

Reading CellReader::read(std::string_view cell) const {
  cell = trim(cell);
  const std::string& name = network_->variable(variable_).name;
  const std::vector<std::size_t> states = states_meant(cell);
  if (states.size() == 1) return {static_cast<Code>(states[0])};
  if (states.size() > 1) {
    return {
        kBad, {}, fmt::format("'{}' could be {}'s state {}", cell, name, states_.either(states))};
  }
  if (is_missing(cell)) return {};
  const bool has_operator = cell.starts_with("!=") || cell.starts_with('~');
  if (!has_operator && cell.find('|') == cell.npos) {
    return {kBad,
            {},
            fmt::format("{} has no state '{}'; its states are {}", name, cell,
                        listed(states_.names()))};
  }
  try {
    const Finding finding(fmt::format("{}{}{}", name, has_operator ? "" : "=", cell));
    return {kSoft, explain::resolve(*network_, finding)};
  } catch (const Error& error) {
    return {kBad, {}, error.what()};
  }
}

}  // namespace abduce::cases
