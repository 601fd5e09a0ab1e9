#include "cases/run.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <utility>

#include "base/spelling.hpp"
#include "base/text.hpp"
#include "cases/outcomes.hpp"
#include "cases/solver.hpp"
#include "cases/usual_causes.hpp"
#include "explain/draft.hpp"

namespace abduce::cases {
namespace {

/// The first block is read before the hypotheses, and so the width of a row, are known.
constexpr std::size_t kFirstRows = 256;
constexpr std::size_t kLeastRows = 64;
constexpr std::size_t kMostRows = 1 << 14;
constexpr std::size_t kNumbersPerBlock = 1 << 20;
constexpr std::size_t kErrorsShown = 5;

std::string as_typed(const Finding& finding) {
  if (finding.states.empty()) return (finding.negated ? "\\+" : "") + finding.variable;
  return finding.variable + (finding.negated ? "!=" : "=") + finding.states[0];
}

class Run {
 public:
  Run(CaseTable& table, const Subject& subject, const CaseOptions& options, const Budget& budget)
      : table_(table),
        subject_(subject),
        options_(options),
        budget_(budget),
        question_(options.question),
        layout_(table.header(), subject.vocabulary, options.keep, options.truth,
                table.header_place()) {
    const std::vector<std::string> header = table.header();
    summary_.table = table.header_place().file;
    summary_.model = subject.name;
    summary_.findings = layout_.variables;
    for (const std::size_t column : layout_.passed) {
      const std::string& name = passed_.emplace_back(header[column]);
      summary_.passed.push_back(name.empty() ? fmt::format("column {}", column + 1) : name);
    }
  }

  CaseSummary answer(const Emit& emit) && {
    pose();
    std::vector<CellReader> cells;
    for (const std::string& name : layout_.variables) {
      block_.variables.push_back(network().find(name).value());
      cells.emplace_back(network(), block_.variables.back());
    }
    if (layout_.truth && problem_->chosen) suspect_outcomes();
    unseen_.resize(cells.size());
    table_.next(layout_, cells, kFirstRows, block_, budget_);
    prepare();
    const std::size_t width = (solver_ ? solver_->numbers_per_row() : 0) + table_.header().size();
    const std::size_t rows = std::clamp(kNumbersPerBlock / width, kLeastRows, kMostRows);
    do {
      budget_.check(fmt::format("answering the cases, after {}", summary_.cases));
      answer_block();
      emit(passed_, block_, sheet_);
      share_done_ = table_.progress();
      report();
    } while (table_.next(layout_, cells, rows, block_, budget_));
    return finish();
  }

 private:
  [[nodiscard]] const Network& network() const { return problem_ ? problem_->network() : atoms_; }
  void report() const { budget_.report(share_done_, counted(summary_.cases, "case")); }

  void pose() {
    if (!subject_.pose) {
      if (layout_.truth) {
        throw UsageError(fmt::format("{} needs posteriors; give the abducibles a {}",
                                     spelled("--truth"), spelled("--prior")));
      }
      for (const std::string& name : layout_.variables) {
        atoms_.add_variable({name, {"false", "true"}, Variable::Kind::atom});
      }
      return;
    }
    std::vector<std::string> needed = layout_.variables;
    if (const std::string& truth = layout_.truth_variable; !truth.empty()) {
      needed.push_back(truth);
      question_.hypotheses.push_back(truth);
    }
    problem_ = subject_.pose(question_, needed);
    // A column of truths scores every state of its variable, an atom's "false" too.
    if (const auto truth = network().find(layout_.truth_variable)) {
      for (State state = 0; state < network().states(*truth); ++state) {
        if (std::ranges::count(problem_->hypotheses, Literal{*truth, state}) > 0) continue;
        problem_->hypotheses.push_back({*truth, state});
        problem_->listed_only.push_back(true);
      }
    }
  }

  /// An outcome says that the hypotheses which it leaves out were false. That holds only for those
  /// that its column keeps a record of, so no others may be scored.
  void suspect_outcomes() {
    std::vector<question::NamedHypothesis> named;
    for (const Literal each :
         diagnoses_named(*problem_, table_.sample(*layout_.truth), block_.variables)) {
      named.push_back({each.variable, each.state});
      question_.hypotheses.push_back(network().label(each));
    }
    if (question_.hypotheses.empty()) {
      throw InputError(
          fmt::format(
              "the column {} names no variable or state of the model; name the diagnoses with {}",
              options_.truth, spelled("-H")),
          table_.header_place());
    }
    summary_.notes.push_back(
        fmt::format("The hypotheses ({}) are those that the column {} names; name others with {}.",
                    listed(question_.hypotheses), options_.truth, spelled("-H")));
    explain::set_hypotheses(*problem_, named);
    problem_->chosen = false;
  }

  void suspect_usual_causes() {
    const bool explains = options_.kind == Answer::Kind::explain;
    const std::vector<VariableId> causes = usual_causes(*problem_, block_.variables, !explains);
    if (causes.empty() && !explains) {
      throw InputError(fmt::format("every variable is a column, so none is left to be a "
                                   "hypothesis; name a fault's column with {}",
                                   spelled("--keep")),
                       table_.header_place());
    }
    std::vector<std::string> names(causes.size());
    std::ranges::transform(causes, names.begin(),
                           [&](auto id) { return network().variable(id).name; });
    summary_.notes.push_back(fmt::format(
        "The model marks no faults, so {}the posteriors are those of the columns' usual causes "
        "({}). Give it roles, or name the hypotheses.",
        explains ? "each case is explained by the causes that its own findings raise, and " : "",
        names.empty() ? "none" : listed(names)));
    explain::set_hypotheses(*problem_, explain::whole(causes));
  }

  /// A table that was drawn from a model has a column for each fault, which gives the answer away.
  void note_observed_hypotheses() {
    if (problem_->every_variable) return;
    std::vector<std::string> names;
    for (const VariableId id : problem_->variables) {
      if (std::ranges::count(block_.variables, id) > 0)
        names.push_back(network().variable(id).name);
    }
    if (names.empty()) return;
    summary_.notes.push_back(
        fmt::format("Some hypotheses ({}) are also read as findings; to infer one instead, name "
                    "its column with {}.",
                    listed(names), spelled("--keep")));
  }

  [[nodiscard]] Explainer explainer() const {
    if (!subject_.explain) return {};
    return [this](std::vector<Finding> findings, const Budget& budget) {
      Question own = question_;
      own.evidence.insert(own.evidence.end(), findings.begin(), findings.end());
      return subject_.explain(own, budget);
    };
  }

  void prepare() {
    if (problem_) {
      if (problem_->chosen) suspect_usual_causes();
      note_observed_hypotheses();
      std::vector<VariableId> seen = explain::variables_of(problem_->evidence);
      seen.insert(seen.end(), block_.variables.begin(), block_.variables.end());
      for (std::string& note : explain::notes_on(*problem_, seen))
        summary_.notes.push_back(std::move(note));
      summary_.evidence = problem_->findings;
      summary_.interventions = problem_->interventions;
      const double share = table_.progress();
      const double cases = static_cast<double>(block_.rows) / (share > 0 ? share : 1e-3);
      Context context{*problem_, static_cast<std::size_t>(cases), [this] { report(); }};
      context.estimating = needs_estimates(context, block_, problem_->variables);
      solver_.emplace(std::move(context), block_.variables,
                      Solver::Options{options_.kind, explainer(), layout_.truth.has_value(),
                                      network().find(layout_.truth_variable),
                                      problem_->chosen && options_.kind == Answer::Kind::explain},
                      sheet_);
    } else {
      explanations_.emplace(sheet_);
      for (const Finding& each : question_.evidence) summary_.evidence.push_back(as_typed(each));
      for (const Finding& each : question_.interventions)
        summary_.interventions.push_back(as_typed(each));
    }
    errors_ = &sheet_.add("error", Column::Kind::text);
  }

  void answer_block() {
    sheet_.reset(block_.rows);
    if (solver_) {
      solver_->solve(block_);
    } else {
      explain_each(block_, atoms_, explainer(), *explanations_, budget_);
    }
    summary_.cases += block_.rows;
    for (std::size_t column = 0; column < unseen_.size(); ++column) {
      if (!network().variable(block_.variables[column]).fitted) continue;
      for (std::size_t row = 0; row < block_.rows; ++row) {
        unseen_[column] += block_.codes_of(row)[column] == kUnseen ? 1 : 0;
      }
    }
    for (const Output& column : sheet_.columns()) {
      if (column.name == "exact" && column.kind == Column::Kind::boolean) {
        unproven_ += std::ranges::count(column.numbers, 0.0);
      }
    }
    for (std::size_t row = 0; row < block_.rows; ++row) {
      if (block_.errors[row].empty()) continue;
      errors_->texts[row] = block_.errors[row];
      if (++summary_.failed > kErrorsShown) continue;
      summary_.errors.push_back(fmt::format("{}{}: {}",
                                            summary_.table.empty() ? "row " : summary_.table + ':',
                                            block_.lines[row], block_.errors[row]));
    }
  }

  void note_unseen_values() {
    std::vector<std::string> counts;
    for (std::size_t column = 0; column < unseen_.size(); ++column) {
      if (unseen_[column] == 0) continue;
      counts.push_back(fmt::format("{} in {}", unseen_[column], layout_.variables[column]));
    }
    if (counts.empty()) return;
    summary_.notes.push_back(fmt::format(
        "Values that the model never saw when it was fitted were taken as not observed: {}.",
        listed(counts)));
  }

  CaseSummary finish() {
    if (solver_) solver_->summarise(summary_);
    note_unseen_values();
    for (std::string& note : table_.notes()) summary_.notes.push_back(std::move(note));
    if (layout_.weight && solver_) {
      summary_.notes.emplace_back("In the totals, each row counts as often as its NumCases says.");
    }
    if (table_.short_rows() > 0) {
      summary_.notes.push_back(
          fmt::format("{} had fewer cells than the header; the last columns were taken as blank.",
                      counted(table_.short_rows(), "row")));
    }
    summary_.exact = unproven_ == 0 && summary_.error == 0;
    if (summary_.error > 0) {
      summary_.notes.emplace_back(
          "Some cases were too wide to sum, so their figures, and any totals, are estimates; the "
          "column posterior_error says how far off a case may be, 19 times in 20.");
    }
    if (unproven_ > 0) {
      summary_.notes.push_back(
          fmt::format("In {} the explanation is not proven best; see the column exact.",
                      counted(unproven_, "case")));
    }
    return std::move(summary_);
  }

  CaseTable& table_;
  const Subject& subject_;
  const CaseOptions& options_;
  const Budget& budget_;
  Question question_;
  Layout layout_;
  std::vector<std::string> passed_;

  std::optional<explain::DiagnosticProblem> problem_;
  std::optional<Solver> solver_;
  // Without probabilities, there are only the columns' atoms and each case's explanation.
  Network atoms_;
  std::optional<ExplanationColumns> explanations_;

  Block block_;
  Sheet sheet_;
  Output* errors_ = nullptr;
  CaseSummary summary_;
  std::size_t unproven_ = 0;
  /// For each column of findings: its cells that are `kUnseen`.
  std::vector<std::size_t> unseen_;
  double share_done_ = -1;
};

}  // namespace

CaseSummary run(CaseTable& table, const Subject& subject, const CaseOptions& options,
                const Budget& budget, const Emit& emit) {
  return Run(table, subject, options, budget).answer(emit);
}

}  // namespace abduce::cases
