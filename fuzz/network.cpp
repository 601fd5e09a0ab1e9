#include <array>
#include <cstdint>
#include <cstdlib>

#include "formats/read.hpp"

// Every reader gets every input, so that one corpus of example files serves them all.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  setenv("ABDUCE_MAX_TABLE_ENTRIES", "1000000", 0);
  for (const char* format : std::array{"bif", "dsc", "net", "dne", "uai", "xml"}) {
    try {
      abduce::formats::read_network(abduce::Source::from_text({data, data + size}, "fuzz"), format);
    } catch (const abduce::Error&) {
      continue;
    }
  }
  return 0;
}
