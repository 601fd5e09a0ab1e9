#include "abduce/builder.hpp"

#include <gtest/gtest.h>

#include <cmath>

#include "abduce/error.hpp"

namespace abduce {
namespace {

TEST(Builder, ANoisyOrOfSixtyCausesInEitherOrderOfStates) {
  for (const auto& states : {std::vector<std::string>{"yes", "no"}, {"no", "yes"}}) {
    Builder builder;
    builder.variable("effect", states);
    std::vector<std::pair<std::string, double>> causes;
    for (int i = 0; i < 60; ++i) {
      const std::string name = "c" + std::to_string(i);
      builder.variable(name, {"off", "on"}).table(name, {}, {0.9, 0.1});
      causes.emplace_back(name + "=on", 0.3);
    }
    const Answer answer =
        builder.noisy_or("effect", causes, 0.05).build().query({{}, {"effect=yes"}});
    EXPECT_NEAR(answer.hypotheses[0].posterior, 1 - 0.95 * std::pow(0.97, 60), 1e-13);
  }
}

TEST(Builder, ARefusedCallChangesNothing) {
  Builder builder;
  builder.variable("a", {"x", "y"}).variable("b", {"x", "y"});
  EXPECT_THROW(builder.table("a", {}, {0.5, 0.4}), InputError);
  EXPECT_THROW(builder.variable("c", {"x"}, {{"y"}}), InputError);
  EXPECT_THROW(builder.noisy_or("b=x", {{"a=x", 1.5}}), InputError);
  builder.table("a", {}, {0.25, 0.75});
  EXPECT_THROW(static_cast<void>(builder.build()), InputError);
  const Answer answer = builder.function("b", {"a"}, {"y", "x"}).build().query({{}, {"b=y"}});
  EXPECT_DOUBLE_EQ(answer.hypotheses[0].posterior, 0.25);
}

}  // namespace
}  // namespace abduce
