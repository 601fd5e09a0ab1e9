#include <fmt/format.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <random>

#include "abduce/error.hpp"
#include "induction/positive_only.hpp"
#include "tasks.hpp"

namespace abduce::induction {
namespace {

/// Things with some properties, one for each bit of their number.
Task things(int count, const std::function<bool(int)>& label, int bits = 5) {
  const auto properties = [&](int i) {
    return repeat(bits, [&](int bit) {
      return (i >> bit & 1) != 0 ? fmt::format("p{}(t{}).\n", bit, i) : std::string();
    });
  };
  return task_of(repeat(count, properties),
                 repeat(count, [&](int i) { return example(label(i), fmt::format("f(t{})", i)); }),
                 "head_pred(f,1)." +
                     repeat(bits, [](int bit) { return fmt::format(" body_pred(p{},1).", bit); }));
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

TEST(Bias, IsNotInferredPastCancellation) {
  const Budget cancelled(Limits{.cancelled = [] { return true; }});
  const Task task = task_of("spin(X, Y) :- spin(Y, X). p(a).", "pos(f(a)).");
  EXPECT_THROW(infer_bias(task.background, task.examples, cancelled), LimitError);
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

TEST(Induce, DoesNotTakeOneRareNegativeForNoise) {
  // `f(A) :- p0(A)` is far shorter than a rule for each other property, and is wrong only of t1.
  const Learned found = run(things(128, [](int i) { return (i & 1) != 0 && i != 1; }, 7));
  EXPECT_EQ(found.rules.size(), 6U);
  EXPECT_EQ(errors(found.wrong), 0U);
}

TEST(Induce, ExplanatoryModeAllowsOnlyTheStatedNoise) {
  const Task task = things(128, with_noise);
  const Learned strict = run(task, {.mode = LearningMode::explanatory});
  EXPECT_FALSE(strict.kind);
  EXPECT_TRUE(strict.rules.empty());
  EXPECT_EQ(strict.nearest.errors, 3U);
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
  EXPECT_EQ(run(task, {.mode = LearningMode::descriptional}).lines, Lines{"f(A) :- p0(A)."});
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
  EXPECT_EQ(found.lines,
            (Lines{"f(A,B) :- empty(A), zero(B).", "f(A,B) :- tail(A,C), f(C,D), next(D,B)."}));
  EXPECT_EQ(directives(task.background, found.rules), "");
}

TEST(Induce, LearnsAPredicateThatTheLibraryHasToo) {
  const Task task = task_of("head([H|_],H). tail([_|T],T). empty([]).",
                            "pos(last([a,b,c],c)). pos(last([d,a,b,e],e)). "
                            "pos(last([c,a,e,e,a,b],b)). pos(last([b,d],d)). "
                            "neg(last([a,b],a)). neg(last([a,b,c,d],c)). neg(last([a,e,c],d)). "
                            "neg(last([a,c,b,d,e],c)).");
  const Learned found = run(task);
  EXPECT_EQ(found.rules.size(), 2U);
  EXPECT_EQ(errors(found.wrong), 0U);
  EXPECT_EQ(directives(task.background, found.rules), "");
  const Task core = task_of("p(a).", "pos(length(a,a)).");
  EXPECT_EQ(directives(core.background, run(core).rules),
            ":- redefine_system_predicate(length(_,_)).\n");
  EXPECT_THROW(task_of("p(a).", "pos(true)."), InputError);
}

TEST(Induce, CountsDownPastAPredicateThatNeverEnds) {
  const Task task = task_of(
      "zero(0). prev(A,B) :- A > 0, B is A-1. loop(X) :- loop(X).",
      repeat(12, [](int i) { return example(i % 2 == 0, fmt::format("even({})", 3 * i)); }));
  EXPECT_EQ(run(task).lines,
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
  EXPECT_EQ(found.lines,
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
  EXPECT_NE(found.lines[0].find("colour(A,c1)"), std::string::npos);
  EXPECT_NE(found.lines[0].find("8.5"), std::string::npos);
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
  const Lines alone = run(task, settings).lines;
  EXPECT_FALSE(alone.empty());
  EXPECT_EQ(run(task, settings, {.threads = 3}).lines, alone);
}

TEST(Induce, CancellingKeepsATruthfulResult) {
  const Learned found = run(things(128, two_rules), {}, {.cancelled = [] { return true; }});
  EXPECT_FALSE(found.finished);
  EXPECT_EQ(found.kind, LearningMode::descriptional);
}

TEST(Induce, RefusesSettingsOutOfRange) {
  EXPECT_THROW(run(things(8, two_rules), {.noise = 1.5}), UsageError);
  EXPECT_THROW(run(things(8, two_rules), {.mode = LearningMode::reinforced, .noise = 0.1}),
               UsageError);
}

TEST(Induce, FindsTheBestOfManyThresholds) {
  const auto level = [](int i) { return i * 37 % 300; };
  const auto facts = [&](int i) {
    return fmt::format("level(t{0},{1}). shift(t{0},s{2}).\n", i, level(i), i % 2);
  };
  const auto label = [&](int i) {
    return example(level(i) >= 104 && level(i) <= 133, fmt::format("f(t{})", i));
  };
  const Learned band = run(task_of(repeat(300, facts), repeat(300, label)));
  ASSERT_EQ(band.lines.size(), 1U);
  EXPECT_EQ(errors(band.wrong), 0U) << band.lines[0];

  // The user's own comparison, which is strict.
  const auto atoms = [&](bool positive) {
    return text(repeat(300, [&](int i) {
      return (level(i) > 211) == positive ? fmt::format("f(t{}).\n", i) : std::string();
    }));
  };
  const Task task =
      read_aleph_task(text(":- modeh(1,f(+t)). :- modeb(1,level(+t,-n)). :- modeb(1,above(+n,#n)). "
                           "above(X,Y) :- X > Y. " +
                           repeat(300, facts)),
                      atoms(true), atoms(false), {});
  EXPECT_EQ(run(task).lines, Lines{"f(A) :- level(A,B), above(B,211)."});
}

TEST(Induce, UsesATestThatSeldomHolds) {
  const std::string examples =
      repeat(400, [](int i) { return example(i > 0 && i % 50 == 0, fmt::format("f({})", i)); });
  const Task task = task_of("round(X) :- X > 0, X mod 50 =:= 0.", examples);
  EXPECT_EQ(run(task).lines, Lines{"f(A) :- round(A)."});
}

TEST(Induce, ComparesTwoNumbersWithNoBias) {
  const auto facts = [](int i) {
    return fmt::format("earns(t{0},{1}). spends(t{0},{2}).\n", i, i * 7 % 40, i * 11 % 37);
  };
  const auto label = [](int i) {
    return example(i * 7 % 40 > i * 11 % 37, fmt::format("f(t{})", i));
  };
  const Learned found = run(task_of(repeat(90, facts), repeat(90, label)));
  EXPECT_EQ(found.lines.size(), 1U);
  EXPECT_EQ(errors(found.wrong), 0U);
}

TEST(Induce, ExcludesWithNoBiasAndOnlyOnceTheVariablesAreBound) {
  const auto child = [](int i) { return fmt::format("parent(p{},c{}).\n", i / 3, i); };
  const auto pair = [](int i) {
    const int a = i / 12;
    const int b = i % 12;
    return example(a != b && a / 3 == b / 3, fmt::format("sibling(c{},c{})", a, b));
  };
  const Lines siblings = run(task_of(repeat(12, child), repeat(144, pair))).lines;
  ASSERT_EQ(siblings.size(), 1U);
  EXPECT_TRUE(siblings[0].ends_with("A\\==B.") || siblings[0].ends_with("B\\==A.")) << siblings[0];

  const auto kind = [](int i) {
    return fmt::format("{}(t{}).\n", i % 2 == 0 ? "bird" : "cat", i) +
           (i % 6 == 0 ? fmt::format("penguin(t{}).\n", i) : "");
  };
  const auto flies = [](int i) {
    return example(i % 2 == 0 && i % 6 != 0, fmt::format("flies(t{})", i));
  };
  EXPECT_EQ(run(task_of(repeat(36, kind), repeat(36, flies))).lines,
            Lines{"flies(A) :- bird(A), \\+penguin(A)."});
}

TEST(Induce, MapsAListFromTheBaseCaseOfTwoEmptyOnes) {
  const Task task =
      task_of("split([H|T],H,T). empty([]). next(A,B) :- B is A+1. cons(H,T,[H|T]).",
              "pos(f([1,5],[2,6])). pos(f([7,3,9],[8,4,10])). pos(f([4,4,2,8],[5,5,3,9])). "
              "neg(f([1,5],[2,5])). neg(f([3],[4,4])). neg(f([7,3],[8])). neg(f([6,2],[6,3])).",
              R"(enable_recursion. head_pred(f,2). type(f,(l,l)). direction(f,(in,out)).
         body_pred(split,3). type(split,(l,e,l)). direction(split,(in,out,out)).
         body_pred(empty,1). type(empty,(l,)). direction(empty,(out,)).
         body_pred(next,2). type(next,(e,e)). direction(next,(in,out)).
         body_pred(cons,3). type(cons,(e,l,l)). direction(cons,(in,in,out)).)");
  const Learned found = run(task);
  ASSERT_EQ(found.lines.size(), 2U);
  EXPECT_EQ(found.lines[0], "f(A,B) :- empty(A), empty(B).");
  EXPECT_EQ(errors(found.wrong), 0U);
}

TEST(Induce, CancellingAtAnyTimeKeepsWhatTheProverCanJudge) {
  // The background is slow enough that the prover looks at the budget during each call.
  const Task task = task_of(
      "slow(X) :- between(1,5000,N), N >= 5000, X > 9.",
      repeat(400, [](int i) { return example(i > 9, fmt::format("f({})", i)); }),
      "head_pred(f,1). body_pred(slow,1). type(f,(n,)). type(slow,(n,)). direction(slow,(in,)).");
  for (const int last : {2, 4}) {
    int polls = 0;
    const Learned found =
        run(task, {}, {.threads = 1, .cancelled = [&] { return ++polls >= last; }});
    EXPECT_TRUE(found.kind);
    EXPECT_EQ(found.wrong.positive.size(), found.rules.empty() ? 390U : 0U);
  }
}

TEST(Induce, NamesAPredicateThatOnlyRaisesErrors) {
  const Learned found =
      run(task_of("heavy(X) :- X > 3.", "pos(f(a)). pos(f(b)). neg(f(c)).",
                  "head_pred(f,1). body_pred(heavy,1). type(f,(t,)). type(heavy,(t,))."));
  EXPECT_TRUE(std::ranges::any_of(found.limits_met, [](const std::string& limit) {
    return limit.starts_with("no answer from heavy(?t), which raised an error: ");
  }));
}

TEST(Induce, KeepsNoRuleThatFitsOnlyItsWindow) {
  std::mt19937 random(5);
  std::string facts;
  std::string examples;
  for (int i = 0; i < 9000; ++i) {
    const std::array<unsigned long, 3> row = {random() % 8, random() % 12, random() % 12};
    facts += fmt::format("a(r{0},a{1}). b(r{0},b{2}). c(r{0},c{3}).\n", i, row[0], row[1], row[2]);
    examples += example(random() % 100 < (row[0] == 0 ? 80 : 35), fmt::format("t(r{})", i));
  }
  EXPECT_EQ(run(task_of(facts, examples)).lines, Lines{"t(A) :- a(A,a0)."});
}

TEST(Induce, TakesNoLookUpTableForATheory) {
  const std::string examples = repeat(24, [](int i) {
    return example(i * i % 7 < 2, fmt::format("f([{},3,1,4,1,5])", 1000 + 37 * i));
  });
  const Learned found = run(task_of("head([H|_],H).", examples, R"(
      head_pred(f,1). type(f,(list,)). body_pred(head,2). type(head,(list,item)).
      direction(head,(in,out)). magic_type(item).)"));
  EXPECT_EQ(found.kind, LearningMode::descriptional);
  EXPECT_EQ(found.lines, Lines{});
}

TEST(Induce, FindsARecursionUnderNoise) {
  const std::string examples = repeat(150, [](int i) {
    const int length = 2 + i % 13;
    const std::string items = repeat(length - 1, [&](int j) { return fmt::format("x{},", i + j); });
    const bool right = i % 2 == 0;
    return example(right != (i % 5 == 3),
                   fmt::format("f([{}y],{})", items, right ? length : length + 1 + i % 3));
  });
  const Learned found =
      run(task_of("tail([_|T],T). empty([]). zero(0). next(A,B) :- B is A+1.", examples));
  EXPECT_EQ(found.lines,
            (Lines{"f(A,B) :- empty(A), zero(B).", "f(A,B) :- tail(A,C), f(C,D), next(D,B)."}));
}

TEST(Induce, FoldsARecursionThatIsTooLargeIntoAMutualOne) {
  const Learned found = run(
      task_of("zero(0). prev(A,B) :- A > 0, B is A-1.",
              repeat(20, [](int i) { return example(i % 2 == 0, fmt::format("even({})", i)); }),
              "head_pred(even,1). body_pred(zero,1). body_pred(prev,2). max_vars(2). max_body(2). "
              "enable_recursion. enable_pi."));
  EXPECT_EQ(found.lines, (Lines{"even(A) :- zero(A).", "even(A) :- prev(A,B), even_1(B).",
                                "even_1(A) :- prev(A,B), even(B)."}));
}

TEST(Induce, LearnsTargetsThatCallEachOther) {
  const auto both = [](int i) {
    return example(i % 2 == 0, fmt::format("even({})", i)) +
           example(i % 2 == 1, fmt::format("odd({})", i));
  };
  const Learned found =
      run(task_of("zero(0). prev(A,B) :- A > 0, B is A-1.", repeat(20, both),
                  "head_pred(even,1). head_pred(odd,1). body_pred(zero,1). body_pred(prev,2). "
                  "direction(prev,(in,out)). max_vars(2). max_body(2). enable_recursion."));
  EXPECT_EQ(found.rules.size(), 3U);
  EXPECT_EQ(errors_on(found, "zero(0). prev(A,B) :- A > 0, B is A-1.", both(101)), 0U);
}

TEST(Induce, StopsAtTheMemoryLimitAndSaysSo) {
  const Task task =
      task_of("grow(A,B) :- between(1,60,N), B is 61*A+N.",
              repeat(300, [](int i) { return example(i * i % 7 < 2, fmt::format("f({})", i)); }),
              "head_pred(f,1). type(f,(n,)). body_pred(grow,2). type(grow,(n,n)). "
              "direction(grow,(in,out)).");
  const Learned found = run(task, {}, {.threads = 1, .memory_limit = 1 << 20});
  EXPECT_FALSE(found.finished);
  EXPECT_EQ(found.limits_met.back(), "the memory allowed (--memory-limit)");
}

TEST(PositiveOnly, PrefersTheRuleThatProvesLittleElse) {
  const std::string family = repeat(31, [](int i) {
    return fmt::format("parent(n{0},n{1}). parent(n{0},n{2}).\n", i + 1, 2 * i + 2, 2 * i + 3) +
           (i % 2 == 0 ? fmt::format("male(n{}).\n", i + 1) : "");
  });
  // Two thirds of the grandfathers' grandchildren.
  const std::string examples = repeat(60, [](int i) {
    const int child = i + 4;
    const bool listed = child / 4 % 2 == 1 && i % 3 != 0;
    return listed ? example(true, fmt::format("f(n{},n{})", child / 4, child)) : "";
  });
  const Task task =
      task_of(family, examples, "head_pred(f,2). body_pred(parent,2). body_pred(male,1).");
  const std::optional<Induction> found =
      induce_from_positives(task.background, task.examples, task.bias, {.effort = 0.1}, {});
  ASSERT_TRUE(found);
  ASSERT_EQ(found->rules.size(), 1U);
  EXPECT_EQ(logic::clause_text(found->rules[0].head, found->rules[0].body),
            "f(A,B) :- male(A), parent(A,C), parent(C,B).");
}

TEST(Example, IsLearnedFromItsFolder) {
  EXPECT_EQ(run(read_task("examples/recalls", std::nullopt, {})).lines,
            (Lines{"recall(A) :- supplier(A,B), failed_audit(B).",
                   "recall(A) :- contains(A,B), recall(B)."}));
}

}  // namespace
}  // namespace abduce::induction
