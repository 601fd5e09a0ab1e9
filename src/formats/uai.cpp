// The format of the UAI inference competitions.

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "base/text.hpp"
#include "formats/lexer.hpp"
#include "formats/network_builder.hpp"
#include "formats/readers.hpp"

namespace abduce::formats {
namespace {

/// Whether dropping the factor, with its last variable, changes nothing beyond the last bits.
bool rows_sum_to_one(const Factor& factor, std::size_t states) {
  for (std::size_t first = 0; first < factor.values.size(); first += states) {
    const double* row = &factor.values[first];
    if (std::abs(std::accumulate(row, row + states, 0.0) - 1) > 1e-15) return false;
  }
  return true;
}

/// The same factor, with its first variable last.
Factor rotated(const Factor& factor, std::size_t states) {
  Factor result{factor.scope, transposed(factor.values, states)};
  std::ranges::rotate(result.scope, result.scope.begin() + 1);
  return result;
}

/// Many Markov files are Bayesian networks in all but name, with the child last or first in its
/// scope. Marking their conditional tables lets inference prune them.
void mark_conditionals(const Network& network, std::vector<Factor>& factors) {
  std::vector<bool> has_one(network.size());
  const auto claim = [&](const Factor& factor) {
    const VariableId last = factor.scope.back();
    if (has_one[last] || !rows_sum_to_one(factor, network.states(last))) return false;
    has_one[last] = true;
    return true;
  };
  for (Factor& factor : factors) {
    factor.conditional = claim(factor);
    if (factor.conditional) continue;
    if (Factor other = rotated(factor, network.states(factor.scope[0])); claim(other)) {
      factor = std::move(other);
    }
  }
  const std::vector<bool> cyclic = above_cycles(network.size(), factors);
  for (Factor& factor : factors) {
    if (cyclic[factor.scope.back()]) factor.conditional = false;
  }
}

class UaiReader {
 public:
  explicit UaiReader(const Source& source)
      : text_(source.text), lexer_(source, {",", '#'}), builder_(&source) {}

  Network read() && {
    const bool markov = lexer_.accept_keyword("markov");
    if (!markov && !lexer_.accept_keyword("bayes")) lexer_.expected("BAYES or MARKOV");
    read_variables();
    read_scopes();
    return markov ? read_markov_tables() : read_conditional_tables();
  }

 private:
  void read_variables() {
    // Each state needs a number later on, but for those of a variable that is in no table.
    std::size_t room = lexer_.rest().size() + (std::size_t{1} << 16);
    const std::size_t count = lexer_.count("the number of variables");
    if (count == 0) lexer_.fail(0, "the network has no variables");
    for (std::size_t id = 0; id < count; ++id) {
      const std::size_t at = lexer_.offset();
      const std::size_t states = lexer_.count("a variable's number of states");
      if (states > room) {
        lexer_.fail(at, fmt::format("the file is too short for the {} states of {}", states, id));
      }
      room -= states;
      builder_.add_variable({.name = std::to_string(id), .states = numbered_names(states)}, at);
    }
  }

  void read_scopes() {
    const std::size_t variables = builder_.network().size();
    std::vector<std::size_t> last_use(variables);
    for (std::size_t left = lexer_.count("the number of tables"); left > 0; --left) {
      Factor& factor = factors_.emplace_back();
      scope_offsets_.push_back(lexer_.offset());
      for (std::size_t size = lexer_.count("the size of a scope"); size > 0; --size) {
        const std::size_t at = lexer_.offset();
        const std::size_t id = lexer_.count("the number of a variable");
        if (id >= variables) {
          lexer_.fail(
              at, fmt::format("there is no variable {}; they run from 0 to {}", id, variables - 1));
        }
        if (std::exchange(last_use[id], left) == left) {
          lexer_.fail(at, fmt::format("variable {} is in this scope twice", id));
        }
        factor.scope.push_back(static_cast<VariableId>(id));
      }
    }
  }

  /// Gives the offset of the first entry.
  std::size_t read_values(Factor& factor) {
    double needed = 1;
    for (const VariableId id : factor.scope) needed *= builder_.network().states(id);
    subject_ = factor.scope.empty() ? "" : fmt::format("a table of {}", factor.scope.back());
    lexer_.subject = subject_;
    const std::size_t at = lexer_.offset();
    const std::size_t size = lexer_.count("the number of entries");
    if (static_cast<double>(size) != needed) {
      lexer_.fail(at, fmt::format("{} declared, but its scope needs {}",
                                  counted(size, "entry", "entries"), needed));
    }
    const std::size_t start = lexer_.offset();
    factor.values.reserve(std::min(size, lexer_.rest().size()));
    lexer_.numbers(factor.values, Lexer::Nesting::flat, size);
    if (factor.values.size() < size) lexer_.expected("a number");
    lexer_.subject = {};
    return start;
  }

  void expect_end() const {
    if (!lexer_.at_end()) lexer_.expected("the end of the file after the last table");
  }

  /// pyAgrum ends each scope's line with three spaces and the child's name in a comment.
  [[nodiscard]] bool written_by_pyagrum() const {
    return std::ranges::all_of(scope_offsets_, [&](std::size_t at) {
      const std::size_t comment = text_.find_first_not_of("0123456789 ", at);
      return comment != text_.npos && text_.substr(comment - 3).starts_with("   # ");
    });
  }

  Network read_conditional_tables() {
    const bool pyagrum = written_by_pyagrum();
    for (std::size_t i = 0; i < factors_.size(); ++i) {
      Factor& factor = factors_[i];
      if (factor.scope.empty()) lexer_.fail(scope_offsets_[i], "this scope has no variable");
      const std::size_t start = read_values(factor);
      const VariableId child = factor.scope.back();
      factor.scope.pop_back();
      const Family family{child, std::move(factor.scope), scope_offsets_[i]};
      if (pyagrum) builder_.check_pyagrum_order(family, "the comments after the scopes");
      builder_.add_table(family, std::move(factor.values),
                         [&](std::size_t entry) { return lexer_.locate(start, entry); });
    }
    expect_end();
    return std::move(builder_).finish();
  }

  Network read_markov_tables() {
    Network network = builder_.network();
    network.markov = true;
    std::vector<bool> used(network.size());
    for (Factor& factor : factors_) {
      const std::size_t start = read_values(factor);
      for (std::size_t entry = 0; entry < factor.values.size(); ++entry) {
        const double value = factor.values[entry];
        if (value >= 0 && std::isfinite(value)) continue;
        lexer_.subject = subject_;
        lexer_.fail(
            lexer_.locate(start, entry),
            fmt::format("the entry {} is {}", value, value < 0 ? "negative" : "not finite"));
      }
      // A constant becomes a flat table, so that every factor has a variable and the reverse.
      if (factor.scope.empty()) factor = {{0}, std::vector(network.states(0), factor.values[0])};
      for (const VariableId id : factor.scope) used[id] = true;
    }
    expect_end();
    for (VariableId id = 0; id < network.size(); ++id) {
      if (!used[id]) factors_.push_back({{id}, std::vector(network.states(id), 1.0)});
    }
    mark_conditionals(network, factors_);
    for (Factor& factor : factors_) network.add_factor(std::move(factor));
    return network;
  }

  std::string_view text_;
  Lexer lexer_;
  NetworkBuilder builder_;
  std::vector<Factor> factors_;
  std::vector<std::size_t> scope_offsets_;
  std::string subject_;
};

}  // namespace

Network read_uai(const Source& source) { return UaiReader(source).read(); }

}  // namespace abduce::formats
