#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace abduce {

using VariableId = std::uint32_t;
using State = std::uint32_t;
constexpr VariableId kNoVariable = std::numeric_limits<VariableId>::max();

/// A variable in one of its states.
struct Literal {
  VariableId variable = 0;
  State state = 0;
  friend auto operator<=>(const Literal&, const Literal&) = default;
};

/// What a variable is to a diagnosis.
enum class Role : std::uint8_t {
  none,     ///< a mechanism, or not said
  fault,    ///< what we want to find
  test,     ///< what can be observed, perhaps at a cost
  context,  ///< a circumstance: it may be observed, and is never offered as a cause
};

/// The numbers that a state stands for. An end may be infinite, and a single value is both ends.
struct Interval {
  double low = 0;
  double high = 0;
  bool holds_low = true;
  bool holds_high = false;

  [[nodiscard]] bool holds(double value) const {
    return (holds_low ? value >= low : value > low) && (holds_high ? value <= high : value < high);
  }
  friend bool operator==(const Interval&, const Interval&) = default;
};

struct Variable {
  enum class Kind {
    ordinary,  ///< a node of a network; its states are written `name=state`
    atom,      ///< a ground atom, with the states "false" and "true"; written `\+name` and `name`
    choice,    ///< an annotated disjunction; each state's name is a whole label, "none" comes first
    auxiliary,  ///< part of a gate or a noisy-MAX that is kept factored; users never see it
  };

  std::string name;
  std::vector<std::string> states;
  Kind kind = Kind::ordinary;
  /// The states that the model marks as faults.
  std::vector<State> faults;
  /// What it costs to observe.
  std::optional<double> cost;
  /// False for an atom whose effects read its causes and not it, as inside a cycle, so that to
  /// change its table would not be to intervene.
  bool settable = true;

  Role role = Role::none;
  /// The state in which nothing is amiss, where the model or its roles say so.
  std::optional<State> normal;
  /// What it costs to make it normal.
  std::optional<double> repair;
  /// A name for people; empty if it has none.
  std::string title;
  /// None, or one for each state, which may be empty.
  std::vector<std::string> state_titles;
  /// None, or one for each state.
  std::vector<Interval> intervals;
  /// Its states are the values seen in fitting, so a new case may hold another.
  bool fitted = false;

  [[nodiscard]] bool observable() const { return role == Role::test || role == Role::context; }
};

/// A table of non-negative numbers; the last variable of the scope varies fastest.
struct Factor {
  std::vector<VariableId> scope;
  std::vector<double> values;
  /// True for P(last variable | the others): each row sums to 1, so that the table can be dropped
  /// when nothing depends on that variable.
  bool conditional = true;
};

/// Whether a noisy-MAX child's states run from the most severe to absent, or the other way.
enum class Severity : std::uint8_t { falling, rising };

/// Each parent draws a state for the child, as does the leak, and the child takes the most severe
/// of them (Díez 1993). With two states it is a noisy-OR.
struct NoisyMax {
  VariableId child = 0;
  std::vector<VariableId> parents;
  /// A distribution over the child for each state of each parent in turn, and then the leak's.
  std::vector<double> parameters;
  Severity severity = Severity::falling;
};

/// A finding, as a likelihood for each state: 1 where it is allowed and 0 where it is not.
struct Observation {
  VariableId variable = 0;
  std::vector<double> likelihoods;
};
/// A variable may occur more than once; its likelihoods multiply.
using Evidence = std::vector<Observation>;

/// A factor graph: all that inference knows of a Bayesian network, a Markov network or a ground
/// program. Conditional factors form no cycle, and a variable has at most one.
class Network {
 public:
  VariableId add_variable(Variable variable);
  void add_factor(Factor factor);
  /// Adds a conditional factor in place of any that its variable has.
  void set_conditional(Factor factor);
  /// Notes that the child's conditional factor was made from `gate`, until it is replaced.
  void remember(NoisyMax gate);
  /// For changing a variable's marks and titles; its name and states must stay.
  Variable& marks(VariableId id) { return variables_[id]; }
  /// For changing a factor's numbers; their count must stay.
  std::span<double> values(std::size_t factor) { return factors_[factor].values; }
  void reserve(std::size_t variables);

  [[nodiscard]] std::size_t size() const { return variables_.size(); }
  [[nodiscard]] const Variable& variable(VariableId id) const { return variables_[id]; }
  [[nodiscard]] const std::vector<Variable>& variables() const { return variables_; }
  [[nodiscard]] State states(VariableId id) const { return sizes_[id]; }
  [[nodiscard]] const std::vector<Factor>& factors() const { return factors_; }
  /// The variable's conditional factor, or null.
  [[nodiscard]] const Factor* conditional(VariableId id) const;
  /// The rest of that factor's scope, which may hold auxiliary variables.
  [[nodiscard]] std::span<const VariableId> parents(VariableId id) const;
  /// The parameters behind the variable's conditional factor, or null if it is no noisy-MAX.
  [[nodiscard]] const NoisyMax* noisy_max(VariableId id) const;
  /// By exact name; auxiliary variables are never found.
  [[nodiscard]] std::optional<VariableId> find(std::string_view wanted) const;

  /// `lung=yes`, `wet` or `\+wet`.
  [[nodiscard]] std::string label(Literal literal) const;
  [[nodiscard]] Observation observe(Literal literal) const;

  std::string name;
  /// True for a Markov network, whose total weight is reported as it is. Otherwise factors that
  /// are not conditional are constraints, known before the evidence, and weights are divided by
  /// the constraints' probability.
  bool markov = false;

  /// What reading the model changed or passed over, as sentences for every answer.
  std::vector<std::string> notes;

  // What a program states for itself.
  Evidence evidence;
  std::vector<VariableId> queries;
  /// The probabilistic choices that the evidence depends on.
  std::vector<VariableId> choices;
  bool from_program = false;

 private:
  /// Where the variable of this name is in `by_name_`, or would be.
  [[nodiscard]] std::size_t slot_of(std::string_view wanted) const;
  void index(VariableId id);

  std::vector<Variable> variables_;
  std::vector<State> sizes_;
  std::vector<Factor> factors_;
  std::vector<std::uint32_t> conditionals_;
  /// Each variable that has a name, in an open hash table. A standard map would copy the name and
  /// allocate for each, which is a sixth of the time to read a network.
  std::vector<VariableId> by_name_;
  std::unordered_map<VariableId, std::shared_ptr<const NoisyMax>> gates_;
};

/// How many joint states the variables have.
inline double volume(const Network& network, std::span<const VariableId> scope) {
  double entries = 1;
  for (const VariableId variable : scope) entries *= network.states(variable);
  return entries;
}

}  // namespace abduce
