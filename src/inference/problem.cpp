#include "inference/problem.hpp"

#include <algorithm>
#include <limits>
#include <utility>

#include "inference/domains.hpp"
#include "model/ancestors.hpp"

namespace abduce::inference {
namespace {

constexpr Axis kNoAxis = std::numeric_limits<Axis>::max();

/// If the entries are the same at every position of one axis, keeps only those of the first.
bool drop_if_idle(std::vector<double>& values, std::size_t size, std::size_t stride) {
  const std::size_t block = size * stride;
  for (std::size_t first = 0; first < values.size(); first += block) {
    const double* const at = values.data() + first;
    if (!std::equal(at + stride, at + block, at)) return false;
  }
  std::size_t kept = 0;
  for (std::size_t first = 0; first < values.size(); first += block) {
    for (std::size_t i = 0; i < stride; ++i) values[kept++] = values[first + i];
  }
  values.resize(kept);
  return true;
}

class Reduction {
 public:
  Reduction(const Network& network, std::span<const Scope> wanted, std::span<const Varying> varying)
      : network_(network), varying_(varying), domains_(network), notes_(network.size()) {
    for (const Scope& scope : wanted) {
      for (const VariableId variable : scope) notes_[variable].pinned = true;
    }
    for (std::size_t i = 0; i < varying.size(); ++i) {
      notes_[varying[i].variable].pinned = true;
      if (varying[i].always_observed) notes_[varying[i].variable].cut = static_cast<int>(i);
    }
    problem_.axis_of.assign(network.size(), kNoAxis);
  }

  Problem run(const Evidence& evidence) && {
    const std::vector<const Factor*> factors = relevant_factors(evidence);
    const bool possible =
        std::ranges::all_of(evidence, [&](const Observation& o) { return domains_.observe(o); }) &&
        domains_.propagate(factors);
    if (!possible) {
      problem_.constant = 0;
      return std::move(problem_);
    }
    tables_.reserve(factors.size() + evidence.size());
    scopes_.reserve(factors.size(), 3 * factors.size());
    for (const Factor* factor : factors) restrict(*factor);
    for (const Observation& observation : evidence) {
      const auto states = domains_[observation.variable];
      if (std::ranges::any_of(states, [&](State s) { return observation.likelihoods[s] != 1; })) {
        restrict_copy({{observation.variable}, observation.likelihoods, false});
      }
    }
    drop_barren();
    emit();
    return std::move(problem_);
  }

 private:
  struct Note {
    bool pinned = false;  // asked for, or varying
    bool barren = false;
    int cut = -1;  // its place among the varying, if it is always observed
    int own_table = -1;
    std::uint32_t uses = 0;
  };

  /// The factors of the ancestors of what is asked, observed or constrained (Shachter 1986). The
  /// rest sum to 1.
  std::vector<const Factor*> relevant_factors(const Evidence& evidence) {
    std::vector<VariableId> starts;
    starts.reserve(network_.size());
    for (VariableId id = 0; id < network_.size(); ++id) {
      if (notes_[id].pinned || network_.conditional(id) == nullptr) starts.push_back(id);
    }
    for (const Observation& observation : evidence) starts.push_back(observation.variable);
    for (const Factor& factor : network_.factors()) {
      if (!factor.conditional)
        starts.insert(starts.end(), factor.scope.begin(), factor.scope.end());
    }
    relevant_ = ancestry(network_, std::move(starts));
    std::vector<const Factor*> factors;
    factors.reserve(network_.factors().size());
    for (const Factor& factor : network_.factors()) {
      if (factor.scope.empty()) {
        problem_.constant *= factor.values[0];
      } else if (relevant_[factor.scope.back()]) {
        factors.push_back(&factor);
      }
    }
    return factors;
  }

  void restrict(const Factor& factor) {
    if (domains_.restricts(factor)) {
      restrict_copy(factor);
    } else {
      add_table(factor, factor.scope, factor.values.data());
    }
  }

  void restrict_copy(const Factor& factor) {
    std::size_t size = 1;
    for (const VariableId variable : factor.scope) size *= domains_[variable].size();
    std::vector<double> values(size);
    double* to = values.data();
    const auto last = domains_[factor.scope.back()];
    domains_.for_each_row(factor, [&](const double* row) {
      for (const State state : last) *to++ = row[state];
      return true;
    });
    // An axis that no longer matters is context-specific independence: an OR with a true input.
    scope_.clear();
    std::size_t stride = 1;
    for (std::size_t i = factor.scope.size(); i-- > 0;) {
      const std::size_t states = domains_[factor.scope[i]].size();
      const bool own = factor.conditional && i + 1 == factor.scope.size();
      if (states == 1 || (!own && drop_if_idle(values, states, stride))) continue;
      scope_.push_back(factor.scope[i]);
      stride *= states;
    }
    std::ranges::reverse(scope_);
    if (scope_.empty()) {
      problem_.constant *= values[0];
    } else {
      add_table(factor, scope_, problem_.storage.emplace_back(std::move(values)).data());
    }
  }

  void add_table(const Factor& source, std::span<const VariableId> scope, const double* values) {
    if (source.conditional && scope.back() == source.scope.back()) {
      notes_[scope.back()].own_table = static_cast<int>(tables_.size());
    }
    for (const VariableId variable : scope) ++notes_[variable].uses;
    scopes_.add(scope);
    tables_.push_back(values);
  }

  /// Idle axes leave more variables that nothing depends on.
  void drop_barren() {
    std::vector<VariableId> open;
    const auto consider = [&](VariableId variable) {
      const Note& note = notes_[variable];
      if (note.uses == 1 && note.own_table >= 0 && !note.pinned && domains_.whole(variable)) {
        open.push_back(variable);
      }
    };
    for (VariableId variable = 0; variable < network_.size(); ++variable) consider(variable);
    while (!open.empty()) {
      Note& note = notes_[open.back()];
      open.pop_back();
      note.barren = true;
      tables_[note.own_table] = nullptr;
      for (const VariableId variable : scopes_[note.own_table]) {
        --notes_[variable].uses;
        consider(variable);
      }
    }
  }

  /// An observed variable gets a new axis in each table, so that it links none of them.
  Axis axis(VariableId variable) {
    const int cut = notes_[variable].cut;
    Axis& known = problem_.axis_of[variable];
    if (known != kNoAxis && cut < 0) return known;
    known = static_cast<Axis>(problem_.shape.sizes.size());
    problem_.shape.sizes.push_back(static_cast<std::uint32_t>(domains_[variable].size()));
    problem_.states.add(domains_[variable]);
    if (cut >= 0) problem_.lanes.push_back({static_cast<std::size_t>(cut), known});
    return known;
  }

  void emit_table(std::span<const VariableId> scope, const double* values) {
    for (const VariableId variable : scope) problem_.shape.scopes.push(axis(variable));
    problem_.shape.scopes.close();
    problem_.values.push_back(values);
  }

  void emit() {
    Shape& shape = problem_.shape;
    shape.scopes.reserve(tables_.size(), scopes_.items());
    shape.sizes.reserve(tables_.size());
    problem_.states.reserve(tables_.size(), 3 * tables_.size());
    problem_.values.reserve(tables_.size());
    for (std::size_t table = 0; table < tables_.size(); ++table) {
      if (tables_[table] != nullptr) emit_table(scopes_[table], tables_[table]);
    }
    for (VariableId variable = 0; variable < network_.size(); ++variable) {
      const Note& note = notes_[variable];
      if (!relevant_[variable] || note.barren || note.uses != 0) continue;
      // In no table, each of its states weighs 1.
      if (const std::size_t size = domains_[variable].size(); size > 1) {
        emit_table({&variable, 1}, problem_.storage.emplace_back(size, 1.0).data());
      } else if (note.pinned) {
        axis(variable);
      }
    }
    for (std::size_t i = 0; i < varying_.size(); ++i) {
      if (!varying_[i].always_observed) problem_.lanes.push_back({i, axis(varying_[i].variable)});
    }
    shape.first_laned = shape.scopes.size();
    for (const Problem::Lane& lane : problem_.lanes) {
      if (shape.sizes[lane.axis] > 1) shape.scopes.push(lane.axis);
      shape.scopes.close();
    }
  }

  const Network& network_;
  std::span<const Varying> varying_;
  Domains domains_;
  std::vector<Note> notes_;
  std::vector<bool> relevant_;
  Lists<VariableId> scopes_;
  std::vector<const double*> tables_;
  std::vector<VariableId> scope_;
  Problem problem_;
};

}  // namespace

std::vector<Axis> Problem::open_axes(std::span<const VariableId> variables) const {
  std::vector<Axis> axes;
  for (const VariableId variable : variables) {
    if (shape.sizes[axis_of[variable]] > 1) axes.push_back(axis_of[variable]);
  }
  return axes;
}

Problem reduce_network(const Network& network, const Evidence& evidence,
                       std::span<const Scope> wanted, std::span<const Varying> varying) {
  return Reduction(network, wanted, varying).run(evidence);
}

}  // namespace abduce::inference
