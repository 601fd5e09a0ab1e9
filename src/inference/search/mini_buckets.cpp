#include "inference/search/mini_buckets.hpp"

#include <cmath>

#include "inference/evaluation.hpp"
#include "inference/mini_bucket.hpp"

namespace abduce::inference::search {
namespace {

double log_of(double value) { return value > 0 ? std::log(value) : -kForbidden; }
double log_of(Weight value) { return value.is_zero() ? -kForbidden : value.log(); }

template <class Number>
bool take_logs(const Problem& problem, const Plan& plan, const Budget& budget,
               std::vector<LogTable>& tables) {
  Evaluation<Number> evaluation(plan, problem);
  if (!evaluation.run({}, budget)) return false;
  for (const NodeId node : plan.outputs) {
    const View<Number> view = evaluation.view(node);
    const LogTable& table =
        tables.emplace_back(std::vector(view.axes.begin(), view.axes.end()), plan.circuit.sizes());
    for (std::size_t i = 0; i < table.size; ++i) table[i] = log_of(view.values[i]);
  }
  return true;
}

/// Turns max-marginals over the same axes into what each must gain to equal their mean.
void to_shifts(std::span<const LogTable> marginals) {
  for (std::size_t i = 0; i < marginals[0].size; ++i) {
    double mean = 0;
    for (const LogTable& each : marginals) mean += each[i] / static_cast<double>(marginals.size());
    for (const LogTable& each : marginals)
      each[i] = mean == -kForbidden ? -kForbidden : mean - each[i];
  }
}

}  // namespace

Objective::Objective(const CostNetwork& network, const Order& order)
    : sizes(network.axes()), problem_axes(order.axes) {
  std::vector<Axis> rank(network.axes());
  tables.push_back(LogTable::constant(-network.constant));
  for (Axis i = 0; i < network.axes(); ++i) {
    rank[order.axes[i]] = i;
    sizes[i] = network.sizes[order.axes[i]];
    const LogTable& table = tables.emplace_back(std::vector{i}, sizes);
    for (State s = 0; s < sizes[i]; ++s) {
      table[s] = -network.unary[network.first_state[order.axes[i]] + s];
    }
  }
  std::vector<Axis> scope;
  for (std::size_t t = 0; t < network.scopes.size(); ++t) {
    scope.clear();
    for (const Axis axis : network.scopes[t]) scope.push_back(rank[axis]);
    std::vector<Axis> sorted = scope;
    std::ranges::sort(sorted);
    const LogTable& table = tables.emplace_back(std::move(sorted), sizes);
    const std::uint32_t* const at = aligned_entries(table.axes, scope, sizes);
    for (std::size_t i = 0; i < table.size; ++i) table[i] = -network.table(t)[at[i]];
  }
}

Objective::Objective(const Problem& problem, const Plan& plan, const Order& order,
                     std::size_t count, const Budget& budget)
    : sizes(plan.circuit.sizes().begin(), plan.circuit.sizes().end()),
      problem_axes(order.axes),
      first(static_cast<Axis>(order.axes.size() - count)) {
  if (!take_logs<double>(problem, plan, budget, tables)) {
    take_logs<Weight>(problem, plan, budget, tables);
  }
}

CostNetwork Objective::costs() const {
  CostNetwork network;
  for (Axis axis = first; axis < sizes.size(); ++axis) network.add_axis(sizes[axis]);
  std::vector<double> entries;
  for (const LogTable& table : tables) {
    std::vector<Axis> scope = table.axes;
    for (Axis& axis : scope) axis -= first;
    entries.resize(table.size);
    for (std::size_t i = 0; i < table.size; ++i) entries[i] = -table[i];
    network.add_costs(scope, entries);
  }
  network.index();
  return network;
}

MiniBuckets::MiniBuckets(const Objective& objective, double limit, unsigned threads)
    : sizes_(objective.sizes),
      limit_(limit),
      threads_(threads),
      buckets_(sizes_.size()),
      sent_(sizes_.size()) {
  levels.assign(objective.problem_axes.rbegin(), objective.problem_axes.rend() - objective.first);
  for (const LogTable& table : objective.tables) place(table);
}

std::unique_ptr<MiniBuckets> MiniBuckets::make(const Objective& objective, double limit,
                                               double most_bytes, const Budget& budget) {
  auto bound = std::make_unique<MiniBuckets>(objective, limit, budget.threads());
  for (Axis axis = objective.first; axis < objective.sizes.size(); ++axis) {
    if (budget.expired() || !bound->eliminate(axis, most_bytes)) return nullptr;
  }
  return bound;
}

bool MiniBuckets::eliminate(Axis axis, double most_bytes) {
  std::vector<Part> parts = partition(axis);
  double passing = 0;
  for (const Part& part : parts) {
    const double entries = volume(part.axes, sizes_);
    work += (entries + 300) * (parts.size() > 1 ? 3 : 1) +
            300 * static_cast<double>(part.tables.size());
    bytes += entries / sizes_[axis] * sizeof(double);
    passing += entries * sizeof(double);
  }
  if (bytes + 2 * passing > most_bytes) return false;
  for (Part& part : parts) {
    part.rest = LogTable::constant(0);
    for (std::size_t i = part.tables.size(); i-- > 1;) add(part.rest, *part.tables[i]);
  }
  if (parts.size() > 1) match_moments(parts);
  for (const Part& part : parts) {
    const LogTable& message =
        messages_.emplace_back(maximise(part, {part.axes.begin() + 1, part.axes.end()}));
    sent_[axis].push_back(&message);
    place(message);
  }
  return true;
}

/// The bucket's messages stood in for its tables; now the tables take their place.
template <class StateOf>
void MiniBuckets::look_up(Axis axis, StateOf state_of, double* out) {
  const auto offset = [&](Axes axes) {
    std::size_t index = 0;
    for (const Axis each : axes) index = index * sizes_[each] + state_of(each);
    return index;
  };
  const std::size_t states = sizes_[axis];
  std::fill_n(out, states, 0);
  for (const LogTable* table : buckets_[axis]) {
    const std::size_t first = offset(Axes(table->axes).subspan(1));
    const std::size_t stride = table->size / states;
    for (std::size_t s = 0; s < states; ++s) out[s] -= (*table)[first + s * stride];
  }
  // A whole bucket's message is its best entry, which spares a look-up that would miss the cache.
  double promised = is_split(axis) ? 0 : -*std::min_element(out, out + states);
  if (is_split(axis)) {
    for (const LogTable* message : sent_[axis]) promised += (*message)[offset(message->axes)];
  }
  for (std::size_t s = 0; s < states; ++s) out[s] += promised;
  work += 20 * static_cast<double>(buckets_[axis].size());
}

void MiniBuckets::regrets(Axis axis, const State* states, double* out) {
  look_up(axis, [&](Axis each) { return states[each]; }, out);
}

void MiniBuckets::children(std::span<const State> prefix, double own, std::vector<double>& bounds) {
  const std::size_t last = sizes_.size() - 1;
  const auto axis = static_cast<Axis>(last - prefix.size());
  bounds.resize(sizes_[axis]);
  look_up(axis, [&](Axis each) { return prefix[last - each]; }, bounds.data());
  for (double& bound : bounds) bound = own - bound;
}

void MiniBuckets::place(const LogTable& table) {
  if (table.axes.empty()) {
    root += table[0];
  } else {
    buckets_[table.axes[0]].push_back(&table);
  }
}

void MiniBuckets::add(LogTable& sum, const LogTable& table) const {
  sum = combine<Semiring::max_sum>(sum, table, union_of(sum.axes, table.axes), sizes_, threads_);
}

LogTable MiniBuckets::maximise(const Part& part, std::vector<Axis> kept) const {
  return combine<Semiring::max_sum>(*part.tables[0], part.rest, std::move(kept), sizes_, threads_);
}

std::vector<MiniBuckets::Part> MiniBuckets::partition(Axis axis) const {
  std::vector<Axes> tables;
  tables.reserve(buckets_[axis].size());
  for (const LogTable* table : buckets_[axis]) tables.emplace_back(table->axes);
  std::vector<Part> parts;
  for (MiniBucket& mini : split_bucket(tables, sizes_, limit_)) {
    Part& part = parts.emplace_back();
    part.axes = std::move(mini.axes);
    for (const std::size_t member : mini.members) part.tables.push_back(buckets_[axis][member]);
  }
  return parts;
}

/// Shifts weight between the parts, by amounts that sum to zero, until they agree on the axes
/// that they share. They then lose less by being maximised apart.
void MiniBuckets::match_moments(std::vector<Part>& parts) const {
  std::vector<Axis> shared = parts[0].axes;
  for (const Part& part : parts) {
    std::erase_if(shared, [&](Axis axis) { return !std::ranges::binary_search(part.axes, axis); });
  }
  std::vector<LogTable> shifts;
  shifts.reserve(parts.size());
  for (const Part& part : parts) shifts.push_back(maximise(part, shared));
  to_shifts(shifts);
  for (std::size_t i = 0; i < parts.size(); ++i) add(parts[i].rest, shifts[i]);
}

}  // namespace abduce::inference::search
