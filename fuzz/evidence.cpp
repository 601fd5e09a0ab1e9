#include "formats/evidence.hpp"

#include <cstdint>

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  try {
    abduce::formats::read_findings(abduce::Source::from_text({data, data + size}, "fuzz"));
  } catch (const abduce::Error&) {
    return 0;
  }
  return 0;
}
