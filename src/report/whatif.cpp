#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <span>
#include <utility>

#include "base/spelling.hpp"
#include "base/text.hpp"
#include "report/csv.hpp"
#include "report/json.hpp"
#include "report/names.hpp"
#include "report/numbers.hpp"
#include "report/sensitivity.hpp"
#include "report/titles.hpp"

namespace abduce {
namespace report {
namespace {

using Repair = WhatIf::Repair;

/// An estimate shows no digit that its error does not support.
std::string chance_text(double chance, std::optional<double> error) {
  if (!error) return percent(chance);
  const int places = *error < 0.005 ? 1 : 0;
  const double unit = places == 1 ? 0.1 : 1;
  return fmt::format("{:.{}f}\u00A0±\u00A0{:.{}f}%", 100 * chance, places,
                     std::ceil(100 * *error / unit) * unit, places);
}

void mention_more(Document& document, std::size_t left, std::string_view noun) {
  if (left == 0) return;
  document.paragraph(muted(fmt::format("… and {}: see {}", counted(left, noun), spelled("--all"))));
}

void add_counterfactuals(Document& document, const WhatIf& result, const RenderOptions& options) {
  const Text had = "Had " + strong(listed(result.interventions)) + " held, ";
  if (result.hypotheses.empty()) {
    document.add(Callout{
        had + fmt::format("nothing observed would have changed. Ask about something else with {}.",
                          spelled("--hypothesis"))});
    return;
  }
  std::vector<const WhatIf::Hypothesis*> rows;
  rows.reserve(result.hypotheses.size());
  for (const auto& each : result.hypotheses) rows.push_back(&each);
  std::ranges::stable_sort(rows, std::greater{}, [](const WhatIf::Hypothesis* each) {
    return static_cast<float>(std::abs(each->counterfactual - each->posterior));
  });
  const WhatIf::Hypothesis& first = *rows[0];
  const std::string chance = chance_text(first.counterfactual, first.error);
  document.add(
      Callout{had + strong(first.label) +
              (first.posterior > 1 - 1e-12
                   ? fmt::format(" would still have held with probability {}.", chance)
                   : fmt::format(" would have had probability {}, against {} as things are.",
                                 chance, percent(first.posterior)))});
  if (rows.size() == 1) return;
  const std::size_t shown =
      std::min(rows.size(), appears(Show::detail, options) ? rows.size() : 12);
  Table table{
      {text_column(""), number_column("As it is"), number_column("Would be"), bar_column()}};
  for (const auto* each : std::span(rows).first(shown)) {
    table.add({each->label, percent(each->posterior),
               chance_text(each->counterfactual, each->error),
               Bar{each->counterfactual, each->posterior}});
  }
  document.heading("What would have been", "the greatest change first");
  document.add(std::move(table));
  mention_more(document, rows.size() - shown, "more state");
}

Text repair_worth(const Repair& repair) {
  return strong(listed(repair.variables)) + " would cure it with probability " +
         chance_text(repair.cures, repair.error) +
         (repair.cost ? fmt::format(", at a cost of {:g}.", *repair.cost) : ".");
}

void add_advice(Document& document, const WhatIf& result) {
  const Repair& first = result.repairs[0];
  const Repair& surest = *std::ranges::max_element(result.repairs, {}, &Repair::cures);
  if (surest.cures == 0) {
    document.add(Callout{result.exact
                             ? "No single repair would cure all of that."
                             : "No single repair cured all of that in any simulated case."});
  } else {
    document.add(Callout{(first.cost ? "The best for its cost: repairing " : "Repairing ") +
                         repair_worth(first)});
    if (surest.cures > first.cures) document.paragraph("Repairing " + repair_worth(surest));
  }
  if (result.pair) document.paragraph("The best pair: repairing " + repair_worth(*result.pair));
  const Repair& most = *std::ranges::max_element(result.repairs, {}, &Repair::relieves);
  if (most.relieves > 0.0 && (&most != &surest || surest.cures == 0)) {
    document.paragraph(
        "Repairing " + strong(most.variables[0]) +
        fmt::format(" would help most: it would clear {} of the {} symptoms, on average.",
                    number(most.relieves), result.symptoms.size()));
  }
}

void add_repairs(Document& document, const WhatIf& result, const RenderOptions& options) {
  if (result.repairs.empty()) {
    document.add(
        Callout{fmt::format("There is nothing to cure: no abnormal finding descends from a fault. "
                            "{} names the faults, and {} the normal states.",
                            spelled("--hypothesis"), spelled("--normal"))});
    return;
  }
  if (result.symptoms != result.evidence) {
    document.paragraph("To cure: " + listed(result.symptoms, "and",
                                            options.show_all ? result.symptoms.size() : 8));
  }
  add_advice(document, result);
  const std::size_t count = result.repairs.size();
  const std::size_t shown = std::min(count, appears(Show::detail, options) ? count : 8);
  Table table{{text_column("Fault"), text_column("Made"), number_column("At fault"),
               number_column("Cures"), bar_column(), number_column("Clears"), number_column("Cost"),
               number_column("Cures per cost")}};
  for (const Repair& each : std::span(result.repairs).first(shown)) {
    table.add({each.variables[0], each.states[0], percent(each.posterior),
               chance_text(each.cures, each.error), Bar{each.cures},
               each.relieves ? decimals(each.relieves, 2) : "",
               each.cost ? fmt::format("{:g}", *each.cost) : "",
               each.cures_per_cost ? number(each.cures_per_cost) : ""});
  }
  document.heading(
      "Repairs", result.repairs[0].cost ? "the most cure for its cost first" : "the surest first");
  document.add(std::move(table));
  mention_more(document, count - shown, "more fault");
  if (result.repairs[0].relieves)
    document.define("Clears", "How many of the symptoms it would make normal, on average.");
  document.define("At fault",
                  "The probability, given the findings, that it is not in its normal state.");
  document.define("Cures",
                  "The probability that, had it been normal, every abnormal finding that descends "
                  "from a fault would have been normal too.");
}

std::string whatif_json(const WhatIf& result) {
  JsonWriter json;
  json.begin_object().field("model", result.model).field("evidence", result.evidence);
  json.field("interventions", result.interventions);
  json.objects("hypotheses", result.hypotheses, [&](const WhatIf::Hypothesis& each) {
    json.field("label", each.label).field("variable", each.variable).field("state", each.state);
    json.field("posterior", each.posterior).field("counterfactual", each.counterfactual);
    if (each.error) json.field("error", each.error);
  });
  const auto figures = [&](const Repair& each) {
    json.field("posterior", each.posterior).field("cures", each.cures);
    if (each.error) json.field("error", each.error);
    json.field("cost", each.cost).field("cures_per_cost", each.cures_per_cost);
  };
  json.field("symptoms", result.symptoms)
      .objects("repairs", result.repairs, [&](const Repair& each) {
        json.field("variable", each.variables[0])
            .field("state", each.states[0])
            .field("relieves", each.relieves);
        figures(each);
      });
  json.key("pair");
  if (result.pair) {
    json.begin_object()
        .field("variables", result.pair->variables)
        .field("states", result.pair->states);
    figures(*result.pair);
    json.end_object();
  } else {
    json.null();
  }
  return json.field("exact", result.exact).field("notes", result.notes).end_object().finish();
}

std::string whatif_csv(const WhatIf& result) {
  if (!result.interventions.empty()) {
    std::string csv = "label,variable,state,posterior,counterfactual,error\n";
    for (const WhatIf::Hypothesis& each : result.hypotheses) {
      csv += csv_line({csv_field(each.label), csv_field(each.variable), csv_field(each.state),
                       csv_number(each.posterior), csv_number(each.counterfactual),
                       csv_number(each.error)});
    }
    return csv;
  }
  std::string csv = "variable,state,posterior,cures,error,cost,cures_per_cost,relieves\n";
  const auto add = [&](const Repair& each) {
    csv += csv_line({csv_field(listed(each.variables)), csv_field(listed(each.states)),
                     csv_number(each.posterior), csv_number(each.cures), csv_number(each.error),
                     csv_number(each.cost), csv_number(each.cures_per_cost),
                     csv_number(each.relieves)});
  };
  std::ranges::for_each(result.repairs, add);
  if (result.pair) add(*result.pair);
  return csv;
}

}  // namespace
}  // namespace report

std::string render(const WhatIf& result, const RenderOptions& options) {
  if (options.format == OutputFormat::json) return report::whatif_json(result);
  if (options.format == OutputFormat::csv) return report::whatif_csv(result);
  if (!result.titles.empty()) return render(report::with_titles(result), options);
  const bool repairs = result.interventions.empty();
  report::Document document(repairs ? "What to repair" : "What would have been",
                            report::file_name(result.model));
  document.paragraph(report::given_text(result.evidence, options));
  repairs ? report::add_repairs(document, result, options)
          : report::add_counterfactuals(document, result, options);
  bool first = true;
  for (const std::string& note : result.notes) {
    document.add(report::Callout{note, true, !std::exchange(first, false)});
  }
  return report::render(document, options);
}

}  // namespace abduce
