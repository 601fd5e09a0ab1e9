// BIF and DSC, which differ in their keywords and in how a row is labelled.

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <optional>
#include <utility>

#include "base/text.hpp"
#include "formats/lexer.hpp"
#include "formats/network_builder.hpp"
#include "formats/readers.hpp"

namespace abduce::formats {
namespace {

enum class Dialect { bif, dsc };

class BifReader {
 public:
  BifReader(const Source& source, Dialect dialect)
      : dsc_(dialect == Dialect::dsc),
        lexer_(source, {dsc_ ? "{}()[],;|:=" : "{}()[],;|"}),
        builder_(&source) {}

  DeclaredModel read() && {
    std::vector<std::size_t> early_tables;  // those that come before one of their variables
    while (!lexer_.at_end()) {
      lexer_.subject = {};
      if (lexer_.accept_keyword("probability")) {
        const std::size_t start = lexer_.offset();
        if (read_family(Undeclared::postpone)) {
          read_table();
        } else {
          early_tables.push_back(start);
          lexer_.skip_statement();
        }
      } else if (lexer_.accept_keyword(dsc_ ? "node" : "variable")) {
        read_variable();
      } else if (!read_header() && !lexer_.accept(';')) {
        lexer_.expected(dsc_ ? "'belief network', 'node' or 'probability'"
                             : "'network', 'variable' or 'probability'");
      }
    }
    for (const std::size_t start : early_tables) {
      lexer_.seek(start);
      read_family(Undeclared::fail);
      read_table();
    }
    return std::move(builder_).finish();
  }

 private:
  enum class Undeclared { postpone, fail };

  bool read_header() {
    if (dsc_ && lexer_.accept_keyword("properties")) {
      lexer_.skip_statement();
      return true;
    }
    if (dsc_) lexer_.accept_keyword("belief");
    if (!lexer_.accept_keyword("network")) return false;
    builder_.set_name(lexer_.phrase("{"));
    if (lexer_.accept('{')) {
      while (!lexer_.accept('}')) {
        if (!skip_property()) lexer_.skip_statement();
      }
    }
    return true;
  }

  bool skip_property() {
    if (!lexer_.accept_keyword("property")) return false;
    lexer_.skip_free_text();
    return true;
  }

  /// Keeps abduce's own properties, and JavaBayes's `"observed true"`.
  bool read_property(std::vector<Property>& properties, std::string_view& observed) {
    if (!lexer_.accept_keyword("property")) return false;
    const std::string_view rest = lexer_.rest();
    lexer_.skip_free_text();
    std::string_view text = rest.substr(0, rest.find(';'));
    const auto unquoted = [](std::string_view piece) {
      piece = trim(piece);
      const bool quoted = piece.size() > 1 && piece.starts_with('"') && piece.ends_with('"');
      return quoted ? piece.substr(1, piece.size() - 2) : piece;
    };
    text = unquoted(text);
    const std::size_t gap = std::min(text.find_first_of(" ="), text.size());
    const std::string_view key = text.substr(0, gap);
    std::string_view value = trim(text.substr(gap));
    value = unquoted(value.substr(value.starts_with('=') ? 1 : 0));
    if (key == "observed") observed = value;
    if (is_our_property(key)) properties.emplace_back(key, value);
    return true;
  }

  /// DSC's writers put any of these between a name and its value.
  void skip_assignment() {
    if (dsc_ && !lexer_.accept(':') && !lexer_.accept('=')) lexer_.accept_keyword("is");
  }

  void read_variable() {
    const std::size_t at = lexer_.offset();
    lexer_.subject = lexer_.phrase("{");
    Variable variable{.name = std::string(lexer_.subject)};
    std::vector<Property> properties;
    std::string_view observed;
    lexer_.expect('{');
    while (!lexer_.accept('}')) {
      if (dsc_ && lexer_.accept_keyword("name")) {
        skip_assignment();
        if (lexer_.peek() == '"') variable.title = unescape(lexer_.word("a title"));
        lexer_.skip_statement();
      } else if (lexer_.accept_keyword("type")) {
        if (!variable.states.empty()) lexer_.fail(lexer_.offset(), "the type is given twice");
        variable.states = read_type();
      } else if (!read_property(properties, observed)) {
        if (!dsc_) lexer_.expected("'type', 'property' or '}'");
        lexer_.skip_statement();
      }
    }
    const VariableId id = builder_.add_variable(std::move(variable), at, std::move(properties));
    builder_.add_saved_finding(id, observed);
  }

  std::vector<std::string> read_type() {
    skip_assignment();
    const std::size_t at = lexer_.offset();
    if (lexer_.accept_keyword("continuous")) builder_.refuse(at, lexer_.subject, "continuous");
    if (!lexer_.accept_keyword("discrete")) lexer_.expected("'discrete'");
    lexer_.expect('[');
    const std::size_t count = lexer_.count("the number of states");
    lexer_.expect(']');
    skip_assignment();
    lexer_.expect('{');
    const std::size_t start = lexer_.offset();
    std::vector<std::string> states;
    states.reserve(std::min(count, lexer_.rest().size()));
    for (; !lexer_.accept('}'); lexer_.accept(',')) {
      states.push_back(unescape(lexer_.loose_word(",}", "a state or '}'")));
    }
    if (const std::size_t words = states.size(); words != count) {
      // pgmpy and bnlearn put no quotes around names such as `very low` and `(0, 5]`.
      lexer_.seek(start);
      states.clear();
      do {
        states.push_back(unescape(lexer_.phrase(",}")));
      } while (lexer_.accept(','));
      if (states.size() != count || !lexer_.accept('}')) {
        lexer_.fail(at, fmt::format("{} declared, but {} listed", counted(count, "state"), words));
      }
    }
    lexer_.accept(';');
    return states;
  }

  /// A name may hold spaces, and yet JavaBayes parts names by spaces alone.
  std::optional<VariableId> read_name(Undeclared undeclared) {
    const std::size_t at = lexer_.offset();
    const std::string_view phrase = lexer_.phrase(",|)");
    if (const auto id = builder_.network().find(phrase)) return id;
    lexer_.seek(at);
    const std::string_view word = lexer_.word("a variable");
    if (undeclared == Undeclared::fail) return builder_.variable(word, at);
    return builder_.network().find(word);
  }

  bool read_family(Undeclared undeclared) {
    lexer_.subject = {};
    lexer_.expect('(');
    family_.at = lexer_.offset();
    family_.parents.clear();
    const auto child = read_name(undeclared);
    if (!child) return false;
    family_.child = *child;
    lexer_.subject = builder_.network().variable(*child).name;
    if (!lexer_.accept('|')) lexer_.accept(',');
    for (; !lexer_.accept(')'); lexer_.accept(',')) {
      const auto parent = read_name(undeclared);
      if (!parent) return false;
      family_.parents.push_back(*parent);
    }
    return true;
  }

  /// Matches the text against the states' names, so that a name may hold any character.
  State read_state_name(VariableId parent, State previous) {
    const std::vector<std::string>& states = builder_.network().variable(parent).states;
    const std::string_view text = lexer_.rest();
    // Rows mostly come in order, so the previous row's state and its successor are tried first.
    State state = previous;
    for (int tries = 0; tries < 2; ++tries, state = state + 1 < states.size() ? state + 1 : 0) {
      const std::string& name = states[state];
      if (name.size() + 1 >= text.size() || name[0] != text[0]) continue;
      const char* after = &text[name.size()];
      if ((after[0] == ',' || after[0] == ')' || (after[0] == ' ' && after[1] == ')')) &&
          std::memcmp(name.data(), text.data(), name.size()) == 0) {
        lexer_.advance(name.size());
        return state;
      }
    }
    std::size_t longest = 0;
    for (State other = 0; other < states.size(); ++other) {
      const std::string& name = states[other];
      if (name.size() > longest && text.starts_with(name) && lexer_.breaks_at(name.size())) {
        longest = name.size();
        state = other;
      }
    }
    if (longest == 0) {
      const std::size_t at = lexer_.offset();
      return builder_.state(parent, unescape(lexer_.word(state_of(parent))), at);
    }
    lexer_.advance(longest);
    return state;
  }

  State read_state_number(VariableId parent) {
    const std::size_t at = lexer_.offset();
    if (lexer_.peek() == '"') return builder_.state(parent, unescape(lexer_.word({})), at);
    const std::size_t state = lexer_.count("the number of a parent's state");
    if (state >= builder_.network().states(parent)) {
      lexer_.fail(at, fmt::format("{} is not {}, which are numbered from 0 to {}", state,
                                  state_of(parent), builder_.network().states(parent) - 1));
    }
    return static_cast<State>(state);
  }

  [[nodiscard]] std::string state_of(VariableId parent) const {
    return "one of the states of " + builder_.network().variable(parent).name;
  }

  /// The index of the row whose label comes next.
  std::size_t read_label() {
    if (!lexer_.accept('(')) {
      if (!family_.parents.empty()) lexer_.expected("a row or '}'");
      return 0;
    }
    std::size_t row = 0;
    for (std::size_t i = 0; i < label_.size(); ++i) {
      const VariableId parent = family_.parents[i];
      label_[i] = dsc_ ? read_state_number(parent) : read_state_name(parent, label_[i]);
      row = row * builder_.network().states(parent) + label_[i];
      lexer_.accept(',');
    }
    lexer_.expect(')');
    return row;
  }

  void read_numbers() {
    numbers_.clear();
    lexer_.numbers(numbers_, Lexer::Nesting::flat);
    if (!lexer_.accept(';') && lexer_.peek() != '}') lexer_.expected("a probability or ';'");
  }

  void read_row(std::size_t at) {
    skip_assignment();
    read_numbers();
    const State states = builder_.network().states(family_.child);
    if (numbers_.size() == states) return;
    lexer_.fail(at, fmt::format("this row has {}, but needs one for each of {}",
                                counted(numbers_.size(), "number"), counted(states, "state")));
  }

  void read_table() {
    lexer_.expect('{');
    while (skip_property()) continue;
    if (lexer_.accept_keyword("table")) {
      const std::size_t start = lexer_.offset();
      read_numbers();
      builder_.add_transposed_table(family_, numbers_,
                                    [&](std::size_t entry) { return lexer_.locate(start, entry); });
      while (skip_property()) continue;
      lexer_.expect('}');
    } else {
      read_rows();
    }
  }

  void read_rows() {
    const std::size_t states = builder_.network().states(family_.child);
    row_offsets_.assign(builder_.rows(family_), 0);
    label_.assign(family_.parents.size(), 0);
    std::vector<double> values(row_offsets_.size() * states);
    std::vector<double> default_row;
    std::size_t default_at = 0;
    while (!lexer_.accept('}')) {
      const std::size_t at = lexer_.offset();
      if (lexer_.peek() != '(') {
        if (skip_property()) continue;
        if (lexer_.accept_keyword("function")) {
          lexer_.fail(at, "a table given by a function cannot be read; save it in full");
        }
        if (default_at == 0 && lexer_.accept_keyword("default")) {
          read_row(at);
          default_row = numbers_;
          default_at = at;
          continue;
        }
      }
      const std::size_t row = read_label();
      read_row(at);
      if (std::exchange(row_offsets_[row], at) != 0) fail_row(at, row, "is given twice");
      std::ranges::copy(numbers_, &values[row * states]);
    }
    for (std::size_t row = 0; row < row_offsets_.size(); ++row) {
      if (row_offsets_[row] != 0) continue;
      if (states == 1 && default_at == 0) default_row = {1};
      if (default_row.empty()) fail_row(family_.at, row, "is missing");
      row_offsets_[row] = default_at;
      std::ranges::copy(default_row, &values[row * states]);
    }
    builder_.add_table(family_, std::move(values),
                       [&](std::size_t entry) { return row_offsets_[entry / states]; });
  }

  [[noreturn]] void fail_row(std::size_t at, std::size_t row, std::string_view fault) const {
    builder_.fail(at, fmt::format("{} {}", builder_.describe_row(family_, row), fault),
                  {std::string(lexer_.subject)});
  }

  bool dsc_;
  Lexer lexer_;
  NetworkBuilder builder_;

  // Of the table that is being read; kept here so that their memory serves every table.
  Family family_;
  std::vector<State> label_;
  std::vector<double> numbers_;
  std::vector<std::size_t> row_offsets_;
};

}  // namespace

DeclaredModel read_bif(const Source& source) { return BifReader(source, Dialect::bif).read(); }
DeclaredModel read_dsc(const Source& source) { return BifReader(source, Dialect::dsc).read(); }

}  // namespace abduce::formats
