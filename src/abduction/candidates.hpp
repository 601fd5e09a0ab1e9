#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "abduction/encoding.hpp"
#include "abduction/verdicts.hpp"

namespace abduce::abduction {

/// A minimal set, with what it is ranked by.
struct Candidate {
  /// For Poole's explanations, its score and cost are its probability given the constraints.
  CostedSet set;
  Verdict verdict;
  std::optional<double> mean_course;
};

struct Candidates {
  /// In no order.
  std::vector<Candidate> list;
  /// Whether there are no others.
  bool complete = false;
  // As in `Found`.
  bool more_ties = false;
  bool stopped = false;
  Cost bound;
  std::optional<double> total;
};

/// Whether explanations are marked as a matter of course or an exception.
inline bool has_verdicts(const Encoding& encoding) { return encoding.horn || encoding.undeclared; }

/// Minimal sets that include the best `quota.k`, where exceptions come after all others.
Candidates gather(const Encoding& encoding, const Quota& quota, const Budget& budget);

}  // namespace abduce::abduction
