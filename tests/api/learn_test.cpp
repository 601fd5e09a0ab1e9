#include "abduce/learn.hpp"

#include <gtest/gtest.h>

namespace abduce {
namespace {

TEST(Learn, NamesTheExamplesWhoseProofsBreakOff) {
  const LearnedTheory learned = learn(
      PrologInput::from_text("head([H|_], H).\neven(X) :- 0 is X mod 2.", "bk.pl"),
      PrologInput::from_text("pos(f([2,1])). pos(f([4])). pos(f([6,3])). pos(f([8])).\n"
                             "neg(f([1,2])). neg(f([a])). neg(f([3])). neg(f([b]))."),
      {.bias = PrologInput::from_text("head_pred(f,1). body_pred(head,2). body_pred(even,1).")});
  EXPECT_EQ(learned.rules, std::vector<std::string>{"f(A) :- head(A,B), even(B)."});
  EXPECT_EQ(learned.warnings,
            std::vector<std::string>{"taken as not proved: 2 examples, such as f([a]), whose proof "
                                     "broke off: bk.pl:2:1: a is neither a number nor an "
                                     "arithmetic function"});
}

}  // namespace
}  // namespace abduce
