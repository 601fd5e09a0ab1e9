#include "serve/controls.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <sstream>

#include "base/text.hpp"
#include "model/intervals.hpp"
#include "question/findings.hpp"
#include "question/roles.hpp"
#include "report/html_parts.hpp"
#include "report/numbers.hpp"

namespace abduce::serve {
namespace {

using report::escape_html;
using report::html_words;

/// More states than this go into a menu.
constexpr std::size_t kMostButtons = 6;
/// A longer list is cut, and the search box reaches the rest.
constexpr std::size_t kMostRows = 120;

std::string toggle(const std::string& change, const std::string& focus, bool pressed,
                   const std::string& label) {
  return fmt::format(R"(<button data-edit="{}" data-focus="{}" aria-pressed="{}">{}</button>)",
                     change, escape_html(focus), pressed, html_words(label));
}

std::string menu_item(const std::string& change, bool selected, const std::string& label) {
  return fmt::format(R"(<option value="{}"{}>{}</option>)", change, selected ? " selected" : "",
                     escape_html(label));
}

std::string menu(const std::string& label, const std::string& items) {
  return fmt::format(R"(<select aria-label="{0}" data-focus="{0}">{1}</select>)",
                     escape_html(label), items);
}

/// Submitting it makes the edit `verb`, whose value is `prefix` and what was typed.
std::string number_box(const std::string& verb, const std::string& prefix, const std::string& label,
                       std::string_view hint, std::string_view value) {
  return fmt::format(
      R"(<form data-verb="{0}" data-prefix="{1}"><input inputmode="decimal" aria-label="{2}" )"
      R"(data-focus="{2}" placeholder="{3}" value="{4}"></form>)",
      escape_html(verb), escape_html(prefix), escape_html(label), hint, escape_html(value));
}

/// A slider for each state's likelihood.
std::string unsure_form(const Variable& variable, const OpenCase::Entry* entry) {
  const bool soft = entry != nullptr && !question::observed_state(entry->observation);
  const double most = soft ? std::ranges::max(entry->observation.likelihoods) : 1;
  std::string html = fmt::format(
      R"(<details class="unsure"{}><summary>not sure</summary><form data-verb="enter" data-prefix="{}~">)"
      R"(<p class="quiet">How well does each state fit what you saw?</p>)",
      soft ? " open" : "", escape_html(variable.name));
  for (State state = 0; state < variable.states.size(); ++state) {
    html +=
        fmt::format(R"(<label>{}<input type="range" max="1" step="0.05" value="{:.2f}"></label>)",
                    html_words(title_of(variable, state)),
                    soft ? entry->observation.likelihoods[state] / most : 0.5);
  }
  return html + fmt::format(R"(<button data-focus="{}~">Enter</button></form></details>)",
                            escape_html(variable.name));
}

std::string name_of(const Variable& variable) {
  std::string aside = variable.title.empty() ? "" : variable.name;
  if (variable.cost) aside += fmt::format("{}cost {:g}", aside.empty() ? "" : ", ", *variable.cost);
  return fmt::format(R"(<div class="name">{} <span class="quiet">{}</span></div>)",
                     report::markup(title_of(variable), true), html_words(aside));
}

std::vector<VariableId> matching(const OpenCase& open, std::string_view wanted) {
  std::vector<VariableId> ids = open.visible();
  std::istringstream words(fold_case(wanted.substr(0, wanted.find_first_of("=~"))));
  for (std::string word; words >> word;) {
    std::erase_if(ids, [&](VariableId id) {
      const Variable& variable = open.network().variable(id);
      return fold_case(variable.name + ' ' + variable.title).find(word) == std::string::npos;
    });
  }
  if (const auto named = question::find_variable(open.network(), wanted)) {
    std::ranges::stable_partition(ids, [&](VariableId id) { return id == *named; });
  }
  return ids;
}

/// The variables that the roles call observable; without any, all, and those with no effects first.
std::vector<VariableId> usual_tests(const OpenCase& open) {
  const Network& network = open.network();
  std::vector<VariableId> ids = open.visible();
  for (const Observation& stated : network.evidence) std::erase(ids, stated.variable);
  const auto observable = [&](VariableId id) { return network.variable(id).observable(); };
  if (std::ranges::any_of(ids, observable)) {
    std::erase_if(ids, std::not_fn(observable));
    return ids;
  }
  std::vector<bool> has_effects(network.size());
  for (VariableId id = 0; id < network.size(); ++id) {
    for (const VariableId parent : network.parents(id)) has_effects[parent] = true;
  }
  std::ranges::stable_partition(ids, [&](VariableId id) { return !has_effects[id]; });
  return ids;
}

template <class Row>
std::vector<std::string> rows_of(const std::vector<VariableId>& ids, std::size_t all, Row row) {
  if (all == 0) return {R"(<p class="quiet">No variable matches.</p>)"};
  const std::size_t shown = std::min(ids.size(), kMostRows);
  std::vector<std::string> rows;
  for (const VariableId id : std::span(ids).first(shown)) rows.push_back(row(id));
  if (shown < all) {
    rows.push_back(fmt::format(R"(<p class="quiet">… and {} more: search for them by name.</p>)",
                               report::grouped(all - shown)));
  }
  return rows;
}

std::string role_row(const OpenCase& open, VariableId id) {
  const Variable& variable = open.network().variable(id);
  std::string roles;
  for (const Role role : {Role::fault, Role::test, Role::context}) {
    const std::string word(question::name_of(role));
    const bool has = variable.role == role;
    roles += toggle(edit("set.role." + variable.name, has ? "none" : word), variable.name + word,
                    has, word);
  }
  const std::string verb = "set.normal." + variable.name;
  const bool guessed = !variable.normal && open.normal[id] < variable.states.size();
  std::string states =
      menu_item(edit(verb, ""), !variable.normal,
                guessed ? title_of(variable, open.normal[id]) + " (a guess)" : "none");
  for (State state = 0; state < variable.states.size(); ++state) {
    states += menu_item(edit(verb, variable.states[state]), variable.normal == state,
                        title_of(variable, state));
  }
  const auto cost = [&](const std::string& kind, const std::optional<double>& value) {
    return number_box("set." + kind + '.' + variable.name, "", kind + " of " + variable.name, kind,
                      value ? fmt::format("{}", *value) : "");
  };
  return fmt::format(R"(<div class="role"><div>{}</div><div class="states">{}</div>{}{}{}</div>)",
                     report::markup(title_of(variable), true), roles,
                     menu("normal state of " + variable.name, states), cost("cost", variable.cost),
                     cost("repair", variable.repair));
}

}  // namespace

std::string state_controls(const OpenCase& open, VariableId id, Entering what) {
  const Variable& variable = open.network().variable(id);
  const bool finding = what == Entering::finding;
  const OpenCase::Entry* entry = nullptr;
  for (const OpenCase::Entry& each : finding ? open.findings : open.suppositions) {
    if (each.observation.variable == id) entry = &each;
  }
  const auto seen = entry != nullptr ? question::observed_state(entry->observation) : std::nullopt;
  const std::string undo =
      edit(finding ? "retract" : "unsuppose", entry != nullptr ? entry->text : "");
  const bool few = variable.states.size() <= kMostButtons;
  std::string html = few ? "" : menu_item(undo, !seen, finding ? "not observed" : "as it was");
  for (State i = 0; i < variable.states.size(); ++i) {
    const State state = variable.kind == Variable::Kind::atom ? 1 - i : i;
    const std::string label = open.network().label({id, state});
    const std::string enter = edit(finding ? "enter" : "suppose", label);
    html +=
        few ? toggle(seen == state ? undo : enter, label, seen == state, title_of(variable, state))
            : menu_item(enter, seen == state, title_of(variable, state));
  }
  if (!few) html = menu(title_of(variable), html);
  if (finding && !Scale(variable).empty()) {
    const std::string typed =
        entry != nullptr ? entry->text.substr(entry->text.rfind('=') + 1) : "";
    html += number_box("enter", variable.name + '=', title_of(variable) + " as a number", "number",
                       parse_number(typed) ? typed : "");
  }
  return fmt::format(
      R"(<div class="test" role="group" aria-label="{}">{}<div class="states">{}</div>{}</div>)",
      escape_html(title_of(variable)), name_of(variable), html,
      finding ? unsure_form(variable, entry) : "");
}

std::vector<std::string> test_list(const OpenCase& open, std::string_view wanted) {
  const bool searched = !trim(wanted).empty();
  const std::vector<VariableId> ids = searched ? matching(open, wanted) : usual_tests(open);
  return rows_of(ids, searched ? ids.size() : open.visible().size(),
                 [&](VariableId id) { return state_controls(open, id, Entering::finding); });
}

std::string role_list(const OpenCase& open, std::string_view wanted) {
  const std::vector<VariableId> ids = matching(open, wanted);
  std::string html =
      R"(<div class="role quiet"><div>Variable</div><div>Role</div>)"
      "<div>Normal state</div><div>Cost to observe</div><div>Cost to repair</div></div>";
  const auto row = [&](VariableId id) { return role_row(open, id); };
  for (const std::string& each : rows_of(ids, ids.size(), row)) html += each;
  return html;
}

std::string finding_chips(const CaseAddress& address, const OpenCase* open) {
  std::string html = "<h2>Findings</h2>";
  const std::vector<std::string> texts = address.all("e");
  const Evidence stated = open != nullptr ? open->network().evidence : Evidence();
  if (texts.empty() && stated.empty()) {
    html += R"(<p class="quiet">None yet. Click a state below to enter it.</p>)";
  }
  for (std::size_t i = texts.size(); i-- > 0;) {
    const std::string words =
        open == nullptr ? texts[i]
                        : question::wording(open->network(), open->findings[i].observation,
                                            question::Naming::titles);
    html +=
        fmt::format(R"(<button class="chip" data-edit="{}" aria-label="Retract {}">{}</button>)",
                    edit("retract", texts[i]), escape_html(words), html_words(words));
  }
  for (const Observation& finding : stated) {
    html += fmt::format(
        R"(<span class="chip" title="The program states this">{}</span>)",
        html_words(question::wording(open->network(), finding, question::Naming::titles)));
  }
  return html;
}

}  // namespace abduce::serve
