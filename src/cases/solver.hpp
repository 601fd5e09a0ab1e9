#pragma once

#include <cstddef>
#include <optional>

#include "abduce/cases.hpp"
#include "cases/best_explanation.hpp"
#include "cases/block.hpp"
#include "cases/competition.hpp"
#include "cases/hypotheses.hpp"
#include "cases/own_causes.hpp"
#include "cases/posteriors.hpp"
#include "cases/propagator.hpp"
#include "cases/scorer.hpp"
#include "cases/sheet.hpp"

namespace abduce::cases {

/// Fills a sheet with all that probabilities say of a block, and keeps the table's totals.
class Solver {
 public:
  struct Options {
    Answer::Kind kind = Answer::Kind::query;
    /// For `explain`: the method, if it is not `map`.
    Explainer explainer;
    bool scored = false;
    std::optional<VariableId> truth_variable;
    /// For `explain`: each case chooses its own hypotheses, as the model marks none.
    bool own_causes = false;
  };

  Solver(Context context, std::span<const VariableId> observed, Options options, Sheet& sheet);
  Solver(const Solver&) = delete;
  Solver& operator=(const Solver&) = delete;

  /// About how many numbers it holds for each row of a block.
  [[nodiscard]] std::size_t numbers_per_row() const;
  void solve(Block& block);
  void summarise(CaseSummary& summary) const;

 private:
  [[nodiscard]] bool estimates_pairs() const {
    return context_.estimating && options_.kind == Answer::Kind::compete;
  }
  void measure_surprise(std::span<const std::size_t> rows);
  void tally(const Block& block, std::span<const std::size_t> rows);

  Context context_;
  Options options_;
  Hypotheses hypotheses_;
  Posteriors posteriors_;
  std::optional<OwnCauses> own_;
  std::optional<ExplanationColumns> explanation_columns_;
  std::optional<BestExplanation> best_;
  std::optional<Competition> competition_;
  std::optional<Scorer> scorer_;
  Output* surprise_ = nullptr;
  Output* log_evidence_ = nullptr;

  /// Each row counts by its weight.
  double answered_ = 0;
  double greatest_error_ = 0;
  /// For each suspect.
  std::vector<double> sums_;
  std::vector<double> likely_;
};

}  // namespace abduce::cases
