#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "abduction/problem.hpp"
#include "base/diagrams.hpp"

namespace abduce::abduction {

/// How many sets a family has, and how many members they have in all.
struct Census {
  double sets = 0;
  double members = 0;
};
Census census(const Flat& family);

/// Appends to `found`, which must be empty, the cheapest sets of levels that `Diagrams::minimal`
/// would keep, in order and without working out the rest. `costs` is by level.
void cheapest_minimal(Diagrams& diagrams, Node family, std::span<const Cost> costs,
                      const Quota& quota, Effort& effort, std::vector<CostedSet>& found);

/// The same, of a family that holds only minimal sets.
void cheapest(Diagrams& diagrams, Node family, std::span<const Cost> costs, const Quota& quota,
              Effort& effort, std::vector<CostedSet>& found);

}  // namespace abduce::abduction
