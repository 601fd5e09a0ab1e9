// A table to learn from. Its first heading is the target, and its length picks the learner.
#include "abduce/fit.hpp"
#include "abduce/rules.hpp"
#include "input_file.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace abduce;
  const std::string text(data, data + size);
  const std::string target = text.substr(0, text.find_first_of(",;\t\r\n"));
  const Limits limits{.threads = 1, .time_limit = 1};
  return read_as_file(data, size, ".csv", [&](const auto& path) {
    if (size % 3 == 0) {
      fit({path}, {.limits = limits});
    } else if (size % 3 == 1) {
      fit({path}, {.targets = {target}, .limits = limits});
    } else {
      learn_rules({path}, {.target = target, .limits = limits});
    }
  });
}
