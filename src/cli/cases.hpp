#pragma once

#include <functional>
#include <optional>

#include "abduce/model.hpp"
#include "cli/command.hpp"

namespace abduce::cli {

/// Answers a table of cases and returns the exit status; or returns nothing, if none was given.
using CasesRun = std::function<std::optional<int>(Session&, const Model&, const Question&,
                                                  const ExplainOptions&, bool drawing)>;

/// Adds the options for tables of cases to `query`, `compete` or `explain`.
CasesRun add_case_options(Command& command, Answer::Kind kind);

}  // namespace abduce::cli
