#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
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
  /// Whether the model marks it as something that can be observed.
  bool observable = false;
  /// False for an atom whose effects read its causes and not it, as inside a cycle, so that to
  /// change its table would not be to intervene.
  bool settable = true;
};

/// A table of non-negative numbers; the last variable of the scope varies fastest.
struct Factor {
  std::vector<VariableId> scope;
  std::vector<double> values;
  /// True for P(last variable | the others): each row sums to 1, so that the table can be dropped
  /// when nothing depends on that variable.
  bool conditional = true;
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

  [[nodiscard]] std::size_t size() const { return variables_.size(); }
  [[nodiscard]] const Variable& variable(VariableId id) const { return variables_[id]; }
  [[nodiscard]] const std::vector<Variable>& variables() const { return variables_; }
  [[nodiscard]] State states(VariableId id) const { return sizes_[id]; }
  [[nodiscard]] const std::vector<Factor>& factors() const { return factors_; }
  /// The variable's conditional factor, or null.
  [[nodiscard]] const Factor* conditional(VariableId id) const;
  /// The rest of that factor's scope, which may hold auxiliary variables.
  [[nodiscard]] std::span<const VariableId> parents(VariableId id) const;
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

  // What a program states for itself.
  Evidence evidence;
  std::vector<VariableId> queries;
  /// The probabilistic choices that the evidence depends on.
  std::vector<VariableId> choices;
  bool from_program = false;

 private:
  std::vector<Variable> variables_;
  std::vector<State> sizes_;
  std::vector<Factor> factors_;
  std::vector<std::uint32_t> conditionals_;
  std::unordered_map<std::string, VariableId> names_;
};

}  // namespace abduce
