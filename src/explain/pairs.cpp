#include "explain/pairs.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <optional>

#include "abduce/error.hpp"
#include "base/spelling.hpp"
#include "explain/errors.hpp"
#include "explain/measures.hpp"
#include "explain/pair_tables.hpp"

namespace abduce::explain {
namespace {

/// The hypotheses' pairs, of different variables, without their measures.
std::vector<Pair> pairs_among(std::span<const Literal> hypotheses) {
  std::vector<Pair> pairs;
  for (std::size_t a = 0; a < hypotheses.size(); ++a) {
    for (std::size_t b = a + 1; b < hypotheses.size(); ++b) {
      if (hypotheses[a].variable != hypotheses[b].variable) pairs.push_back({a, b});
    }
  }
  return pairs;
}

}  // namespace

UncertainCells cells_in(const inference::Tables& tables, std::size_t scope, const Network& network,
                        Literal a, Literal b) {
  const State states = network.states(b.variable);
  UncertainCells table;
  for (std::size_t entry = 0; entry < tables[scope].size(); ++entry) {
    const std::size_t cell =
        (entry / states == a.state ? 0 : 2) + (entry % states == b.state ? 0 : 1);
    table.cells[cell] += (tables[scope][entry] / tables.total).value();
    table.errors[cell] += tables.error(tables.starts[scope] + entry);
  }
  return table;
}

std::vector<Pair> estimated_pairs(const DiagnosticProblem& problem,
                                  std::span<const Literal> hypotheses, double share) {
  std::vector<Pair> pairs = pairs_among(hypotheses);
  if (pairs.empty()) return pairs;
  std::vector<inference::Scope> scopes;
  scopes.reserve(pairs.size());
  for (const Pair& pair : pairs) {
    scopes.push_back({hypotheses[pair.a].variable, hypotheses[pair.b].variable});
  }
  const auto tables_under = [&](const Evidence& evidence, bool summed, double own_share) {
    // Where even the marginals were out of reach, planning for the pairs would be wasted.
    std::optional<inference::Tables> tables;
    if (summed) {
      tables = problem.engine->tables_if_cheap(evidence, scopes, kMostExtraWork,
                                               problem.budget.portion(own_share));
    }
    return tables ? *tables : problem.engine->sample(evidence, scopes, problem.budget, own_share);
  };
  const inference::Tables after = tables_under(problem.evidence, problem.after.exact, 0.7 * share);
  const inference::Tables before =
      problem.evidence.empty() ? after : tables_under({}, problem.before.exact, 0.3 * share);
  for (std::size_t i = 0; i < pairs.size(); ++i) {
    const Literal a = hypotheses[pairs[i].a];
    const Literal b = hypotheses[pairs[i].b];
    Pair measured = competition(cells_in(before, i, problem.network(), a, b),
                                cells_in(after, i, problem.network(), a, b));
    measured.a = pairs[i].a;
    measured.b = pairs[i].b;
    pairs[i] = measured;
  }
  return pairs;
}

std::vector<Pair> all_pairs(const DiagnosticProblem& problem, std::span<const Literal> hypotheses) {
  constexpr std::size_t kAlwaysAllowed = 200;
  constexpr double kShareForPairs = 0.5;
  const std::size_t count = hypotheses.size();
  if (count < 2) return {};
  if (problem.estimated()) return estimated_pairs(problem, hypotheses, kShareForPairs);
  if (count > kAlwaysAllowed && !problem.budget.fits(static_cast<double>(count * count) * 300)) {
    throw LimitError(fmt::format(
        "the pairs of {} hypotheses do not fit in memory; name fewer with {}, or raise {}", count,
        spelled("-H"), spelled("--memory-limit")));
  }
  std::vector<std::size_t> slots;
  slots.reserve(count);
  for (const Literal hypothesis : hypotheses) {
    slots.push_back(std::ranges::find(problem.variables, hypothesis.variable) -
                    problem.variables.begin());
  }
  const auto tables_under = [&](const Evidence& evidence, const inference::Tables& marginals) {
    const std::vector<Odds> all = odds_of(marginals);
    std::vector<Odds> odds(count);
    for (std::size_t i = 0; i < count; ++i) {
      odds[i] = all[marginals.starts[slots[i]] + hypotheses[i].state];
    }
    return SingleCase(*problem.engine, evidence, hypotheses, count, problem.budget)
        .pair_tables({}, std::move(odds));
  };
  const PairTables before = tables_under({}, problem.before);
  const PairTables after =
      problem.evidence.empty() ? before : tables_under(problem.evidence, problem.after);
  std::vector<Pair> pairs;
  pairs.reserve(count * (count - 1) / 2);
  for (std::size_t a = 0; a < count; ++a) {
    for (std::size_t b = a + 1; b < count; ++b) {
      if (slots[a] == slots[b]) continue;
      Pair& pair = pairs.emplace_back(competition(before.cells(0, a, b), after.cells(0, a, b)));
      pair.a = a;
      pair.b = b;
    }
  }
  return pairs;
}

}  // namespace abduce::explain
