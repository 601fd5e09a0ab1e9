#include <gtest/gtest.h>

#include <random>

#include "inference/elimination_graph.hpp"

namespace abduce::inference {
namespace {

// Small graphs keep a matrix of edges; large ones keep lists, and a set for their hubs.
TEST(EliminationGraph, CountsTheSameWhateverItsSize) {
  constexpr Axis kJoined = 150;
  EliminationGraph small(std::vector<std::uint32_t>(kJoined, 2));
  EliminationGraph large(std::vector<std::uint32_t>(5000, 2));
  std::minstd_rand random;
  for (int edge = 0; edge < 600; ++edge) {
    const auto a = static_cast<Axis>(random() % (edge % 2 == 0 ? 5 : kJoined));
    const auto b = static_cast<Axis>(random() % kJoined);
    if (a == b) continue;
    small.connect(std::vector{a, b});
    large.connect(std::vector{a, b});
  }
  for (Axis going = kJoined; going-- > 0;) {
    ASSERT_EQ(large.eliminate(going), small.eliminate(going));
    for (Axis axis = 0; axis < going; ++axis) ASSERT_EQ(large[axis].fill, small[axis].fill);
  }
  EXPECT_TRUE(large[0].hub);
}

}  // namespace
}  // namespace abduce::inference
