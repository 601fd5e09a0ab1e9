#include "inference/search/determined.hpp"

#include <algorithm>

namespace abduce::inference::search {
namespace {

bool determines(const Problem& problem, std::size_t table, Axis axis) {
  const Axes scope = problem.shape.scopes[table];
  const Sizes sizes = problem.shape.sizes;
  const auto total = static_cast<std::size_t>(volume(scope, sizes));
  const auto stride =
      static_cast<std::size_t>(volume({std::ranges::find(scope, axis) + 1, scope.end()}, sizes));
  for (std::size_t block = 0; block < total; block += stride * sizes[axis]) {
    for (std::size_t first = block; first < block + stride; ++first) {
      int possible = 0;
      for (std::size_t state = 0; state < sizes[axis]; ++state) {
        if (problem.values[table][first + state * stride] > 0 && ++possible > 1) return false;
      }
    }
  }
  return true;
}

}  // namespace

std::vector<Axis> with_determined(const Problem& problem, std::vector<Axis> given) {
  const Shape& shape = problem.shape;
  std::vector<bool> known(shape.sizes.size());
  for (const Axis axis : given) known[axis] = true;
  std::vector<Lists<std::uint32_t>::Pair> held;
  held.reserve(shape.scopes.items());
  std::vector<std::size_t> unknowns(shape.scopes.size());
  std::vector<std::size_t> ready;
  for (std::uint32_t table = 0; table < shape.scopes.size(); ++table) {
    for (const Axis axis : shape.scopes[table]) {
      if (known[axis]) continue;
      held.push_back({axis, table});
      ++unknowns[table];
    }
    if (unknowns[table] == 1) ready.push_back(table);
  }
  const Lists<std::uint32_t> holders(shape.sizes.size(), held);
  while (!ready.empty()) {
    const std::size_t table = ready.back();
    ready.pop_back();
    if (unknowns[table] != 1) continue;
    const Axis axis = *std::ranges::find_if(shape.scopes[table], [&](Axis a) { return !known[a]; });
    if (!determines(problem, table, axis)) continue;
    known[axis] = true;
    given.push_back(axis);
    for (const std::size_t holder : holders[axis]) {
      if (--unknowns[holder] == 1) ready.push_back(holder);
    }
  }
  return given;
}

}  // namespace abduce::inference::search
