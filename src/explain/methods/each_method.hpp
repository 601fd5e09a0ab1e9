#pragma once

#include "explain/inquiry.hpp"

// Each method searches within `budget`, and describes what it found within the inquiry's own.
namespace abduce::explain {

Ranking most_relevant(const Inquiry& inquiry, const ExplainOptions& options, const Budget& budget);
Ranking explanation_tree(const Inquiry& inquiry, const ExplainOptions& options,
                         const Budget& budget);
Ranking causal_tree(const Inquiry& inquiry, const ExplainOptions& options, const Budget& budget);
Ranking most_frugal(const Inquiry& inquiry, const ExplainOptions& options, const Budget& budget);
Ranking independence_based(const Inquiry& inquiry, const ExplainOptions& options,
                           const Budget& budget);

}  // namespace abduce::explain
