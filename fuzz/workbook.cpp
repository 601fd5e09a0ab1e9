#include "table/workbook.hpp"

#include <cstdlib>

#include "input_file.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  setenv("ABDUCE_MAX_FILE_BYTES", "10000000", 0);
  return read_as_file(data, size, ".xlsx",
                      [](const auto& path) { abduce::table::read_workbook(path); });
}
