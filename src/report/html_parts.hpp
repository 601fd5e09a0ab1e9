#pragma once

#include <string>
#include <string_view>

#include "report/document.hpp"

namespace abduce::report {

/// As the content of an element, or of an attribute in double quotes.
std::string escape_html(std::string_view text);

/// A figure that holds the chart as SVG, and its legend.
std::string chart_html(const LineChart& chart);

/// Every rule applies only within `.abduce`.
std::string_view style_sheet();

}  // namespace abduce::report
