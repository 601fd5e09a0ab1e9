#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <string_view>

#include "abduce/error.hpp"

namespace abduce {

/// The most bytes that one file may hold once unpacked, unless ABDUCE_MAX_FILE_BYTES says more.
constexpr std::size_t kMaxFileBytes = std::size_t{1} << 30;

/// The text of one of the user's files, under the name that messages use for it.
struct Source {
  /// Reads a file, gzipped or not, without its byte-order mark.
  static Source read(const std::filesystem::path& path);
  /// Takes text from memory, without its byte-order mark.
  static Source from_text(std::string text, std::string name);

  /// Counts lines from the start, so call it for messages and not for every token.
  [[nodiscard]] Place place(std::size_t offset) const;
  /// The line that holds `offset` (clipped if long), with a caret under that spot.
  [[nodiscard]] std::string excerpt(std::size_t offset) const;

  std::string name;
  std::string text;
};

}  // namespace abduce
