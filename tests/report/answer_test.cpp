#include "abduce/answer.hpp"

#include <gtest/gtest.h>

#include "abduce/report.hpp"

namespace abduce {
namespace {

std::string text_of(const Answer& answer) { return render(answer, {.width = 200}); }

testing::AssertionResult says(const Answer& answer, const std::string& words) {
  const std::string text = text_of(answer);
  if (text.find(words) != text.npos) return testing::AssertionSuccess();
  return testing::AssertionFailure() << "no \"" << words << "\" in\n" << text;
}

Hypothesis hypothesis(const std::string& name, double prior, double posterior) {
  return {
      .name = name, .short_name = name, .variable = name, .prior = prior, .posterior = posterior};
}

Answer explained(std::vector<Explanation> explanations, Method method = Method::map) {
  return {.kind = Answer::Kind::explain,
          .evidence = {"e"},
          .log_evidence = -2000,
          .ranking = {method, std::move(explanations)}};
}

TEST(AnswerText, ASearchThatWasCutShortSaysSoWithItsBound) {
  Answer answer = explained({{.claims = {"a"}, .posterior = 0.25}});
  answer.exact = answer.ranking.exact = false;
  answer.ranking.bound = 0.4;
  EXPECT_TRUE(says(answer, "not proven best: another could have a posterior of up to 40.0%"));
  answer.ranking.explanations.clear();
  EXPECT_TRUE(says(answer, "cut short"));
  EXPECT_FALSE(says(answer, "Nothing explains"));
}

TEST(AnswerText, ProbabilitiesBeyondADoubleAreShownButWeightsAreNot) {
  Answer answer = explained({{.claims = {"a"}, .log_joint = -3000, .posterior = 0}}, Method::mpe);
  EXPECT_TRUE(says(answer, "(probability 2.6e-869)"));
  EXPECT_TRUE(says(answer, "5.1e-435"));
  answer.normalised = false;
  EXPECT_FALSE(says(answer, "2.6e-869"));
}

TEST(AnswerText, WithoutPosteriorsTheLogJointTellsExplanationsApart) {
  EXPECT_TRUE(says(explained({{.claims = {"a"}, .log_joint = -31.25}}, Method::mpe), "-31.250"));
}

TEST(AnswerText, ALikelyHypothesisIsShownWhereverItRanks) {
  Answer answer = explained({});
  for (int i = 0; i < 30; ++i)
    answer.hypotheses.push_back(hypothesis("h" + std::to_string(i), 0.1, 0.2));
  answer.hypotheses.push_back(hypothesis("last", 0.8, 0.7));
  EXPECT_TRUE(says(answer, "last is more likely than not, at 70%; it was likely even before"));
  EXPECT_TRUE(says(answer, "70.0%"));
  EXPECT_TRUE(says(answer, "24 more hypotheses: see --all"));
  EXPECT_NE(render(answer, {.show_all = true}).find("h29"), std::string::npos);
}

TEST(AnswerText, LongExplanationsAreToldByTheirDifference) {
  const Answer answer =
      explained({{.claims = {"a", "b", "c", "d", "e"}}, {.claims = {"a", "b", "c", "d", "f"}}},
                Method::minimal);
  EXPECT_TRUE(says(answer, "as 1, but with f in place of e"));
}

TEST(AnswerText, ALongProofKeepsThePathsToItsAssumptions) {
  using Kind = ProofStep::Kind;
  std::vector<ProofStep> proof(40, {0, "aside", Kind::fact});
  proof.insert(proof.end(), {{0, "goal"},
                             {1, "aside"},
                             {2, "aside"},
                             {1, "link"},
                             {2, "cause", Kind::assumption},
                             {1, "aside"}});
  const Answer answer = explained({{.claims = {"cause"}, .proof = proof}}, Method::minimal);
  EXPECT_TRUE(
      says(answer, "  goal  rule\n  └─ link  rule\n     └─ cause  assumed\n  … and 43 more"));
}

TEST(AnswerText, NamesTheFindingThatConflicts) {
  Answer answer = explained({});
  answer.conflict = Conflict{"xray=no", 0.89, 0.02};
  EXPECT_TRUE(says(answer, "xray=no conflicts with the other findings"));
  EXPECT_TRUE(says(answer, "from 89% to 2%"));
}

}  // namespace
}  // namespace abduce
