#include <algorithm>
#include <utility>

#include "logic/encoding/diagram.hpp"
#include "logic/encoding/encode.hpp"
#include "logic/encoding/leaves.hpp"
#include "logic/graph.hpp"
#include "logic/writer.hpp"

// Each atom becomes a decision diagram over the choices, cycles by a fixpoint (Vlasselaer and
// others' Tp-compilation). The goals' diagrams are then read together, level by level: the tuples
// of nodes that the choices so far can lead to are the states of that level's variable.
namespace abduce::logic {
namespace {

using Node = Diagram::Node;
using Instance = Derivation::Instance;

/// In all the tables together.
constexpr std::size_t kMostEntries = 40'000'000;
constexpr std::size_t kEntriesPerEffort = 16;

enum class Order { breadth_first, depth_first };

/// A goal's atom, or kNoAtom for "a constraint is broken".
struct Output {
  AtomId atom;
  Node node;
};

/// What reading one choice does to a chain.
struct Step {
  std::uint32_t level;
  std::size_t states;
  /// For each state before and each state of the choice.
  std::vector<State> next;
  /// The outputs that this choice settles, each with its value in the same layout.
  std::vector<std::pair<AtomId, std::vector<State>>> settled;
};
using Chain = std::vector<Step>;

class Automaton {
 public:
  Automaton(const EncodingTask& task, std::size_t effort, Order order)
      : task_(task),
        derivation_(task.derivation),
        gates_(result_.network),
        leaves_(task, result_, gates_),
        diagram_(effort, task.budget),
        components_(strong_components(dependencies(derivation_))),
        nodes_(derivation_.atoms.size(), Diagram::kFalse) {
    // Levels are the numbers of the leaves' variables. Atoms are numbered breadth first.
    for (AtomId atom = 0; atom < nodes_.size() && order == Order::breadth_first; ++atom) meet(atom);
    for (std::size_t i = 0; i < components_.members.size(); ++i) {
      for (const AtomId atom : components_.members[i]) meet(atom);
    }
  }

  Encoding run() {
    for (std::uint32_t i = 0; i < components_.members.size(); ++i) compile(i);
    const std::vector<Output> outputs = unsettled_outputs();
    std::vector<Chain> chains;
    std::size_t room = kMostEntries;
    if (std::optional<Chain> joint = lay_out(outputs, room)) {
      chains.push_back(std::move(*joint));
    } else {
      // Goals that have little to do with each other multiply their states.
      room = kMostEntries;
      for (const Output& output : outputs) {
        std::optional<Chain> chain = lay_out({output}, room);
        if (!chain) throw OutOfEffort{};
        chains.push_back(std::move(*chain));
      }
    }
    for (const Chain& chain : chains) write(chain);
    return std::move(result_);
  }

 private:
  void meet(AtomId atom) {
    leaves_.assumed(atom);
    for (const InstanceId id : derivation_.instances_of(atom))
      leaves_.chosen(derivation_.instances[id]);
  }

  Node node_of(Signal signal) {
    if (signal.is_constant()) return signal.negated ? Diagram::kFalse : Diagram::kTrue;
    std::vector<Node> children(result_.network.states(signal.variable));
    children[signal.state] = Diagram::kTrue;
    // "None" cannot happen in a disjunction that sums to 1, so it need not be told apart.
    if (children.size() > 2 && result_.network.conditional(signal.variable)->values[0] == 0) {
      children[0] = children[1];
    }
    return diagram_.branch(signal.variable, children);
  }

  Node node_of(const Instance& instance) {
    diagram_.spend(1);
    Node node = node_of(leaves_.chosen(instance));
    for (const AtomId atom : derivation_.positive(instance))
      node = diagram_.both(node, nodes_[atom]);
    for (const AtomId atom : derivation_.negative(instance))
      node = diagram_.unless(node, nodes_[atom]);
    return node;
  }

  void compile(std::uint32_t component) {
    const std::span<const AtomId> members = components_.members[component];
    for (bool changed = true; changed;) {
      changed = false;
      for (std::size_t i = members.size(); i-- > 0;) {
        std::vector<Node> parts{nodes_[members[i]], node_of(leaves_.assumed(members[i]))};
        for (const InstanceId id : derivation_.instances_of(members[i])) {
          parts.push_back(node_of(derivation_.instances[id]));
          if (members[i] == derivation_.violation && parts.back() == Diagram::kTrue) {
            throw_broken(task_.program, derivation_.instances[id]);
          }
        }
        // In pairs, so that a long sum does not copy its result for each term.
        for (std::size_t next = 0; next + 1 < parts.size(); next += 2) {
          parts.push_back(diagram_.either(parts[next], parts[next + 1]));
        }
        changed |= std::exchange(nodes_[members[i]], parts.back()) != parts.back();
      }
      changed &= components_.cyclic[component];
    }
  }

  /// Gives the goals that depend on one choice or none their variables at once.
  std::vector<Output> unsettled_outputs() {
    std::vector<Output> outputs;
    std::vector<bool> seen(nodes_.size());
    for (const std::vector<AtomId>& answers : derivation_.answers) {
      for (const AtomId atom : answers) {
        if (!seen[atom]) outputs.push_back({atom, nodes_[atom]});
        seen[atom] = true;
      }
    }
    if (derivation_.violation != kNoAtom)
      outputs.push_back({kNoAtom, nodes_[derivation_.violation]});
    std::erase_if(outputs, [&](const Output& output) {
      const std::uint32_t level = diagram_.level(output.node);
      if (level != diagram_.last_level(output.node)) return false;
      if (level == Diagram::kLeaf) {
        emit(output.atom, {}, {output.node});
      } else if (output.atom != kNoAtom &&
                 leaves_.is_atom(Signal::of(level), to_text(derivation_.atoms[output.atom].term))) {
        result_.atoms[output.atom] = level;
      } else {
        std::vector<State> values(result_.network.states(level));
        for (State s = 0; s < values.size(); ++s) values[s] = diagram_.given(output.node, level, s);
        emit(output.atom, {level}, values);
      }
      return true;
    });
    return outputs;
  }

  /// Nothing if its tables need more than `room`, from which it takes them.
  std::optional<Chain> lay_out(std::vector<Output> outputs, std::size_t& room) {
    // Those that are settled first go last, to drop off the end of the tuples.
    const auto last = [&](const Output& output) { return diagram_.last_level(output.node); };
    std::ranges::stable_sort(outputs, std::greater<>(), last);
    std::vector<Node> tuple;
    tuple.reserve(outputs.size());
    for (const Output& output : outputs) tuple.push_back(output.node);
    Sequences before;
    before.number(tuple);
    Chain chain;
    while (!outputs.empty()) {
      Step step{Diagram::kLeaf};
      for (std::size_t state = 0; state < before.size(); ++state) {
        for (const Node node : before[state])
          step.level = std::min(step.level, diagram_.level(node));
      }
      for (; !outputs.empty() && last(outputs.back()) == step.level; outputs.pop_back()) {
        step.settled.emplace_back(outputs.back().atom, std::vector<State>());
      }
      Sequences after;
      const State values = result_.network.states(step.level);
      for (std::size_t state = 0; state < before.size(); ++state) {
        diagram_.spend(1 + before[state].size() * values / kEntriesPerEffort);
        for (State value = 0; value < values; ++value) {
          tuple.clear();
          for (const Node node : before[state])
            tuple.push_back(diagram_.given(node, step.level, value));
          for (auto& [atom, outcomes] : step.settled) {
            outcomes.push_back(tuple.back());
            tuple.pop_back();
          }
          step.next.push_back(after.number(tuple));
        }
      }
      step.states = after.size();
      const std::size_t entries = step.next.size() * (step.states + 2 * step.settled.size());
      if (entries > room) return std::nullopt;
      room -= entries;
      chain.push_back(std::move(step));
      before = std::move(after);
    }
    return chain;
  }

  VariableId function(Variable made, std::vector<VariableId> scope,
                      const std::vector<State>& outcomes) {
    const std::size_t size = made.states.size();
    std::vector<double> values(outcomes.size() * size);
    for (std::size_t row = 0; row < outcomes.size(); ++row) values[row * size + outcomes[row]] = 1;
    return gates_.table(std::move(made), std::move(scope), std::move(values));
  }

  void emit(AtomId atom, const std::vector<VariableId>& scope, const std::vector<State>& outcomes) {
    const std::string name = atom != kNoAtom ? to_text(derivation_.atoms[atom].term) : "";
    const VariableId made = function(boolean_variable(name, false), scope, outcomes);
    if (atom == kNoAtom) return forbid(result_.network, Signal::of(made));
    result_.atoms[atom] = made;
  }

  void write(const Chain& chain) {
    std::vector<VariableId> scope;
    for (const Step& step : chain) {
      scope.push_back(step.level);
      for (const auto& [atom, outcomes] : step.settled) emit(atom, scope, outcomes);
      if (step.states == 1) {
        scope.clear();
        continue;
      }
      Variable state{"", std::vector<std::string>(step.states), Variable::Kind::auxiliary};
      scope = {function(std::move(state), scope, step.next)};
    }
  }

  const EncodingTask& task_;
  const Derivation& derivation_;
  Encoding result_;
  Gates gates_;
  Leaves leaves_;
  Diagram diagram_;
  Components components_;
  std::vector<Node> nodes_;
};

}  // namespace

std::optional<Encoding> encode_as_automaton(const EncodingTask& task, std::size_t effort) {
  for (const Order order : {Order::breadth_first, Order::depth_first}) {
    try {
      return Automaton(task, effort / 2, order).run();
    } catch (const OutOfEffort&) {
      continue;  // the other order may suit it
    }
  }
  return std::nullopt;
}

}  // namespace abduce::logic
