#pragma once

#include "abduce/study.hpp"
#include "base/budget.hpp"

namespace abduce::studies {

/// Glass's nine experiments on `models` random models for each degree from -0.9 to 0.9. If the
/// budget ends first, every degree has the same smaller number.
Study simulate(std::size_t models, std::uint64_t seed, Rank rank, const Budget& budget);

}  // namespace abduce::studies
