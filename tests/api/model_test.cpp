#include "abduce/model.hpp"

#include <gtest/gtest.h>

#include "abduce/error.hpp"
#include "formats/evidence.hpp"

namespace abduce {
namespace {

template <class Call>
std::string complaint(Call call) {
  try {
    call();
  } catch (const InputError& error) {
    return error.what();
  }
  return "none";
}

TEST(Model, NamesTheLineOfAFindingThatItCannotRead) {
  const auto asking = [](const char* model, const char* findings) {
    const Question question{formats::read_findings(Source::from_text(findings, "seen"))};
    return complaint([&] { (void)Model::load(model).explain(question); });
  };
  EXPECT_EQ(asking("examples/asia.bif", "xray=yes\r\n\r\ndsyp=yes\r\n"),
            "seen:3: the model has no variable 'dsyp'; did you mean dysp?");
  EXPECT_TRUE(asking("examples/lawn.pl", "# today\nrain=often").starts_with("seen:2: "));
}

TEST(Model, GoesByTheExtensionBeforeItReadsTheBytes) {
  EXPECT_NE(complaint([] { Model::load("docs/images/report.png"); }).find("no known format"),
            std::string::npos);
}

TEST(Model, NotesADenialThatNoClauseCouldContradict) {
  const Model model =
      Model::parse("0.2::down(shop). alert(S) :- down(S). query(down(shop)).", "pl");
  EXPECT_TRUE(model.query({{"\\+alert(shop)"}}).notes.empty());
  EXPECT_NE(model.query({{"\\+alert(shopp)"}}).notes.at(0).find("alert(shopp)"), std::string::npos);
}

TEST(Model, SaysWhichPredicatesNextCouldNotList) {
  const Model model =
      Model::parse("0.2::rain. wet :- rain. above(X, Y) :- X > Y. query(rain).", "pl");
  const Answer answer = model.next();
  EXPECT_EQ(answer.tests.at(0).variable, "wet");
  ASSERT_EQ(answer.notes.size(), 1U);
  EXPECT_NE(answer.notes[0].find("above/2"), std::string::npos);
}

}  // namespace
}  // namespace abduce
