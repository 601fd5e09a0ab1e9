#include "abduce/fit.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "base/spelling.hpp"
#include "base/text.hpp"
#include "report/document.hpp"
#include "report/fit.hpp"
#include "report/names.hpp"
#include "report/numbers.hpp"

namespace abduce::report {
namespace {

using FitNode = FitReport::Node;

/// Weights and blanks make some counts fractional.
std::string case_count(double cases) {
  const bool whole = cases >= 10 || std::abs(cases - std::round(cases)) < 0.05;
  return whole ? grouped(static_cast<std::size_t>(std::round(cases))) : decimals(cases, 1);
}

std::size_t arcs_in(const FitReport& report) {
  std::size_t arcs = 0;
  for (const FitNode& node : report.variables) arcs += node.parents.size();
  return arcs;
}

void add_fit_headline(const FitReport& report, Document& document) {
  const std::string cases =
      fmt::format("{} {}", case_count(report.cases), report.cases == 1 ? "case" : "cases");
  const std::string size = fmt::format("{} and {}", counted(report.variables.size(), "variable"),
                                       counted(arcs_in(report), "arc"));
  Text text;
  if (report.kind == FitReport::Kind::program) {
    text = "Learned " +
           strong(counted(report.probabilities.size(), "probability", "probabilities")) + " from " +
           cases + ".";
  } else if (report.kind == FitReport::Kind::numbers) {
    text = Text("Learned the numbers of ") + strong(size) + " from " + cases + ".";
  } else {
    text = Text("Learned a network of ") + strong(size) + " from " + cases + ".";
  }
  if (report.scores.size() == 1) {
    const TargetScore& score = report.scores[0];
    text += Text(" In cases held out, it names the right " + score.target + " ") +
            strong(percent(score.accuracy)) + " of the time; always naming the commonest gets " +
            percent(score.baseline_accuracy) + ".";
  }
  document.add(Callout{text});
  if (!report.finished) {
    document.add(Callout{"Fitting was cut short, so this is the best model so far.", true});
  }
  if (!report.giveaways.empty()) {
    const bool one = report.giveaways.size() == 1;
    document.add(Callout{
        fmt::format(
            "{} {} the target away. If {} only known after the diagnosis, leave {} out with {}.",
            listed(report.giveaways), one ? "gives" : "give", one ? "it is" : "they are",
            one ? "it" : "them", spelled("--ignore")),
        true});
  }
  for (const TargetScore& score : report.scores) {
    if (score.log_loss < 0.98 * score.baseline_log_loss) continue;
    document.add(
        Callout{fmt::format("The other columns tell next to nothing of {}.", score.target), true});
  }
}

void add_fit_outcomes(const TargetScore& score, bool show_all, Document& document) {
  constexpr std::size_t kShown = 8;
  std::vector<TargetScore::Outcome> outcomes = score.outcomes;
  std::ranges::stable_sort(outcomes, std::greater(), &TargetScore::Outcome::cases);
  const std::size_t more = show_all || outcomes.size() <= kShown + 1 ? 0 : outcomes.size() - kShown;
  outcomes.resize(outcomes.size() - more);
  Table table{{text_column(score.target), number_column("Cases"), number_column("Found"),
               bar_column(), number_column("Right when named")}};
  for (const auto& [state, cases, found, precision] : outcomes) {
    table.add({Text(state) + (state == score.normal ? muted(" (normal)") : Text()),
               case_count(cases), found ? percent(found) : "", Bar{found.value_or(0)},
               precision ? Text(percent(precision)) : muted("never named")});
  }
  document.add(std::move(table));
  if (more > 0) document.paragraph(muted(fmt::format("{} shows {} more.", spelled("--all"), more)));
}

void add_fit_calibration(const FitReport& report, Document& document) {
  LineChart chart{.x_label = "Probability of the first diagnosis (%)",
                  .y_label = "Was right (%)",
                  .y_range = {{0, 100}}};
  Table table{{text_column("Target"), number_column("Probability"), number_column("Cases"),
               number_column("Mean"), number_column("Were right"), bar_column()}};
  for (const TargetScore& score : report.scores) {
    chart.series.push_back({score.target});
    for (const TargetScore::Bin& bin : score.calibration) {
      table.add({report.scores.size() > 1 ? score.target : "",
                 fmt::format("{:.0f}-{:.0f}%", 100 * bin.low, 100 * bin.high),
                 case_count(bin.cases), percent(bin.mean_posterior), percent(bin.share_true),
                 Bar{bin.share_true, bin.mean_posterior}});
      if (bin.cases >= FitReport::kFewCases)
        chart.series.back().points.emplace_back(100 * bin.mean_posterior, 100 * bin.share_true);
    }
  }
  chart.series.push_back({"Perfect", {{0, 0}, {100, 100}}, true});
  document.heading("Calibration", "of first diagnoses given 70%, about 70% should be right",
                   Show::detail);
  document.add(std::move(table), Show::detail);
  document.add(std::move(chart), Show::page_only);
}

void add_fit_scores(const FitReport& report, bool show_all, Document& document) {
  document.heading("In cases held out",
                   report.folds == 1 ? "a fifth of them"
                                     : fmt::format("{}-fold cross-validation", report.folds));
  Table table{{text_column("Target"), number_column("Accuracy"), number_column("Baseline"),
               number_column("Balanced"), number_column("Log loss"), number_column("Baseline"),
               number_column("Calibration")}};
  std::vector<std::string> without_normal;
  for (const TargetScore& score : report.scores) {
    table.add({score.target, strong(percent(score.accuracy)),
               muted(percent(score.baseline_accuracy)), percent(score.balanced_accuracy),
               strong(decimals(score.log_loss, 3)), muted(decimals(score.baseline_log_loss, 3)),
               "±" + decimals(100 * score.calibration_error, 1) + "%"});
    if (!score.normal) without_normal.push_back(score.target);
  }
  document.add(std::move(table));
  document.define("Baseline", "The same without looking at the other columns.");
  document.define("Balanced", "The accuracy if all outcomes were equally common.");
  document.define("Log loss",
                  "The mean of -ln P(the true outcome); 0 is perfect, and less is better.");
  document.define(
      "Calibration",
      "The mean gap between the first diagnosis's probability and how often it was right.");
  for (const TargetScore& score : report.scores) {
    if (show_all || report.scores.size() == 1) add_fit_outcomes(score, show_all, document);
  }
  if (!without_normal.empty()) {
    document.paragraph(
        muted(fmt::format("Every value of {} counts as a fault; {} names one that is not.",
                          listed(without_normal), spelled("--normal"))));
  }
  add_fit_calibration(report, document);
}

void add_fit_columns(const FitReport& report, bool show_all, Document& document) {
  constexpr std::size_t kShown = 6;
  std::vector<const FitNode*> nodes;
  for (const FitNode& node : report.variables) {
    if (node.importance) nodes.push_back(&node);
  }
  if (nodes.empty()) return;
  std::ranges::stable_sort(nodes, std::greater(), &FitNode::importance);
  const std::size_t more = show_all || nodes.size() <= kShown + 1 ? 0 : nodes.size() - kShown;
  nodes.resize(nodes.size() - more);
  Table table{
      {text_column("Column"), number_column("Share"), bar_column(), number_column("States")}};
  for (const FitNode* node : nodes)
    table.add({node->name, rough_percent(node->importance), Bar{*node->importance},
               grouped(node->states.size())});
  document.heading("Columns that matter", "their shares in what is learned");
  document.add(std::move(table));
  if (more > 0) document.paragraph(muted(fmt::format("{} shows {} more.", spelled("--all"), more)));
}

void add_fit_drawing(const FitReport& report, Document& document) {
  constexpr std::size_t kMostDrawn = 150;
  // A classifier's targets point at every column, and the columns that matter are few.
  const bool classifier = std::ranges::any_of(
      report.variables, [](const FitNode& node) { return node.importance.has_value(); });
  std::vector<const FitNode*> nodes;
  nodes.reserve(report.variables.size());
  for (const FitNode& node : report.variables) nodes.push_back(&node);
  std::ranges::stable_sort(nodes, std::greater(), [](const FitNode* node) {
    return node->target ? 2 : node->importance.value_or(0);
  });
  nodes.resize(std::min(nodes.size(), classifier ? 16 : kMostDrawn));
  Graph graph;
  std::map<std::string_view, std::size_t> places;
  for (const FitNode* node : nodes) {
    places[node->name] = graph.nodes.size();
    graph.nodes.push_back({node->name,
                           node->target   ? Graph::Kind::likely
                           : node->hidden ? Graph::Kind::cause
                                          : Graph::Kind::plain,
                           node->hidden ? "hidden" : counted(node->states.size(), "state"),
                           node->importance});
  }
  for (std::size_t child = 0; child < nodes.size(); ++child) {
    for (const std::string& name : nodes[child]->parents) {
      if (const auto parent = places.find(name); parent != places.end()) {
        graph.arcs.push_back({parent->second, child, nodes[parent->second]->target});
      }
    }
  }
  document.heading(
      "The network",
      nodes.size() < report.variables.size()
          ? fmt::format("{} of its {} variables", nodes.size(), report.variables.size())
          : "",
      Show::page_only);
  document.add(std::move(graph), Show::page_only);
}

void add_fit_arcs(const FitReport& report, bool show_all, Document& document) {
  constexpr std::size_t kShown = 12;
  const bool searched = report.kind == FitReport::Kind::structure;
  Table table{
      {text_column("Variable"), text_column("Depends on"), text_column("States", Show::detail)}};
  std::size_t more = 0;
  for (const FitNode& node : report.variables) {
    if (!show_all && node.parents.empty()) continue;
    if (!show_all && table.rows.size() == kShown) {
      ++more;
    } else {
      table.add({node.name, fmt::format("{}", fmt::join(node.parents, ", ")),
                 fmt::format("{}", fmt::join(node.states, "; "))});
    }
  }
  if (table.rows.empty()) return;
  const Show show = searched ? Show::always : Show::detail;
  document.heading("Arcs",
                   report.kind == FitReport::Kind::numbers
                       ? ""
                       : "an arc shows a dependence, and not which is the cause",
                   show);
  document.add(std::move(table), show);
  if (more > 0)
    document.paragraph(muted(fmt::format("{} shows {} more.", spelled("--all"), more)), show);
}

void add_fit_thin_rows(const FitReport& report, bool show_all, Document& document) {
  if (report.thin_rows == 0) return;
  const std::string summary = fmt::format(
      "{} of the tables' {} rows {} on fewer than {} cases", grouped(report.thin_rows),
      grouped(report.table_rows), report.thin_rows == 1 ? "rests" : "rest", FitReport::kFewCases);
  Table table{{text_column("Variable"), text_column("Given"), number_column("Cases")}};
  for (const auto& [variable, given, cases] : report.thinnest) {
    if (show_all || table.rows.size() < 5)
      table.add({variable, fmt::format("{}", fmt::join(given, ", ")), case_count(cases)});
  }
  // A classifier's rows are not counted one by one, so no single one is of much interest.
  if (report.kind == FitReport::Kind::diagnosis) {
    document.paragraph(muted(summary + ", and borrow from like rows."));
    Document folded;
    folded.add(std::move(table));
    return document.fold("Some rows that rest on few cases", std::move(folded));
  }
  document.heading("Few cases", summary);
  document.add(std::move(table));
}

void add_fit_probabilities(const FitReport& report, Document& document) {
  Table table{{number_column("Line"), text_column("Head"), number_column("Probability"),
               bar_column(), number_column("Cases"), text_column("")}};
  for (const auto& [head, line, value, cases] : report.probabilities) {
    const char* remark = cases < 1e-9                          ? "not learned"
                         : cases < FitReport::kFewCases - 1e-9 ? "few cases"
                                                               : "";
    table.add({std::to_string(line), code(head), number(value), Bar{value}, case_count(cases),
               warning(remark)});
  }
  document.add(std::move(table));
  document.define(
      "Cases",
      "The examples that show whether it holds, or what those that only hint at it are worth.");
}

void add_fit_facts(const FitReport& report, Document& document) {
  Facts facts;
  if (report.log_loss) {
    facts.rows.emplace_back("Log loss", strong(decimals(report.log_loss, 3)) + " a case, against " +
                                            decimals(report.baseline_log_loss, 3) +
                                            " with no arcs");
  }
  if (report.log_likelihood) {
    facts.rows.emplace_back(
        "Log likelihood",
        Text(decimals(report.log_likelihood, 3)) +
            (report.iterations > 1 ? muted(fmt::format(" after {} steps of EM", report.iterations))
                                   : Text()));
  }
  std::vector<std::string> hidden, left_out;
  for (const FitNode& node : report.variables) {
    if (node.hidden) hidden.push_back(node.name);
  }
  for (const auto& [column, reason] : report.left_out)
    left_out.push_back(fmt::format("{} ({})", column, reason));
  if (!hidden.empty()) facts.rows.emplace_back("Hidden", listed(hidden));
  if (!left_out.empty()) facts.rows.emplace_back("Left out", listed(left_out));
  if (!facts.rows.empty()) document.add(std::move(facts));
  if (report.log_loss) {
    document.define("Log loss",
                    "The mean of -ln P(case), with each case left out of the tables in turn. The "
                    "arcs were chosen on all cases.");
  }
}

}  // namespace
}  // namespace abduce::report

std::string abduce::render(const FitReport& fitted, const RenderOptions& options) {
  if (options.format == OutputFormat::json) return report::fit_json(fitted);
  const bool show_all = options.show_all || options.format == OutputFormat::html;
  report::Document document("Fitted model", report::file_name(fitted.table));
  report::add_fit_headline(fitted, document);
  report::add_fit_facts(fitted, document);
  if (!fitted.scores.empty()) report::add_fit_scores(fitted, show_all, document);
  if (fitted.kind == FitReport::Kind::program) {
    report::add_fit_probabilities(fitted, document);
  } else {
    report::add_fit_columns(fitted, show_all, document);
    report::add_fit_drawing(fitted, document);
    report::add_fit_arcs(fitted, show_all, document);
    report::add_fit_thin_rows(fitted, show_all, document);
  }
  for (const std::string& note : fitted.notes) document.add(report::Callout{note, true});
  return report::render(document, options);
}
