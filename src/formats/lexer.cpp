#include "formats/lexer.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "base/text.hpp"
#include "formats/number.hpp"

namespace abduce::formats {

Lexer::Lexer(const Source& source, Syntax syntax)
    : source_(&source), next_(source.text.data()), end_(next_ + source.text.size()) {
  for (int c = 1; c <= ' '; ++c) classes_[c] = kBlank;
  for (const unsigned char c : syntax.punctuation) classes_[c] = kPunctuation;
  classes_[0] = classes_['"'] = kPunctuation;
  classes_[static_cast<unsigned char>(syntax.comment)] = kCommentMark;
  skip_blanks();
}

void Lexer::seek(std::size_t offset) {
  next_ = source_->text.data() + offset;
  skip_blanks();
}

void Lexer::skip_comments() {
  while (starts_comment(next_)) {
    if (next_[0] == '/' && next_[1] == '*') {
      const std::size_t close = rest().find("*/", 2);
      if (close == std::string_view::npos) fail(offset(), "this comment is never closed");
      next_ += close + 2;
    } else {
      next_ += std::strcspn(next_, "\r\n");
    }
    while (class_of(*next_) == kBlank) ++next_;
  }
}

bool Lexer::accept_keyword(std::string_view keyword) {
  for (std::size_t i = 0; i < keyword.size(); ++i) {
    if ((next_[i] | 0x20) != (keyword[i] | 0x20)) return false;
  }
  if (!breaks_at(keyword.size())) return false;
  advance(keyword.size());
  return true;
}

std::string_view Lexer::take_until(const char* end) {
  const std::string_view text(next_, end);
  advance(text.size());
  return text;
}

std::string_view Lexer::quoted() {
  const char* close = next_ + 1;
  for (; *close != '"'; close += close[0] == '\\' && close[1] != 0 ? 2 : 1) {
    if (*close == 0) fail(offset(), "this quotation mark is never closed");
  }
  const std::string_view text = take_until(close + 1);
  return text.substr(1, text.size() - 2);
}

std::string_view Lexer::word(std::string_view what) {
  if (*next_ == '"') return quoted();
  const char* end = next_;
  while (!breaks(end)) ++end;
  if (end == next_) expected(what);
  return take_until(end);
}

std::string_view Lexer::loose_word(std::string_view stops, std::string_view what) {
  if (*next_ == '"') return quoted();
  const char* end = next_;
  while (!breaks(end) ||
         (*end != 0 && class_of(*end) == kPunctuation && stops.find(*end) == stops.npos)) {
    ++end;
  }
  if (end == next_) expected(what);
  return take_until(end);
}

std::string_view Lexer::phrase(std::string_view stops) {
  if (*next_ == '"') return quoted();
  const char* end = next_;
  for (int depth = 0; *end != 0 && *end != '\n' && !starts_comment(end); ++end) {
    if (class_of(*end) == kLetter) continue;
    if (depth <= 0 && stops.find(*end) != stops.npos) break;
    if (*end == '(' || *end == '[') ++depth;
    if (*end == ')' || *end == ']') --depth;
  }
  return trim(take_until(end));
}

std::size_t Lexer::count(std::string_view what) {
  std::size_t value = 0;
  const auto [end, status] = std::from_chars(next_, end_, value);
  if (status != std::errc{} || !breaks(end)) expected(what);
  take_until(end);
  return value;
}

double Lexer::number(std::string_view what) {
  double value = 0;
  const char* end = scan_number(next_, end_, value);
  if (end == next_ || !breaks(end)) expected(what);
  take_until(end);
  return value;
}

void Lexer::numbers(std::vector<double>& values, Nesting nesting, std::size_t most) {
  const char* next = next_;  // a local stays in a register
  while (true) {
    const char c = *next;
    if (c == ',' || class_of(c) == kBlank ||
        (nesting == Nesting::ignored && (c == '(' || c == ')'))) {
      ++next;
    } else if (starts_comment(next)) {
      next_ = next;
      skip_comments();
      next = next_;
    } else {
      if (c == ';' || values.size() >= most) break;
      double value = 0;
      const char* end = scan_number(next, end_, value);
      const bool usual = end != next && end[0] == ',' && end[1] == ' ';
      if (!usual && (end == next || !breaks(end))) break;
      values.push_back(value);
      next = usual && values.size() < most ? end + 2 : end;
    }
  }
  next_ = next;
}

std::size_t Lexer::locate(std::size_t start, std::size_t index) const {
  Lexer again = *this;
  again.seek(start);
  std::vector<double> passed;
  again.numbers(passed, Nesting::ignored, index);
  return again.offset();
}

void Lexer::skip_statement() {
  for (std::size_t depth = 0;;) {
    const char c = *next_;
    if (c == 0 || (c == '}' && depth == 0)) expected(depth == 0 ? "';'" : "'}'");
    if (c == '"') {
      quoted();
      continue;
    }
    advance(1);
    if (c == '{') ++depth;
    if (c == '}' && --depth == 0) {
      accept(';');
      return;
    }
    if (c == ';' && depth == 0) return;
  }
}

void Lexer::skip_free_text() {
  for (next_ += std::strcspn(next_, "\";"); *next_ == '"'; next_ += std::strcspn(next_, "\";")) {
    // A quotation mark with no partner on its line is a mark of inches or seconds.
    const char* close = next_ + 1 + std::strcspn(next_ + 1, "\"\n");
    next_ = *close == '"' ? close + 1 : next_ + 1;
  }
  expect(';');
}

void Lexer::expected(std::string_view what) const {
  if (at_end()) fail(offset(), fmt::format("expected {}, but the file ends here", what));
  constexpr std::ptrdiff_t kLongest = 40;
  const char* end = next_ + 1;
  while (!breaks(next_) && !breaks(end) && (end - next_ < kLongest || continues_character(*end))) {
    ++end;
  }
  fail(offset(), fmt::format("expected {}, but found '{}'", what, std::string_view(next_, end)));
}

void Lexer::fail(std::size_t at, std::string_view message) const {
  if (subject.empty()) throw InputError(std::string(message), source_->place(at));
  throw InputError(fmt::format("in {}: {}", subject, message), source_->place(at),
                   {std::string(subject)});
}

std::string unescape(std::string_view text) {
  if (text.find('\\') == text.npos) return std::string(text);
  std::string plain;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const char following = text[i] == '\\' && i + 1 < text.size() ? text[i + 1] : ' ';
    if (following == '\r' || following == '\n') {
      i = std::min(text.find_first_not_of("\r\n\t ", i + 1), text.size()) - 1;
    } else {
      plain += text[following == '"' || following == '\\' ? ++i : i];
    }
  }
  return plain;
}

}  // namespace abduce::formats
