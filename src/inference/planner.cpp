#include "inference/planner.hpp"

#include <fmt/format.h>

#include <cmath>
#include <limits>

#include "abduce/error.hpp"
#include "base/spelling.hpp"

namespace abduce::inference {

double work_limit(const Budget& budget) {
  constexpr double kFastest = 1e10;  // products a second on one thread
  constexpr double kBeyondAnyMachine = 1e18;
  const std::optional<double> seconds = budget.time_limit();
  if (!seconds) return kMostWork;
  return *seconds == 0 ? kBeyondAnyMachine
                       : std::min(kBeyondAnyMachine, (*seconds + 1) * kFastest * budget.threads());
}

void refuse_too_wide(double work, bool with_findings, const Budget& budget) {
  throw LimitError(fmt::format(
      "the model is too wide for an exact answer {}: it would take {} products, and the limit is "
      "{:.1e}. {} make it narrower; a longer {} (0 for none) or a larger {} lets it try",
      with_findings ? "to this question" : "without findings, which the priors need",
      std::isinf(work) ? "over 1e30" : fmt::format("at least {:.1e}", work), work_limit(budget),
      with_findings ? "More findings or fewer hypotheses" : "Hypotheses with fewer ancestors",
      spelled("--time-limit"), spelled("--memory-limit")));
}

Lists<Axis> open_scopes(const Problem& problem, std::span<const Scope> scopes) {
  Lists<Axis> open;
  open.reserve(scopes.size(), scopes.size());
  for (const Scope& scope : scopes) {
    for (const VariableId variable : scope) {
      const Axis axis = problem.axis_of[variable];
      if (problem.shape.sizes[axis] > 1) open.push(axis);
    }
    open.close();
  }
  return open;
}

std::shared_ptr<const Plan> Planner::plan(const Problem& problem, std::span<const Scope> scopes,
                                          double uses, const Budget& budget) {
  Key key{uses, problem.shape, open_scopes(problem, scopes)};
  if (auto known = plans_.find(key)) return known;
  const Order order = order_for_tables(key.shape, key.scopes, uses, budget);
  // A search that was cut short would make later answers depend on this call's luck.
  budget.check("planning");
  if (std::isinf(order.cost)) return nullptr;
  Plan plan = plan_tables(key.shape, key.scopes, order);
  return plans_.keep(std::move(key), std::move(plan));
}

Order Planner::order(const Shape& shape, Axes last, double uses, const Budget& budget) {
  Key key{uses, shape};
  key.scopes.add(last);
  if (const auto known = orders_.find(key)) return *known;
  Order order = find_order(shape, {last, nullptr, uses}, budget);
  if (order.cost > kCostOfATable * static_cast<double>(shape.scopes.size()) && !budget.expired())
    orders_.keep(std::move(key), order);
  return order;
}

}  // namespace abduce::inference
