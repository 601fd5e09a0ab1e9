#pragma once

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>

#include "abduce/answer.hpp"
#include "report/document.hpp"

namespace abduce::report {

/// An answer, and the document that its sections are added to.
struct Layout {
  [[nodiscard]] bool on_page() const { return options.format == OutputFormat::html; }
  [[nodiscard]] bool explains() const { return answer.kind == Answer::Kind::explain; }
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
};

/// Which hypotheses are more likely than not.
void add_verdict(Layout& layout);
void add_hypotheses(Layout& layout);
void add_findings(Layout& layout);
void add_explanations(Layout& layout);
void add_proofs(Layout& layout, const Ranking& ranking);
void add_comparison(Layout& layout);
void add_competition(Layout& layout);
void add_tests(Layout& layout);

/// "bronc and lung", "bronc alone"; past `most` claims, "a, b and 7 more".
std::string describe(const Explanation& explanation, Method method, std::size_t most);

class JsonWriter;
void write_answer(JsonWriter& json, const Answer& answer);
std::string to_json(const Answer& answer);
std::string to_csv(const Answer& answer);

}  // namespace abduce::report
