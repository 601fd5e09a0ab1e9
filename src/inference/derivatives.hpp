#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "inference/plan.hpp"
#include "inference/problem.hpp"

namespace abduce::inference {

/// The derivative of the weight of the evidence by every entry of some factors, from one pass
/// forward and one back (Darwiche 2003). It has its own reduction, since the engine's drops zeros
/// and idle axes, whose derivatives are not zero.
///
/// A table that nothing observed or asked depends on gets zeros, which is right for any change that
/// leaves its rows summing to 1.
class Derivatives {
 public:
  /// `free` says of each factor whether its derivatives are wanted; if `zeros_move`, so are those
  /// of its zeros, which then rule no state out. `asked` are the variables that `of` may be asked
  /// about. Throws LimitError if too wide.
  Derivatives(const Network& network, const std::vector<bool>& free, bool zeros_move,
              const Evidence& evidence, std::span<const VariableId> asked, const Budget& budget);

  /// Where a free factor's entries start in the result of `of`.
  [[nodiscard]] std::size_t start(std::size_t factor) const { return starts_[factor]; }
  /// The products of one call of `of`.
  [[nodiscard]] double work() const { return plan_->work; }

  /// Of the weight of the evidence, together with `state` if one is given, as shares of the weight
  /// of the evidence alone. The first call must give none.
  std::vector<double> of(std::optional<Literal> state);

 private:
  /// Where the entries of one of the problem's tables came from.
  struct Origin {
    std::size_t table;
    std::size_t start;
    /// Their places in the factor; empty if it has lost none.
    std::vector<std::uint32_t> entries;
  };

  void reduce(const Network& network, const std::vector<bool>& free, bool zeros_move,
              const Evidence& evidence, std::span<const VariableId> asked);
  void make_plan();
  /// Empty if a number left the range of its type.
  template <class Number>
  std::optional<std::vector<double>> sweep(bool sets_unit);

  Budget budget_;
  Problem problem_;
  std::optional<Plan> plan_;
  std::vector<std::size_t> starts_;
  /// One for each output of the plan but the last, which is the total.
  std::vector<Origin> origins_;
  /// The free factors that have a single entry left: that entry's place and its value.
  std::vector<std::pair<std::size_t, double>> scalars_;
  /// For each variable that may be asked about: its states that are left, and its table in
  /// `problem_.storage` if it has more than one.
  struct Indicator {
    VariableId variable;
    std::vector<State> states;
    std::size_t storage;
  };
  std::vector<Indicator> indicators_;
  Weight unit_;
};

}  // namespace abduce::inference
