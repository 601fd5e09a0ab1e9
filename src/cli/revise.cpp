#include "abduce/error.hpp"
#include "cli/command.hpp"

namespace abduce::cli {

Command revise_command() {
  Command command{"revise", "Revise a theory as observations arrive"};
  command.run = [](Session&) -> int { throw UsageError("this build has no revise command"); };
  return command;
}

}  // namespace abduce::cli
