#include "table/data_set.hpp"

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <filesystem>
#include <string>
#include <vector>

#include "abduce/error.hpp"
#include "base/output_file.hpp"
#include "table/data_cells.hpp"

namespace abduce::table {
namespace {

using Names = std::vector<std::string>;

DataSet data_set_of(const std::string& text, const DataOptions& options = {}) {
  const std::string test = testing::UnitTest::GetInstance()->current_test_info()->name();
  const std::filesystem::path path = std::filesystem::path(testing::TempDir()) / (test + ".csv");
  write_file(path, text);
  return read_data_set({path.string()}, options, Budget());
}

std::string refusal_of(const std::string& text, const DataOptions& options = {}) {
  try {
    data_set_of(text, options);
  } catch (const Error& error) {
    return error.what();
  }
  return "accepted";
}

TEST(DataSet, LeavesOutALastRowOfTotals) {
  const std::string cases = "site,load,failed\nnorth,3,1\nsouth,5,0\nnorth,4,1\n";
  const DataSet summed = data_set_of(cases + "TOTAL:,12,2\n\n");
  EXPECT_EQ(summed.rows, 3U);
  EXPECT_EQ(summed.columns[summed.find("failed")].labels, (Names{"0", "1"}));
  EXPECT_EQ(summed.notes, Names{"Line 5 holds totals, and was left out."});
  // There the word is a value, as in a total or partial loss.
  EXPECT_EQ(data_set_of(cases + "total,2,0\ntotal,6,1\n").rows, 5U);
  EXPECT_EQ(data_set_of("loss,cause\npart,fire\ntotal,flood\n").rows, 2U);
}

TEST(DataSet, TellsTheKindsOfColumnsApart) {
  std::string text = "Pump log\nrow,tag,day,site,remark,grade,load,zip,fault\n";
  for (int i = 0; i < 2000; ++i) {
    text += fmt::format("{0},P-{0},2021-03-{1:02},north,seen by crew {0},{2}.0,{3},00{4},{5}\n", i,
                        i % 28 + 1, std::vector{1, 10, 2}[i % 3],
                        i == 7      ? "NA"
                        : i == 1900 ? "broken"
                                    : std::to_string(i * 0.37),
                        i % 15, i % 2 == 0 ? "seal" : "none");
  }
  const DataSet data = data_set_of(text);
  Names left_out;
  for (const auto& [name, reason] : data.left_out) left_out.push_back((name + ": ").append(reason));
  EXPECT_EQ(left_out, (Names{"row: an identifier", "tag: an identifier", "day: dates",
                             "site: constant", "remark: free text"}));
  ASSERT_EQ(data.columns.size(), 4U);
  EXPECT_EQ(data.columns[0].labels, (Names{"1", "2", "10"}));
  EXPECT_EQ(data.columns[0].number(1), 10);
  EXPECT_EQ(data.columns[1].kind, DataColumn::Kind::number);
  EXPECT_EQ(data.columns[1].blanks, 2U);
  EXPECT_DOUBLE_EQ(data.columns[1].number(1000), 370);
  EXPECT_EQ(data.columns[2].kind, DataColumn::Kind::category);
  EXPECT_EQ(data.columns[data.find("FAULT")].labels, (Names{"none", "seal"}));
  EXPECT_NE(data.notes.at(0).find("'broken'"), std::string::npos);
}

TEST(DataSet, ReadsNumbersAsSpreadsheetsWriteThem) {
  const DataSet data = data_set_of("a;b;c\n1,5;1.200,50;12 %\n2,250;3,1;7 %\n3;4;8,5 %\n");
  EXPECT_EQ(data.columns[0].numbers, (std::vector{1.5, 2.25, 3.0}));
  EXPECT_EQ(data.columns[1].numbers, (std::vector{1200.5, 3.1, 4.0}));
  EXPECT_EQ(data.columns[2].numbers, (std::vector{12.0, 7.0, 8.5}));
  EXPECT_EQ(read_number("$1,200.50", '.'), 1200.5);
  EXPECT_FALSE(read_number("1,2", '.'));
  EXPECT_FALSE(read_number("inf", '.'));
  for (const char* date :
       {"3/4/21", "2021-03-04T10:00:00Z", "4 March 2021", "Mar 4, 2021", "9:30"}) {
    EXPECT_TRUE(is_date(date)) << date;
  }
  for (const char* other : {"10-14", "1.2.10", "10-Oct", "2021", "12-AB-2021"}) {
    EXPECT_FALSE(is_date(other)) << other;
  }
}

TEST(DataSet, MergesSpellingsOfWordsOnly) {
  const std::string text = "fault,gene\nLeak,Aa\nleak,AA\nleak.,aa\nleak,Aa\nnone,Aa\n";
  const DataSet data = data_set_of(text);
  EXPECT_EQ(data.columns[0].labels, (Names{"leak", "none"}));
  EXPECT_EQ(data.columns[1].labels, (Names{"AA", "Aa", "aa"}));
  EXPECT_EQ(data.notes.size(), 1U);
  EXPECT_EQ(data_set_of("vowel,n\nhid,1\nhId,2\nhid,1\n").columns[0].labels.size(), 2U);
  EXPECT_EQ(data_set_of(text, {.categories = {"fault"}}).columns[0].labels.size(), 4U);
}

TEST(DataSet, FollowsDeclarationsAndWeights) {
  const DataSet data =
      data_set_of("a,b,c,n\n1.5,x,1,2\n2.5,y,2,0\n3.5,z,1,0.5\n",
                  {.categories = {"a"}, .numbers = {"c"}, .ignore = {"b"}, .weights = "n"});
  EXPECT_EQ(data.weights, (std::vector{2.0, 0.5}));
  EXPECT_EQ(data.columns[0].labels, (Names{"1.5", "3.5"}));
  EXPECT_EQ(data.columns[1].numbers, (std::vector{1.0, 1.0}));
  EXPECT_EQ(data.lines, (std::vector<std::uint32_t>{2, 4}));
}

TEST(DataSet, NamesTheCauseOfARefusal) {
  const auto says = [](const std::string& message, const char* words) {
    EXPECT_NE(message.find(words), std::string::npos) << message;
  };
  says(refusal_of("a,b\n"), "no rows");
  says(refusal_of("a,b\n1,2\n1,2,3\n"), ":3: the row has 3 cells");
  says(refusal_of("a,n\n1,2\n1,-1\n", {.weights = "n"}), ":3: n holds the weights");
  says(refusal_of("load,fault\n1,2\n", {.targets = {"fualt"}}), "did you mean fault");
}

}  // namespace
}  // namespace abduce::table
