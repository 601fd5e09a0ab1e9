#pragma once

namespace abduce {

/// Does all that the `abduce` command does, on the process's standard streams, and returns its exit
/// status. It handles Ctrl-C and closed pipes while it runs, and then restores the handlers.
int run_command_line(int argc, const char* const* argv);

}  // namespace abduce
