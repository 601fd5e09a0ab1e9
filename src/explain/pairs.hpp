#pragma once

#include <span>
#include <vector>

#include "explain/diagnostic_problem.hpp"
#include "explain/errors.hpp"

namespace abduce::explain {

/// The competition between every two of these hypotheses of the problem that are states of
/// different variables. `Pair::a` and `Pair::b` are positions in `hypotheses`, with a before b.
std::vector<Pair> all_pairs(const DiagnosticProblem& problem, std::span<const Literal> hypotheses);
/// The same from joint tables, which are sampled for `share` of the budget unless they are cheap.
/// `all_pairs` turns to this where the problem's own tables are estimates.
std::vector<Pair> estimated_pairs(const DiagnosticProblem& problem,
                                  std::span<const Literal> hypotheses, double share);
/// The cells of two hypotheses, from the joint table of a's variable and then b's.
UncertainCells cells_in(const inference::Tables& tables, std::size_t scope, const Network& network,
                        Literal a, Literal b);

}  // namespace abduce::explain
