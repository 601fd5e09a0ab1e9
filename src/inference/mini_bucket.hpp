#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "inference/contraction.hpp"

namespace abduce::inference {

/// Some of the tables that hold the axis to eliminate next. Eliminating it from each such part on
/// its own keeps the products small, at the price of exactness (Dechter and Rish 2003).
struct MiniBucket {
  /// Positions in the bucket, the largest table first.
  std::vector<std::size_t> members;
  /// Of the members' product.
  std::vector<Axis> axes;
};

/// Splits a bucket, given each table's axes, so that no product grows beyond `bound` entries.
std::vector<MiniBucket> split_bucket(std::span<const Axes> tables, Sizes sizes, double bound);

}  // namespace abduce::inference
