#pragma once

#include <span>
#include <string>
#include <unordered_set>
#include <vector>

#include "logic/derivation.hpp"
#include "logic/program.hpp"

namespace abduce::theory {

/// Where a program leaves the Horn clauses that the measures are defined for.
struct Scope {
  /// One sentence for each clause that is a cause.
  std::vector<std::string> causes;
  bool probabilities = false;
  bool cuts = false;
};

/// The predicates whose truth the theory can change.
std::unordered_set<logic::Functor> affected_predicates(const logic::Program& program,
                                                       std::span<const logic::ClauseId> theory);

Scope check_theory(const logic::Program& program, std::span<const logic::ClauseId> theory,
                   const std::unordered_set<logic::Functor>& affected);
/// Adds the clauses of the background through which the examples depend on a probability, or on
/// something that the theory does not prove.
void check_background(const logic::Program& program, const logic::Derivation& derivation,
                      Scope& scope);

/// "file:line: ", or nothing for a clause from no file.
std::string place_prefix(const logic::Program& program, logic::ClauseId id);

}  // namespace abduce::theory
