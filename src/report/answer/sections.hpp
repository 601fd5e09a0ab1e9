#pragma once

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "abduce/answer.hpp"
#include "report/document.hpp"

namespace abduce::report {

/// How many items of each list a terminal has room for.
struct Room {
  std::size_t hypotheses = 6;
  std::size_t pairs = 3;
  /// Hypotheses whose findings are weighed for and against.
  std::size_t weighed = 3;
  /// Whether to set explanations side by side, and to keep the evidence to one line.
  bool packed = false;
  /// Ways from a cause to a finding.
  std::size_t ways = 0;
};

/// An answer, and the document that its sections are added to.
struct Layout {
  [[nodiscard]] bool on_page() const { return options.format == OutputFormat::html; }
  [[nodiscard]] bool explains() const { return answer.kind == Answer::Kind::explain; }
  /// Whether this is the default screen of `explain`, which gives each item a line at most.
  [[nodiscard]] bool terse() const { return explains() && !appears(Show::detail, options); }
  /// How many of `count` items to show, given the most for a screen and for a page.
  [[nodiscard]] std::size_t fit(std::size_t count, std::size_t screen, std::size_t page) const {
    return options.show_all ? count : std::min(count, on_page() ? page : screen);
  }
  /// Says how to see the items that were not shown, if any.
  void mention_rest(std::size_t count, std::size_t shown, std::string_view noun,
                    std::string_view plural = {});

  const Answer& answer;
  const RenderOptions& options;
  Document document;
  Room room;
  /// The rows of the table of hypotheses, once it is added.
  std::vector<const Hypothesis*> in_table;
};

/// What is probably true: single hypotheses, or differentials where those say more.
void add_verdict(Layout& layout);
void add_conflict(Layout& layout);
void add_notes(Layout& layout);
void add_hypotheses(Layout& layout);
void add_differentials(Layout& layout);
/// The way from each cause to a finding, and the likely mechanisms that lie on none.
void add_pathways(Layout& layout);
void add_findings(Layout& layout);
void add_explanations(Layout& layout);
void add_proofs(Layout& layout, const Ranking& ranking);
void add_comparison(Layout& layout);
void add_competition(Layout& layout);
void add_tests(Layout& layout);

/// A hypothesis's figures, to the digits that they deserve: for a table, and for running text.
std::string posterior_of(const Hypothesis& hypothesis);
std::string rough_posterior_of(const Hypothesis& hypothesis);
std::string factor_of(const Hypothesis& hypothesis);
/// The hypotheses that are on trial, in the answer's order, and those that a table gives a row to.
std::vector<const Hypothesis*> suspects(const Answer& answer);
std::vector<const Hypothesis*> table_rows(const Answer& answer);

/// "bronc and lung", "bronc alone"; past `most` claims, "a, b and 7 more".
std::string describe(const Explanation& explanation, Method method, std::size_t most);

class JsonWriter;
void write_answer(JsonWriter& json, const Answer& answer);
std::string answer_json(const Answer& answer);
std::string answer_csv(const Answer& answer);

}  // namespace abduce::report
