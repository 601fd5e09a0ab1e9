#include "inference/plan.hpp"

#include <algorithm>
#include <iterator>
#include <limits>
#include <utility>

namespace abduce::inference {
namespace {

constexpr NodeId kNoNode = std::numeric_limits<NodeId>::max();
constexpr double kStepOverhead = 60;  // in products

/// Hands out ranges of one block of memory. Fresh pages cost more than the arithmetic on them, so
/// a small block matters for speed as well. Sizes are doubles, since a plan may be hopeless.
class Allocator {
 public:
  double take(double size) {
    auto best = holes_.end();
    for (auto hole = holes_.begin(); hole != holes_.end(); ++hole) {
      if (hole->size >= size && (best == holes_.end() || hole->size < best->size)) best = hole;
    }
    if (best == holes_.end()) {
      if (!holes_.empty() && holes_.back().start + holes_.back().size == end_) {
        end_ = holes_.back().start;
        holes_.pop_back();
      }
      return std::exchange(end_, end_ + size);
    }
    const double start = std::exchange(best->start, best->start + size);
    best->size -= size;
    if (best->size == 0) holes_.erase(best);
    return start;
  }

  void give_back(double start, double size) {
    auto after = std::ranges::lower_bound(holes_, start, {}, &Hole::start);
    if (after != holes_.end() && start + size == after->start) {
      size += after->size;
      after = holes_.erase(after);
    }
    if (after != holes_.begin() && std::prev(after)->start + std::prev(after)->size == start) {
      std::prev(after)->size += size;
      return;
    }
    holes_.insert(after, {start, size});
    if (holes_.size() > kMostHoles) holes_.erase(std::ranges::min_element(holes_, {}, &Hole::size));
  }

  [[nodiscard]] double end() const { return end_; }

 private:
  static constexpr std::size_t kMostHoles = 48;
  struct Hole {
    double start, size;
  };
  std::vector<Hole> holes_;
  double end_ = 0;
};

/// Adds the pass back to a circuit whose pass forward ends in `root`.
class PassBack {
 public:
  PassBack(Circuit& circuit, NodeId root)
      : circuit_(circuit), parents_(circuit.size(), kNoNode), needed_(circuit.size()) {
    for (NodeId node = 0; node < circuit.size(); ++node) {
      if (circuit[node].leaf) continue;
      parents_[circuit[node].left] = parents_[circuit[node].right] = node;
    }
    needed_[root] = true;
  }

  void need(NodeId node) {
    for (; !needed_[node]; node = parents_[node]) needed_[node] = true;
  }

  /// For each wanted axis, a small node that holds it and whose derivative is cheap to reach.
  std::vector<NodeId> hosts(const std::vector<bool>& wanted) {
    std::vector<NodeId> hosts(wanted.size(), kNoNode);
    const auto offer = [&](NodeId node, Axis axis) {
      if (wanted[axis] &&
          (hosts[axis] == kNoNode || circuit_[node].volume < circuit_[hosts[axis]].volume)) {
        hosts[axis] = node;
      }
    };
    for (NodeId node = 1; node < parents_.size(); ++node) {
      if (parents_[node] == kNoNode) continue;
      for (const Axis axis : circuit_.axes(node)) {
        if (!std::ranges::binary_search(circuit_.axes(parents_[node]), axis)) offer(node, axis);
      }
    }
    for (const NodeId host : hosts) {
      if (host != kNoNode) need(host);
    }
    for (NodeId node = 1; node < parents_.size(); ++node) {
      if (!needed_[node]) continue;
      for (const Axis axis : circuit_.axes(node)) offer(node, axis);
    }
    return hosts;
  }

  /// Calls `visit(node, derivative)` for each needed node, from the root down.
  template <class Visit>
  void run(Visit visit) {
    std::vector<NodeId> derivatives(parents_.size(), Circuit::kOne);
    for (auto node = static_cast<NodeId>(parents_.size()); node-- > 1;) {
      if (!needed_[node]) continue;
      visit(node, derivatives[node]);
      const Circuit::Node step = circuit_[node];
      if (step.leaf) continue;
      for (const auto& [child, other] :
           {std::pair{step.left, step.right}, std::pair{step.right, step.left}}) {
        if (child == Circuit::kOne || !needed_[child]) continue;
        derivatives[child] = derivative(child, other, derivatives[node]);
      }
    }
  }

 private:
  /// It lacks the axes along which it is constant.
  NodeId derivative(NodeId child, NodeId other, NodeId above) {
    if (other == Circuit::kOne) return above;
    axes_.clear();
    for (const Axis axis : circuit_.axes(child)) {
      if (std::ranges::binary_search(circuit_.axes(other), axis) ||
          std::ranges::binary_search(circuit_.axes(above), axis)) {
        axes_.push_back(axis);
      }
    }
    return circuit_.add_contraction(above, other, axes_);
  }

  Circuit& circuit_;
  std::vector<NodeId> parents_;
  std::vector<bool> needed_;
  std::vector<Axis> axes_;
};

}  // namespace

Plan::Plan(Circuit computation, std::vector<NodeId> wanted)
    : circuit(std::move(computation)), outputs(std::move(wanted)) {
  lay_out();
}

void Plan::lay_out() {
  constexpr double kWorthReusing = 32;
  const NodeId nodes = circuit.size();
  std::vector<NodeId> last_use(nodes, 0);
  for (NodeId node = 0; node < nodes; ++node) {
    for (const NodeId operand : {circuit[node].left, circuit[node].right}) {
      // What the lanes share must outlast every block of lanes.
      const bool shared = circuit[operand].laned != circuit[node].laned;
      last_use[operand] = std::max(last_use[operand], shared ? kNoNode : node);
    }
  }
  for (const NodeId output : outputs) last_use[output] = kNoNode;
  Allocator allocators[2];
  offsets.resize(nodes);
  work = lane_work = 0;
  width = 0;
  for (NodeId node = 0; node < nodes; ++node) {
    const Circuit::Node& step = circuit[node];
    Allocator& allocator = allocators[step.laned ? 1 : 0];
    offsets[node] = static_cast<std::size_t>(std::min(allocator.take(step.volume), 0x1p60));
    if (step.leaf) continue;
    const double products = circuit.joint_volume(step.left, step.right);
    work += products + kStepOverhead;
    if (step.laned) lane_work += products;
    width = std::max(width, circuit.axes(node).size() + 1);
    for (const NodeId operand : {step.left, step.right}) {
      const double size = circuit[operand].volume;
      if (last_use[operand] == node && (step.laned || size >= kWorthReusing)) {
        allocator.give_back(static_cast<double>(offsets[operand]), size);
      }
    }
  }
  shared_entries = allocators[0].end();
  lane_entries = allocators[1].end();
  for (const Slice& slice : slices) work *= slice.size;
}

double Plan::bytes(std::size_t lanes) const {
  return (shared_entries + lane_entries * static_cast<double>(lanes)) * sizeof(Weight);
}

bool Plan::fits(const Budget& budget, double entry_bytes) const {
  constexpr double kRoomForTheRest = 1.1;
  const double entries = shared_entries + lane_entries;
  if (budget.fits(entries * entry_bytes * kRoomForTheRest)) return true;
  // The model's own tables and the plan are in memory whatever is sliced.
  double floor = 0;
  for (NodeId node = 0; node < circuit.size(); ++node) {
    floor += circuit[node].leaf ? circuit[node].volume : 1;
  }
  return budget.fits((entries - floor) * entry_bytes * kRoomForTheRest);
}

void Plan::slice() {
  const Sizes sizes = circuit.sizes();
  std::vector<double> saved(sizes.size());
  for (NodeId node = 0; node < circuit.size(); ++node) {
    for (const Axis axis : circuit.axes(node)) {
      if (sizes[axis] > 1) saved[axis] += circuit[node].volume;
    }
  }
  const auto axis = static_cast<Axis>(std::ranges::max_element(saved) - saved.begin());
  slices.push_back({axis, sizes[axis]});
  circuit.slice(axis);
  lay_out();
}

void Plan::shrink(const Budget& budget, double entry_bytes, double most_work) {
  while (!fits(budget, entry_bytes) && work <= most_work) slice();
}

std::optional<Plan> Plan::leaner() const {
  // About what a processor's last cache holds.
  constexpr double kWorthSlicing = 1 << 21;
  // In products: an entry beyond that is first cleared by the system, and then misses the cache.
  constexpr double kEntryCost = 8;
  const auto cost = [](const Plan& plan) { return plan.work + kEntryCost * plan.shared_entries; };
  std::optional<Plan> best;
  for (const Plan* last = this; last->shared_entries > kWorthSlicing; last = &*best) {
    Plan next = *last;
    next.slice();
    if (cost(next) >= cost(*last)) break;
    best = std::move(next);
  }
  return best;
}

Order order_for_tables(const Shape& shape, const Lists<Axis>& scopes, double uses,
                       const Budget& budget) {
  const bool lone = scopes.size() == 1;
  return find_order(shape, {lone ? scopes[0] : Axes{}, &scopes, lone ? uses / 2 : uses}, budget);
}

Plan plan_tables(const Shape& shape, const Lists<Axis>& scopes, const Order& order) {
  Circuit circuit(shape, order);
  if (scopes.size() == 1) {
    const NodeId table = circuit.multiply(circuit.eliminate(order.axes.size() - scopes[0].size()));
    const NodeId total = circuit.add_contraction(table, Circuit::kOne, {});
    return {std::move(circuit), {table, total}};
  }
  std::vector<NodeId> ones(scopes.size(), kNoNode);
  std::vector<bool> wanted(order.axes.size());
  for (std::size_t i = 0; i < scopes.size(); ++i) {
    if (scopes[i].size() > 1) ones[i] = circuit.add_ones(scopes[i]);
    if (scopes[i].size() == 1) wanted[circuit.rank(scopes[i][0])] = true;
  }
  const NodeId root = circuit.multiply(circuit.eliminate(order.axes.size()));
  std::vector<NodeId> outputs(scopes.size() + 1, root);
  PassBack back(circuit, root);
  for (const NodeId node : ones) {
    if (node != kNoNode) back.need(node);
  }
  const std::vector<NodeId> hosts = back.hosts(wanted);
  std::vector<std::pair<NodeId, std::size_t>> requests;  // the host of each scope
  for (std::size_t i = 0; i < scopes.size(); ++i) {
    if (scopes[i].empty()) continue;
    requests.emplace_back(scopes[i].size() > 1 ? ones[i] : hosts[circuit.rank(scopes[i][0])], i);
  }
  std::ranges::sort(requests);
  std::vector<Axis> axes;
  back.run([&](NodeId node, NodeId derivative) {
    for (; !requests.empty() && requests.back().first == node; requests.pop_back()) {
      const std::size_t i = requests.back().second;
      axes.clear();
      for (const Axis axis : scopes[i]) axes.push_back(circuit.rank(axis));
      std::ranges::sort(axes);
      outputs[i] = circuit.add_contraction(node, derivative, axes);
    }
  });
  return {std::move(circuit), std::move(outputs)};
}

Plan plan_derivatives(const Shape& shape, std::span<const std::size_t> tables, const Order& order) {
  Circuit circuit(shape, order);
  const NodeId root = circuit.multiply(circuit.eliminate(order.axes.size()));
  std::vector<NodeId> derivatives(circuit.size());
  PassBack back(circuit, root);
  for (const std::size_t table : tables) back.need(static_cast<NodeId>(table + 1));
  back.run([&](NodeId node, NodeId derivative) { derivatives[node] = derivative; });
  std::vector<NodeId> outputs(tables.size() + 1, root);
  for (std::size_t i = 0; i < tables.size(); ++i) outputs[i] = derivatives[tables[i] + 1];
  return {std::move(circuit), std::move(outputs)};
}

}  // namespace abduce::inference
