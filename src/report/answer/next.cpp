#include <fmt/core.h>

#include "report/answer/sections.hpp"
#include "report/numbers.hpp"

namespace abduce::report {
namespace {

/// Less information than this is rounding.
constexpr double kNoBits = 1e-12;

/// The outcome's most probable explanation, and its posterior.
Text leader(const Layout& layout, const Outcome& outcome) {
  const Ranking& ranking = layout.answer.ranking;
  const std::vector<double>& after = outcome.posteriors;
  if (after.size() != ranking.explanations.size() + 1 || after.size() < 2) return {};
  const auto best = std::max_element(after.begin(), after.end() - 1);
  if (*best == 0) return "rules out every explanation listed";
  const Explanation& explanation = ranking.explanations[best - after.begin()];
  const std::string name = explanation.claims.size() > 3
                               ? fmt::format("explanation {}", best - after.begin() + 1)
                               : describe(explanation, ranking.method, 3);
  return (best == after.begin() ? "keeps " : "puts ") + strong(name) + " first, at " +
         rough_percent(*best);
}

/// The possible outcomes, the most probable first.
std::vector<const Outcome*> possible(const Test& test) {
  std::vector<const Outcome*> outcomes;
  for (const Outcome& outcome : test.outcomes) {
    if (outcome.probability > 0) outcomes.push_back(&outcome);
  }
  std::ranges::stable_sort(outcomes, std::greater{}, &Outcome::probability);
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
  table.columns.push_back(text_column(""));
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
    cells.emplace_back(leader(layout, outcome));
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
                  "how much the result would tell, on average, about which explanation is true. "
                  "One bit settles a choice between two equal rivals.");
  document.define("No. 1, No. 2, …", "each explanation's posterior after that outcome.");
}

void add_ranked_tests(Layout& layout, const std::vector<const Test*>& tests) {
  Document& document = layout.document;
  Table table{{text_column("Variable"), number_column("Bits"), bar_column(), number_column("Cost"),
               number_column("Bits per cost")}};
  const std::size_t shown = layout.fit(tests.size(), 8, 30);
  const double most = std::ranges::max(tests, {}, &Test::bits)->bits;
  for (std::size_t i = 0; i < shown; ++i) {
    const Test& test = *tests[i];
    table.add({Text(test.variable, i == 0 ? Tone::strong : Tone::plain), number(test.bits),
               Bar{test.bits / most}, test.cost ? fmt::format("{:g}", *test.cost) : "",
               test.bits_per_cost ? number(test.bits_per_cost) : ""});
  }
  document.heading("What to observe", "by how well it tells those explanations apart");
  document.add(std::move(table));
  layout.mention_rest(tests.size(), shown, "variable");
  const Test* thrifty = std::ranges::max(tests, {}, &Test::bits_per_cost);
  if (thrifty->bits_per_cost) {
    document.paragraph("The best value is " + strong(thrifty->variable) + ": " + worth(*thrifty) +
                       ".");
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
