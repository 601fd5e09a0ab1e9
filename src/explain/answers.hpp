#pragma once

#include <cstddef>

#include "explain/diagnostic_problem.hpp"

// The four questions. `Answer::model` is left for the caller.
namespace abduce::explain {

Answer query(const DiagnosticProblem& problem, Rank rank);
Answer compete(const DiagnosticProblem& problem, Rank rank);
Answer next(const DiagnosticProblem& problem, Rank rank, std::size_t k);

/// `explain` with a ranking that the caller has found: adds the hypotheses and, unless `brief`,
/// the pairs that matter, the findings for and against, and the best test.
Answer explain_with(const DiagnosticProblem& problem, Rank rank, Ranking ranking,
                    const ExplainOptions& options);
/// For every method but `minimal`.
Answer explain(DiagnosticProblem problem, Rank rank, const ExplainOptions& options);

}  // namespace abduce::explain
