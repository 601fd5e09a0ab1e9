#include "inference/search/mini_buckets.hpp"

#include <cmath>
#include <deque>
#include <limits>

#include "inference/evaluation.hpp"

namespace abduce::inference {
namespace {

constexpr double kNever = -std::numeric_limits<double>::infinity();
using LogTable = Tensor<double>;

double log_of(double value) { return value > 0 ? std::log(value) : kNever; }
double log_of(Weight value) { return value.is_zero() ? kNever : value.log(); }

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
    for (const LogTable& each : marginals) each[i] = mean == kNever ? kNever : mean - each[i];
  }
}

class MiniBuckets final : public Bound {
 public:
  MiniBuckets(const Objective& objective, double limit, const Budget& budget)
      : sizes_(objective.sizes),
        limit_(limit),
        threads_(budget.threads()),
        buckets_(sizes_.size()),
        sent_(sizes_.size()) {
    levels.assign(objective.problem_axes.rbegin(), objective.problem_axes.rend() - objective.first);
    for (const LogTable& table : objective.tables) place(table);
  }

  bool eliminate(Axis axis, const Budget& budget) {
    std::vector<Part> parts = partition(axis);
    for (const Part& part : parts) {
      const double entries = volume(part.axes, sizes_);
      work += entries * (parts.size() > 1 ? 2 : 1) + 300;
      bytes_ += entries / sizes_[axis] * sizeof(double);
      if (entries > limit_ / 16 && !budget.fits(bytes_ + entries * sizeof(double))) return false;
    }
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
  void children(std::span<const State> prefix, double own, std::vector<double>& bounds) override {
    const auto axis = static_cast<Axis>(sizes_.size() - 1 - prefix.size());
    const auto offset = [&](Axes axes) {
      std::size_t index = 0;
      for (const Axis each : axes) index = index * sizes_[each] + prefix[sizes_.size() - 1 - each];
      return index;
    };
    for (const LogTable* message : sent_[axis]) own -= (*message)[offset(message->axes)];
    bounds.assign(sizes_[axis], own);
    for (const LogTable* table : buckets_[axis]) {
      const std::size_t first = offset(Axes(table->axes).subspan(1));
      const std::size_t stride = table->size / bounds.size();
      for (std::size_t s = 0; s < bounds.size(); ++s) bounds[s] += (*table)[first + s * stride];
    }
    work += 20 * static_cast<double>(buckets_[axis].size());
  }

 private:
  /// One mini-bucket: its largest table, and the sum of the others.
  struct Part {
    std::vector<Axis> axes;
    std::vector<const LogTable*> tables;
    LogTable rest;
  };

  void place(const LogTable& table) {
    if (table.axes.empty()) {
      root += table[0];
    } else {
      buckets_[table.axes[0]].push_back(&table);
    }
  }

  void add(LogTable& sum, const LogTable& table) const {
    sum = combine<Semiring::max_sum>(sum, table, union_of(sum.axes, table.axes), sizes_, threads_);
  }

  [[nodiscard]] LogTable maximise(const Part& part, std::vector<Axis> kept) const {
    return combine<Semiring::max_sum>(*part.tables[0], part.rest, std::move(kept), sizes_,
                                      threads_);
  }

  std::vector<Part> partition(Axis axis) {
    std::ranges::stable_sort(buckets_[axis], std::greater{}, &LogTable::size);
    std::vector<Part> parts;
    for (const LogTable* table : buckets_[axis]) {
      auto part = std::ranges::find_if(parts, [&](const Part& each) {
        const std::vector<Axis> axes = union_of(each.axes, table->axes);
        return axes.size() == each.axes.size() || volume(axes, sizes_) <= limit_;
      });
      if (part == parts.end()) part = parts.emplace(part);
      part->axes = union_of(part->axes, table->axes);
      part->tables.push_back(table);
    }
    return parts;
  }

  /// Shifts weight between the parts, by amounts that sum to zero, until they agree on the axes
  /// that they share. They then lose less by being maximised apart.
  void match_moments(std::vector<Part>& parts) const {
    std::vector<Axis> shared = parts[0].axes;
    for (const Part& part : parts) {
      std::erase_if(shared,
                    [&](Axis axis) { return !std::ranges::binary_search(part.axes, axis); });
    }
    std::vector<LogTable> shifts;
    shifts.reserve(parts.size());
    for (const Part& part : parts) shifts.push_back(maximise(part, shared));
    to_shifts(shifts);
    for (std::size_t i = 0; i < parts.size(); ++i) add(parts[i].rest, shifts[i]);
  }

  Sizes sizes_;
  double limit_;
  unsigned threads_;
  double bytes_ = 0;
  std::deque<LogTable> messages_;
  std::vector<std::vector<const LogTable*>> buckets_;
  std::vector<std::vector<const LogTable*>> sent_;
};

}  // namespace

Objective::Objective(const Problem& problem, const Plan& plan, const Order& order,
                     std::size_t count, const Budget& budget)
    : sizes(plan.circuit.sizes().begin(), plan.circuit.sizes().end()),
      problem_axes(order.axes),
      first(static_cast<Axis>(order.axes.size() - count)) {
  if (!take_logs<double>(problem, plan, budget, tables)) {
    take_logs<Weight>(problem, plan, budget, tables);
  }
}

void Objective::shift_costs(double most_work, const Budget& budget) {
  constexpr int kMostSweeps = 10;
  std::vector<std::vector<LogTable*>> holders(sizes.size());
  double work = 0;
  for (LogTable& table : tables) {
    for (const Axis axis : table.axes) holders[axis].push_back(&table);
    work += 2 * static_cast<double>(table.axes.size() * (table.size + 300));
  }
  const LogTable nothing = LogTable::constant(0);
  std::vector<LogTable> shifts;
  for (int sweep = 1; sweep <= kMostSweeps && sweep * work <= most_work; ++sweep) {
    for (Axis axis = first; axis < sizes.size() && !budget.expired(); ++axis) {
      if (holders[axis].size() < 2) continue;
      shifts.clear();
      for (const LogTable* table : holders[axis]) {
        shifts.push_back(combine<Semiring::max_sum>(*table, nothing, {axis}, sizes, 1));
      }
      to_shifts(shifts);
      for (std::size_t i = 0; i < shifts.size(); ++i) {
        LogTable& table = *holders[axis][i];
        table = combine<Semiring::max_sum>(table, shifts[i], table.axes, sizes, 1);
      }
    }
  }
}

std::unique_ptr<Bound> mini_bucket_bound(const Objective& objective, double limit,
                                         const Budget& budget) {
  auto bound = std::make_unique<MiniBuckets>(objective, limit, budget);
  for (Axis axis = objective.first; axis < objective.sizes.size(); ++axis) {
    if (budget.expired() || !bound->eliminate(axis, budget)) return nullptr;
  }
  return bound;
}

}  // namespace abduce::inference
