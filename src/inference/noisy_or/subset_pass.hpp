#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "base/budget.hpp"
#include "base/weight.hpp"
#include "inference/noisy_or/cause_order.hpp"

namespace abduce::inference {

/// A cause that several positive findings share.
struct SharedCause {
  std::vector<double> prior;
  /// For each of its findings, the hazard in each of its states.
  std::vector<std::span<const double>> hazards;
};

/// The chance that every positive finding is present, by a dynamic programme that takes the causes
/// one at a time and keeps the chance of each subset of the open findings having been caused so
/// far. It costs what Quickscore (Heckerman 1989) does at worst, and subtracts nothing, where
/// Quickscore's alternating sum loses all its digits at about 15 findings.
class SubsetPass {
 public:
  /// Other numbers for one of the causes, or (as one entry) for one of the leaks.
  struct Change {
    bool leak;
    std::uint32_t index;
    std::vector<double> values;
  };
  struct Scratch {
    std::vector<double> from, to, spare;
  };

  /// What will be asked. All but the total need a pass back, and `with` needs both passes kept.
  enum class Use { total, posteriors, changes };

  /// `leaks` has each finding's chance to be present without any of the shared causes.
  SubsetPass(std::vector<SharedCause> causes, const Lists<std::uint32_t>& findings_of,
             std::vector<double> leaks, const CauseOrder& order, Use use, const Budget& budget);

  [[nodiscard]] Weight total() const { return total_; }
  [[nodiscard]] std::span<const double> posterior(std::uint32_t cause) const {
    return posteriors_[cause];
  }
  /// The total with another leak for one finding, as a share of `total`.
  [[nodiscard]] double with_leak(std::uint32_t finding, double leak) const {
    return caused_[finding] + leak * uncaused_[finding];
  }
  /// The total after the changes, as a share of `total`. It redoes only the steps between them.
  [[nodiscard]] double with(std::span<const Change> changes, Scratch& scratch) const;

 private:
  struct Step {
    enum class Kind { open, cause, close } kind;
    /// The cause, or the finding.
    std::uint32_t index;
    /// Entries before the step.
    std::size_t size;
    /// The bit of each finding concerned. The next to close has the highest.
    std::vector<std::size_t> bits;
    /// A power of two that keeps a closing step's entries in range.
    double scale = 1;
  };

  void lay_out(const Lists<std::uint32_t>& findings_of, const CauseOrder& order);
  void advance(const Step& step, std::span<const double> numbers, const std::vector<double>& from,
               std::vector<double>& to, std::vector<double>& spare) const;
  void retreat(std::size_t position, std::vector<double>& spare);
  [[nodiscard]] std::span<const double> numbers(const Step& step) const;
  [[nodiscard]] bool acts(const Step& step, std::size_t state) const;

  std::vector<SharedCause> causes_;
  std::vector<double> leaks_;
  std::vector<Step> steps_;
  std::vector<std::size_t> step_of_cause_, step_of_leak_;
  /// Before each step and after the last: the subsets' chances, and the total's share that one
  /// unit of each is worth.
  std::vector<std::vector<double>> forward_, backward_;
  Weight total_ = 1;
  std::vector<std::vector<double>> posteriors_;
  std::vector<double> caused_, uncaused_;
};

}  // namespace abduce::inference
