#include "inference/order.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <queue>
#include <random>

#include "inference/elimination_graph.hpp"

namespace abduce::inference {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();
constexpr double kHopeless = 1e30;       // entries; giving up here bounds the size of cliques
constexpr double kStepsPerEntry = 0.15;  // spent on the order, for each entry that it will cost
constexpr double kMostUses = 4;
constexpr double kWorthPolling = 1e9;  // entries; a pass is quick until its cliques are large

enum class Score { weighted_fill, fill, volume, fill_by_degree };

struct Heuristic {
  Score score = Score::weighted_fill;
  /// Scores are scaled by up to this much, at random.
  float noise = 0;
  /// Prefers the neighbours of what has gone, so that one front sweeps the graph. On grids and
  /// time slices that beats many fronts, which must meet in the end.
  bool sweep = false;
};

/// One greedy pass over a graph.
class Pass {
 public:
  Pass(EliminationGraph& graph, const std::vector<bool>& late, Order& order)
      : graph_(graph), late_(late), order_(order) {}

  /// Eliminates vertices that add no edge, which no order can do better.
  void strip() {
    for (Axis axis = 0; axis < graph_.size(); ++axis) offer_if_free(axis);
    graph_.drain_touched([](Axis) {});
    while (!free_.empty()) {
      const Axis axis = free_.back();
      free_.pop_back();
      if (graph_[axis].gone) continue;
      take(axis);
      graph_.drain_touched([&](Axis other) { offer_if_free(other); });
    }
  }

  /// Eliminates all that is left; false as soon as the cost passes `limit`, or the budget ends.
  bool finish(const Heuristic& heuristic, std::minstd_rand& random, double limit,
              const Budget& budget) {
    constexpr float kBehindTheFront = 1e4;
    heuristic_ = heuristic;
    standings_.resize(graph_.size());
    for (Standing& standing : standings_) {
      standing.scale = 1 + heuristic.noise * static_cast<float>(random()) / 0x1p31F;
      standing.handicap = heuristic.sweep ? kBehindTheFront : 1;
    }
    for (const bool phase : {false, true}) {
      phase_ = phase;
      graph_.drain_touched([](Axis) {});
      for (Axis axis = 0; axis < graph_.size(); ++axis) offer(axis);
      while (!queue_.empty()) {
        const Candidate best = queue_.top();
        queue_.pop();
        if (graph_[best.axis].gone || best.key != standings_[best.axis].queued) continue;
        if (key(best.axis) != best.key) {  // It got worse while it waited.
          standings_[best.axis].queued = kNotQueued;
          offer(best.axis);
          continue;
        }
        take(best.axis);
        if (order_.cost >= limit || (order_.cost > kWorthPolling && budget.expired())) return false;
        graph_.drain_touched([&](Axis other) {
          standings_[other].handicap = 1;
          offer(other);
        });
      }
    }
    return true;
  }

  void take(Axis axis) {
    order_.width = std::max(order_.width, static_cast<std::size_t>(graph_[axis].degree) + 1);
    const double entries = graph_.eliminate(axis);
    order_.axes.push_back(axis);
    order_.cost += entries;
    if (!late_[axis]) order_.early_cost += entries;
  }

  /// In the units of `EliminationGraph::steps`.
  [[nodiscard]] double steps() const { return steps_; }

 private:
  static constexpr std::uint64_t kNotQueued = std::numeric_limits<std::uint64_t>::max();
  struct Standing {
    float scale = 1;
    float handicap = 1;
    std::uint64_t queued = kNotQueued;
  };
  struct Candidate {
    std::uint64_t key;
    Axis axis;
    bool operator<(const Candidate& other) const {
      return key != other.key ? key > other.key : axis > other.axis;
    }
  };

  void offer_if_free(Axis axis) {
    if (graph_[axis].fill == 0 && !late_[axis]) free_.push_back(axis);
  }

  [[nodiscard]] float score(const EliminationGraph::Vertex& vertex) const {
    switch (heuristic_.score) {
      case Score::weighted_fill:
        return static_cast<float>(vertex.weighted_fill);
      case Score::fill:
        return static_cast<float>(vertex.fill);
      case Score::volume:
        return vertex.log_volume;
      default:
        return static_cast<float>(vertex.weighted_fill) /
               static_cast<float>(vertex.neighbour_sizes);
    }
  }

  /// The score, and then the table's size. Floats that are not negative order as their bits do.
  [[nodiscard]] std::uint64_t key(Axis axis) const {
    const EliminationGraph::Vertex& vertex = graph_[axis];
    const Standing& standing = standings_[axis];
    const float value = vertex.fill == 0 ? 0 : score(vertex) * standing.scale * standing.handicap;
    return std::uint64_t{std::bit_cast<std::uint32_t>(value)} << 32U |
           std::bit_cast<std::uint32_t>(std::abs(vertex.log_volume) * standing.scale);
  }

  void offer(Axis axis) {
    if (graph_[axis].gone || late_[axis] != phase_) return;
    steps_ += 5;
    if (const std::uint64_t now = key(axis); now < standings_[axis].queued) {
      queue_.push({standings_[axis].queued = now, axis});
      steps_ += 40;
    }
  }

  EliminationGraph& graph_;
  const std::vector<bool>& late_;
  Order& order_;
  Heuristic heuristic_;
  bool phase_ = false;
  std::vector<Axis> free_;
  double steps_ = 0;
  std::vector<Standing> standings_;
  std::priority_queue<Candidate> queue_;
};

Heuristic heuristic_for(std::size_t attempt) {
  constexpr Heuristic kPlain[] = {
      {Score::fill}, {Score::fill_by_degree}, {Score::weighted_fill, 0, true}, {Score::volume}};
  if (attempt < std::size(kPlain)) return kPlain[attempt];
  constexpr Score kScores[] = {Score::weighted_fill, Score::fill, Score::fill_by_degree};
  constexpr float kNoises[] = {0.2F, 0.5F, 1.0F, 2.0F};
  return {kScores[attempt % 3], kNoises[attempt % 4], attempt % 7 == 6};
}

/// Looks for a cheaper way to finish than `best`. Most attempts keep a prefix of the best order,
/// since the cost lies in the last few tables.
void improve(const EliminationGraph& core, const std::vector<bool>& late,
             const OrderOptions& options, const Budget& budget, Order& best) {
  constexpr std::size_t kPatience = 60;  // attempts without a real gain
  std::minstd_rand random;               // unseeded, so that plans are the same on every run
  const double most_steps = options.most_steps * std::min(options.uses, kMostUses);
  double steps = 0;
  EliminationGraph graph = core;
  for (std::size_t attempt = 0, last_gain = 0;
       steps < std::min(most_steps, kStepsPerEntry * options.uses * best.cost) &&
       attempt < kPatience + 4 * last_gain && !budget.expired();
       ++attempt) {
    graph = core;
    Order order;
    Pass pass(graph, late, order);
    if (attempt >= 8 && attempt % 2 == 1) {
      for (const Axis axis : std::span(best.axes).first(random() % best.axes.size()))
        pass.take(axis);
    }
    if (pass.finish(heuristic_for(attempt), random, std::min(best.cost, kHopeless), budget)) {
      if (order.cost < 0.97 * best.cost) last_gain = attempt;
      best = std::move(order);
    }
    steps += graph.steps() - core.steps() + pass.steps() + 30 * static_cast<double>(core.size());
    if (best.cost == kInfinity && attempt >= 3) return;
  }
}

}  // namespace

Order find_order(const Shape& shape, const OrderOptions& options, const Budget& budget) {
  EliminationGraph graph(shape.sizes);
  for (std::size_t i = 0; i < shape.scopes.size(); ++i) graph.connect(shape.scopes[i]);
  for (std::size_t i = 0; options.cliques != nullptr && i < options.cliques->size(); ++i) {
    graph.connect((*options.cliques)[i]);
  }
  std::vector<bool> late(shape.sizes.size());
  for (const Axis axis : options.last) late[axis] = true;
  Order order;
  order.axes.reserve(shape.sizes.size());
  Pass(graph, late, order).strip();

  std::vector<Axis> left;
  std::vector<bool> left_late;
  for (Axis axis = 0; axis < graph.size(); ++axis) {
    if (graph[axis].gone) continue;
    left.push_back(axis);
    left_late.push_back(late[axis]);
  }
  if (left.empty()) return order;
  const EliminationGraph whole_core = graph.remainder(left);
  EliminationGraph core = whole_core;
  Order rest;
  std::minstd_rand random;  // unused without noise
  if (!Pass(core, left_late, rest).finish({}, random, kHopeless, budget)) rest.cost = kInfinity;
  if (kStepsPerEntry * options.uses * rest.cost > 2 * core.steps()) {
    improve(whole_core, left_late, options, budget, rest);
  }
  // A hopeless order is still a permutation, for the bounds that need no exact tables.
  for (Axis axis = 0; rest.cost == kInfinity && axis < core.size(); ++axis) {
    if (!core[axis].gone) rest.axes.push_back(axis);
  }
  for (const Axis axis : rest.axes) order.axes.push_back(left[axis]);
  order.cost += rest.cost;
  order.width = std::max(order.width, rest.width);
  order.early_cost += rest.early_cost;
  if (order.cost == kInfinity) {
    std::ranges::stable_partition(order.axes, [&](Axis axis) { return !late[axis]; });
    if (options.last.size() != late.size()) order.early_cost = kInfinity;
  }
  return order;
}

}  // namespace abduce::inference
