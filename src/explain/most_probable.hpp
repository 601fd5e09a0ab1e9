#pragma once

#include <cstddef>

#include "explain/inquiry.hpp"

namespace abduce::explain {

/// How long a search goes on, in seconds, unless the user says otherwise.
constexpr double kDefaultSearchSeconds = 10;

/// The `k` most probable joint states of the hypotheses' variables (`Method::map`), or of all that
/// is unobserved (`Method::mpe`). An inquiry without totals gets log joints alone.
Ranking most_probable(const Inquiry& inquiry, Method method, std::size_t k);

}  // namespace abduce::explain
