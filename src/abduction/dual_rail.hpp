#pragma once

#include <span>

#include "abduction/circuit.hpp"

namespace abduce::abduction {

/// Whether every choice has two values, and each required wire only rises, or only falls, with all.
bool is_unate(const Circuit& circuit, std::span<const Input> inputs);

/// For a unate circuit, one whose models are its implicants: a wire that must be true is so in the
/// worst case, and one that must be false is so in the best.
Circuit dual_rail(const Circuit& circuit);

}  // namespace abduce::abduction
