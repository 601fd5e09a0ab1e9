#include "abduce/revise.hpp"

#include <cstdint>

#include "abduce/error.hpp"

// The input is both a theory, with any record at its end, and a stream of observations.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string text(data, data + size);
  try {
    const abduce::ReviseOptions options{.limits = {.threads = 1, .time_limit = 0.05}};
    abduce::Reviser reviser({abduce::PrologInput::from_text(text)}, options);
    reviser.feed(text, true);
  } catch (const abduce::Error&) {
    return 0;
  }
  return 0;
}
