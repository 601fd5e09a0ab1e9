#include "abduction/grounding.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <functional>
#include <string_view>
#include <unordered_set>

#include "abduce/error.hpp"
#include "logic/analysis.hpp"
#include "logic/graph.hpp"
#include "logic/loader.hpp"
#include "logic/writer.hpp"

namespace abduce::abduction {
namespace {

using logic::Functor;
using logic::Term;

/// What ranging over the constants may take, where the user has not asked for it by name.
constexpr std::size_t kBytesToRange = std::size_t{8} << 20;
constexpr std::size_t kBytesForEachCall = 2000;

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

/// The program with all that may be assumed declared abducible, so that a goal with unbound
/// arguments stands for its instances over the constants.
logic::Program with_declarations(const logic::Program& program, const Request& request,
                                 const logic::DeriveOptions& options) {
  std::vector<Term> patterns = request.hypotheses;
  if (patterns.empty()) {
    for (const logic::Predicate* known : program.predicates()) {
      patterns.push_back(logic::most_general(known->functor, program.terms()));
    }
    for (const logic::UnknownCall& call : logic::unknown_calls(program)) {
      patterns.push_back(logic::most_general(call.functor, program.terms()));
    }
  }
  logic::Program layer = logic::Program::over(program);
  for (const Term pattern : patterns) {
    if (!options.assumable(pattern.functor())) continue;
    layer.add({.head = pattern,
               .body = program.terms().make(logic::Known::truth),
               .variables = pattern.variables(),
               .kind = logic::Clause::Kind::abducible});
  }
  return layer;
}

/// Whether an instance lacks only one atom, or only atoms that its head and the rest of its body
/// determine. Any other instance would explain by way of an arbitrary constant.
bool is_anchored(const logic::Program& program, const logic::Derivation& graph,
                 const logic::Derivation::Instance& instance, const std::vector<bool>& holds) {
  std::vector<Term> lacking;
  for (const logic::AtomId atom : graph.positive(instance)) {
    if (!holds[atom]) lacking.push_back(graph.atoms[atom].term);
  }
  if (std::ranges::adjacent_find(lacking, std::not_equal_to()) == lacking.end()) return true;
  if (instance.clause == logic::kNoClause) return false;
  const logic::Clause& clause = program.clause(instance.clause);
  std::vector<Term> goals;
  logic::for_each_subterm(clause.body, [&](Term goal) {
    if (goal.is(logic::Known::comma) || goal.is(logic::Known::semicolon)) return true;
    goals.push_back(goal);
    return false;
  });
  std::vector<Term> bindings;
  logic::match(clause.head, graph.atoms[instance.head].term, bindings);
  for (const logic::AtomId atom : graph.positive(instance)) {
    for (const Term goal : holds[atom] ? goals : std::vector<Term>()) {
      std::vector<Term> more = bindings;
      if (!logic::match(goal, graph.atoms[atom].term, more)) continue;
      bindings = std::move(more);
      break;
    }
  }
  for (const Term goal : goals) std::erase(lacking, program.terms().substitute(goal, bindings));
  return lacking.empty();
}

/// Of the atoms that `narrow` does not have, leaves assumable those that anchored instances reach.
void keep_anchored(const logic::Program& program, const logic::Derivation& narrow,
                   logic::Derivation& graph) {
  std::unordered_set<Term> called;
  for (const logic::Derivation::Atom& atom : narrow.atoms) called.insert(atom.term);
  std::vector<bool> holds;
  for (const logic::InstanceId reason : logic::ModelFinder(graph).least_model()) {
    holds.push_back(reason != logic::ModelFinder::kFalse);
  }
  std::vector<bool> reached(graph.atoms.size());
  std::vector<logic::AtomId> pending;
  const auto reach = [&](logic::AtomId atom) {
    if (!reached[atom]) pending.push_back(atom);
    reached[atom] = true;
  };
  for (logic::AtomId atom = 0; atom < graph.atoms.size(); ++atom) {
    if (called.contains(graph.atoms[atom].term)) reach(atom);
  }
  while (!pending.empty()) {
    const logic::AtomId head = pending.back();
    pending.pop_back();
    for (const logic::InstanceId id : graph.instances_of(head)) {
      if (is_anchored(program, graph, graph.instances[id], holds)) {
        std::ranges::for_each(graph.body(graph.instances[id]), reach);
      }
    }
  }
  for (logic::AtomId atom = 0; atom < graph.atoms.size(); ++atom) {
    graph.atoms[atom].assumable &= reached[atom];
  }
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
  for (const auto& [atom, positive] : request.observations) {
    goals.push_back(atom);
    if (options.unknown_fails && program.find(atom.functor()) == nullptr) {
      notes.push_back(fmt::format("No clause can prove {}: {}", logic::brief(atom),
                                  logic::unknown_predicate_message(program, atom.functor())));
      if (!notes.back().ends_with('?')) notes.back() += '.';
    }
  }

  logic::Derivation narrow = logic::derive(program, goals, options, budget);
  if (!options.assumable) return narrow;
  try {
    const Budget modest({.memory_limit = kBytesToRange + kBytesForEachCall * narrow.atoms.size(),
                         .cancelled = [&] { return budget.expired(); }});
    logic::Derivation wide = logic::derive(with_declarations(program, request, options), goals,
                                           options, request.hypotheses.empty() ? modest : budget);
    if (request.hypotheses.empty()) keep_anchored(program, narrow, wide);
    return wide;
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
