#pragma once

#include <optional>
#include <vector>

#include "diagnose/parameters.hpp"

namespace abduce::diagnose {

/// A slight change multiplies or divides a number's odds by at most this, as from 0.10 to 0.12.
constexpr double kSlightChange = 1.25;

/// Whether a slight change of one number might alter the diagnosis. It needs no inference, as no
/// change of a number's odds changes the odds between two hypotheses by more (Chan and Darwiche
/// 2002).
bool may_be_fragile(const explain::DiagnosticProblem& problem);
/// The numbers whose least change alters the diagnosis, against the close rivals only and within
/// what an extra may cost; empty unless that change is slight. A hypothesis that probably holds
/// along with the leader is no rival.
std::optional<Sensitivity> fragility(const explain::DiagnosticProblem& problem,
                                     const std::vector<ClauseParameters>& clauses);

}  // namespace abduce::diagnose
