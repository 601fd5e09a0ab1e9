#include <gtest/gtest.h>

#include <cmath>

#include "abduce/error.hpp"
#include "abduce/model.hpp"

namespace abduce {
namespace {

using Claims = std::vector<std::vector<std::string>>;

Claims claims(const Answer& answer) {
  Claims all;
  for (const Explanation& each : answer.ranking.explanations) all.push_back(each.claims);
  return all;
}

Model lawn() {
  return Model::parse("abducible(rain). abducible(hose). wet :- rain. wet :- hose. road :- rain.",
                      "pl");
}

TEST(ExplainMinimal, PoolesExplanationsHavePosteriorsAndBayesFactors) {
  const Model model = Model::parse("0.2::rain. 0.5::hose. wet :- rain. wet :- hose.", "pl");
  const Answer answer = model.explain({.evidence = {"wet"}}, {.method = Method::minimal});
  ASSERT_EQ(claims(answer), (Claims{{"hose"}, {"rain"}}));
  EXPECT_NEAR(*answer.ranking.explanations[0].posterior, 0.5 / 0.6, 1e-12);
  EXPECT_NEAR(*answer.ranking.explanations[0].bayes_factor, 1 / 0.2, 1e-12);
  EXPECT_EQ(answer.pairs.size(), 1);

  const Answer only = model.explain({.evidence = {"wet", "\\+hose"}}, {.method = Method::minimal});
  ASSERT_EQ(claims(only), (Claims{{"\\+hose", "rain"}}));
  EXPECT_EQ(only.ranking.explanations[0].posterior, 1);
  EXPECT_TRUE(std::isinf(*only.ranking.explanations[0].bayes_factor));
}

TEST(ExplainMinimal, APriorAddsPosteriorsToTheSameSets) {
  const Answer answer = lawn().explain({.evidence = {"wet"}, .prior = 0.1});
  ASSERT_EQ(claims(answer), (Claims{{"hose"}, {"rain"}}));
  EXPECT_NEAR(*answer.ranking.explanations[0].posterior, 0.1 / 0.19, 1e-12);
  EXPECT_EQ(answer.hypotheses.size(), 2);
  EXPECT_FALSE(lawn().explain({.evidence = {"wet"}}).log_evidence.has_value());
}

TEST(ExplainMinimal, FindingsHypothesesAndInterventionsNarrowTheSets) {
  EXPECT_EQ(claims(lawn().explain({.evidence = {"wet", {"road", "false"}}})), Claims{{"hose"}});
  EXPECT_EQ(claims(lawn().explain({.evidence = {"wet"}, .hypotheses = {"rain"}})),
            Claims{{"rain"}});
  EXPECT_EQ(claims(lawn().explain({.evidence = {"wet"}, .interventions = {"\\+rain"}})),
            Claims{{"hose"}});
  EXPECT_EQ(claims(lawn().explain({.evidence = {"wet"}, .interventions = {"rain"}})), Claims(1));
}

TEST(ExplainMinimal, QuestionsWithoutAnAnswerAreRefused) {
  const auto ask = [](const Question& question) { return lawn().explain(question); };
  EXPECT_THROW(ask({}), InputError);
  EXPECT_THROW(ask({.evidence = {"wet", "\\+wet"}}), ImpossibleEvidence);
  EXPECT_THROW(ask({.evidence = {"wett"}}), InputError);
  EXPECT_THROW(ask({.evidence = {"wet"}, .hypotheses = {"rian"}}), InputError);
  EXPECT_THROW(ask({.evidence = {"wet~0.2,0.8"}}), UsageError);
  EXPECT_THROW((void)Model::load("examples/asia.bif").explain({}, {.method = Method::minimal}),
               UsageError);
}

TEST(ExplainMinimal, TheExamplesGiveWhatTheDocsSay) {
  EXPECT_EQ(claims(Model::load("examples/abduction/car.pl").explain()),
            (Claims{{"blocked_filter"}, {"worn_starter"}, {"cold_night", "thick_oil"}}));
  const Answer repairs = Model::load("examples/abduction/repairs.pl").explain({}, {.k = 1});
  ASSERT_EQ(claims(repairs), (Claims{{"new_aerial", "new_cable"}}));
  EXPECT_NEAR(*repairs.ranking.explanations[0].score, 0.6, 1e-12);
}

}  // namespace
}  // namespace abduce
