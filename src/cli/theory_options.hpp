#pragma once

#include <optional>
#include <string>

#include "abduce/appraise.hpp"
#include "cli/command.hpp"

// The options that `appraise` and `revise` share.
namespace abduce::cli {

/// An option whose value is the path of a Prolog file.
void add_input_option(Command& command, std::string names, std::optional<PrologInput>& target,
                      std::string help);
/// --background and --examples.
void add_evidence_options(Command& command, std::optional<PrologInput>& background,
                          std::optional<PrologInput>& examples);
void add_rank_option(Command& command, Criterion& criterion);

}  // namespace abduce::cli
