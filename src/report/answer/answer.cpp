#include <fmt/format.h>

#include <array>
#include <utility>

#include "base/spelling.hpp"
#include "base/text.hpp"
#include "report/answer/sections.hpp"
#include "report/estimates.hpp"
#include "report/names.hpp"
#include "report/numbers.hpp"
#include "report/terminal_text.hpp"
#include "report/titles.hpp"

namespace abduce {
namespace report {
namespace {

/// In the order of `Answer::Kind`.
constexpr std::array kTitles = {"Probabilities", "Competing hypotheses", "What to observe next",
                                "What explains the evidence"};

/// Ever less, until `explain` fits the screen. Its explanations are never cut.
constexpr Room kRooms[] = {{12, 6, 5, false, 5}, {6, 3, 3, false, 2}, {6, 3, 3, true, 1},
                           {6, 3, 3, true},      {4, 3, 2, true},     {4, 2, 2, true},
                           {4, 2, 1, true},      {3, 2, 1, true},     {3, 1, 1, true}};

Text some_of(const std::vector<std::string>& items, std::size_t most) {
  const std::size_t shown = std::min(items.size(), most);
  Text text;
  for (std::size_t i = 0; i < shown; ++i) text += (i == 0 ? "" : ", ") + strong(items[i]);
  if (shown < items.size()) text += fmt::format(" and {} more", grouped(items.size() - shown));
  return text;
}

Text premises(const Answer& answer, std::size_t most) {
  Text text =
      answer.evidence.empty() ? "With no evidence" : "Given " + some_of(answer.evidence, most);
  if (!answer.interventions.empty()) {
    text += ", after setting " + some_of(answer.interventions, most);
  }
  if (!answer.evidence.empty() && answer.normalised && answer.log_evidence) {
    text += muted(fmt::format(" (probability\u00A0{})",
                              from_log(*answer.log_evidence, answer.log_evidence_error)));
  }
  return text;
}

void add_premises(Layout& layout) {
  const Answer& answer = layout.answer;
  std::size_t most = layout.fit(answer.evidence.size() + answer.interventions.size(), 6, 60);
  while (layout.room.packed && most > 1 &&
         display_width(premises(answer, most)) > layout.options.width) {
    --most;
  }
  layout.document.paragraph(premises(answer, most));
}

Document lay_out(const Answer& answer, const RenderOptions& options, const Room& room = {}) {
  const char* title = kTitles.at(static_cast<std::size_t>(answer.kind));
  Layout layout{answer, options, Document(title, file_name(answer.model)), room};
  add_premises(layout);
  if (answer.kind == Answer::Kind::compete || layout.explains()) add_verdict(layout);
  add_conflict(layout);
  if (layout.on_page()) add_notes(layout);
  if (answer.kind == Answer::Kind::next) {
    add_explanations(layout);
  } else {
    add_hypotheses(layout);
    add_differentials(layout);
    if (!answer.comparison.empty()) {
      add_comparison(layout);
    } else if (layout.explains()) {
      add_explanations(layout);
    }
    add_pathways(layout);
    // A terminal's last line is the first that is seen; on a page, the last is seen least.
    if (layout.on_page()) add_tests(layout);
    add_competition(layout);
    add_findings(layout);
  }
  if (answer.kind == Answer::Kind::next) add_tests(layout);
  if (!layout.on_page()) add_notes(layout);
  if (answer.kind != Answer::Kind::next && !layout.on_page()) add_tests(layout);
  return std::move(layout.document);
}

std::string on_one_screen(const Answer& answer, const RenderOptions& options) {
  std::string text;
  for (const Room& room : kRooms) {
    text = render(lay_out(answer, options, room), options);
    if (static_cast<std::size_t>(std::ranges::count(text, '\n')) < options.height) break;
  }
  return text;
}

}  // namespace

void add_conflict(Layout& layout) {
  if (const auto& conflict = layout.answer.conflict) {
    layout.document.add(Callout{
        strong(conflict->finding) +
            fmt::format(" conflicts with the other findings: they lower its chance from {} to {}. "
                        "At most 1 case in {:.0f} that fits the model gets this warning.",
                        rough_percent(conflict->prior), rough_percent(conflict->given_the_rest),
                        1 / Conflict::kFalseAlarms),
        true, true});
  }
}

std::string about_estimates(const Answer& answer) {
  const auto doubtful = [](const Hypothesis& h) { return h.error == 0 || h.error >= 0.5; };
  const auto unknown = [](const Hypothesis& h) { return h.error >= 0.5; };
  if (std::ranges::all_of(answer.hypotheses, doubtful) &&
      std::ranges::any_of(answer.hypotheses, unknown)) {
    return fmt::format(
        "The model is too wide to sum, and sampling has not settled. Allow it longer with {}.",
        spelled("--time-limit"));
  }
  return "Estimated by sampling, as exact sums were out of reach. Each figure holds 19 times in "
         "20, "
         "and any two that overlap could be in either order.";
}

void add_notes(Layout& layout) {
  const Answer& answer = layout.answer;
  bool first = !answer.estimated;
  if (answer.estimated) layout.document.add(Callout{about_estimates(answer), true});
  for (const std::string& note : answer.notes) {
    layout.document.add(Callout{note, true, !std::exchange(first, false)});
  }
  if (!answer.exact && !answer.estimated && answer.ranking.exact && answer.comparison.empty() &&
      answer.notes.empty()) {
    layout.document.add(Callout{"A limit cut part of the work short, so this is not exact.", true});
  }
}

void Layout::mention_rest(std::size_t count, std::size_t shown, std::string_view noun,
                          std::string_view plural) {
  if (shown >= count) return;
  const std::string more = "more " + std::string(noun);
  document.paragraph(muted(
      fmt::format("… and {}: see {}",
                  counted(count - shown, more, plural.empty() ? "" : "more " + std::string(plural)),
                  spelled("--all"))));
}

}  // namespace report

std::string render(const Answer& answer, const RenderOptions& options) {
  if (options.format == OutputFormat::json) return report::answer_json(answer);
  if (options.format == OutputFormat::csv) return report::answer_csv(answer);
  if (!answer.titles.empty()) return render(report::with_titles(answer), options);
  if (answer.kind == Answer::Kind::explain && !report::appears(report::Show::detail, options) &&
      answer.ranking.explanations.size() < options.height) {
    return report::on_one_screen(answer, options);
  }
  return report::render(report::lay_out(answer, options), options);
}

}  // namespace abduce
