#include "prolog/misspelling.hpp"

#include <fmt/format.h>
#include <tsl/robin_set.h>

#include <algorithm>
#include <functional>

#include "base/text.hpp"
#include "prolog/analysis.hpp"
#include "prolog/lexer.hpp"
#include "prolog/writer.hpp"

namespace abduce::logic {
namespace {

constexpr std::size_t kMostNamedAtoms = 3;

/// Where more of the examples' names are strange to the program, that is by design.
constexpr std::size_t kNamesForEachSlip = 10;

std::vector<std::string> names_in(const Program& program) {
  std::vector<std::string> names;
  for (const Term constant : constants(program)) {
    if (constant.is_atom()) names.emplace_back(constant.name());
  }
  return names;
}

/// The atom with one argument changed to a name that is spelt nearly the same.
std::vector<Term> respellings(Terms& terms, Term atom, std::span<const std::string> names) {
  std::vector<Term> found;
  for (std::size_t i = 0; i < atom.arity(); ++i) {
    if (!atom.arg(i).is_atom()) continue;
    std::vector<std::string> others(names.begin(), names.end());
    std::erase(others, atom.arg(i).name());
    for (const std::string& name : near_matches(atom.arg(i).name(), others)) {
      std::vector<Term> args(atom.args().begin(), atom.args().end());
      args[i] = terms.atom(name);
      found.push_back(terms.make(atom.functor(), args));
    }
  }
  return found;
}

/// An atom that cannot be grounded by itself is left out.
std::vector<Term> never_true(const Program& program, std::span<const Term> atoms,
                             const Budget& budget) {
  std::vector<Term> found;
  for (const Term atom : atoms) {
    try {
      const Derivation graph =
          derive(program, {&atom, 1}, {.constraints = false, .learnable = true}, budget);
      const Derivation::Atom& answer = graph.atoms[graph.answers[0][0]];
      if (answer.first == answer.last && !answer.assumable) found.push_back(atom);
    } catch (const Error&) {
      if (budget.expired()) break;
    }
  }
  return found;
}

/// Whether the name is one of a series, as `ring18` is beside `ring17`. Such a name is always near
/// its neighbours, which makes it no slip.
bool is_in_series(std::string_view name, std::span<const std::string> names) {
  std::string stem(name);
  if (std::erase_if(stem, is_digit) == 0) return false;
  return std::ranges::any_of(names, [&](std::string other) {
    return std::erase_if(other, is_digit) > 0 && other == stem;
  });
}

}  // namespace

std::vector<std::string> misspelt_examples(const Program& program, std::span<const Term> positive,
                                           std::span<const Term> negative) {
  std::vector<Term> examples(positive.begin(), positive.end());
  examples.insert(examples.end(), negative.begin(), negative.end());
  tsl::robin_set<Term> strange;
  for (const Term example : examples) {
    for (const Term arg : example.args()) {
      if (arg.is_atom()) strange.insert(arg);
    }
  }
  const std::size_t most = 2 + strange.size() / kNamesForEachSlip;
  const std::function<bool(Term)> strike = [&](Term part) {
    if (part.is_atom()) strange.erase(part);
    return true;
  };
  for (ClauseId id = 0; id < program.size() && !strange.empty(); ++id) {
    const Clause& clause = program.clause(id);
    if (!clause.body.is(Known::truth)) for_each_subterm(clause.body, strike);
    for (const Term arg : clause.head.args()) {
      if (arg.is_compound()) for_each_subterm(arg, strike);
      strike(arg);
    }
  }
  std::vector<std::string> notes;
  if (strange.empty() || strange.size() > most) return notes;
  const std::vector<std::string> names = names_in(program);
  std::size_t tried = 0;
  for (const Term example : examples) {
    for (const Term arg : example.args()) {
      if (strange.erase(arg) == 0 || ++tried > kMostNamedAtoms) continue;
      if (is_in_series(arg.name(), names)) continue;
      if (const std::string hint = did_you_mean(arg.name(), names); !hint.empty()) {
        notes.push_back(fmt::format("{} has the name {}, which no clause mentions{}",
                                    brief(example), brief(arg), hint));
      }
    }
  }
  return notes;
}

std::vector<Term> strange_atoms(const Program& program, const Derivation& graph,
                                std::span<const Term> atoms, const Budget& budget) {
  std::vector<Term> found = never_true(program, atoms, budget);
  if (found.empty()) return found;
  tsl::robin_set<Term> read;
  for (const AtomId atom : graph.literals) read.insert(graph.atoms[atom].term);
  // A call with unbound arguments reads any atom that is set, however it is spelt.
  const std::vector<Term> known = constants(program);
  const auto is_known = [&](Term arg) {
    return !arg.is_atom() || std::ranges::binary_search(known, arg, StandardOrder());
  };
  std::erase_if(found, [&](Term atom) {
    return read.contains(atom) && std::ranges::all_of(atom.args(), is_known);
  });
  return found;
}

std::vector<std::string> misspelling_notes(const Program& program, std::span<const Term> atoms,
                                           const Budget& budget) {
  std::vector<std::string> notes;
  if (atoms.empty()) return notes;
  const std::vector<std::string> names = names_in(program);
  std::vector<std::string> rest;
  for (const Term atom : atoms) {
    std::vector<Term> near;
    if (notes.size() < kMostNamedAtoms && rest.size() < kMostNamedAtoms)
      near = respellings(program.terms(), atom, names);
    for (const Term wrong : never_true(program, near, budget)) std::erase(near, wrong);
    if (near.empty()) {
      rest.push_back(brief(atom));
    } else {
      notes.push_back(fmt::format("Nothing in the program can make {} true; did you mean {}?",
                                  brief(atom), brief(near[0])));
    }
  }
  if (!rest.empty()) {
    notes.push_back(fmt::format("Nothing in the program can make {} true; is {} misspelt?",
                                listed(rest, "or", 5), rest.size() == 1 ? "it" : "one"));
  }
  return notes;
}

}  // namespace abduce::logic
