#include <map>
#include <utility>

#include "report/answer/sections.hpp"

namespace abduce::report {

Answer with_titles(Answer answer) {
  const std::map<std::string, std::string> titles = std::exchange(answer.titles, {});
  const auto retitle = [&](auto&... names) {
    for (std::string* name : {&names...}) {
      if (const auto found = titles.find(*name); found != titles.end()) *name = found->second;
    }
  };
  const auto retitle_claims = [&](Explanation& explanation) {
    for (std::string& claim : explanation.claims) retitle(claim);
    for (std::string& state : explanation.presumed) retitle(state);
    for (auto& [variable, state] : explanation.assignment) retitle(variable);
  };
  const auto retitle_ranking = [&](Ranking& ranking) {
    for (Explanation& explanation : ranking.explanations) retitle_claims(explanation);
    for (Branch& branch : ranking.tree) retitle(branch.name);
  };
  for (std::string& finding : answer.evidence) retitle(finding);
  for (std::string& setting : answer.interventions) retitle(setting);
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

}  // namespace abduce::report
