#pragma once

#include <span>
#include <vector>

#include "diagnose/parameters.hpp"

namespace abduce::diagnose {

/// One-way sensitivity analysis. `clauses` are those of a program, and empty for a network.
Sensitivity sensitivity(const explain::DiagnosticProblem& problem,
                        const std::vector<ClauseParameters>& clauses, bool brief = false);

/// What a result says of the question and of the first two of `ranked`, before any number.
Sensitivity heading(const explain::DiagnosticProblem& problem, std::span<const Contender> ranked);

}  // namespace abduce::diagnose
