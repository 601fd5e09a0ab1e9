#pragma once

#include <span>
#include <vector>

#include "explain/inquiry.hpp"

namespace abduce::explain {

/// The competition between every two of these hypotheses of the inquiry that are states of
/// different variables. `Pair::a` and `Pair::b` are positions in `hypotheses`, with a before b.
std::vector<Pair> all_pairs(const Inquiry& inquiry, std::span<const Literal> hypotheses);

}  // namespace abduce::explain
