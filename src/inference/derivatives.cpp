#include "inference/derivatives.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <limits>
#include <type_traits>

#include "inference/domains.hpp"
#include "inference/evaluation.hpp"
#include "inference/planner.hpp"
#include "model/ancestors.hpp"

namespace abduce::inference {
namespace {

constexpr Axis kAxisUnset = std::numeric_limits<Axis>::max();

/// The factors of the ancestors of what is asked, observed or constrained. In a Markov network that
/// is all, as a row that sums to 1 there need not go on doing so.
std::vector<std::size_t> factors_that_matter(const Network& network, const Evidence& evidence,
                                             std::span<const VariableId> asked) {
  std::vector<VariableId> starts(asked.begin(), asked.end());
  for (const Observation& observation : evidence) starts.push_back(observation.variable);
  for (const Factor& factor : network.factors()) {
    if (factor.conditional && !network.markov) continue;
    starts.insert(starts.end(), factor.scope.begin(), factor.scope.end());
  }
  const std::vector<bool> relevant = ancestry(network, std::move(starts));
  std::vector<std::size_t> factors;
  for (std::size_t i = 0; i < network.factors().size(); ++i) {
    const std::vector<VariableId>& scope = network.factors()[i].scope;
    if (!scope.empty() && relevant[scope.back()]) factors.push_back(i);
  }
  return factors;
}

/// Calls `visit(entry, position)` for each entry of one of the problem's tables that lies in the
/// slice, with its position in a node that has some of the table's axes, and is constant along the
/// others.
template <class Visit>
void for_each_position(const Problem& problem, const Circuit& circuit, std::size_t table,
                       NodeId node, std::span<const State> slice, Visit visit) {
  struct Wheel {
    std::size_t size, entry_stride, stride, turned;
  };
  const Axes axes = circuit.axes(node);
  const Axes scope = problem.shape.scopes[table];
  std::vector<Wheel> wheels;  // the fastest first
  std::size_t entry = 0;
  for (std::size_t i = scope.size(), entry_stride = 1; i-- > 0;) {
    const Axis rank = circuit.rank(scope[i]);
    const auto after = static_cast<std::size_t>(axes.end() - std::ranges::find(axes, rank));
    const auto stride =
        after == 0 ? 0 : static_cast<std::size_t>(volume(axes.last(after - 1), circuit.sizes()));
    wheels.push_back({circuit.sizes()[rank], entry_stride, stride, 0});
    entry += slice[rank] * entry_stride;
    entry_stride *= problem.shape.sizes[scope[i]];
  }
  const Wheel last = wheels[0];
  for (std::size_t position = 0, turning = 0; turning < wheels.size();) {
    for (std::size_t i = 0; i < last.size; ++i) visit(entry + i, position + i * last.stride);
    for (turning = 1; turning < wheels.size(); ++turning) {
      Wheel& wheel = wheels[turning];
      entry += wheel.entry_stride;
      position += wheel.stride;
      if (++wheel.turned < wheel.size) break;
      entry -= wheel.size * wheel.entry_stride;
      position -= wheel.size * wheel.stride;
      wheel.turned = 0;
    }
  }
}

}  // namespace

Derivatives::Derivatives(const Network& network, const std::vector<bool>& free, bool zeros_move,
                         const Evidence& evidence, std::span<const VariableId> asked,
                         const Budget& budget)
    : budget_(budget), starts_{0} {
  for (std::size_t i = 0; i < free.size(); ++i) {
    starts_.push_back(starts_.back() + (free[i] ? network.factors()[i].values.size() : 0));
  }
  reduce(network, free, zeros_move, evidence, asked);
  make_plan();
}

void Derivatives::reduce(const Network& network, const std::vector<bool>& free, bool zeros_move,
                         const Evidence& evidence, std::span<const VariableId> asked) {
  const std::vector<std::size_t> factors = factors_that_matter(network, evidence, asked);
  std::vector<const Factor*> fixed;
  for (const std::size_t i : factors) {
    if (!free[i] || !zeros_move) fixed.push_back(&network.factors()[i]);
  }
  Domains domains(network);
  for (const Observation& observation : evidence) domains.observe(observation);
  domains.propagate(fixed);

  Shape& shape = problem_.shape;
  problem_.axis_of.assign(network.size(), kAxisUnset);
  // Adds what the domains leave of a factor, unless that is one entry. Gives the places of those
  // entries, or none if they are all of a factor that will outlast this call.
  const auto add = [&](const Factor& factor, bool lasts) {
    std::vector<std::uint32_t> entries;
    if (!lasts || factor.values.size() == 1 || domains.restricts(factor)) {
      domains.for_each_row(factor, [&](const double* row) {
        for (const State state : domains[factor.scope.back()]) {
          entries.push_back(static_cast<std::uint32_t>(row + state - factor.values.data()));
        }
        return true;
      });
    }
    if (entries.size() == 1) return entries;
    for (const VariableId variable : factor.scope) {
      if (domains[variable].size() == 1) continue;
      Axis& axis = problem_.axis_of[variable];
      if (axis == kAxisUnset) {
        axis = static_cast<Axis>(shape.sizes.size());
        shape.sizes.push_back(static_cast<std::uint32_t>(domains[variable].size()));
      }
      shape.scopes.push(axis);
    }
    shape.scopes.close();
    std::vector<double>& values = problem_.storage.emplace_back(entries.size());
    for (std::size_t i = 0; i < entries.size(); ++i) values[i] = factor.values[entries[i]];
    problem_.values.push_back(entries.empty() ? factor.values.data() : values.data());
    return entries;
  };
  for (const std::size_t i : factors) {
    std::vector<std::uint32_t> entries = add(network.factors()[i], true);
    if (!free[i]) continue;  // A constant cancels from every share.
    if (entries.size() == 1) {
      scalars_.emplace_back(starts_[i] + entries[0], network.factors()[i].values[entries[0]]);
      continue;
    }
    origins_.push_back({problem_.values.size() - 1, starts_[i], std::move(entries)});
  }
  for (const Observation& each : evidence) add({{each.variable}, each.likelihoods}, false);
  for (const VariableId variable : asked) {
    const std::span<const State> states = domains[variable];
    indicators_.push_back({variable, {states.begin(), states.end()}, problem_.storage.size()});
    add({{variable}, std::vector(network.states(variable), 1.0)}, false);
  }
  shape.first_laned = shape.scopes.size();
}

void Derivatives::make_plan() {
  constexpr double kUsualPasses = 4;
  const double limit = work_limit(budget_);
  const Order order = find_order(problem_.shape, {.uses = kUsualPasses}, budget_);
  if (order.cost > limit) refuse_too_wide(order.cost, true, budget_);
  std::vector<std::size_t> tables;
  tables.reserve(origins_.size());
  for (const Origin& origin : origins_) tables.push_back(origin.table);
  plan_.emplace(plan_derivatives(problem_.shape, tables, order));
  plan_->shrink(budget_, sizeof(Weight), limit);
  if (plan_->work > limit) refuse_too_wide(plan_->work, true, budget_);
}

template <class Number>
std::optional<std::vector<double>> Derivatives::sweep(bool sets_unit) {
  constexpr double kGreatestShare = 1e300;
  std::vector<Number> derivatives(starts_.back());
  Weight total;
  Evaluation<Number> evaluation(*plan_, problem_);
  std::vector<State> slice(problem_.shape.sizes.size());
  for (bool more = true; more;) {
    if (!evaluation.run(slice, budget_)) return std::nullopt;
    total += *evaluation.view(plan_->outputs.back()).values;
    for (std::size_t i = 0; i < origins_.size(); ++i) {
      const Number* values = evaluation.view(plan_->outputs[i]).values;
      Number* const sums = &derivatives[origins_[i].start];
      const std::span<const std::uint32_t> entries = origins_[i].entries;
      for_each_position(problem_, plan_->circuit, origins_[i].table, plan_->outputs[i], slice,
                        [&](std::size_t entry, std::size_t position) {
                          sums[entries.empty() ? entry : entries[entry]] += values[position];
                        });
    }
    if (std::is_same_v<Number, double> && RangeWatch::left_range()) return std::nullopt;
    more = std::ranges::any_of(plan_->slices, [&](const Plan::Slice& each) {
      return (slice[each.axis] = (slice[each.axis] + 1) % each.size) != 0;
    });
    budget_.check("computing derivatives");
  }
  if (sets_unit) unit_ = total;
  const auto share_of = [&](Weight weight) {
    return std::min((weight / unit_).value(), kGreatestShare);
  };
  std::vector<double> shares;
  if constexpr (std::is_same_v<Number, double>) {
    shares = std::move(derivatives);
    const double unit = unit_.value();
    if (!std::isnormal(unit)) return std::nullopt;
    for (double& share : shares) share = std::min(share / unit, kGreatestShare);
  } else {
    std::ranges::transform(derivatives, std::back_inserter(shares), share_of);
  }
  // The evidence is possible, so none of these is zero.
  for (const auto& [entry, value] : scalars_) shares[entry] = share_of(total / value);
  return shares;
}

std::vector<double> Derivatives::of(std::optional<Literal> state) {
  for (const auto& [variable, states, storage] : indicators_) {
    const bool named = state && state->variable == variable;
    if (named && std::ranges::count(states, state->state) == 0)
      return std::vector<double>(starts_.back());
    for (std::size_t i = 0; states.size() > 1 && i < states.size(); ++i) {
      problem_.storage[storage][i] = !named || states[i] == state->state ? 1 : 0;
    }
  }
  std::optional<std::vector<double>> shares = sweep<double>(!state);
  if (!shares) shares = sweep<Weight>(!state);
  return std::move(*shares);
}

}  // namespace abduce::inference
