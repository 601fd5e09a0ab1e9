#pragma once

#include <span>
#include <string>

#include "cli/command.hpp"

namespace abduce::cli {

/// The text of `abduce --help`.
std::string overview(std::span<const Command> commands, const RenderOptions& options);
/// The text of `abduce COMMAND --help`.
std::string help(const Command& command, const RenderOptions& options);

}  // namespace abduce::cli
