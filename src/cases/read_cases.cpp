#include "cases/read_cases.hpp"

#include "cases/case_table.hpp"

namespace abduce::cases {

void read_cases(const std::filesystem::path& path, const Network& network,
                std::span<const std::string> keep, const Budget& budget,
                const std::function<void(const Case&)>& take) {
  constexpr std::size_t kBlockRows = 4096;
  const Vocabulary vocabulary = Vocabulary::of(network);
  const auto table = text_table(formats::TableReader(path), vocabulary);
  const Layout layout(table->header(), vocabulary, keep, {}, table->header_place());
  Block block;
  std::vector<CellReader> cells;
  for (const std::string& name : layout.variables) {
    block.variables.push_back(*network.find(name));
    cells.emplace_back(network, block.variables.back());
  }
  while (table->next(layout, cells, kBlockRows, block, budget)) {
    budget.check("reading the cases");
    for (std::size_t row = 0; row < block.rows; ++row) {
      take({block.lines[row], block.evidence(network, row), block.errors[row]});
    }
    budget.report(table->progress(), "cases");
  }
}

}  // namespace abduce::cases
