#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "explain/diagnostic_problem.hpp"

namespace abduce::explain {

/// Whether the findings at least double the odds of a state, given its variable's slot in the
/// tables.
bool is_raised(const inference::Tables& before, const inference::Tables& after, std::size_t slot,
               State state);

/// As `unsaid_states`. But where the hypotheses were chosen, the best explanation names only what
/// the findings raise: its other states go unsaid, and the rest name where they differ from those.
std::vector<State> unsaid_beside(const DiagnosticProblem& problem, std::span<const Literal> best);

/// Chooses hypotheses for a network that marks no faults.
///
/// They are the findings' unobserved ancestors in which the findings raise a state that is not
/// normal. One whose parents account for most of that rise is a mechanism, and the others are
/// causes. In `disease -> swelling -> pain`, pain raises both; but the swelling is only as likely
/// as the disease makes it, so the explanation names the disease alone.
class CauseFinder {
 public:
  struct Cause {
    /// In `candidates()`.
    std::size_t position = 0;
    /// How far the findings move it beyond what its parents do, in nats.
    double surprise = 0;
  };
  /// A likely state of a variable that is not among the causes.
  struct Aside {
    std::size_t position = 0;
    State state = 0;
    bool mechanism = false;
  };
  struct Choice {
    /// At most twelve, in the model's order.
    std::vector<Cause> causes;
    std::vector<Aside> asides;
  };

  /// The candidates are those of `open` that are ancestors of `observed`. If none is, they are all
  /// of `open`. Tests and context are never candidates.
  CauseFinder(const DiagnosticProblem& problem, std::span<const VariableId> observed,
              std::vector<VariableId> open);

  [[nodiscard]] const std::vector<VariableId>& candidates() const { return candidates_; }
  /// The scopes that `choose` needs besides the candidates themselves.
  [[nodiscard]] const std::vector<inference::Scope>& families() const { return families_; }

  /// `before` has each candidate's table, and `after` those and then the families'. `eligible`, if
  /// given, says which candidates this case may choose. Any number of threads may call it.
  [[nodiscard]] Choice choose(const inference::Tables& before, const inference::Tables& after,
                              std::span<const char> eligible = {}) const;

 private:
  struct Movement;
  /// Whether it has many effects, as a disease has.
  [[nodiscard]] bool is_hub(std::size_t position) const;
  [[nodiscard]] Movement movement(std::size_t position, const inference::Tables& before,
                                  const inference::Tables& after) const;

  const Network& network_;
  const std::vector<State>& normal_;
  std::vector<VariableId> candidates_;
  std::vector<inference::Scope> families_;
  /// For each candidate: its families, which are several where a noisy-MAX is kept as a chain, and
  /// the positions of its parents.
  std::vector<std::vector<std::size_t>> own_families_;
  std::vector<std::vector<std::size_t>> parents_;
  /// For each candidate: how many children it has.
  std::vector<std::size_t> effects_;
};

}  // namespace abduce::explain
