#include "base/encoding.hpp"

#include <iconv.h>
#include <utf8proc.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdint>
#include <cstdlib>
#include <memory>

#include "base/text.hpp"

namespace abduce {
namespace {

const utf8proc_uint8_t* bytes_of(std::string_view text) {
  return reinterpret_cast<const utf8proc_uint8_t*>(text.data());
}

bool is_ascii(std::string_view text) {
  return std::ranges::none_of(text, [](char byte) { return (byte & 0x80) != 0; });
}

/// Removes the first character, and gives its code; a byte that starts none goes alone, as -1.
int take_valid_character(std::string_view& text) {
  utf8proc_int32_t character = static_cast<unsigned char>(text[0]);
  const auto length =
      character < 0x80 ? 1 : utf8proc_iterate(bytes_of(text), std::ssize(text), &character);
  text.remove_prefix(length > 0 ? length : 1);
  return length > 0 ? character : -1;
}

/// Calls `visit` with each character, as `take_valid_character` gives it, and its bytes.
template <class Visit>
void for_each_character(std::string_view text, Visit visit) {
  while (!text.empty()) {
    const std::string_view before = text;
    const int character = take_valid_character(text);
    visit(character, before.substr(0, before.size() - text.size()));
  }
}

std::size_t columns_of(int character) {
  return character < 0x80 ? 1 : utf8proc_charwidth(character);
}

}  // namespace

void append_character(std::string& text, std::uint32_t code) {
  std::array<utf8proc_uint8_t, 4> bytes{};
  const auto length = utf8proc_encode_char(static_cast<utf8proc_int32_t>(code), bytes.data());
  text.append(bytes.begin(), bytes.begin() + length);
}

std::uint32_t take_character(std::string_view& text) {
  const auto byte = static_cast<unsigned char>(text[0]);
  const int character = take_valid_character(text);
  return character < 0 ? byte : character;
}

bool is_utf8(std::string_view text) {
  if (is_ascii(text)) return true;
  bool valid = true;
  for_each_character(text, [&](int character, std::string_view) { valid &= character >= 0; });
  return valid;
}

std::optional<std::string> to_utf8(std::string_view text, const std::string& encoding) {
  iconv_t opened = iconv_open("UTF-8", encoding.c_str());
  if (reinterpret_cast<std::intptr_t>(opened) == -1) return std::nullopt;
  const std::unique_ptr<void, int (*)(iconv_t)> converter(opened, iconv_close);
  char* in = const_cast<char*>(text.data());  // iconv only reads it
  std::size_t left = text.size();
  std::string converted;
  while (left > 0) {
    std::array<char, 4096> chunk{};
    char* out = chunk.data();
    std::size_t room = chunk.size();
    if (iconv(opened, &in, &left, &out, &room) == SIZE_MAX && errno != E2BIG) return std::nullopt;
    converted.append(chunk.data(), out);
  }
  return converted;
}

bool is_marked_utf16(std::string_view text) {
  return text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF");
}

std::string without_accents(std::string_view text) {
  utf8proc_uint8_t* mapped = nullptr;
  const auto length = utf8proc_map(
      bytes_of(text), std::ssize(text), &mapped,
      static_cast<utf8proc_option_t>(UTF8PROC_COMPOSE | UTF8PROC_COMPAT | UTF8PROC_STRIPMARK));
  const std::unique_ptr<void, void (*)(void*)> owner(mapped, std::free);
  return length < 0 ? std::string(text) : std::string(mapped, mapped + length);
}

std::string upper_case(std::string_view text) {
  constexpr int kSharpS = 0xDF;  // which other systems leave as it is
  std::string upper;
  for_each_character(text, [&](int character, std::string_view bytes) {
    if (character < 0 || character == kSharpS) {
      upper += bytes;
    } else {
      append_character(upper, utf8proc_toupper(character));
    }
  });
  return upper;
}

std::size_t terminal_columns(std::string_view text) {
  std::size_t columns = 0;
  while (!text.empty()) columns += columns_of(take_valid_character(text));
  return columns;
}

std::string_view first_columns(std::string_view text, std::size_t columns) {
  std::size_t used = 0;
  for (std::string_view rest = text; !rest.empty();) {
    const std::size_t before = text.size() - rest.size();
    used += columns_of(take_valid_character(rest));
    if (used > columns) return text.substr(0, before);
  }
  return text;
}

std::string fold_case(std::string_view text) {
  const auto lower_ascii = [](char c) {
    return c >= 'A' && c <= 'Z' ? static_cast<char>(c + 32) : c;
  };
  std::string folded;
  if (is_ascii(text)) {
    folded = text;
    for (char& c : folded) c = lower_ascii(c);
    return folded;
  }
  bool has_marks = false;
  for_each_character(text, [&](int character, std::string_view bytes) {
    if (character < 0x80) {
      folded += lower_ascii(bytes[0]);
      return;
    }
    has_marks |= utf8proc_category(character) == UTF8PROC_CATEGORY_MN;
    std::array<utf8proc_uint8_t, 4> lower{};
    const auto length = utf8proc_encode_char(utf8proc_tolower(character), lower.data());
    folded.append(lower.begin(), lower.begin() + length);
  });
  if (!has_marks) return folded;
  // macOS writes an accent as a character of its own, after its letter.
  utf8proc_uint8_t* composed = nullptr;
  const auto length =
      utf8proc_map(bytes_of(folded), std::ssize(folded), &composed, UTF8PROC_COMPOSE);
  const std::unique_ptr<void, void (*)(void*)> owner(composed, std::free);
  return length < 0 ? folded : std::string(composed, composed + length);
}

}  // namespace abduce
