#pragma once

#include <span>

#include "abduction/circuit.hpp"

namespace abduce::abduction {

/// The same sorted circuit, laid out so that few wires cross any cut: a diagram with its variables
/// in that order is small. Gates outside cycles have two operands, and the values of a choice are
/// neighbours.
Circuit arranged(const Circuit& circuit, std::span<const Input> inputs);

}  // namespace abduce::abduction
