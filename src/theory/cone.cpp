#include "theory/cone.hpp"

#include <algorithm>
#include <utility>

namespace abduce::theory {
namespace {

/// Sets `in[n - begin]` for the least set of nodes n of a component, `banned` aside, that is closed
/// under the instances that `fires` accepts.
template <class Fires>
void close_component(const Derivations& graph, Node begin, Node banned, std::vector<bool>& in,
                     Fires fires) {
  std::vector<Node> queue;
  const auto attempt = [&](InstanceId id) {
    const Node head = graph.head(id);
    if (head - begin >= in.size() || head == banned || in[head - begin] || !fires(id)) return;
    in[head - begin] = true;
    queue.push_back(head);
  };
  for (Node node = begin; node < begin + in.size(); ++node) {
    for (const InstanceId id : graph.instances(node)) attempt(id);
  }
  while (!queue.empty()) {
    const Node node = queue.back();
    queue.pop_back();
    for (const InstanceId id : graph.uses(node)) attempt(id);
  }
}

}  // namespace

Cone::Cone(const Derivations& graph, Effort& effort)
    : graph_(graph), effort_(effort), first_way_(graph.size(), kNone), last_way_(graph.size()) {}

void Cone::clear() {
  for (const Node node : nodes_) first_way_[node] = kNone;
  nodes_.clear();
  ways_.clear();
}

// No atom is its own ancestor in a tree whose instances use only nodes earlier than their heads.
unsigned Cone::sure_examples(ClauseIndex clause) {
  clear();
  std::size_t examples = 0;
  std::vector<std::span<const InstanceId>> pending{graph_.instances_of(clause)};
  while (!pending.empty() && examples < kManyProofs) {
    if (pending.back().empty()) {
      pending.pop_back();
      continue;
    }
    const InstanceId id = pending.back().front();
    pending.back() = pending.back().subspan(1);
    effort_.spend(1);
    const Node head = graph_.head(id);
    if (has(head) || std::ranges::any_of(graph_.body(id), [&](Node n) { return n >= head; })) {
      continue;
    }
    add_way(id, kNone);
    examples += graph_.weight(head).examples;
    pending.push_back(graph_.uses(head));
  }
  clear();
  return static_cast<unsigned>(std::min<std::size_t>(examples, kManyProofs));
}

void Cone::add_way(InstanceId instance, std::uint32_t pivot) {
  const Node head = graph_.head(instance);
  const auto index = static_cast<std::uint32_t>(ways_.size());
  ways_.push_back({instance, pivot});
  if (has(head)) {
    ways_[last_way_[head]].next = index;
  } else {
    first_way_[head] = index;
    nodes_.push_back(head);
  }
  last_way_[head] = index;
}

void Cone::build(ClauseIndex clause) {
  clear();
  clause_ = clause;
  for (const InstanceId id : graph_.instances_of(clause)) add_way(id, kNone);
  for (std::size_t done = 0; done < nodes_.size();) {
    const Node node = nodes_[done++];
    InstanceId last = kNone;
    for (const InstanceId id : graph_.uses(node)) {
      if (id == std::exchange(last, id) || graph_.clause(id) == clause) continue;
      const std::span<const Node> body = graph_.body(id);
      for (std::uint32_t pivot = 0; pivot < body.size(); ++pivot) {
        if (body[pivot] == node) add_way(id, pivot);
      }
    }
  }
  effort_.spend(ways_.size() + 1);
}

void Cone::drop_if_dead_end(Node node) {
  const Node begin = graph_.component_begin(node);
  const Node end = graph_.component_end(node);
  effort_.spend(4 * (graph_.instances(end - 1).back() + 1 - graph_.instances(begin).front()));

  std::vector<bool> provable(end - begin);
  const auto holds = [&](InstanceId id) {
    return std::ranges::all_of(graph_.body(id),
                               [&](Node n) { return n < begin || provable[n - begin]; });
  };
  close_component(graph_, begin, node, provable, holds);

  std::vector<bool> leads(end - begin);
  const auto leads_to_clause = [&](InstanceId id) {
    const auto on_the_way = [&](Node n) { return n < begin ? has(n) : bool{leads[n - begin]}; };
    return has(graph_.head(id)) && holds(id) &&
           (graph_.clause(id) == clause_ || std::ranges::any_of(graph_.body(id), on_the_way));
  };
  close_component(graph_, begin, node, leads, leads_to_clause);
  if (std::ranges::none_of(graph_.instances(node), leads_to_clause)) first_way_[node] = kNone;
}

}  // namespace abduce::theory
