#pragma once

#include <optional>
#include <span>
#include <vector>

#include "base/budget.hpp"
#include "logic/program.hpp"
#include "theory/grounder.hpp"

namespace abduce::theory {

/// The mean course of a fixed theory as positive examples arrive, each for the cost of its own
/// proofs. Proof counts add up, and only the few examples that rest on weak clauses can still
/// change their course.
class Tally {
 public:
  /// What some atoms would add.
  struct Trial {
    std::vector<bool> covered;
    std::vector<unsigned> proofs;
    /// For each atom whose course is below 1, the sets of weak clauses that can prove it.
    std::vector<std::vector<Clauses>> weak;
    bool in_scope = true;
    bool exact = true;
  };

  /// `program` must outlive this.
  Tally(const logic::Program& program, std::span<const logic::ClauseId> theory);

  [[nodiscard]] const Grounder& grounder() const { return grounder_; }
  /// Throws InputError if a probability bears on the atoms.
  [[nodiscard]] Trial try_out(std::span<const logic::Term> atoms, const Budget& budget) const;
  /// `trial` must be the last one tried.
  void add(Trial trial);

  /// Unset with no examples, or outside the scope of the definitions.
  [[nodiscard]] std::optional<double> mean_course() const;
  /// False if a count was cut short, so that the mean is a lower bound.
  [[nodiscard]] bool exact() const { return exact_; }

 private:
  const logic::Program& program_;
  Grounder grounder_;
  std::vector<unsigned> proofs_;
  std::vector<std::vector<Clauses>> weak_;
  double weak_courses_ = 0;
  std::size_t examples_ = 0;
  std::size_t covered_ = 0;
  bool in_scope_ = true;
  bool exact_ = true;
};

}  // namespace abduce::theory
