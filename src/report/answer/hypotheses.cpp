#include <fmt/core.h>

#include <cmath>

#include "base/text.hpp"
#include "report/answer/sections.hpp"
#include "report/numbers.hpp"

namespace abduce::report {
namespace {

/// A finding that changes the odds by less than about 5% is not worth a reader's time.
constexpr double kSlightWeight = 0.05;

struct RankColumn {
  Rank rank;
  const char* title;
  Measure Hypothesis::* value;
  const char* meaning;
};
constexpr RankColumn kRankColumns[] = {
    {Rank::likelihood, "Likelihood", &Hypothesis::likelihood,
     "the probability of the evidence, were the hypothesis true."},
    {Rank::overlap, "Overlap", &Hypothesis::overlap,
     "of the cases in which the hypothesis or the evidence holds, the share in which both do."},
    {Rank::product, "Product", &Hypothesis::product,
     "the posterior times the probability of the evidence, were the hypothesis true."}};

std::vector<const Hypothesis*> suspects(const Answer& answer) {
  std::vector<const Hypothesis*> found;
  for (const Hypothesis& hypothesis : answer.hypotheses) {
    if (!hypothesis.normal || answer.every_variable) found.push_back(&hypothesis);
  }
  return found;
}

/// The first few, and any later one that is likely.
std::vector<const Hypothesis*> leading(const Layout& layout, std::vector<const Hypothesis*> all) {
  if (layout.answer.kind == Answer::Kind::query) return all;
  const std::size_t first = layout.fit(all.size(), all.size() > 7 ? 6 : 7, 30);
  const std::size_t most = layout.fit(all.size(), 12, 60);
  all.erase(std::remove_if(all.begin() + first, all.end(), [](auto* h) { return !h->likely(); }),
            all.end());
  all.resize(std::min(all.size(), most));
  return all;
}

std::string state_of(const Hypothesis& hypothesis) {
  const bool has_state = hypothesis.name.starts_with(hypothesis.variable + '=');
  return has_state ? hypothesis.name.substr(hypothesis.variable.size() + 1) : "";
}

/// "xray=yes (×16.4)".
Text weighed(const FindingWeight& finding) {
  const double weight = *finding.weight;
  const std::string factor =
      std::isinf(weight) ? "decisive" : (weight > 0 ? "×" : "÷") + from_log(std::abs(weight));
  return finding.finding + Text("\u00A0(" + factor + ")", weight > 0 ? Tone::good : Tone::bad);
}

/// The findings whose weight has the given sign.
Text side(const Layout& layout, const Hypothesis& hypothesis, double sign) {
  std::vector<const FindingWeight*> found;
  for (const FindingWeight& finding : hypothesis.findings) {
    const double least = layout.options.show_all ? 1e-9 : kSlightWeight;
    if (sign * finding.weight.value_or(0) > least) found.push_back(&finding);
  }
  Text text;
  for (std::size_t i = 0; i < layout.fit(found.size(), 2, 6); ++i) {
    text += (i == 0 ? "" : ", ") + weighed(*found[i]);
  }
  return text;
}

}  // namespace

void add_verdict(Layout& layout) {
  std::vector<const Hypothesis*> ranked = suspects(layout.answer);
  if (ranked.empty() || layout.answer.every_variable) return;
  std::ranges::stable_sort(ranked, std::greater{}, &Hypothesis::posterior);
  const auto likely = static_cast<std::size_t>(std::ranges::count_if(ranked, &Hypothesis::likely));
  const Text first = strong(ranked[0]->short_name);
  const std::string chance = rough_percent(ranked[0]->posterior);
  Text text;
  if (ranked[0]->posterior == 0) {
    text = "No hypothesis can be true.";
  } else if (likely == 0) {
    text =
        "No hypothesis is more likely than not; the nearest is " + first + ", at " + chance + ".";
  } else if (likely == 1) {
    text = first +
           (chance == "100%" ? " is certain." : " is more likely than not, at " + chance + ".");
  } else {
    const std::size_t named = layout.fit(likely, likely > 4 ? 3 : 4, 12);
    for (std::size_t i = 0; i < named; ++i) {
      text += (i == 0 ? "" : i + 1 == likely ? " and " : ", ") + strong(ranked[i]->short_name);
    }
    if (named < likely) text += fmt::format(" and {} more", likely - named);
    text +=
        fmt::format(" are each more likely than not. Choosing one cause would miss the other{}.",
                    likely > 2 ? "s" : "");
  }
  layout.document.add(Callout{std::move(text)});
}

void add_hypotheses(Layout& layout) {
  const Answer& answer = layout.answer;
  const std::vector<const Hypothesis*> all = suspects(answer);
  Document& document = layout.document;
  if (all.empty()) {
    if (!layout.explains())
      document.paragraph("There is nothing to report on; name hypotheses with -H.");
    return;
  }
  const bool moved = !answer.evidence.empty();
  const bool by_state = answer.every_variable && !state_of(*all[0]).empty();
  const auto* extra = std::ranges::find(kRankColumns, answer.rank, &RankColumn::rank);
  const bool has_extra = extra != std::end(kRankColumns);
  Table table{{text_column(by_state ? "Variable" : "Hypothesis"), text_column("State"),
               number_column("Prior"), number_column(moved ? "Posterior" : "Probability"),
               bar_column(), text_column(""), number_column("Bayes factor"),
               number_column(has_extra ? extra->title : "")}};
  const std::vector<const Hypothesis*> shown = leading(layout, all);
  for (std::size_t i = 0; i < shown.size(); ++i) {
    const Hypothesis& h = *shown[i];
    const bool likely = h.likely() && !answer.every_variable;
    const Tone tone = likely ? Tone::strong : Tone::plain;
    const bool repeated = by_state && i > 0 && shown[i - 1]->variable == h.variable;
    table.add({Text(repeated   ? ""
                    : by_state ? h.variable
                               : h.name,
                    tone),
               by_state ? state_of(h) : "", muted(moved ? percent(h.prior) : ""),
               Text(percent(h.posterior), tone), Bar{h.posterior, moved ? h.prior : Measure()},
               good(likely ? "likely" : ""), moved ? number(h.bayes_factor) : "",
               has_extra ? number(h.*extra->value) : ""});
  }
  if (answer.kind != Answer::Kind::query) document.heading("Hypotheses", {}, Show::page_only);
  document.add(std::move(table));
  layout.mention_rest(all.size(), shown.size(), "hypothesis", "hypotheses");
  if (answer.hypotheses_chosen) {
    document.paragraph(muted("These hypotheses were chosen for you; name your own with -H."));
  }
  if (!moved) return;
  document.define(
      "Prior and posterior",
      std::string("the probability before the evidence, and after it.") +
          (layout.on_page() ? " The bar is the posterior; the tick marks the prior." : ""));
  document.define("Bayes factor",
                  "how many times more probable the evidence is if the hypothesis is true than if "
                  "it is false. Above 1, the evidence supports it.");
  if (has_extra) document.define(extra->title, extra->meaning);
}

void add_findings(Layout& layout) {
  // With one finding, the Bayes factors have said it all.
  if (layout.answer.evidence.size() < 2) return;
  Table table{{text_column("Hypothesis"), text_column("For"), text_column("Against")}};
  for (const Hypothesis* hypothesis : suspects(layout.answer)) {
    Text pro = side(layout, *hypothesis, 1);
    Text contra = side(layout, *hypothesis, -1);
    if (pro.empty() && contra.empty()) continue;
    table.add({hypothesis->short_name, std::move(pro), std::move(contra)});
  }
  if (table.rows.empty()) return;
  table.rows.resize(layout.fit(table.rows.size(), 3, 12));
  if (!layout.on_page()) {  // words in the cells save the header's line
    for (Row& row : table.rows) {
      for (const std::size_t i : {1, 2}) {
        Text& text = row.cells[i].text;
        if (!text.empty()) text = muted(i == 1 ? "for " : "against ") + text;
      }
    }
    for (Column& column : table.columns) column.title.clear();
  }
  layout.document.heading("For and against", "what each finding does to the odds");
  layout.document.add(std::move(table));
  layout.document.define("×3 and ÷3",
                         "the odds of the hypothesis are three times as high, or a third as high, "
                         "as they would be with that finding left out.");
}

}  // namespace abduce::report
