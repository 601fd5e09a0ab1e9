#include "explain/pathways.hpp"

#include <algorithm>
#include <optional>

#include "model/ancestors.hpp"

namespace abduce::explain {
namespace {

using inference::Tables;

/// A cause must make a step or a finding this many times as probable as it is without the cause.
constexpr double kLeastLift = 1.2;

/// What lies between a cause and the findings.
class Between {
 public:
  /// `order` has the findings and their ancestors, each after its parents.
  Between(const DiagnosticProblem& problem, std::span<const VariableId> order, Literal cause)
      : problem_(problem),
        network_(problem.network()),
        cause_(cause),
        observed_(network_.size()),
        variables_(order.begin(), order.end()) {
    for (const Observation& finding : problem.evidence) observed_[finding.variable] = true;
    keep_ways_through([](VariableId) { return true; });
  }

  /// Its steps have no posteriors yet.
  [[nodiscard]] std::optional<Way> best_way() && {
    if (!has_mechanism()) return {};
    const Observation holds = network_.observe(cause_);
    const Tables supposed = marginals(problem_.evidence, holds);
    if (supposed.total.is_zero()) return {};
    // By id: the likeliest state if the cause holds, and its probability.
    std::vector<std::pair<State, double>> likeliest(network_.size());
    for (std::size_t i = 0; i < variables_.size(); ++i) {
      const auto top = std::max_element(supposed[i].begin(), supposed[i].end());
      likeliest[variables_[i]] = {top - supposed[i].begin(), (*top / supposed.total).value()};
    }
    // Most variables stay normal, and the sums without findings are the dearer ones.
    keep_ways_through(
        [&](VariableId id) { return likeliest[id].first != problem_.normal_states[id]; });
    if (!has_mechanism()) return {};
    Observation fails = holds;
    for (double& likelihood : fails.likelihoods) likelihood = 1 - likelihood;
    const Tables with = marginals({}, holds), without = marginals({}, fails);
    if (without.total.is_zero()) return {};
    const auto lift = [&](std::size_t i, const Observation& seen) {
      Weight a, b;
      for (std::size_t s = 0; s < seen.likelihoods.size(); ++s) {
        a += with[i][s] * seen.likelihoods[s];
        b += without[i][s] * seen.likelihoods[s];
      }
      return (a / with.total).value() / ((b / without.total).value() + 1e-300);
    };

    // By id: the most probable way to each variable so far, and its probability.
    std::vector<std::pair<double, Way>> best(network_.size());
    best[cause_.variable] = {1, {cause_}};
    std::optional<Way> found;
    double greatest = kLeastLift;
    for (std::size_t i = 0; i < variables_.size(); ++i) {
      const VariableId id = variables_[i];
      const VariableId from =
          std::ranges::max(network_.parents(id), {}, [&](VariableId p) { return best[p].first; });
      if (best[from].first == 0) continue;
      if (observed_[id]) {
        const auto finding = std::ranges::find(problem_.evidence, id, &Observation::variable);
        if (best[from].second.steps.empty() || lift(i, *finding) <= greatest) continue;
        greatest = lift(i, *finding);
        found = best[from].second;
        found->finding = finding - problem_.evidence.begin();
      } else if (!is_step(id)) {
        best[id] = best[from];
      } else if (const Literal step{id, likeliest[id].first};
                 lift(i, network_.observe(step)) >= kLeastLift) {
        best[id] = best[from];
        best[id].first *= likeliest[id].second;
        best[id].second.steps.emplace_back(step, 0);
      }
    }
    return found;
  }

 private:
  [[nodiscard]] bool is_step(VariableId id) const {
    return !observed_[id] && network_.variable(id).kind != Variable::Kind::auxiliary;
  }
  [[nodiscard]] bool has_mechanism() const {
    return std::ranges::any_of(variables_, [&](VariableId id) { return is_step(id); });
  }

  /// Keeps the variables on some way from the cause to a finding whose every step is `open`.
  template <class Open>
  void keep_ways_through(Open open) {
    std::vector<bool> passes(network_.size());
    passes[cause_.variable] = true;
    std::vector<VariableId> reached;
    for (const VariableId id : variables_) {
      if (std::ranges::none_of(network_.parents(id), [&](VariableId p) { return passes[p]; }) ||
          (is_step(id) && !open(id))) {
        continue;
      }
      reached.push_back(id);
      passes[id] = !observed_[id];
    }
    std::vector<bool> leads_on = observed_;
    for (std::size_t i = reached.size(); i-- > 0;) {
      if (!leads_on[reached[i]]) continue;
      for (const VariableId parent : network_.parents(reached[i])) leads_on[parent] = true;
    }
    std::erase_if(reached, [&](VariableId id) { return !leads_on[id]; });
    variables_ = std::move(reached);
  }

  [[nodiscard]] Tables marginals(Evidence evidence, const Observation& more) const {
    evidence.push_back(more);
    return problem_.engine->tables(evidence, inference::singletons(variables_), problem_.budget);
  }

  const DiagnosticProblem& problem_;
  const Network& network_;
  Literal cause_;
  std::vector<bool> observed_;
  /// Each after its parents.
  std::vector<VariableId> variables_;
};

void add_posteriors(const DiagnosticProblem& problem, std::vector<Way>& ways) {
  std::vector<inference::Scope> scopes;
  for (const Way& way : ways) {
    for (const auto& step : way.steps) scopes.push_back({step.first.variable});
  }
  if (scopes.empty()) return;
  const Tables tables = problem.engine->tables(problem.evidence, scopes, problem.budget);
  std::size_t scope = 0;
  for (Way& way : ways) {
    for (auto& [step, posterior] : way.steps)
      posterior = (tables[scope++][step.state] / tables.total).value();
  }
}

}  // namespace

std::vector<Way> find_ways(const DiagnosticProblem& problem, std::span<const Literal> causes) {
  const std::vector<VariableId> order =
      causes_first(problem.network(), variables_of(problem.evidence));
  std::vector<Way> ways;
  for (const Literal cause : causes) {
    if (auto way = Between(problem, order, cause).best_way()) ways.push_back(std::move(*way));
  }
  // A cause that lies on the way from another has been shown already.
  const std::vector<Way> all = ways;
  std::erase_if(ways, [&](const Way& way) {
    return std::ranges::any_of(all, [&](const Way& other) {
      return std::ranges::count(other.steps, way.cause, &std::pair<Literal, double>::first) > 0;
    });
  });
  add_posteriors(problem, ways);
  return ways;
}

}  // namespace abduce::explain
