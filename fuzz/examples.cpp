// ProbLog's examples, to learn a program's probabilities from.
#include "abduce/fit.hpp"
#include "input_file.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace abduce;
  static const Model program = Model::parse(
      "t(_)::a. t(_)::b; t(_)::c. t(0.5)::p(X) :- member(X, [1, 2]), a. d :- b, p(1).", "pl", "f");
  return read_as_file(data, size, ".pl", [](const auto& path) {
    fit({path}, {.model = program, .limits = {.threads = 1, .time_limit = 1}});
  });
}
