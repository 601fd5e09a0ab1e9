#include <cstdint>

#include "cases/case_table.hpp"

// Seed it with tables whose columns are called a, b or "c d".
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace abduce;
  Network network;
  network.add_variable({"a", {"yes", "no"}});
  network.add_variable({"b", {"0", "1", "NA"}});
  network.add_variable({"c_d", {"x|y", "x", "y"}});
  try {
    const auto vocabulary = cases::Vocabulary::of(network);
    const auto table = cases::text_table({{data, data + size}, "fuzz"}, vocabulary);
    const cases::Layout layout(table->header(), vocabulary, {}, {}, table->header_place());
    cases::Block block;
    std::vector<cases::CellReader> cells;
    for (const std::string& name : layout.variables) {
      block.variables.push_back(*network.find(name));
      cells.emplace_back(network, block.variables.back());
    }
    while (table->next(layout, cells, 3, block, Budget())) continue;
  } catch (const Error&) {
    return 0;
  }
  return 0;
}
