// One-way sensitivity analysis (Kjærulff and van der Gaag 2000). The weight of a hypothesis with
// the findings is linear in each number x of the model, and so is that of the findings alone. Their
// slopes, which one pass back gives for all numbers at once, therefore tell the posterior at any x.

#include "diagnose/sensitivity.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <tuple>
#include <utility>

#include "abduce/error.hpp"
#include "base/spelling.hpp"
#include "base/text.hpp"
#include "diagnose/links.hpp"
#include "diagnose/rows.hpp"
#include "diagnose/shared_parameter.hpp"
#include "inference/derivatives.hpp"

namespace abduce::diagnose {
namespace {

using explain::DiagnosticProblem;
using Kind = Sensitivity::Row::Kind;

/// The products that the rivals may take, and the findings too, unless the user gives a time limit:
/// about half a minute. Past that the less probable rivals, or the later findings, are left out.
constexpr double kMostOptionalWork = 3e10;
/// Posteriors this close are level.
constexpr double kLevel = 1e-12;

bool affordable(const Budget& budget, double work) {
  return budget.time_limit() ? !budget.expired() : work <= kMostOptionalWork;
}

class ParameterAnalysis {
 public:
  ParameterAnalysis(const DiagnosticProblem& problem, const std::vector<ClauseParameters>& clauses,
                    Sensitivity& result)
      : problem_(problem), linked_(problem.network()), result_(result) {
    const Network& original = problem.network();
    for (const ClauseParameters& clause : clauses) list_clause(clause);
    if (original.markov) {
      for (const Factor& factor : network().factors())
        list(factor, Kind::potential, factor.scope.back());
    } else if (!original.from_program) {
      for (VariableId id = 0; id < original.size(); ++id) {
        if (original.variable(id).kind == Variable::Kind::auxiliary || original.noisy_max(id) ||
            std::ranges::count(problem.settings, id, &Literal::variable) > 0) {
          continue;
        }
        list(*network().conditional(id), Kind::table, id);
      }
      for (const auto [child, outcome] : linked_.links) {
        const Factor& factor = *network().conditional(outcome);
        list(factor, factor.scope.size() == 1 ? Kind::leak : Kind::link, child);
      }
    }
  }

  /// The first of `ranked` leads. With `slight`, it does nothing unless that is cheap.
  void run(std::span<const Contender> ranked, bool slight) {
    std::vector<bool> free(network().factors().size());
    for (const Table& table : tables_) {
      for (const std::size_t factor : table.factors) free[factor] = true;
    }
    std::vector<VariableId> asked;
    for (const Contender& each : ranked) {
      if (std::ranges::count(asked, each.literal.variable) == 0)
        asked.push_back(each.literal.variable);
    }
    inference::Derivatives derivatives(network(), free, problem_.evidence, asked, problem_.budget);
    const auto passes = static_cast<double>(ranked.size() + 1);
    if (slight && derivatives.work() * passes > explain::kMostExtraWork) return;
    total_slopes_ = slopes(derivatives, std::nullopt);
    leader_slopes_ = slopes(derivatives, ranked[0].literal);
    leader_ = ranked[0].posterior;
    for (std::size_t i = 0; i < result_.parameters.size(); ++i) describe_effect(i);
    const Budget for_rivals = problem_.budget.portion(0.5);
    for (std::size_t rank = 1; rank < ranked.size(); ++rank) {
      if (rank > 1 && !affordable(for_rivals, derivatives.work() * static_cast<double>(rank))) {
        result_.exact = false;
        result_.notes.push_back(fmt::format(
            "The {} least probable hypotheses were not weighed as rivals; a longer {} takes more.",
            ranked.size() - rank, spelled("--time-limit")));
        break;
      }
      problem_.budget.report(static_cast<double>(rank) / passes, "weighing the rivals");
      find_flips(ranked[rank], slopes(derivatives, ranked[rank].literal));
    }
    examine_shared(ranked[0].literal, slight);
  }

 private:
  /// Factors that all hold the same numbers.
  struct Table {
    std::vector<std::size_t> factors;
    /// Where its parameters start, and how many entries of each row come before the first.
    std::size_t first_parameter = 0;
    std::size_t unlisted = 0;
  };

  [[nodiscard]] const Network& network() const { return linked_.network; }
  [[nodiscard]] std::size_t position(const Factor& factor) const {
    return &factor - network().factors().data();
  }

  void list(const Factor& factor, Kind kind, VariableId child) {
    tables_.push_back({{position(factor)}, result_.parameters.size()});
    const Variable& variable = network().variable(child);
    const std::size_t states = variable.states.size();
    for (std::size_t first = 0; first < factor.values.size(); first += states) {
      Sensitivity::Row row{kind, variable.name};
      row.given.resize(factor.scope.size() - 1);
      for (std::size_t i = row.given.size(), rest = first / states; i-- > 0;) {
        const Variable& parent = network().variable(factor.scope[i]);
        row.given[i] = {parent.name, parent.states[rest % parent.states.size()]};
        rest /= parent.states.size();
      }
      for (std::size_t state = 0; state < states; ++state) {
        result_.parameters.push_back(
            {result_.rows.size(), variable.states[state], factor.values[first + state]});
      }
      result_.rows.push_back(std::move(row));
    }
  }

  void list_clause(const ClauseParameters& clause) {
    Table table{{}, result_.parameters.size(), 1};
    for (const VariableId id : clause.choices) {
      table.factors.push_back(position(*network().conditional(id)));
    }
    if (table.factors.empty()) return;
    const std::vector<double>& values = network().factors()[table.factors[0]].values;
    for (std::size_t head = 0; head < clause.heads.size(); ++head) {
      result_.parameters.push_back({result_.rows.size(), clause.heads[head], values[head + 1]});
    }
    result_.rows.push_back(clause.row);
    tables_.push_back(std::move(table));
  }

  /// By parameter: that of the weight of `state` with the findings, as a share of the findings'.
  std::vector<double> slopes(inference::Derivatives& derivatives,
                             std::optional<Literal> state) const {
    const std::vector<double> partial = derivatives.of(state);
    std::vector<double> found(result_.parameters.size());
    std::vector<double> sums;
    for (const Table& table : tables_) {
      const Factor& factor = network().factors()[table.factors[0]];
      const std::size_t states = network().states(factor.scope.back());
      sums.assign(factor.values.size(), 0);
      for (const std::size_t use : table.factors) {
        const auto own = std::span(partial).subspan(derivatives.start(use), sums.size());
        if (network().markov) std::ranges::copy(own, sums.begin());
        for (std::size_t at = 0; !network().markov && at < sums.size(); at += states) {
          add_slopes(std::span(factor.values).subspan(at, states), own.subspan(at, states),
                     std::span(sums).subspan(at, states));
        }
      }
      std::ranges::copy(std::span(sums).subspan(table.unlisted), &found[table.first_parameter]);
    }
    return found;
  }

  /// The value of parameter `i` at which a margin with this slope is used up, if it can take that
  /// value and the leader is still possible there.
  [[nodiscard]] std::optional<double> crossing(std::size_t i, double margin, double slope) const {
    const double value = result_.parameters[i].value;
    if (std::abs(margin) <= kLevel * leader_)
      return slope == 0 ? std::nullopt : std::optional(value);
    const double most = network().markov ? std::numeric_limits<double>::max() : 1;
    const double root = value - margin / slope;
    const double bounded = std::clamp(root, 0.0, most);
    const bool possible = leader_ + leader_slopes_[i] * (bounded - value) > 1e-10 * leader_;
    if (!possible || !(std::abs(root - bounded) <= kLevel * value)) return std::nullopt;
    return bounded;
  }

  /// Zero where only rounding sets two slopes apart.
  static double difference(double one, double other) {
    return std::abs(one - other) <= 1e-13 * std::abs(one) ? 0 : one - other;
  }

  void describe_effect(std::size_t i) {
    Sensitivity::Parameter& parameter = result_.parameters[i];
    parameter.derivative = difference(leader_slopes_[i], leader_ * total_slopes_[i]);
    const auto posterior_with = [&](double factor) {
      const double value = parameter.value;
      const double step =
          (network().markov ? value * factor : with_odds_times(value, factor)) - value;
      return std::clamp(leader_ + parameter.derivative * step / (1 + total_slopes_[i] * step), 0.0,
                        1.0);
    };
    parameter.halved = posterior_with(0.5);
    parameter.doubled = posterior_with(2);
    parameter.even_at =
        crossing(i, 2 * leader_ - 1, difference(2 * leader_slopes_[i], total_slopes_[i]));
  }

  void find_flips(const Contender& rival, const std::vector<double>& rival_slopes) {
    const std::string name = network().label(rival.literal);
    for (std::size_t i = 0; i < rival_slopes.size(); ++i) {
      Sensitivity::Parameter& parameter = result_.parameters[i];
      const std::optional<double> root =
          crossing(i, leader_ - rival.posterior, difference(leader_slopes_[i], rival_slopes[i]));
      if (!root || (parameter.flips_at && std::abs(*parameter.flips_at - parameter.value) <=
                                              std::abs(*root - parameter.value))) {
        continue;
      }
      parameter.flips_at = root;
      parameter.flips_to = name;
    }
  }

  void examine_shared(Literal leader, bool slight) {
    std::optional<SharedParameters> shared;
    for (const Table& table : tables_) {
      if (table.factors.size() == 1) continue;
      if (!shared) shared.emplace(problem_);
      std::vector<VariableId> choices;
      choices.reserve(table.factors.size());
      for (const std::size_t use : table.factors)
        choices.push_back(network().factors()[use].scope[0]);
      for (std::size_t entry = 1; entry < network().states(choices[0]); ++entry) {
        Sensitivity::Parameter& parameter = result_.parameters[table.first_parameter + entry - 1];
        parameter.flips_at.reset();
        parameter.flips_to.clear();
        shared->examine(choices, entry, leader, slight, parameter);
      }
    }
  }

  const DiagnosticProblem& problem_;
  LinkedNetwork linked_;
  Sensitivity& result_;
  std::vector<Table> tables_;
  double leader_ = 0;
  std::vector<double> total_slopes_;
  std::vector<double> leader_slopes_;
};

std::optional<Sensitivity::Lead> lead_given(const DiagnosticProblem& problem,
                                            const Evidence& evidence, Literal leader) {
  const inference::Tables tables =
      problem.engine->tables(evidence, inference::singletons(problem.variables), problem.budget);
  if (tables.total.is_zero()) return std::nullopt;
  const std::vector<Contender> ranked = contenders(problem, tables);
  const double posterior = std::ranges::find(ranked, leader, &Contender::literal)->posterior;
  const bool keeps_lead = posterior >= ranked[0].posterior * (1 - kLevel);
  return Sensitivity::Lead{problem.network().label(keeps_lead ? leader : ranked[0].literal),
                           ranked[0].posterior, posterior};
}

void examine_findings(const DiagnosticProblem& problem, Literal leader, Sensitivity& result) {
  if (problem.evidence.empty()) return;
  const Budget budget = problem.budget.portion(0.8);
  const double work =
      problem.engine->cost(problem.evidence, inference::singletons(problem.variables), budget).work;
  for (std::size_t i = 0; i < problem.evidence.size(); ++i) {
    if (!affordable(budget, 2 * work * static_cast<double>(i))) {
      result.exact = false;
      result.notes.push_back(
          fmt::format("The last {} left unexamined; a longer {} takes more.",
                      counted(problem.evidence.size() - i, "finding was", "findings were"),
                      spelled("--time-limit")));
      return;
    }
    Evidence changed = problem.evidence;
    for (double& likelihood : changed[i].likelihoods) likelihood = likelihood == 0 ? 1 : 0;
    Sensitivity::FindingEffect effect{problem.findings[i]};
    if (std::ranges::count(changed[i].likelihoods, 1.0) > 0) {
      effect.wrong = lead_given(problem, changed, leader);
    }
    changed.erase(changed.begin() + static_cast<std::ptrdiff_t>(i));
    effect.missing = lead_given(problem, changed, leader).value_or(Sensitivity::Lead());
    result.findings.push_back(std::move(effect));
  }
}

Sensitivity opening(const DiagnosticProblem& problem, std::span<const Contender> ranked) {
  Sensitivity result{.evidence = problem.findings,
                     .interventions = problem.interventions,
                     .hypothesis = problem.network().label(ranked[0].literal),
                     .posterior = ranked[0].posterior,
                     .notes = problem.network().notes};
  if (ranked.size() > 1) {
    result.rival = problem.network().label(ranked[1].literal);
    result.rival_posterior = ranked[1].posterior;
  }
  return result;
}

void sort_by_swing(std::vector<Sensitivity::Parameter>& parameters) {
  // Rounded, so that the two entries of a row, which mirror each other, keep a steady order.
  std::vector<std::tuple<float, float, std::size_t>> order;
  order.reserve(parameters.size());
  for (const Sensitivity::Parameter& each : parameters) {
    order.emplace_back(-std::abs(each.doubled - each.halved), -std::abs(each.derivative),
                       order.size());
  }
  std::ranges::sort(order);
  std::vector<Sensitivity::Parameter> sorted;
  sorted.reserve(parameters.size());
  for (const auto& each : order) sorted.push_back(std::move(parameters[std::get<2>(each)]));
  parameters = std::move(sorted);
}

/// Whether the two together are more probable than the leader without the other. Both are then the
/// answer, and their order is no call.
bool holds_with(const DiagnosticProblem& problem, const Contender& leader, const Contender& other) {
  Evidence both = problem.evidence;
  for (const Literal each : {leader.literal, other.literal})
    both.push_back(problem.network().observe(each));
  return 2 * (problem.engine->total(both, problem.budget) / problem.after.total).value() >
         leader.posterior;
}

}  // namespace

std::vector<Contender> contenders(const DiagnosticProblem& problem,
                                  const inference::Tables& tables) {
  std::vector<std::size_t> scope_of(problem.network().size());
  for (std::size_t i = 0; i < problem.variables.size(); ++i) scope_of[problem.variables[i]] = i;
  std::vector<Contender> ranked;
  for (std::size_t i = 0; i < problem.hypotheses.size(); ++i) {
    if (problem.listed_only[i]) continue;
    const Literal literal = problem.hypotheses[i];
    const Weight weight = tables[scope_of[literal.variable]][literal.state];
    ranked.push_back({literal, std::min((weight / tables.total).value(), 1.0)});
  }
  std::ranges::stable_sort(ranked, std::greater{}, &Contender::posterior);
  return ranked;
}

Sensitivity sensitivity(const DiagnosticProblem& problem,
                        const std::vector<ClauseParameters>& clauses, bool brief) {
  const std::vector<Contender> ranked = contenders(problem, problem.after);
  if (ranked.empty()) {
    throw UsageError(
        fmt::format("there is no hypothesis to examine; give findings, or name one with {}",
                    spelled("--hypothesis")));
  }
  Sensitivity result = opening(problem, ranked);
  ParameterAnalysis(problem, clauses, result).run(ranked, false);
  sort_by_swing(result.parameters);
  if (!brief) examine_findings(problem, ranked[0].literal, result);
  return result;
}

bool may_be_fragile(const DiagnosticProblem& problem) {
  if (problem.variables.empty() || problem.evidence.empty() || problem.after.total.is_zero() ||
      !problem.after.exact) {
    return false;
  }
  const std::vector<Contender> ranked = contenders(problem, problem.after);
  if (ranked.empty()) return false;
  // A tie is plain to see in the answer itself.
  const auto close = [](double one, double other) {
    return one < kSlightChange * other && other < kSlightChange * one &&
           std::abs(one - other) > kLevel;
  };
  const double leader = ranked[0].posterior;
  return close(leader, 1 - leader) || (ranked.size() > 1 && close(leader, ranked[1].posterior));
}

std::optional<Sensitivity> fragility(const DiagnosticProblem& problem,
                                     const std::vector<ClauseParameters>& clauses) {
  if (!may_be_fragile(problem) || problem.engine->cost(problem.evidence, {}, problem.budget).work >
                                      explain::kMostExtraWork / 10) {
    return std::nullopt;
  }
  std::vector<Contender> ranked = contenders(problem, problem.after);
  const double leader = ranked[0].posterior;
  std::erase_if(ranked,
                [&](const Contender& each) { return kSlightChange * each.posterior < leader; });
  const auto is_ally = [&](const Contender& each) { return holds_with(problem, ranked[0], each); };
  ranked.erase(std::remove_if(ranked.begin() + 1, ranked.end(), is_ally), ranked.end());
  Sensitivity result = opening(problem, ranked);
  ParameterAnalysis(problem, clauses, result).run(ranked, true);
  bool fragile = false;
  for (Sensitivity::Parameter& parameter : result.parameters) {
    for (std::optional<double>* target : {&parameter.flips_at, &parameter.even_at}) {
      const double change = *target ? result.distance(parameter, **target) : 0;
      if (change == 0 || change > std::log(kSlightChange)) target->reset();
      fragile = fragile || target->has_value();
    }
  }
  return fragile ? std::optional(std::move(result)) : std::nullopt;
}

}  // namespace abduce::diagnose
