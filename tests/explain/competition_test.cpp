#include <gtest/gtest.h>

#include <cmath>

#include "explain/measures.hpp"
#include "support/random_network.hpp"

namespace abduce::explain {
namespace {

using testing::Dice;

/// Two hypotheses in the notation of Glass's section 2.3.
struct Situation {
  double h;           // P(H)
  double x, y;        // P(G | H), P(G | not H)
  double a, b, c, d;  // P(E | both), P(E | only H), P(E | only G), P(E | neither)

  static Situation random(Dice& dice) {
    const auto draw = [&] { return 0.001 + 0.998 * dice.share(); };
    return {draw(), draw(), draw(), draw(), draw(), draw(), draw()};
  }
  [[nodiscard]] CellWeights before() const {
    return {h * x, h * (1 - x), (1 - h) * y, (1 - h) * (1 - y)};
  }
  [[nodiscard]] CellWeights after() const {
    const CellWeights p = before();
    return {p[0] * a, p[1] * b, p[2] * c, p[3] * d};
  }
  [[nodiscard]] Pair pair() const { return competition(before(), after()); }
  [[nodiscard]] bool compete() const { return *pair().degree > 0; }
  [[nodiscard]] bool confirms_both() const {
    const auto [p, q] = std::pair{pair().before, pair().after};
    return q[0] + q[1] > p[0] + p[1] && q[0] + q[2] > p[0] + p[2];
  }
};

template <class Check>
void for_random_situations(Check check) {
  Dice dice(1);
  for (int i = 0; i < 2000; ++i) check(Situation::random(dice));
}

TEST(Glass, Example1) {
  const Pair pair = Situation{0.2, 0.2, 0.2, 0.9, 0.2, 0.2, 0.01}.pair();
  EXPECT_NEAR(pair.after[0] + pair.after[1], 0.6391, 5e-5);
  EXPECT_NEAR(pair.after[0] / (pair.after[0] + pair.after[2]), 0.5294, 5e-5);
  EXPECT_NEAR(pair.after[1] / (pair.after[1] + pair.after[3]), 0.8333, 5e-5);
  EXPECT_NEAR(*pair.degree, 0.2230, 5e-5);
  EXPECT_NEAR(*pair.log_degree, 0.4537, 5e-5);
  EXPECT_EQ(pair.indirect, pair.log_degree);
  EXPECT_EQ(pair.direct, 0.0);
}

TEST(Glass, Inequality1DecidesCompetition) {
  for_random_situations([](const Situation& s) {
    EXPECT_EQ(s.compete(), s.a * s.d * s.x * (1 - s.y) < s.c * s.b * s.y * (1 - s.x));
  });
}

TEST(Glass, Theorem1NegativeDependenceNeedNotCompete) {
  for_random_situations([](Situation s) {
    s.x *= s.y;
    s.a = 1;
    s.b = s.c = s.d = s.x * (1 - s.y) * s.d;
    EXPECT_GT(*s.pair().direct, 0);
    EXPECT_TRUE(s.confirms_both());
    EXPECT_FALSE(s.compete());
  });
}

TEST(Glass, Theorem2PositiveDependenceMayCompete) {
  for_random_situations([](Situation s) {
    s.y *= s.x;
    s.b *= s.a;
    s.c *= s.a;
    s.d = 0;
    EXPECT_LT(*s.pair().direct, 0);
    EXPECT_TRUE(s.compete());
  });
  EXPECT_TRUE((Situation{0.3, 0.8, 0.1, 0.9, 0.5, 0.5, 0}.confirms_both()));
}

TEST(Glass, Theorem3HypothesesThatNeedEachOther) {
  for_random_situations([](Situation s) {
    s.b = s.c = s.d = s.a * s.d;
    if (s.x >= s.y) {
      EXPECT_FALSE(s.compete());
    }
    s.x = s.d;
    s.y = s.a;
    EXPECT_TRUE(s.confirms_both());
    EXPECT_TRUE(s.compete());
  });
}

TEST(Glass, Theorem4NegationsCompeteAlike) {
  for_random_situations([](const Situation& s) {
    const auto negated = [](const CellWeights& p) { return CellWeights{p[3], p[2], p[1], p[0]}; };
    EXPECT_EQ(s.compete(), *competition(negated(s.before()), negated(s.after())).degree > 0);
  });
}

TEST(Competition, IsExactAtItsEdges) {
  const CellWeights independent{0.1 * 0.7, 0.1 * 0.3, 0.9 * 0.7, 0.9 * 0.3};
  const CellWeights exclusive{0, 0.2, 0.3, 0.5};
  const CellWeights certain{0.4, 0.6, 0, 0};
  EXPECT_EQ(competition(independent, independent).degree, 0.0);
  EXPECT_EQ(competition(independent, exclusive).degree, 1.0);
  EXPECT_EQ(competition(independent, exclusive).indirect, HUGE_VAL);
  EXPECT_EQ(competition(exclusive, exclusive).indirect, std::nullopt);
  EXPECT_EQ(competition(independent, certain).degree, std::nullopt);
  EXPECT_EQ(competition(independent, certain).direct, 0.0);
}

}  // namespace
}  // namespace abduce::explain
