#include "cases/layout.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>
#include <iterator>
#include <utility>

#include "base/spelling.hpp"
#include "base/text.hpp"
#include "table/delimited.hpp"

namespace abduce::cases {
namespace {

/// In lower case, and without spaces or underscores except between digits.
std::string loose_key(std::string_view text) {
  const auto is_digit = [](char c) { return c >= '0' && c <= '9'; };
  const std::string folded = fold_case(text);
  std::string key;
  bool after_gap = false;
  for (std::size_t i = 0; i < folded.size(); ++i) {
    const bool no_break = folded.compare(i, 2, "\xC2\xA0") == 0;
    if (no_break) ++i;
    const bool gap = no_break || folded[i] == '_' || static_cast<unsigned char>(folded[i]) <= ' ';
    if (!gap && after_gap && !key.empty() && is_digit(key.back()) && is_digit(folded[i])) {
      key += ' ';
    }
    if (!gap) key += folded[i];
    after_gap = gap;
  }
  return key;
}

/// The letters and digits, up to any unit or arguments in brackets.
std::string stem(std::string_view text) {
  std::string letters = fold_case(text.substr(0, text.find_first_of("([")));
  std::erase_if(letters, [](unsigned char c) { return c < 0x80 && std::isalnum(c) == 0; });
  return letters;
}

/// Names that a heading may be a slip for. A heading that merely contains one, as `lung_notes`
/// does, is no slip.
class Slips {
 public:
  explicit Slips(std::span<const std::string> names) : names_(names) {
    std::ranges::transform(names, std::back_inserter(stems_), stem);
  }

  [[nodiscard]] std::optional<std::string> meant_by(std::string_view heading) const {
    const std::string wanted = stem(heading);
    if (wanted.empty()) return std::nullopt;
    std::vector<std::string> comparable;
    for (const std::string& letters : stems_) {
      const auto [shorter, longer] = std::minmax({letters.size(), wanted.size()});
      if (letters == wanted || (shorter >= 3 && longer <= shorter + 2)) {
        comparable.push_back(letters);
      }
    }
    const std::vector<std::string> near = near_matches(wanted, comparable);
    if (near.empty()) return std::nullopt;
    return names_[std::ranges::find(stems_, near[0]) - stems_.begin()];
  }

 private:
  std::span<const std::string> names_;
  std::vector<std::string> stems_;
};

bool is_ascii(std::string_view text) {
  return std::ranges::all_of(text, [](unsigned char c) { return c < 0x80; });
}

class Headings {
 public:
  Headings(std::span<const std::string> header, const Vocabulary& vocabulary, const Place& place)
      : index_({header.begin(), header.end()}), vocabulary_(vocabulary), place_(place) {}

  [[nodiscard]] std::vector<std::size_t> named(std::string_view name) const {
    std::vector<std::size_t> found = index_.find(name);
    if (!found.empty()) return found;
    const std::string hint = did_you_mean(name, index_.names());
    fail(fmt::format("the table has no column {}{}", name,
                     hint.empty() ? "; it has " + listed(index_.names()) : hint),
         {std::string(name)});
  }

  /// Empty if the column names no variable.
  [[nodiscard]] std::string variable(std::size_t column) const {
    const std::string& heading = index_.names()[column];
    std::vector<std::size_t> found = vocabulary_.variables.find(heading);
    if (found.empty() && !trim(heading).empty()) found = vocabulary_.titles.find(heading);
    if (found.size() > 1) {
      fail(fmt::format("the column {} could be {}; spell it as the model does", heading,
                       vocabulary_.variables.either(found)),
           {heading});
    }
    if (!found.empty()) return vocabulary_.variables.names()[found[0]];
    return vocabulary_.atom ? vocabulary_.atom(heading) : "";
  }

  /// A column of findings that is passed through unread would change every answer in silence.
  void check_spelling(std::span<const std::size_t> columns,
                      std::span<const std::string> unused) const {
    const Slips variables(unused);
    const Slips predicates(vocabulary_.predicates);
    std::vector<std::string> slips;
    std::vector<std::string> names;
    std::string options;
    for (const std::size_t column : columns) {
      const std::string& heading = index_.names()[column];
      check_encoding(column, unused);
      const bool has_arguments = vocabulary_.atom && heading.ends_with(')');
      const auto meant = (has_arguments ? predicates : variables).meant_by(heading);
      if (!meant) continue;
      slips.push_back(
          fmt::format("the column '{}' is not in the model, but looks like {}", heading, *meant));
      names.insert(names.end(), {heading, *meant});
      options += fmt::format(" {} '{}'", spelled("--keep"), heading);
    }
    if (slips.empty()) return;
    fail(fmt::format("{0}; rename {1}, or pass {1} through with{2}", fmt::join(slips, "; "),
                     slips.size() == 1 ? "it" : "them", options),
         names);
  }

  [[noreturn]] void fail(const std::string& message, std::vector<std::string> names = {}) const {
    throw InputError(message, place_, std::move(names));
  }

 private:
  /// In two encodings, the same name need not even look alike.
  void check_encoding(std::size_t column, std::span<const std::string> unused) const {
    const std::string& heading = index_.names()[column];
    if (is_ascii(heading)) return;
    const bool utf8 = table::is_utf8(heading);
    for (const std::string& name : unused) {
      if (is_ascii(name) || table::is_utf8(name) == utf8) continue;
      fail(
          fmt::format("column {} cannot be matched with the model's names, as the {} is not "
                      "UTF-8 text; save it as UTF-8",
                      column + 1, utf8 ? "model" : "table"));
    }
  }

  NameIndex index_;
  const Vocabulary& vocabulary_;
  const Place& place_;
};

}  // namespace

NameIndex::NameIndex(std::vector<std::string> names) : names_(std::move(names)) {
  for (std::size_t i = 0; i < names_.size(); ++i) by_key_[loose_key(names_[i])].push_back(i);
}

std::vector<std::size_t> NameIndex::find(std::string_view text) const {
  const auto found = by_key_.find(loose_key(text));
  if (found == by_key_.end()) return {};
  std::vector<std::size_t> exact = found->second;
  std::erase_if(exact, [&](std::size_t i) { return names_[i] != trim(text); });
  return exact.empty() ? found->second : exact;
}

std::string NameIndex::either(std::span<const std::size_t> positions) const {
  std::vector<std::string> names;
  for (const std::size_t i : positions) names.push_back(names_[i]);
  return listed(names, "or");
}

Vocabulary Vocabulary::of(const Network& network) {
  std::vector<std::string> names, titles;
  for (const Variable& variable : network.variables()) {
    if (variable.kind == Variable::Kind::auxiliary) continue;
    names.push_back(variable.name);
    titles.push_back(variable.title);
  }
  return {NameIndex(std::move(names)), NameIndex(std::move(titles))};
}

bool Vocabulary::knows(std::string_view heading) const {
  return !variables.find(heading).empty() ||
         (!trim(heading).empty() && !titles.find(heading).empty()) ||
         (atom && !atom(heading).empty());
}

Layout::Layout(std::span<const std::string> header, const Vocabulary& vocabulary,
               std::span<const std::string> keep, std::string_view truth_heading,
               const Place& place) {
  const Headings headings(header, vocabulary, place);
  std::vector<bool> kept(header.size());
  for (const std::string& name : keep) {
    for (const std::size_t column : headings.named(name)) kept[column] = true;
  }
  if (!truth_heading.empty()) {
    const std::vector<std::size_t> found = headings.named(truth_heading);
    if (found.size() > 1) headings.fail(fmt::format("two columns are called {}", truth_heading));
    truth = found[0];
    kept[*truth] = true;
    truth_variable = headings.variable(*truth);
  }
  std::unordered_map<std::string, std::size_t> column_of;
  if (!truth_variable.empty()) column_of.emplace(truth_variable, *truth);
  for (std::size_t column = 0; column < header.size(); ++column) {
    std::string name = kept[column] ? "" : headings.variable(column);
    if (name.empty()) {
      passed.push_back(column);
      if (!kept[column] && fold_case(trim(header[column])) == "numcases") {
        weight = column;
        kept[column] = true;
      }
      continue;
    }
    if (const auto [first, added] = column_of.emplace(name, column); !added) {
      headings.fail(fmt::format("columns {} and {} are both for {}; remove or rename one",
                                first->second + 1, column + 1, name),
                    {name});
    }
    findings.push_back(column);
    variables.push_back(std::move(name));
  }
  std::vector<std::string> unused = vocabulary.variables.names();
  std::erase_if(unused, [&](const std::string& name) { return column_of.contains(name); });
  std::vector<std::size_t> unmatched = passed;
  std::erase_if(unmatched, [&](std::size_t column) { return kept[column]; });
  headings.check_spelling(unmatched, unused);
  if (findings.empty()) {
    constexpr std::size_t kShown = 6;
    const auto& names = vocabulary.atom && unused.empty() ? vocabulary.predicates : unused;
    headings.fail(fmt::format(
        "no column holds findings: the header has {}, and the model {}. The header must name the "
        "variables, with commas, semicolons or tabs between them",
        listed(header, "and", kShown), listed(names, "and", kShown)));
  }
}

}  // namespace abduce::cases
