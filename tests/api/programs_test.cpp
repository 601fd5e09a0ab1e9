#include <fmt/format.h>
#include <gtest/gtest.h>

#include <cmath>
#include <string>

#include "api/program_posteriors.hpp"

namespace abduce::program_posteriors {
namespace {

TEST(Programs, FindallGivesAListForEachWorld) {
  expect_posteriors(
      "0.3::a. 0.5::b. p(1) :- a. p(1) :- b. p(2). q(L) :- findall(X, p(X), L). query(q(_)).",
      {{"q([1,1,2])", 0.15}, {"q([1,2])", 0.5}, {"q([2])", 0.35}});
  expect_posteriors("0.3::a. 0.5::b. p(1) :- a. p(1) :- b. q(L) :- all(X, p(X), L). query(q(_)).",
                    {{"q([1])", 0.65}});
  expect_error("p(1). p(L) :- findall(X, p(X), L). query(p(_)).", "cycle through findall");
}

TEST(Programs, FindallKnowsThatTheHeadsOfADisjunctionExcludeEachOther) {
  const std::string dice =
      "1/6::d(D,1); 1/6::d(D,2); 1/6::d(D,3); 1/6::d(D,4); 1/6::d(D,5); 1/6::d(D,6) :- "
      "between(1,5,D).\n";
  expect_posteriors(dice + "q :- findall(V, d(_,V), L), sum_list(L, 6). query(q).",
                    {{"q", 5.0 / 7776}});
  const std::string mean = "m(M) :- findall(X, w(X), L), sum_list(L,S), length(L,N), M is S/N. ";
  const std::string count = "n(N) :- findall(X, w(X), L), length(L,N). query(n(_)). ";
  expect_posteriors(mean + "0.3::w(1); 0.7::w(2). query(m(_)).",
                    {{"m(1.0)", 0.3}, {"m(2.0)", 0.7}});
  expect_posteriors(count + "0.3::w(1); 0.5::w(2).", {{"n(0)", 0.2}, {"n(1)", 0.8}});
  expect_posteriors(count + "0.5::c. 0.3::w(1); 0.7::w(2) :- c.", {{"n(0)", 0.5}, {"n(1)", 0.5}});
  expect_posteriors(count + "0.3::w(1); 0.7::w(2). 0.5::w(1).", {{"n(1)", 0.5}, {"n(2)", 0.5}});
  expect_posteriors(count + "0.3::w(1); 0.7::w(2).", {{"n(1)", 0.3}, {"n(2)", 0.7}},
                    {.interventions = {"w(1)"}});
  expect_error(count + "0.5::w(X) :- between(1,25,X).", "the 25 uncertain solutions of w(_A)");
}

TEST(Programs, CutAndIfThenElseActInEachWorld) {
  expect_posteriors("0.3::a. 0.5::b. r(x) :- a, !. r(y) :- b, !. r(z). query(r(_)).",
                    {{"r(x)", 0.3}, {"r(y)", 0.35}, {"r(z)", 0.35}});
  expect_posteriors("0.3::a. p(1) :- a. p(2). p(1). f(Y) :- (p(X) -> Y = X ; Y = 0). query(f(_)).",
                    {{"f(1)", 0.3}, {"f(2)", 0.7}});
}

TEST(Programs, CallsThatTestTheirArgumentsKeepTheirOwnAnswers) {
  expect_posteriors(
      "0.3::a. 0.5::b. p(X) :- var(X), a, X = 1. p(X) :- nonvar(X), b.\n"
      "open :- p(_). bound :- p(1). query(open). query(bound).",
      {{"open", 0.3}, {"bound", 0.5}});
}

TEST(Programs, NegationNeedsToBeStratifiedOnlyOnceGround) {
  expect_posteriors(
      "0.4::move(1,2). 0.5::move(2,3). win(X) :- move(X,Y), \\+win(Y). query(win(_)).",
      {{"win(1)", 0.2}, {"win(2)", 0.5}});
  expect_posteriors("0.4::c. a :- c, \\+b. b :- a, fail. query(a).", {{"a", 0.4}});
  EXPECT_EQ(
      error_of(
          "0.5::on.\nidle :- on, \\+ (busy, on).\nbusy :- work.\nwork :- \\+ idle.\nquery(idle)."),
      "test.pl:2:1: cycle through negation, so the program has no single meaning:\n"
      "  idle depends on \\+busy (line 2)\n  busy depends on work (line 3)\n"
      "  work depends on \\+idle (line 4)");
}

TEST(Programs, ReadProbLogsAndCplintsOtherForms) {
  expect_posteriors("0.8::a. 0.5::c. 0.5::\\+a :- c. query(a). query(\\+c).",
                    {{"a", 0.6}, {"\\+c", 0.5}});
  expect_posteriors(
      ":- use_module(library(pita)). :- pita. :- begin_lpad.\n"
      "h(C):1/4 ; t(C):0.5 ; '':0.25 :- toss(C). toss(c). :- end_lpad. query(h(_)).",
      {{"h(c)", 0.25}});
  expect_posteriors("q(X) :- select_weighted(id, [1,3], [a,b], X, _). query(q(_)).",
                    {{"q(a)", 0.25}, {"q(b)", 0.75}});
  expect_posteriors("0.5::a. 0.5::b. :- a, b. query(a).", {{"a", 1.0 / 3}});
  expect_posteriors("abducible(f(X)) :- member(X, [1,2]). g :- f(_). evidence(g).",
                    {{"f(1)", 2.0 / 3}, {"f(2)", 2.0 / 3}}, {.prior = 0.5});
}

TEST(Programs, OpenCallsFindTheAbduciblesThatGroundCallsReach) {
  expect_posteriors(
      "abducible(h/2). lit :- h(press(a),1). warm :- h(press(b),1) ; h(sun,2).\n"
      ":- h(press(A),T), h(B,T), press(A) \\= B. evidence(lit). evidence(warm).",
      {{"h(press(b),1)", 0}}, {.hypotheses = {"h(press(b),1)"}, .prior = 0.5});
  expect_posteriors("abducible(h/1). a :- h(f(x)). b :- h(_). evidence(a). query(b).", {{"b", 1}},
                    {.prior = 0.5});
  EXPECT_THROW(posteriors("abducible(h/1). q :- h(X), h(f(X)). query(q). c(a).", {.prior = 0.5}),
               LimitError);
}

TEST(Programs, SumManyDice) {
  expect_posteriors(
      "1/4::d(I,1); 1/4::d(I,2); 1/4::d(I,3); 1/4::d(I,4). sum(0,0).\n"
      "sum(I,S) :- I > 0, J is I-1, sum(J,R), d(I,V), S is R+V.\n"
      "odd :- sum(15,S), 1 is S mod 2. query(odd).",
      {{"odd", 0.5}});
}

TEST(Programs, UseProbLogsLibraries) {
  expect_posteriors("s(a,1). s(a,3). 0.4::s(a,8). t(K, avg<V>) :- s(K,V). query(t(_,_)).",
                    {{"t(a,2.0)", 0.6}, {"t(a,4.0)", 0.4}});
  expect_posteriors(":- use_module(library(lists), [member/2 as in]). q :- in(1, [1]). query(q).",
                    {{"q", 1}});
  expect_posteriors("member(a,b). q :- select_uniform(i, [x,y], x, _). query(q).", {{"q", 0.5}});
  expect_error("q :- select_weighted(i, [1,2,3], [x,y], x, _). query(q).", "one weight for each");
  expect_posteriors(
      ":- use_module(library(control)). 0.3::a. 0.5::b. q :- on_fail(a, b). query(q).",
      {{"q", 0.65}});
  expect_posteriors("0.4::one:b. two:X :- one:X. query(two:b).", {{"two:b", 0.4}});
  expect_posteriors(":- use_module(library(scope)). 0.4::s:b. t:c. q :- [s,t]:(b,c). query(q).",
                    {{"q", 0.4}});
  expect_posteriors(
      ":- use_module(library(cut)). 0.3::c. r(1,a) :- c. r(2,b). q(X) :- cut(r(X)). query(q(_)).",
      {{"q(a)", 0.3}, {"q(b)", 0.7}});
  expect_posteriors("0.5::a. 0.5::b. c :- a ; b. P::q :- subquery(a, P, [c]). query(q).",
                    {{"q", 2.0 / 3}});
}

TEST(Programs, InterveneOnAtomsThatAreCertainImpossibleOrOnACycle) {
  const std::string text = "on. 0.5::link. a :- on, b. b :- a. c :- link, a. query(c).";
  expect_posteriors(text, {{"c", 0}});
  expect_posteriors(text, {{"c", 0.5}}, {.interventions = {"b"}});
  expect_posteriors(text, {{"c", 0}}, {.interventions = {"b", "\\+on"}});
}

TEST(Programs, AssumeOrSetAnAtomForAllCallsAtOnce) {
  const std::string open = "abducible(a(X)) :- X \\== 3, member(X, [1,2]). b :- a(X), X = 1. ";
  expect_posteriors(open + "c :- b, \\+a(1). query(b). query(c).", {{"b", 0.3}}, {.prior = 0.3});
  expect_posteriors(open + ":- a(1). query(b).", {{"b", 0}}, {.prior = 0.3});
  expect_posteriors("0.2::a. m(1) :- a, !. m(2). r(X) :- m(X). query(r(_)).", {{"r(2)", 0.8}},
                    {.interventions = {"\\+m(1)"}});
  expect_posteriors("0.2::r. 0.5::s. t :- r, s. q(P) :- subquery(t, P). query(q(_)).",
                    {{"q(0.5)", 1}}, {.interventions = {"r"}});
  EXPECT_THROW(posteriors("h(_). b :- h(X), X = 1. query(b).", {.interventions = {"\\+h(1)"}}),
               InputError);
}

TEST(Programs, SetofNeedsNoListForEachProof) {
  expect_posteriors(
      "0.1::hit(G, T) :- between(1, 30, G), member(T, [a,b]). down(T) :- hit(_, T).\n"
      "q(L) :- setof(T, down(T), L). query(q([a,b])).",
      {{"q([a,b])", std::pow(1 - std::pow(0.9, 30), 2)}});
}

TEST(Programs, TakeNoQuestionOrPrintoutForAConstraint) {
  for (const char* directive : {"?- a.", ":- a, writeln(yes).", "main :- a, nl. :- main."}) {
    expect_posteriors(std::string("0.2::a. query(a). ") + directive, {{"a", 0.2}});
  }
}

TEST(Programs, DrawFromCplintsFiniteDistributions) {
  expect_posteriors(
      ":- use_module(library(pita)). :- action die/2.\n"
      "die(_, X):uniform(X, [1,2,3,4]). die(a, 7). same :- die(a, X), die(b, X). query(same).",
      {{"same", 0.25}});
  expect_posteriors("w(D, X):discrete(X, [dry:0.2, wet:1/2]) :- D = 1. query(w(_, _)).",
                    {{"w(1,dry)", 0.2}, {"w(1,wet)", 0.5}});
  EXPECT_EQ(Model::parse("q(X) :- select_uniform(id, [a,b], X, _).", "pl", "test.pl").info().kind,
            "probabilistic program");
}

TEST(Programs, NameTheCauseOfEachError) {
  expect_error("g(X):gaussian(X, 0, 1).", "the only distributions are");
  expect_error("0.5::a. 0.8::evidence(a).", "evidence cannot have a probability");
  expect_error("0.5::a. 0.1 :- a.", "a constraint cannot have a probability");
  expect_error("0.2::rain.\nquery(rian).",
               "test.pl:2:1: unknown predicate rian/0; did you mean rain/0?");
  expect_error("0.5::p(_).\nq :- p(_). query(q).",
               "test.pl:1:1: the probabilistic head p(A) still");
  expect_error("q :- X = f(X). query(q).", "a term contains itself");
  expect_error("0.5::a. p(_) :- a. query(p(_)).", "p(A) to a query still has an unbound variable");
  expect_error("0.7::a; 0.4::b.", "test.pl:1:1: the heads' probabilities sum to 1.1");
  expect_error("0.5::(a :- b).", "goes before its head");
  expect_error("q :- assertz(0.5::c), c. query(q).", "only a directive can assert");
  expect_error("?::a.", "makes a decision");
  expect_error("P::a :- P is 3/2. query(a).", "between 0 and 1, not 1.5");
  expect_error("a.\n:- a. query(a).", "test.pl:2:1: this constraint is broken");
}

}  // namespace
}  // namespace abduce::program_posteriors
