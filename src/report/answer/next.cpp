#include <fmt/format.h>

#include <numeric>

#include "report/answer/sections.hpp"
#include "report/estimates.hpp"
#include "report/numbers.hpp"
#include "report/terminal_text.hpp"

namespace abduce::report {
namespace {

/// Less information than this is rounding.
constexpr double kNoBits = 1e-12;
/// And less than this is not worth a line of the default screen.
constexpr double kFewBits = 0.005;
constexpr std::size_t kClaimsNamed = 3;

/// In quotes if it names nothing, since "none of the hypotheses leads" would say something else.
Text subject(const Explanation& explanation, Method method) {
  const std::string words = describe(explanation, method, kClaimsNamed);
  return strong(explanation.claims.empty() ? '"' + words + '"' : words);
}

/// "bronc alone leads"; `by_number`, or if it is long, "no. 2 leads".
Text consequence(const Ranking& ranking, const Outcome& outcome, bool by_number) {
  if (outcome.newcomer) {
    return subject(*outcome.newcomer, ranking.method) + " leads, at\u00A0" +
           rough_percent(outcome.newcomer->posterior, outcome.newcomer->error);
  }
  if (!outcome.leader) {
    return outcome.posteriors.back() < 1 || outcome.posterior_error > 0 ? "another may lead"
                                                                        : "another leads";
  }
  const Explanation& explanation = ranking.explanations.at(*outcome.leader);
  return (by_number || explanation.claims.size() > kClaimsNamed
              ? Text(fmt::format("no.\u00A0{}", *outcome.leader + 1))
              : subject(explanation, ranking.method)) +
         (*outcome.leader == 0 ? " still leads" : " leads");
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
  const Ranking& ranking = layout.answer.ranking;
  const std::size_t columns = std::min<std::size_t>(ranking.explanations.size(), 5);
  Table table{{text_column("Outcome"), number_column("Chance")}};
  for (std::size_t i = 0; i < columns; ++i) {
    table.columns.push_back(number_column(fmt::format("No. {}", i + 1)));
  }
  table.columns.insert(table.columns.end(), {number_column("Other"), text_column("")});
  const std::vector<const Outcome*> outcomes = possible(test);
  const std::size_t shown = layout.fit(outcomes.size(), 6, 12);
  for (std::size_t row = 0; row < shown; ++row) {
    const Outcome& outcome = *outcomes[row];
    const std::vector<double>& after = outcome.posteriors;
    std::vector<Cell> cells = {outcome.state, rough_percent(outcome.probability, outcome.error)};
    for (std::size_t i = 0; i < columns; ++i)
      cells.emplace_back(rough_percent(after.at(i), outcome.posterior_error));
    cells.emplace_back(muted(rough_percent(
        std::accumulate(after.begin() + columns, after.end(), 0.0), outcome.posterior_error)));
    if (columns > 1 || outcome.leader != 0U)
      cells.emplace_back(consequence(ranking, outcome, !layout.on_page()));
    table.add(std::move(cells));
  }
  layout.document.add(std::move(table));
  layout.mention_rest(outcomes.size(), shown, "outcome");
}

std::string worth(const Test& test) {
  return number(test.bits, test.bits_error) + " bits" +
         (test.cost ? fmt::format(", cost {:g}", *test.cost) : "");
}

/// The test, and its most probable outcome that would change the lead.
void add_suggestion(Layout& layout, const Test& test) {
  const std::vector<const Outcome*> outcomes = possible(test);
  const auto upset = std::ranges::find_if(outcomes, [](auto* o) { return o->leader != 0U; });
  const Outcome& outcome = upset == outcomes.end() ? *outcomes.at(0) : **upset;
  const auto sentence = [&](bool by_number) {
    const std::optional<std::size_t> best = outcome.leader;
    return strong("Observe next: " + test.variable) + muted(" (" + worth(test) + ")") +
           fmt::format(". If {} ({}), ", outcome.state,
                       rough_percent(outcome.probability, outcome.error)) +
           consequence(layout.answer.ranking, outcome, by_number) +
           (best ? ", at\u00A0" + rough_percent(outcome.posteriors[*best]) + "." : ".");
  };
  const bool fits = display_width(sentence(false)) <= layout.options.width;
  layout.document.add(Callout{sentence(!fits)});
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
    table.add(
        {Text(test.variable, i == 0 ? Tone::strong : Tone::plain),
         number(test.bits, test.bits_error), test.cost ? fmt::format("{:g}", *test.cost) : "",
         test.bits_per_cost
             ? number(*test.bits_per_cost,
                      test.bits_error > 0 ? *test.bits_per_cost * test.bits_error / test.bits : 0)
             : "",
         Bar{merit(test) == merit(*tests[0]) ? 1 : merit(test) / merit(*tests[0])}});
  }
  document.heading("What to observe", priced ? "the most information for its cost first"
                                             : "the most informative first");
  document.add(std::move(table));
  layout.mention_rest(tests.size(), shown, "variable");
  if (priced && std::ranges::any_of(tests, [](auto* test) { return !test->cost; })) {
    document.paragraph(muted("A test without a cost counts as having the median cost."));
  }
  if (const Test* best = std::ranges::max(tests, {}, &Test::bits);
      best->bits - best->bits_error > tests[0]->bits + tests[0]->bits_error) {
    document.paragraph("Whatever the cost, " + strong(best->variable) + " tells most (" +
                       worth(*best) + ").");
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
    if (test.bits > kNoBits + test.bits_error) tests.push_back(&test);
  }
  if (layout.answer.kind == Answer::Kind::next) {
    if (!tests.empty()) return add_ranked_tests(layout, tests);
    layout.document.add(Callout{
        layout.answer.tests.empty() ? "Nothing is left to observe."
        : layout.answer.estimated ? "The estimates show no observation that would tell these apart."
                                  : "Nothing that is left to observe would tell these apart."});
  } else if (!tests.empty() && layout.terse()) {
    if (tests[0]->bits >= kFewBits) add_suggestion(layout, *tests[0]);
  } else if (!tests.empty()) {
    layout.document.heading("Observe next: " + tests[0]->variable, worth(*tests[0]));
    add_outcomes(layout, *tests[0]);
    define_measures(layout.document);
  }
}

}  // namespace abduce::report
