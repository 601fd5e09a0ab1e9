#include "prolog/writer.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "base/encoding.hpp"
#include "base/text.hpp"
#include "prolog/lexer.hpp"

namespace abduce::logic {
namespace {

constexpr int kArgument = 999;
constexpr std::size_t kBriefBytes = 100;

/// Whether every Prolog takes the name for a word. Beyond ASCII, that is known for the letters of
/// the Latin, Greek and Cyrillic alphabets.
bool is_word(std::string_view name) {
  if (name.empty() || !is_lower(name[0])) return false;
  while (!name.empty()) {
    const std::uint32_t code = take_character(name);
    const bool letter = code < 0x80 ? is_alphanumeric(static_cast<char>(code))
                                    : (code >= 0xC0 && code < 0x250 && (code | 0x20) != 0xF7) ||
                                          (code >= 0x3AC && code < 0x3CF) ||
                                          (code >= 0x400 && code < 0x480);
    if (!letter) return false;
  }
  return true;
}

bool needs_quotes(std::string_view name) {
  if (is_word(name) || name == "[]" || name == "{}" || name == "!" || name == ";") return false;
  return name.empty() || name == "." || name.find("/*") != std::string_view::npos ||
         !std::ranges::all_of(name, is_symbol);
}

std::string in_quotes(std::string_view name, char quote) {
  std::string text(1, quote);
  for (const char c : name) {
    if (c == quote || c == '\\') {
      text += {'\\', c};
    } else if (c == '\n' || c == '\t') {
      text += c == '\n' ? "\\n" : "\\t";
    } else if (static_cast<unsigned char>(c) < ' ' || c == '\x7F') {
      text += fmt::format("\\x{:x}\\", static_cast<int>(c));
    } else {
      text += c;
    }
  }
  return text + quote;
}

std::string real_text(double value) {
  if (std::isnan(value)) return "1.5NaN";
  if (std::isinf(value)) return value < 0 ? "-1.0Inf" : "1.0Inf";
  std::string text = fmt::format("{}", value);
  if (text.find_first_of(".e") == std::string::npos) text += ".0";
  return text;
}

std::string letter_name(std::size_t number) {
  return static_cast<char>('A' + number % 26) + (number < 26 ? "" : std::to_string(number / 26));
}

class Writer {
 public:
  explicit Writer(const WriteOptions& options)
      : options_(options),
        operators_(options.operators != nullptr ? *options.operators
                                                : Operators::standard(Dialect::swi)) {}

  std::string write(Term term) {
    expand({term.resolved(), options_.priority});
    while (!tasks_.empty() && text_.size() <= options_.most_bytes) {
      const Task task = tasks_.back();
      tasks_.pop_back();
      expand(task);
    }
    return abbreviated(std::move(text_), options_.most_bytes);
  }

 private:
  enum class Role { plain, operand, list_rest, mark, infix };
  struct Task {
    Term term;
    int priority = 0;
    Role role = Role::plain;
    std::string_view text;
  };

  /// Adds a token, after a space if it would otherwise join the one before.
  void emit(std::string_view token) {
    if (!text_.empty() && !token.empty()) {
      const char last = text_.back();
      const char first = token[0];
      if ((is_alphanumeric(last) && (is_alphanumeric(first) || first == '\'')) ||
          (is_symbol(last) && is_symbol(first)) || (last == '\'' && first == '\'') ||
          (after_prefix_ && (first == '(' || (is_digit(first) && last != '\\')))) {
        text_ += ' ';
      }
    }
    after_prefix_ = false;
    text_ += token;
  }

  void emit_name(std::string_view name) {
    if (options_.quoted && needs_quotes(name)) return emit(in_quotes(name, '\''));
    emit(name);
  }

  void later(std::string_view mark) { tasks_.push_back({.role = Role::mark, .text = mark}); }

  void bracket_if(bool needed) {
    if (!needed) return;
    emit("(");
    later(")");
  }

  void expand(const Task& task) {
    const Term term = task.term;
    if (task.role == Role::mark) return emit(task.text);
    if (task.role == Role::infix) return infix(task.text);
    if (task.role == Role::list_rest) return list_rest(term);
    switch (term.kind()) {
      case Term::Kind::variable:
        return emit(variable_name(term));
      case Term::Kind::integer:
        return emit(std::to_string(term.integer()));
      case Term::Kind::real:
        return emit(real_text(term.real()));
      case Term::Kind::string:
        return emit(options_.quoted ? in_quotes(term.name(), '"') : std::string(term.name()));
      case Term::Kind::atom:
        if (options_.quoted && term.is(Known::quoted_nil)) return emit("'[]'");
        bracket_if(task.role == Role::operand && operators_.find(term.name()) != nullptr);
        return emit_name(term.name());
      case Term::Kind::compound:
        if (!operation(term, task.priority)) compound(term);
    }
  }

  std::string variable_name(Term term) {
    if (term.is_live()) {
      return '_' + letter_name(cells_.try_emplace(term.bits(), cells_.size()).first->second);
    }
    const auto& names = options_.variable_names;
    if (term.number() < names.size() && !names[term.number()].empty()) return names[term.number()];
    return letter_name(term.number());
  }

  void infix(std::string_view name) {
    if (name == ",") return emit(name);
    const bool spaced = is_alphanumeric(name[0]) || needs_quotes(name);
    if (spaced) text_ += ' ';
    emit_name(name);
    if (spaced) text_ += ' ';
  }

  void list_rest(Term rest) {
    if (rest.is(Known::cons)) {
      emit(text_.back() == '[' ? "" : ",");
      tasks_.push_back({rest.arg(1), 0, Role::list_rest});
      tasks_.push_back({rest.arg(0), kArgument});
    } else if (!rest.is(Known::nil)) {
      emit("|");
      tasks_.push_back({rest, kArgument});
    }
  }

  bool operation(Term term, int max) {
    const Operators::Uses* uses = term.arity() <= 2 ? operators_.find(term.name()) : nullptr;
    if (uses == nullptr || term.name().empty() || term.name() == "|") return false;
    if (term.arity() == 2 && uses->infix.priority != 0) {
      bracket_if(uses->infix.priority > max);
      tasks_.push_back({term.arg(1), uses->infix.right, Role::operand});
      tasks_.push_back({.role = Role::infix, .text = term.name()});
      // The dialects read `-2**2` differently.
      bracket_if(term.name() == "**" && term.arg(0).is_number() &&
                 std::signbit(term.arg(0).real()));
      tasks_.push_back({term.arg(0), uses->infix.left, Role::operand});
      return true;
    }
    // `table(t1)` is clearer than `table t1`, and ProbLog would read `- 1` as a number.
    if (term.arity() == 1 && term.arg(0).is_number()) return false;
    if (term.arity() == 2 || uses->prefix.priority == 0 || !is_symbol(term.name()[0])) return false;
    bracket_if(uses->prefix.priority > max);
    emit_name(term.name());
    after_prefix_ = true;
    tasks_.push_back({term.arg(0), uses->prefix.right, Role::operand});
    return true;
  }

  void compound(Term term) {
    if (term.is(Known::cons)) {
      emit("[");
      later("]");
      tasks_.push_back({term, 0, Role::list_rest});
    } else if (term.is(Known::braces)) {
      emit("{");
      later("}");
      tasks_.push_back({term.arg(0), 1200});
    } else {
      const bool brackets = term.name() == "[]" || term.name() == "{}";
      brackets ? emit(in_quotes(term.name(), '\'')) : emit_name(term.name());
      text_ += '(';
      for (std::size_t i = term.arity(); i-- > 0;) {
        later(i + 1 == term.arity() ? ")" : ",");
        tasks_.push_back({term.arg(i), kArgument});
      }
    }
  }

  const WriteOptions& options_;
  const Operators& operators_;
  std::vector<Task> tasks_;
  std::unordered_map<std::uint64_t, std::size_t> cells_;
  std::string text_;
  bool after_prefix_ = false;
};

/// The given names, with `_` or an unused letter for each variable that has none.
std::vector<std::string> complete_names(Term head, Term body, std::span<const std::string> given) {
  std::vector<std::size_t> uses(std::max(head.variables(), body.variables()));
  for (const Term part : {head, body}) {
    for_each_subterm(part, [&](Term term) {
      if (term.is_variable()) ++uses[term.number()];
      return !term.is_ground();
    });
  }
  const std::unordered_set<std::string_view> taken(given.begin(), given.end());
  std::vector<std::string> names(given.begin(), given.end());
  names.resize(uses.size());
  for (std::size_t number = 0, letter = 0; number < names.size(); ++number) {
    std::string& name = names[number];
    if (!name.empty() && name != "_") continue;
    name = "_";
    while (uses[number] > 1 && (name == "_" || taken.contains(name))) name = letter_name(letter++);
  }
  return names;
}

}  // namespace

std::string to_text(Term term, const WriteOptions& options) { return Writer(options).write(term); }

std::string brief(Term term) { return to_text(term, {.most_bytes = kBriefBytes}); }

std::string to_text(Functor functor) {
  const std::string_view name = functor.name();
  return fmt::format("{}/{}", needs_quotes(name) ? in_quotes(name, '\'') : std::string(name),
                     functor.arity());
}

std::string clause_text(Term head, Term body, const WriteOptions& options) {
  const std::vector<std::string> names =
      complete_names(head, body ? body : Term::small(0), options.variable_names);
  WriteOptions inner = options;
  inner.variable_names = names;
  inner.priority = 1199;
  std::string text = head.is(Known::constraint) ? "" : to_text(head, inner);
  const std::vector<Term> goals = body ? operands(body) : std::vector<Term>();
  inner.priority = kArgument;
  const char* separator = text.empty() ? ":- " : " :- ";
  for (const Term goal : goals) {
    text += separator + to_text(goal, inner);
    separator = ", ";
  }
  if (text.empty()) text = ":- true";
  return text + (is_symbol(text.back()) ? " ." : ".");
}

}  // namespace abduce::logic
