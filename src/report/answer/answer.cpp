#include <fmt/core.h>

#include <array>

#include "base/text.hpp"
#include "report/answer/sections.hpp"
#include "report/numbers.hpp"

namespace abduce {
namespace report {
namespace {

/// In the order of `Answer::Kind`.
constexpr std::array kTitles = {"Probabilities", "Competing hypotheses", "What to observe next",
                                "What explains the evidence"};

Text some_of(const Layout& layout, const std::vector<std::string>& items) {
  const std::size_t shown = layout.fit(items.size(), items.size() > 6 ? 5 : 6, 60);
  Text text;
  for (std::size_t i = 0; i < shown; ++i) text += (i == 0 ? "" : ", ") + strong(items[i]);
  if (shown < items.size()) text += fmt::format(" and {} more", grouped(items.size() - shown));
  return text;
}

void add_premises(Layout& layout) {
  const Answer& answer = layout.answer;
  Text text =
      answer.evidence.empty() ? "With no evidence" : "Given " + some_of(layout, answer.evidence);
  if (!answer.interventions.empty()) {
    text += ", after setting " + some_of(layout, answer.interventions);
  }
  if (!answer.evidence.empty() && answer.normalised && answer.log_evidence) {
    text += muted(fmt::format(" (probability\u00A0{})", from_log(answer.log_evidence)));
  }
  layout.document.paragraph(std::move(text));
}

void add_conflict(Layout& layout) {
  if (const auto& conflict = layout.answer.conflict) {
    layout.document.add(Callout{
        strong(conflict->finding) +
            fmt::format(" conflicts with the other findings: they lower its chance from {} to {}.",
                        rough_percent(conflict->prior), rough_percent(conflict->given_the_rest)),
        true});
  }
}

Document lay_out(const Answer& answer, const RenderOptions& options) {
  Layout layout{answer, options,
                Document(kTitles.at(static_cast<std::size_t>(answer.kind)), answer.model)};
  add_premises(layout);
  if (answer.kind == Answer::Kind::next) {
    add_explanations(layout);
  } else {
    if (answer.kind != Answer::Kind::query) add_verdict(layout);
    add_conflict(layout);
    add_hypotheses(layout);
    if (!answer.comparison.empty()) {
      add_comparison(layout);
    } else if (layout.explains()) {
      add_explanations(layout);
    }
    add_competition(layout);
    add_findings(layout);
  }
  add_tests(layout);
  for (const std::string& note : answer.notes) layout.document.add(Callout{note, true});
  if (!answer.exact && answer.ranking.exact && answer.comparison.empty() && answer.notes.empty()) {
    layout.document.add(Callout{"A limit cut part of the work short, so this is not exact.", true});
  }
  return std::move(layout.document);
}

}  // namespace

void Layout::mention_rest(std::size_t count, std::size_t shown, std::string_view noun,
                          std::string_view plural) {
  if (shown >= count) return;
  const std::string more = "more " + std::string(noun);
  document.paragraph(muted(fmt::format(
      "… and {}: see --all",
      counted(count - shown, more, plural.empty() ? "" : "more " + std::string(plural)))));
}

}  // namespace report

std::string render(const Answer& answer, const RenderOptions& options) {
  if (options.format == OutputFormat::json) return report::to_json(answer);
  if (options.format == OutputFormat::csv) return report::to_csv(answer);
  return report::render(report::lay_out(answer, options), options);
}

}  // namespace abduce
