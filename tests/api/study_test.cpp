#include "abduce/study.hpp"

#include <gtest/gtest.h>

#include "abduce/error.hpp"

namespace abduce {
namespace {

using Names = std::vector<std::string>;

std::string json(const Study& result) { return render(result, {.format = OutputFormat::json}); }

TEST(Study, ChoosesCausesAndEffectsAndRepeatsItself) {
  const Model asia = Model::load("examples/asia.bif");
  const Study result = study(asia, {.models = 3000, .limits = {.threads = 1}});
  EXPECT_EQ(result.observed, (Names{"xray", "dysp"}));
  EXPECT_TRUE(result.hypotheses_chosen);
  const std::size_t count = result.hypotheses.size();
  EXPECT_EQ(result.overall->pairs + result.undefined_pairs, 3000 * count * (count - 1) / 2);
  EXPECT_EQ(json(result), json(study(asia, {.models = 3000, .limits = {.threads = 3}})));
}

TEST(Study, ReadsRealCasesOfAProgramAndNeverObservesAHypothesis) {
  const Model murder = Model::parse(
      "0.2::smith. 0.2::jones. 0.9::clue :- smith, jones. 0.2::clue :- smith, \\+jones.\n"
      "0.2::clue :- jones, \\+smith. 0.01::clue :- \\+smith, \\+jones. query(smith). query(jones).",
      "pl");
  const Study result =
      study(murder, {.cases_text = "id;clue;smith\r\n1;true;true\r\n2;true;false\r\n3;;\r\n"});
  EXPECT_EQ(result.observed, Names{"clue"});
  EXPECT_EQ(result.models, 3U);
  // Glass's Example 1 has a degree of 0.223, and both suspects are likely.
  const StudyRow& row = result.rows.at(12);
  EXPECT_EQ(row.degree, 0.2);
  EXPECT_EQ(row.pairs, 2U);
  EXPECT_EQ(row.accuracy[2][0].percent, 50);
  EXPECT_EQ(row.accuracy[2][2].percent, 100);
  EXPECT_EQ(result.rows.at(10).pairs, 1U);
}

TEST(Study, CountsBadRowsAndGoesOn) {
  const Study result =
      study(Model::load("examples/asia.bif"),
            {.hypotheses = {"lung", "tub"}, .cases_text = "xray\nmaybe\nyes\nno\n"});
  EXPECT_EQ(result.models, 2U);
  EXPECT_EQ(result.bad_rows, 1U);
  EXPECT_TRUE(result.first_error.starts_with("<cases>:2: xray has no state 'maybe'"));
}

TEST(Study, PassesOverCausesThatEveryCaseSettles) {
  const Model copies = Model::parse(
      "network n {} variable a { type discrete [2] {no, yes}; } variable b { type discrete [2] "
      "{no, yes}; }"
      "variable c { type discrete [2] {no, yes}; } variable d { type discrete [2] {no, yes}; }"
      "variable e { type discrete [2] {no, yes}; }"
      "probability (a) { table 0.5, 0.5; } probability (b | a) { (no) 0.9, 0.1; (yes) 0.2, 0.8; }"
      "probability (c | b) { (no) 0.9, 0.1; (yes) 0.2, 0.8; }"
      "probability (d | c) { (no) 1, 0; (yes) 0, 1; } probability (e | d) { (no) 1, 0; (yes) 0, 1; "
      "}",
      "bif");
  const Study result = study(copies, {.models = 50});
  EXPECT_EQ(result.hypotheses, (Names{"a=yes", "b=yes"}));
  EXPECT_EQ(result.undefined_pairs, 0U);
}

TEST(Study, RefusesWhatItCannotStudy) {
  const Model asia = Model::load("examples/asia.bif");
  EXPECT_THROW(study({.models = 0}), UsageError);
  EXPECT_THROW(study({.hypotheses = {"lung"}}), UsageError);
  EXPECT_THROW(study(asia, {.keep = {"lung"}}), UsageError);
  EXPECT_THROW(study(asia, {.observed = {"dysp"}, .cases_text = "xray\nyes\n"}), InputError);
  EXPECT_THROW(study(asia, {.hypotheses = {"lung"}}), InputError);
  EXPECT_THROW(study(asia, {.hypotheses = {"lung", "xray"}, .observed = {"xray"}}), InputError);
  EXPECT_THROW(study(asia, {.cases_text = "xray\nmaybe\n"}), InputError);
}

}  // namespace
}  // namespace abduce
