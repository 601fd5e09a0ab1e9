#include "abduce/error.hpp"
#include "cli/command.hpp"

namespace abduce::cli {

Command appraise_command() {
  Command command{"appraise",
                  "Review theories: which rules the examples bear out, and which are patches"};
  command.run = [](Session&) -> int { throw UsageError("this build has no appraise command"); };
  return command;
}

}  // namespace abduce::cli
