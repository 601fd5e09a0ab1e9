#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "cases/block.hpp"
#include "cases/hypotheses.hpp"
#include "cases/posteriors.hpp"
#include "cases/propagator.hpp"
#include "cases/sheet.hpp"

namespace abduce::cases {

/// Degrees of competition, for every case of a block.
class Competition {
 public:
  /// Adds a column for each pair or, if not `all_pairs`, the leader, its rival and the runner-up.
  Competition(const Context& context, const Hypotheses& hypotheses, bool all_pairs, Sheet& sheet);

  /// Where cases are estimated, the joint table of each pair is sampled along with the marginals.
  /// These are the scopes for that, and `note_pairs` takes one case's tables in place of `run`.
  static std::vector<inference::Scope> pair_scopes(const Hypotheses& hypotheses);
  void note_pairs(std::size_t row, const inference::Tables& tables) const;

  void run(const Block& block, const Posteriors& posteriors);

 private:
  void run_pairs(const Block& block, std::span<const std::size_t> rows);
  void run_rivals(const Block& block, std::span<const std::size_t> rows,
                  const Posteriors& posteriors);
  [[nodiscard]] const Hypotheses::Entry& suspect(std::size_t i) const {
    return hypotheses_.entries[hypotheses_.suspects[i]];
  }

  const Context& context_;
  const Hypotheses& hypotheses_;
  std::size_t count_;
  Propagator propagator_;
  std::vector<explain::PairTables::Member> members_;

  /// At `a * count_ + b`, for a < b of different variables.
  std::vector<Output*> pairs_;
  Output* degree_errors_ = nullptr;
  Output* leader_ = nullptr;
  Output* leader_posterior_ = nullptr;
  Output* second_ = nullptr;
  Output* rival_ = nullptr;
  Output* rival_degree_ = nullptr;
};

}  // namespace abduce::cases
