#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "serve/open_case.hpp"

// The workbench's controls, as HTML. Each holds the edit that it makes; see `CaseAddress`.
namespace abduce::serve {

enum class Entering { finding, supposition };

/// A variable's name, and a way to enter, change or retract its state.
std::string state_controls(const OpenCase& open, VariableId id, Entering what);
/// Those of the tests whose name or title holds each word of `wanted`, as one element each,
/// so that the page can redraw only those that change.
std::vector<std::string> test_list(const OpenCase& open, std::string_view wanted);
/// For each such variable: its role, normal state and costs.
std::string role_list(const OpenCase& open, std::string_view wanted);
/// The findings so far, each of which a click retracts. `open` is null if they cannot be read.
std::string finding_chips(const CaseAddress& address, const OpenCase* open);

}  // namespace abduce::serve
