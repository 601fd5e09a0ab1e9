#pragma once

#include <span>
#include <string>
#include <vector>

#include "base/budget.hpp"
#include "logic/program.hpp"
#include "theory/examples.hpp"

// Running learned clauses beside their background, here and in SWI-Prolog.
namespace abduce::learning {

/// `head :- body`; a null body makes a fact.
logic::Clause make_clause(logic::Term head, logic::Term body, logic::Terms& terms);

/// The recursive predicates of `clauses`, but for those whose one recursive call is on a proper
/// part of the first argument, which end without a table.
std::vector<logic::Functor> needing_tables(const logic::Program& background,
                                           std::span<const logic::Clause> clauses);

/// The `:- multifile` and `:- table` lines that SWI-Prolog needs before `clauses`.
std::string directives(const logic::Program& background, std::span<const logic::Clause> clauses);

/// `clauses` in a layer over `background`, tabled where they need it.
logic::Program deployed(const logic::Program& background, std::span<const logic::Clause> clauses);

/// The positives that `program` does not prove and the negatives that it does. An error, or a
/// proof that passes five million steps, proves nothing.
theory::Examples wrong_examples(const logic::Program& program, const theory::Examples& examples,
                                const Budget& budget);

}  // namespace abduce::learning
