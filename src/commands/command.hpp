#pragma once

#include <concepts>
#include <cstddef>
#include <functional>
#include <limits>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "abduce/limits.hpp"
#include "commands/result.hpp"
#include "commands/session.hpp"
#include "commands/value.hpp"

// Each command and each of its options is declared once, here. The command line's parser, its help
// and completion, Python, and the JSON service with its OpenAPI description all read this table.
namespace abduce::commands {

/// An option, or a positional argument. Its default is what its variable holds at the start, and
/// the library checks its range, since C++ callers do not come through here.
struct Option {
  /// Who may give it. `library` is Python and JSON.
  enum class Callers { all, terminal, library };
  enum class Type { text, number, count, flag };

  [[nodiscard]] bool positional() const { return !names.starts_with('-'); }
  [[nodiscard]] bool names_file() const { return placeholder == "FILE"; }
  /// "-e" and "--evidence"; none for a positional argument.
  [[nodiscard]] std::vector<std::string> spellings() const;
  /// The help, with the choices and the default.
  [[nodiscard]] std::string description() const;

  Option& only(Callers who) {
    callers = who;
    return *this;
  }

  /// "-e,--evidence", or "MODEL" for a positional argument. These three are string literals.
  std::string_view names;
  /// What `--help` calls the value; empty for a flag. A "FILE" is a path, which shells complete
  /// and a JSON request may not give.
  std::string_view placeholder;
  std::string_view help;
  /// Called for each time that the option is given.
  std::function<void(const Value&)> set;
  /// Its name in Python and JSON.
  std::string keyword;
  bool repeats = false;
  bool required = false;
  Type type = Type::text;
  Callers callers = Callers::all;
  /// A number's default, unless that is 0 or unset.
  std::optional<double> usual;
  std::vector<std::string> choices;
};

// How each type of variable takes a value. `file` is for a string that holds a path.
void assign(std::string& target, const Value& value, bool file);
void assign(std::vector<std::string>& target, const Value& value, bool file);
void assign(std::vector<Finding>& target, const Value& value, bool file);
void assign(PrologInput& target, const Value& value, bool file);
void assign(TableInput& target, const Value& value, bool file);
inline void assign(double& target, const Value& value, bool /*file*/) { target = value.number(); }
template <std::unsigned_integral Count>
void assign(Count& target, const Value& value, bool /*file*/) {
  target = static_cast<Count>(value.count(std::numeric_limits<Count>::max()));
}
template <class T>
void assign(std::optional<T>& target, const Value& value, bool file) {
  assign(target.emplace(), value, file);
}
template <class T>
void assign(std::vector<T>& target, const Value& value, bool file) {
  value.each([&](const Value& item) { assign(target.emplace_back(), item, file); });
}

/// One of abduce's commands, made afresh for each call. The variables that its options fill must
/// outlive it: keep them in a `std::shared_ptr` that `ask` captures.
struct Command {
  /// Into a string, a real number, a count, a `PrologInput` or a `TableInput`; an optional one;
  /// or, for an option that may be repeated, a vector of them or of findings.
  template <class T>
  Option& option(std::string_view names, std::string_view placeholder, T& target,
                 std::string_view help) {
    Option& added =
        add(names, placeholder, help, [&target, file = placeholder == "FILE"](const Value& value) {
          assign(target, value, file);
        });
    added.repeats = requires { target.emplace_back(); };
    note_type(added, &target);
    return added;
  }
  /// A file, or a vector of them; required unless the caller then says otherwise.
  template <class T>
  Option& argument(std::string_view label, T& target, std::string_view help) {
    Option& added = option(label, "FILE", target, help);
    added.required = true;
    return added;
  }
  Option& flag(std::string_view names, bool& target, std::string_view help);
  /// One of the named values: into an enum or an optional one.
  template <class Choice, class T>
  Option& choice(std::string_view names, T& target,
                 const std::vector<std::pair<std::string, Choice>>& values, std::string_view help) {
    std::vector<std::string> words;
    std::vector<Choice> meanings;
    for (const auto& [word, meaning] : values) {
      words.push_back(word);
      meanings.push_back(meaning);
    }
    Option& added = add(names, "NAME", help,
                        [&target, words, meanings = std::move(meanings)](const Value& value) {
                          target = meanings[value.choice(value.text(), words)];
                        });
    added.choices = std::move(words);
    return added;
  }
  /// An option that reads its value in its own way.
  Option& add(std::string_view names, std::string_view placeholder, std::string_view help,
              std::function<void(const Value&)> set);
  /// `--help` lists the options that are added from now on under this heading.
  void section(std::string_view heading) { sections.emplace_back(options.size(), heading); }
  /// --threads, --time-limit and --memory-limit.
  void add_limits(Limits& limits);

  /// Removes the options that are only for these callers.
  void drop_options(Option::Callers callers);
  /// The option that Python and JSON know by this name, or null.
  [[nodiscard]] const Option* find(std::string_view keyword) const;

  std::string_view name;
  /// One line, without a full stop.
  std::string_view summary;
  /// Whole command lines, which work from the repository's root.
  std::vector<std::string_view> examples;
  /// Whether to offer `--csv`.
  bool has_csv = false;
  std::vector<Option> options;
  /// Does the work for any caller, once the options are set. It prints and writes nothing.
  std::function<Result(const Limits&)> ask;
  /// For the command line, where it does more than show `ask`'s result, such as write a file.
  /// Returns the exit status. An `Error` becomes a message and the status of its kind.
  std::function<int(Session&)> run;
  /// The position of each section's first option, and its heading.
  std::vector<std::pair<std::size_t, std::string_view>> sections;

 private:
  template <class T>
  static void note_type(Option& option, const T* target) {
    if constexpr (std::is_arithmetic_v<T>) {
      option.type = std::integral<T> ? Option::Type::count : Option::Type::number;
      if (target != nullptr && *target != 0) option.usual = static_cast<double>(*target);
    } else if constexpr (requires { target->has_value(); }) {
      note_type<typename T::value_type>(option, nullptr);
    }
  }
};

}  // namespace abduce::commands
