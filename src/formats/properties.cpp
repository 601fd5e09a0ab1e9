#include "formats/properties.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <optional>
#include <unordered_map>
#include <unordered_set>

#include "base/encoding.hpp"
#include "base/text.hpp"

namespace abduce::formats {
namespace {

constexpr std::string_view kOurPrefix = "abduce_";
/// In the order of `Role`.
constexpr std::array<std::string_view, 4> kRoleWords{"none", "fault", "test", "context"};

bool is_ascii_letter(char c) { return (c | 0x20) >= 'a' && (c | 0x20) <= 'z'; }
bool is_letter_or_digit(char c) { return is_ascii_letter(c) || (c >= '0' && c <= '9'); }

/// With `%` and two hex digits for each byte that some reader would trip over. pgmpy looks for
/// NET's keywords inside quotes too.
std::string percent_encoded(std::string_view text) {
  std::string safe;
  // Readers trim what is blank at either end.
  const std::string_view kept = trim(text);
  const std::size_t first = kept.empty() ? text.size() : kept.data() - text.data();
  for (std::size_t i = 0; i < text.size(); ++i) {
    const auto byte = static_cast<unsigned char>(text[i]);
    const std::string_view rest = text.substr(i);
    const bool trimmed = i < first || i >= first + kept.size();
    if (byte < ' ' || byte == 0x7F || trimmed || rest.starts_with("node ") ||
        rest.starts_with("potential (") || rest.starts_with("potential(") ||
        rest.starts_with("//") || rest.starts_with("/*") ||
        std::string_view("\"\\;{}%=").find(text[i]) != std::string_view::npos) {
      safe += fmt::format("%{:02X}", byte);
    } else {
      safe += text[i];
    }
  }
  return safe;
}

std::string percent_decoded(std::string_view text) {
  std::string plain;
  for (std::size_t i = 0; i < text.size(); ++i) {
    unsigned char byte = 0;
    const char* digits = text.data() + i + 1;
    const bool coded = text[i] == '%' && i + 2 < text.size() &&
                       std::from_chars(digits, digits + 2, byte, 16).ptr == digits + 2 && byte != 0;
    plain += coded ? static_cast<char>(byte) : text[i];
    if (coded) i += 2;
  }
  return plain;
}

/// Names that `takes` accepts stay; the others become identifiers that differ from all the rest.
std::vector<std::string> distinct_names(std::vector<std::string> names,
                                        bool (*takes)(std::string_view)) {
  if (std::ranges::all_of(names, takes)) return names;
  std::unordered_set<std::string> used;
  for (const std::string& name : names) {
    if (takes(name)) used.insert(fold_case(name));
  }
  std::unordered_map<std::string, std::size_t> last_suffix;
  for (std::string& name : names) {
    if (takes(name)) continue;
    const std::string stem = name = identifier_for(name);
    while (!takes(name) || !used.insert(fold_case(name)).second) {
      name = fmt::format("{}_{}", stem, ++last_suffix[stem]);
    }
  }
  return names;
}

/// Whether `distinct_names` may have made `written` of `name`.
bool may_stand_for(std::string_view written, std::string_view name) {
  const std::string stem = identifier_for(name);
  return written == stem ||
         (written.starts_with(stem + '_') &&
          written.find_first_not_of("0123456789", stem.size() + 1) == std::string_view::npos);
}

std::string interval_property(const Interval& interval) {
  return fmt::format("{}{}, {}{}", interval.holds_low ? '[' : '(', interval.low, interval.high,
                     interval.holds_high ? ']' : ')');
}

std::optional<Interval> interval_in_property(std::string_view text) {
  const std::size_t comma = text.find(',');
  if (comma == 0 || comma >= text.size() - 1) return std::nullopt;
  const auto low = parse_number(trim(text.substr(1, comma - 1)));
  const auto high = parse_number(trim(text.substr(comma + 1, text.size() - comma - 2)));
  if (!low || !high || !(*low <= *high)) return std::nullopt;
  return Interval{*low, *high, text.front() == '[', text.back() == ']'};
}

/// False if the value makes no sense.
bool apply_to_variable(std::string_view key, const std::string& value, Variable& variable) {
  if (key == "name" && may_stand_for(variable.name, value)) variable.name = value;
  if (key == "title") variable.title = value;
  if (key == "fitted") variable.fitted = value == "true";
  if (key == "role") {
    const auto* word = std::ranges::find(kRoleWords, value);
    if (word == kRoleWords.end()) return false;
    variable.role = static_cast<Role>(word - kRoleWords.begin());
  }
  if (key == "cost" || key == "repair") {
    const auto amount = parse_number(value);
    if (!amount || !(*amount >= 0) || std::isinf(*amount)) return false;
    (key == "cost" ? variable.cost : variable.repair) = amount;
  }
  return true;
}

/// Likewise.
bool apply_to_state(std::string_view key, State state, const std::string& value,
                    Variable& variable) {
  if (key == "name" && may_stand_for(variable.states[state], value)) variable.states[state] = value;
  if (key == "normal") variable.normal = state;
  if (key == "fault" && std::ranges::count(variable.faults, state) == 0) {
    variable.faults.insert(std::ranges::lower_bound(variable.faults, state), state);
  }
  if (key == "title") {
    variable.state_titles.resize(variable.states.size());
    variable.state_titles[state] = value;
  }
  if (key == "interval") {
    const auto interval = interval_in_property(value);
    if (!interval) return false;
    variable.intervals.resize(variable.states.size(), {1, 0});
    variable.intervals[state] = *interval;
  }
  return true;
}

}  // namespace

bool is_identifier(std::string_view name) {
  return !name.empty() && is_ascii_letter(name[0]) &&
         std::ranges::all_of(name, [](char c) { return is_letter_or_digit(c) || c == '_'; });
}

std::string identifier_for(std::string_view name) {
  const std::string plain = without_accents(name);
  std::string made;
  const auto part = [&] {
    if (!made.empty() && !made.ends_with('_')) made += '_';
  };
  for (std::size_t i = 0; i < plain.size(); ++i) {
    const char c = plain[i];
    const bool is_sign = c == '-' && (i == 0 || !is_letter_or_digit(plain[i - 1])) &&
                         i + 1 < plain.size() && is_letter_or_digit(plain[i + 1]);
    if (is_letter_or_digit(c)) {
      made += c;
      continue;
    }
    part();
    if (c == '<' || c == '>') made += c == '<' ? "below_" : "above_";
    if (c == '+' || is_sign) made += c == '+' ? "plus_" : "minus_";
  }
  if (made.ends_with('_')) made.pop_back();
  return made.empty() || !is_ascii_letter(made[0]) ? 'x' + made : made;
}

bool is_safe_text(std::string_view text) { return percent_encoded(text) == text; }

std::vector<Variable> respelled(const std::vector<Variable>& variables, const NameRules& rules) {
  std::vector<std::string> names;
  names.reserve(variables.size());
  for (const Variable& variable : variables) names.push_back(variable.name);
  names = distinct_names(std::move(names), rules.takes_variable);
  std::vector<Variable> written;
  written.reserve(variables.size());
  for (std::size_t i = 0; i < variables.size(); ++i) {
    written.push_back({.name = std::move(names[i]),
                       .states = distinct_names(variables[i].states, rules.takes_state)});
  }
  return written;
}

std::vector<Property> properties_of(const Variable& variable, const Variable& written) {
  std::vector<Property> properties;
  const auto add = [&](std::string_view key, std::string value) {
    properties.emplace_back(fmt::format("{}{}", kOurPrefix, key), std::move(value));
  };
  if (variable.name != written.name) add("name", percent_encoded(variable.name));
  if (variable.title != written.title) add("title", percent_encoded(variable.title));
  if (variable.role != written.role) {
    add("role", std::string(kRoleWords[static_cast<std::size_t>(variable.role)]));
  }
  if (variable.cost && !written.cost) add("cost", fmt::format("{}", *variable.cost));
  if (variable.repair) add("repair", fmt::format("{}", *variable.repair));
  if (variable.fitted) add("fitted", "true");
  for (State state = 0; state < variable.states.size(); ++state) {
    // Keys must differ, so each ends in the state's number; but it is the name that counts, since
    // another tool may reorder the states.
    const auto add_of_state = [&](std::string_view key, std::string_view value) {
      add(fmt::format("state_{}_{}", key, state),
          fmt::format("{}: {}", identifier_for(written.states[state]), percent_encoded(value)));
    };
    if (variable.states[state] != written.states[state])
      add_of_state("name", variable.states[state]);
    if (!variable.state_titles.empty() && !variable.state_titles[state].empty()) {
      add_of_state("title", variable.state_titles[state]);
    }
    if (variable.normal == state) add_of_state("normal", "true");
    if (std::ranges::count(variable.faults, state) > std::ranges::count(written.faults, state)) {
      add_of_state("fault", "true");
    }
    if (variable.intervals != written.intervals) {
      add_of_state("interval", interval_property(variable.intervals[state]));
    }
  }
  return properties;
}

bool is_our_property(std::string_view key) { return key.starts_with(kOurPrefix); }

std::string apply_properties(const std::vector<Property>& properties, Variable& variable) {
  std::vector<std::string> written;
  written.reserve(variable.states.size());
  for (const std::string& state : variable.states) written.push_back(identifier_for(state));
  for (const auto& [whole_key, text] : properties) {
    std::string_view key = std::string_view(whole_key).substr(kOurPrefix.size());
    bool sound = true;
    if (!key.starts_with("state_")) {
      sound = apply_to_variable(key, percent_decoded(text), variable);
    } else if (const std::size_t colon = text.find(": "); colon != std::string::npos) {
      key.remove_prefix(key.find('_') + 1);
      const std::string name = text.substr(0, colon);
      std::size_t state = 0;
      std::from_chars(key.data() + (key.find('_') + 1), key.data() + key.size(), state);
      if (state >= written.size() || written[state] != name) {
        state = std::ranges::find(written, name) - written.begin();
      }
      sound = state == written.size() ||
              apply_to_state(key.substr(0, key.find('_')), static_cast<State>(state),
                             percent_decoded(text.substr(colon + 2)), variable);
    }
    if (!sound) return fmt::format("the property {} cannot be '{}'", whole_key, text);
  }
  // A state that was added in another tool has no interval, so the others no longer cover all.
  const auto is_missing = [](const Interval& interval) { return interval.low > interval.high; };
  if (std::ranges::any_of(variable.intervals, is_missing)) variable.intervals.clear();
  return "";
}

}  // namespace abduce::formats
