#include "serve/panels.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <ranges>

#include "api/loaded_model.hpp"
#include "commands/catalogue.hpp"
#include "explain/differentials.hpp"
#include "report/answer/sections.hpp"
#include "report/html.hpp"
#include "report/html_parts.hpp"
#include "report/titles.hpp"
#include "serve/controls.hpp"

namespace abduce::serve {
namespace {

constexpr RenderOptions kOnPage{OutputFormat::html};
/// A smaller change in a posterior is not pointed out.
constexpr double kLeastMove = 0.01;
constexpr std::size_t kFaultsOffered = 6;

/// The table that the last section made.
report::Table* last_table(report::Document& document) {
  for (auto& [block, show] : std::views::reverse(document.blocks)) {
    if (auto* table = std::get_if<report::Table>(&block)) return table;
  }
  return nullptr;
}

void add_move(report::Table& table, std::size_t row, const Hypothesis& was, const Hypothesis& now) {
  const double move = now.posterior - was.posterior;
  const std::string before = report::rough_posterior_of(was);
  if (std::abs(move) < kLeastMove || before == report::rough_posterior_of(now)) return;
  constexpr const char* kTitle = "Just moved";
  if (table.columns.back().title != kTitle) table.columns.push_back(report::number_column(kTitle));
  std::vector<report::Cell>& cells = table.rows.at(row).cells;
  cells.resize(table.columns.size());
  cells.back() = report::Text(fmt::format("{} from {}", move > 0 ? "▲" : "▼", before),
                              move > 0 ? report::Tone::warning : report::Tone::muted);
}

/// Adds to each row of the table of hypotheses what its posterior was under `earlier`.
void add_hypothesis_moves(report::Layout& layout, const Model& model, const Answer& answer,
                          Question earlier) {
  report::Table* table = last_table(layout.document);
  if (table == nullptr || layout.in_table.empty()) return;
  earlier.hypotheses.clear();
  for (const Hypothesis* row : layout.in_table) {  // These have titles in place of their names.
    earlier.hypotheses.push_back(answer.hypotheses[row - layout.answer.hypotheses.data()].name);
  }
  const Answer then = model.query(earlier);
  for (std::size_t i = 0; i < earlier.hypotheses.size(); ++i) {
    const auto was = std::ranges::find(then.hypotheses, earlier.hypotheses[i], &Hypothesis::name);
    if (was != then.hypotheses.end()) add_move(*table, i, *was, *layout.in_table[i]);
  }
}

/// The same for differentials, whose members may have been grouped otherwise before.
void add_differential_moves(report::Layout& layout, const Model& model, const Answer& answer,
                            Question earlier) {
  report::Table* table = last_table(layout.document);
  if (table == nullptr || !answer.exact) return;
  std::size_t row = 0;
  for (const Differential& group : answer.differentials) {
    if (group.members.size() < 2 || row == table->rows.size()) continue;
    earlier.hypotheses.clear();
    for (const std::size_t i : group.members)
      earlier.hypotheses.push_back(answer.hypotheses[i].name);
    const explain::DiagnosticProblem then =
        model.loaded().pose(earlier, explain::Fallback::nothing, Budget(earlier.limits));
    const double before =
        explain::at_least_one(then, then.evidence, then.after, then.hypotheses).first;
    add_move(*table, row++, {.posterior = before}, {.posterior = group.posterior});
  }
}

/// The best tests, ready to be answered, under what the first would tell.
std::string next_card(const OpenCase& open, const Answer& answer) {
  constexpr double kMostSeconds = 1;
  Answer advice = answer;
  // `next` tries harder: it estimates, and falls back on variables that may not be observable.
  if (answer.ranking.method == Method::map && answer.tests.empty()) {
    Question question = open.question;
    question.limits.time_limit = kMostSeconds;
    try {
      advice = open.model().next(question);
    } catch (const LimitError&) {  // NOLINT(bugprone-empty-catch): the diagnosis stands without
    }
  }
  std::erase_if(advice.tests, [](const Test& test) { return !(test.bits > 0); });
  advice.tests.resize(std::min(advice.tests.size(), kTestsOffered));
  std::string controls;
  for (const Test& test : advice.tests) {
    if (const auto id = open.network().find(test.variable)) {
      controls += state_controls(open, *id, Entering::finding);
    }
  }
  if (controls.empty()) return "";
  advice.kind = Answer::Kind::explain;
  const Answer titled = report::with_titles(std::move(advice));
  const RenderOptions one_line{.width = 200};
  report::Layout layout{titled, one_line, report::Document()};
  report::add_tests(layout);
  return fmt::format(R"(<section class="next" aria-label="Observe next">{}{}</section>)",
                     report::blocks_html(layout.document, kOnPage), controls);
}

}  // namespace

Diagnosis diagnosis_panel(const OpenCase& open, const Answer& answer, const Question& earlier) {
  const Answer titled = report::with_titles(answer);
  report::Layout layout{titled, kOnPage, report::Document()};
  report::Document glossary;
  // Takes the sections so far. What their terms mean is kept for the end.
  const auto take = [&] {
    report::Document shown;
    for (auto& [block, show] : std::exchange(layout.document.blocks, {})) {
      (std::holds_alternative<report::Definition>(block) ? glossary : shown)
          .add(std::move(block), show);
    }
    return report::blocks_html(shown, kOnPage);
  };
  Diagnosis diagnosis;
  report::add_verdict(layout);
  diagnosis.html = diagnosis.verdict = take();
  report::add_conflict(layout);
  report::add_notes(layout);
  diagnosis.html += take() + next_card(open, answer);
  const auto with_moves = [&](void (*section)(report::Layout&), auto moves) {
    section(layout);
    try {
      moves(layout, open.model(), answer, earlier);
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the findings before may have clashed
    }
    diagnosis.html += take();
  };
  with_moves(report::add_hypotheses, add_hypothesis_moves);
  with_moves(report::add_differentials, add_differential_moves);
  report::add_explanations(layout);
  report::add_pathways(layout);
  report::add_findings(layout);
  report::add_competition(layout);
  diagnosis.html += take();
  if (!glossary.blocks.empty()) layout.document.fold("What the figures mean", std::move(glossary));
  diagnosis.html += report::blocks_html(layout.document, kOnPage);
  return diagnosis;
}

std::string command_panel(const OpenCase& open, std::string_view name) {
  const commands::Command command = commands::make_command(name);
  command.find("model")->set(commands::LoadedValue(open.model()));
  for (const auto& [key, keyword] :
       {std::pair{"e", "evidence"}, {"H", "hypotheses"}, {"do", "do"}}) {
    if (keyword == std::string_view("do") && name != "whatif") continue;
    for (const std::string& text : open.address.all(key))
      command.find(keyword)->set(commands::Word(text));
  }
  try {
    return command.ask(open.question.limits)
        .render({.format = OutputFormat::html, .embedded = true});
  } catch (const Error& error) {
    return fmt::format(R"(<p class="ab-callout ab-caveat">{}</p>)",
                       report::html_words(error.what()));
  }
}

std::string whatif_panel(const OpenCase& open, const Answer& answer) {
  std::vector<VariableId> ids;
  const auto offer = [&](VariableId id) {
    if (std::ranges::count(ids, id) == 0) ids.push_back(id);
  };
  for (const Hypothesis* each : report::suspects(answer)) {
    const auto id = open.network().find(each->variable);
    if (id && ids.size() < kFaultsOffered) offer(*id);
  }
  for (const OpenCase::Entry& entry : open.suppositions) offer(entry.observation.variable);
  std::string controls;
  for (const VariableId id : ids) controls += state_controls(open, id, Entering::supposition);
  return command_panel(open, "whatif") +
         fmt::format(
             R"(<section class="next" aria-label="Suppose"><h2>Suppose that this had been otherwise</h2>{}</section>)",
             controls);
}

}  // namespace abduce::serve
