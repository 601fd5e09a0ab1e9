#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "grounding/ground.hpp"
#include "prolog/misspelling.hpp"

namespace abduce::logic {
namespace {

std::string notes_on(const std::string& more, const GroundRequest& request = {}) {
  const Program program = load_program(
      Source::from_text("0.3::fault(pump). 0.4::fault(valve). :- dynamic muted/0.\n"
                        "alarm :- fault(_), \\+muted. query(fault(_)). query(alarm).\n" +
                            more,
                        "m.pl"));
  std::string text;
  for (const std::string& note : ground(program, request, {}).network.notes) text += note;
  return text;
}

TEST(Notes, NameAnAtomThatNothingCanMakeTrueWhereverItIsGiven) {
  const std::string wanted =
      "Nothing in the program can make fault(pmup) true; did you mean fault(pump)?";
  EXPECT_EQ(notes_on("", {.evidence = {"\\+fault(pmup)"}}), wanted);
  EXPECT_EQ(notes_on("", {.hypotheses = {"fault(pmup)"}}), wanted);
  EXPECT_EQ(notes_on("", {.interventions = {"fault(pmup)"}}), wanted);
  EXPECT_EQ(notes_on("evidence(fault(pmup), false)."), wanted);
  EXPECT_EQ(notes_on("", {.evidence = {"alarm=No"}, .interventions = {"muted", "fault(pump)"}}),
            "");
}

TEST(Notes, NameAnExampleWithAStrangeName) {
  Program program(Dialect::swi);
  program.load(
      Source::from_text("bird(robin). bird(ring17). flies(X) :- bird(X), X \\= kiwi.", "t.pl"));
  std::vector<Term> examples;
  for (const char* text : {"flies(robin)", "flies(kiwi)", "flies(robbin)", "flies(ring18)"}) {
    examples.push_back(read_term(text, program.terms()));
  }
  EXPECT_EQ(
      misspelt_examples(program, {}, examples),
      std::vector<std::string>{
          "flies(robbin) has the name robbin, which no clause mentions; did you mean robin?"});
  EXPECT_TRUE(
      misspelt_examples(program, {}, {{read_term("flies(submarine)", program.terms())}}).empty());
  EXPECT_EQ(misspelt_examples(program, {}, {{read_term("flies(robin1)", program.terms())}}).size(),
            1U);
}

TEST(Notes, SayHowADoubtfulDirectiveWasTaken) {
  EXPECT_TRUE(notes_on(":- alarm.").starts_with("`:- alarm.` (m.pl:3) is taken as a constraint"));
  EXPECT_TRUE(notes_on(":- alarm, nl.").starts_with("`:- alarm,nl.` (m.pl:3) prints"));
  EXPECT_EQ(notes_on("false :- alarm. ?- alarm. :- style_check(-singleton)."), "");
}

}  // namespace
}  // namespace abduce::logic
