#pragma once

#include <functional>
#include <span>
#include <vector>

#include "explain/measures.hpp"
#include "inference/engine.hpp"

namespace abduce::explain {

/// The joint table of every two of some variables, for many cases. It fixes one state at a time and
/// reads the others' marginals, so no table ever holds all the variables.
class PairBatch {
 public:
  /// One case's tables. Variables go by their position in the list given.
  class Joints {
   public:
    Joints(const PairBatch& batch, const Weight* entries) : batch_(batch), entries_(entries) {}
    [[nodiscard]] Weight at(std::size_t i, State s, std::size_t j, State t) const;
    /// The table of two propositions.
    [[nodiscard]] CellWeights cells(std::size_t i, State s, std::size_t j, State t) const;

   private:
    const PairBatch& batch_;
    const Weight* entries_;
  };

  /// The cases share `evidence`, and differ in findings on `variables` (two or more) and `others`.
  PairBatch(const inference::Engine& engine, const Evidence& evidence,
            std::span<const VariableId> variables, std::span<const inference::Varying> others,
            std::size_t cases, const Budget& budget);

  /// Calls `take` once for each case, from several threads.
  void run(std::span<const Evidence> cases,
           const std::function<void(std::size_t, const Joints&, unsigned worker)>& take,
           const Budget& budget) const;
  /// For one case; roughly nanoseconds.
  [[nodiscard]] double work() const { return batch_.work() * static_cast<double>(rows_.size()); }

 private:
  [[nodiscard]] State states(std::size_t i) const { return starts_[i + 1] - starts_[i]; }

  inference::Batch batch_;
  /// By variable: its place among the varying ones, of which `variables` are the first.
  std::vector<std::uint32_t> varying_;
  /// By position: its first entry in a row.
  std::vector<std::size_t> starts_{0};
  /// The position and state that each row of a case fixes.
  std::vector<Literal> rows_;
  /// The position with the most states needs no rows: the others' rows hold its tables.
  std::size_t widest_ = 0;
};

}  // namespace abduce::explain
