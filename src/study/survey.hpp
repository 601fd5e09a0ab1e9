#pragma once

#include <array>
#include <memory>
#include <span>
#include <vector>

#include "abduce/study.hpp"
#include "explain/methods/pair_batch.hpp"
#include "study/tally.hpp"

namespace abduce::studies {

/// Glass's experiments on every pair of a network's hypotheses, case after case.
class Survey {
 public:
  /// `hypotheses` must hold states of at least two variables.
  Survey(std::shared_ptr<const inference::Engine> engine, std::span<const Literal> hypotheses,
         Rank rank, const Budget& budget);

  /// What each of such cases would take; roughly nanoseconds.
  [[nodiscard]] double work(std::span<const Evidence> cases) const;
  /// No case may have a finding on a hypothesis. If this throws, none of the cases is counted.
  void add(std::span<const Evidence> cases);
  /// The rows and the counts.
  [[nodiscard]] Study result() const;

 private:
  /// Degrees go to the nearest tenth, from -1 to 1.
  static constexpr int kMiddle = 10;
  static constexpr std::size_t kBins = 2 * kMiddle + 1;

  struct Counts {
    Counts& operator+=(const Counts& other);
    std::array<Tally, kBins> bins;
    Tally overall;
    std::size_t cases = 0, impossible = 0, undefined = 0;
  };
  /// Two hypotheses, with positions in `variables_` for variables.
  struct Rivals {
    Literal a, b;
    Cells before{};
  };

  [[nodiscard]] explain::PairBatch plan(std::span<const Evidence> cases) const;
  void score(const explain::PairBatch::Joints& joints, Counts& counts) const;

  std::shared_ptr<const inference::Engine> engine_;
  Rank rank_;
  Budget budget_;
  std::vector<VariableId> variables_;
  std::vector<Rivals> pairs_;
  Weight total_;
  Counts counts_;
};

}  // namespace abduce::studies
