#include "formats/network_builder.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include "base/environment.hpp"
#include "base/text.hpp"

namespace abduce::formats {
namespace {

/// The most table entries of one network, unless ABDUCE_MAX_TABLE_ENTRIES says more.
constexpr std::size_t kMaxTableEntries = std::size_t{1} << 27;
/// A row this close to 1 is always taken: single precision and cut-off digits explain it.
constexpr double kAlwaysRounding = 1e-3;
/// A row this far from 1 is never taken, however many entries it has.
constexpr double kNeverRounding = 0.045;

/// Whether rounding each entry to the row's number of significant digits could cause `gap`. One
/// digit counts as two, since 0.5 and 0.4 are a slip and not a rounding.
bool rounding_explains(std::span<const double> row, double gap) {
  if (gap <= kAlwaysRounding) return true;
  int digits = 2;
  double rounded = 0;
  for (const double value : row) {
    if (value == 0) continue;
    ++rounded;
    while (digits < 17 && parse_number(fmt::format("{:.{}g}", value, digits)) != value) ++digits;
  }
  return gap <= std::min(kNeverRounding, rounded * 0.500001 * std::pow(10.0, -digits));
}

template <typename Item>
std::optional<Item> repeated(std::vector<Item> items) {
  std::ranges::sort(items);
  const auto twin = std::ranges::adjacent_find(items);
  return twin == items.end() ? std::nullopt : std::optional(*twin);
}

}  // namespace

NetworkBuilder::NetworkBuilder(const Source* source)
    : source_(source),
      max_entries_(limit_from_environment("ABDUCE_MAX_TABLE_ENTRIES", kMaxTableEntries)) {}

Place NetworkBuilder::place(std::size_t at) const {
  return source_ != nullptr ? source_->place(at) : Place{};
}

void NetworkBuilder::fail(std::size_t at, const std::string& message,
                          std::vector<std::string> names) const {
  throw InputError(message, place(at), std::move(names));
}

void NetworkBuilder::refuse(std::size_t at, std::string_view name, std::string_view kind) const {
  fail(at, fmt::format("{} is {}; only static, discrete chance nodes can be read", name, kind),
       {std::string(name)});
}

VariableId NetworkBuilder::add_variable(Variable variable, std::size_t at) {
  const std::string& name = variable.name;
  if (name.empty()) fail(at, "a variable has no name");
  if (network_.find(name)) fail(at, fmt::format("{} is declared twice", name), {name});
  if (variable.states.empty()) fail(at, fmt::format("{} has no states", name), {name});
  if (std::ranges::any_of(variable.states, &std::string::empty)) {
    fail(at, fmt::format("a state of {} has no name", name), {name});
  }
  if (const auto twin =
          repeated(std::vector<std::string_view>(variable.states.begin(), variable.states.end()))) {
    fail(at, fmt::format("{} has the state {} twice", name, *twin), {name});
  }
  if (variable.cost && !(*variable.cost >= 0 && std::isfinite(*variable.cost))) {
    fail(at, fmt::format("{} cannot cost {} to observe", name, *variable.cost), {name});
  }
  most_spaces_ = std::max<std::size_t>(most_spaces_, std::ranges::count(name, ' '));
  return declare(std::move(variable), at);
}

VariableId NetworkBuilder::declare(Variable variable, std::size_t at) {
  offsets_.push_back(at);
  return network_.add_variable(std::move(variable));
}

VariableId NetworkBuilder::variable(std::string_view name, std::size_t at) const {
  if (const auto id = network_.find(name)) return *id;
  std::vector<std::string> names;
  for (const Variable& known : network_.variables()) {
    if (known.kind != Variable::Kind::auxiliary) names.push_back(known.name);
  }
  fail(at, fmt::format("no variable {} is declared{}", name, did_you_mean(name, names)),
       {std::string(name)});
}

std::vector<VariableId> NetworkBuilder::variables(std::span<const std::string> words,
                                                  std::size_t at) const {
  std::vector<VariableId> found;
  while (!words.empty()) {
    std::string name = words[0];
    std::string longest = name;
    std::size_t taken = 1;
    for (std::size_t i = 1; i < words.size() && i <= most_spaces_; ++i) {
      if (!network_.find(name.append(" ").append(words[i]))) continue;
      longest = name;
      taken = i + 1;
    }
    found.push_back(variable(longest, at));
    words = words.subspan(taken);
  }
  return found;
}

State NetworkBuilder::state(VariableId id, std::string_view name, std::size_t at) const {
  const std::vector<std::string>& states = network_.variable(id).states;
  const auto found = std::ranges::find(states, name);
  if (found == states.end()) {
    fail(at,
         fmt::format("{} has no state {}; its states are {}", name_of(id), name, listed(states)),
         {name_of(id), std::string(name)});
  }
  return static_cast<State>(found - states.begin());
}

void NetworkBuilder::check_room(double entries, std::string_view name, std::size_t at) const {
  if (static_cast<double>(entries_) + entries <= static_cast<double>(max_entries_)) return;
  throw LimitError(fmt::format("the table of {} has {:.3g} entries, which takes the network past "
                               "the limit of {}; raise ABDUCE_MAX_TABLE_ENTRIES to read it",
                               name, entries, max_entries_),
                   place(at), {std::string(name)});
}

std::size_t NetworkBuilder::rows(const Family& family) const {
  double count = 1;
  for (const VariableId parent : family.parents) count *= network_.states(parent);
  check_room(count * network_.states(family.child), name_of(family.child), family.at);
  return static_cast<std::size_t>(count);
}

std::string NetworkBuilder::describe_row(const Family& family, std::size_t row) const {
  if (family.parents.empty()) return "the table of " + name_of(family.child);
  std::vector<std::string> given(family.parents.size());
  for (std::size_t i = given.size(); i-- > 0;) {
    const State states = network_.states(family.parents[i]);
    given[i] = network_.label({family.parents[i], static_cast<State>(row % states)});
    row /= states;
  }
  return fmt::format("the row of {} for {}", name_of(family.child), listed(given));
}

void NetworkBuilder::check_family(const Family& family) const {
  const std::string& name = name_of(family.child);
  if (network_.conditional(family.child) != nullptr) {
    fail(family.at, fmt::format("{} has a second table", name), {name});
  }
  if (std::ranges::count(family.parents, family.child) != 0) {
    fail(family.at, fmt::format("{} is its own parent, which makes a cycle", name), {name});
  }
  if (family.parents.size() < 2) return;
  if (const auto twin = repeated(family.parents)) {
    fail(family.at, fmt::format("{} has the parent {} twice", name, name_of(*twin)),
         {name, name_of(*twin)});
  }
}

void NetworkBuilder::check_size(const Family& family, std::size_t given, std::size_t rows) const {
  const std::size_t states = network_.states(family.child);
  if (given == rows * states) return;
  const std::string& name = name_of(family.child);
  fail(family.at,
       fmt::format("the table of {} has {}, but needs {} ({} of {})", name,
                   counted(given, "number"), rows * states, counted(rows, "row"), states),
       {name});
}

void NetworkBuilder::normalise(const Family& family, std::span<double> values,
                               const Locator& locate,
                               const std::function<std::string(std::size_t)>& describe) const {
  const std::size_t states = network_.states(family.child);
  const auto reject = [&](std::size_t entry, const std::string& fault) {
    fail(locate ? locate(entry) : family.at, describe(entry / states) + ' ' + fault,
         {name_of(family.child)});
  };
  for (std::size_t first = 0; first < values.size(); first += states) {
    const std::span<double> row = values.subspan(first, states);
    double sum = 0;
    for (std::size_t i = 0; i < states; ++i) {
      if (row[i] < 0) reject(first + i, fmt::format("has the negative entry {}", row[i]));
      sum += row[i];
    }
    if (sum == 1) continue;
    if (!std::isfinite(sum)) reject(first, "has an entry that is not a finite number");
    if (!rounding_explains(row, std::abs(sum - 1))) {
      reject(first, fmt::format("sums to {:.6g}, not 1", sum));
    }
    for (double& value : row) value /= sum;
  }
}

void NetworkBuilder::store(Family family, std::vector<double> values) {
  entries_ += values.size();
  offsets_[family.child] = family.at;
  family.parents.push_back(family.child);
  network_.add_factor({std::move(family.parents), std::move(values)});
}

void NetworkBuilder::add_table(const Family& family, std::vector<double> values,
                               const Locator& locate) {
  check_family(family);
  check_size(family, values.size(), rows(family));
  normalise(family, values, locate, [&](std::size_t row) { return describe_row(family, row); });
  store(family, std::move(values));
}

void NetworkBuilder::add_transposed_table(const Family& family, std::span<const double> values,
                                          const Locator& locate) {
  const std::size_t count = rows(family);
  const std::size_t states = network_.states(family.child);
  check_size(family, values.size(), count);
  add_table(family, transposed(values, states), [&](std::size_t entry) {
    return locate ? locate(entry % states * count + entry / states) : family.at;
  });
}

void NetworkBuilder::add_function(const Family& family, std::span<const State> results) {
  const std::size_t count = rows(family);
  if (results.size() != count) {
    const std::string& name = name_of(family.child);
    fail(family.at,
         fmt::format("{} lists {}, but needs {}", name, counted(results.size(), "resulting state"),
                     count),
         {name});
  }
  const std::size_t states = network_.states(family.child);
  std::vector<double> table(count * states);
  for (std::size_t row = 0; row < count; ++row) table[row * states + results[row]] = 1;
  add_table(family, std::move(table));
}

std::vector<double> transposed(std::span<const double> values, std::size_t states) {
  const std::size_t rows = values.size() / states;
  std::vector<double> table(values.size());
  for (std::size_t row = 0; row < rows; ++row) {
    for (std::size_t state = 0; state < states; ++state) {
      table[row * states + state] = values[state * rows + row];
    }
  }
  return table;
}

std::vector<bool> above_cycles(std::size_t variables, std::span<const Factor> factors) {
  std::vector<std::span<const VariableId>> parents(variables);
  std::vector<std::size_t> children(variables);
  for (const Factor& factor : factors) {
    if (!factor.conditional) continue;
    parents[factor.scope.back()] = {factor.scope.data(), factor.scope.size() - 1};
    for (const VariableId parent : parents[factor.scope.back()]) ++children[parent];
  }
  std::vector<VariableId> leaves;
  for (VariableId id = 0; id < variables; ++id) {
    if (children[id] == 0) leaves.push_back(id);
  }
  std::vector<bool> left(variables, true);
  while (!leaves.empty()) {
    const VariableId leaf = leaves.back();
    leaves.pop_back();
    left[leaf] = false;
    for (const VariableId parent : parents[leaf]) {
      if (--children[parent] == 0) leaves.push_back(parent);
    }
  }
  return left;
}

void NetworkBuilder::check_acyclic() const {
  const std::vector<bool> left = above_cycles(network_.size(), network_.factors());
  // Each variable that is left has a child that is left, so following children ends in a cycle.
  std::vector<VariableId> child(network_.size(), kNoVariable);
  VariableId start = kNoVariable;
  for (VariableId id = 0; id < network_.size(); ++id) {
    if (!left[id]) continue;
    start = std::min(start, id);
    for (const VariableId parent : network_.parents(id)) child[parent] = id;
  }
  if (start == kNoVariable) return;
  std::vector<bool> seen(network_.size());
  for (; !seen[start]; start = child[start]) seen[start] = true;
  std::vector<std::string> names;
  std::string path;
  for (VariableId id = start; seen[id]; id = child[id]) {
    seen[id] = false;
    if (network_.variable(id).kind == Variable::Kind::auxiliary) continue;
    names.push_back(name_of(id));
    path += name_of(id) + " -> ";
  }
  fail(offsets_[start], fmt::format("the network has a cycle: {}{}", path, names[0]), names);
}

Network NetworkBuilder::finish() && {
  if (network_.size() == 0) fail(0, "the network has no variables");
  for (VariableId id = 0; id < network_.size(); ++id) {
    if (network_.conditional(id) == nullptr) {
      fail(offsets_[id], fmt::format("{} has no table", name_of(id)), {name_of(id)});
    }
  }
  check_acyclic();
  return std::move(network_);
}

std::vector<std::string> level_names(std::span<const double> levels, bool intervals) {
  std::vector<std::string> names;
  for (std::size_t i = intervals ? 1 : 0; i < levels.size(); ++i) {
    names.push_back(intervals ? fmt::format("{} to {}", levels[i - 1], levels[i])
                              : fmt::format("{}", levels[i]));
  }
  return names;
}

std::vector<std::string> numbered_names(std::size_t count) {
  std::vector<std::string> names(count);
  for (std::size_t i = 0; i < count; ++i) names[i] = std::to_string(i);
  return names;
}

}  // namespace abduce::formats
