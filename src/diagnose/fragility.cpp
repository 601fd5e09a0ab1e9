#include "diagnose/fragility.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "diagnose/sensitivity.hpp"
#include "diagnose/shared_parameter.hpp"

namespace abduce::diagnose {
namespace {

using explain::DiagnosticProblem;

/// Whether the two together are more probable than the leader without the other. Both are then the
/// answer, and their order is no call.
bool holds_with(const DiagnosticProblem& problem, const Contender& leader, const Contender& other) {
  Evidence both = problem.evidence;
  for (const Literal each : {leader.literal, other.literal})
    both.push_back(problem.network().observe(each));
  return 2 * (problem.engine->total(both, problem.budget) / problem.after.total).value() >
         leader.posterior;
}

/// A tie is plain to see in the answer itself.
bool is_close(double one, double other) {
  return one < kSlightChange * other && other < kSlightChange * one &&
         std::abs(one - other) > kLevel;
}

/// Lists a number only if its change is as small as any so far, since a model may have millions.
class LeastChanges {
 public:
  LeastChanges(const Parameters& parameters, bool weights, Sensitivity& result)
      : parameters_(parameters), weights_(weights), result_(result) {}

  /// Null unless it is listed.
  Sensitivity::Parameter* offer(const Parameters::Entry& entry, std::optional<double> to) {
    // Two that mirror each other differ by rounding, and the report chooses between them.
    constexpr double kSame = 1 + 1e-6;
    if (!to || *to == entry.value || entry.shared()) return nullptr;
    const double ratio = *to / entry.value * (weights_ ? 1 : (1 - entry.value) / (1 - *to));
    const double change = std::max(ratio, 1 / ratio);
    if (!(change <= least_)) return nullptr;
    least_ = std::min(least_, change * kSame);
    return &list(entry);
  }

  Sensitivity::Parameter& list(const Parameters::Entry& entry) {
    result_.rows.push_back(parameters_.row_of(entry));
    return result_.parameters.emplace_back(parameters_.describe(entry, result_.rows.size() - 1));
  }

 private:
  const Parameters& parameters_;
  bool weights_;
  Sensitivity& result_;
  double least_ = kSlightChange;
};

}  // namespace

bool may_be_fragile(const DiagnosticProblem& problem) {
  if (problem.variables.empty() || problem.evidence.empty() || problem.after.total.is_zero() ||
      !problem.after.exact) {
    return false;
  }
  const std::vector<Contender> ranked = contenders(problem, problem.after);
  if (ranked.empty()) return false;
  const double leader = ranked[0].posterior;
  return is_close(leader, 1 - leader) ||
         (ranked.size() > 1 && is_close(leader, ranked[1].posterior));
}

std::optional<Sensitivity> fragility(const DiagnosticProblem& problem,
                                     const std::vector<ClauseParameters>& clauses) {
  if (!may_be_fragile(problem) || problem.engine->cost(problem.evidence, {}, problem.budget).work >
                                      explain::kMostExtraWork / 10) {
    return std::nullopt;
  }
  const Network& network = problem.network();
  std::vector<Contender> ranked = contenders(problem, problem.after);
  const Contender leader = ranked[0];
  const bool tied = ranked.size() > 1 && leader.posterior - ranked[1].posterior <= kLevel;
  const auto no_rival = [&](const Contender& each) {
    return tied || kSlightChange * each.posterior < leader.posterior ||
           holds_with(problem, leader, each);
  };
  ranked.erase(std::remove_if(ranked.begin() + 1, ranked.end(), no_rival), ranked.end());
  const bool undecided = is_close(leader.posterior, 1 - leader.posterior);
  if (ranked.size() == 1 && !undecided) return std::nullopt;

  Parameters parameters(problem, clauses, ranked, /*zeros_move=*/false);
  if (parameters.work() * static_cast<double>(ranked.size() + 1) > explain::kMostExtraWork)
    return std::nullopt;
  parameters.weigh_leader();
  Sensitivity result = heading(problem, ranked);
  LeastChanges flips(parameters, network.markov, result), evens(parameters, network.markov, result);
  for (const Contender& rival : std::span(ranked).subspan(1)) {
    const Parameters::Slopes slopes = parameters.slopes(rival.literal);
    parameters.for_each([&](const Parameters::Entry& entry) {
      const std::optional<double> at = parameters.level_at(entry, rival, slopes);
      if (Sensitivity::Parameter* listed = flips.offer(entry, at)) {
        listed->flips_at = at;
        listed->flips_to = network.label(rival.literal);
      }
    });
  }
  std::optional<SharedParameters> shared;
  parameters.for_each([&](const Parameters::Entry& entry) {
    if (entry.shared()) {
      if (!shared) shared.emplace(problem);
      shared->examine(entry.table->clause->choices, entry.position, leader.literal, /*slight=*/true,
                      flips.list(entry));
    } else if (undecided) {
      const std::optional<double> at = parameters.even_at(entry);
      if (Sensitivity::Parameter* listed = evens.offer(entry, at)) listed->even_at = at;
    }
  });
  bool fragile = false;
  for (Sensitivity::Parameter& parameter : result.parameters) {
    for (std::optional<double>* target : {&parameter.flips_at, &parameter.even_at}) {
      const double change = *target ? result.distance(parameter, **target) : 0;
      if (change == 0 || change > std::log(kSlightChange)) target->reset();
      fragile = fragile || target->has_value();
    }
  }
  return fragile ? std::optional(std::move(result)) : std::nullopt;
}

}  // namespace abduce::diagnose
