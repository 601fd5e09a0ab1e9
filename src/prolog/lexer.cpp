#include "prolog/lexer.hpp"

#include <algorithm>
#include <charconv>
#include <limits>
#include <vector>

#include "base/encoding.hpp"
#include "base/text.hpp"

namespace abduce::logic {
namespace {

constexpr int kNoDigit = 99;

int digit_value(char c) {
  if (is_digit(c)) return c - '0';
  const char lower = static_cast<char>(c | 0x20);
  return is_lower(lower) ? lower - 'a' + 10 : kNoDigit;
}

}  // namespace

Term code_list(std::string_view text, Terms& terms) {
  std::vector<Term> codes;
  while (!text.empty()) codes.push_back(Term::small(take_character(text)));
  return terms.list(codes);
}

Term character_list(std::string_view text, Terms& terms) {
  std::vector<Term> characters;
  while (!text.empty()) {
    const std::string_view before = text;
    take_character(text);
    characters.push_back(terms.atom(before.substr(0, before.size() - text.size())));
  }
  return terms.list(characters);
}

/// The bytes of the white space character there, or 0.
std::size_t Lexer::space_at(std::size_t offset) const {
  const char c = at(offset);
  if (c == ' ' || (c >= '\t' && c <= '\r')) return 1;
  return c == '\xC2' && at(offset + 1) == '\xA0' ? 2 : 0;
}

void Lexer::skip_layout() {
  for (;;) {
    if (const std::size_t size = space_at(at_); size != 0) {
      at_ += size;
    } else if (at(at_) == '%' || (at_ == 0 && text_.starts_with("#!"))) {
      at_ = std::min(text_.find_first_of("\r\n", at_), text_.size());
    } else if (at(at_) == '/' && at(at_ + 1) == '*') {
      const std::size_t start = at_;
      const std::size_t close = text_.find("*/", at_ + 2);
      at_ = close == std::string_view::npos ? text_.size() : close + 2;
      if (close == std::string_view::npos) throw SyntaxError{"this comment has no */", start};
    } else {
      return;
    }
  }
}

Token Lexer::next() {
  skip_layout();
  Token token{.begin = at_, .end = at_};
  if (at_ >= text_.size()) return token;
  const char c = text_[at_];
  token.kind = Token::Kind::name;
  if (is_digit(c) || (c == '.' && is_digit(at(at_ + 1)) &&
                      (at_ == 0 || (at(at_ - 1) != ')' && !is_alphanumeric(at(at_ - 1)))))) {
    token.kind = Token::Kind::constant;
    token.constant = number();
  } else if (is_alphanumeric(c)) {
    token.kind = word();
  } else if (std::string_view("(),|[]{}").find(c) != std::string_view::npos) {
    token.kind = Token::Kind::punctuation;
    ++at_;
  } else if (c == '\'' || c == '"' || c == '`') {
    quoted(token);
    return token;
  } else if (c == '.' && (at_ + 1 == text_.size() || space_at(at_ + 1) != 0 || at(at_ + 1) == '%' ||
                          text_.substr(at_ + 1).starts_with("/*"))) {
    token.kind = Token::Kind::full_stop;
    ++at_;
  } else if (is_symbol(c)) {
    while (is_symbol(at(at_)) && !(at(at_) == '/' && at(at_ + 1) == '*')) ++at_;
  } else if (++at_; c != '!' && c != ';') {
    throw SyntaxError{"this character cannot stand outside quotes", token.begin};
  }
  token.end = at_;
  token.text = text_.substr(token.begin, at_ - token.begin);
  return token;
}

Token::Kind Lexer::word() {
  const std::size_t start = at_;
  while (is_alphanumeric(at(at_)) && (at(at_) != '\xC2' || space_at(at_) == 0)) ++at_;
  bool capital = is_upper(text_[start]);
  if ((text_[start] & 0x80) != 0) {
    std::string_view rest = text_.substr(start, at_ - start);
    if (const std::uint32_t code = take_character(rest); code >= 0x2018 && code <= 0x201F) {
      throw SyntaxError{"this is a typographic quote; write ' or \"", start};
    }
    const std::string_view first = text_.substr(start, at_ - start - rest.size());
    capital = fold_case(first) != first;
  }
  return capital ? Token::Kind::variable : Token::Kind::name;
}

Term Lexer::digits(int base) {
  const std::size_t start = at_;
  std::int64_t value = 0;
  bool overflow = false;
  for (; digit_value(at(at_)) < base; ++at_) {
    overflow |= __builtin_mul_overflow(value, base, &value);
    overflow |= __builtin_add_overflow(value, digit_value(text_[at_]), &value);
    // SWI-Prolog reads both 1_000_000 and 1 000 000.
    const bool groups = at(at_ + 1) == '_' || (at(at_ + 1) == ' ' && base == 10);
    if (groups && is_digit(at(at_ + 2))) ++at_;
  }
  if (overflow) throw SyntaxError{"this integer does not fit in 64 bits; quote it", start};
  return terms_.integer(value);
}

Term Lexer::character_code() {
  std::string character;
  if (at(at_) == '\\') {
    escape(character);
  } else if (at_ < text_.size()) {
    if (at(at_) == '\'' && at(at_ + 1) == '\'') ++at_;
    do character += text_[at_++];
    while (continues_character(at(at_)));
  }
  if (character.empty()) throw SyntaxError{"0' needs a character", at_};
  std::string_view view = character;
  return Term::small(take_character(view));
}

Term Lexer::number() {
  const std::size_t start = at_;
  if (at(at_) == '0') {
    const char mark = at(at_ + 1);
    const int base = mark == 'x' ? 16 : mark == 'o' ? 8 : mark == 'b' ? 2 : 0;
    if (mark == '\'' || digit_value(at(at_ + 2)) < base) {
      at_ += 2;
      return mark == '\'' ? character_code() : digits(base);
    }
  }
  std::size_t end = at_;
  const auto skip_digits = [&] {
    while (is_digit(at(end))) ++end;
  };
  skip_digits();
  const std::size_t whole = end;
  if (at(end) == '.' && is_digit(at(end + 1))) ++end, skip_digits();
  if (at(end) == 'e' || at(end) == 'E') {
    const std::size_t first = end + (at(end + 1) == '-' || at(end + 1) == '+' ? 2 : 1);
    if (is_digit(at(first))) end = first, skip_digits();
  }
  if (end == whole) {
    const Term value = digits(10);
    const std::int64_t base = value.integer();
    if (at(at_) != '\'' || base > 36 || digit_value(at(at_ + 1)) >= base) return value;
    ++at_;
    return digits(static_cast<int>(base));
  }
  at_ = end;
  if (const std::string_view word = text_.substr(at_, 3); word == "Inf" || word == "NaN") {
    at_ += 3;
    using Double = std::numeric_limits<double>;
    return terms_.real(word == "Inf" ? Double::infinity() : Double::quiet_NaN());
  }
  double value = 0;
  if (std::from_chars(text_.data() + start, text_.data() + end, value).ec != std::errc()) {
    throw SyntaxError{"this number is outside the range of a double", start};
  }
  return terms_.real(value);
}

void Lexer::escape(std::string& text) {
  const std::size_t start = at_++;
  const char c = at(at_);
  if (c == '\0') return;
  if (const std::size_t which = std::string_view("abefnrstv\\'\"`").find(c);
      which != std::string_view::npos) {
    text += "\a\b\x1B\f\n\r \t\v\\'\"`"[which];
    ++at_;
  } else if (c == '\n' || c == '\r') {
    at_ += c == '\r' && at(at_ + 1) == '\n' ? 2 : 1;
  } else if (digit_value(c) < 8 ||
             ((c == 'x' || c == 'u' || c == 'U') && digit_value(at(at_ + 1)) < 16)) {
    const int base = is_digit(c) ? 8 : 16;
    if (base == 16) ++at_;
    std::uint32_t code = 0;
    for (int left = c == 'u' ? 4 : 8; left > 0 && digit_value(at(at_)) < base; --left) {
      code = code * base + digit_value(text_[at_++]);
    }
    if (c != 'u' && c != 'U' && at(at_) == '\\') ++at_;
    if (code > kLastCharacter) throw SyntaxError{"there is no such character", start};
    append_character(text, code);
  } else {
    text += '\\';  // ProbLog keeps a backslash that escapes nothing, as in a Windows path
  }
}

void Lexer::quoted(Token& token) {
  const char quote = text_[at_++];
  std::string text;
  for (;;) {
    if (at_ >= text_.size() || (text_[at_] == '\n' && quote == '\'')) {
      at_ = token.begin + 1;
      throw SyntaxError{"this quote is not closed", token.begin};
    }
    if (text_[at_] == '\\') {
      escape(text);
    } else if (text_[at_] == quote && at(at_ + 1) != quote) {
      break;
    } else {
      if (text_[at_] == quote) ++at_;
      text += text_[at_++];
    }
  }
  token.end = ++at_;
  token.quoted = true;
  if (quote == '\'') {
    token.text = terms_.functor(text, 0).name();
    return;
  }
  token.kind = Token::Kind::constant;
  token.constant = quote == '"' ? terms_.string(text) : code_list(text, terms_);
}

}  // namespace abduce::logic
