#pragma once

#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>

namespace abduce::report {

/// Text as one field of CSV (RFC 4180), quoted if need be. Text that a spreadsheet would run as a
/// formula gets an apostrophe before it; a number such as -1 does not.
std::string csv_field(std::string_view text);
/// In full precision; empty if undefined.
std::string csv_number(std::optional<double> value);
/// Joins fields that are already written, and ends the line.
std::string csv_line(std::initializer_list<std::string_view> fields);

}  // namespace abduce::report
