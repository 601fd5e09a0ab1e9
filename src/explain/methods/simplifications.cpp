#include <algorithm>
#include <memory>

#include "explain/methods/methods.hpp"
#include "explain/methods/simplify.hpp"

namespace abduce::explain {
namespace {

/// The pair of the two best hypotheses that are not states of one variable, if it is listed.
const Pair* leading_pair(const Answer& answer) {
  const std::vector<Hypothesis>& all = answer.hypotheses;
  const auto first = std::ranges::find(all, false, &Hypothesis::normal);
  const auto second = std::find_if(first, all.end(), [&](const Hypothesis& other) {
    return !other.normal && other.variable != first->variable;
  });
  const auto found = std::ranges::find_if(answer.pairs, [&](const Pair& pair) {
    return all.begin() + std::min(pair.a, pair.b) == first &&
           all.begin() + std::max(pair.a, pair.b) == second;
  });
  return found == answer.pairs.end() ? nullptr : &*found;
}

}  // namespace

std::vector<Simplification> simplifications(const Answer& answer) {
  const Pair* const pair = leading_pair(answer);
  if (pair == nullptr || !pair->degree || answer.evidence.empty()) return {};
  const Hypothesis& a = answer.hypotheses[pair->a];
  const Hypothesis& b = answer.hypotheses[pair->b];
  // By Bayes's rule, which holds in a Markov network too, whose `log_evidence` is not normalised.
  const double evidence = a.posterior > 0 ? a.likelihood.value_or(0) * a.prior / a.posterior : 0;
  const auto models = std::make_unique<PairModels>();
  models->set(0, *pair, evidence);
  const Verdict verdict{judge(*models, answer.rank).front()};

  const std::array<std::string, 3> names{a.short_name, b.short_name, "neither"};
  const auto choice = [&](Reading reading) {
    return names[static_cast<std::size_t>(verdict.choice(reading))];
  };
  const auto posterior = [&](Reading reading) {
    return std::array{a.posterior, b.posterior,
                      pair->after[3]}[static_cast<std::size_t>(verdict.choice(reading))];
  };
  const auto errs = [&](Reading reading) {
    // A choice that truly ties with the best is no error.
    const bool tie = answer.rank == Rank::posterior &&
                     posterior(reading) > posterior(Reading::truth) * (1 - 1e-9);
    return !tie && verdict.choice(reading) != verdict.choice(Reading::truth);
  };
  std::vector<Simplification> found;
  const auto note = [&](const char* treated_as, Reading reading) {
    found.push_back({treated_as, names[0], names[1], choice(Reading::truth), choice(reading)});
  };
  if (errs(Reading::mex1) || errs(Reading::mex2)) {
    note("exclusive", errs(Reading::mex2) ? Reading::mex2 : Reading::mex1);
  }
  if (errs(Reading::ind)) note("independent", Reading::ind);
  return found;
}

}  // namespace abduce::explain
