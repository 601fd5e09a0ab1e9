#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace abduce {

void append_character(std::string& text, std::uint32_t code);
/// Removes the first character of `text`, which must not be empty, and gives its code. A byte that
/// starts none counts as one.
std::uint32_t take_character(std::string_view& text);

bool is_utf8(std::string_view text);
/// Null if the system does not know `encoding`, or `text` is not in it.
std::optional<std::string> to_utf8(std::string_view text, const std::string& encoding);
/// Whether the text opens with a byte-order mark of UTF-16.
bool is_marked_utf16(std::string_view text);

/// `é` becomes `e`. Text that is not UTF-8 stays as it is.
std::string without_accents(std::string_view text);
std::string upper_case(std::string_view text);
/// The columns that the text takes in a terminal.
std::size_t terminal_columns(std::string_view text);
/// As much of the text's start as fits in so many columns.
std::string_view first_columns(std::string_view text, std::size_t columns);

}  // namespace abduce
