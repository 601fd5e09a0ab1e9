#include "report/titles.hpp"

#include <map>
#include <string>
#include <utility>

namespace abduce::report {
namespace {

/// Puts each name's title in its place.
struct Retitler {
  void operator()(auto&... names) const { (replace(names), ...); }
  void replace(std::string& name) const {
    if (const auto found = titles.find(name); found != titles.end()) name = found->second;
  }
  void replace(std::vector<std::string>& names) const {
    for (std::string& name : names) replace(name);
  }

  std::map<std::string, std::string> titles;
};

}  // namespace

Answer with_titles(Answer answer) {
  const Retitler retitle{std::exchange(answer.titles, {})};
  const auto retitle_claims = [&](Explanation& explanation) {
    retitle(explanation.claims, explanation.presumed);
    for (auto& [variable, state] : explanation.assignment) retitle(variable);
  };
  const auto retitle_ranking = [&](Ranking& ranking) {
    for (Explanation& explanation : ranking.explanations) retitle_claims(explanation);
    for (Branch& branch : ranking.tree) retitle(branch.name);
  };
  retitle(answer.evidence, answer.interventions);
  for (Hypothesis& h : answer.hypotheses) {
    retitle(h.name, h.short_name, h.variable);
    for (FindingWeight& weight : h.findings) retitle(weight.finding);
  }
  retitle_ranking(answer.ranking);
  for (Ranking& ranking : answer.comparison) retitle_ranking(ranking);
  for (Test& test : answer.tests) {
    retitle(test.variable);
    for (Outcome& outcome : test.outcomes) {
      if (outcome.newcomer) retitle_claims(*outcome.newcomer);
    }
  }
  for (Pathway& pathway : answer.pathways) {
    retitle(pathway.cause, pathway.finding);
    for (Pathway::Step& step : pathway.steps) retitle(step.name);
  }
  if (answer.conflict) retitle(answer.conflict->finding);
  for (Simplification& s : answer.simplifications) retitle(s.a, s.b, s.right, s.chosen);
  return answer;
}

Sensitivity with_titles(Sensitivity result) {
  const Retitler retitle{std::exchange(result.titles, {})};
  retitle(result.evidence, result.interventions, result.hypothesis, result.rival);
  for (Sensitivity::Row& row : result.rows) {
    retitle(row.variable);
    for (auto& [parent, state] : row.given) retitle(parent);
  }
  for (Sensitivity::Parameter& parameter : result.parameters) retitle(parameter.flips_to);
  for (Sensitivity::FindingEffect& effect : result.findings) {
    retitle(effect.finding, effect.missing.leader);
    if (effect.wrong) retitle(effect.wrong->leader);
  }
  return result;
}

WhatIf with_titles(WhatIf result) {
  const Retitler retitle{std::exchange(result.titles, {})};
  retitle(result.evidence, result.interventions, result.symptoms);
  for (WhatIf::Hypothesis& each : result.hypotheses) retitle(each.label);
  for (WhatIf::Repair& repair : result.repairs) retitle(repair.variables);
  if (result.pair) retitle(result.pair->variables);
  return result;
}

}  // namespace abduce::report
