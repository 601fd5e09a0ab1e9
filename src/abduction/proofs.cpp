#include "abduction/proofs.hpp"

#include <algorithm>
#include <unordered_set>

#include "base/sorted.hpp"
#include "base/text.hpp"
#include "prolog/writer.hpp"

namespace abduce::abduction {

using logic::AtomId;
using logic::InstanceId;
using logic::ModelFinder;

/// Past this, any world in which the set explains will do for its proof.
constexpr double kStepsToComplete = 1e7;
/// Each takes a pass over the ground program.
constexpr std::size_t kMostConstraintsCited = 20;
constexpr std::size_t kLongestRule = 300;

/// Writes out the trees of one model. Under an atom that the assumptions made false it gives why:
/// for each way in which the atom would have held, the goal that now fails.
class ProofFinder::Walk {
 public:
  Walk(ProofFinder& owner, std::span<const InputId> set, Proofs& proofs)
      : owner_(owner),
        encoding_(owner.encoding_),
        graph_(encoding_.graph),
        proofs_(proofs),
        shown_(graph_.atoms.size()),
        chosen_(graph_.choices.size()) {
    for (const InputId member : set) {
      const Meaning& meaning = encoding_.meanings[member];
      if (meaning.choice != logic::kNoChoice) chosen_[meaning.choice] = meaning.alternative;
    }
  }

  void from(AtomId observation) {
    pending_.emplace_back(observation, 0);
    while (!pending_.empty()) {
      const auto [atom, depth] = pending_.back();
      pending_.pop_back();
      const auto first_child = std::ssize(pending_);
      if (holds(proofs_.model, atom)) {
        show_true(atom, depth);
      } else {
        show_false(atom, depth);
      }
      shown_[atom] = true;
      std::reverse(pending_.begin() + first_child, pending_.end());
    }
  }

 private:
  static bool holds(const std::vector<InstanceId>& model, AtomId atom) {
    return model[atom] != ModelFinder::kFalse;
  }

  void show_true(AtomId atom, std::size_t depth) {
    using Kind = ProofStep::Kind;
    if (proofs_.model[atom] == ModelFinder::kAssumed) {
      const bool imposed = std::ranges::count(encoding_.imposed, atom) != 0;
      proofs_.steps.push_back({depth, owner_.text(atom), imposed ? Kind::fact : Kind::assumption});
      return;
    }
    const logic::Derivation::Instance& instance = graph_.instances[proofs_.model[atom]];
    ProofStep step{depth, owner_.text(atom), Kind::fact};
    owner_.cite(instance, step);
    if (std::ranges::binary_search(owner_.theory_, instance.clause))
      proofs_.clauses.push_back(instance.clause);
    const bool assumed = instance.choice != logic::kNoChoice && chosen_[instance.choice];
    if (graph_.body(instance).empty()) {
      if (assumed) step.kind = Kind::assumption;
      proofs_.steps.push_back(std::move(step));
      return;
    }
    step.kind = shown_[atom] ? Kind::repeated : Kind::rule;
    if (shown_[atom]) step.rule.clear();
    proofs_.steps.push_back(step);
    if (shown_[atom]) return;
    if (assumed) {
      const std::string& label = encoding_.labels[instance.choice][instance.alternative];
      if (label == step.atom) proofs_.steps.back().kind = Kind::assumption;
      if (label != step.atom)
        proofs_.steps.push_back({depth + 1, label, Kind::assumption, step.line});
    }
    for (const AtomId goal : graph_.body(instance)) pending_.emplace_back(goal, depth + 1);
  }

  void show_false(AtomId atom, std::size_t depth) {
    proofs_.steps.push_back({depth, owner_.text(atom), ProofStep::Kind::negation});
    if (shown_[atom]) return;
    const std::size_t own = proofs_.steps.size() - 1;
    const auto first_child = std::ssize(pending_);
    for (const InstanceId id : graph_.instances_of(atom)) {
      const logic::Derivation::Instance& instance = graph_.instances[id];
      const std::vector<AtomId> failing = failing_goals(instance);
      if (failing.empty()) show_choice_against(instance, own);
      const auto changed = [&](AtomId goal) {
        return holds(proofs_.model, goal) != holds(owner_.usual_, goal);
      };
      if (failing.empty() || !std::ranges::all_of(failing, changed)) continue;
      const std::pair child(failing.front(), depth + 1);
      if (std::ssize(pending_) == first_child || pending_.back() != child)
        pending_.push_back(child);
      if (graph_.instances_of(atom).size() == 1) owner_.cite(instance, proofs_.steps[own]);
    }
  }

  [[nodiscard]] std::vector<AtomId> failing_goals(
      const logic::Derivation::Instance& instance) const {
    std::vector<AtomId> failing;
    for (std::uint32_t goal = instance.begin; goal < instance.end; ++goal) {
      const AtomId atom = graph_.literals[goal];
      if (holds(proofs_.model, atom) != (goal < instance.middle)) failing.push_back(atom);
    }
    return failing;
  }

  /// Of an instance whose body holds, though its head, at step `own`, does not.
  void show_choice_against(const logic::Derivation::Instance& instance, std::size_t own) {
    if (instance.choice == logic::kNoChoice || !chosen_[instance.choice]) return;
    const std::vector<std::string>& labels = encoding_.labels[instance.choice];
    const std::uint32_t taken = *chosen_[instance.choice];
    ProofStep step{proofs_.steps[own].depth + 1, "\\+" + labels[instance.alternative],
                   ProofStep::Kind::assumption};
    if (taken < labels.size()) {
      step.atom = labels[taken];
    } else if (labels[instance.alternative] == owner_.text(instance.head)) {
      // The choice is the atom itself.
      --step.depth;
      proofs_.steps[own] = std::move(step);
      return;
    }
    owner_.cite(instance, step);
    proofs_.steps.push_back(std::move(step));
  }

  ProofFinder& owner_;
  const Encoding& encoding_;
  const logic::Derivation& graph_;
  Proofs& proofs_;
  std::vector<bool> shown_;
  /// By choice: the alternative, if the explanation settles it.
  std::vector<std::optional<std::uint32_t>> chosen_;
  /// Atoms with their depths, the next last.
  std::vector<std::pair<AtomId, std::size_t>> pending_;
};

ProofFinder::ProofFinder(const Encoding& encoding, std::span<const logic::ClauseId> theory)
    : encoding_(encoding),
      theory_(theory),
      finder_(encoding.graph),
      evaluation_(encoding.problem.circuit),
      usual_(model_of(std::vector<Lanes>(encoding.meanings.size()))),
      texts_(encoding.graph.atoms.size()) {}

Proofs ProofFinder::prove(std::span<const InputId> set, const Budget& budget) {
  const std::vector<Lanes> world = world_of(set, budget);
  Proofs proofs{.model = model_of(world)};
  Walk walk(*this, set, proofs);
  for (const Observed& observed : encoding_.observed) walk.from(observed.atom);
  add_other_assumptions(set, world, proofs.steps);
  sort_distinct(proofs.clauses);
  return proofs;
}

/// An assumption that no tree shows keeps a constraint, which is then quoted, or matters only where
/// the open choices fall otherwise.
void ProofFinder::add_other_assumptions(std::span<const InputId> set, std::vector<Lanes> world,
                                        std::vector<ProofStep>& steps) {
  std::unordered_set<std::string> shown;
  for (const ProofStep& step : steps) {
    if (step.kind == ProofStep::Kind::assumption) shown.insert(step.atom);
  }
  const logic::Derivation& graph = encoding_.graph;
  for (std::size_t cited = 0; const InputId member : set) {
    for (const std::string& claim : encoding_.claims(member)) {
      if (shown.contains(claim)) continue;
      ProofStep& step = steps.emplace_back(ProofStep{0, claim, ProofStep::Kind::assumption});
      if (graph.violation == logic::kNoAtom || ++cited > kMostConstraintsCited) continue;
      world[member] = 0;
      const InstanceId broken = model_of(world)[graph.violation];
      world[member] = 1;
      if (broken != ModelFinder::kFalse) cite(graph.instances[broken], step);
    }
  }
}

void ProofFinder::cite(const logic::Derivation::Instance& instance, ProofStep& step) {
  if (instance.clause >= encoding_.program.size()) return;
  const logic::Clause& clause = encoding_.program.clause(instance.clause);
  // Constraints are no part of the theory, but may stand in its file.
  const bool beside =
      !theory_.empty() && clause.source == encoding_.program.clause(theory_[0]).source;
  if (beside || std::ranges::binary_search(theory_, instance.clause)) step.line = clause.line;
  if (clause.library || clause.body.is(logic::Known::truth)) return;
  std::string& text = rules_[instance.clause];
  if (text.empty()) {
    // It is copied into each step, and a wide disjunction may run to pages.
    text = abbreviated(encoding_.program.text(clause), kLongestRule);
  }
  step.rule = text;
}

/// The set, with as few further choices made as the observations and constraints need.
std::vector<Lanes> ProofFinder::world_of(std::span<const InputId> set, const Budget& budget) {
  const std::vector<Input>& inputs = encoding_.problem.inputs;
  std::vector<Lanes> world(inputs.size());
  for (const InputId member : set) world[member] = 1;
  if (encoding_.problem.goal == Goal::models) return world;
  evaluation_.run(world);
  if ((evaluation_.satisfied() & 1) != 0) return world;

  Problem completion;
  std::vector<std::optional<bool>> fixed(inputs.size());
  for (InputId input = 0; input < inputs.size(); ++input) {
    completion.inputs.push_back({input});
    if (!inputs[input].random()) fixed[input] = false;
  }
  for (const InputId member : set) {
    std::fill(fixed.begin() + inputs[member].first, fixed.begin() + member, false);
    fixed[member] = true;
  }
  completion.circuit = encoding_.with_fixed(fixed);
  for (const CostedSet& more :
       search(completion, {.k = 1, .steps = kStepsToComplete}, budget).sets) {
    for (const InputId member : more.members) world[member] = 1;
  }
  return world;
}

ProofFinder::Alternatives ProofFinder::alternatives(std::span<const Lanes> world) const {
  Alternatives taken(encoding_.graph.choices.size());
  for (auto id = static_cast<InputId>(world.size()); id-- > 0;) {
    const Input& input = encoding_.problem.inputs[id];
    if (input.random() && (world[id] != 0 || id + 1 == input.first + input.values)) {
      taken[encoding_.meanings[id].choice] = encoding_.meanings[id].alternative;
    }
  }
  return taken;
}

std::vector<InstanceId> ProofFinder::model_of(std::span<const Lanes> world) const {
  std::vector<AtomId> assumed = encoding_.imposed;
  for (InputId input = 0; input < world.size(); ++input) {
    const AtomId atom = encoding_.meanings[input].atom;
    if (world[input] != 0 && atom != logic::kNoAtom) assumed.push_back(atom);
  }
  const Alternatives taken = alternatives(world);
  const auto enabled = [&](InstanceId id) {
    const logic::Derivation::Instance& instance = encoding_.graph.instances[id];
    return instance.choice == logic::kNoChoice || taken[instance.choice] == instance.alternative;
  };
  return finder_.least_model(enabled, assumed);
}

const std::string& ProofFinder::text(AtomId atom) {
  if (texts_[atom].empty()) texts_[atom] = logic::to_text(encoding_.graph.atoms[atom].term);
  return texts_[atom];
}

}  // namespace abduce::abduction
