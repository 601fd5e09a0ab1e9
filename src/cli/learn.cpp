#include "abduce/error.hpp"
#include "cli/command.hpp"

namespace abduce::cli {

Command learn_command() {
  Command command{"learn", "Learn a theory from examples"};
  command.run = [](Session&) -> int { throw UsageError("this build has no learn command"); };
  return command;
}

}  // namespace abduce::cli
