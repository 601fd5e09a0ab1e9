#include "diagnose/sensitivity.hpp"

#include <gtest/gtest.h>

#include <cmath>

#include "diagnose/drawn.hpp"
#include "diagnose/fragility.hpp"

namespace abduce::diagnose {
namespace {

using Kind = Sensitivity::Row::Kind;

/// The names end in their numbers.
unsigned number_in(const std::string& name) { return name.back() - '0'; }
Literal literal_in(const std::string& label) {
  return {number_in(label.substr(0, 2)), number_in(label)};
}

DeclaredModel with_value(DeclaredModel model, const Sensitivity& result,
                         const Sensitivity::Parameter& parameter, double value) {
  const Sensitivity::Row& row = result.rows[parameter.row];
  const VariableId id = number_in(row.variable);
  World world(model.variables.size());
  for (const auto& [parent, state] : row.given) world[number_in(parent)] = number_in(state);
  const std::vector<VariableId>& parents = model.definitions[id].parents;
  const auto rows = rows_in(model, id, world);
  const auto old =
      row.kind != Kind::link
          ? rows.back()
          : rows[std::ranges::find(parents, number_in(row.given[0].first)) - parents.begin()];
  double* entries = &model.definitions[id].values[old.data() - model.definitions[id].values.data()];
  for (std::size_t i = 0; i < old.size(); ++i) {
    const double share = parameter.value == 1 ? 1.0 / static_cast<double>(old.size() - 1)
                                              : entries[i] / (1 - parameter.value);
    entries[i] = i == number_in(parameter.state) ? value : share * (1 - value);
  }
  return model;
}

/// A weight is linear in the parameter, so its two ends tell all of it.
struct Line {
  double at_0;
  double at_1;
  [[nodiscard]] double at(double x) const { return at_0 + (at_1 - at_0) * x; }
};

TEST(Sensitivity, EveryNumberAgreesWithEnumeration) {
  std::size_t zeros_that_matter = 0;
  std::size_t flips = 0;
  for (unsigned seed = 0; seed < 20; ++seed) {
    SCOPED_TRACE(seed);
    const DeclaredModel model = drawn_model(seed);
    const Evidence evidence = drawn_findings(model, seed);
    if (weight_of(model, evidence) < 1e-9) continue;
    const explain::DiagnosticProblem problem = posed(model, evidence, {0, 1});
    const Sensitivity result = sensitivity(problem, {});
    std::size_t numbers = 0;
    for (const Definition& definition : model.definitions) numbers += definition.values.size();
    ASSERT_EQ(result.parameters.size(), numbers);
    for (const Sensitivity::Parameter& each : result.parameters) {
      const DeclaredModel low = with_value(model, result, each, 0);
      const DeclaredModel high = with_value(model, result, each, 1);
      const auto line = [&](std::optional<Literal> state) {
        return Line{weight_of(low, evidence, state), weight_of(high, evidence, state)};
      };
      const Line all = line({});
      const Line leader = line(literal_in(result.hypothesis));
      const double x = each.value;
      ASSERT_NEAR(
          each.derivative,
          (leader.at_1 - leader.at_0 - result.posterior * (all.at_1 - all.at_0)) / all.at(x), 1e-9);
      ASSERT_NEAR(each.doubled, leader.at(2 * x / (1 + x)) / all.at(2 * x / (1 + x)), 1e-9);
      if (each.even_at) {
        ASSERT_NEAR(leader.at(*each.even_at) / all.at(*each.even_at), 0.5, 1e-7);
      }
      if (each.flips_at) {
        ASSERT_NEAR(leader.at(*each.flips_at), line(literal_in(each.flips_to)).at(*each.flips_at),
                    1e-10);
      }
      // No rival is ahead anywhere nearer.
      const double reach = each.flips_at ? std::abs(*each.flips_at - x) : 1;
      for (const Contender& rival : contenders(problem, problem.after)) {
        const Line other = line(rival.literal);
        for (const double end : {std::max(0.0, x - reach), std::min(1.0, x + reach)}) {
          ASSERT_GE(leader.at(end), other.at(end) - 1e-10);
        }
      }
      zeros_that_matter += x == 0 && each.derivative != 0 ? 1 : 0;
      flips += each.flips_at ? 1 : 0;
    }
    const Literal leader = literal_in(result.hypothesis);
    const Evidence rest(evidence.begin() + 1, evidence.end());
    EXPECT_NEAR(result.findings.at(0).missing.posterior,
                weight_of(model, rest, leader) / weight_of(model, rest), 1e-12);
  }
  EXPECT_GT(zeros_that_matter, 30);
  EXPECT_GT(flips, 100);
}

TEST(Sensitivity, AFragileAnswerIsNeverMissedByTheBound) {
  std::size_t fragile = 0;
  for (unsigned seed = 0; seed < 100; ++seed) {
    const DeclaredModel model = drawn_model(seed);
    const Evidence evidence = drawn_findings(model, seed);
    if (weight_of(model, evidence) < 1e-9) continue;
    const explain::DiagnosticProblem problem = posed(model, evidence, {0, 1});
    const Sensitivity result = sensitivity(problem, {});
    if (result.rival_posterior > result.posterior - 1e-9) continue;
    const auto holds_with_leader = [&](const std::string& other) {
      Evidence both = evidence;
      for (const auto& name : {result.hypothesis, other})
        both.push_back(problem.network().observe(literal_in(name)));
      return 2 * weight_of(model, both) / weight_of(model, evidence) > result.posterior;
    };
    bool slight = false;
    for (const auto target :
         {&Sensitivity::Parameter::flips_at, &Sensitivity::Parameter::even_at}) {
      const Sensitivity::Parameter* nearest = nullptr;
      for (const auto& each : result.parameters) {
        if (target == &Sensitivity::Parameter::flips_at && each.flips_at &&
            holds_with_leader(each.flips_to))
          continue;
        if (each.*target && result.distance(each, *(each.*target)) <= std::log(kSlightChange))
          nearest = &each;
      }
      slight = slight || nearest != nullptr;
    }
    EXPECT_EQ(fragility(problem, {}).has_value(), slight) << seed;
    fragile += slight ? 1 : 0;
  }
  EXPECT_GT(fragile, 5);
}

}  // namespace
}  // namespace abduce::diagnose
