#include "report/csv.hpp"

#include <span>

#include "report/answer/sections.hpp"
#include "report/names.hpp"

namespace abduce::report {
namespace {

std::string hypotheses_csv(const Answer& answer) {
  std::string csv = "name,prior,posterior,bayes_factor,likelihood,overlap,product\n";
  for (const Hypothesis& h : answer.hypotheses) {
    csv += csv_line({csv_field(h.name), csv_number(h.prior), csv_number(h.posterior),
                     csv_number(h.bayes_factor), csv_number(h.likelihood), csv_number(h.overlap),
                     csv_number(h.product)});
  }
  return csv;
}

std::string pairs_csv(const Answer& answer) {
  std::string csv = "a,b,joint,prior_joint,degree,log_degree,direct,indirect\n";
  for (const Pair& pair : answer.pairs) {
    csv += csv_line(
        {csv_field(answer.hypotheses[pair.a].name), csv_field(answer.hypotheses[pair.b].name),
         csv_number(pair.after[0]), csv_number(pair.before[0]), csv_number(pair.degree),
         csv_number(pair.log_degree), csv_number(pair.direct), csv_number(pair.indirect)});
  }
  return csv;
}

std::string tests_csv(const Answer& answer) {
  std::string csv = "variable,bits,cost,bits_per_cost\n";
  for (const Test& test : answer.tests) {
    csv += csv_line({csv_field(test.variable), csv_number(test.bits), csv_number(test.cost),
                     csv_number(test.bits_per_cost)});
  }
  return csv;
}

std::string explanations_csv(std::span<const Ranking> rankings) {
  std::string csv = "method,explanation,posterior,bayes_factor,log_joint,score,mean_course,exact\n";
  for (const Ranking& ranking : rankings) {
    for (const Explanation& e : ranking.explanations) {
      csv += csv_line(
          {name_of(ranking.method), csv_field(describe(e, ranking.method, e.claims.size())),
           csv_number(e.posterior), csv_number(e.bayes_factor), csv_number(e.log_joint),
           csv_number(e.score), csv_number(e.mean_course), ranking.exact ? "true" : "false"});
    }
  }
  return csv;
}

}  // namespace

std::string to_csv(const Answer& answer) {
  if (answer.kind == Answer::Kind::query) return hypotheses_csv(answer);
  if (answer.kind == Answer::Kind::compete) return pairs_csv(answer);
  if (answer.kind == Answer::Kind::next) return tests_csv(answer);
  if (!answer.comparison.empty()) return explanations_csv(answer.comparison);
  return explanations_csv({&answer.ranking, 1});
}

}  // namespace abduce::report
