#include "learn/induce.hpp"

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <functional>

#include "abduce/error.hpp"
#include "learn/deploy.hpp"
#include "learn/task.hpp"
#include "logic/writer.hpp"

namespace abduce::learning {
namespace {

using Lines = std::vector<std::string>;

Source text(std::string content) { return Source::from_text(std::move(content), "text"); }

Task task_of(const std::string& background, const std::string& examples,
             const std::string& bias = "") {
  return read_popper_task(text(background), text(examples),
                          bias.empty() ? std::nullopt : std::optional(text(bias)), {});
}

/// With the rules as text, which outlives the task's terms.
struct Learned : Induction {
  Lines lines;
};

Learned run(const Task& task, LearningSettings settings = {},
            const Limits& limits = {.threads = 1}) {
  settings.effort = 0.03;
  Learned found{induce(task.background, task.examples, task.bias, settings, Budget(limits))};
  for (const logic::Clause& rule : found.rules) {
    found.lines.push_back(logic::clause_text(rule.head, rule.body));
  }
  return found;
}

Lines rules_of(const Learned& found) { return found.lines; }

std::size_t errors(const theory::Examples& wrong) {
  return wrong.positive.size() + wrong.negative.size();
}

/// The errors that the rules make on another task.
std::size_t errors_on(const Learned& found, const std::string& background,
                      const std::string& examples) {
  const Task task = task_of(background, examples, "head_pred(f,1).");
  std::vector<logic::Clause> rules;
  for (const std::string& line : rules_of(found)) {
    const Term rule = logic::read_term(line, task.background.terms());
    rules.push_back(make_clause(rule.arg(0), rule.arg(1), task.background.terms()));
  }
  return errors(wrong_examples(deployed(task.background, rules), task.examples, {}));
}

std::string example(bool positive, const std::string& atom) {
  return fmt::format("{}({}).\n", positive ? "pos" : "neg", atom);
}

std::string repeat(int count, const std::function<std::string(int)>& line) {
  std::string all;
  for (int i = 0; i < count; ++i) all += line(i);
  return all;
}

/// Things with five properties, one for each bit of their number.
Task things(int count, const std::function<bool(int)>& label) {
  const auto properties = [](int i) {
    return repeat(5, [&](int bit) {
      return (i >> bit & 1) != 0 ? fmt::format("p{}(t{}).\n", bit, i) : std::string();
    });
  };
  return task_of(repeat(count, properties),
                 repeat(count, [&](int i) { return example(label(i), fmt::format("f(t{})", i)); }),
                 "head_pred(f,1)." +
                     repeat(5, [](int bit) { return fmt::format(" body_pred(p{},1).", bit); }));
}

bool two_rules(int i) { return (i & 3) == 3 || (i & 28) == 28; }
bool with_noise(int i) { return two_rules(i) != (i == 3 || i == 8 || i == 40); }

std::string chain(int length) {
  return repeat(length - 1, [](int i) { return fmt::format("s(n{},n{}).\n", i, i + 1); });
}

std::string orderings(int length) {
  return repeat(length * length * length, [&](int i) {
    const int x = i % length;
    const int y = i / length % length;
    const int z = i / length / length;
    return example(x < y && y < z, fmt::format("r(n{},n{},n{})", x, y, z));
  });
}

TEST(Induce, FindsTheShortestRules) {
  const Learned found = run(things(128, two_rules));
  EXPECT_EQ(found.kind, LearningMode::explanatory);
  ASSERT_EQ(found.rules.size(), 2U);
  EXPECT_EQ(found.appraisal->length, 6U + 8U);
  EXPECT_EQ(errors(found.wrong), 0U);
}

TEST(Induce, LeavesNoiseAsExceptions) {
  const Learned found = run(things(128, with_noise));
  EXPECT_EQ(found.kind, LearningMode::descriptional);
  EXPECT_EQ(found.appraisal->length, 14U);
  EXPECT_EQ(found.wrong.positive.size(), 2U);
  EXPECT_EQ(found.wrong.negative.size(), 1U);
}

TEST(Induce, ExplanatoryModeAllowsOnlyTheStatedNoise) {
  const Task task = things(128, with_noise);
  const Learned strict = run(task, {.mode = LearningMode::explanatory});
  EXPECT_FALSE(strict.kind);
  EXPECT_TRUE(strict.rules.empty());
  EXPECT_FALSE(strict.limits_met.empty());
  const Learned lax = run(task, {.mode = LearningMode::explanatory, .noise = 0.03});
  EXPECT_EQ(lax.kind, LearningMode::explanatory);
  EXPECT_EQ(errors(lax.wrong), 3U);
  const Learned laxer = run(task, {.mode = LearningMode::explanatory, .noise = 0.15});
  EXPECT_EQ(laxer.rules.size(), 1U);
}

TEST(Induce, ReinforcedModeProvesNoNegative) {
  const Learned found = run(things(128, with_noise), {.mode = LearningMode::reinforced});
  EXPECT_EQ(found.kind, LearningMode::reinforced);
  EXPECT_TRUE(found.wrong.negative.empty());
  EXPECT_GT(found.appraisal->mean_course, 0.8);
}

TEST(Induce, ConsilienceRulesOutIndependentRules) {
  const Learned found = run(things(128, two_rules), {.consilient = true});
  EXPECT_EQ(found.rules.size(), 1U);
  EXPECT_EQ(found.appraisal->separation[1].separable, false);
}

TEST(Induce, KeepsARareRuleThatMakesTheTheoryRight) {
  const Task task = things(32, [](int i) { return (i & 1) != 0 || (i & 30) == 30; });
  EXPECT_EQ(run(task).kind, LearningMode::reinforced);
  EXPECT_EQ(errors(run(task).wrong), 0U);
  EXPECT_EQ(rules_of(run(task, {.mode = LearningMode::descriptional})), Lines{"f(A) :- p0(A)."});
}

TEST(Induce, FindsARecursiveOrderThatHoldsOnALongerChain) {
  const Learned found = run(task_of(chain(7), orderings(7)), {.mode = LearningMode::explanatory});
  ASSERT_EQ(found.kind, LearningMode::explanatory) << found.reason;
  EXPECT_EQ(errors_on(found, chain(12), orderings(12)), 0U);
}

TEST(Induce, RecursesWithoutInvention) {
  const Learned found =
      run(task_of(chain(7), orderings(7), "head_pred(r,3). body_pred(s,2). enable_recursion."));
  EXPECT_EQ(errors_on(found, chain(12), orderings(12)), 0U);
}

TEST(Induce, RecursesOverListsWithArithmetic) {
  const Task task = task_of(
      "tail([_|T],T). empty([]). zero(0). next(A,B) :- B is A+1.",
      "pos(f([a,b,c],3)). pos(f([d,d,a,b,e],5)). pos(f([c,a,b,e,e,a,b,c],8)). pos(f([b,a,c,d],4)). "
      "neg(f([a,b],3)). neg(f([a,b,c,d],3)). neg(f([a],0)). neg(f([a,c,c],5)).");
  const Learned found = run(task);
  EXPECT_EQ(rules_of(found),
            (Lines{"f(A,B) :- empty(A), zero(B).", "f(A,B) :- tail(A,C), f(C,D), next(D,B)."}));
  EXPECT_EQ(directives(task.background, found.rules), "");
}

TEST(Induce, CountsDownPastAPredicateThatNeverEnds) {
  const Task task = task_of(
      "zero(0). prev(A,B) :- A > 0, B is A-1. loop(X) :- loop(X).",
      repeat(12, [](int i) { return example(i % 2 == 0, fmt::format("even({})", 3 * i)); }));
  EXPECT_EQ(rules_of(run(task)),
            (Lines{"even(A) :- zero(A).", "even(A) :- prev(A,B), prev(B,C), even(C)."}));
}

TEST(Induce, InventsAPredicateWhereThatIsShorter) {
  const std::string tree = repeat(15, [](int i) {
    return fmt::format("left(n{0},n{1}). right(n{0},n{2}).\n", i + 1, 2 * i + 2, 2 * i + 3);
  });
  const std::string examples = repeat(31 * 15, [](int i) {
    return example((i % 31 + 1) / 4 == i / 31 + 1,
                   fmt::format("f(n{},n{})", i / 31 + 1, i % 31 + 1));
  });
  const Learned found = run(
      task_of(tree, examples, "head_pred(f,2). body_pred(left,2). body_pred(right,2). enable_pi."));
  EXPECT_EQ(rules_of(found),
            (Lines{"f(A,B) :- left_or_right(A,C), left_or_right(C,B).",
                   "left_or_right(A,B) :- left(A,B).", "left_or_right(A,B) :- right(A,B)."}));
}

TEST(Induce, InfersConstantsAndThresholds) {
  const auto facts = [](int i) {
    return fmt::format("colour(t{0},c{1}). mass(t{0},{2}.5).\n", i, i % 3, i % 20);
  };
  const auto label = [](int i) {
    return example(i % 3 == 1 && i % 20 >= 8, fmt::format("f(t{})", i));
  };
  const Learned found = run(task_of(repeat(60, facts), repeat(60, label)));
  ASSERT_EQ(found.rules.size(), 1U);
  EXPECT_EQ(errors(found.wrong), 0U);
  EXPECT_NE(rules_of(found)[0].find("colour(A,c1)"), std::string::npos);
  EXPECT_NE(rules_of(found)[0].find("8.5"), std::string::npos);
}

TEST(Induce, HeedsExamplesOutsideItsFirstWindow) {
  // One negative in thousands shows that p0 alone is too general.
  const std::string background = "p0(odd). " + repeat(40, [](int i) {
                                   return fmt::format("p0(t{0}). p1(t{0}). p1(u{0}).\n", i);
                                 });
  const std::string examples = "neg(f(odd)). " + repeat(9000, [](int i) {
                                 return example(false, fmt::format("f(u{})", i)) +
                                        (i < 40 ? example(true, fmt::format("f(t{})", i)) : "");
                               });
  const Learned found =
      run(task_of(background, examples, "head_pred(f,1). body_pred(p0,1). body_pred(p1,1)."));
  EXPECT_EQ(found.kind, LearningMode::explanatory);
  EXPECT_EQ(found.appraisal->length, 6U);
}

TEST(Induce, BuildsOnTheClausesThatTheBackgroundHas) {
  const std::string examples = repeat(
      64, [](int i) { return example(i / 8 < i % 8, fmt::format("f(n{},n{})", i / 8, i % 8)); });
  const Task task = task_of(chain(8) + "f(X,Y) :- s(X,Y).", examples,
                            "head_pred(f,2). body_pred(s,2). enable_recursion.");
  const Learned found = run(task);
  EXPECT_EQ(found.rules.size(), 1U);
  EXPECT_EQ(errors(found.wrong), 0U);
  EXPECT_EQ(directives(task.background, found.rules), ":- multifile f/2.\n:- table f/2.\n");
}

TEST(Induce, GivesTheSameTheoryOnAnyNumberOfThreads) {
  const std::string graph = repeat(
      240, [](int i) { return fmt::format("e{}(n{},n{}).\n", i % 3, i * 7 % 80, i * i % 79); });
  const std::string examples =
      repeat(80, [](int i) { return example(i * i % 7 < 2, fmt::format("f(n{})", i)); });
  const Task task = task_of(graph, examples,
                            "head_pred(f,1). body_pred(e0,2). body_pred(e1,2). body_pred(e2,2).");
  const LearningSettings settings{.mode = LearningMode::reinforced};
  const Lines alone = rules_of(run(task, settings));
  EXPECT_FALSE(alone.empty());
  EXPECT_EQ(rules_of(run(task, settings, {.threads = 3})), alone);
}

TEST(Induce, CancellingKeepsATruthfulResult) {
  const Learned found = run(things(128, two_rules), {}, {.cancelled = [] { return true; }});
  EXPECT_FALSE(found.finished);
  EXPECT_EQ(found.kind, LearningMode::descriptional);
}

TEST(Induce, NamesTheLimitThatItMet) {
  Task task = things(128, [](int i) { return (i & 7) == 7; });
  task.bias.max_body = 2;
  const Learned found = run(task, {.mode = LearningMode::explanatory});
  ASSERT_FALSE(found.limits_met.empty());
  EXPECT_EQ(found.limits_met[0], "2 literals in a body (max_body, or clauselength)");
}

TEST(Induce, RefusesSettingsOutOfRange) {
  EXPECT_THROW(run(things(8, two_rules), {.noise = 1.5}), UsageError);
  EXPECT_THROW(run(things(8, two_rules), {.mode = LearningMode::reinforced, .noise = 0.1}),
               UsageError);
}

TEST(PopperBias, RunsRulesAndReadsTheTypeIdiom) {
  const Task task = task_of("a(x). b(x). p(e,x).", "pos(f(e)).", R"(
      %* a block
         comment *%
      head_pred(f,1). type(f,(ex,)). body_pred(p,2). type(p,(ex,item)). direction(p,(in,out)).
      constant(a,item). constant(b,item). constant(c,item).
      body_pred(P,1) :- constant(P,_), P != c.
      type(P,(T,)) :- constant(P,T).
      :- clause(C), #count{V : clause_var(C,V), var_type(C,V,ex)} != 1.
      max_vars(4).)");
  Lines modes;
  for (const Mode& mode : task.bias.bodies) modes.push_back(task.bias.describe(mode));
  EXPECT_EQ(modes, (Lines{"p(+ex,-item)", "a(?item)", "b(?item)"}));
  EXPECT_EQ(task.bias.types[task.bias.heads[0].arguments[0].type].most_variables, 1U);
  EXPECT_EQ(task.bias.max_variables, 4U);
  EXPECT_EQ(task.bias.warnings, Lines{});
}

TEST(PopperBias, NamesEachLineThatItCannotHonour) {
  const Task task = task_of("p(a).", "pos(f(a)).",
                            "head_pred(f,1).\nmax_var(3).\n:- body_literal(C,p,_,_).\n#show x/1.\n"
                            "body_pred(q,1).");
  ASSERT_EQ(task.bias.warnings.size(), 4U);
  EXPECT_TRUE(task.bias.warnings[0].starts_with("text:3: not honoured: :- body_literal"));
  EXPECT_TRUE(task.bias.warnings[1].starts_with("text:4: not honoured: #show"));
  EXPECT_NE(task.bias.warnings[2].find("did you mean max_vars/1"), std::string::npos);
  EXPECT_NE(task.bias.warnings[3].find("q/1"), std::string::npos);
}

TEST(PopperBias, InfersATypeThatIsDeclaredWithTheWrongArity) {
  const Task task =
      task_of("p(a).", "pos(f(a)).", "head_pred(f,1). body_pred(p,1). type(p,(x,y)).");
  EXPECT_EQ(task.bias.warnings,
            Lines{"text:1: not honoured: type(p,(x,y)). (p is not declared with 2 arguments)"});
  EXPECT_EQ(task.bias.bodies.at(0).arguments[0].type, task.bias.heads.at(0).arguments[0].type);
}

TEST(PopperBias, GivesABiasOrAnErrorWithAPlaceWhereverItIsCut) {
  const std::string whole = Source::read("examples/recalls/bias.pl").text;
  for (std::size_t size = 1; size < whole.size(); ++size) {
    try {
      EXPECT_EQ(
          task_of("contains(a,b).", "pos(recall(a)).", whole.substr(0, size)).bias.heads.size(),
          1U);
    } catch (const InputError& error) {
      EXPECT_GT(error.place().line, 0U) << size;
    }
  }
}

TEST(PopperBias, RefusesWhatMakesNoSense) {
  for (const char* bias : {"body_pred(p,1).", "head_pred(f,1). max_body(99).", "head_pred(f,1",
                           "head_pred(f,1). direction(f,(up,))."}) {
    EXPECT_THROW(task_of("p(a).", "pos(f(a)).", bias), InputError) << bias;
  }
}

TEST(Aleph, LearnsConstantsInHeadAndBody) {
  const std::string background = R"(
      :- set(nodes,100).
      :- modeh(1,kind(+beast,#class)).
      :- modeb(*,covering(+beast,#skin)).
      :- modeb(1,decoy(+beast)).
      :- determination(kind/2,covering/2).
      decoy(b0). decoy(b2). decoy(b4). decoy(b6).
      )" + repeat(8, [](int i) { return fmt::format("covering(b{},s{}).\n", i, i % 2); });
  const auto atoms = [](int shift) {
    return text(
        repeat(8, [&](int i) { return fmt::format("kind(b{},k{}).\n", i, (i + shift) % 2); }));
  };
  const Task task = read_aleph_task(text(background), atoms(0), atoms(1), {});
  Lines rules = rules_of(run(task));
  std::ranges::sort(rules);
  EXPECT_EQ(rules, (Lines{"kind(A,k0) :- covering(A,s0).", "kind(A,k1) :- covering(A,s1)."}));
  ASSERT_EQ(task.bias.warnings.size(), 1U);
  EXPECT_NE(task.bias.warnings[0].find("set(nodes,100)"), std::string::npos);
}

TEST(Aleph, RecursesThroughStructuredModes) {
  const Task task = read_aleph_task(
      text(":- modeh(*,mem(+item,+list)). :- modeb(*,mem(+item,+list)). "
           ":- modeb(1,(+list) = [-item|-list]). "
           ":- determination(mem/2,mem/2). :- determination(mem/2,'='/2)."),
      text("mem(a,[a,b]). mem(c,[a,b,c]). mem(e,[d,c,b,a,e]). mem(b,[c,b]). mem(d,[a,b,c,d])."),
      text("mem(a,[b]). mem(c,[a,b,d]). mem(e,[a,b,c,d,a])."), {});
  EXPECT_EQ(errors_on(run(task), "", "pos(mem(z,[a,b,c,d,e,f,g,z])). neg(mem(z,[a,b,c,d,e,f,g]))."),
            0U);
}

TEST(Example, IsLearnedFromItsFolder) {
  EXPECT_EQ(rules_of(run(read_task("examples/recalls", std::nullopt, {}))),
            (Lines{"recall(A) :- supplier(A,B), failed_audit(B).",
                   "recall(A) :- contains(A,B), recall(B)."}));
}

}  // namespace
}  // namespace abduce::learning
