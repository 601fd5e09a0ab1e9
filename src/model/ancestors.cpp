#include "model/ancestors.hpp"

#include <utility>

namespace abduce {

std::vector<bool> ancestry(const Network& network, std::vector<VariableId> starts) {
  std::vector<bool> reached(network.size());
  while (!starts.empty()) {
    const VariableId variable = starts.back();
    starts.pop_back();
    if (reached[variable]) continue;
    reached[variable] = true;
    const auto parents = network.parents(variable);
    starts.insert(starts.end(), parents.begin(), parents.end());
  }
  return reached;
}

std::vector<VariableId> causes_first(const Network& network,
                                     std::span<const VariableId> variables) {
  std::vector<VariableId> order;
  std::vector<bool> met(network.size());
  std::vector<std::pair<VariableId, bool>> stack;
  order.reserve(variables.size());
  stack.reserve(2 * variables.size());
  for (const VariableId variable : variables) stack.emplace_back(variable, false);
  while (!stack.empty()) {
    const auto [variable, ready] = stack.back();
    stack.pop_back();
    if (ready) order.push_back(variable);
    if (met[variable]) continue;
    met[variable] = true;
    stack.emplace_back(variable, true);
    for (const VariableId parent : network.parents(variable)) stack.emplace_back(parent, false);
  }
  return order;
}

std::vector<std::vector<VariableId>> visible_parents(const Network& network) {
  const auto hidden = [&](VariableId id) {
    return network.variable(id).kind == Variable::Kind::auxiliary;
  };
  std::vector<std::vector<VariableId>> parents(network.size());
  std::vector<VariableId> seen_for(network.size(), kNoVariable);
  for (VariableId child = 0; child < network.size(); ++child) {
    if (hidden(child)) continue;
    std::vector<VariableId> open(network.parents(child).rbegin(), network.parents(child).rend());
    while (!open.empty()) {
      const VariableId id = open.back();
      open.pop_back();
      if (std::exchange(seen_for[id], child) == child) continue;
      if (hidden(id)) {
        open.insert(open.end(), network.parents(id).rbegin(), network.parents(id).rend());
      } else {
        parents[child].push_back(id);
      }
    }
  }
  return parents;
}

}  // namespace abduce
