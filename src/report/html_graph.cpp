#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <set>

#include "base/encoding.hpp"
#include "report/graph_layout.hpp"
#include "report/html_parts.hpp"
#include "report/terminal_text.hpp"

namespace abduce::report {
namespace {

constexpr double kCharacterPixels = 7.2;
constexpr double kBoxPadding = 9;
/// In characters. A box's size does not follow its detail, so that it stays put when that changes.
constexpr std::size_t kNarrowestBox = 15;
constexpr std::size_t kWidestBox = 26;
/// A drawing shrinks to its place, but no further than this; then it scrolls.
constexpr double kLeastScale = 0.72;

std::string shortened(const std::string& text, std::size_t width) {
  if (display_width(text) <= width) return text;
  return std::string(first_columns(text, std::max<std::size_t>(width, 1) - 1)) + "…";
}

std::string box_svg(const Graph::Node& node, Point centre, Point size) {
  constexpr std::array<std::string_view, 4> kKinds{"plain", "cause", "likely", "finding"};
  const auto room =
      static_cast<std::size_t>(std::lround((size.x - 2 * kBoxPadding) / kCharacterPixels));
  std::string svg = fmt::format(
      R"svg(<g class="ab-node ab-{}" data-key="{}" transform="translate({:.0f} {:.0f})"><title>{}</title>)svg"
      R"(<rect width="{:.0f}" height="{:.0f}" rx="6"/><text x="{}" y="17">{}</text>)",
      kKinds[static_cast<std::size_t>(node.kind)], escape_html(node.key), centre.x - size.x / 2,
      centre.y - size.y / 2,
      escape_html(node.label + (node.detail.empty() ? "" : ": ") + node.detail), size.x, size.y,
      kBoxPadding, escape_html(shortened(node.label, room)));
  if (!node.detail.empty()) {
    svg += fmt::format(R"(<text class="ab-detail" x="{}" y="32">{}</text>)", kBoxPadding,
                       escape_html(shortened(node.detail, room + 2)));
  }
  if (node.share) {
    svg += fmt::format(R"(<path d="M{} {:.0f}h{:.1f}"/>)", kBoxPadding, size.y - 5,
                       std::clamp(*node.share, 0.0, 1.0) * (size.x - 2 * kBoxPadding));
  }
  return svg + "</g>\n";
}

}  // namespace

std::string graph_html(const Graph& graph) {
  if (graph.nodes.empty()) return "";
  const bool detailed = std::ranges::any_of(
      graph.nodes, [](const Graph::Node& node) { return !node.detail.empty() || node.share; });
  std::vector<Point> sizes;
  for (const Graph::Node& node : graph.nodes) {
    const std::size_t width =
        std::clamp(display_width(node.label), detailed ? kNarrowestBox : 3, kWidestBox);
    sizes.push_back(
        {static_cast<double>(width) * kCharacterPixels + 2 * kBoxPadding, detailed ? 44.0 : 26.0});
  }
  const auto layout = lay_out_graph(sizes, graph.arcs);
  if (layout->failure != nullptr) {
    return fmt::format("<p class=\"ab-footnote\">{}</p>\n", layout->failure);
  }
  std::set<std::pair<std::size_t, std::size_t>> stressed;
  for (const Graph::Arc& arc : graph.arcs) {
    if (arc.stressed) stressed.emplace(arc.from, arc.to);
  }
  const Point size{layout->size.x + 4, layout->size.y + 4};
  std::string svg = fmt::format(
      R"svg(<div class="ab-scroll ab-graph" tabindex="0"><svg role="img" aria-label="{3}" viewBox="-2 -2 {0:.0f} {1:.0f}" )svg"
      R"svg(style="max-width:{0:.0f}px;min-width:{2:.0f}px"><marker id="ab-arrow" viewBox="0 0 8 8" refX="8" refY="4" )svg"
      R"svg(markerUnits="userSpaceOnUse" markerWidth="8" markerHeight="8" orient="auto"><path d="M0 0L8 4L0 8z"/></marker>)svg",
      size.x, size.y, size.x * kLeastScale, escape_html(graph.description));
  for (const GraphLayout::Curve& curve : layout->curves) {
    svg += fmt::format(R"(<path class="ab-arc{}"{} d=")",
                       stressed.contains({curve.from, curve.to}) ? " ab-stressed" : "",
                       graph.directed ? R"svg( marker-end="url(#ab-arrow)")svg" : "");
    for (std::size_t i = 0; i < curve.points.size(); ++i) {
      svg += fmt::format("{}{:.0f} {:.0f}", i < 2 ? "MC"[i] : ' ', curve.points[i].x,
                         curve.points[i].y);
    }
    svg += "\"/>\n";
  }
  for (std::size_t i = 0; i < sizes.size(); ++i) {
    svg += box_svg(graph.nodes[i], layout->centres[i], sizes[i]);
  }
  return svg + "</svg></div>\n";
}

}  // namespace abduce::report
