#include "report/html.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <unordered_map>

#include "report/html_parts.hpp"

namespace abduce::report {
namespace {

/// In the order of `Tone`.
constexpr std::array<std::string_view, 7> kTones = {"",    "strong",  "muted", "good",
                                                    "bad", "warning", "code"};
/// Browsers flatten deep markup, so deeper nodes of a tree give their depth as a number.
constexpr std::size_t kDeepestNested = 30;
/// A last column with cells longer than this moves under its row on a phone.
constexpr std::size_t kProseLength = 28;
/// A heat map whose column names would need more characters than this sets them upright.
constexpr std::size_t kLevelHeadings = 80;
/// Stands in ids until the page's hash is known. Escaping keeps it out of all other text.
constexpr char kPageMark = '\x01';

double clamped(double share) { return share > 0 ? std::min(share, 1.0) : 0; }

/// On a phone, `breakable` text may also wrap after each "=" and "_".
std::string markup(const Text& text, bool breakable = false) {
  std::string html;
  for (const auto& [words, tone] : text.spans) {
    std::string safe;
    for (const char c : escape_html(words)) {
      safe += c;
      if (breakable && (c == '=' || c == '_')) safe += "<wbr>";
    }
    html += tone == Tone::plain ? safe
                                : fmt::format(R"(<span class="ab-{}">{}</span>)",
                                              kTones[static_cast<std::size_t>(tone)], safe);
  }
  return html;
}

std::string markup(const Cell& cell) {
  if (!cell.bar) return markup(cell.text, true);
  std::string html = fmt::format(R"(<span class="ab-bar"><i style="width:{:.1f}%"></i>)",
                                 100 * clamped(cell.bar->value));
  if (cell.bar->from) {
    html += fmt::format(R"(<u style="left:{:.1f}%"></u>)", 100 * clamped(*cell.bar->from));
  }
  return html + "</span>";
}

/// The attributes of a table's row or a program's line.
std::string tint(std::optional<double> shade, bool marked, std::string classes = {}) {
  if (shade) classes += " ab-shaded";
  if (marked) classes += " ab-marked";
  return (classes.empty() ? "" : fmt::format(R"( class="{}")", classes)) +
         (shade ? fmt::format(R"( style="--shade:{:.2f}")", clamped(*shade)) : "");
}

class Page {
 public:
  explicit Page(const RenderOptions& options) : options_(options) {}

  void write(const Document& document) {
    for (const auto& [block, show] : document.blocks) {
      if (appears(show, options_)) std::visit([this](const auto& part) { write(part); }, block);
    }
  }

  /// Ids hold a hash of the page, so that several reports can share a notebook.
  std::string finish() const {
    const std::string hash = fmt::format("ab{:x}", std::hash<std::string>{}(out_) & 0xFFFFFFFF);
    std::string html;
    std::size_t from = 0;
    for (std::size_t mark = 0; (mark = out_.find(kPageMark, from)) != out_.npos; from = mark + 1) {
      html.append(out_, from, mark - from) += hash;
    }
    return html.append(out_, from);
  }

 private:
  void write(const Heading& heading) {
    const std::string aside = markup(heading.aside);
    out_ += fmt::format("<h{0}>{1}{2}</h{0}>\n", heading.level > 1 ? 3 : 2, markup(heading.text),
                        aside.empty() ? "" : " <small>" + aside + "</small>");
  }

  void write(const Paragraph& paragraph) {
    if (paragraph.text.empty()) return;
    out_ += (paragraph.is_footnote() ? R"(<p class="ab-footnote">)" : "<p>") +
            markup(paragraph.text) + "</p>\n";
  }

  void write(const Callout& callout) {
    out_ += fmt::format("<p class=\"ab-callout{}\">{}</p>\n", callout.caveat ? " ab-caveat" : "",
                        markup(callout.text));
  }

  void write(const Definition& definition) {
    out_ += fmt::format("<p class=\"ab-definition\"><dfn>{}:</dfn> {}</p>\n",
                        escape_html(definition.term), escape_html(definition.meaning));
  }

  void write(const List& list) {
    out_ += "<ul>";
    for (const Text& item : list.items) out_ += "<li>" + markup(item) + "</li>\n";
    out_ += "</ul>\n";
  }

  void write(const Facts& facts) {
    out_ += "<dl>";
    for (const auto& [label, value] : facts.rows) {
      out_ += fmt::format("<dt>{}</dt><dd>{}</dd>\n", escape_html(label), markup(value));
    }
    out_ += "</dl>\n";
  }

  void write(const Table& table) {
    const std::vector<std::size_t> shown = table.shown(options_);
    if (shown.empty()) return;
    const std::size_t last = shown.back();
    const auto wordy = [&](const Row& row) {
      return row.at(last).text.plain().size() > kProseLength;
    };
    const bool prose = shown.size() > 3 && std::ranges::any_of(table.rows, wordy);
    const auto cell = [&](std::string_view tag, std::size_t i, const std::string& content) {
      constexpr std::array<std::string_view, 3> kKinds = {"text", "number", "meter"};
      out_ += fmt::format(R"(<{0} class="ab-{1}{2}">{3}</{0}>)", tag,
                          kKinds[static_cast<std::size_t>(table.columns[i].kind)],
                          prose && i == last ? " ab-wide" : "", content);
    };
    out_ += R"(<div class="ab-scroll"><table class="ab-table">)";
    if (std::ranges::any_of(shown, [&](auto i) { return !table.columns[i].title.empty(); })) {
      out_ += "<thead><tr>";
      for (const std::size_t i : shown) cell("th", i, escape_html(table.columns[i].title));
      out_ += "</tr></thead>";
    }
    for (const Row& row : table.rows) {
      const bool continued = &row != table.rows.data() && row.at(shown[0]).text.empty();
      out_ += "\n<tr" + tint(row.shade, row.marked, continued ? "ab-continued" : "") + ">";
      for (const std::size_t i : shown) cell("td", i, markup(row.at(i)));
      out_ += "</tr>";
      if (!prose || row.at(last).text.empty()) continue;
      out_ += fmt::format(R"(<tr hidden{}><td colspan="{}">{}</td></tr>)",
                          tint(row.shade, row.marked, "ab-narrow"), shown.size() - 1,
                          markup(row.at(last).text));
    }
    out_ += "</table></div>\n";
  }

  void write(const Tree& tree) {
    std::vector<std::size_t> open;  // the depths of the nodes whose children are being written
    const auto close_to = [&](std::size_t depth) {
      for (; !open.empty() && open.back() >= depth; open.pop_back()) out_ += "</ul></details></li>";
    };
    out_ += R"(<div class="ab-scroll"><ul class="ab-tree">)";
    for (std::size_t i = 0; i < tree.nodes.size(); ++i) {
      const auto& [depth, text] = tree.nodes[i];
      close_to(depth);
      const std::string label =
          markup(muted(depth > kDeepestNested ? fmt::format("[depth {}] ", depth) : "") + text);
      if (depth < kDeepestNested && i + 1 < tree.nodes.size() && tree.nodes[i + 1].depth > depth) {
        out_ += fmt::format("\n<li><details{}><summary>{}</summary><ul>",
                            depth < tree.folded_from ? " open" : "", label);
        open.push_back(depth);
      } else {
        out_ += "\n<li><div>" + label + "</div></li>";
      }
    }
    close_to(0);
    out_ += "</ul></div>\n";
  }

  void write(const Code& listing) {
    if (listing.lines.empty()) return;
    out_ += R"(<div class="ab-listing">)";
    for (const Code::Line& line : listing.lines) {
      constexpr std::array<const char*, 3> kChanges = {"", "ab-added", "ab-removed"};
      const char* change = kChanges[static_cast<std::size_t>(line.change)];
      out_ += fmt::format("<div{}><span>{}</span>{}</div>\n", tint(line.shade, line.marked, change),
                          escape_html(line.text),
                          markup(muted(line.comment.empty() ? "" : " % " + line.comment)));
    }
    out_ += "</div>\n";
  }

  void write(const HeatMap& map) {
    std::vector<std::string> cells(map.rows.size() * map.columns.size(), "<td></td>");
    std::vector<const Document*> details;
    for (const HeatMap::Entry& entry : map.entries) {
      std::string content = escape_html(entry.label);
      if (const Document* detail = entry.detail.get()) {
        const auto [known, added] = ids_.emplace(detail, ids_.size());
        if (added) details.push_back(detail);
        content = fmt::format(R"(<button popovertarget="{}-{}" title="{}">{}</button>)", kPageMark,
                              known->second, escape_html(detail->title), content);
      }
      const double value = entry.value.value_or(0);
      cells.at(entry.row * map.columns.size() + entry.column) =
          fmt::format(R"(<td class="ab-{}" style="--shade:{:.2f}">{}</td>)",
                      value < 0 ? "low" : "high", clamped(std::abs(value)), content);
    }
    const auto lengthy = [&](const std::string& name) {
      return name.size() > 7 && name.size() * map.columns.size() > kLevelHeadings;
    };
    out_ += fmt::format(R"(<div class="ab-scroll"><table class="ab-heat{}"><thead><tr><td></td>)",
                        std::ranges::any_of(map.columns, lengthy) ? " ab-upright" : "");
    for (const auto& name : map.columns) out_ += "<th><span>" + escape_html(name) + "</span></th>";
    out_ += "</tr></thead>";
    for (std::size_t y = 0; y < map.rows.size(); ++y) {
      out_ += "\n<tr><th>" + escape_html(map.rows[y]) + "</th>";
      for (std::size_t x = 0; x < map.columns.size(); ++x) {
        out_ += cells[y * map.columns.size() + x];
      }
      out_ += "</tr>";
    }
    out_ += "</table></div>\n";
    if (!map.low.empty() || !map.high.empty()) {
      out_ += fmt::format("<p class=\"ab-scale\">{} <i></i> {}</p>\n", escape_html(map.low),
                          escape_html(map.high));
    }
    for (const Document* detail : details) write_popover(*detail);
  }

  void write_popover(const Document& detail) {
    out_ += fmt::format(R"(<div popover id="{0}-{1}"><button popovertarget="{0}-{1}" )"
                        R"(aria-label="Close">×</button><h3>{2}</h3>)",
                        kPageMark, ids_.at(&detail), escape_html(detail.title));
    write(detail);
    out_ += "</div>\n";
  }

  void write(const LineChart& chart) { out_ += chart_html(chart); }

  void write(const Fold& fold) {
    out_ += R"(<details class="ab-fold"><summary>)" + markup(fold.summary) + "</summary>";
    write(*fold.content);
    out_ += "</details>\n";
  }

  RenderOptions options_;
  std::string out_;
  std::unordered_map<const Document*, std::size_t> ids_;
};

}  // namespace

std::string escape_html(std::string_view text) {
  std::string html;
  html.reserve(text.size());
  for (const char c : text) {
    if (c == '<' || c == '>' || c == '&' || c == '"') {
      html += c == '<' ? "&lt;" : c == '>' ? "&gt;" : c == '&' ? "&amp;" : "&quot;";
    } else {
      html += static_cast<unsigned char>(c) < ' ' && c != '\n' ? ' ' : c;
    }
  }
  return html;
}

std::string to_html(const Document& document, const RenderOptions& options) {
  Page page(options);
  page.write(document);
  const std::string title = escape_html(document.title);
  const std::string subtitle = escape_html(document.subtitle);
  // The last two classes keep a notebook from typesetting the text between dollar signs.
  std::string body = fmt::format(
      "<div class=\"abduce tex2jax_ignore mathjax_ignore\">\n"
      "<header><h1>{}</h1><p>{}</p></header>\n{}</div>\n",
      title, subtitle, page.finish());
  if (options.embedded) return fmt::format("<div><style>{}</style>\n{}</div>", style_sheet(), body);
  return fmt::format(R"(<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; img-src data:">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<meta name="generator" content="abduce">
<link rel="icon" href="data:,">
<title>{}{}{}</title>
<style>body {{ margin: 0 }} body > .abduce {{ min-height: 100vh }}{}</style>
</head>
<body>
{}</body>
</html>
)",
                     title, subtitle.empty() ? "" : " · ", subtitle, style_sheet(), body);
}

}  // namespace abduce::report
