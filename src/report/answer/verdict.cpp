#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "report/answer/sections.hpp"
#include "report/estimates.hpp"
#include "report/numbers.hpp"

namespace abduce::report {
namespace {

using Hypotheses = std::vector<const Hypothesis*>;

/// A member with less than this share of its leader's posterior adds little to a differential.
constexpr double kSlightShare = 0.15;

bool is_guessed(const Answer& answer) {
  return answer.hypotheses_chosen && !answer.evidence.empty();
}

/// Among guessed faults, one that is merely common is no diagnosis: its odds must have trebled.
bool is_telling(const Answer& answer, double prior, double posterior) {
  return !is_guessed(answer) || posterior * (1 - prior) >= 3 * prior * (1 - posterior);
}

/// "a, b and c", or "a, b, c and 4 more".
Text names(const Layout& layout, const Hypotheses& all, Tone tone,
           const std::string& word = "and") {
  const std::size_t named = layout.fit(all.size(), all.size() > 5 ? 4 : 5, 12);
  Text text;
  for (std::size_t i = 0; i < named; ++i) {
    if (i > 0) text += i + 1 == all.size() ? " " + word + " " : ", ";
    text += Text(all[i]->short_name, tone);
  }
  return named < all.size() ? text + fmt::format(" {} {} more", word, all.size() - named) : text;
}

Hypotheses members_of(const Answer& answer, const Differential& differential) {
  Hypotheses members;
  for (const std::size_t i : differential.members) members.push_back(&answer.hypotheses[i]);
  return members;
}

/// "a, b, c or 2 less likely ones": the members that carry a differential, and a count of the rest.
Text carriers(const Layout& layout, const Hypotheses& members) {
  const auto carries = [&](auto* h) {
    return h->posterior >= kSlightShare * members[0]->posterior;
  };
  const std::size_t named = layout.fit(std::ranges::count_if(members, carries), 5, 12);
  if (named + 1 >= members.size()) return names(layout, members, Tone::strong, "or");
  Text text;
  for (std::size_t i = 0; i < named; ++i)
    text += (i == 0 ? "" : ", ") + strong(members[i]->short_name);
  return text + fmt::format(" or {} less likely ones", members.size() - named);
}

/// Whether a differential is likely where no member is, or is so by ten points more than its
/// leader and with less than half of the doubt.
bool says_more(const Answer& answer, const Differential& differential) {
  const Hypothesis& leader = answer.hypotheses[differential.members[0]];
  const double gain = differential.posterior - leader.posterior;
  if (differential.members.size() < 2) return false;
  const bool contested =
      answer.hypotheses[differential.members[1]].posterior >= kSlightShare * leader.posterior;
  return differential.likely() && differential.prior <= 0.5 &&
         is_telling(answer, differential.prior, differential.posterior) &&
         (!leader.likely() || (contested && gain >= 0.1 && gain > 1 - differential.posterior));
}

/// "More likely than not: at least one of a, b or c (99%); and d (80%)." `likely` are the likely
/// hypotheses.
Text by_differentials(const Layout& layout, Hypotheses likely) {
  const Answer& answer = layout.answer;
  std::vector<std::pair<double, Text>> parts;
  for (const Differential& differential : answer.differentials) {
    if (!says_more(answer, differential)) continue;
    const Hypotheses members = members_of(answer, differential);
    std::string figures = rough_percent(differential.posterior, differential.error);
    if (members[0]->likely()) {
      figures += fmt::format("; {} {}", members[0]->short_name, rough_posterior_of(*members[0]));
    }
    for (const Hypothesis* member : members) std::erase(likely, member);
    const bool exclusive =
        std::ranges::all_of(members, [&](auto* h) { return h->variable == members[0]->variable; });
    parts.emplace_back(differential.posterior, (exclusive ? "one of " : "at least one of ") +
                                                   carriers(layout, members) + "\u00A0(" + figures +
                                                   ")");
  }
  for (const Hypothesis* h : likely) {
    parts.emplace_back(h->posterior,
                       strong(h->short_name) + "\u00A0(" + rough_posterior_of(*h) + ")");
  }
  std::ranges::stable_sort(parts, std::greater{}, &std::pair<double, Text>::first);
  const std::size_t shown = layout.fit(parts.size(), parts.size() > 4 ? 3 : 4, 12);
  Text text = "More likely than not: ";
  for (std::size_t i = 0; i < shown; ++i) {
    text += (i == 0 ? "" : i + 1 == parts.size() ? "; and " : "; ") + parts[i].second;
  }
  return shown < parts.size() ? text + fmt::format("; and {} more", parts.size() - shown) : text;
}

/// `likely` is not empty, and has the most probable first.
Text by_hypotheses(const Layout& layout, const Hypotheses& likely) {
  Hypotheses already = likely;
  std::erase_if(already, [&](auto* h) {
    return h->prior - h->prior_error <= 0.5 || layout.answer.evidence.empty();
  });
  const std::string chance = rough_posterior_of(*likely[0]);
  Text text =
      likely.size() > 1
          ? names(layout, likely, Tone::strong) + " are each more likely than not"
          : strong(likely[0]->short_name) +
                (chance == "100%" ? " is certain" : " is more likely than not, at " + chance);
  if (already.empty()) {
    // Guessed faults may be cause and effect, which are no choice.
    if (likely.size() == 1 || is_guessed(layout.answer)) return text;
    return text +
           fmt::format("; choosing one would miss the other{}", likely.size() > 2 ? "s" : "");
  }
  const bool one = already.size() == 1;
  return text + "; " +
         (already == likely ? Text(one ? "it" : "they") : names(layout, already, Tone::plain)) +
         (one ? " was" : " were") + " likely even before the evidence";
}

/// Says no more than the errors decide. `ranked` has the most probable first, and none is likely.
Text none_surely_likely(const Layout& layout, const Hypotheses& ranked) {
  if (ranked[0]->error >= 0.5) return "The estimates do not tell which hypotheses are likely";
  Hypotheses near = ranked;
  std::erase_if(near, [](auto* h) { return h->posterior + h->error <= 0.5; });
  if (!near.empty()) {
    return "No hypothesis is surely more likely than not; " + names(layout, near, Tone::strong) +
           " may be";
  }
  near = ranked;
  std::erase_if(near, [&](auto* h) {
    return h->posterior + h->error < ranked[0]->posterior - ranked[0]->error;
  });
  return "No hypothesis is more likely than not; the nearest is " +
         names(layout, near, Tone::strong, "or") +
         (near.size() == 1 ? ", at\u00A0" + rough_posterior_of(*near[0]) : "");
}

/// `ranked` has the most probable first.
Text none_likely(const Answer& answer, const Hypotheses& ranked) {
  const auto raised = [](auto* h) { return h->posterior > h->prior * (1 + 1e-9); };
  if (ranked[0]->posterior == 0) return "No hypothesis can be true";
  if (is_guessed(answer)) {
    return "The findings single out no cause. Of those they raise, " +
           strong(ranked[0]->short_name) + " leads, going from " + rough_percent(ranked[0]->prior) +
           " to\u00A0" + rough_posterior_of(*ranked[0]);
  }
  if (!answer.evidence.empty() && std::ranges::none_of(ranked, raised)) {
    return "The findings raise none of the hypotheses; the likeliest is " +
           strong(ranked[0]->short_name) + ", at\u00A0" + rough_posterior_of(*ranked[0]);
  }
  return "No hypothesis is more likely than not; the nearest is " + strong(ranked[0]->short_name) +
         ", at\u00A0" + rough_posterior_of(*ranked[0]);
}

}  // namespace

void add_verdict(Layout& layout) {
  const Answer& answer = layout.answer;
  Hypotheses ranked = suspects(answer);
  if (ranked.empty() && is_guessed(answer)) {
    layout.document.add(Callout{.text = "The findings point to no cause.", .attached = true});
  }
  if (ranked.empty() || answer.every_variable) return;
  std::ranges::sort(ranked, {}, [](auto* h) { return std::pair(-h->posterior, h); });
  Hypotheses likely = ranked;
  std::erase_if(likely, [](auto* h) { return !h->likely(); });
  if (std::ranges::none_of(likely,
                           [&](auto* h) { return is_telling(answer, h->prior, h->posterior); }))
    likely.clear();
  const auto is_common = [&](auto* h) { return is_guessed(answer) && h->prior > 0.5; };
  const bool grouped = std::ranges::any_of(
      answer.differentials, [&](const Differential& each) { return says_more(answer, each); });
  if (grouped || !std::ranges::all_of(likely, is_common)) std::erase_if(likely, is_common);
  const Text text = grouped          ? by_differentials(layout, likely)
                    : likely.empty() ? (answer.estimated ? none_surely_likely(layout, ranked)
                                                         : none_likely(answer, ranked))
                                     : by_hypotheses(layout, likely);
  layout.document.add(Callout{.text = text + ".", .attached = true});
}

void add_differentials(Layout& layout) {
  const Answer& answer = layout.answer;
  if (layout.terse()) return;  // The verdict has those that say more than their members.
  Table table{{text_column("At least one of"), number_column("Prior"), number_column("Posterior"),
               bar_column()}};
  for (const Differential& each : answer.differentials) {
    if (each.members.size() == 1) continue;
    const Tone tone = each.likely() ? Tone::strong : Tone::plain;
    table.add({names(layout, members_of(answer, each), tone, "or"),
               muted(percent(each.prior, each.prior_error)),
               Text(percent(each.posterior, each.error), tone), Bar{each.posterior, each.prior}});
  }
  if (table.rows.empty()) return;
  layout.document.heading("Differentials", "rival answers to one question");
  layout.document.add(std::move(table));
  layout.document.define("Differential",
                         "Hypotheses that the findings raise and that compete strongly, so that "
                         "one would make the others needless.");
}

}  // namespace abduce::report
