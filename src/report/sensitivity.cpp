#include "report/sensitivity.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <span>
#include <tuple>
#include <unordered_set>
#include <utility>

#include "base/spelling.hpp"
#include "base/text.hpp"
#include "report/csv.hpp"
#include "report/json.hpp"
#include "report/names.hpp"
#include "report/numbers.hpp"
#include "report/titles.hpp"

namespace abduce {
namespace report {
namespace {

using Parameter = Sensitivity::Parameter;

/// In the order of `Sensitivity::Row::Kind`.
constexpr std::array kRowKinds = {"table", "link", "leak", "clause", "potential"};

std::string given_states(const Sensitivity::Row& row) {
  std::string text;
  for (const auto& [parent, state] : row.given) {
    text += fmt::format("{}{}={}", text.empty() ? "" : ", ", parent, state);
  }
  return text;
}

/// `to` with the fewest digits that tell it from `from`, rounded away from that, so that a sentence
/// about what happens beyond `to` is true of the number shown.
std::string beyond(double to, double from, double most) {
  if (to == 0 || to == most) return fmt::format("{:g}", to);
  const double room = std::min({std::abs(to - from), to, most - to});
  if (room == 0) return fmt::format("{:g}", to);
  const double unit = std::pow(10, std::floor(std::log10(room)) - 1);
  const double steps =
      to > from ? std::floor(to / unit + 1e-9) + 1 : std::ceil(to / unit - 1e-9) - 1;
  return fmt::format("{:.12g}", steps * unit);
}

std::string changed_value(const Sensitivity& result, const Parameter& parameter, double to) {
  const bool weight = result.rows[parameter.row].kind == Sensitivity::Row::Kind::potential;
  return beyond(to, parameter.value, weight ? HUGE_VAL : 1);
}

Text were_it(const Sensitivity& result, const Parameter& parameter, double to) {
  const std::string changed = changed_value(result, parameter, to);
  const int digits = std::max(3, static_cast<int>(changed.size()) - 2);
  return "Were " + strong(result.label(parameter)) +
         fmt::format(" {} and not {:.{}g}, ", changed, parameter.value, digits);
}

/// One for each row, since a row's entries move together: its greatest, or of two that mirror each
/// other the smaller number.
std::vector<const Parameter*> weightiest(const Sensitivity& result) {
  const auto swing = [](const Parameter& each) { return std::abs(each.doubled - each.halved); };
  std::vector<const Parameter*> found;
  std::unordered_set<std::size_t> rows;
  for (const Parameter& each : result.parameters) {
    if (swing(each) < 1e-12 && !each.flips_at) continue;
    if (rows.insert(each.row).second) {
      found.push_back(&each);
    } else if (const Parameter*& last = found.back(); last->row == each.row &&
                                                      each.value < last->value &&
                                                      swing(each) > swing(*last) * (1 - 1e-6)) {
      last = &each;
    }
  }
  return found;
}

Text tornado_bar(const Parameter& parameter, double centre, double reach) {
  constexpr long kSide = 6;
  const auto cells = [&](double end) {
    return std::lround(std::abs(end - centre) / reach * kSide);
  };
  const auto [low, high] = std::minmax({parameter.halved, parameter.doubled, centre});
  std::string bar;
  for (long i = -kSide; i <= cells(high); ++i)
    bar += i == 0 ? "│" : i < -cells(low) ? "\u00A0" : "█";
  return muted(bar);
}

void add_parameters(Document& document, const Sensitivity& result, const RenderOptions& options) {
  const std::vector<const Parameter*> all = weightiest(result);
  if (all.empty()) {
    document.paragraph("No small change to any one number moves it.");
    return;
  }
  const std::size_t most = options.show_all                       ? all.size()
                           : options.format == OutputFormat::html ? 30
                                                                  : 6;
  const auto shown = std::span(all).first(std::min(most, all.size()));
  double reach = 1e-12;
  for (const Parameter* each : shown) {
    reach = std::max({reach, std::abs(each->halved - result.posterior),
                      std::abs(each->doubled - result.posterior)});
  }
  document.heading("What it rests on",
                   "its probability, with each number's odds halved and doubled");
  TornadoChart chart{"Probability of " + result.hypothesis, result.posterior, "odds halved",
                     "odds doubled"};
  Table table{{text_column("Number"), number_column("Is"), number_column("Halved"),
               text_column("", Show::terminal_only), number_column("Doubled"),
               number_column("Derivative", Show::detail), number_column("Flips at"),
               text_column("To", Show::detail)}};
  for (const Parameter* each : shown) {
    const std::string label = result.label(*each);
    if (chart.bars.size() < 15) chart.bars.push_back({label, each->halved, each->doubled});
    table.add({label, number(each->value), percent(each->halved),
               tornado_bar(*each, result.posterior, reach), percent(each->doubled),
               number(each->derivative),
               each->flips_at ? changed_value(result, *each, *each->flips_at) : "",
               each->flips_to});
  }
  document.add(std::move(chart), Show::page_only);
  document.add(std::move(table));
  if (shown.size() < all.size()) {
    document.paragraph(muted(fmt::format(
        "… and {}: see {}", counted(all.size() - shown.size(), "more row"), spelled("--all"))));
  }
  document.define(
      "Halved, doubled",
      "The leading hypothesis's probability if that number's odds were halved or doubled, "
      "with the rest of its row scaled in proportion.");
  document.define("Flips at",
                  "The nearest value of that number at which another hypothesis leads.");
}

Text lead_cell(const Sensitivity& result, const std::optional<Sensitivity::Lead>& lead) {
  if (!lead) return muted("–");
  if (lead->leader == result.hypothesis) return rough_percent(lead->posterior);
  return rough_percent(lead->posterior) + "; " + warning(lead->leader) +
         fmt::format(" leads, at {}", rough_percent(lead->leader_posterior));
}

void add_finding_effects(Document& document, const Sensitivity& result,
                         const RenderOptions& options) {
  if (result.findings.empty()) return;
  std::vector<const Sensitivity::FindingEffect*> effects;
  effects.reserve(result.findings.size());
  for (const auto& each : result.findings) effects.push_back(&each);
  const auto weight = [&](const Sensitivity::FindingEffect* each) {
    const Sensitivity::Lead& wrong = each->wrong ? *each->wrong : each->missing;
    return std::tuple(each->missing.leader != result.hypothesis, wrong.leader != result.hypothesis,
                      std::abs(wrong.posterior - result.posterior));
  };
  std::ranges::stable_sort(effects, std::greater{}, weight);
  const std::size_t shown =
      std::min(effects.size(), appears(Show::detail, options) ? effects.size() : 5);
  Table table{{text_column("Finding"), text_column("If missing"), text_column("If wrong")}};
  for (const auto* each : std::span(effects).first(shown)) {
    table.add({each->finding, lead_cell(result, each->missing), lead_cell(result, each->wrong)});
  }
  document.heading("Without each finding", "the probability of " + result.hypothesis);
  document.add(std::move(table));
  if (shown < effects.size()) {
    document.paragraph(muted(fmt::format(
        "… and {}: see {}", counted(effects.size() - shown, "more finding"), spelled("--all"))));
  }
  document.define("If wrong",
                  "Had the variable been in one of the states that the finding rules out.");
}

Document sensitivity_document(const Sensitivity& result, const RenderOptions& options) {
  Document document("What the diagnosis rests on", file_name(result.model));
  Text premises = given_text(result.evidence, options);
  if (!result.interventions.empty()) premises += ", after setting " + listed(result.interventions);
  document.paragraph(std::move(premises));
  const bool level = result.rival_posterior >= result.posterior * (1 - 1e-12);
  Text verdict = strong(result.hypothesis);
  if (result.rival.empty() || level) {
    verdict += fmt::format(" is at {}{}.", percent(result.posterior),
                           level ? ", level with " + result.rival : "");
  } else {
    verdict += fmt::format(" leads at {}, ahead of {} at {}.", percent(result.posterior),
                           result.rival, percent(result.rival_posterior));
  }
  document.add(Callout{std::move(verdict)});
  List changes{smallest_changes(result)};
  if (!result.rival.empty() && !level && result.nearest(&Parameter::flips_at) == nullptr) {
    changes.items.insert(changes.items.begin(), "No change to one number puts another ahead.");
  }
  if (!changes.items.empty()) document.add(std::move(changes));
  add_parameters(document, result, options);
  add_finding_effects(document, result, options);
  for (const std::string& note : result.notes) document.add(Callout{note, true});
  return document;
}

std::string sensitivity_json(const Sensitivity& result) {
  JsonWriter json;
  json.begin_object().field("model", result.model).field("evidence", result.evidence);
  json.field("interventions", result.interventions).field("hypothesis", result.hypothesis);
  json.field("posterior", result.posterior);
  const auto name_or_null = [&](std::string_view key, const std::string& name) {
    name.empty() ? json.key(key).null() : json.field(key, name);
  };
  name_or_null("rival", result.rival);
  json.field("rival_posterior", result.rival_posterior);
  json.objects("parameters", result.parameters, [&](const Parameter& each) {
    const Sensitivity::Row& row = result.rows[each.row];
    json.field("label", result.label(each))
        .field("kind", kRowKinds.at(static_cast<std::size_t>(row.kind)));
    if (row.kind == Sensitivity::Row::Kind::clause) {
      json.field("variable", each.state).field("state", "true").field("clause", row.clause);
      json.field("file", row.place.file).field("line", row.place.line);
    } else {
      json.field("variable", row.variable).field("state", each.state);
    }
    json.key("given").begin_object();
    for (const auto& [parent, state] : row.given) json.field(parent, state);
    json.end_object().field("value", each.value).field("derivative", each.derivative);
    json.field("halved", each.halved)
        .field("doubled", each.doubled)
        .field("flips_at", each.flips_at);
    name_or_null("flips_to", each.flips_to);
    json.field("even_at", each.even_at);
  });
  json.objects("findings", result.findings, [&](const Sensitivity::FindingEffect& each) {
    json.field("finding", each.finding).field("if_missing", each.missing.posterior);
    json.field("leader_if_missing", each.missing.leader);
    json.field("if_wrong", each.wrong ? each.wrong->posterior : NAN);
    name_or_null("leader_if_wrong", each.wrong ? each.wrong->leader : "");
  });
  return json.field("exact", result.exact).field("notes", result.notes).end_object().finish();
}

std::string sensitivity_csv(const Sensitivity& result) {
  std::string csv =
      "label,kind,variable,state,given,value,derivative,halved,doubled,flips_at,flips_to,even_at\n";
  for (const Parameter& each : result.parameters) {
    const Sensitivity::Row& row = result.rows[each.row];
    const bool clause = row.kind == Sensitivity::Row::Kind::clause;
    csv += csv_line(
        {csv_field(result.label(each)), kRowKinds.at(static_cast<std::size_t>(row.kind)),
         csv_field(clause ? each.state : row.variable), csv_field(clause ? "true" : each.state),
         csv_field(given_states(row)), csv_number(each.value), csv_number(each.derivative),
         csv_number(each.halved), csv_number(each.doubled), csv_number(each.flips_at),
         csv_field(each.flips_to), csv_number(each.even_at)});
  }
  return csv;
}

}  // namespace

std::vector<Text> smallest_changes(const Sensitivity& result) {
  std::vector<Text> sentences;
  const auto is_change = [](const Parameter& each, double to) { return to != each.value; };
  const auto at_end = [](double to) { return to == 0 || to == 1; };
  if (const Parameter* each = result.nearest(&Parameter::flips_at);
      each && is_change(*each, *each->flips_at)) {
    sentences.push_back(were_it(result, *each, *each->flips_at) + strong(each->flips_to) +
                        (at_end(*each->flips_at) ? " would draw level." : " would lead."));
  }
  if (const Parameter* each = result.nearest(&Parameter::even_at);
      each && is_change(*each, *each->even_at)) {
    const char* how = at_end(*each->even_at)   ? "as likely as"
                      : result.posterior > 0.5 ? "less likely than"
                                               : "more likely than";
    sentences.push_back(were_it(result, *each, *each->even_at) +
                        fmt::format("{} would be {} not.", result.hypothesis, how));
  }
  return sentences;
}

Text given_text(const std::vector<std::string>& findings, const RenderOptions& options) {
  if (findings.empty()) return "With no evidence";
  return "Given " + listed(findings, "and", appears(Show::detail, options) ? findings.size() : 6);
}

}  // namespace report

std::string Sensitivity::label(const Parameter& parameter) const {
  const Row& row = rows[parameter.row];
  const std::string own = row.variable + '=' + parameter.state;
  const std::string given = report::given_states(row);
  switch (row.kind) {
    case Row::Kind::link:
      return fmt::format("P({} causes {})", given, own);
    case Row::Kind::leak:
      return fmt::format("P({} with no cause)", own);
    case Row::Kind::clause:
      return fmt::format("P({}) on line {}", parameter.state, row.place.line);
    case Row::Kind::potential:
      return fmt::format("weight({}{}{})", given, given.empty() ? "" : ", ", own);
    default:
      return fmt::format("P({}{}{})", own, given.empty() ? "" : " | ", given);
  }
}

const Sensitivity::Parameter* Sensitivity::nearest(
    std::optional<double> Parameter::* target) const {
  const Parameter* best = nullptr;
  std::tuple<float, float, double> least;
  for (const Parameter& each : parameters) {
    const std::optional<double>& to = each.*target;
    if (!to) continue;
    // Rounded, so that of two that mirror each other the smaller number is taken, which reads
    // better.
    const std::tuple<float, float, double> key(distance(each, *to), std::abs(*to - each.value),
                                               each.value);
    if (best != nullptr && key >= least) continue;
    best = &each;
    least = key;
  }
  return best;
}

std::string render(const Sensitivity& result, const RenderOptions& options) {
  if (options.format == OutputFormat::json) return report::sensitivity_json(result);
  if (options.format == OutputFormat::csv) return report::sensitivity_csv(result);
  if (!result.titles.empty()) return render(report::with_titles(result), options);
  return report::render(report::sensitivity_document(result, options), options);
}

}  // namespace abduce
