#include "cases/competition.hpp"

#include <algorithm>
#include <optional>
#include <utility>

#include "cases/case_table.hpp"
#include "explain/pairs.hpp"

namespace abduce::cases {

Competition::Competition(const Context& context, const Hypotheses& hypotheses, bool all_pairs,
                         Sheet& sheet)
    : context_(context),
      hypotheses_(hypotheses),
      count_(hypotheses.suspects.size()),
      propagator_(context, inference::singletons(hypotheses.variables), hypotheses.variables),
      members_(hypotheses.members()) {
  if (!all_pairs) {
    leader_ = &sheet.add("leader", Column::Kind::text);
    leader_posterior_ = &sheet.add("leader_posterior");
    second_ = &sheet.add("also_likely", Column::Kind::text);
    rival_ = &sheet.add("rival", Column::Kind::text);
    rival_degree_ = &sheet.add("rival_degree");
    return;
  }
  pairs_.resize(count_ * count_);
  for (std::size_t a = 0; a < count_; ++a) {
    for (std::size_t b = a + 1; b < count_; ++b) {
      if (suspect(a).slot == suspect(b).slot) continue;
      pairs_[a * count_ + b] = &sheet.add(suspect(a).name + " vs " + suspect(b).name);
    }
  }
  if (context.estimating) degree_errors_ = &sheet.add("degree_error");
}

std::vector<inference::Scope> Competition::pair_scopes(const Hypotheses& hypotheses) {
  std::vector<inference::Scope> scopes;
  for (std::size_t a = 0; a < hypotheses.suspects.size(); ++a) {
    for (std::size_t b = a + 1; b < hypotheses.suspects.size(); ++b) {
      const VariableId first = hypotheses.entries[hypotheses.suspects[a]].literal.variable;
      const VariableId second = hypotheses.entries[hypotheses.suspects[b]].literal.variable;
      if (first != second) scopes.push_back({first, second});
    }
  }
  return scopes;
}

void Competition::note_pairs(std::size_t row, const inference::Tables& tables) const {
  std::size_t scope = hypotheses_.variables.size();
  double error = 0;
  for (std::size_t i = 0; i < pairs_.size(); ++i) {
    if (pairs_[i] == nullptr) continue;
    const explain::UncertainCells cells =
        explain::cells_in(tables, scope++, context_.problem.network(), suspect(i / count_).literal,
                          suspect(i % count_).literal);
    const Pair pair = explain::competition(cells, cells);
    pairs_[i]->numbers[row] = pair.degree.value_or(kNoValue);
    error = std::max(error, pair.degree_error);
  }
  degree_errors_->numbers[row] = error;
}

void Competition::run(const Block& block, const Posteriors& posteriors) {
  if (count_ == 0 || context_.estimating) return;
  const std::vector<std::size_t> rows = block.sound_rows();
  if (leader_ != nullptr) return run_rivals(block, rows, posteriors);
  if (hypotheses_.variables.size() < 2) return;
  const std::size_t step = explain::PairTables::cases_at_once(count_);
  for (std::size_t first = 0; first < rows.size(); first += step) {
    run_pairs(block, std::span(rows).subspan(first, std::min(step, rows.size() - first)));
  }
}

void Competition::run_pairs(const Block& block, std::span<const std::size_t> rows) {
  const explain::PairTables tables(members_, rows.size(), propagator_.for_pairs(block, rows));
  for_each_piece(rows.size(), pairs_.size(), context_.problem.budget,
                 [&](std::size_t, std::size_t first, std::size_t last) {
                   for (std::size_t c = first; c < last; ++c) {
                     for (std::size_t i = 0; i < pairs_.size(); ++i) {
                       if (pairs_[i] == nullptr) continue;
                       const explain::CellWeights cells = tables.cells(c, i / count_, i % count_);
                       pairs_[i]->numbers[rows[c]] =
                           explain::competition({}, cells).degree.value_or(kNoValue);
                     }
                   }
                 });
}

void Competition::run_rivals(const Block& block, std::span<const std::size_t> all_rows,
                             const Posteriors& posteriors) {
  const auto posterior = [&](std::size_t i, std::size_t row) {
    return posteriors.of(hypotheses_.suspects[i], row);
  };
  std::vector<std::size_t> rows, leaders;
  for (const std::size_t row : all_rows) {
    std::optional<std::size_t> first, second;
    for (std::size_t i = 0; i < count_; ++i) {
      if (!posteriors.on_trial(row, suspect(i).slot, suspect(i).literal.state)) continue;
      if (!first || posterior(i, row) > posterior(*first, row)) {
        second = std::exchange(first, i);
      } else if (!second || posterior(i, row) > posterior(*second, row)) {
        second = i;
      }
    }
    if (!first) continue;
    rows.push_back(row);
    leaders.push_back(*first);
    leader_->texts[row] = suspect(*first).short_name;
    leader_posterior_->numbers[row] = posterior(*first, row);
    if (second && posterior(*second, row) > 0.5) second_->texts[row] = suspect(*second).short_name;
  }
  if (hypotheses_.variables.size() < 2) return;
  const explain::PairTables tables(members_, leaders, propagator_.for_pairs(block, rows));
  const auto find_rival = [&](std::size_t c) {
    const std::size_t row = rows[c];
    std::pair<double, double> strongest{0, 1};
    for (std::size_t i = 0; i < count_; ++i) {
      const std::size_t slot = suspect(i).slot;
      if (slot == suspect(leaders[c]).slot ||
          !posteriors.on_trial(row, slot, suspect(i).literal.state))
        continue;
      const Measure degree = explain::competition({}, tables.cells(c, leaders[c], i)).degree;
      if (std::pair(degree.value_or(0), posterior(i, row)) <= strongest) continue;
      strongest = {*degree, posterior(i, row)};
      rival_->texts[row] = suspect(i).short_name;
      rival_degree_->numbers[row] = *degree;
    }
  };
  for_each_piece(rows.size(), count_, context_.problem.budget,
                 [&](std::size_t, std::size_t first, std::size_t last) {
                   for (std::size_t c = first; c < last; ++c) find_rival(c);
                 });
}

}  // namespace abduce::cases
