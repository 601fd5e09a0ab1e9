#pragma once

#include <span>

#include "abduction/grounding.hpp"

namespace abduce::abduction {

/// Grounds the goals so that a call with unbound arguments finds every atom that may be assumed:
/// its instances over the constants, and the atoms that ground calls reach.
logic::Derivation derive_with_open_calls(const logic::Program& program, const Request& request,
                                         std::span<const logic::Term> goals,
                                         const logic::DeriveOptions& options, const Budget& budget,
                                         Caveats& caveats);

}  // namespace abduce::abduction
