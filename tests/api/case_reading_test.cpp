#include <gtest/gtest.h>

#include "abduce/builder.hpp"
#include "api/case_tables.hpp"

namespace abduce::case_tables {
namespace {

TEST(Cases, TablesAsPeopleSaveThemGiveTheSameRows) {
  const std::string clean =
      answer_text(asia(), "id,xray,dysp\n1,yes,no\n2,,yes\n3,no,\n", diseases()).rows;
  EXPECT_EQ(std::ranges::count(clean, '\n'), 4);
  for (const char* table :
       {"\xEF\xBB\xBFid;X Ray ; Dysp\r\n1;YES; no\r\n;;\r\n2;NA;Yes\r\n3;no;n/a",
        "Chest clinic, May\n\nid\txray\tdysp\n1\tyes\tno\n2\t?\tyes\n3\tno\n\n",
        "\"dysp\",\"id\",\"xray\",\nno,1,yes,\nyes,2,\"\",\n,3,no,\n"}) {
    EXPECT_EQ(answer_text(asia(), table, diseases()).rows, clean) << table;
  }
}

TEST(Cases, StatesAreMatchedAsTextOrAsNumbersButNeverByPosition) {
  Builder builder;
  builder.variable("grade", {"2", "1", "NA", "0.5", "very_low"})
      .table("grade", {}, {0.5, 0.25, 0.125, 0.0625, 0.0625});
  const auto results = answer_cases(
      builder.build(), {cells("Grade", {"1.0", "NA", "", "0,5", "Very low", "0", "1,000", "1|2"})},
      {.question = {.hypotheses = {"grade=1"}}});
  const std::vector<double> bits{2, 3, 0, 4, 4};
  for (std::size_t row = 0; row < bits.size(); ++row) {
    EXPECT_NEAR(number(results, "surprise", row), bits[row], 1e-12);
  }
  EXPECT_HOLDS(text(results, "error", 5), "grade has no state '0'");
  EXPECT_HOLDS(text(results, "error", 6), "grade has no state '1,000'");
  EXPECT_DOUBLE_EQ(number(results, "grade=1", 7), 1.0 / 3);
}

TEST(Cases, TruthValuesStandForYesAndNoUnlessTheyCouldBePositions) {
  const auto results = answer_cases(asia(), {cells("asia", {"TRUE", "FALSCH", "0"})}, diseases());
  EXPECT_NEAR(number(results, "log_evidence", 0), std::log(0.01), 1e-12);
  EXPECT_NEAR(number(results, "log_evidence", 1), std::log(0.99), 1e-12);
  EXPECT_HOLDS(text(results, "error", 2), "asia has no state '0', which could be a truth value");
}

TEST(Cases, AFileAnsweredInMemoryKeepsItsOtherColumns) {
  const Model pump = Model::load("examples/pump.xdsl");
  const auto results = answer_cases(pump, std::filesystem::path("examples/pump-cases.csv"));
  EXPECT_EQ(results.columns[0].name, "ticket");
  EXPECT_EQ(text(results, "ticket", 59), "T160");
  EXPECT_EQ(columns_read(pump, {"found", "id", "drip"}, {.truth = "found"}),
            (std::vector<std::size_t>{2, 0}));
}

TEST(Cases, BadRowsGetTheirOwnErrors) {
  const auto [rows, summary] = answer_text(
      asia(), "xray,either,lung\nmaybe,,\nyes,no,yes\nyes,,,no\n\"no,,\nno,no,yes\nyes,,\n",
      diseases(Kind::query));
  EXPECT_EQ(summary.cases, 6);
  ASSERT_EQ(summary.failed, 5);
  EXPECT_HOLDS(summary.errors[0], ":2: xray has no state 'maybe'; its states are yes and no");
  EXPECT_HOLDS(summary.errors[1], "impossible: either=no and lung=yes cannot both hold");
  EXPECT_HOLDS(summary.errors[2], ":4: the row has 4 cells");
  EXPECT_HOLDS(summary.errors[3], ":5: a quotation mark");
  EXPECT_HOLDS(summary.errors[4], "either=no and lung=yes");
  EXPECT_EQ(std::ranges::count(rows, '\n'), 7);
}

TEST(Cases, AFooterIsNoCaseButAShortRowIs) {
  const CaseSummary summary = answer_text(asia(), "id,xray,dysp\n1,yes\nEnd\n", diseases()).summary;
  EXPECT_HOLDS(summary.errors.at(0), ":3: the row has only 1 of 3 cells");
  EXPECT_HOLDS(summary.notes.at(0), "1 row had fewer cells");
}

TEST(Cases, DoubtfulHeadersAreRefused) {
  const auto refusal = [](const std::string& table) {
    return answer_text(asia(), table, diseases()).rows;
  };
  EXPECT_HOLDS(refusal("id,xray,dsyp\n"),
               ":1: the column 'dsyp' is not in the model, but looks like dysp");
  EXPECT_HOLDS(refusal("xray,dsyp,smoker\n"), "with --keep 'dsyp' --keep 'smoker'");
  EXPECT_HOLDS(refusal("dysp,X-ray (2024)\n"), "looks like xray");
  EXPECT_HOLDS(refusal("xray,XRAY\n"), "columns 1 and 2 are both for xray");
  EXPECT_HOLDS(refusal("name,town\nA,B\n"), "no column holds findings");
  CaseOptions options = diseases();
  options.keep = {"dsyp", "lung"};
  EXPECT_TRUE(answer_text(asia(), "xray,dsyp,lung,lung_notes\n", options)
                  .rows.starts_with("dsyp,lung,lung_notes,"));
}

TEST(Cases, AHeadingInAnotherEncodingIsNotPassedOver) {
  Builder builder;
  builder.variable("a", {"é", "y"}).table("a", {}, {0.5, 0.5});
  builder.variable("Âge", {"x", "y"}).table("Âge", {}, {0.5, 0.5});
  const Model model = builder.build();
  EXPECT_HOLDS(answer_text(model, "a,\xC2ge\ny,x\n", {}).rows, "the table is not UTF-8");
  EXPECT_HOLDS(answer_text(model, "a,Été\n\xE9,x\n", {}).rows, "save the table as UTF-8");
}

TEST(Cases, SpacesPartCellsButHideNone) {
  const auto [rows, summary] = answer_text(asia(), "xray dysp\nyes  *\nyes\n", diseases());
  EXPECT_TRUE(rows.starts_with(answer_text(asia(), "xray,dysp\nyes,\n", diseases()).rows));
  EXPECT_HOLDS(summary.errors.at(0), ":3: the row has only 1 of 2 cells");
}

TEST(Cases, PassedTextStaysText) {
  const std::string table = "=id,error,xray\n=1+1,\"a \"\"b\"\"\",yes\n";
  const std::string csv = answer_text(asia(), table, diseases()).rows;
  EXPECT_TRUE(csv.starts_with("'=id,error_input,bronc=yes,")) << csv;
  EXPECT_HOLDS(csv, "\n'=1+1,\"a \"\"b\"\"\",0.5");
  const std::string json = answer_text(asia(), table, diseases(), OutputFormat::json).rows;
  EXPECT_TRUE(json.starts_with(R"({"=id":"=1+1","error_input":"a \"b\"","bronc=yes":0.5)")) << json;
  EXPECT_HOLDS(json, R"("exact":true)");
}

}  // namespace
}  // namespace abduce::case_tables
