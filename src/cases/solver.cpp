#include "cases/solver.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

namespace abduce::cases {

Solver::Solver(Context context, std::span<const VariableId> observed, Options options, Sheet& sheet)
    : context_(std::move(context)),
      options_(std::move(options)),
      hypotheses_(context_.problem, observed),
      posteriors_(context_, hypotheses_, sheet,
                  estimates_pairs() ? Competition::pair_scopes(hypotheses_)
                                    : std::vector<inference::Scope>()),
      sums_(hypotheses_.suspects.size()),
      likely_(hypotheses_.suspects.size()) {
  if (options_.own_causes) own_.emplace(context_, observed);
  const Context& judged = own_ ? own_->context() : context_;
  const Hypotheses& suspects = own_ ? own_->hypotheses() : hypotheses_;
  if (options_.kind == Answer::Kind::explain) {
    explanation_columns_.emplace(sheet);
    if (!options_.explainer) {
      best_.emplace(judged, suspects, own_ ? own_->posteriors() : posteriors_,
                    *explanation_columns_);
    }
  }
  if (estimates_pairs() || (options_.kind != Answer::Kind::query && !context_.estimating)) {
    competition_.emplace(judged, suspects, options_.kind == Answer::Kind::compete, sheet);
  }
  if (options_.scored) scorer_.emplace(context_, hypotheses_, options_.truth_variable);
  surprise_ = &sheet.add("surprise");
  log_evidence_ = &sheet.add("log_evidence");
}

std::size_t Solver::numbers_per_row() const {
  // A leader's rivals take two sets of odds, and their index.
  constexpr std::size_t kNumbersOfRival = 2 * sizeof(explain::Odds) / sizeof(double) + 2;
  const Hypotheses& judged = own_ ? own_->hypotheses() : hypotheses_;
  const std::size_t suspects = judged.suspects.size();
  const std::size_t each = options_.kind == Answer::Kind::compete ? suspects : kNumbersOfRival;
  return judged.entries.size() + (competition_ ? each * suspects : 0);
}

void Solver::solve(Block& block) {
  if (scorer_) scorer_->read_truths(block);
  Propagator::Take note;
  if (best_) {
    best_->start(block);
    note = [&](std::size_t row, const inference::Tables& all) { best_->note_marginals(row, all); };
  }
  if (estimates_pairs()) {
    note = [&](std::size_t row, const inference::Tables& all) {
      competition_->note_pairs(row, all);
    };
  }
  posteriors_.run(block, own_ ? Propagator::Take() : note);
  if (own_) own_->run(block, note);
  if (best_) best_->finish(block);
  if (options_.explainer) {
    explain_each(block, context_.problem.network(), options_.explainer, *explanation_columns_,
                 context_.problem.budget);
  }
  if (competition_) competition_->run(block, own_ ? own_->posteriors() : posteriors_);
  if (scorer_) scorer_->run(block, posteriors_);
  const std::vector<std::size_t> rows = block.sound_rows();
  measure_surprise(rows);
  tally(block, rows);
}

void Solver::measure_surprise(std::span<const std::size_t> rows) {
  const explain::DiagnosticProblem& problem = context_.problem;
  for (const std::size_t row : rows) {
    const Weight total = posteriors_.total(row);
    const double log = explain::log_ratio(total, problem.before.total).value_or(0);
    surprise_->numbers[row] = std::max(0.0, -log / std::numbers::ln2);
    log_evidence_->numbers[row] = problem.network().markov ? total.log() : log;
  }
}

void Solver::tally(const Block& block, std::span<const std::size_t> rows) {
  for (const std::size_t row : rows) {
    const double weight = block.weights[row];
    answered_ += weight;
    greatest_error_ = std::max(greatest_error_, posteriors_.error(row));
    for (std::size_t i = 0; i < sums_.size(); ++i) {
      const double posterior = posteriors_.of(hypotheses_.suspects[i], row);
      sums_[i] += weight * posterior;
      likely_[i] += posterior - posteriors_.error(row) > 0.5 ? weight : 0;
    }
  }
}

void Solver::summarise(CaseSummary& summary) const {
  for (std::size_t i = 0; i < sums_.size(); ++i) {
    const Measure mean = answered_ > 0 ? Measure(sums_[i] / answered_) : Measure();
    summary.hypotheses.push_back({hypotheses_.entries[hypotheses_.suspects[i]].name, mean,
                                  static_cast<std::size_t>(std::llround(likely_[i]))});
  }
  summary.error = greatest_error_;
  if (scorer_) summary.score = scorer_->score();
}

}  // namespace abduce::cases
