#include "report/json.hpp"

#include <array>

#include "report/answer/sections.hpp"
#include "report/names.hpp"

namespace abduce::report {
namespace {

/// In the order of `ProofStep::Kind`.
constexpr std::array kStepKinds = {"rule", "fact", "assumption", "negation", "repeated"};

template <class T>
void field_if_set(JsonWriter& json, std::string_view name, const std::optional<T>& value) {
  if (value) json.field(name, *value);
}

void field_if_set(JsonWriter& json, std::string_view name, const std::optional<Range>& range) {
  if (range) json.key(name).begin_array().value(range->low).value(range->high).end_array();
}

void write(JsonWriter& json, const Hypothesis& h, bool estimated) {
  json.field("name", h.name).field("prior", h.prior).field("posterior", h.posterior);
  if (estimated) json.field("error", h.error).field("prior_error", h.prior_error);
  field_if_set(json, "bayes_factor_range", h.bayes_factor_range);
  field_if_set(json, "rank_range", h.rank_range);
  json.field("bayes_factor", h.bayes_factor).field("likelihood", h.likelihood);
  json.field("overlap", h.overlap).field("product", h.product);
  json.field("short_name", h.short_name).field("variable", h.variable).field("normal", h.normal);
  if (h.mechanism) json.field("mechanism", true);
  if (h.findings.empty()) return;
  json.objects("findings", h.findings, [&](const FindingWeight& finding) {
    json.field("finding", finding.finding).field("weight", finding.weight);
  });
}

void write(JsonWriter& json, const Answer& answer, const Pair& pair) {
  json.field("a", answer.hypotheses[pair.a].name).field("b", answer.hypotheses[pair.b].name);
  json.field("joint", pair.after[0]).field("prior_joint", pair.before[0]);
  json.field("degree", pair.degree).field("log_degree", pair.log_degree);
  json.field("direct", pair.direct).field("indirect", pair.indirect);
  if (answer.estimated) {
    json.field("error", pair.error).field("prior_error", pair.prior_error);
    json.field("degree_error", pair.degree_error).field("log_degree_error", pair.log_degree_error);
    json.field("direct_error", pair.direct_error);
  }
  for (const bool after : {false, true}) {
    json.key(after ? "table" : "prior_table").begin_array();
    for (const double cell : after ? pair.after : pair.before) json.value(cell);
    json.end_array();
  }
}

void write(JsonWriter& json, Method method, const Explanation& e) {
  if (method == Method::minimal) {
    json.field("assumptions", e.claims).field("matter_of_course", e.matter_of_course);
    json.field("consilient", e.consilient);
    field_if_set(json, "mean_course", e.mean_course);
  } else {
    json.key("assignment").begin_object();
    for (const auto& [variable, state] : e.assignment) json.field(variable, state);
    json.end_object().field("claims", e.claims);
    if (!e.presumed.empty()) json.field("presumed", e.presumed);
  }
  json.field("log_joint", e.log_joint).field("posterior", e.posterior);
  if (e.error > 0) json.field("error", e.error);
  json.field("bayes_factor", e.bayes_factor);
  field_if_set(json, "score", e.score);
  field_if_set(json, "standard_error", e.standard_error);
  if (e.proof.empty()) return;
  json.objects("proof", e.proof, [&](const ProofStep& step) {
    json.field("depth", step.depth).field("atom", step.atom);
    json.field("kind", kStepKinds.at(static_cast<std::size_t>(step.kind)));
    if (step.line > 0) json.field("line", step.line);
    if (!step.rule.empty()) json.field("rule", step.rule);
  });
}

void write(JsonWriter& json, const Ranking& ranking) {
  json.field("method", name_of(ranking.method));
  json.objects("explanations", ranking.explanations,
               [&](const Explanation& e) { write(json, ranking.method, e); });
  field_if_set(json, "coverage", ranking.coverage);
  field_if_set(json, "bound", ranking.bound);
  if (ranking.bound) {
    constexpr const char* kNames[] = {"posterior", "log_joint", "bayes_factor", "probability",
                                      "size"};
    json.field("bound_on", kNames[static_cast<std::size_t>(ranking.bound_on)]);
  }
  if (!ranking.score_name.empty()) json.field("score_name", ranking.score_name);
  if (ranking.samples > 0) json.field("samples", ranking.samples);
  if (!ranking.refusal.empty()) json.field("refusal", ranking.refusal);
  if (ranking.tree.empty()) return;
  json.objects("tree", ranking.tree, [&](const Branch& branch) {
    json.field("depth", branch.depth).field("name", branch.name);
    json.field("posterior", branch.posterior);
    field_if_set(json, "score", branch.score);
  });
}

void write(JsonWriter& json, const Test& test) {
  json.field("variable", test.variable).field("bits", test.bits);
  if (test.bits_error > 0) json.field("bits_error", test.bits_error);
  json.field("cost", test.cost).field("bits_per_cost", test.bits_per_cost);
  json.objects("outcomes", test.outcomes, [&](const Outcome& outcome) {
    json.field("state", outcome.state).field("probability", outcome.probability);
    json.field("posteriors", outcome.posteriors).field("leader", outcome.leader);
    if (test.bits_error > 0)
      json.field("error", outcome.error).field("posterior_error", outcome.posterior_error);
    if (!outcome.newcomer) return;
    write(json.key("newcomer").begin_object(), Method::map, *outcome.newcomer);
    json.end_object();
  });
}

/// What only `explain` finds.
void write_extras(JsonWriter& json, const Answer& answer) {
  json.objects("other_pairs", answer.other_pairs,
               [&](const Pair& pair) { write(json, answer, pair); });
  json.objects("differentials", answer.differentials, [&](const Differential& differential) {
    json.key("hypotheses").begin_array();
    for (const std::size_t i : differential.members) json.value(answer.hypotheses[i].name);
    json.end_array().field("prior", differential.prior).field("posterior", differential.posterior);
    if (answer.estimated)
      json.field("error", differential.error).field("prior_error", differential.prior_error);
  });
  json.objects("pathways", answer.pathways, [&](const Pathway& pathway) {
    json.field("cause", pathway.cause)
        .objects("steps", pathway.steps, [&](const Pathway::Step& step) {
          json.field("name", step.name).field("posterior", step.posterior);
        });
    json.field("finding", pathway.finding);
  });
  json.key("conflict");
  if (const auto& conflict = answer.conflict) {
    json.begin_object().field("finding", conflict->finding).field("prior", conflict->prior);
    json.field("given_the_rest", conflict->given_the_rest).field("p_value", conflict->p_value);
    json.field("false_alarms", Conflict::kFalseAlarms).end_object();
  } else {
    json.null();
  }
  json.objects("simplifications", answer.simplifications, [&](const Simplification& s) {
    json.field("treated_as", s.treated_as).field("a", s.a).field("b", s.b);
    json.field("right", s.right).field("chosen", s.chosen);
  });
  if (answer.comparison.empty()) return;
  json.objects("methods", answer.comparison,
               [&](const Ranking& ranking) { write(json.field("exact", ranking.exact), ranking); });
}

}  // namespace

void write_answer(JsonWriter& json, const Answer& answer) {
  const bool explains = answer.kind == Answer::Kind::explain;
  json.begin_object().field("exact", answer.exact).field("log_evidence", answer.log_evidence);
  if (answer.estimated)
    json.field("estimated", true).field("log_evidence_error", answer.log_evidence_error);
  json.field("normalised", answer.normalised).field("model", answer.model);
  json.field("evidence", answer.evidence).field("interventions", answer.interventions);
  json.field("rank", name_of(answer.rank)).field("hypotheses_chosen", answer.hypotheses_chosen);
  json.objects("hypotheses", answer.hypotheses,
               [&](const Hypothesis& h) { write(json, h, !answer.exact); });
  if (explains || answer.kind == Answer::Kind::compete) {
    json.objects("pairs", answer.pairs, [&](const Pair& pair) { write(json, answer, pair); });
  }
  if (explains || answer.kind == Answer::Kind::next) {
    write(json, answer.ranking);
    json.objects("tests", answer.tests, [&](const Test& test) { write(json, test); });
  }
  if (explains) write_extras(json, answer);
  if (!answer.titles.empty()) {
    json.key("titles").begin_object();
    for (const auto& [name, title] : answer.titles) json.field(name, title);
    json.end_object();
  }
  json.field("notes", answer.notes).end_object();
}

std::string answer_json(const Answer& answer) {
  JsonWriter json;
  write_answer(json, answer);
  return json.finish();
}

}  // namespace abduce::report
