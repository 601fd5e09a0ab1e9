#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "report/document.hpp"

namespace abduce::report {

/// How many of a terminal's columns the text fills.
std::size_t display_width(const std::string& text);
std::size_t display_width(const Text& text);
std::size_t widest_word(const Text& text);

/// With each control character but the line feed made harmless, so that a name from a file cannot
/// command the terminal.
std::string printable(std::string_view text);

/// Breaks at line feeds, and at spaces to fit `width`. A word is never split.
std::vector<Text> wrap(const Text& text, std::size_t width);

/// Appends one line's worth of text, in the terminal's colours if asked.
void append(std::string& out, const Text& text, bool colour);
/// Appends a bar of exactly `width` columns.
void append_bar(std::string& out, double share, std::size_t width, bool colour);
/// Drops trailing spaces and ends the line.
void end_line(std::string& out);

}  // namespace abduce::report
