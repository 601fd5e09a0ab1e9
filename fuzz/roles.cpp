// A file of roles, which is then put to use.
#include "abduce/roles.hpp"

#include "abduce/model.hpp"
#include "input_file.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace abduce;
  static const Model asia = Model::load("examples/asia.bif");
  return read_as_file(data, size, ".csv", [](const auto& path) {
    static_cast<void>(with_roles(asia, read_roles(path)).explain({.evidence = {"dysp=yes"}}));
  });
}
