#include "report/document.hpp"

#include <algorithm>

#include "abduce/error.hpp"
#include "report/html.hpp"
#include "report/terminal.hpp"

namespace abduce::report {

Text::Text(std::string text, Tone tone) {
  if (!text.empty()) spans.push_back({std::move(text), tone});
}

Text& Text::operator+=(const Text& more) {
  spans.insert(spans.end(), more.spans.begin(), more.spans.end());
  return *this;
}

std::string Text::plain() const {
  std::string text;
  for (const Span& span : spans) text += span.text;
  return text;
}

Text operator+(Text first, const Text& second) {
  first += second;
  return first;
}

bool appears(Show show, const RenderOptions& options) {
  if (options.format == OutputFormat::html) return show != Show::terminal_only;
  return show == Show::detail ? options.show_all : show != Show::page_only;
}

bool Paragraph::is_footnote() const {
  return std::ranges::all_of(text.spans, [](const auto& span) { return span.tone == Tone::muted; });
}

const Cell& Row::at(std::size_t column) const {
  static const Cell blank;
  return column < cells.size() ? cells[column] : blank;
}

std::vector<std::size_t> Table::shown(const RenderOptions& options) const {
  std::vector<std::size_t> positions;
  for (std::size_t i = 0; i < columns.size(); ++i) {
    const auto filled = [i](const Row& row) { return row.at(i).bar || !row.at(i).text.empty(); };
    if (appears(columns[i].show, options) && std::ranges::any_of(rows, filled)) {
      positions.push_back(i);
    }
  }
  return positions;
}

Document::Document(std::string page_title, std::string page_subtitle)
    : title(std::move(page_title)), subtitle(std::move(page_subtitle)) {}
Document::Document(Document&&) noexcept = default;
Document& Document::operator=(Document&&) noexcept = default;
Document::~Document() = default;

void Document::add(Block block, Show show) { blocks.emplace_back(std::move(block), show); }

void Document::heading(Text text, Text aside, Show show) {
  add(Heading{std::move(text), std::move(aside)}, show);
}

void Document::paragraph(Text text, Show show) { add(Paragraph{std::move(text)}, show); }

void Document::define(std::string term, std::string meaning) {
  add(Definition{std::move(term), std::move(meaning)});
}

void Document::fold(Text summary, Document content, Show show) {
  add(Fold{std::move(summary), std::make_shared<const Document>(std::move(content))}, show);
}

std::string render(const Document& document, const RenderOptions& options) {
  if (options.format == OutputFormat::text) return to_terminal(document, options);
  if (options.format == OutputFormat::html) return to_html(document, options);
  throw UsageError(options.format == OutputFormat::csv ? "this result has no CSV form"
                                                       : "this result has no JSON form");
}

}  // namespace abduce::report
