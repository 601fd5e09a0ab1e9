#include "grounding/gates.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <tuple>
#include <utility>

#include "abduce/error.hpp"
#include "base/sorted.hpp"
#include "base/spelling.hpp"
#include "prolog/term.hpp"

namespace abduce::logic {
namespace {

/// A gate has three binary inputs, or two of any size.
constexpr std::size_t kGateRows = 8;
/// Where a sum's products share their variables, as the rows of a table do, they stay whole.
constexpr std::size_t kTableRows = 2048;
constexpr std::size_t kMostToSubsume = 64;
/// With its variable and its place among the known gates. Inference copies each entry once.
constexpr double kBytesPerGate = 1000;
constexpr double kBytesPerEntry = 2 * sizeof(double);

std::vector<VariableId> scope_of(const Sum& sum) {
  std::vector<VariableId> scope;
  for (const Product& product : sum) {
    for (const Signal signal : product) scope.push_back(signal.variable);
  }
  sort_distinct(scope);
  return scope;
}

}  // namespace

Variable boolean_variable(std::string name, bool settable) {
  const auto kind = name.empty() ? Variable::Kind::auxiliary : Variable::Kind::atom;
  return {.name = std::move(name), .states = {"false", "true"}, .kind = kind, .settable = settable};
}

Variable auxiliary_variable(std::size_t states) {
  return {.states = std::vector<std::string>(states), .kind = Variable::Kind::auxiliary};
}

bool next_states(const Network& network, const std::vector<VariableId>& scope,
                 std::vector<State>& states) {
  for (std::size_t i = scope.size(); i-- > 0;) {
    if (++states[i] < network.states(scope[i])) return true;
    states[i] = 0;
  }
  return false;
}

std::size_t Gates::Hash::operator()(const Sum& sum) const {
  std::uint32_t hash = 0;
  for (const Product& product : sum) {
    for (const Signal signal : product) {
      hash = mix_hash(hash + signal.state, signal.variable * 2 + (signal.negated ? 1 : 0));
    }
    ++hash;
  }
  return hash;
}

bool Gates::simplify(Product& product) const {
  if (std::ranges::find(product, Signal::constant(false)) != product.end()) return false;
  std::erase(product, Signal::constant(true));
  for (Signal& signal : product) {
    if (signal.state == 0 && network_.states(signal.variable) == 2) {
      signal = {signal.variable, 1, !signal.negated};
    }
  }
  std::ranges::sort(product, {},
                    [](Signal s) { return std::tuple(s.variable, s.negated, s.state); });
  // A variable that must be in one state settles all else that is said of it.
  std::size_t kept = 0;
  for (const Signal signal : product) {
    if (kept > 0 && product[kept - 1].variable == signal.variable) {
      const Signal before = product[kept - 1];
      if (!before.negated && !signal.holds(before.state)) return false;
      if (!before.negated || before == signal) continue;
    }
    product[kept++] = signal;
  }
  product.resize(kept);
  return true;
}

void Gates::simplify(Sum& sum) const {
  Sum live;
  for (Product& product : sum) {
    if (!simplify(product)) continue;
    if (product.empty()) {
      sum.assign(1, {});
      return;
    }
    std::ranges::sort(product);
    live.push_back(std::move(product));
  }
  sort_distinct(live);
  sum.clear();
  std::vector<bool> implied(live.size());
  for (std::size_t i = 0; i < live.size() && live.size() <= kMostToSubsume; ++i) {
    implied[i] = std::ranges::any_of(live, [&](const Product& other) {
      return other.size() < live[i].size() && std::ranges::includes(live[i], other);
    });
  }
  for (std::size_t i = 0; i < live.size(); ++i) {
    if (!implied[i]) sum.push_back(std::move(live[i]));
  }
}

/// Replaces the front of a long product by a chain of gates.
void Gates::shorten(Product& product, std::size_t most_rows) {
  Product front;
  for (const Signal signal : product) {
    front.push_back(signal);
    if (front.size() > 2 && volume(network_, scope_of({front})) > static_cast<double>(most_rows)) {
      front.pop_back();
      front = {shared({front}), signal};
    }
  }
  product = std::move(front);
}

/// An equal sum that fits one gate, given the chain of gates that this makes for the rest.
Sum Gates::narrow(Sum sum) {
  const std::vector<VariableId> scope = scope_of(sum);
  if (volume(network_, scope) <= kGateRows) return sum;
  // Variables are numbered depth first, so taking products by their newest derived variable keeps
  // neighbours together, and makes sums over the same variables take them in the same order.
  std::ranges::stable_sort(sum, {}, [&](const Product& product) {
    VariableId key = product[0].variable;
    for (const Signal signal : product) {
      if (!network_.parents(signal.variable).empty()) key = signal.variable;
    }
    return key;
  });
  std::size_t literals = 0;
  for (const Product& product : sum) literals += product.size();
  const bool tabular = literals >= 2 * scope.size();
  Sum gate;
  for (Product& product : sum) {
    shorten(product, tabular ? kTableRows : kGateRows);
    gate.push_back(product);
    const double most = std::max<double>(kGateRows, 2 * volume(network_, scope_of({product})));
    if (gate.size() == 1 || volume(network_, scope_of(gate)) <= most) continue;
    gate.pop_back();
    const Signal so_far = gate.size() == 1 && gate[0].size() == 1 ? gate[0][0] : shared(gate);
    gate = {{so_far}, std::move(product)};
  }
  return gate;
}

Signal Gates::shared(Sum sum) {
  for (Product& product : sum) std::ranges::sort(product);
  std::ranges::sort(sum);
  const auto [entry, added] = known_.try_emplace(std::move(sum));
  if (added) entry->second = Signal::of(write(entry->first, boolean_variable("")));
  return entry->second;
}

Signal Gates::signal(Sum sum) {
  simplify(sum);
  if (sum.empty() || sum[0].empty()) return Signal::constant(!sum.empty());
  if (sum.size() == 1 && sum[0].size() == 1) return sum[0][0];
  return shared(narrow(std::move(sum)));
}

VariableId Gates::conjunction(Product product) {
  shorten(product, kTableRows);
  return shared({std::move(product)}).variable;
}

VariableId Gates::variable(Sum sum, Variable made) {
  simplify(sum);
  return write(narrow(std::move(sum)), std::move(made));
}

VariableId Gates::write(const Sum& sum, Variable made) {
  std::vector<VariableId> scope = scope_of(sum);
  std::vector<State> states(scope.size());
  const auto holds = [&](Signal signal) {
    return signal.holds(states[std::ranges::lower_bound(scope, signal.variable) - scope.begin()]);
  };
  std::vector<double> values;
  values.reserve(2 * static_cast<std::size_t>(volume(network_, scope)));
  do {
    const bool value = std::ranges::any_of(
        sum, [&](const Product& product) { return std::ranges::all_of(product, holds); });
    values.insert(values.end(), {value ? 0.0 : 1.0, value ? 1.0 : 0.0});
  } while (next_states(network_, scope, states));
  return table(std::move(made), std::move(scope), std::move(values));
}

VariableId Gates::coin(double probability, std::string name) {
  return table(boolean_variable(std::move(name)), {}, {1 - probability, probability});
}

VariableId Gates::function(Variable variable, std::vector<VariableId> parents,
                           const std::vector<State>& outcomes) {
  const std::size_t size = variable.states.size();
  std::vector<double> values(outcomes.size() * size);
  for (std::size_t row = 0; row < outcomes.size(); ++row) values[row * size + outcomes[row]] = 1;
  return table(std::move(variable), std::move(parents), std::move(values));
}

VariableId Gates::table(Variable variable, std::vector<VariableId> parents,
                        std::vector<double> values) {
  bytes_ += kBytesPerGate + kBytesPerEntry * static_cast<double>(values.size());
  if (!budget_.fits(bytes_)) {
    throw LimitError(fmt::format("the ground program needs more memory than {} allows",
                                 spelled("--memory-limit")));
  }
  const VariableId id = network_.add_variable(std::move(variable));
  parents.push_back(id);
  network_.add_factor({std::move(parents), std::move(values)});
  return id;
}

}  // namespace abduce::logic
