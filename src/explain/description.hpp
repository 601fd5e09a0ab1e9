#pragma once

#include <span>
#include <vector>

#include "explain/diagnostic_problem.hpp"

namespace abduce::explain {

/// Which of an explanation's states it is written with.
enum class Claims { not_normal, all };

/// The explanation that these states make, with its log joint, posterior and, unless that is
/// dear, Bayes factor. A problem without totals gets log joints alone.
/// `log_weights`, if given, are those of the explanations together with the evidence. They are
/// worded as rivals of `best`, which is the first of them unless it is given.
std::vector<Explanation> describe(const DiagnosticProblem& problem,
                                  std::span<const std::vector<Literal>> explanations, Claims claims,
                                  std::span<const double> log_weights = {},
                                  std::span<const Literal> best = {});
/// The same without the figures.
std::vector<Explanation> word(const DiagnosticProblem& problem,
                              std::span<const std::vector<Literal>> explanations, Claims claims,
                              std::span<const Literal> best = {});

}  // namespace abduce::explain
