#pragma once

#include <optional>
#include <string>
#include <vector>

#include "abduce/diagnose.hpp"
#include "explain/diagnostic_problem.hpp"

namespace abduce::diagnose {

/// One probabilistic clause of a program, and the parentless variables that all have its table.
struct ClauseParameters {
  Sensitivity::Row row;
  /// Those of the states from 1 on; state 0 is that none is chosen.
  std::vector<std::string> heads;
  std::vector<VariableId> choices;
};

/// A hypothesis with its posterior.
struct Contender {
  Literal literal;
  double posterior = 0;
};
/// The hypotheses that are not normal states, the most probable first. `tables` are the marginals
/// of `problem.variables`.
std::vector<Contender> contenders(const explain::DiagnosticProblem& problem,
                                  const inference::Tables& tables);

/// `clauses` are those of a program, and empty for a network.
Sensitivity sensitivity(const explain::DiagnosticProblem& problem,
                        const std::vector<ClauseParameters>& clauses, bool brief = false);

/// Whether a slight change of one number might alter the diagnosis. It needs no inference, as no
/// change of a number's odds changes the odds between two hypotheses by more (Chan and Darwiche
/// 2002).
bool may_be_fragile(const explain::DiagnosticProblem& problem);
/// What `sensitivity` finds of the numbers, against the close rivals only and within what an extra
/// may cost; empty unless a slight change alters the diagnosis. A hypothesis that probably holds
/// along with the leader is no rival.
std::optional<Sensitivity> fragility(const explain::DiagnosticProblem& problem,
                                     const std::vector<ClauseParameters>& clauses);

/// A slight change multiplies or divides a number's odds by at most this, as from 0.10 to 0.12.
constexpr double kSlightChange = 1.25;

}  // namespace abduce::diagnose
