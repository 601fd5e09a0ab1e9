#include "inference/evaluation.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <optional>
#include <type_traits>

#include "abduce/error.hpp"
#include "base/parallel.hpp"
#include "base/spelling.hpp"
#include "inference/progress.hpp"

namespace abduce::inference {
namespace {

constexpr std::size_t kMostAxes = 64;
constexpr double kEntriesBetweenChecks = 1 << 15;

/// Fresh pages can take the system seconds to hand out, and a contraction cannot be stopped. So a
/// large result's pages are first asked for piece by piece.
template <class Number>
void touch_pages(Number* values, double volume, unsigned threads, const Budget& budget) {
  constexpr std::size_t kPiece = (32 << 20) / sizeof(Number);
  constexpr std::size_t kPage = 4096 / sizeof(Number);
  if (volume < 4 * kPiece) return;
  parallel_for(static_cast<std::size_t>(volume) / kPiece, threads,
               [&](std::size_t piece, unsigned) {
                 budget.check("computing probabilities");
                 for (std::size_t i = 0; i < kPiece; i += kPage)
                   values[piece * kPiece + i] = Number();
               });
}

/// Moves to the next slice; false after the last.
bool advance(const Plan& plan, std::vector<State>& slice) {
  for (const auto [axis, size] : plan.slices) {
    if (++slice[axis] < size) return true;
    slice[axis] = 0;
  }
  return false;
}

template <class Number>
bool add_slice(Evaluation<Number>& evaluation, const Plan& plan, const Placement& placement,
               std::span<const State> slice, const Budget& budget,
               const std::function<void(double)>& done, Tables& tables) {
  if (!evaluation.run(slice, budget, done)) return false;
  for (std::size_t scope = 0; scope + 1 < plan.outputs.size(); ++scope) {
    const Number* value = evaluation.view(plan.outputs[scope]).values;
    const Weight unit = evaluation.unit(plan.outputs[scope]);
    for (const std::size_t place : placement[scope]) tables.entries[place] += unit * *value++;
  }
  tables.total +=
      evaluation.unit(plan.outputs.back()) * *evaluation.view(plan.outputs.back()).values;
  return true;
}

}  // namespace

template <class Number>
void load_table(const Problem& problem, const Circuit& circuit, std::size_t table,
                std::span<const State> slice, Number* to) {
  struct Wheel {
    std::size_t size, stride, position;
  };
  std::array<Wheel, kMostAxes> wheels;
  const Axes scope = problem.shape.scopes[table];
  const Axes axes = circuit.axes(static_cast<NodeId>(table + 1));
  const double* from = problem.values[table];
  std::size_t stride = 1;
  for (std::size_t i = scope.size(); i-- > 0;) {
    const Axis rank = circuit.rank(scope[i]);
    wheels[std::ranges::find(axes, rank) - axes.begin()] = {circuit.sizes()[rank], stride, 0};
    if (!slice.empty()) from += slice[rank] * stride;
    stride *= problem.shape.sizes[scope[i]];
  }
  const Wheel last = wheels[axes.size() - 1];
  for (std::size_t turning = 1; turning != 0;) {
    for (std::size_t i = 0; i < last.size; ++i) *to++ = from[i * last.stride];
    for (turning = axes.size() - 1; turning != 0; --turning) {
      Wheel& wheel = wheels[turning - 1];
      if (++wheel.position < wheel.size) {
        from += wheel.stride;
        break;
      }
      from -= (wheel.size - 1) * wheel.stride;
      wheel.position = 0;
    }
  }
}

template <class Number>
Evaluation<Number>::Evaluation(const Plan& plan, const Problem& problem)
    : plan_(plan), problem_(problem), shared_(static_cast<std::size_t>(plan.shared_entries)) {}

template <class Number>
template <class Load>
bool Evaluation<Number>::sweep(Number* block, std::size_t lanes, const Budget& budget,
                               const std::function<void(double)>& done, Load load) const {
  const Circuit& circuit = plan_.circuit;
  const RangeWatch watch;
  const auto in_range = [] { return !std::is_same_v<Number, double> || !RangeWatch::left_range(); };
  const auto operand = [&](NodeId node) {
    const View<Number> values = view(node, block, lanes);
    return View<const Number>{values.axes, values.values, values.lanes};
  };
  const auto doubles = [&]([[maybe_unused]] NodeId node) -> std::span<double> {
    if constexpr (std::is_same_v<Number, double>) {
      return {view(node).values, static_cast<std::size_t>(circuit[node].volume)};
    }
    return {};
  };
  const unsigned threads = plan_.work > 1e6 ? budget.threads() : 1;
  double unchecked = 0;
  double products = 0;
  for (NodeId node = 0; node < circuit.size(); ++node) {
    const Circuit::Node& step = circuit[node];
    if (step.laned != (block != nullptr)) continue;
    const View<Number> out = view(node, block, lanes);
    if (step.leaf) {
      load(node, out.values);
      if (scaling_) scaling_->loaded(node, doubles(node));
      continue;
    }
    touch_pages(out.values, step.volume, threads, budget);
    if (scaling_) scaling_->align(step.left, doubles(step.left), step.right, doubles(step.right));
    contract<Semiring::sum_product>(operand(step.left), operand(step.right), out, circuit.sizes(),
                                    threads);
    if (scaling_) scaling_->computed(node, doubles(node), step.left, step.right);
    unchecked += (step.volume + circuit[step.left].volume) * static_cast<double>(lanes) + 100;
    if (done) products += circuit.joint_volume(step.left, step.right);
    if (unchecked > kEntriesBetweenChecks) {
      if (!in_range()) return false;
      budget.check("computing probabilities");
      if (done) done(products);
      unchecked = 0;
    }
  }
  return in_range();
}

template <class Number>
bool Evaluation<Number>::run(std::span<const State> slice, const Budget& budget,
                             const std::function<void(double)>& done) {
  return sweep(nullptr, 1, budget, done, [&](NodeId node, Number* to) {
    if (node != Circuit::kOne && node <= problem_.values.size()) {
      load_table(problem_, plan_.circuit, node - 1, slice, to);
    } else {
      std::fill_n(to, static_cast<std::size_t>(plan_.circuit[node].volume), Number(1));
    }
  });
}

template <class Number>
bool Evaluation<Number>::run_lanes(Number* block, std::size_t lanes, const double* likelihoods,
                                   std::span<const std::size_t> starts,
                                   const Budget& budget) const {
  return sweep(block, lanes, budget, {}, [&](NodeId node, Number* to) {
    const Problem::Lane& lane = problem_.lanes[node - 1 - problem_.values.size()];
    for (const State state : problem_.states[lane.axis]) {
      to = std::copy_n(likelihoods + (starts[lane.varying] + state) * lanes, lanes, to);
    }
  });
}

template class Evaluation<double>;
template class Evaluation<Weight>;
template void load_table(const Problem&, const Circuit&, std::size_t, std::span<const State>,
                         double*);
template void load_table(const Problem&, const Circuit&, std::size_t, std::span<const State>,
                         Weight*);

Placement::Placement(const Network& network, const Problem& problem, const Plan& plan,
                     std::span<const Scope> scopes, std::span<const State> slice) {
  struct Digit {
    Axis rank;
    std::size_t stride;
    std::span<const State> states;
  };
  std::vector<Digit> digits;
  std::vector<std::size_t> places;
  std::size_t start = 0;
  places_.reserve(scopes.size(), 3 * scopes.size());
  for (const Scope& scope : scopes) {
    digits.clear();
    std::size_t stride = 1;
    for (std::size_t i = scope.size(); i-- > 0;) {
      const Axis axis = problem.axis_of[scope[i]];
      const Axis rank = plan.circuit.rank(axis);
      const std::size_t first = slice.empty() ? 0 : slice[rank];
      digits.push_back(
          {rank, stride, problem.states[axis].subspan(first, plan.circuit.sizes()[rank])});
      stride *= network.states(scope[i]);
    }
    std::ranges::sort(digits, std::greater{}, &Digit::rank);
    places.assign(1, start);
    for (const Digit& digit : digits) {
      const std::size_t filled = places.size();
      places.resize(filled * digit.states.size());
      for (std::size_t position = digit.states.size(); position-- > 0;) {
        for (std::size_t i = 0; i < filled; ++i) {
          places[position * filled + i] = places[i] + digit.states[position] * digit.stride;
        }
      }
    }
    places_.add(places);
    start += stride;
  }
}

Tables empty_tables(const Network& network, std::span<const Scope> scopes, const Budget& budget) {
  constexpr double kAlwaysAllowed = 1 << 20;
  constexpr double kMostEntries = 1 << 30;
  Tables tables;
  tables.starts.reserve(scopes.size() + 1);
  double entries = 0;
  for (const Scope& scope : scopes) {
    tables.starts.push_back(static_cast<std::size_t>(entries));
    entries += volume(network, scope);
    if (entries > kAlwaysAllowed &&
        (entries > kMostEntries || !budget.fits(3 * entries * sizeof(Weight)))) {
      throw LimitError(
          fmt::format("a joint table of {:.3g} entries does not fit in memory; ask about fewer "
                      "variables, or raise {}",
                      entries, spelled("--memory-limit")));
    }
  }
  tables.starts.push_back(static_cast<std::size_t>(entries));
  tables.entries.resize(tables.starts.back());
  return tables;
}

std::optional<Tables> evaluate(const Network& network, const Problem& problem, const Plan& plan,
                               std::span<const Scope> scopes, const Budget& budget) {
  Tables tables = empty_tables(network, scopes, budget);
  std::vector<State> slice(plan.slices.empty() ? 0 : plan.circuit.sizes().size());
  std::optional<Evaluation<double>> fast(std::in_place, plan, problem);
  std::optional<Evaluation<Weight>> wide;
  double slices = 1;
  for (const Plan::Slice& each : plan.slices) slices *= each.size;
  double finished = 0;
  const Progress progress(budget, plan.work);
  std::function<void(double)> done;
  if (progress.worth_telling()) {
    done = [&](double products) { progress.check(finished / slices + products / plan.work); };
  }
  for (;; ++finished) {
    const Placement placement(network, problem, plan, scopes, slice);
    while (fast && !add_slice(*fast, plan, placement, slice, budget, done, tables)) {
      if (!fast->scaled()) {
        fast->scale();
        continue;
      }
      fast.reset();
      if (!plan.fits(budget, sizeof(Weight))) return std::nullopt;
      wide.emplace(plan, problem);
    }
    if (wide) add_slice(*wide, plan, placement, slice, budget, done, tables);
    if (!advance(plan, slice)) break;
    budget.check("computing probabilities");
  }
  tables.total *= problem.constant;
  for (Weight& entry : tables.entries) entry *= problem.constant;
  return tables;
}

}  // namespace abduce::inference
