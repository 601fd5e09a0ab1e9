#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "base/weight.hpp"
#include "cases/block.hpp"
#include "cases/hypotheses.hpp"
#include "cases/propagator.hpp"
#include "cases/sheet.hpp"

namespace abduce::cases {

/// The first pass over a block: each hypothesis's posterior, and which cases are impossible.
class Posteriors {
 public:
  Posteriors(const Context& context, const Hypotheses& hypotheses, Sheet& sheet);

  /// Gives each impossible row its error. `also` sees the marginals of the others, by row.
  void run(Block& block, const Propagator::Take& also);

  [[nodiscard]] double of(std::size_t hypothesis, std::size_t row) const {
    return columns_[hypothesis]->numbers[row];
  }
  /// The weight of the row's findings.
  [[nodiscard]] Weight total(std::size_t row) const { return totals_[row]; }

 private:
  /// Findings that cannot all hold, as (column, code).
  struct Clash {
    std::vector<std::pair<std::size_t, Code>> cells;
    std::string message;
  };

  std::string why_impossible(const Block& block, std::size_t row);

  const Context& context_;
  const Hypotheses& hypotheses_;
  Propagator propagator_;
  std::vector<Output*> columns_;
  std::vector<Weight> totals_;
  /// Finding a clash takes many propagations, and the same few recur throughout a table.
  std::vector<Clash> clashes_;
};

}  // namespace abduce::cases
