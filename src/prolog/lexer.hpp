#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "prolog/term.hpp"

namespace abduce::logic {

inline bool is_digit(char c) { return c >= '0' && c <= '9'; }
inline bool is_lower(char c) { return c >= 'a' && c <= 'z'; }
inline bool is_upper(char c) { return (c >= 'A' && c <= 'Z') || c == '_'; }
inline bool is_alphanumeric(char c) {
  return is_lower(c) || is_upper(c) || is_digit(c) || (c & 0x80) != 0;
}
inline bool is_symbol(char c) {
  return std::string_view("+-*/\\^<>=~:.?@#&$").find(c) != std::string_view::npos;
}

constexpr std::uint32_t kLastCharacter = 0x10FFFF;

/// The characters of `text` as a list of integers, or of atoms.
Term code_list(std::string_view text, Terms& terms);
Term character_list(std::string_view text, Terms& terms);

struct SyntaxError {
  std::string message;
  std::size_t offset;
};

struct Token {
  enum class Kind { name, variable, constant, punctuation, full_stop, end };

  [[nodiscard]] bool is(char mark) const { return kind == Kind::punctuation && text[0] == mark; }

  Kind kind = Kind::end;
  /// Of a name, without quotes or escapes. It lasts as long as the text or the store.
  std::string_view text;
  /// A number, a string or a list of codes.
  Term constant;
  std::size_t begin = 0;
  std::size_t end = 0;
  bool quoted = false;
};

/// Splits Prolog text into tokens. A fault throws SyntaxError, and the next token follows it.
class Lexer {
 public:
  Lexer(std::string_view text, Terms& terms) : text_(text), terms_(terms) {}

  Token next();
  void seek(std::size_t offset) { at_ = offset; }
  /// 0 past the end.
  [[nodiscard]] char at(std::size_t offset) const {
    return offset < text_.size() ? text_[offset] : '\0';
  }

 private:
  [[nodiscard]] std::size_t space_at(std::size_t offset) const;
  void skip_layout();
  Token::Kind word();
  Term number();
  Term digits(int base);
  Term character_code();
  void quoted(Token& token);
  void escape(std::string& text);

  std::string_view text_;
  Terms& terms_;
  std::size_t at_ = 0;
};

}  // namespace abduce::logic
