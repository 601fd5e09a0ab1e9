// The format of the UAI inference competitions.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "base/spelling.hpp"
#include "base/text.hpp"
#include "formats/levels.hpp"
#include "formats/lexer.hpp"
#include "formats/network_builder.hpp"
#include "formats/readers.hpp"
#include "model/tables.hpp"

namespace abduce::formats {
namespace {

/// pgmpy lets the first variable of a scope vary fastest, so that the child is the slowest. Its
/// files are those whose tables sum to 1 only if read so, and whose sizes are sorted as text.
bool written_by_pgmpy(const Network& network, std::span<const Factor> factors) {
  const auto all_sum_to_one = [&](bool child_slowest) {
    return std::ranges::all_of(factors, [&](const Factor& factor) {
      const State states = network.states(factor.scope.back());
      return child_slowest ? rows_sum_to_one(transposed(factor.values, states), states, 1e-3)
                           : rows_sum_to_one(factor.values, states, 1e-3);
    });
  };
  const auto size = [](const Variable& variable) { return std::to_string(variable.states.size()); };
  return std::ranges::is_sorted(network.variables(), {}, size) && !all_sum_to_one(false) &&
         all_sum_to_one(true);
}

/// For each variable of the scope and each of its states, whether some entry for it is not 0.
std::vector<std::vector<bool>> states_in_use(const Network& network, const Factor& factor) {
  std::vector<std::vector<bool>> used(factor.scope.size());
  for (std::size_t axis = used.size(), stride = 1; axis-- > 0; stride *= used[axis].size()) {
    used[axis].resize(network.states(factor.scope[axis]));
    for (std::size_t entry = 0; entry < factor.values.size(); ++entry) {
      if (factor.values[entry] != 0) used[axis][entry / stride % used[axis].size()] = true;
    }
  }
  return used;
}

/// Some files have their evidence entered, as zeros in all entries for the states that were not
/// seen. This tells whether that explains each row that does not sum to 1, and there is one.
bool has_zeroed_tables(const Network& network, std::span<const Factor> factors) {
  constexpr double kRounding = 0.045;
  bool zeroed = false;
  for (const Factor& factor : factors) {
    const std::size_t states = network.states(factor.scope.back());
    if (rows_sum_to_one(factor.values, states, kRounding)) continue;
    const std::vector<std::vector<bool>> used = states_in_use(network, factor);
    for (std::size_t row = 0; row * states < factor.values.size(); ++row) {
      const auto entries = std::span(factor.values).subspan(row * states, states);
      const double sum = std::accumulate(entries.begin(), entries.end(), 0.0);
      bool explained = std::ranges::count(used.back(), false) > 0;
      for (std::size_t axis = used.size() - 1, rest = row; axis-- > 0; rest /= used[axis].size()) {
        explained = explained || !used[axis][rest % used[axis].size()];
      }
      if (!(sum <= 1 + kRounding) || (sum < 1 - kRounding && !explained)) return false;
    }
    zeroed = true;
  }
  return zeroed && std::ranges::all_of(factors, [](const Factor& factor) {
           return std::ranges::min(factor.values) >= 0;
         });
}

class UaiReader {
 public:
  UaiReader(const Source& source, UaiOrder order)
      : order_(order), text_(source.text), lexer_(source, {",", '#'}), builder_(&source) {}

  DeclaredModel read() && {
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
    const double needed = volume(builder_.network(), factor.scope);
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

  /// pyAgrum lets the first parent vary fastest, and shows only by following each scope with the
  /// child's name in a comment. People comment their files too, so the order is taken for pyAgrum's
  /// only if its layout is exact as well, and anything between the two is in doubt.
  [[nodiscard]] UaiOrder order_by_comments(std::span<const std::size_t> table_offsets) const {
    bool exact = std::ranges::all_of(
        table_offsets, [&](std::size_t at) { return text_.substr(0, at).ends_with("\n  "); });
    for (const std::size_t at : scope_offsets_) {
      const std::string_view line = text_.substr(at, text_.find_first_of("\r\n", at) - at);
      const std::size_t mark = line.find('#');
      if (mark == line.npos || line.find('|', mark) != line.npos) return UaiOrder::standard;
      exact =
          exact && line.substr(0, mark).ends_with("   ") && !line.substr(0, mark).ends_with("    ");
    }
    const auto matters = [](const Factor& factor) { return factor.scope.size() > 2; };
    const auto first = std::ranges::find_if(factors_, matters);
    if (first == factors_.end()) return UaiOrder::standard;
    if (exact) return UaiOrder::pyagrum;
    lexer_.fail(scope_offsets_[first - factors_.begin()],
                fmt::format("the order of this table is in doubt: the comments are like pyAgrum's, "
                            "which lets the first parent change fastest, but the layout is not; "
                            "give {} uai-standard or uai-pyagrum",
                            spelled("--format")));
  }

  DeclaredModel read_conditional_tables() {
    std::vector<std::size_t> starts;
    for (std::size_t i = 0; i < factors_.size(); ++i) {
      if (factors_[i].scope.empty()) lexer_.fail(scope_offsets_[i], "this scope has no variable");
      starts.push_back(read_values(factors_[i]));
    }
    expect_end();
    UaiOrder order = order_;
    if (order == UaiOrder::unknown) {
      order = written_by_pgmpy(builder_.network(), factors_) ? UaiOrder::pgmpy
                                                             : order_by_comments(starts);
    }
    if (order == UaiOrder::standard && has_zeroed_tables(builder_.network(), factors_)) {
      builder_.add_note(
          "Some tables have findings entered as zeros, so all were taken as they are written, as "
          "in a Markov network.");
      for (Factor& each : factors_) builder_.add_potential(each.scope, std::move(each.values));
      return std::move(builder_).finish();
    }
    const bool pgmpy = order == UaiOrder::pgmpy;
    const bool reversed = order != UaiOrder::standard;
    if (reversed && order_ == UaiOrder::unknown) {
      builder_.add_note(fmt::format(
          "The tables were read in the order of {0}, with the first parent changing fastest, since "
          "the file is laid out as {0} writes it. If it is not from there, give {1} uai-standard.",
          pgmpy ? "pgmpy" : "pyAgrum", spelled("--format")));
    }
    for (std::size_t i = 0; i < factors_.size(); ++i) {
      Factor& factor = factors_[i];
      Family family{
          factor.scope.back(), {factor.scope.begin(), factor.scope.end() - 1}, scope_offsets_[i]};
      if (reversed) std::ranges::reverse(family.parents);
      const auto locate = [&](std::size_t entry) { return lexer_.locate(starts[i], entry); };
      if (pgmpy) {
        builder_.add_transposed_table(family, factor.values, locate);
      } else {
        builder_.add_table(family, std::move(factor.values), locate);
      }
    }
    return std::move(builder_).finish();
  }

  DeclaredModel read_markov_tables() {
    const Network& network = builder_.network();
    builder_.make_markov();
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
      // A constant becomes a flat table, so that every factor has a variable.
      if (factor.scope.empty()) factor = {{0}, std::vector(network.states(0), factor.values[0])};
      builder_.add_potential(std::move(factor.scope), std::move(factor.values));
    }
    expect_end();
    return std::move(builder_).finish();
  }

  UaiOrder order_;
  std::string_view text_;
  Lexer lexer_;
  NetworkBuilder builder_;
  std::vector<Factor> factors_;
  std::vector<std::size_t> scope_offsets_;
  std::string subject_;
};

}  // namespace

DeclaredModel read_uai(const Source& source, UaiOrder order) {
  return UaiReader(source, order).read();
}

}  // namespace abduce::formats
