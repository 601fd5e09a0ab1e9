#pragma once

#include <cstddef>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "explain/diagnostic_problem.hpp"

namespace abduce::explain {

/// An answer in the making, which still knows its hypotheses by number.
class Draft {
 public:
  /// Fills in the premises and the hypotheses.
  Draft(const DiagnosticProblem& problem, Answer::Kind kind, Rank rank);

  /// Positions in the answer of the best `most` hypotheses that are not merely listed.
  [[nodiscard]] std::vector<std::size_t> leaders(std::size_t most) const;
  [[nodiscard]] std::vector<Literal> literals(std::span<const std::size_t> positions) const;
  /// Every pair of the hypotheses at `positions`, which are in rising order.
  [[nodiscard]] std::vector<Pair> pairs(const DiagnosticProblem& problem,
                                        std::span<const std::size_t> positions) const;
  /// Adds the titles of whatever the answer may mention.
  [[nodiscard]] Answer finish();

  Answer answer;

 private:
  void list_hypotheses();

  const DiagnosticProblem& problem_;
  std::vector<Literal> literals_;
};

/// For `Answer::titles`.
std::map<std::string, std::string> titles_in(const DiagnosticProblem& problem);

/// What an answer or a table must say of its premises: the model's own notes, and that findings on
/// `observed` variables come after what is set by hand.
std::vector<std::string> notes_on(const DiagnosticProblem& problem,
                                  std::span<const VariableId> observed);

}  // namespace abduce::explain
