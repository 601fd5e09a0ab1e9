#include <fmt/format.h>

#include <cmath>
#include <numeric>
#include <set>

#include "base/spelling.hpp"
#include "base/text.hpp"
#include "report/answer/sections.hpp"
#include "report/estimates.hpp"
#include "report/names.hpp"
#include "report/numbers.hpp"
#include "report/terminal_text.hpp"

namespace abduce::report {
namespace {

/// Longer explanations are told by how they differ from the best, where that is shorter.
constexpr std::size_t kFewClaims = 4;

const char* meaning_of(Method method) {
  switch (method) {
    case Method::mpe:
      return "The most probable states of all unobserved variables at once. Whatever an "
             "explanation does not name is in the state that is taken as normal.";
    case Method::mre:
      return "The statements about some of the hypotheses that the evidence supports most, by "
             "Bayes factor. An explanation leaves open whatever it does not name.";
    case Method::minimal:
      return "Sets of assumptions that account for the evidence, with none to spare.";
    case Method::tree:
      return "The paths of a tree that asks, at each step, about the hypothesis that tells most "
             "about the others.";
    case Method::causal_tree:
      return "The paths of a tree that sets, at each step, the hypothesis with the most causal "
             "effect on the evidence. The score is the log2 of how many times more probable that "
             "would make the evidence.";
    case Method::frugal:
      return "The states of the hypotheses that come out best most often, as the less relevant "
             "variables vary.";
    case Method::independent:
      return "The most probable accounts of the evidence that leave out each cause that would "
             "make no difference to it.";
    default:
      return "The most probable states of all the hypotheses at once. Any that an explanation "
             "does not name is false, so no two explanations can both be true.";
  }
}

/// Whether an explanation gives a state to every variable, and names those that are not normal.
bool is_complete(Method method) {
  return method == Method::map || method == Method::mpe || method == Method::frugal;
}

/// "as 1, but with a in place of b", or nothing if that would be no shorter.
std::string contrast(const Explanation& other, const Explanation& best, std::size_t most) {
  if (other.claims.size() <= kFewClaims) return "";
  const auto only_in = [](const Explanation& first, const Explanation& second) {
    const std::set<std::string_view> known(second.claims.begin(), second.claims.end());
    std::vector<std::string> claims = first.claims;
    std::erase_if(claims, [&](const std::string& claim) { return known.contains(claim); });
    return claims;
  };
  const std::vector<std::string> gained = only_in(other, best);
  std::vector<std::string> lost = only_in(best, other);
  if (!other.assignment.empty()) {  // A new state goes without saying that the old one is lost.
    std::set<std::string_view> changed;
    const auto variable = [](std::string_view claim) { return claim.substr(0, claim.find('=')); };
    for (const std::string& claim : gained) changed.insert(variable(claim));
    std::erase_if(lost,
                  [&](const std::string& claim) { return changed.contains(variable(claim)); });
  }
  const std::size_t changes = gained.size() + lost.size();
  if (changes == 0 || 2 * changes > other.claims.size()) return "";
  if (gained.empty()) return "as 1, but without " + listed(lost, "or", most);
  return "as 1, but with " + listed(gained, "and", most) +
         (lost.empty() ? "" : " in place of " + listed(lost, "and", most));
}

/// As a percentage unless `tiny`, when percentages would all read the same.
std::string chance(const Answer& answer, const Explanation& explanation, bool tiny) {
  if (!explanation.posterior) return "";
  if (!tiny || explanation.error >= 0.5) return percent(explanation.posterior, explanation.error);
  if (answer.log_evidence_error > 0 && explanation.log_joint && answer.log_evidence) {
    return from_log(*explanation.log_joint - *answer.log_evidence, answer.log_evidence_error);
  }
  if (*explanation.posterior > 1e-300 || !explanation.log_joint || !answer.log_evidence) {
    return number(explanation.posterior);
  }
  return from_log(*explanation.log_joint - *answer.log_evidence);
}

bool is_tiny(const Explanation& explanation) { return explanation.posterior.value_or(1) < 1e-3; }

Text standing(const Explanation& explanation) {
  if (!explanation.matter_of_course) return {};
  return *explanation.matter_of_course ? good("a matter of course") : warning("an exception");
}

std::string score_of(const Explanation& explanation) {
  if (!explanation.score) return "";
  std::string score = number(explanation.score);
  if (explanation.standard_error.value_or(0) == 0) return score;
  return score + " ± " + decimals(explanation.standard_error, 3);
}

std::string capitalised(std::string words) {
  std::ranges::replace(words, '_', ' ');
  if (!words.empty() && words[0] >= 'a' && words[0] <= 'z') words[0] += 'A' - 'a';
  return words;
}

/// The columns of `ranking_table`. Those after `kBar` say more than a posterior.
enum RankingColumn : std::size_t { kPlace, kWords, kPosterior, kBar, kStanding = 7 };

/// The rows of a ranking without their bars, as many to a line as fit `width`. Empty if two do not.
std::optional<Table> side_by_side(const Table& ranking, std::size_t width) {
  for (std::size_t across = std::min<std::size_t>(ranking.rows.size(), 3); across > 1; --across) {
    Table packed;
    std::vector<std::size_t> widths(2 * across);
    for (std::size_t i = 0; i < ranking.rows.size(); ++i) {
      if (i < across)
        packed.columns.insert(packed.columns.end(), {text_column(""), number_column("")});
      if (i % across == 0) packed.add({});
      const Row& row = ranking.rows[i];
      std::vector<Cell>& cells = packed.rows.back().cells;
      cells.emplace_back((cells.empty() ? "" : "  ") + row.at(kPlace).text + " " +
                         row.at(kWords).text);
      cells.push_back(row.at(kPosterior));
      for (std::size_t c = cells.size() - 2; c < cells.size(); ++c) {
        widths[c] = std::max(widths[c], display_width("  " + cells[c].text));
      }
    }
    if (std::reduce(widths.begin(), widths.end()) <= width) return packed;
  }
  return std::nullopt;
}

Table ranking_table(const Layout& layout, const Ranking& ranking) {
  const std::vector<Explanation>& all = ranking.explanations;
  const bool tiny = std::ranges::all_of(all, is_tiny);
  const Show factor = ranking.method == Method::mre ? Show::always : Show::detail;
  Table table{{number_column(""), text_column("Explanation"), number_column("Posterior"),
               bar_column(), number_column("Bayes factor", factor),
               number_column(capitalised(ranking.score_name)), number_column("Mean course"),
               text_column(""), text_column("Consilient", Show::detail),
               number_column("Log joint")}};
  for (const Explanation& e : all) {
    const std::size_t most = layout.fit(std::max(e.claims.size(), all[0].claims.size()), 8, 40);
    const bool first = table.rows.empty();
    const bool comparable = is_complete(ranking.method) || ranking.method == Method::minimal;
    std::string words =
        first || !comparable || layout.options.show_all ? "" : contrast(e, all[0], most);
    if (words.empty()) words = describe(e, ranking.method, most);
    table.add({muted(fmt::format("{}.", table.rows.size() + 1)),
               Text(std::move(words), first ? Tone::strong : Tone::plain),
               chance(layout.answer, e, tiny),
               e.posterior && !tiny && e.error < 0.5 ? Bar{*e.posterior} : Cell(),
               e.bayes_factor ? number(e.bayes_factor) : "", score_of(e),
               e.mean_course ? decimals(e.mean_course, 3) : "", standing(e),
               !e.consilient   ? ""
               : *e.consilient ? "yes"
                               : "no",
               e.log_joint && !e.posterior ? decimals(e.log_joint, 3) : ""});
  }
  const std::vector<std::size_t> shown = table.shown(layout.options);
  const auto needs_title = [](std::size_t column) { return column > kBar && column != kStanding; };
  if (layout.on_page() || tiny || std::ranges::any_of(shown, needs_title)) return table;
  for (Column& column : table.columns) column.title.clear();
  if (!layout.room.packed || shown.back() != kBar) return table;
  return side_by_side(table, layout.options.width).value_or(table);
}

void define_measures(Document& document, const Ranking& ranking) {
  const auto any = [&](auto Explanation::* field) {
    return std::ranges::any_of(ranking.explanations,
                               [&](auto& e) { return (e.*field).has_value(); });
  };
  document.define("Method " + name_of(ranking.method), meaning_of(ranking.method));
  if (any(&Explanation::log_joint) && !any(&Explanation::posterior)) {
    document.define(
        "Log joint",
        "The natural logarithm of the weight of the explanation together with the evidence.");
  }
  if (any(&Explanation::matter_of_course)) {
    document.define("A matter of course",
                    "The assumptions account for more than it takes to state them. An exception "
                    "accounts for little but itself.");
  }
  if (any(&Explanation::mean_course)) {
    document.define("Mean course",
                    "How well, from 0 to 1, the examples bear out the rules that prove them once "
                    "the assumptions have joined the theory.");
  }
  if (any(&Explanation::consilient)) {
    document.define("Consilient",
                    "The assumptions and the rules that they call on hang together, and do not "
                    "fall into separate accounts.");
  }
}

/// What an explanation that a search did not reach could have, or nothing if that could be
/// anything.
std::string at_best(const Ranking& ranking) {
  if (!ranking.bound) return "";
  const double bound = *ranking.bound;
  switch (ranking.bound_on) {
    case Ranking::BoundOn::bayes_factor:
      return "a Bayes factor of up to " + number(bound);
    case Ranking::BoundOn::log_joint:
      return "a log joint of up to " + decimals(bound, 3);
    case Ranking::BoundOn::size:
      return "as few as " + counted(static_cast<std::size_t>(bound), "assumption");
    default:
      if (bound >= 1) return "";
      return fmt::format(
          "a {} of up to {}",
          ranking.bound_on == Ranking::BoundOn::posterior ? "posterior" : "probability",
          bound < 1e-3 ? number(bound) : percent(bound));
  }
}

/// Whether the bound shows that what is listed is the best, though there is more.
bool only_the_list_was_cut(const Ranking& ranking) {
  if (!ranking.bound || ranking.explanations.empty()) return false;
  const Explanation& last = ranking.explanations.back();
  const Measure value = ranking.bound_on == Ranking::BoundOn::posterior   ? last.posterior
                        : ranking.bound_on == Ranking::BoundOn::log_joint ? last.log_joint
                                                                          : Measure{};
  return value && *ranking.bound <= *value + 1e-12 * std::abs(*value);
}

void add_caveat(Layout& layout, const Ranking& ranking) {
  // Minimal explanations with no bound are inexact for a reason that a note gives.
  if (ranking.samples == 0 &&
      (ranking.exact || (ranking.method == Method::minimal && !ranking.bound)))
    return;
  const std::string rival = at_best(ranking);
  if (only_the_list_was_cut(ranking)) {
    layout.document.add(Callout{
        fmt::format("These are the best {}; the next could have {}. A larger {} or {} lists more.",
                    grouped(ranking.explanations.size()), rival, spelled("--time-limit"),
                    spelled("--memory-limit")),
        true, true});
    return;
  }
  std::string text =
      ranking.samples > 0
          ? fmt::format("These are estimates from {} samples, with their standard errors.",
                        grouped(ranking.samples))
          : fmt::format(
                "The search was cut short, so these are not proven best{}. Allow it longer with "
                "{}.",
                rival.empty() ? "" : ": another could have " + rival, spelled("--time-limit"));
  layout.document.add(Callout{std::move(text), true, true});
}

void add_branches(Layout& layout, const Ranking& ranking) {
  if (ranking.tree.empty()) return;
  Tree tree{{{0, muted("the evidence")}}, 4};
  const std::size_t top = ranking.tree[0].depth;
  const std::size_t shown = layout.fit(ranking.tree.size(), 16, 500);
  for (std::size_t i = 0; i < shown; ++i) {
    const Branch& branch = ranking.tree[i];
    const std::string score = branch.score ? ", score " + signed_decimals(branch.score, 2) : "";
    tree.nodes.push_back({branch.depth + 1 - std::min(top, branch.depth),
                          branch.name + muted("  " + percent(branch.posterior) + score)});
  }
  layout.document.heading(ranking.method == Method::tree ? "Explanation tree" : "Causal tree",
                          "with the posterior of the path to each branch");
  layout.document.add(std::move(tree));
  layout.mention_rest(ranking.tree.size(), shown, "branch", "branches");
}

std::string why_none(const Ranking& ranking) {
  if (!ranking.refusal.empty()) return ranking.refusal;
  if (!ranking.exact) return "None was found before the search was cut short.";
  if (ranking.method == Method::mre) return "The evidence supports none of the hypotheses.";
  return "Nothing explains this.";
}

}  // namespace

std::string describe(const Explanation& explanation, Method method, std::size_t most) {
  const std::vector<std::string>& claims = explanation.claims;
  if (claims.empty()) {
    if (method == Method::mpe) return "every state that is taken as normal";
    if (explanation.assignment.size() == 1 && explanation.assignment[0].second != "false") {
      return explanation.assignment[0].first + '=' + explanation.assignment[0].second;
    }
    if (!explanation.presumed.empty()) return "nothing that the findings raise";
    return is_complete(method) ? "none of the hypotheses" : "nothing need be assumed";
  }
  const bool alone = is_complete(method) && claims.size() == 1 && explanation.presumed.empty() &&
                     explanation.assignment.size() > 1;
  return listed(claims, "and", most) + (alone ? " alone" : "");
}

void add_explanations(Layout& layout) {
  const Ranking& ranking = layout.answer.ranking;
  Document& document = layout.document;
  if (ranking.explanations.empty()) {
    document.add(Callout{why_none(ranking), !ranking.exact});
    return;
  }
  const bool one = ranking.explanations.size() == 1;
  std::string aside = ranking.method == Method::map ? "" : "method " + name_of(ranking.method);
  if (ranking.method == Method::minimal) aside = "assumptions that suffice, with none to spare";
  double error = 0;
  for (const Explanation& each : ranking.explanations) error += each.error;
  if (ranking.coverage.value_or(0) >= 1e-3 && !one && error < 0.5) {
    aside += fmt::format("{}together {} of the probability", aside.empty() ? "" : "; ",
                         percent(ranking.coverage, error));
  }
  document.heading(one ? "Best explanation" : "Best explanations", std::move(aside));
  document.add(ranking_table(layout, ranking));
  const Explanation& best = ranking.explanations[0];
  if (!best.presumed.empty() && best.assignment.size() > 1) {
    document.paragraph(muted(fmt::format(
        "{} also has {}{}.", one ? "It" : "Each",
        listed(best.presumed, "and", layout.fit(best.presumed.size(), 3, 40)),
        one ? ", which the findings do not raise" : ", unless it names another state")));
  }
  const auto names_rule = [](const Explanation& e) {
    return std::ranges::any_of(e.claims, [](auto& claim) { return claim.find('@') != claim.npos; });
  };
  if (ranking.method == Method::minimal && std::ranges::any_of(ranking.explanations, names_rule)) {
    document.paragraph(muted("head@N assumes that the probabilistic rule on line N takes effect."));
  }
  define_measures(document, ranking);
  add_caveat(layout, ranking);
  add_branches(layout, ranking);
  add_proofs(layout, ranking);
}

void add_comparison(Layout& layout) {
  Table table{{text_column("Method"), text_column("Best explanation"), number_column("Posterior"),
               number_column("Bayes factor"), text_column("")}};
  for (const Ranking& ranking : layout.answer.comparison) {
    const Text method = code(name_of(ranking.method));
    if (ranking.explanations.empty()) {
      table.add({method, muted(why_none(ranking))});
      continue;
    }
    const Explanation& best = ranking.explanations[0];
    table.add({method, describe(best, ranking.method, layout.fit(best.claims.size(), 6, 30)),
               chance(layout.answer, best, is_tiny(best)),
               best.bayes_factor ? number(best.bayes_factor) : "",
               warning(ranking.samples > 0 ? "sampled"
                       : ranking.exact     ? ""
                                           : "not proven best")});
  }
  layout.document.heading("Each method's best explanation");
  layout.document.add(std::move(table));
  for (const Ranking& ranking : layout.answer.comparison) {
    layout.document.define(name_of(ranking.method), meaning_of(ranking.method));
  }
  if (!layout.on_page() && !layout.options.show_all) return;
  for (const Ranking& ranking : layout.answer.comparison) add_branches(layout, ranking);
}

}  // namespace abduce::report
