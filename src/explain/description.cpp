#include "explain/description.hpp"

#include <algorithm>
#include <cmath>

#include "explain/causes.hpp"
#include "explain/errors.hpp"
#include "explain/measures.hpp"

namespace abduce::explain {
namespace {

using inference::Row;
using inference::Tables;
using inference::Varying;
using Literals = std::vector<Literal>;

/// From this many explanations of the same variables, one plan for all beats one for each.
constexpr std::size_t kWorthABatch = 24;
/// Above this share, the rest is summed and not found by subtraction.
constexpr double kNearlyAll = 1 - 1e-4;

std::vector<Varying> varying_in(const Literals& literals, bool always_observed) {
  std::vector<Varying> varying;
  varying.reserve(literals.size());
  for (const Literal literal : literals) varying.push_back({literal.variable, always_observed});
  return varying;
}

Evidence with(const Network& network, Evidence evidence, const Literals& literals) {
  for (const Literal literal : literals) evidence.push_back(network.observe(literal));
  return evidence;
}

/// An explanation that goes beyond the hypotheses may have a far wider prior than they have.
bool priors_are_cheap(const DiagnosticProblem& problem, const Literals& literals,
                      const Budget& budget) {
  return literals.size() <= problem.variables.size() ||
         problem.engine->cost(with(problem.network(), {}, literals), {}, budget).work <=
             kMostExtraWork;
}

std::vector<Weight> weights(const DiagnosticProblem& problem, const Evidence& evidence,
                            std::span<const Literals> explanations, const Budget& budget) {
  std::vector<Weight> found(explanations.size());
  const auto alike = [&](const Literals& literals) {
    return std::ranges::equal(literals, explanations[0], {}, &Literal::variable,
                              &Literal::variable);
  };
  if (found.size() >= kWorthABatch && std::ranges::all_of(explanations, alike)) {
    const auto fill = [&](std::size_t row, Row& findings) {
      for (std::size_t i = 0; i < explanations[row].size(); ++i) {
        findings.observe(i, explanations[row][i].state);
      }
    };
    const auto take = [&](std::size_t row, const Tables& t, unsigned) { found[row] = t.total; };
    problem.engine->batch(evidence, varying_in(explanations[0], true), {}, found.size(), budget)
        .run(found.size(), fill, take, budget);
    return found;
  }
  for (std::size_t i = 0; i < found.size(); ++i) {
    found[i] = problem.engine->total(with(problem.network(), evidence, explanations[i]), budget);
  }
  return found;
}

/// The weight of "not all of these", summed over which of them is the first to fail.
Weight weight_against(const DiagnosticProblem& problem, const Evidence& evidence,
                      const Literals& literals, const Budget& budget) {
  std::vector<Weight> parts(literals.size());
  const auto fill = [&](std::size_t row, Row& findings) {
    for (std::size_t i = 0; i < row; ++i) findings.observe(i, literals[i].state);
    findings.likelihood(row, literals[row].state) = 0;
  };
  const auto take = [&](std::size_t row, const Tables& t, unsigned) { parts[row] = t.total; };
  problem.engine->batch(evidence, varying_in(literals, false), {}, parts.size(), budget)
      .run(parts.size(), fill, take, budget);
  Weight sum;
  for (const Weight part : parts) sum += part;
  return sum;
}

Odds odds(const DiagnosticProblem& problem, const Evidence& evidence, const Literals& literals,
          Weight weight, Weight total, const Budget& budget) {
  const double share = (weight / total).value();
  return {weight, share > kNearlyAll ? weight_against(problem, evidence, literals, budget)
                                     : total * (1 - share)};
}

}  // namespace

std::vector<Explanation> word(const DiagnosticProblem& problem,
                              std::span<const Literals> explanations, Claims claims,
                              std::span<const Literal> best) {
  const Network& network = problem.network();
  if (explanations.empty()) return {};
  const std::vector<State> unsaid = unsaid_beside(problem, best.empty() ? explanations[0] : best);
  std::vector<Explanation> worded(explanations.size());
  for (std::size_t i = 0; i < worded.size(); ++i) {
    worded[i].assignment.reserve(explanations[i].size());
    for (const Literal literal : explanations[i]) {
      const Variable& variable = network.variable(literal.variable);
      worded[i].assignment.emplace_back(variable.name, variable.states[literal.state]);
      worded[i].ids.emplace_back(literal.variable, literal.state);
      if (claims == Claims::all || literal.state != unsaid[literal.variable]) {
        worded[i].claims.push_back(short_name(network, literal));
      } else if (literal.state != problem.normal_states[literal.variable]) {
        worded[i].presumed.push_back(short_name(network, literal));
      }
    }
  }
  return worded;
}

std::vector<Explanation> describe(const DiagnosticProblem& problem,
                                  std::span<const Literals> explanations, Claims claims,
                                  std::span<const double> log_weights,
                                  std::span<const Literal> best) {
  // What a stopped search has found is worth describing, even after Ctrl-C.
  const Budget budget = problem.budget.without_deadline();
  std::vector<Explanation> described = word(problem, explanations, claims, best);
  const bool normalised = !problem.after.total.is_zero();
  std::vector<Weight> priors;
  if (normalised && !problem.estimated() && !explanations.empty() &&
      priors_are_cheap(problem, explanations[0], budget)) {
    priors = weights(problem, {}, explanations, budget);
  }
  std::vector<Weight> joints;
  for (const double log : log_weights) joints.push_back(Weight::from_log(log));
  if (joints.empty()) joints = weights(problem, problem.evidence, explanations, budget);
  const Weight unit = problem.network().markov || !normalised ? 1 : problem.before.total;
  for (std::size_t i = 0; i < described.size(); ++i) {
    described[i].log_joint = (joints[i] / unit).log();
    if (!normalised) continue;
    if (problem.estimated()) {
      // Only the total is in doubt. A Bayes factor would need the explanation's own prior as well.
      described[i].posterior = std::min(1.0, (joints[i] / problem.after.total).value());
      described[i].error = error_of_share(*described[i].posterior, problem.after.total_error);
      continue;
    }
    const Odds after =
        odds(problem, problem.evidence, explanations[i], joints[i], problem.after.total, budget);
    described[i].posterior = after.probability();
    if (priors.empty()) continue;
    const Odds before = odds(problem, {}, explanations[i], priors[i], problem.before.total, budget);
    described[i].bayes_factor = bayes_factor(before, after);
  }
  return described;
}

}  // namespace abduce::explain
