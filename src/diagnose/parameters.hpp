#pragma once

#include <cmath>
#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "abduce/diagnose.hpp"
#include "diagnose/links.hpp"
#include "explain/diagnostic_problem.hpp"
#include "inference/derivatives.hpp"

namespace abduce::diagnose {

/// One probabilistic clause of a program, and the parentless variables that all have its table.
struct ClauseParameters {
  Sensitivity::Row row;
  /// Those of the states from 1 on; state 0 is that none is chosen.
  std::vector<std::string> heads;
  std::vector<VariableId> choices;
};

/// A hypothesis with its posterior.
struct Contender {
  Literal literal;
  double posterior = 0;
};
/// The hypotheses that are not normal states, the most probable first. `tables` are the marginals
/// of `problem.variables`.
std::vector<Contender> contenders(const explain::DiagnosticProblem& problem,
                                  const inference::Tables& tables);
/// Posteriors this close are level.
constexpr double kLevel = 1e-12;

/// The numbers of a model, and what each does to the leading hypothesis. The weight of a hypothesis
/// with the findings is linear in each number x, and so is that of the findings alone. Their
/// slopes, which one pass back gives for all numbers at once, therefore tell the posterior at any x
/// (Kjærulff and van der Gaag 2000).
class Parameters {
 public:
  /// Factors that all hold the same numbers.
  struct Table {
    std::vector<std::size_t> factors;
    Sensitivity::Row::Kind kind;
    VariableId child = 0;
    const ClauseParameters* clause = nullptr;
  };
  /// One number.
  struct Entry {
    /// Whether several ground choices have it. It then enters as a polynomial, and of all that is
    /// said of it here only the derivative holds.
    [[nodiscard]] bool shared() const { return table->factors.size() > 1; }

    const Table* table;
    std::size_t position;
    double value;
    /// Its place among slopes.
    std::size_t place;
  };
  /// By place.
  using Slopes = std::vector<double>;

  /// The first of `ranked` leads. Unless `zeros_move`, the slopes of 0 and 1 mean nothing.
  Parameters(const explain::DiagnosticProblem& problem,
             const std::vector<ClauseParameters>& clauses, std::span<const Contender> ranked,
             bool zeros_move);

  /// The products of one pass. `weigh_leader` takes two, and `slopes` one.
  [[nodiscard]] double work() const { return derivatives_.work(); }
  /// Comes before any question about an entry.
  void weigh_leader();
  /// Of the weight of `state` with the findings, as a share of the findings'.
  Slopes slopes(std::optional<Literal> state);

  template <class Visit>
  void for_each(Visit visit) const {
    for (const Table& table : tables_) {
      const std::vector<double>& values = factor_of(table).values;
      const std::size_t start = derivatives_.start(table.factors[0]);
      // That no head of a clause is chosen is no number of the program's.
      for (std::size_t i = table.clause != nullptr ? 1 : 0; i < values.size(); ++i) {
        visit(Entry{&table, i, values[i], start + i});
      }
    }
  }
  /// Whether `for_each` starts a row of a table with this entry.
  [[nodiscard]] bool starts_row(const Entry& entry) const;
  [[nodiscard]] Sensitivity::Row row_of(const Entry& entry) const;
  /// With its effect on the leader's posterior. `row` is its row's position in the result.
  [[nodiscard]] Sensitivity::Parameter describe(const Entry& entry, std::size_t row) const;

  /// The value at which the leader is as likely as not.
  [[nodiscard]] std::optional<double> even_at(const Entry& entry) const {
    return crossing(entry, 2 * leader_.posterior - 1,
                    difference(2 * leader_slopes_[entry.place], total_slopes_[entry.place]));
  }
  /// The value at which a rival draws level with the leader.
  [[nodiscard]] std::optional<double> level_at(const Entry& entry, const Contender& rival,
                                               const Slopes& rival_slopes) const {
    return crossing(entry, leader_.posterior - rival.posterior,
                    difference(leader_slopes_[entry.place], rival_slopes[entry.place]));
  }

 private:
  /// Zero where only rounding sets two slopes apart.
  static double difference(double one, double other) {
    return std::abs(one - other) <= 1e-13 * std::abs(one) ? 0 : one - other;
  }
  [[nodiscard]] std::optional<double> crossing(const Entry& entry, double margin,
                                               double slope) const;
  [[nodiscard]] std::vector<Table> list_tables(const explain::DiagnosticProblem& problem,
                                               const std::vector<ClauseParameters>& clauses) const;
  [[nodiscard]] const Factor& factor_of(const Table& table) const {
    return network_.factors()[table.factors[0]];
  }

  /// Empty if the model has no noisy-MAX to spell out.
  std::optional<LinkedNetwork> linked_;
  const Network& network_;
  std::vector<Table> tables_;
  inference::Derivatives derivatives_;
  Contender leader_;
  Slopes total_slopes_;
  Slopes leader_slopes_;
};

}  // namespace abduce::diagnose
