#pragma once

#include <cstdint>

#include "explain/methods/simplify.hpp"

namespace abduce::studies {

/// Draws one block of true models (Glass 2019, section 3.1) whose degree of competition is
/// `tenths` / 10, from -9 to 9. A model depends only on the seed, the degree and its own number.
void generate(std::uint64_t seed, int tenths, std::uint64_t block, explain::PairModels& models);

}  // namespace abduce::studies
