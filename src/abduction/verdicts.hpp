#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "abduction/encoding.hpp"

namespace abduce::abduction {

/// What Hernández-Orallo and García-Varea say of a set of assumptions A, with the program as its
/// background and the observations as its examples.
struct Verdict {
  /// The size of M(A): the atoms that matter to the observations and hold only with A.
  std::size_t accounts_for = 0;
  /// Whether some part of A accounts for nothing but itself (Definition 4.6, of degree 1).
  bool exception = false;
};

/// For minimal sets of abducibles, 64 at a time.
std::vector<Verdict> judge(const Encoding& encoding, std::span<const CostedSet> sets);

/// By input: whether it is an observation from which no other follows, and so makes an exception
/// of any set that holds it.
std::vector<bool> sure_exceptions(const Encoding& encoding);

}  // namespace abduce::abduction
