#include "abduce/cli.hpp"
#include "base/machine.hpp"

int main(int argc, char** argv) {
  abduce::grow_heap_by_huge_pages();
  return abduce::run_command_line(argc, argv);
}
