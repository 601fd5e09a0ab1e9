#include <gtest/gtest.h>

#include <cmath>
#include <random>
#include <string>
#include <vector>

#include "api/program_inference.hpp"

namespace abduce {
namespace {

std::vector<double> posteriors(const std::string& text, const logic::Inference& inference) {
  const logic::Program program = logic::load_program(Source::from_text(text, "test.pl"));
  return api::program_inference().posteriors(logic::ground(program, {}, {}, inference).network, {});
}

/// Prices the gates, which it is shown first, as costly and the automaton as free.
logic::Inference preferring_automata(int& calls) {
  return {.work = [&](const auto&...) { return ++calls == 1 ? 1e9 : 0; }};
}

std::string random_graph(unsigned seed) {
  std::mt19937 random(seed);
  const auto node = [&] { return std::to_string(random() % 4); };
  std::string text = "0.2::start(0); 0.5::start(1); 0.3::start(2). 0.1::cut(0); 0.3::cut(3).\n";
  for (int i = 0; i < 6; ++i) text += "0.6::edge(" + node() + "," + node() + ").\n";
  return text +
         "path(X,Y) :- edge(X,Y), \\+cut(Y). path(X,Y) :- edge(X,Z), path(Z,Y).\n"
         "seen(Y) :- start(X), path(X,Y). odd :- seen(_), \\+start(1). odd :- cut(0).\n"
         ":- seen(3), start(2). evidence(odd). query(seen(_)). query(start(_)). query(edge(_,_)).";
}

TEST(Encodings, GatesAndAutomataAgree) {
  for (unsigned seed = 0; seed < 40; ++seed) {
    const std::string text = random_graph(seed);
    int calls = 0;
    const std::vector<double> automaton = posteriors(text, preferring_automata(calls));
    const std::vector<double> gates = posteriors(text, {});
    EXPECT_EQ(calls, 2);
    ASSERT_EQ(automaton.size(), gates.size());
    ASSERT_FALSE(gates.empty());
    for (std::size_t i = 0; i < gates.size(); ++i)
      EXPECT_NEAR(automaton[i], gates[i], 1e-12) << text;
  }
}

TEST(Encodings, SumsOfDiceAreNarrowAsAnAutomaton) {
  const std::vector<double> found = posteriors(
      "1/6::d(I,1); 1/6::d(I,2); 1/6::d(I,3); 1/6::d(I,4); 1/6::d(I,5); 1/6::d(I,6).\n"
      "sum(0,0). sum(I,S) :- I > 0, J is I-1, sum(J,R), d(I,V), S is R+V. query(sum(7,_)).",
      api::program_inference());
  ASSERT_EQ(found.size(), 36);
  EXPECT_NEAR(found[1] * std::pow(6, 7), 7, 1e-9);
  EXPECT_NEAR(found[17] * std::pow(6, 7), 24017, 1e-7);
}

TEST(Encodings, ANonlinearClosureEqualsTheLinearOne) {
  const std::string ring =
      "0.7::e(I,J) :- between(1,7,I), J is I mod 7 + 1. query(p(1,4)).\n"
      "u(X,Y) :- e(X,Y) ; e(Y,X). p(X,Y) :- u(X,Y).\n";
  const double wanted = std::pow(0.7, 3) + std::pow(0.7, 4) - std::pow(0.7, 7);
  for (const char* rule : {"p(X,Y) :- p(X,Z), p(Z,Y).", "p(X,Y) :- u(X,Z), p(Z,Y)."}) {
    EXPECT_NEAR(posteriors(ring + rule, api::program_inference()).at(0), wanted, 1e-12) << rule;
  }
}

}  // namespace
}  // namespace abduce
