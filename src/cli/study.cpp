#include "abduce/error.hpp"
#include "cli/command.hpp"

namespace abduce::cli {

Command study_command() {
  Command command{"study", "Measure the cost of treating hypotheses as exclusive or independent"};
  command.run = [](Session&) -> int { throw UsageError("this build has no study command"); };
  return command;
}

}  // namespace abduce::cli
