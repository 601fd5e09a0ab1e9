#include "serve/workbench.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "abduce/report.hpp"
#include "api/loaded_model.hpp"
#include "report/html_parts.hpp"
#include "report/json.hpp"
#include "report/names.hpp"
#include "serve/controls.hpp"
#include "serve/panels.hpp"

namespace abduce::serve {
namespace {

using report::html_words;

constexpr std::string_view kPage =
#include <embedded/index.html.inc>
    ;
constexpr std::string_view kScript =
#include <embedded/workbench.js.inc>
    ;
constexpr std::string_view kStyle =
#include <embedded/workbench.css.inc>
    ;
constexpr std::string_view kPolicy =
    "default-src 'none'; script-src 'self'; connect-src 'self'; style-src 'self' 'unsafe-inline'; "
    "img-src data:; form-action 'none'; base-uri 'none'; frame-ancestors 'none'";

constexpr std::array<std::pair<std::string_view, std::string_view>, 5> kViews{
    {{"", "Diagnosis"},
     {"map", "Map"},
     {"sensitivity", "How sure?"},
     {"whatif", "What if?"},
     {"roles", "Roles"}}};

std::string tab_bar(std::string_view shown) {
  std::string html;
  for (const auto& [name, label] : kViews) {
    html += fmt::format(R"(<button data-edit="{0}" data-focus="{1}"{2}>{1}</button>)",
                        edit("set.view", std::string(name)), label,
                        name == shown ? R"( aria-current="page")" : "");
  }
  return html;
}

std::string link(std::string_view path, const CaseAddress& address, std::string_view label) {
  return fmt::format(R"(<a href="{0}?{1}" download data-focus="{0}">{2}</a>)", path,
                     report::escape_html(to_query(address.fields)), label);
}

std::string top_bar(const std::string& model, const CaseAddress& address) {
  return fmt::format(
      R"(<h1>{} <span class="quiet">abduce</span></h1>{}{})"
      R"(<button class="link" data-edit="clear=" data-focus="clear">New case</button>)",
      html_words(model), link("report.html", address, "Save report"),
      link("findings.txt", address, "Save findings"));
}

std::string roles_panel(const OpenCase& open, std::string_view wanted) {
  return fmt::format(
      "<p>A <b>fault</b> is what you want to find, a <b>test</b> is what you can observe, and "
      "<b>context</b> is a circumstance that is never offered as a cause. {} to use them with "
      R"(<span class="ab-code">--roles</span>.</p>{})",
      link("roles.csv", open.address, "Download the roles"), role_list(open, wanted));
}

Response download(std::string_view type, std::string body) {
  return {200, type, std::move(body), {{"Content-Disposition", "attachment"}}};
}

/// The case before its last change to the findings.
Question one_step_back(const OpenCase& open, const Fields& query) {
  Question earlier = CaseAddress::before(query).question();
  earlier.limits = open.question.limits;
  if (CaseAddress::before(query).all("e") == open.address.all("e") && !earlier.evidence.empty()) {
    earlier.evidence.pop_back();
  }
  return earlier;
}

Diagnosis main_panel(const OpenCase& open, const Fields& query) {
  const std::string_view name = field(open.address.fields, "view");
  if (name == "roles") return {roles_panel(open, field(query, "find"))};
  const bool has_findings = !open.evidence().empty();
  if (!has_findings && name != "map" && (!name.empty() || !open.subject->probabilistic)) {
    return {R"(<p class="ab-callout">Enter a finding to begin.</p>)"};
  }
  const Answer answer =
      !has_findings && !open.subject->probabilistic
          ? Answer()
          : open.model().explain(open.question, {.brief = !name.empty(), .tests = kTestsOffered});
  if (name == "map") return {map_panel(open, answer)};
  if (name == "sensitivity") return {command_panel(open, name)};
  if (name == "whatif") return {whatif_panel(open, answer)};
  return diagnosis_panel(open, answer, one_step_back(open, query));
}

}  // namespace

OpenCase Workbench::open(CaseAddress address, const WatchedModel::Edition& edition,
                         const Limits& limits) {
  auto subject = subjects_.get({edition.version, address.role_fields()}, [&] {
    const std::vector<VariableRole> roles = address.roles();
    return Subject(roles.empty() ? edition.model : with_roles(edition.model, roles), limits);
  });
  return {std::move(subject), std::move(address), limits};
}

Response Workbench::view(const Fields& query, const WatchedModel::Edition& edition,
                         const Limits& limits) {
  std::string alert;
  if (!edition.fault.empty()) {
    alert = fmt::format(
        "<p>The model's file has changed and cannot be read, so the last good one goes on "
        "answering.\n{}</p>",
        html_words(edition.fault));
  }
  // An edit that makes no sense is refused, and the case stays as it was.
  const CaseAddress unedited = CaseAddress::before(query);
  CaseAddress address = CaseAddress::after(query);
  const bool adds =
      address.entered + address.supposed > 0 || address.role_fields() != unedited.role_fields();
  std::optional<OpenCase> opened;
  std::optional<Diagnosis> panel;
  bool refused = false;
  while (!panel) {
    try {
      opened.reset();
      opened.emplace(open(address, edition, limits));
      panel = main_panel(*opened, query);
    } catch (const Error& error) {
      if (adds && !refused && dynamic_cast<const InputError*>(&error) != nullptr) {
        alert += fmt::format("<p>Not entered: {}</p>", html_words(error.what()));
        address = unedited;
        refused = true;
      } else {
        panel = {
            fmt::format(R"(<p class="ab-callout ab-caveat">{}</p>)", html_words(error.what()))};
      }
    }
  }
  if (opened) address = opened->address;
  const std::string model = report::file_name(edition.model.loaded().name());
  report::JsonWriter json;
  json.begin_object().field("case", to_query(address.fields)).field("version", edition.version);
  json.field("title", model + " · abduce").field("refused", refused).key("parts").begin_object();
  json.field("top", top_bar(model, address)).field("alert", alert);
  json.field("findings", finding_chips(address, opened ? &*opened : nullptr));
  json.field("tests",
             opened ? test_list(*opened, field(query, "find")) : std::vector<std::string>());
  json.field("tabs", tab_bar(field(address.fields, "view")));
  json.field("panel", panel->html).field("status", panel->verdict);
  return {.body = json.end_object().end_object().finish()};
}

std::optional<Response> Workbench::respond(const Request& request,
                                           const WatchedModel::Edition& edition,
                                           const Limits& limits) {
  const std::string& path = request.path;
  const auto opened = [&] { return open(CaseAddress::before(request.query), edition, limits); };
  if (path == "/") {
    return Response{
        200, "text/html", std::string(kPage), {{"Content-Security-Policy", std::string(kPolicy)}}};
  }
  if (path == "/workbench.js") return Response{200, "text/javascript", std::string(kScript)};
  if (path == "/workbench.css")
    return Response{200, "text/css", std::string(report::style_sheet()).append(kStyle)};
  if (path == "/version")
    return Response{.body = fmt::format(R"({{"version": {}}})", edition.version)};
  if (path == "/view") return view(request.query, edition, limits);
  if (path == "/tests") {
    const OpenCase each = opened();
    const std::string_view wanted = field(request.query, "find");
    report::JsonWriter json;
    json.begin_object().field("tests", test_list(each, wanted));
    if (field(each.address.fields, "view") == "roles")
      json.field("panel", roles_panel(each, wanted));
    return Response{.body = json.end_object().finish()};
  }
  if (path == "/report.html") {
    const OpenCase each = opened();
    return download("text/html", render(each.model().explain(each.question), {OutputFormat::html}));
  }
  if (path == "/findings.txt") {
    std::string lines;
    for (const std::string& finding : CaseAddress::before(request.query).all("e"))
      lines += finding + '\n';
    return download("text/plain", std::move(lines));
  }
  if (path == "/roles.csv") {
    return download("text/csv",
                    render(opened().model().info({.limits = limits}), {OutputFormat::csv}));
  }
  return std::nullopt;
}

}  // namespace abduce::serve
