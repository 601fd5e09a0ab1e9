#include "theory/scope.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "logic/analysis.hpp"
#include "logic/writer.hpp"

namespace abduce::theory {
namespace {

using logic::ClauseId;
using logic::Functor;

void blame(const logic::Program& program, ClauseId id, std::string_view cause, Scope& scope) {
  std::string text = program.text(id);
  text.pop_back();
  scope.causes.push_back(fmt::format("{}`{}` {}", place_prefix(program, id), text, cause));
}

bool has_cut(logic::Term body) {
  bool found = false;
  logic::for_each_subterm(body, [&](logic::Term goal) {
    using enum logic::Known;
    found = found || goal.is(cut);
    return goal.is(comma) || goal.is(semicolon) || goal.is(if_then) || goal.is(soft_if);
  });
  return found;
}

}  // namespace

std::string place_prefix(const logic::Program& program, ClauseId id) {
  const logic::Clause& clause = program.clause(id);
  return clause.source == nullptr ? "" : fmt::format("{}:{}: ", clause.source->name, clause.line);
}

std::unordered_set<Functor> affected_predicates(const logic::Program& program,
                                                std::span<const ClauseId> theory) {
  std::vector<Functor> heads;
  for (const ClauseId id : theory) {
    const Functor head = program.clause(id).head.functor();
    if (heads.empty() || heads.back() != head) heads.push_back(head);
  }
  return logic::dependants(program, heads);
}

Scope check_theory(const logic::Program& program, std::span<const ClauseId> theory,
                   const std::unordered_set<Functor>& affected) {
  Scope scope;
  for (const ClauseId id : theory) {
    const logic::Clause& clause = program.clause(id);
    Functor negated_own;
    logic::for_each_call(program, clause.body, [&](Functor called, bool negated) {
      if (negated && affected.contains(called)) negated_own = called;
    });
    if (clause.kind == logic::Clause::Kind::probabilistic) {
      scope.probabilities = true;
      if (clause.alternative == 0) blame(program, id, "has a probability", scope);
    } else if (has_cut(clause.body)) {
      scope.cuts = true;
      blame(program, id, "has a cut, so the clauses after it depend on its failing", scope);
    } else if (negated_own) {
      blame(program, id,
            fmt::format("depends on what the theory does not prove of {}",
                        logic::to_text(negated_own)),
            scope);
    }
  }
  return scope;
}

void check_background(const logic::Program& program, const logic::Derivation& derivation,
                      Scope& scope) {
  const bool theory_is_horn = scope.causes.empty();
  const auto is_auxiliary = [&](logic::AtomId atom) { return derivation.atoms[atom].auxiliary; };
  std::set<ClauseId> blamed;
  for (const logic::Derivation::Instance& instance : derivation.instances) {
    const ClauseId id = instance.clause;
    if (id == logic::kNoClause) continue;
    if (instance.choice != logic::kNoChoice) {
      scope.probabilities = true;
      if (blamed.insert(id).second) blame(program, id, "has a probability", scope);
    } else if (theory_is_horn && derivation.choices.empty() &&
               (!derivation.negative(instance).empty() ||
                std::ranges::any_of(derivation.positive(instance), is_auxiliary)) &&
               blamed.insert(id).second) {
      blame(program, id, "depends on what the theory does not prove", scope);
    }
  }
}

}  // namespace abduce::theory
