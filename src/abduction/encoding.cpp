#include "abduction/encoding.hpp"

#include <algorithm>
#include <array>
#include <string_view>
#include <unordered_map>
#include <unordered_set>

#include "logic/analysis.hpp"
#include "logic/graph.hpp"
#include "logic/writer.hpp"

namespace abduce::abduction {
namespace {

using logic::AtomId;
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

logic::Derivation ground(const logic::Program& program, std::span<const logic::Signed> observations,
                         bool undeclared, const Budget& budget) {
  const std::unordered_set<Functor> procedural = procedural_predicates(program);
  logic::DeriveOptions options;
  options.recorded = [&](Functor functor) { return !procedural.contains(functor); };
  options.leaves = true;
  if (undeclared) options.assumable = options.recorded;
  options.unknown_fails = undeclared;
  std::vector<Term> goals;
  for (const logic::Signed& observation : observations) goals.push_back(observation.atom);
  return logic::derive(program, goals, options, budget);
}

/// The atoms that may be assumed, and the choices, in the order in which the program states them:
/// people write down together what belongs together, which makes it a good order to try.
std::vector<Meaning> uncertain_things(const Encoding& encoding) {
  const logic::Derivation& graph = encoding.graph;
  std::unordered_map<Term, logic::ClauseId> declarations;
  for (const logic::Predicate* predicate : encoding.program.predicates()) {
    if (!predicate->abducible) continue;
    for (const logic::ClauseId id : encoding.program.clauses_of(predicate->functor)) {
      declarations.emplace(encoding.program.clause(id).head, id);
    }
  }
  std::vector<bool> allowed(graph.atoms.size(), true);
  if (encoding.undeclared) {
    std::vector<AtomId> roots;
    for (const Observed& observed : encoding.observed) roots.push_back(observed.atom);
    allowed = logic::reachable(logic::dependencies(graph), roots);
  }
  std::vector<std::pair<logic::ClauseId, Meaning>> things;
  for (AtomId atom = 0; atom < graph.atoms.size(); ++atom) {
    if (!graph.atoms[atom].assumable || !allowed[atom]) continue;
    const Term term = graph.atoms[atom].term;
    const auto declaration = declarations.find(term);
    things.emplace_back(declaration == declarations.end() ? 0 : declaration->second,
                        Meaning{.atom = atom, .term = term});
  }
  for (logic::ChoiceId choice = 0; choice < graph.choices.size(); ++choice) {
    things.emplace_back(graph.choices[choice].clause, Meaning{.choice = choice});
  }
  std::ranges::stable_sort(things, {}, [](const auto& thing) { return thing.first; });
  std::vector<Meaning> result;
  for (const auto& thing : things) result.push_back(thing.second);
  return result;
}

/// Adds an input for each possible value, and returns for each head the wire that says it is taken.
std::vector<Wire> add_choice(Encoding& encoding, Circuit& circuit, logic::ChoiceId id) {
  const logic::Derivation::Choice& choice = encoding.graph.choices[id];
  std::vector<double> probabilities = choice.probabilities;
  probabilities.push_back(choice.none);
  const auto first = static_cast<InputId>(encoding.meanings.size());
  const auto values = static_cast<std::uint32_t>(
      std::ranges::count_if(probabilities, [](double probability) { return probability > 0; }));
  std::vector<Wire> taken(probabilities.size());
  Wire none_yet = kTrue;
  for (std::uint32_t value = 0; value < probabilities.size(); ++value) {
    if (probabilities[value] <= 0) continue;
    const auto input = static_cast<InputId>(encoding.meanings.size());
    encoding.problem.inputs.push_back({first, values, probabilities[value]});
    encoding.meanings.push_back({.choice = id,
                                 .alternative = value,
                                 .term = choice.heads[value < choice.heads.size() ? value : 0]});
    const Wire wire = input + 1 == first + values ? kTrue : circuit.add_input(input);
    taken[value] = circuit.fold(Circuit::Kind::all, none_yet, wire);
    none_yet = circuit.fold(Circuit::Kind::all, none_yet, !wire);
  }
  return taken;
}

void build_circuit(Encoding& encoding) {
  const logic::Derivation& graph = encoding.graph;
  Circuit circuit;
  std::vector<Wire> assumed(graph.atoms.size());
  std::vector<std::vector<Wire>> taken(graph.choices.size());
  for (const Meaning& thing : uncertain_things(encoding)) {
    if (thing.choice != logic::kNoChoice) {
      taken[thing.choice] = add_choice(encoding, circuit, thing.choice);
      continue;
    }
    const auto input = static_cast<InputId>(encoding.meanings.size());
    encoding.problem.inputs.push_back({input});
    encoding.meanings.push_back(thing);
    assumed[thing.atom] = circuit.add_input(input);
  }
  const GateId first_atom = circuit.size();
  const auto first_instance = static_cast<GateId>(first_atom + graph.atoms.size());
  std::vector<Wire> operands;
  for (AtomId atom = 0; atom < graph.atoms.size(); ++atom) {
    operands.clear();
    if (assumed[atom] != kFalse) operands.push_back(assumed[atom]);
    for (const auto instance : graph.instances_of(atom))
      operands.emplace_back(first_instance + instance);
    circuit.add(Circuit::Kind::any, operands);
  }
  for (const logic::Derivation::Instance& instance : graph.instances) {
    operands.clear();
    for (const AtomId atom : graph.positive(instance)) operands.emplace_back(first_atom + atom);
    for (const AtomId atom : graph.negative(instance))
      operands.emplace_back(first_atom + atom, true);
    if (instance.choice != logic::kNoChoice) {
      operands.push_back(taken[instance.choice][instance.alternative]);
    }
    circuit.add(Circuit::Kind::all, operands);
  }
  for (const auto [atom, positive] : encoding.observed) {
    circuit.required.emplace_back(first_atom + atom, !positive);
  }
  const bool constrained = graph.violation != logic::kNoAtom;
  circuit.required.push_back(constrained ? Wire(first_atom + graph.violation, true) : kTrue);

  std::vector<Wire> places;
  encoding.problem.circuit = sorted(circuit, &places);
  encoding.wires.assign(places.begin() + first_atom, places.begin() + first_instance);
}

bool negates_an_input(const Circuit& circuit) {
  std::vector<bool> uncertain(circuit.size());
  for (const auto [first, end, cyclic] : circuit.strata()) {
    bool any = circuit.is_input(first);
    for (GateId gate = first; gate < end; ++gate) {
      for (const Wire operand : circuit.operands(gate)) {
        if (uncertain[operand.gate()] && operand.negated()) return true;
        any |= uncertain[operand.gate()];
      }
    }
    std::fill(uncertain.begin() + first, uncertain.begin() + end, any);
  }
  return false;
}

}  // namespace

Encoding::Encoding(const logic::Program& source, std::span<const logic::Signed> observations,
                   const Budget& budget)
    : program(source),
      undeclared(!source.has_abducibles() && !source.has_probabilities()),
      graph(ground(source, observations, undeclared, budget)),
      labels(logic::choice_labels(source, graph)) {
  for (std::size_t goal = 0; goal < observations.size(); ++goal) {
    observed.push_back({graph.answers[goal].front(), observations[goal].positive});
  }
  build_circuit(*this);
  if (program.has_probabilities()) {
    problem.goal = program.has_abducibles() ? Goal::scores : Goal::implicants;
  }
  horn = !program.has_probabilities() && !negates_an_input(problem.circuit);
}

Circuit Encoding::with_fixed(std::span<const std::optional<bool>> values) const {
  Circuit circuit = problem.circuit;
  for (GateId gate = 1; gate < circuit.size(); ++gate) {
    if (!circuit.is_input(gate)) continue;
    if (const auto value = values[circuit.input(gate)])
      circuit.required.emplace_back(gate, !*value);
  }
  return circuit;
}

std::vector<std::string> Encoding::claims(InputId input) const {
  const Meaning& meaning = meanings[input];
  if (meaning.choice == logic::kNoChoice) return {logic::to_text(meaning.term)};
  const std::vector<std::string>& heads = labels[meaning.choice];
  if (meaning.alternative < heads.size()) return {heads[meaning.alternative]};
  std::vector<std::string> denials;
  for (const std::string& head : heads) denials.push_back("\\+" + head);
  return denials;
}

}  // namespace abduce::abduction
