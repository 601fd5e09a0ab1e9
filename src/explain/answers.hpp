#pragma once

#include <cstddef>

#include "explain/inquiry.hpp"

// The four questions. `Answer::model` is left for the caller.
namespace abduce::explain {

Answer query(const Inquiry& inquiry, Rank rank);
Answer compete(const Inquiry& inquiry, Rank rank);
Answer next(const Inquiry& inquiry, Rank rank, std::size_t k);

/// `explain` with a ranking that the caller has found: adds the hypotheses and, unless `brief`,
/// the pairs that matter, the findings for and against, and the best test.
Answer explain_with(const Inquiry& inquiry, Rank rank, Ranking ranking, bool brief);
/// For every method but `minimal`.
Answer explain(Inquiry inquiry, Rank rank, const ExplainOptions& options);

}  // namespace abduce::explain
