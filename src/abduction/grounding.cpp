#include "abduction/grounding.hpp"

#include <algorithm>
#include <array>
#include <string_view>
#include <unordered_set>

#include "abduce/error.hpp"
#include "logic/analysis.hpp"
#include "logic/loader.hpp"

namespace abduce::abduction {
namespace {

using logic::Functor;
using logic::Term;

/// The predicates whose answers are committed to or collected, with all that they call. Those must
/// run as plain Prolog, so nothing is assumed of them.
std::unordered_set<Functor> procedural_predicates(const logic::Program& program) {
  constexpr std::array<std::string_view, 8> kCollectors = {
      "findall", "setof", "bagof", "aggregate_all", "forall", "once", "ignore", "all"};
  std::unordered_set<Functor> found;
  std::vector<Functor> pending;
  const auto add_calls = [&](Term body) {
    logic::for_each_call(program, body, [&](Functor called, bool) {
      if (!program.is_builtin(called) && found.insert(called).second) pending.push_back(called);
    });
  };
  for (const logic::Predicate* predicate : program.predicates()) {
    if (!predicate->has_rules) continue;
    for (const logic::ClauseId id : program.clauses_of(predicate->functor)) {
      const Term body = program.clause(id).body;
      logic::for_each_subterm(body, [&](Term goal) {
        if (goal.is(logic::Known::cut)) add_calls(body);
        if (goal.is(logic::Known::if_then) || goal.is(logic::Known::soft_if))
          add_calls(goal.arg(0));
        if (goal.is_compound() && std::ranges::count(kCollectors, goal.name()) != 0 &&
            program.is_builtin(goal.functor())) {
          add_calls(goal);
        }
        return true;
      });
    }
  }
  while (!pending.empty()) {
    const Functor functor = pending.back();
    pending.pop_back();
    for (const logic::ClauseId id : program.clauses_of(functor)) add_calls(program.clause(id).body);
  }
  return found;
}

/// The same grounding, in which a goal that may be assumed and has unbound arguments stands for
/// all its instances over the constants.
logic::Derivation ranged(const logic::Program& program, std::span<const Term> goals,
                         const logic::DeriveOptions& options, const Budget& budget) {
  std::vector<Functor> functors;
  for (const logic::Predicate* known : program.predicates()) functors.push_back(known->functor);
  for (const logic::UnknownCall& call : logic::unknown_calls(program)) {
    functors.push_back(call.functor);
  }
  logic::Program layer = logic::Program::over(program);
  for (const Functor functor : functors) {
    if (functor.arity() == 0 || !options.assumable(functor)) continue;
    layer.add({.head = logic::most_general(functor, program.terms()),
               .body = program.terms().make(logic::Known::truth),
               .variables = functor.arity(),
               .kind = logic::Clause::Kind::abducible});
  }
  return logic::derive(layer, goals, options, budget);
}

}  // namespace

logic::Derivation ground(const logic::Program& program, const Request& request,
                         const Budget& budget, std::vector<std::string>& notes) {
  const std::unordered_set<Functor> procedural = procedural_predicates(program);
  logic::DeriveOptions options;
  options.recorded = [&](Functor functor) { return !procedural.contains(functor); };
  options.leaves = true;
  options.unknown_fails = declares_nothing(program);
  if (!request.hypotheses.empty()) {
    options.assumable = [&](Functor functor) {
      const logic::Predicate* predicate = program.find(functor);
      return (predicate == nullptr || !predicate->abducible) &&
             std::ranges::count(request.hypotheses, functor, &Term::functor) != 0;
    };
  } else if (declares_nothing(program)) {
    options.assumable = options.recorded;
  }
  for (const logic::Signed& set : request.interventions) options.intervened.push_back(set.atom);
  std::vector<Term> goals;
  for (const logic::Signed& observation : request.observations) goals.push_back(observation.atom);

  logic::Derivation narrow = logic::derive(program, goals, options, budget);
  if (!options.assumable) return narrow;
  try {
    return ranged(program, goals, options, budget);
  } catch (const Error&) {
    // Too many instances, or one that a built-in cannot take, such as a name in a sum.
    budget.check("grounding the program");
    notes.emplace_back(
        "A goal was assumed only where it is called with all its arguments bound. To assume "
        "others, declare them, as in abducible(p(X)) :- q(X).");
    return narrow;
  }
}

}  // namespace abduce::abduction
