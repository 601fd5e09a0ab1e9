#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "base/weight.hpp"
#include "model/network.hpp"

namespace abduce::explain {

/// A table to compute with directly, for methods that reshape a model between questions, where the
/// engine's plans would serve only once. The last variable varies fastest.
struct Potential {
  /// All ones.
  Potential(const Network& network, std::vector<VariableId> variables);
  Potential(const Network& network, const Factor& factor);
  Potential() = default;

  [[nodiscard]] bool holds(VariableId variable) const {
    return std::ranges::find(scope, variable) != scope.end();
  }
  /// `other` has no variable that this lacks.
  Potential& operator*=(const Potential& other);
  /// Sums out all that `like` lacks, into its layout.
  [[nodiscard]] Potential marginal(const Potential& like) const;
  /// Without the literal's variable.
  [[nodiscard]] Potential slice(Literal literal) const;

  /// Without the last variable: `fold` makes one entry of each run over its states.
  template <class Fold>
  [[nodiscard]] Potential fold_last(Fold fold) const {
    Potential result;
    result.scope.assign(scope.begin(), scope.end() - 1);
    result.sizes.assign(sizes.begin(), sizes.end() - 1);
    const std::size_t run = sizes.back();
    result.values.reserve(values.size() / run);
    for (std::size_t i = 0; i < values.size(); i += run) {
      result.values.push_back(fold(std::span(values).subspan(i, run)));
    }
    return result;
  }
  [[nodiscard]] Potential sum_last() const;

  std::vector<VariableId> scope;
  std::vector<State> sizes;
  std::vector<Weight> values;
};

/// The variables of all of `tables`, with `last` at the end.
std::vector<VariableId> joint_scope(std::span<const Potential* const> tables, VariableId last);
/// Of one or more tables, laid out as `joint_scope`.
Potential product(const Network& network, std::span<const Potential* const> tables,
                  VariableId last);

}  // namespace abduce::explain
