#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <vector>

#include "cases/block.hpp"
#include "cases/hypotheses.hpp"
#include "cases/posteriors.hpp"
#include "cases/propagator.hpp"
#include "cases/sheet.hpp"
#include "explain/measures.hpp"

namespace abduce::cases {

/// Degrees of competition. Supposing a hypothesis true, and then false, gives its 2x2 table with
/// every other, each cell summed on its own.
class Competition {
 public:
  /// Adds a column for each pair or, if not `all_pairs`, the leader, its rival and the runner-up.
  Competition(const Context& context, const Hypotheses& hypotheses, bool all_pairs, Sheet& sheet);

  void run(const Block& block, const Posteriors& posteriors);

 private:
  /// Takes a lane's degree with each suspect; NaN where it is undefined or they share a variable.
  using TakeDegrees = std::function<void(std::size_t lane, std::span<const double> degrees)>;

  /// Lane `i` sets suspect `subjects[i]` against the others, in row `rows[i]`.
  void degrees(const Block& block, std::span<const std::size_t> rows,
               std::span<const std::size_t> subjects, const TakeDegrees& take);
  void run_pairs(const Block& block, std::span<const std::size_t> rows);
  void run_rivals(const Block& block, std::span<const std::size_t> rows,
                  const Posteriors& posteriors);
  [[nodiscard]] const Hypotheses::Entry& suspect(std::size_t i) const {
    return hypotheses_.entries[hypotheses_.suspects[i]];
  }

  const Hypotheses& hypotheses_;
  std::size_t count_;
  Propagator propagator_;
  std::vector<explain::Odds> if_true_;

  /// At `a * count_ + b`, for a < b of different variables.
  std::vector<Output*> pairs_;
  Output* leader_ = nullptr;
  Output* leader_posterior_ = nullptr;
  Output* second_ = nullptr;
  Output* rival_ = nullptr;
  Output* rival_degree_ = nullptr;
};

}  // namespace abduce::cases
