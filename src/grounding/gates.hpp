#pragma once

#include <compare>
#include <cstddef>
#include <string>
#include <unordered_map>
#include <vector>

#include "base/budget.hpp"
#include "model/network.hpp"

namespace abduce::logic {

/// "The variable is (or is not) in this state", or a constant.
struct Signal {
  static Signal constant(bool value) { return {.negated = !value}; }
  /// That a variable with two states is in the second.
  static Signal of(VariableId variable) { return {variable, 1}; }

  [[nodiscard]] bool is_constant() const { return variable == kNoVariable; }
  [[nodiscard]] bool holds(State actual) const { return (actual == state) != negated; }
  Signal operator!() const { return {variable, state, !negated}; }
  friend auto operator<=>(const Signal&, const Signal&) = default;

  VariableId variable = kNoVariable;
  State state = 0;
  bool negated = false;
};

using Product = std::vector<Signal>;
/// A disjunction of conjunctions.
using Sum = std::vector<Product>;

/// Writes Boolean formulas into a network as chains of narrow gates, each a variable with a table
/// of zeros and ones. Equal gates are shared.
class Gates {
 public:
  /// It throws LimitError once the tables pass the budget's memory.
  Gates(Network& network, const Budget& budget) : network_(network), budget_(budget) {}

  /// A signal for the formula; it makes no gate for a constant or a single literal.
  Signal signal(Sum sum);
  /// A gate for a product that is not constant, in one piece unless it is very large.
  VariableId conjunction(Product product);
  /// A new variable that equals the formula.
  VariableId variable(Sum sum, Variable made);
  /// A new variable with no parents. An empty name makes it auxiliary.
  VariableId coin(double probability, std::string name);
  /// A new variable with the given table, whose last axis it is.
  VariableId table(Variable variable, std::vector<VariableId> parents, std::vector<double> values);
  /// A new variable that takes `outcomes[i]` in the i-th joint state of its parents.
  VariableId function(Variable variable, std::vector<VariableId> parents,
                      const std::vector<State>& outcomes);

  /// Sorts a product and drops what is implied. False if it can never hold.
  bool simplify(Product& product) const;
  /// The same for a sum. True is one empty product, and false is none.
  void simplify(Sum& sum) const;

 private:
  struct Hash {
    std::size_t operator()(const Sum& sum) const;
  };

  Sum narrow(Sum sum);
  void shorten(Product& product, std::size_t most_rows);
  Signal shared(Sum sum);
  VariableId write(const Sum& sum, Variable made);

  Network& network_;
  const Budget& budget_;
  double bytes_ = 0;
  std::unordered_map<Sum, Signal, Hash> known_;
};

/// A variable with the states false and true. An empty name makes it auxiliary.
Variable boolean_variable(std::string name, bool settable = true);
Variable auxiliary_variable(std::size_t states);

/// Steps to the next joint state of `scope`, the last variable fastest. False after the last.
bool next_states(const Network& network, const std::vector<VariableId>& scope,
                 std::vector<State>& states);

}  // namespace abduce::logic
