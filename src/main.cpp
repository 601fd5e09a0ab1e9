#include "abduce/cli.hpp"

int main(int argc, char** argv) { return abduce::run_command_line(argc, argv); }
