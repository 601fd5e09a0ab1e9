#pragma once

#include <cstddef>
#include <vector>

#include "inference/engine.hpp"

namespace abduce::inference::search {

/// Keeps the best `k` (0 for all) of `best` and `more`, which are sorted and have true weights.
void merge(BestStates& best, std::vector<BestStates::Entry> more, std::size_t k);

/// The `k` greatest entries (0 for all) of a joint table over `scope`, but for those of weight
/// zero.
BestStates greatest_entries(const Network& network, const Scope& scope,
                            std::span<const Weight> table, std::size_t k);

}  // namespace abduce::inference::search
