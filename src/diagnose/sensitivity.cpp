#include "diagnose/sensitivity.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <tuple>
#include <utility>

#include "abduce/error.hpp"
#include "base/spelling.hpp"
#include "base/text.hpp"
#include "diagnose/shared_parameter.hpp"

namespace abduce::diagnose {
namespace {

using explain::DiagnosticProblem;

/// The products that the rivals may take, and the findings too, unless the user gives a time limit:
/// about half a minute. Past that the less probable rivals, or the later findings, are left out.
constexpr double kMostOptionalWork = 3e10;

bool affordable(const Budget& budget, double work) {
  return budget.time_limit() ? !budget.expired() : work <= kMostOptionalWork;
}

void find_flips(Parameters& parameters, const Contender& rival, const std::string& name,
                Sensitivity& result) {
  const Parameters::Slopes slopes = parameters.slopes(rival.literal);
  std::size_t next = 0;
  parameters.for_each([&](const Parameters::Entry& entry) {
    const std::optional<double> root = parameters.level_at(entry, rival, slopes);
    Sensitivity::Parameter& parameter = result.parameters[next++];
    if (!root || entry.shared() ||
        (parameter.flips_at &&
         std::abs(*parameter.flips_at - entry.value) <= std::abs(*root - entry.value))) {
      return;
    }
    parameter.flips_at = root;
    parameter.flips_to = name;
  });
}

/// The first of `ranked` leads.
void examine_parameters(const DiagnosticProblem& problem,
                        const std::vector<ClauseParameters>& clauses,
                        std::span<const Contender> ranked, Sensitivity& result) {
  Parameters parameters(problem, clauses, ranked, /*zeros_move=*/true);
  parameters.weigh_leader();
  parameters.for_each([&](const Parameters::Entry& entry) {
    if (parameters.starts_row(entry)) result.rows.push_back(parameters.row_of(entry));
    result.parameters.emplace_back(parameters.describe(entry, result.rows.size() - 1)).even_at =
        parameters.even_at(entry);
  });
  const Budget for_rivals = problem.budget.portion(0.5);
  for (std::size_t rank = 1; rank < ranked.size(); ++rank) {
    if (rank > 1 && !affordable(for_rivals, parameters.work() * static_cast<double>(rank))) {
      result.exact = false;
      result.notes.push_back(fmt::format(
          "The {} least probable hypotheses were not weighed as rivals; a longer {} takes more.",
          ranked.size() - rank, spelled("--time-limit")));
      break;
    }
    problem.budget.report(static_cast<double>(rank) / static_cast<double>(ranked.size() + 1),
                          "weighing the rivals");
    find_flips(parameters, ranked[rank], problem.network().label(ranked[rank].literal), result);
  }
  std::optional<SharedParameters> shared;
  std::size_t next = 0;
  parameters.for_each([&](const Parameters::Entry& entry) {
    Sensitivity::Parameter& parameter = result.parameters[next++];
    if (!entry.shared()) return;
    if (!shared) shared.emplace(problem);
    shared->examine(entry.table->clause->choices, entry.position, ranked[0].literal,
                    /*slight=*/false, parameter);
  });
}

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

}  // namespace

Sensitivity heading(const DiagnosticProblem& problem, std::span<const Contender> ranked) {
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

Sensitivity sensitivity(const DiagnosticProblem& problem,
                        const std::vector<ClauseParameters>& clauses, bool brief) {
  const std::vector<Contender> ranked = contenders(problem, problem.after);
  if (ranked.empty()) {
    throw UsageError(
        fmt::format("there is no hypothesis to examine; give findings, or name one with {}",
                    spelled("--hypothesis")));
  }
  Sensitivity result = heading(problem, ranked);
  examine_parameters(problem, clauses, ranked, result);
  sort_by_swing(result.parameters);
  if (!brief) examine_findings(problem, ranked[0].literal, result);
  return result;
}

}  // namespace abduce::diagnose
