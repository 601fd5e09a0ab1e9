#pragma once

#include <string_view>
#include <vector>

#include "logic/operators.hpp"

namespace abduce::logic {

/// The Prolog text of the predicates that every program may call, whether it imports them or not.
std::vector<std::string_view> standard_library(Dialect dialect);

/// That of a ProbLog library whose names are too common to be there unasked. Empty for any other.
std::string_view optional_library(std::string_view name);

}  // namespace abduce::logic
