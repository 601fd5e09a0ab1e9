#include "diagnose/shared_parameter.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>
#include <optional>

#include "diagnose/fragility.hpp"
#include "diagnose/rows.hpp"

namespace abduce::diagnose {
namespace {

/// The root between two points where `margin` differs in sign, by the Illinois method.
double root_between(const std::function<double(double)>& margin, double a, double b) {
  constexpr int kMostSteps = 60;
  double at_a = margin(a);
  double at_b = margin(b);
  for (int step = 0; step < kMostSteps && std::abs(at_b) > 1e-15 && std::abs(a - b) > 1e-14;
       ++step) {
    const double c = (a * at_b - b * at_a) / (at_b - at_a);
    const double at_c = margin(c);
    if ((at_c > 0) == (at_b > 0)) {
      at_a /= 2;
    } else {
      a = b;
      at_a = at_b;
    }
    b = c;
    at_b = at_c;
  }
  return b;
}

/// `points` are in the order of their distance from `start`. A margin may be NaN.
std::optional<double> nearest_root(const std::function<double(double)>& margin, double start,
                                   std::span<const double> points) {
  if (margin(start) == 0) return start;
  const double sign = margin(start) > 0 ? 1 : -1;
  std::optional<double> best;
  double below = start;
  double above = start;
  for (const double point : points) {
    double& last = point < start ? below : above;
    if (best && std::abs(last - start) >= std::abs(*best - start)) continue;
    if (std::isnan(margin(point))) continue;
    if (sign * margin(point) <= 0) {
      const double root = root_between(margin, last, point);
      if (!best || std::abs(root - start) < std::abs(*best - start)) best = root;
    }
    last = point;
  }
  return best;
}

std::vector<double> points_to_try(double value, bool slight) {
  if (slight)
    return {with_odds_times(value, 1 / kSlightChange), with_odds_times(value, kSlightChange)};
  // Near 0 and 1 too, since the findings may be impossible just there.
  constexpr int kSteps = 32;
  std::vector<double> points{1e-9, 1 - 1e-9};
  for (int step = 0; step <= kSteps; ++step) points.push_back(static_cast<double>(step) / kSteps);
  std::ranges::stable_sort(points, {}, [&](double point) { return std::abs(point - value); });
  return points;
}

}  // namespace

SharedParameters::SharedParameters(const explain::DiagnosticProblem& problem)
    : problem_(problem),
      network_(std::make_shared<Network>(problem.network())),
      scopes_(inference::singletons(problem.variables)) {}

void SharedParameters::examine(std::span<const VariableId> choices, std::size_t entry,
                               Literal leader, bool slight, Sensitivity::Parameter& parameter) {
  const std::vector<double>& row = problem_.network().conditional(choices[0])->values;
  const auto set = [&](const std::vector<double>& values) {
    for (const VariableId choice : choices) network_->set_conditional({{choice}, values});
  };
  struct Standing {
    double posterior = NAN;
    std::optional<Contender> rival;
  };
  std::map<double, Standing> known;
  const auto standing = [&](double value) -> const Standing& {
    const auto [place, fresh] = known.try_emplace(value);
    if (!fresh) return place->second;
    problem_.budget.check("trying other probabilities");
    set(with_entry(row, entry, value));
    const inference::Tables tables = inference::Engine(network_, *problem_.engine)
                                         .tables(problem_.evidence, scopes_, problem_.budget);
    if (tables.total.is_zero()) return place->second;
    for (const Contender& each : contenders(problem_, tables)) {
      if (each.literal == leader) place->second.posterior = each.posterior;
      if (each.literal != leader && !place->second.rival) place->second.rival = each;
    }
    return place->second;
  };
  const auto lead = [&](double value) {
    const Standing& then = standing(value);
    // Two hypotheses that are both impossible are not level.
    const bool contested = then.rival && then.posterior + then.rival->posterior > 0;
    return contested ? then.posterior - then.rival->posterior : NAN;
  };
  const std::vector<double> points = points_to_try(parameter.value, slight);
  if (standing(parameter.value).rival)
    parameter.flips_at = nearest_root(lead, parameter.value, points);
  if (parameter.flips_at) {
    parameter.flips_to = network_->label(standing(*parameter.flips_at).rival->literal);
  }
  parameter.even_at = nearest_root([&](double value) { return standing(value).posterior - 0.5; },
                                   parameter.value, points);
  if (!slight) {
    parameter.halved = standing(with_odds_times(parameter.value, 0.5)).posterior;
    parameter.doubled = standing(with_odds_times(parameter.value, 2)).posterior;
  }
  set(row);
}

}  // namespace abduce::diagnose
