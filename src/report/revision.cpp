#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "abduce/revise.hpp"
#include "base/text.hpp"
#include "report/appraisal.hpp"
#include "report/names.hpp"
#include "report/numbers.hpp"

namespace abduce {
namespace report {
namespace {

/// A longer run of hits is shown as one line.
constexpr std::size_t kHitsShown = 10;
constexpr std::size_t kClausesShown = 4;

std::string name(Action action) { return std::string(kActionNames.at(static_cast<int>(action))); }
std::string name(Situation situation) {
  return std::string(kSituationNames.at(static_cast<int>(situation)));
}

void write_change(JsonWriter& json, const Change& change) {
  json.field("removed", change.removed).field("added", change.added);
  json.field("matter_of_course", change.matter_of_course).key("appraisal").begin_object();
  write_figures(json, change.appraisal);
  json.end_object();
}

void write_step(JsonWriter& json, const RevisionStep& step) {
  json.field("number", step.number).field("observation", step.observation);
  json.field("positive", step.positive).field("theory", step.theory);
  json.field("situation", name(step.situation)).field("action", name(step.action));
  json.field("mean_course", step.mean_course);
  if (step.change) write_change(json, *step.change);
  json.objects("runners_up", step.runners_up, [&](const Change& change) {
    write_change(json.field("action", name(change.action)), change);
  });
  json.field("notes", step.notes);
}

void write_outcome(JsonWriter& json, const Revision& revision) {
  json.field("exact", revision.exact).field("left_out", revision.left_out);
  json.objects("theories", revision.theories, [&](const RevisedTheory& theory) {
    write_appraisal(json, theory.appraisal);
    json.field("removed", theory.removed).field("added", theory.added);
    json.field("program", theory.program);
  });
}

Code diff(const std::vector<std::string>& removed, const std::vector<std::string>& added) {
  Code code;
  for (const std::string& clause : removed) code.lines.push_back({clause, Code::Change::removed});
  for (const std::string& clause : added) code.lines.push_back({clause, Code::Change::added});
  return code;
}

/// A row for each clause of each runner-up.
Table choices(const RevisionStep& step, bool whole) {
  Table table{{text_column(""), text_column("Action"), number_column("Mean course"),
               number_column("Length"), number_column("Exceptions"), text_column("Change")}};
  const auto add = [&](Text rank, const Change& change, Text what) {
    table.add({std::move(rank), name(change.action), mean_course_text(change.appraisal),
               grouped(change.appraisal.length), exceptions_text(change.appraisal),
               std::move(what)});
  };
  add(strong("taken"), *step.change, muted("as above"));
  for (std::size_t index = 0; index < step.runners_up.size(); ++index) {
    const Change& change = step.runners_up[index];
    std::vector<Text> lines;
    lines.reserve(change.removed.size() + change.added.size());
    for (const std::string& clause : change.removed) lines.push_back(code("- " + clause));
    for (const std::string& clause : change.added) lines.push_back(code("+ " + clause));
    if (!whole && lines.size() > kClausesShown + 1) {
      const std::size_t hidden = lines.size() - kClausesShown;
      lines.erase(lines.begin() + 1, lines.begin() + static_cast<std::ptrdiff_t>(hidden));
      lines.front() = muted(fmt::format("{} more changes, and", hidden));
    }
    add(fmt::format("runner-up {}", index + 1), change, lines.empty() ? Text() : lines.front());
    for (std::size_t line = 1; line < lines.size(); ++line)
      table.add({"", "", "", "", "", lines[line]});
  }
  return table;
}

Text response(const RevisionStep& step) {
  switch (step.action) {
    case Action::none:
      return step.situation == Situation::hit ? Text() : ", " + bad("not met");
    case Action::extension:
      return ", met by an " + strong("extension");
    case Action::revision:
      return ", met by a " + strong("revision");
    case Action::patch:
      return ", met by a " + warning("patch");
    case Action::rejection:
      return ", " + warning("rejected");
  }
  return {};
}

Text course_aside(const RevisionStep& step) {
  return step.mean_course ? "mean course " + decimals(step.mean_course, 3) : "";
}

Text headline(const RevisionStep& step, bool named) {
  const Text situation = step.situation == Situation::hit       ? "a " + good("hit")
                         : step.situation == Situation::novelty ? "a " + strong("novelty")
                                                                : "an " + bad("anomaly");
  return fmt::format("{}. {}", step.number, step.positive ? "" : "not ") + code(step.observation) +
         " is " + situation + (named ? " for " + step.theory : "") + response(step);
}

bool is_plain_hit(const RevisionStep& step) {
  return step.situation == Situation::hit && step.notes.empty();
}

void add_steps(Document& document, std::span<const RevisionStep> steps,
               const RenderOptions& options) {
  const bool named = std::ranges::any_of(
      steps, [&](const RevisionStep& step) { return step.theory != steps.front().theory; });
  for (auto step = steps.begin(); step != steps.end();) {
    const auto hits_end = std::find_if_not(step, steps.end(), is_plain_hit);
    if (!options.show_all && hits_end != step && hits_end[-1].number >= step->number + kHitsShown) {
      const RevisionStep& last = hits_end[-1];
      document.heading(
          fmt::format("{} to {} are ", grouped(step->number), grouped(last.number)) + good("hits"),
          named ? Text() : course_aside(last));
      step = hits_end;
      continue;
    }
    document.heading(headline(*step, named), course_aside(*step));
    if (step->change) document.add(diff(step->change->removed, step->change->added));
    if (!step->runners_up.empty()) document.add(choices(*step, options.show_all));
    if (!step->notes.empty()) document.add(List{{step->notes.begin(), step->notes.end()}});
    ++step;
  }
}

void add_outcome(Document& document, const Revision& revision, const RenderOptions& options) {
  if (revision.left_out > 0) {
    document.add(Callout{fmt::format("The run was stopped with {} still to take.",
                                     counted(revision.left_out, "observation")),
                         true});
  }
  const bool rivals = revision.theories.size() > 1;
  if (rivals) {
    std::vector<TheoryAppraisal> appraisals;
    appraisals.reserve(revision.theories.size());
    for (const RevisedTheory& theory : revision.theories) appraisals.push_back(theory.appraisal);
    std::vector<std::size_t> order(appraisals.size());
    std::iota(order.begin(), order.end(), 0);
    document.heading("Rival theories", fmt::format("the consistent ones first, then by {}",
                                                   criterion_name(revision.criterion)));
    document.add(comparison(appraisals, order));
  }
  for (const RevisedTheory& theory : revision.theories) {
    const bool changed = !theory.removed.empty() || !theory.added.empty();
    document.heading(theory.appraisal.file, changed ? "as it now stands" : "unchanged");
    add_review(document, theory.appraisal, options, {}, Show::detail);
    if (!changed) continue;
    document.add(Heading{"All changes", {}, 2}, Show::detail);
    document.add(diff(theory.removed, theory.added), Show::detail);
  }
  document.define("Hit, novelty, anomaly",
                  "An observation that the theory gets right, a positive one that it does not "
                  "prove, and one that contradicts it.");
  document.define("Extension, revision, patch",
                  "Assuming facts from which the observation follows, changing the rules, and "
                  "stating or excluding the one case.");
  define_appraisal_terms(document);
}

}  // namespace
}  // namespace report

std::string render(const Revision& revision, const RenderOptions& options) {
  if (options.format == OutputFormat::json) {
    report::JsonWriter json;
    json.begin_object().objects("steps", revision.steps,
                                [&](const RevisionStep& step) { report::write_step(json, step); });
    report::write_outcome(json, revision);
    return json.end_object().finish();
  }
  report::Document document("Revision of " +
                            report::file_name(revision.theories.front().appraisal.file));
  report::add_steps(document, revision.steps, options);
  report::add_outcome(document, revision, options);
  return report::render(document, options);
}

std::string render(const std::vector<RevisionStep>& steps, const RenderOptions& options) {
  if (options.format == OutputFormat::json) {
    std::string lines;
    report::JsonWriter json;
    for (const RevisionStep& step : steps) {
      report::write_step(json.begin_object(), step);
      lines += json.end_object().finish();
    }
    return lines;
  }
  report::Document document("Observations");
  report::add_steps(document, steps, options);
  return report::render(document, options);
}

std::string render_outcome(const Revision& revision, const RenderOptions& options) {
  if (options.format == OutputFormat::json) {
    report::JsonWriter json;
    report::write_outcome(json.begin_object(), revision);
    return json.end_object().finish();
  }
  report::Document document("Revised theories");
  report::add_outcome(document, revision, options);
  return report::render(document, options);
}

}  // namespace abduce
