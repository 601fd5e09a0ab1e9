#include <fmt/core.h>

#include <numeric>

#include "report/answer/sections.hpp"
#include "report/numbers.hpp"

namespace abduce::report {
namespace {

/// Less information than this is rounding.
constexpr double kNoBits = 1e-12;

/// Which explanation leads after the outcome: in words, or `by_number` beside their posteriors.
Text leader(const Layout& layout, const Outcome& outcome, bool by_number) {
  const Ranking& ranking = layout.answer.ranking;
  const std::vector<double>& after = outcome.posteriors;
  if (after.size() != ranking.explanations.size() + 1 || after.size() < 2) return {};
  const auto best = std::max_element(after.begin(), after.end() - 1);
  if (*best == 0) return "rules out every explanation listed";
  if (after.size() == 2) return by_number ? "" : "the explanation goes to " + rough_percent(*best);
  if (by_number) return fmt::format("no. {} leads", best - after.begin() + 1);
  const Explanation& explanation = ranking.explanations[best - after.begin()];
  const std::string name = explanation.claims.size() > 3
                               ? fmt::format("explanation {}", best - after.begin() + 1)
                               : describe(explanation, ranking.method, 3);
  return (best == after.begin() ? "still best: " : "now best: ") + strong(name) + " (" +
         rough_percent(*best) + ")";
}

/// The possible outcomes, the most probable first.
std::vector<const Outcome*> possible(const Test& test) {
  std::vector<const Outcome*> outcomes;
  for (const Outcome& outcome : test.outcomes) {
    if (outcome.probability > 0) outcomes.push_back(&outcome);
  }
  std::ranges::sort(outcomes, {}, [](auto* o) { return std::pair(-o->probability, o); });
  return outcomes;
}

void add_outcomes(Layout& layout, const Test& test) {
  const bool brief = layout.explains() && !appears(Show::detail, layout.options);
  const std::size_t count = layout.answer.ranking.explanations.size();
  const std::size_t columns = brief ? 0 : std::min<std::size_t>(count, 5);
  Table table{{text_column(brief ? "" : "Outcome"), number_column(brief ? "" : "Chance")}};
  for (std::size_t i = 0; i < columns; ++i) {
    table.columns.push_back(number_column(fmt::format("No. {}", i + 1)));
  }
  table.columns.insert(table.columns.end(), {number_column(brief ? "" : "Other"), text_column("")});
  const std::vector<const Outcome*> outcomes = possible(test);
  const std::size_t shown = layout.fit(outcomes.size(), brief ? 3 : 6, 12);
  for (std::size_t row = 0; row < shown; ++row) {
    const Outcome& outcome = *outcomes[row];
    const std::string odds = rough_percent(outcome.probability);
    std::vector<Cell> cells = {(brief ? "if " : "") + outcome.state,
                               brief ? muted(odds + " chance") : odds};
    for (std::size_t i = 0; i < columns; ++i) {
      cells.emplace_back(i < outcome.posteriors.size() ? rough_percent(outcome.posteriors[i]) : "");
    }
    const auto rest = outcome.posteriors.begin() + std::min(columns, outcome.posteriors.size());
    cells.emplace_back(
        brief ? "" : muted(rough_percent(std::accumulate(rest, outcome.posteriors.end(), 0.0))));
    cells.emplace_back(leader(layout, outcome, !brief && !layout.on_page()));
    table.add(std::move(cells));
  }
  layout.document.add(std::move(table));
  if (!brief) layout.mention_rest(outcomes.size(), shown, "outcome");
}

std::string worth(const Test& test) {
  return number(test.bits) + " bits" +
         (test.cost ? fmt::format(", at a cost of {:g}", *test.cost) : "");
}

void define_measures(Document& document) {
  document.define("Bits",
                  "How much the result would tell, on average, about which explanation is true. "
                  "One bit settles a choice between two equal rivals.");
  document.define("No. 1, No. 2, …", "Each explanation's posterior after that outcome.");
}

void add_ranked_tests(Layout& layout, const std::vector<const Test*>& tests) {
  Document& document = layout.document;
  Table table{{text_column("Variable"), number_column("Bits"), number_column("Cost"),
               number_column("Bits per cost"), bar_column()}};
  const std::size_t shown = layout.fit(tests.size(), 8, 30);
  const bool priced = tests[0]->bits_per_cost.has_value();
  const auto merit = [&](const Test& test) {
    return priced ? test.bits_per_cost.value_or(0) : test.bits;
  };
  for (std::size_t i = 0; i < shown; ++i) {
    const Test& test = *tests[i];
    table.add({Text(test.variable, i == 0 ? Tone::strong : Tone::plain), number(test.bits),
               test.cost ? fmt::format("{:g}", *test.cost) : "",
               test.bits_per_cost ? number(test.bits_per_cost) : "",
               Bar{merit(test) == merit(*tests[0]) ? 1 : merit(test) / merit(*tests[0])}});
  }
  document.heading("What to observe", priced ? "the most information for its cost first"
                                             : "the most informative first");
  document.add(std::move(table));
  layout.mention_rest(tests.size(), shown, "variable");
  if (const Test* best = std::ranges::max(tests, {}, &Test::bits); best != tests[0]) {
    document.paragraph("Whatever the cost, " + strong(best->variable) +
                       " tells most: " + worth(*best) + ".");
  }
  define_measures(document);
  for (std::size_t i = 0; i < layout.fit(tests.size(), 2, 5); ++i) {
    document.heading("If you observe " + tests[i]->variable);
    add_outcomes(layout, *tests[i]);
  }
}

}  // namespace

void add_tests(Layout& layout) {
  std::vector<const Test*> tests;
  for (const Test& test : layout.answer.tests) {
    if (test.bits > kNoBits) tests.push_back(&test);
  }
  if (layout.answer.kind == Answer::Kind::next) {
    if (!tests.empty()) return add_ranked_tests(layout, tests);
    layout.document.add(Callout{"Nothing that is left to observe would tell these apart."});
  } else if (!tests.empty()) {
    layout.document.heading("Observe next: " + tests[0]->variable, worth(*tests[0]));
    add_outcomes(layout, *tests[0]);
    define_measures(layout.document);
  }
}

}  // namespace abduce::report
