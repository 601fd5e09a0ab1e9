#include "inference/mini_bucket.hpp"

#include <algorithm>
#include <functional>
#include <iterator>
#include <limits>
#include <numeric>

namespace abduce::inference {

std::vector<MiniBucket> split_bucket(std::span<const Axes> tables, Sizes sizes, double bound) {
  std::vector<std::size_t> largest_first(tables.size());
  std::iota(largest_first.begin(), largest_first.end(), 0);
  std::ranges::stable_sort(largest_first, std::greater{},
                           [&](std::size_t table) { return volume(tables[table], sizes); });
  std::vector<MiniBucket> parts;
  std::vector<Axis> joint;
  const auto join = [&](const MiniBucket& part, std::size_t table) {
    joint.clear();
    std::ranges::set_union(part.axes, tables[table], std::back_inserter(joint));
    return volume(joint, sizes);
  };
  for (const std::size_t table : largest_first) {
    // Into the part that it enlarges least.
    MiniBucket* best = nullptr;
    double least = std::numeric_limits<double>::infinity();
    for (MiniBucket& part : parts) {
      const double entries = join(part, table);
      const double growth = entries / volume(part.axes, sizes);
      if (growth >= least || (growth > 1 && entries > bound)) continue;
      least = growth;
      best = &part;
    }
    if (best == nullptr) best = &parts.emplace_back();
    join(*best, table);
    best->axes = joint;
    best->members.push_back(table);
  }
  return parts;
}

}  // namespace abduce::inference
