#include "inference/engine.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "abduce/error.hpp"
#include "base/spelling.hpp"
#include "inference/division.hpp"
#include "inference/engine_caches.hpp"
#include "inference/evaluation.hpp"
#include "inference/noisy_or/two_layers.hpp"
#include "inference/sampling/estimator.hpp"

namespace abduce::inference {
namespace {

constexpr double kNoBound = std::numeric_limits<double>::infinity();
/// Below this many products, one plan for everything is as good as any.
constexpr double kWorthDividing = 4e6;
/// Nor is a better order worth looking for below this many products for each table.
constexpr double kWorthAnotherPlan = 5000;
/// A plan's products for each entry of its order's tables: forward, and back to both operands.
constexpr double kWorkPerEntry = 3;

/// A quick plan that costs this many times the limit is not worth improving.
constexpr double kFarBeyond = 100;

/// Products that one thread does in a second, on a good day.
constexpr double kProductsPerSecond = 4e9;
/// What an estimate may spend without a time limit, and what one that has no time left may.
constexpr double kUsualSampling = 5e9;
constexpr double kMostSampling = 1e12;
constexpr double kLateWork = 1e8;
constexpr double kLateSeconds = 2;
/// A sum over positive findings takes about a byte for each product. Beyond this, which is about
/// a second, an estimate comes sooner.
constexpr double kMostWorkOnLayers = 1e9;

}  // namespace

/// One call of `Engine::tables` or `Engine::cost`.
class Engine::Solver {
 public:
  Solver(const Engine& engine, const Evidence& evidence, const Budget& budget,
         double most_work = kNoBound)
      : network_(engine.network()),
        caches_(*engine.caches_),
        planner_(*caches_.planner),
        evidence_(evidence),
        budget_(budget),
        limit_(std::min(most_work, work_limit(budget))) {}

  Tables solve(std::span<const Scope> scopes, bool may_sample) {
    const std::optional<TwoLayers> layers = plan_layers(scopes, layers_limit(may_sample));
    if (!layers) return eliminate(scopes, true);
    if (!affords(*layers, may_sample)) return eliminate(scopes, true);
    std::optional<Tables> tables = layers->solve(budget_);
    return tables ? std::move(*tables) : eliminate(scopes, true);
  }

  Cost cost(std::span<const Scope> scopes) {
    if (const std::optional<TwoLayers> layers = plan_layers(scopes, layers_limit(true)))
      return layers->cost();
    const Problem problem = reduce_network(network_, evidence_, scopes);
    if (problem.impossible()) return {};
    const auto plan = planner_.plan(problem, scopes, kQuickLook, budget_);
    Cost cost = plan ? Cost{plan->work, plan->width} : Cost{kNoBound, problem.shape.sizes.size()};
    if (const Division division = cheaper_division(scopes, plan.get()); !division.groups.empty()) {
      cost = {kWorkPerEntry * division.cost, division.width};
    }
    return cost;
  }

  /// Plans as `solve` would.
  Cost forecast(std::span<const Scope> scopes) {
    if (const std::optional<TwoLayers> layers = plan_layers(scopes, layers_limit(true))) {
      Cost cost = layers->cost();
      cost.estimated = !affords(*layers, true);
      if (!cost.estimated || least_work_ > limit_) return cost;
    }
    Cost cost = forecast_elimination(scopes, true);
    cost.estimated = cost.work > limit_;
    return cost;
  }

 private:
  [[nodiscard]] double layers_limit(bool may_sample) const {
    return may_sample && !budget_.time_limit() ? std::min(limit_, kMostWorkOnLayers) : limit_;
  }

  /// An answer that elimination could give exactly stays exact, by whichever way is quicker.
  [[nodiscard]] bool affords(const TwoLayers& layers, bool may_sample) const {
    const double work = layers.cost().work;
    if (work > limit_ || !budget_.fits(layers.bytes(budget_.threads()))) return false;
    return work <= layers_limit(may_sample) ||
           (least_work_ <= limit_ && work < kWorkPerEntry * least_work_);
  }

  Cost forecast_elimination(std::span<const Scope> scopes, bool may_divide) {
    const Problem problem = reduce_network(network_, evidence_, scopes);
    if (problem.impossible()) return {};
    const auto [plan, groups] = choose_plan(problem, scopes, may_divide);
    Cost cost;
    for (const Group& group : groups) {
      const Cost part = forecast_elimination(select(scopes, group), false);
      cost = {cost.work + part.work, std::max(cost.width, part.width)};
    }
    if (!groups.empty()) return cost;
    if (!plan) return {kNoBound, problem.shape.sizes.size()};
    if (plan->fits(budget_, sizeof(double))) return {plan->work, plan->width};
    Plan sliced = *plan;
    sliced.shrink(budget_, sizeof(double), limit_);
    return {std::min(sliced.work, one_by_one(*plan, scopes)), plan->width};
  }

  /// The pass back needs the whole pass forward kept. Without it, each scope takes a pass of its
  /// own in far less memory, which beats slicing where many tables are of middling size.
  static double one_by_one(const Plan& plan, std::span<const Scope> scopes) {
    return scopes.size() > 1 ? plan.work * static_cast<double>(scopes.size()) : kNoBound;
  }

  /// One plan for all the scopes, which is null if there is none; or else groups of them.
  std::pair<std::shared_ptr<const Plan>, std::vector<Group>> choose_plan(
      const Problem& problem, std::span<const Scope> scopes, bool may_divide) {
    auto plan = planner_.plan(problem, scopes, kQuickLook, budget_);
    const auto tables = static_cast<double>(problem.values.size());
    // In a long, narrow network the sum is large, but another plan would cost more than it does.
    const double cheap = std::max(std::min(kWorthDividing, kWorthAnotherPlan * (tables + 100)),
                                  kCostOfATable / 4 * tables);
    if (plan && plan->work <= cheap) {
      return {plan, {}};
    }
    if (may_divide) {
      Division division = cheaper_division(scopes, plan.get());
      if (!division.groups.empty()) return {nullptr, std::move(division.groups)};
    }
    if (plan && plan->work < kFarBeyond * limit_) plan = planner_.plan(problem, scopes, 1, budget_);
    return {plan, {}};
  }

  /// Empty unless the model has two layers, and elimination is not plainly better. It is where
  /// many positive findings have few causes between them.
  std::optional<TwoLayers> plan_layers(std::span<const Scope> scopes, double most_work) {
    if (caches_.two_layers == 0) caches_.two_layers = may_have_two_layers(network_) ? 1 : -1;
    if (caches_.two_layers < 0) return std::nullopt;
    conditioned_ = condition(network_, evidence_, scopes, budget_);
    const auto plan_within = [&](double work) {
      return TwoLayers::plan(network_, *conditioned_, scopes, work);
    };
    std::optional<TwoLayers> layers = plan_within(0);
    if (!layers || layers->work_of_total() < kWorthDividing / 10) return layers;
    const Problem problem = reduce_network(network_, evidence_, {});
    if (problem.impossible()) return std::nullopt;
    const double rival = find_order(problem.shape, {.most_steps = 0}, budget_).cost;
    least_work_ = rival;
    layers = plan_within(std::min(most_work, kWorkPerEntry * rival));
    return !layers || kWorkPerEntry * rival < layers->work_of_total() ? std::nullopt : layers;
  }

  Tables eliminate(std::span<const Scope> scopes, bool may_divide) {
    if (least_work_ > kFarBeyond * limit_) refuse(least_work_);
    const Problem problem = reduce_network(network_, evidence_, scopes);
    if (problem.impossible()) return empty_tables(network_, scopes, budget_);
    const auto [whole, division] = choose_plan(problem, scopes, may_divide);
    if (!division.empty()) return solve_groups(scopes, division);
    if (!whole || whole->work > limit_) refuse(whole ? whole->work : kNoBound);
    const std::optional<Plan> leaner = whole->leaner();
    const Plan* const plan = leaner ? &*leaner : whole.get();
    bool doubles_may_do = true;
    if (plan->fits(budget_, sizeof(double))) {
      if (auto found = evaluate(network_, problem, *plan, scopes, budget_))
        return std::move(*found);
      doubles_may_do = false;
    }
    const double apart = one_by_one(*plan, scopes);
    Plan sliced = *plan;
    for (const double entry_bytes : {sizeof(double), sizeof(Weight)}) {
      if (entry_bytes == sizeof(double) && !doubles_may_do) continue;
      sliced.shrink(budget_, entry_bytes, std::min(limit_, apart));
      if (sliced.work > std::min(limit_, apart)) break;
      if (auto found = evaluate(network_, problem, sliced, scopes, budget_))
        return std::move(*found);
    }
    if (apart > limit_) refuse(sliced.work);
    std::vector<Group> groups(scopes.size());
    for (std::size_t i = 0; i < scopes.size(); ++i) groups[i] = {i};
    return solve_groups(scopes, groups);
  }

  [[noreturn]] void refuse(double work) const {
    refuse_too_wide(work, !evidence_.empty(), budget_);
  }

  Division cheaper_division(std::span<const Scope> scopes, const Plan* whole) const {
    // Groups get better orders than the division prices them at, but not over ten times better.
    const double work = std::min(whole != nullptr ? whole->work : kNoBound, 30 * limit_);
    if (scopes.size() < 2 || network_.markov || work < kWorthDividing) return {};
    return divide(network_, evidence_, scopes, work / kWorkPerEntry, budget_);
  }

  Tables solve_groups(std::span<const Scope> scopes, const std::vector<Group>& groups) {
    Tables tables = empty_tables(network_, scopes, budget_);
    for (const Group& group : groups) {
      const Tables part = eliminate(select(scopes, group), false);
      if (&group == groups.data()) tables.total = part.total;
      for (std::size_t i = 0; i < group.size(); ++i) {
        std::ranges::copy(part[i], tables.entries.data() + tables.starts[group[i]]);
      }
    }
    return tables;
  }

  const Network& network_;
  Caches& caches_;
  Planner& planner_;
  const Evidence& evidence_;
  const Budget& budget_;
  double limit_;
  std::optional<Conditioned> conditioned_;
  /// What eliminating the evidence's ancestors alone costs, where that has been worked out.
  double least_work_ = 0;
};

std::vector<Scope> singletons(std::span<const VariableId> variables) {
  std::vector<Scope> scopes;
  scopes.reserve(variables.size());
  for (const VariableId variable : variables) scopes.push_back({variable});
  return scopes;
}

Tables Tables::select(std::span<const std::size_t> scopes) const {
  Tables some{.total = total, .starts = {0}, .exact = exact, .total_error = total_error};
  for (const std::size_t scope : scopes) {
    for (std::size_t entry = starts[scope]; !exact && entry < starts[scope + 1]; ++entry) {
      some.errors.push_back(errors[entry]);
    }
    some.entries.insert(some.entries.end(), (*this)[scope].begin(), (*this)[scope].end());
    some.starts.push_back(some.entries.size());
  }
  return some;
}

Engine::Engine(std::shared_ptr<const Network> network)
    : network_(std::move(network)), caches_(std::make_unique<Caches>()) {}

Engine::Engine(std::shared_ptr<const Network> network, const Engine& like)
    : Engine(std::move(network)) {
  caches_->planner = like.caches_->planner;
}

Engine::~Engine() = default;

Tables Engine::solve(const Evidence& evidence, std::span<const Scope> scopes, double most_work,
                     const Budget& budget, bool may_sample) const {
  const auto compute = [&] {
    return Solver(*this, evidence, budget, most_work).solve(scopes, may_sample);
  };
  const auto single = [](const Scope& scope) { return scope.size() == 1; };
  if (!evidence.empty() || !std::ranges::all_of(scopes, single)) return compute();
  return *caches_->priors.get({scopes.begin(), scopes.end()}, compute);
}

Tables Engine::tables(const Evidence& evidence, std::span<const Scope> scopes,
                      const Budget& budget) const {
  return solve(evidence, scopes, kNoBound, budget);
}

std::optional<Tables> Engine::tables_if_cheap(const Evidence& evidence,
                                              std::span<const Scope> scopes, double most_work,
                                              const Budget& budget) const {
  try {
    return solve(evidence, scopes, most_work, budget);
  } catch (const LimitError&) {
    return std::nullopt;
  }
}

Tables Engine::estimate(const Evidence& evidence, std::span<const Scope> scopes,
                        const Budget& budget, double share) const {
  if (budget.limits().exact) return tables(evidence, scopes, budget);
  try {
    if (budget.expired()) {
      return solve(evidence, scopes, kLateWork, budget.overtime(kLateSeconds).portion(0.3), true);
    }
    const double affordable = budget.seconds_left() * kProductsPerSecond * budget.threads();
    return solve(evidence, scopes, std::max(affordable, kLateWork), budget.portion(0.85), true);
  } catch (const LimitError&) {
    return sample(evidence, scopes, budget, share);
  }
}

Tables Engine::sample(const Evidence& evidence, std::span<const Scope> scopes, const Budget& budget,
                      double share) const {
  std::optional<Tables> tables;
  const Budget own = budget.portion(share);
  try {
    const double work = budget.time_limit() ? kMostSampling : kUsualSampling;
    if (!own.expired()) tables = sample_tables(*network_, evidence, scopes, share * work, own);
  } catch (const LimitError&) {
    if (!own.expired()) throw;
  }
  if (!tables && own.expired()) {
    const Budget late = budget.expired() ? budget.overtime(kLateSeconds) : budget;
    // Someone who has waited for an exact answer can wait a moment more for a useful one.
    const double work = budget.cancelled() ? 8 * kLateWork : kLateWork;
    tables = sample_tables(*network_, evidence, scopes, work, late.portion(0.5));
  }
  if (tables) return std::move(*tables);
  throw LimitError(fmt::format(
      "the model is too wide for an exact answer, and no sample agreed with {}, which may be "
      "impossible; a longer {} (0 for none) tries harder",
      evidence.empty() ? "its constraints" : "the findings", spelled("--time-limit")));
}

Weight Engine::total(const Evidence& evidence, const Budget& budget) const {
  return tables(evidence, {}, budget).total;
}

Cost Engine::forecast(const Evidence& evidence, std::span<const Scope> scopes,
                      const Budget& budget) const {
  return Solver(*this, evidence, budget).forecast(scopes);
}

Cost Engine::cost(const Evidence& evidence, std::span<const Scope> scopes,
                  const Budget& budget) const {
  return Solver(*this, evidence, budget).cost(scopes);
}

}  // namespace abduce::inference
