#include <fmt/core.h>

#include <cmath>
#include <map>

#include "report/answer/sections.hpp"
#include "report/numbers.hpp"

namespace abduce::report {
namespace {

/// A direct part smaller than this does not show in two decimals, and is not put into words.
constexpr double kSlight = 0.005;
/// The columns that a line spends on its indent, degree and gutters.
constexpr std::size_t kMargins = 11;
enum Corner { kBoth, kOnlyA, kOnlyB, kNeither };

/// Why the measures do not exist: one of the two is certain or impossible.
std::string why_undefined(const Answer& answer, const Pair& pair) {
  const Cells& p = pair.after;
  const bool first = p[kBoth] + p[kOnlyA] == 0 || p[kOnlyB] + p[kNeither] == 0;
  const Hypothesis& settled = answer.hypotheses[first ? pair.a : pair.b];
  return fmt::format("{} is {}", settled.short_name, settled.likely() ? "certain" : "ruled out");
}

/// Whether `a` is the more probable, or as near as rounding can tell.
bool first_leads(const Pair& pair) { return pair.after[kOnlyA] >= pair.after[kOnlyB] * (1 - 1e-9); }

/// What the less probable of the two would do to the other, were it found to be true.
std::string effect(const Answer& answer, const Pair& pair, bool by_name) {
  const bool a_leads = first_leads(pair);
  const Hypothesis& leader = answer.hypotheses[a_leads ? pair.a : pair.b];
  const Hypothesis& other = answer.hypotheses[a_leads ? pair.b : pair.a];
  const double now = leader.posterior;
  const double then =
      pair.after[kBoth] / (pair.after[kBoth] + pair.after[a_leads ? kOnlyB : kOnlyA]);
  const auto write = rough_percent(then) == rough_percent(now) ? percent : rough_percent;
  const std::string change =
      write(then) == write(now)
          ? "stay near " + write(now)
          : fmt::format("{} from {} to {}", *pair.degree > 0 ? "fall" : "rise", write(now),
                        write(then));
  if (by_name)
    return fmt::format("were {} true, {} would {}", other.short_name, leader.short_name, change);
  return "were the second true, the first would " + change;
}

/// How the two bear on each other, and whether `effect` would add to that.
std::pair<std::string, bool> relation(const Answer& answer, const Pair& pair) {
  if (!pair.degree) return {why_undefined(answer, pair), false};
  const double direct = pair.direct.value_or(0);
  if (*pair.degree == 0) {
    return {direct == 0 ? "independent" : "independent, given this evidence", false};
  }
  if (pair.before[kBoth] == 0) return {"can never both be true", false};
  if (pair.after[kBoth] == 0) return {"cannot both be true, given this evidence", false};
  if (*pair.degree > 0 && direct < -kSlight) {
    return {"tend to occur together, but this evidence sets them against each other", false};
  }
  if (*pair.degree < 0 && direct > kSlight) {
    return {"tend to occur apart, but this evidence links them", false};
  }
  if (*pair.degree < 0) return {"go together", true};
  return {pair.indirect.value_or(0) > direct ? "explain each other away" : "tend to occur apart",
          true};
}

/// Says as much as fits `room`, and leaves out the relation where it is that of the `previous`
/// line.
std::string in_words(const Answer& answer, const Pair& pair, const Pair* previous = nullptr,
                     std::size_t room = std::string::npos) {
  auto [words, has_effect] = relation(answer, pair);
  if (!has_effect) return std::move(words);
  const bool said = previous != nullptr && relation(answer, *previous).first == words;
  std::string named = effect(answer, pair, true);
  if (!said && words.size() + 2 + named.size() <= room) return words + ": " + named;
  if (named.size() <= room) return named;
  const std::string unnamed = effect(answer, pair, false);
  return unnamed.size() <= room ? unnamed : words;
}

std::string title(const Answer& answer, const Pair& pair) {
  const std::string& a = answer.hypotheses[pair.a].short_name;
  const std::string& b = answer.hypotheses[pair.b].short_name;
  return first_leads(pair) ? a + " vs " + b : b + " vs " + a;
}

void define_parts(Document& document) {
  document.define("Direct and indirect",
                  "The competition on a log scale, split into the part that held before the "
                  "evidence and the part that the evidence brings by explaining away.");
}

/// The 2x2 tables and the measures, which a cell of the heat map opens.
std::shared_ptr<const Document> close_up(const Answer& answer, const Pair& pair) {
  const std::string& a = answer.hypotheses[pair.a].short_name;
  const std::string& b = answer.hypotheses[pair.b].short_name;
  auto document = std::make_shared<Document>(title(answer, pair));
  document->paragraph(in_words(answer, pair));
  for (const bool after : {false, true}) {
    const Cells& p = after ? pair.after : pair.before;
    Table table{{text_column(after ? "Given the evidence" : "Before the evidence"),
                 number_column(b), number_column("not " + b)}};
    table.add({a, percent(p[kBoth]), percent(p[kOnlyA])});
    table.add({"not " + a, percent(p[kOnlyB]), percent(p[kNeither])});
    document->add(std::move(table));
  }
  document->add(Facts{{{"Degree", strong(signed_decimals(pair.degree, 2))},
                       {"On a log scale", signed_decimals(pair.log_degree, 2)},
                       {"Direct part", signed_decimals(pair.direct, 2)},
                       {"Indirect part", signed_decimals(pair.indirect, 2)}}});
  define_parts(*document);
  return document;
}

void add_heat_map(Layout& layout) {
  const Answer& answer = layout.answer;
  std::map<std::size_t, std::size_t> places;  // from a hypothesis to its row
  for (const auto* pairs : {&answer.pairs, &answer.other_pairs}) {
    for (const Pair& pair : *pairs) places.insert({{pair.a, 0}, {pair.b, 0}});
  }
  const std::size_t count = places.size();
  const std::size_t shown = layout.fit(count, 0, 14);
  places.erase(std::next(places.begin(), shown), places.end());
  HeatMap map{.low = "go together", .high = "compete"};
  for (auto& [hypothesis, place] : places) {
    place = map.rows.size();
    map.rows.push_back(answer.hypotheses[hypothesis].short_name);
  }
  map.columns = map.rows;
  for (const auto* pairs : {&answer.pairs, &answer.other_pairs}) {
    for (const Pair& pair : *pairs) {
      if (!places.contains(pair.a) || !places.contains(pair.b)) continue;
      HeatMap::Entry entry{places[pair.a], places[pair.b], pair.degree,
                           pair.degree ? signed_decimals(pair.degree, 2) : "n/a",
                           close_up(answer, pair)};
      map.entries.push_back(entry);
      std::swap(entry.row, entry.column);
      map.entries.push_back(std::move(entry));
    }
  }
  layout.document.add(std::move(map));
  layout.document.paragraph(muted("Each cell opens to the pair's probabilities."));
  layout.mention_rest(count, shown, "hypothesis", "hypotheses");
}

void add_simplifications(Layout& layout) {
  const std::vector<Simplification>& all = layout.answer.simplifications;
  for (std::size_t i = 0; i < all.size(); ++i) {
    const Simplification& s = all[i];
    std::string ways = s.treated_as;
    for (; i + 1 < all.size() && all[i + 1].chosen == s.chosen; ++i) {
      if (all[i + 1].treated_as != all[i].treated_as) ways += " or as " + all[i + 1].treated_as;
    }
    layout.document.add(
        Callout{fmt::format("Treating {} and {} as {} would wrongly choose {}{}.", s.a, s.b, ways,
                            s.chosen, s.right == "neither" ? "" : ", not " + s.right),
                true});
  }
}

}  // namespace

void add_competition(Layout& layout) {
  const Answer& answer = layout.answer;
  Document& document = layout.document;
  const bool asked = answer.kind == Answer::Kind::compete;
  if (answer.pairs.empty() && (!layout.on_page() || answer.other_pairs.empty())) {
    if (asked) document.add(Callout{"Competition needs two hypotheses on different variables."});
    add_simplifications(layout);
    return;
  }
  Table table{{text_column(layout.on_page() ? "Pair" : ""), number_column("Degree"),
               number_column("Direct", asked ? Show::always : Show::detail),
               number_column("Indirect", asked ? Show::always : Show::detail), text_column("")}};

  const std::size_t shown = layout.fit(answer.pairs.size(), asked ? 15 : 3, asked ? 100 : 5);
  std::size_t room = std::string::npos;
  if (!asked && !appears(Show::detail, layout.options)) {  // one line for each pair
    table.columns[1].title.clear();
    for (std::size_t i = 0; i < shown; ++i) {
      const std::size_t taken = title(answer, answer.pairs[i]).size() + kMargins;
      room = std::min(room, std::max(layout.options.width, taken) - taken);
    }
  }
  for (std::size_t i = 0; i < shown; ++i) {
    const Pair& pair = answer.pairs[i];
    const Tone tone = pair.degree.value_or(0) > 0 ? Tone::warning : Tone::plain;
    table.add({title(answer, pair), Text(signed_decimals(pair.degree, 2), tone),
               signed_decimals(pair.direct, 2), signed_decimals(pair.indirect, 2),
               in_words(answer, pair, i == 0 ? nullptr : &answer.pairs[i - 1], room)});
  }
  document.heading("Competition", "+1: only one can be true; 0: unrelated; -1: they go together");
  if (layout.on_page()) add_heat_map(layout);
  document.add(std::move(table));
  if (asked || !layout.on_page()) layout.mention_rest(answer.pairs.size(), shown, "pair");
  document.define("Degree", "Above 0, learning that one is true would make the other less likely.");
  define_parts(document);
  add_simplifications(layout);
}

}  // namespace abduce::report
