#include "formats/network_builder.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <optional>
#include <utility>

#include "base/encoding.hpp"
#include "base/environment.hpp"
#include "base/text.hpp"
#include "model/noisy_max.hpp"
#include "model/tables.hpp"

namespace abduce::formats {
namespace {

/// The most table entries of one network, unless ABDUCE_MAX_TABLE_ENTRIES says more.
constexpr std::size_t kMaxTableEntries = std::size_t{1} << 27;
/// A row this close to 1 is always taken: single precision and cut-off digits explain it.
constexpr double kAlwaysRounding = 1e-3;
/// A row this far from 1 is never taken, however many entries it has.
constexpr double kNeverRounding = 0.045;

/// Closer than this, a row is scaled without a word, and an entry below 0 counts as 0: six digits
/// or single precision explain it.
constexpr double kTrifle = 1e-5;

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

template <typename Item, typename Items>
std::optional<Item> repeated(const Items& given) {
  thread_local std::vector<Item> items;  // Two calls for each variable would each allocate.
  items.assign(given.begin(), given.end());
  std::ranges::sort(items);
  const auto twin = std::ranges::adjacent_find(items);
  return twin == items.end() ? std::nullopt : std::optional(*twin);
}

}  // namespace

NetworkBuilder::NetworkBuilder(const Source* source)
    : source_(source), max_entries_(max_table_entries()) {
  // Variables are costly to move, so there is room at once for as many as the file may well hold.
  constexpr std::size_t kUsualBytesEach = 200;
  constexpr std::size_t kMostRoom = 2048;
  const std::size_t room =
      source == nullptr ? 0 : std::min(source->text.size() / kUsualBytesEach, kMostRoom);
  network_.reserve(room);
  model_.definitions.reserve(room);
}

NetworkBuilder::NetworkBuilder(DeclaredModel model, VariableId reopened) : NetworkBuilder() {
  for (Variable& variable : model.variables) network_.add_variable(std::move(variable));
  model_ = std::move(model);
  model_.variables.clear();
  model_.definitions[reopened] = {};
  model_.notes.clear();
  offsets_.resize(network_.size());
}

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

void NetworkBuilder::check_names(const Variable& variable, std::size_t at) const {
  const std::string& name = variable.name;
  if (!is_utf8(name) || !std::ranges::all_of(variable.states, is_utf8)) {
    fail(
        at,
        "a name here is in an encoding other than UTF-8; save the file as UTF-8, or convert it, as "
        "with `iconv -f windows-1252 -t utf-8`");
  }
  if (name.empty()) fail(at, "a variable has no name");
  if (variable.states.empty()) fail(at, fmt::format("{} has no states", name), {name});
  if (std::ranges::any_of(variable.states, &std::string::empty)) {
    fail(at, fmt::format("a state of {} has no name", name), {name});
  }
  if (const auto twin = repeated<std::string_view>(variable.states)) {
    fail(at, fmt::format("{} has the state {} twice", name, *twin), {name});
  }
}

VariableId NetworkBuilder::add_variable(Variable variable, std::size_t at,
                                        std::vector<Property> properties) {
  const std::string& name = variable.name;
  check_names(variable, at);
  if (network_.find(name)) fail(at, fmt::format("{} is declared twice", name), {name});
  if (variable.cost && !(*variable.cost >= 0 && std::isfinite(*variable.cost))) {
    fail(at, fmt::format("{} cannot cost {} to observe", name, *variable.cost), {name});
  }
  most_spaces_ = std::max<std::size_t>(most_spaces_, std::ranges::count(name, ' '));
  if (!is_utf8(variable.title) || !std::ranges::all_of(variable.state_titles, is_utf8)) {
    variable.title.clear();
    variable.state_titles.clear();
    ++dropped_titles_;
  }
  if (variable.title == name) variable.title.clear();
  if (!properties.empty()) properties_.emplace(network_.size(), std::move(properties));
  model_.definitions.emplace_back();
  offsets_.push_back(at);
  return network_.add_variable(std::move(variable));
}

void NetworkBuilder::add_saved_finding(VariableId id, std::string_view state) {
  if (state.empty()) return;
  const std::vector<std::string>& states = network_.variable(id).states;
  const auto found = static_cast<State>(std::ranges::find(states, state) - states.begin());
  if (found < states.size()) add_saved_finding(network_.observe({id, found}));
}

bool NetworkBuilder::is_passed_over(std::string_view name) const {
  return std::ranges::count(passed_over_, name) > 0;
}

VariableId NetworkBuilder::variable(std::string_view name, std::size_t at) const {
  if (const auto id = network_.find(name)) return *id;
  std::vector<std::string> names;
  for (const Variable& known : network_.variables()) names.push_back(known.name);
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
  const double count = volume(network_, family.parents);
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
  if (is_defined(family.child)) {
    fail(family.at, fmt::format("{} has a second table", name), {name});
  }
  if (std::ranges::count(family.parents, family.child) != 0) {
    fail(family.at, fmt::format("{} is its own parent, which makes a cycle", name), {name});
  }
  if (family.parents.size() < 2) return;
  if (const auto twin = repeated<VariableId>(family.parents)) {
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
                               const std::function<std::string(std::size_t)>& describe) {
  const std::size_t states = network_.states(family.child);
  const auto reject = [&](std::size_t entry, const std::string& fault) {
    fail(locate ? locate(entry) : family.at, describe(entry / states) + ' ' + fault,
         {name_of(family.child)});
  };
  Scaled scaled = scaled_;
  for (std::size_t first = 0; first < values.size(); first += states) {
    const std::span<double> row = values.subspan(first, states);
    double sum = 0;
    for (std::size_t i = 0; i < states; ++i) {
      if (row[i] < 0) {
        if (row[i] < -kTrifle) reject(first + i, fmt::format("has the negative entry {}", row[i]));
        row[i] = 0;
      }
      sum += row[i];
    }
    // The sum's own rounding is no reason to change digits that were saved with care.
    const double gap = std::abs(sum - 1);
    if (gap <= static_cast<double>(states) * std::numeric_limits<double>::epsilon()) continue;
    if (!std::isfinite(sum)) reject(first, "has an entry that is not a finite number");
    if (!rounding_explains(row, gap)) {
      reject(first, fmt::format("sums to {:.6g}, not 1", sum));
    }
    for (double& value : row) value /= sum;
    if (gap <= kTrifle * static_cast<double>(states)) continue;
    if (gap > std::abs(scaled.sum - 1)) scaled = {scaled.rows, sum, describe(first / states)};
    ++scaled.rows;
  }
  scaled_ = std::move(scaled);
}

bool NetworkBuilder::is_defined(VariableId id) const {
  return !model_.definitions[id].values.empty() || !model_.definitions[id].results.empty();
}

void NetworkBuilder::store(const Family& family, Definition definition, std::size_t entries) {
  entries_ += entries;
  offsets_[family.child] = family.at;
  definition.parents = family.parents;
  model_.definitions[family.child] = std::move(definition);
}

void NetworkBuilder::add_table(const Family& family, std::vector<double> values,
                               const Locator& locate) {
  check_family(family);
  if (values.empty() && network_.states(family.child) == 1) values.assign(rows(family), 1);
  check_size(family, values.size(), rows(family));
  normalise(family, values, locate, [&](std::size_t row) { return describe_row(family, row); });
  const std::size_t entries = values.size();
  store(family, {.values = std::move(values)}, entries);
}

void NetworkBuilder::add_counts(const Family& family, std::vector<double> values,
                                const Locator& locate) {
  const std::size_t states = network_.states(family.child);
  // Fractions that fall short of 1 are more likely a slip than counts.
  const auto is_count = [](double value) { return value > 1 + kNeverRounding; };
  const auto is_bit = [](double value) { return value == 0 || value == 1; };
  if (values.size() % states == 0 &&
      (std::ranges::any_of(values, is_count) ||
       (std::ranges::all_of(values, is_bit) && !rows_sum_to_one(values, states, 0)))) {
    for (std::size_t first = 0; first < values.size(); first += states) {
      const auto row = std::span(values).subspan(first, states);
      const double sum = std::accumulate(row.begin(), row.end(), 0.0);
      if (!(sum > 0) || std::ranges::min(row) < 0) continue;
      for (double& value : row) value /= sum;
    }
    counted_.push_back(name_of(family.child));
  }
  add_table(family, std::move(values), locate);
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
  check_family(family);
  store(family, {.kind = Definition::Kind::function, .results = {results.begin(), results.end()}},
        count * network_.states(family.child));
}

void NetworkBuilder::add_noisy_max(const Family& family, std::vector<double> parameters,
                                   Severity severity) {
  check_family(family);
  const std::string& name = name_of(family.child);
  const std::size_t states = network_.states(family.child);
  std::vector<Literal> causes;
  auto entries = static_cast<double>(states);
  for (const VariableId parent : family.parents) {
    for (State state = 0; state < network_.states(parent); ++state) {
      causes.push_back({parent, state});
    }
    entries *= network_.states(parent);
  }
  check_size(family, parameters.size(), causes.size() + 1);
  if (entries > kWidestPlainTable) entries = static_cast<double>(parameters.size() * states);
  check_room(entries, name, family.at);
  normalise(family, parameters, {}, [&](std::size_t row) {
    if (row == causes.size()) return "the leak of " + name;
    return fmt::format("the row of {} for {}", name, network_.label(causes[row]));
  });
  store(
      family,
      {.kind = Definition::Kind::noisy_max, .values = std::move(parameters), .severity = severity},
      static_cast<std::size_t>(entries));
}

void NetworkBuilder::add_potential(std::vector<VariableId> scope, std::vector<double> weights) {
  make_markov();
  model_.potentials.push_back({std::move(scope), std::move(weights), false});
}

void NetworkBuilder::check_acyclic() const {
  std::vector<std::span<const VariableId>> parents;
  parents.reserve(network_.size());
  for (const Definition& definition : model_.definitions) parents.emplace_back(definition.parents);
  const std::vector<bool> left = above_cycles(parents);
  // Each variable that is left has a child that is left, so following children ends in a cycle.
  std::vector<VariableId> child(network_.size(), kNoVariable);
  VariableId start = kNoVariable;
  for (VariableId id = 0; id < network_.size(); ++id) {
    if (!left[id]) continue;
    start = std::min(start, id);
    for (const VariableId parent : parents[id]) child[parent] = id;
  }
  if (start == kNoVariable) return;
  std::vector<bool> seen(network_.size());
  for (; !seen[start]; start = child[start]) seen[start] = true;
  std::vector<std::string> names;
  std::string path;
  for (VariableId id = start; seen[id]; id = child[id]) {
    seen[id] = false;
    names.push_back(name_of(id));
    path += name_of(id) + " -> ";
  }
  fail(offsets_[start], fmt::format("the network has a cycle: {}{}", path, names[0]), names);
}

DeclaredModel NetworkBuilder::finish() && {
  if (network_.size() == 0) fail(0, "the network has no variables");
  for (VariableId id = 0; id < network_.size(); ++id) {
    if (model_.markov && is_defined(id)) {
      fail(0, "a network has either tables or factors; give each table as a factor");
    }
    if (model_.markov || is_defined(id)) continue;
    if (network_.states(id) > 1) {
      fail(offsets_[id], fmt::format("{} has no table", name_of(id)), {name_of(id)});
    }
    model_.definitions[id].values = {1};
  }
  check_acyclic();
  restore_from_properties();
  add_notes();
  if (model_.markov) model_.definitions.clear();
  model_.variables.reserve(network_.size());
  for (VariableId id = 0; id < network_.size(); ++id) {
    model_.variables.push_back(std::move(network_.marks(id)));
  }
  return std::move(model_);
}

std::size_t max_table_entries() {
  return limit_from_environment("ABDUCE_MAX_TABLE_ENTRIES", kMaxTableEntries);
}

}  // namespace abduce::formats
