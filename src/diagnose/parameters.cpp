#include "diagnose/parameters.hpp"

#include <algorithm>
#include <functional>
#include <limits>
#include <utility>

#include "diagnose/rows.hpp"

namespace abduce::diagnose {
namespace {

using explain::DiagnosticProblem;
using RowKind = Sensitivity::Row::Kind;

std::optional<LinkedNetwork> linked_if_noisy(const Network& network) {
  for (VariableId id = 0; id < network.size(); ++id) {
    if (network.noisy_max(id) != nullptr) return LinkedNetwork(network);
  }
  return std::nullopt;
}

std::vector<bool> factors_in(const Network& network, std::span<const Parameters::Table> tables) {
  std::vector<bool> held(network.factors().size());
  for (const Parameters::Table& table : tables) {
    for (const std::size_t factor : table.factors) held[factor] = true;
  }
  return held;
}

std::vector<VariableId> variables_in(std::span<const Contender> ranked) {
  std::vector<VariableId> asked;
  for (const Contender& each : ranked) {
    if (std::ranges::count(asked, each.literal.variable) == 0)
      asked.push_back(each.literal.variable);
  }
  return asked;
}

}  // namespace

std::vector<Contender> contenders(const DiagnosticProblem& problem,
                                  const inference::Tables& tables) {
  std::vector<std::size_t> scope_of(problem.network().size());
  for (std::size_t i = 0; i < problem.variables.size(); ++i) scope_of[problem.variables[i]] = i;
  std::vector<Contender> ranked;
  for (std::size_t i = 0; i < problem.hypotheses.size(); ++i) {
    if (problem.listed_only[i]) continue;
    const Literal literal = problem.hypotheses[i];
    const Weight weight = tables[scope_of[literal.variable]][literal.state];
    ranked.push_back({literal, std::min((weight / tables.total).value(), 1.0)});
  }
  std::ranges::stable_sort(ranked, std::greater{}, &Contender::posterior);
  return ranked;
}

Parameters::Parameters(const DiagnosticProblem& problem,
                       const std::vector<ClauseParameters>& clauses,
                       std::span<const Contender> ranked, bool zeros_move)
    : linked_(linked_if_noisy(problem.network())),
      network_(linked_ ? linked_->network : problem.network()),
      tables_(list_tables(problem, clauses)),
      derivatives_(network_, factors_in(network_, tables_), zeros_move, problem.evidence,
                   variables_in(ranked), problem.budget),
      leader_(ranked[0]) {}

std::vector<Parameters::Table> Parameters::list_tables(
    const DiagnosticProblem& problem, const std::vector<ClauseParameters>& clauses) const {
  const Network& original = problem.network();
  const auto table_of = [&](VariableId id) -> std::size_t {
    return network_.conditional(id) - network_.factors().data();
  };
  std::vector<Table> tables;
  for (const ClauseParameters& clause : clauses) {
    if (clause.choices.empty()) continue;
    tables.push_back({{}, RowKind::clause, clause.choices[0], &clause});
    for (const VariableId id : clause.choices) tables.back().factors.push_back(table_of(id));
  }
  for (std::size_t i = 0; original.markov && i < network_.factors().size(); ++i) {
    tables.push_back({{i}, RowKind::potential, network_.factors()[i].scope.back()});
  }
  if (original.markov || original.from_program) return tables;
  for (VariableId id = 0; id < original.size(); ++id) {
    if (original.variable(id).kind == Variable::Kind::auxiliary || original.noisy_max(id) ||
        std::ranges::count(problem.settings, id, &Literal::variable) > 0) {
      continue;
    }
    tables.push_back({{table_of(id)}, RowKind::table, id});
  }
  if (!linked_) return tables;
  for (const auto [child, outcome] : linked_->links) {
    const RowKind kind = network_.parents(outcome).empty() ? RowKind::leak : RowKind::link;
    tables.push_back({{table_of(outcome)}, kind, child});
  }
  return tables;
}

void Parameters::weigh_leader() {
  total_slopes_ = slopes(std::nullopt);
  leader_slopes_ = slopes(leader_.literal);
}

Parameters::Slopes Parameters::slopes(std::optional<Literal> state) {
  Slopes found = derivatives_.of(state);
  if (network_.markov) return found;  // Its weights move alone.
  for (const Table& table : tables_) {
    const std::span<const double> values = factor_of(table).values;
    const std::size_t states = network_.states(table.child);
    const auto sums = std::span(found).subspan(derivatives_.start(table.factors[0]));
    for (const std::size_t use : table.factors) {
      const auto own = std::span(found).subspan(derivatives_.start(use), values.size());
      for (std::size_t at = 0; at < values.size(); at += states) {
        turn_into_slopes(values.subspan(at, states), own.subspan(at, states));
      }
      for (std::size_t i = 0; use != table.factors[0] && i < own.size(); ++i) sums[i] += own[i];
    }
  }
  return found;
}

bool Parameters::starts_row(const Entry& entry) const {
  return entry.table->clause != nullptr ? entry.position == 1
                                        : entry.position % network_.states(entry.table->child) == 0;
}

Sensitivity::Row Parameters::row_of(const Entry& entry) const {
  const Table& table = *entry.table;
  if (table.clause != nullptr) return table.clause->row;
  const std::vector<VariableId>& scope = factor_of(table).scope;
  Sensitivity::Row row{table.kind, network_.variable(table.child).name};
  row.given.resize(scope.size() - 1);
  std::size_t rest = entry.position / network_.states(table.child);
  for (std::size_t i = row.given.size(); i-- > 0;) {
    const Variable& parent = network_.variable(scope[i]);
    row.given[i] = {parent.name, parent.states[rest % parent.states.size()]};
    rest /= parent.states.size();
  }
  return row;
}

Sensitivity::Parameter Parameters::describe(const Entry& entry, std::size_t row) const {
  const auto [table, position, value, place] = entry;
  const std::vector<std::string>& states = network_.variable(table->child).states;
  Sensitivity::Parameter parameter{
      row,
      table->clause != nullptr ? table->clause->heads[position - 1]
                               : states[position % states.size()],
      value, difference(leader_slopes_[place], leader_.posterior * total_slopes_[place])};
  const auto posterior_with = [&](double factor) {
    const double step =
        (network_.markov ? entry.value * factor : with_odds_times(entry.value, factor)) -
        entry.value;
    const double change = parameter.derivative * step / (1 + total_slopes_[entry.place] * step);
    return std::clamp(leader_.posterior + change, 0.0, 1.0);
  };
  parameter.halved = posterior_with(0.5);
  parameter.doubled = posterior_with(2);
  return parameter;
}

/// Where a margin with this slope is used up, if the entry can take that value and the leader is
/// still possible there.
std::optional<double> Parameters::crossing(const Entry& entry, double margin, double slope) const {
  const double value = entry.value;
  const double leader = leader_.posterior;
  if (slope == 0) return std::nullopt;
  if (std::abs(margin) <= kLevel * leader) return value;
  const double most = network_.markov ? std::numeric_limits<double>::max() : 1;
  const double root = value - margin / slope;
  const double bounded = std::clamp(root, 0.0, most);
  const bool possible = leader + leader_slopes_[entry.place] * (bounded - value) > 1e-10 * leader;
  if (!possible || !(std::abs(root - bounded) <= kLevel * value)) return std::nullopt;
  return bounded;
}

}  // namespace abduce::diagnose
