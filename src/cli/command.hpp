#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <limits>
#include <optional>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "cli/session.hpp"

namespace abduce::cli {

/// An option or a positional argument. Parsing, `--help` and shell completion all read these.
struct Option {
  /// "-e,--evidence", or "MODEL" for a positional argument.
  std::string names;
  /// What `--help` calls the value; empty for a flag. The shell completes paths for "FILE".
  std::string placeholder;
  std::string help;
  /// Takes each value whole, as typed. Throws UsageError, whose message follows the option's name.
  std::function<void(const std::string&)> set;
  bool repeats = false;
  bool required = false;
  std::vector<std::string> choices;

  [[nodiscard]] bool positional() const { return !names.starts_with('-'); }
};

/// These throw UsageError.
double to_real(const std::string& text);
/// Also reads "1e6".
std::uint64_t to_count(const std::string& text, std::uint64_t most);
/// The position of `text` among `choices`, whatever its letter case, and with _ for -.
std::size_t to_choice(const std::string& text, const std::vector<std::string>& choices);

inline void assign(std::string& target, const std::string& text) { target = text; }
inline void assign(double& target, const std::string& text) { target = to_real(text); }
template <std::integral Count>
void assign(Count& target, const std::string& text) {
  target = static_cast<Count>(to_count(text, std::numeric_limits<Count>::max()));
}
/// Paths, findings, and whatever else is made from a string.
template <std::constructible_from<std::string> T>
  requires(
      !requires { typename T::value_type; } || requires { typename T::string_type; })
void assign(T& target, const std::string& text) {
  target = T(text);
}
template <class T>
void assign(std::optional<T>& target, const std::string& text) {
  assign(target.emplace(), text);
}
template <class T>
void assign(std::vector<T>& target, const std::string& text) {
  assign(target.emplace_back(), text);
}

/// A vector of values, one for each time that its option is given.
template <class T>
concept Repeated = requires(T target) { target.emplace_back(); };

/// One of abduce's commands. The variables that options fill must outlive it: keep them in a
/// `std::shared_ptr` that `run` captures. `Session` adds the options that all commands share.
struct Command {
  /// A string, path, real number, count or `Finding`; an optional one; or, for an option that may
  /// be repeated, a vector of them.
  template <class T>
  Option& option(std::string names, std::string placeholder, T& target, std::string help) {
    const auto set = [&target](const std::string& text) { assign(target, text); };
    return options.emplace_back(
        Option{std::move(names), std::move(placeholder), std::move(help), set, Repeated<T>});
  }
  /// A path, or a vector of them; required unless the caller then says otherwise.
  template <class T>
  Option& argument(std::string label, T& target, std::string help) {
    Option& added = option(std::move(label), "FILE", target, std::move(help));
    added.required = true;
    return added;
  }
  Option& flag(std::string names, bool& target, std::string help);
  /// One of the named values: into an enum or an optional one.
  template <class Value, class T>
  Option& choice(std::string names, T& target,
                 const std::vector<std::pair<std::string, Value>>& values, std::string help) {
    Option added{std::move(names), "NAME", std::move(help)};
    for (const auto& value : values) added.choices.push_back(value.first);
    added.set = [&target, values, choices = added.choices](const std::string& text) {
      target = values[to_choice(text, choices)].second;
    };
    return options.emplace_back(std::move(added));
  }
  /// `--help` lists the options that are added from now on under this heading.
  void section(std::string heading) { sections.emplace_back(options.size(), std::move(heading)); }

  std::string name;
  /// One line, without a full stop.
  std::string summary;
  /// Whole command lines, which work from the repository's root.
  std::vector<std::string> examples;
  /// Whether to offer `--csv`.
  bool has_csv = false;
  std::vector<Option> options;
  /// Returns the exit status. An `Error` becomes a message and the status of its kind.
  std::function<int(Session&)> run;
  /// The position of each section's first option, and its heading.
  std::vector<std::pair<std::size_t, std::string>> sections;
};

Command explain_command();
Command query_command();
Command compete_command();
Command next_command();
Command info_command();
Command appraise_command();
Command learn_command();
Command revise_command();
Command study_command();

}  // namespace abduce::cli
