#include "inference/order.hpp"

#include <algorithm>
#include <limits>
#include <queue>
#include <random>

#include "inference/elimination_graph.hpp"

namespace abduce::inference {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();
constexpr double kHopeless = 1e30;       // entries; giving up here bounds the size of cliques
constexpr double kStepsPerEntry = 0.12;  // spent on the order, for each entry that it will cost
constexpr double kMostSteps = 2e8;       // for each use, up to kMostUses
constexpr double kMostUses = 4;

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

  /// Eliminates all that is left; false as soon as the cost passes `limit`.
  bool finish(const Heuristic& heuristic, std::minstd_rand& random, double limit) {
    heuristic_ = heuristic;
    versions_.assign(graph_.size(), 0);
    for (const bool phase : {false, true}) {
      phase_ = phase;
      graph_.drain_touched([](Axis) {});
      for (Axis axis = 0; axis < graph_.size(); ++axis) offer(axis, random, false);
      while (!queue_.empty()) {
        const Candidate best = queue_.top();
        queue_.pop();
        if (graph_[best.axis].gone || best.version != versions_[best.axis]) continue;
        take(best.axis);
        if (order_.cost >= limit) return false;
        graph_.drain_touched([&](Axis other) { offer(other, random, true); });
      }
    }
    return true;
  }

 private:
  struct Candidate {
    float score, tie;
    Axis axis;
    std::uint32_t version;
    bool operator<(const Candidate& other) const {
      if (score != other.score) return score > other.score;
      return tie != other.tie ? tie > other.tie : axis > other.axis;
    }
  };

  void take(Axis axis) {
    const double entries = graph_.eliminate(axis);
    order_.axes.push_back(axis);
    order_.cost += entries;
    if (!late_[axis]) order_.early_cost += entries;
  }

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

  void offer(Axis axis, std::minstd_rand& random, bool at_front) {
    const EliminationGraph::Vertex& vertex = graph_[axis];
    if (vertex.gone || late_[axis] != phase_) return;
    constexpr float kBehindTheFront = 1e4;
    float value = vertex.fill == 0 ? 0 : score(vertex);
    if (heuristic_.noise > 0) {
      value *= 1 + heuristic_.noise * static_cast<float>(random()) / std::minstd_rand::modulus;
    }
    if (heuristic_.sweep && !at_front) value *= kBehindTheFront;
    queue_.push({value, vertex.log_volume, axis, ++versions_[axis]});
  }

  EliminationGraph& graph_;
  const std::vector<bool>& late_;
  Order& order_;
  Heuristic heuristic_;
  bool phase_ = false;
  std::vector<Axis> free_;
  std::vector<std::uint32_t> versions_;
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
void improve(const EliminationGraph& core, const std::vector<bool>& late, double uses,
             const Budget& budget, Order& best) {
  std::minstd_rand random;  // plans are the same on every run
  const double most_steps = kMostSteps * std::min(uses, kMostUses);
  double steps = 0;
  for (std::size_t attempt = 0;
       steps < std::min(most_steps, kStepsPerEntry * uses * best.cost) && !budget.expired();
       ++attempt) {
    EliminationGraph graph = core;
    Order order;
    if (attempt >= 8 && attempt % 2 == 1 && best.cost < kInfinity) {
      for (const Axis axis : std::span(best.axes).first(random() % best.axes.size())) {
        const double entries = graph.eliminate(axis);
        order.axes.push_back(axis);
        order.cost += entries;
        if (!late[axis]) order.early_cost += entries;
      }
    }
    if (Pass(graph, late, order)
            .finish(heuristic_for(attempt), random, std::min(best.cost, kHopeless))) {
      best = std::move(order);
    }
    steps += graph.steps() - core.steps() + 30 * static_cast<double>(core.size());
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
  EliminationGraph core = graph.remainder(left);
  Order rest;
  std::minstd_rand random;  // unused without noise
  if (!Pass(core, left_late, rest).finish({}, random, kHopeless)) rest.cost = kInfinity;
  if (kStepsPerEntry * options.uses * rest.cost > 2 * core.steps()) {
    improve(graph.remainder(left), left_late, options.uses, budget, rest);
  }
  // A hopeless order is still a permutation, for the bounds that need no exact tables.
  for (Axis axis = 0; rest.cost == kInfinity && axis < core.size(); ++axis) {
    if (!core[axis].gone) rest.axes.push_back(axis);
  }
  for (const Axis axis : rest.axes) order.axes.push_back(left[axis]);
  order.cost += rest.cost;
  order.early_cost += rest.early_cost;
  if (order.cost == kInfinity) {
    std::ranges::stable_partition(order.axes, [&](Axis axis) { return !late[axis]; });
    if (options.last.size() != late.size()) order.early_cost = kInfinity;
  }
  return order;
}

}  // namespace abduce::inference
