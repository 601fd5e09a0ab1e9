#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/source.hpp"

namespace abduce::formats {

struct Syntax {
  /// The characters that end a word.
  std::string_view punctuation;
  /// What starts a comment that runs to the end of the line; '/' stands for C++'s two kinds.
  char comment = '/';
};

/// The scanner of every text format. It makes no tokens: a reader asks for what it expects next.
/// Between calls it rests on the first character that is neither space nor comment.
class Lexer {
 public:
  Lexer(const Source& source, Syntax syntax);

  [[nodiscard]] std::size_t offset() const { return next_ - source_->text.data(); }
  void seek(std::size_t offset);
  /// The next character; 0 at the end.
  [[nodiscard]] char peek() const { return *next_; }
  [[nodiscard]] bool at_end() const { return next_ == end_; }
  [[nodiscard]] std::string_view rest() const { return {next_, end_}; }
  /// Whether a word cannot run on into the character `distance` ahead.
  [[nodiscard]] bool breaks_at(std::size_t distance) const { return breaks(next_ + distance); }
  void advance(std::size_t count) {
    next_ += count;
    skip_blanks();
  }

  bool accept(char mark) {
    if (*next_ != mark) return false;
    advance(1);
    return true;
  }
  void expect(char mark) {
    if (!accept(mark)) expected(std::string{'\'', mark, '\''});
  }
  /// `keyword` is in lower case, and matches in any.
  bool accept_keyword(std::string_view keyword);

  /// A bare word, or the inside of a quoted string. `what` is for the error if there is neither.
  std::string_view word(std::string_view what);
  /// As `word`, but only space, a comment or one of `stops` ends a bare word.
  std::string_view loose_word(std::string_view stops, std::string_view what);
  /// As `loose_word`, but spaces, and stops inside brackets, are part of it. It may be empty.
  std::string_view phrase(std::string_view stops);
  /// A whole number that is not negative.
  std::size_t count(std::string_view what);
  double number(std::string_view what);

  /// Whether parentheses in a list of numbers are passed over, as commas are.
  enum class Nesting { flat, ignored };
  /// Appends numbers for as long as there are any, up to `most` in `values`.
  void numbers(std::vector<double>& values, Nesting nesting, std::size_t most = SIZE_MAX);
  /// Where entry `index` stands in the list of numbers that starts at `start`.
  [[nodiscard]] std::size_t locate(std::size_t start, std::size_t index) const;

  /// Moves past the next `;` outside braces, or past a block in braces.
  void skip_statement();
  /// Moves past the next `;` outside quotes, in text that has no other syntax.
  void skip_free_text();

  [[noreturn]] void expected(std::string_view what) const;
  [[noreturn]] void fail(std::size_t at, std::string_view message) const;

  /// The variable that is being read, for messages.
  std::string_view subject;

 private:
  enum Class : std::uint8_t { kLetter, kPunctuation, kBlank, kCommentMark };

  [[nodiscard]] Class class_of(char c) const { return classes_[static_cast<unsigned char>(c)]; }
  [[nodiscard]] bool starts_comment(const char* at) const {
    return class_of(*at) == kCommentMark && (*at != '/' || at[1] == '/' || at[1] == '*');
  }
  [[nodiscard]] bool breaks(const char* at) const {
    return class_of(*at) != kLetter && (class_of(*at) != kCommentMark || starts_comment(at));
  }
  [[gnu::always_inline]] void skip_blanks() {
    while (class_of(*next_) == kBlank) ++next_;
    if (class_of(*next_) == kCommentMark) skip_comments();
  }
  void skip_comments();
  std::string_view quoted();
  std::string_view take_until(const char* end);

  const Source* source_;
  const char* next_;
  const char* end_;
  std::array<Class, 256> classes_{};
};

/// The text of a quoted string, without the backslashes that guard quotes and join lines.
std::string unescape(std::string_view text);

}  // namespace abduce::formats
