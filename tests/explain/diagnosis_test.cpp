#include <gtest/gtest.h>

#include <algorithm>

#include "explain/answers.hpp"
#include "explain/differentials.hpp"
#include "explain/methods/draws.hpp"
#include "support/random_network.hpp"

namespace abduce::explain {
namespace {

Answer explained_in(const std::shared_ptr<const inference::Engine>& engine,
                    const Question& question) {
  return explain(pose(engine, question, Fallback::likeliest_causes, {}), Rank::posterior, {});
}

/// Two signs, each the OR of three causes of its own and of a leak.
std::shared_ptr<const inference::Engine> two_signs() {
  auto network = std::make_shared<Network>();
  for (const std::string sign : {"dim", "knock"}) {
    std::vector<VariableId> scope;
    for (int i = 0; i < 3; ++i) {
      scope.push_back(network->add_variable({sign + std::to_string(i), {"no", "yes"}}));
      network->add_factor({{scope.back()}, {0.96 - 0.01 * i, 0.04 + 0.01 * i}});
    }
    scope.push_back(network->add_variable({sign, {"no", "yes"}}));
    std::vector<double> table{0.999, 0.001};
    while (table.size() < 16) table.insert(table.end(), {0, 1});
    network->add_factor({scope, table});
  }
  return std::make_shared<inference::Engine>(network);
}

TEST(Differentials, GroupTheRivalsForEachFinding) {
  const Answer answer = explained_in(two_signs(), {{"dim", "knock"}});
  ASSERT_EQ(answer.differentials.size(), 2);
  const double some = 1 - 0.96 * 0.95 * 0.94;
  for (const Differential& differential : answer.differentials) {
    ASSERT_EQ(differential.members.size(), 3);
    for (const std::size_t i : differential.members) {
      EXPECT_EQ(answer.hypotheses[i].name[0], answer.hypotheses[differential.members[0]].name[0]);
    }
    EXPECT_NEAR(differential.prior, some, 1e-12);
    EXPECT_NEAR(differential.posterior, some / (some + (1 - some) * 0.001), 1e-12);
  }
}

using Groups = std::vector<std::vector<std::size_t>>;

// Bronchitis, lung cancer and tuberculosis: the first competes a little with each of the others.
TEST(Differentials, AreNotChainedThroughAWeakMember) {
  const std::vector posteriors{0.682, 0.621, 0.114};
  const auto joint = [](std::size_t a, std::size_t b) {
    return a == 1 ? 0.006 : b == 1 ? 0.393 : 0.058;
  };
  EXPECT_EQ(group_rivals(posteriors, joint), (Groups{{0}, {1, 2}}));
}

TEST(Differentials, JoinGroupsThatCompeteOnlyAsWholes) {
  const std::vector posteriors{0.3, 0.3, 0.3, 0.3};
  const auto joint = [](std::size_t a, std::size_t b) { return a / 2 == b / 2 ? 0 : 0.07; };
  EXPECT_EQ(group_rivals(posteriors, joint), (Groups{{0, 1, 2, 3}}));
}

TEST(Conflicts, AreAsRareAsStatedInCasesThatTheModelProduces) {
  std::size_t cases = 0, alarms = 0;
  const std::vector<VariableId> seen{2, 3, 4, 5, 6, 7};
  for (unsigned seed = 0; seed < 20; ++seed) {
    const auto network = testing::Dice(seed).network({.variables = 8});
    const auto engine = std::make_shared<inference::Engine>(network);
    for (const Draw& draw : draw_cases(*engine, seen, {seed, 0, 15}, {})) {
      Question question{.hypotheses = {"v0"}};
      for (std::size_t i = 0; i < seen.size(); ++i) {
        question.evidence.emplace_back(network->label({seen[i], draw.states[i]}));
      }
      ++cases;
      alarms += explained_in(engine, question).conflict ? 1 : 0;
    }
  }
  EXPECT_LE(static_cast<double>(alarms), Conflict::kFalseAlarms * static_cast<double>(cases));
}

TEST(Conflicts, NameTheFindingThatDoesNotFit) {
  const Answer answer =
      explained_in(two_signs(), {{"dim", "\\+dim0", "\\+dim1", "\\+dim2"}, {"knock0"}});
  ASSERT_TRUE(answer.conflict);
  EXPECT_EQ(answer.conflict->finding, "dim=yes");
  EXPECT_NEAR(answer.conflict->p_value, 0.001, 1e-12);
}

TEST(NextTest, NamesWhatWouldLeadEvenIfItIsNotListed) {
  const Question question{.hypotheses = {"dim0", "dim1", "dim2"}};
  const Answer answer =
      next(pose(two_signs(), question, Fallback::likeliest_causes, {}), Rank::posterior, 1);
  ASSERT_EQ(answer.tests.at(0).variable, "dim");
  EXPECT_EQ(answer.tests[0].outcomes[0].leader, 0);
  const Outcome& dim = answer.tests[0].outcomes[1];
  EXPECT_FALSE(dim.leader);
  ASSERT_TRUE(dim.newcomer);
  EXPECT_EQ(dim.newcomer->claims, std::vector<std::string>{"dim2"});
  EXPECT_NEAR(*dim.newcomer->posterior, 0.96 * 0.95 * 0.06 / dim.probability, 1e-12);
}

// `explain` weighs a long list as one batch, and `next` one explanation at a time.
TEST(NextTest, IsTheSameInExplainAndInNext) {
  const Question question{{"knock"}, {"dim0", "dim1", "dim2", "knock0", "knock1"}};
  const auto problem = pose(two_signs(), question, Fallback::likeliest_causes, {});
  const Answer singly = next(problem, Rank::posterior, 20);
  const Answer batched = explain(problem, Rank::posterior, {.k = 20});
  ASSERT_EQ(batched.ranking.explanations.size(), 20);
  ASSERT_EQ(batched.tests.at(0).variable, "dim");
  EXPECT_NEAR(batched.tests[0].bits, singly.tests.at(0).bits, 1e-12);
  for (const std::size_t state : {0, 1}) {
    for (std::size_t x = 0; x <= 20; ++x) {
      EXPECT_NEAR(batched.tests[0].outcomes[state].posteriors.at(x),
                  singly.tests[0].outcomes[state].posteriors.at(x), 1e-12);
    }
  }
}

TEST(Interventions, SayThatTheirEffectsCountAsSeenAfterwards) {
  const Answer after = explained_in(two_signs(), {{"dim", "knock"}, {}, {"dim0=no"}});
  ASSERT_EQ(after.notes.size(), 1);
  EXPECT_TRUE(after.notes[0].starts_with("dim counts as seen after setting dim0=no."));
  EXPECT_TRUE(explained_in(two_signs(), {{"knock"}, {}, {"dim0=no"}}).notes.empty());
}

}  // namespace
}  // namespace abduce::explain
