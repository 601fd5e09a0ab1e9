#pragma once

#include <optional>
#include <span>
#include <vector>

#include "base/budget.hpp"
#include "logic/derivation.hpp"
#include "model/network.hpp"

namespace abduce::logic {

/// A derivation as a factor graph, with its constraints but no evidence or queries.
struct Encoding {
  Network network;
  /// By atom. Each answer of a goal has one; another atom has kNoVariable if it needs none.
  std::vector<VariableId> atoms;
  /// By choice; kNoVariable if its outcome is certain.
  std::vector<VariableId> choices;
  /// By atom: the variable that says whether it is assumed, if it may be.
  std::vector<VariableId> assumptions;
};

/// Each assumable atom gets the `prior`, but for the `intervened` ones, which get one half.
Encoding encode(const Program& program, const Derivation& derivation, std::optional<double> prior,
                std::span<const Term> intervened, const Budget& budget);

}  // namespace abduce::logic
