#pragma once

#include <span>
#include <string>
#include <vector>

#include "cli/command.hpp"

namespace abduce::cli {

/// Hands each of `words` to its option of `command`; or, if they ask for help, returns false.
/// Throws UsageError.
bool parse(const Command& command, std::span<const std::string> words);

/// "-e" and "--evidence"; none for a positional argument.
std::vector<std::string> spellings(const Option& option);

}  // namespace abduce::cli
