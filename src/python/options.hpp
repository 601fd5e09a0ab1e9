#pragma once

#include <concepts>
#include <cstddef>
#include <limits>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "abduce/appraise.hpp"
#include "abduce/question.hpp"
#include "python/values.hpp"

namespace abduce::python {

/// A path, or an `abduce.Prolog`.
PrologInput prolog_of(nb::handle value, const char* name);
/// Where `given` stands among `names`, as `report::find_choice` matches them.
std::size_t position_of(const std::string& given, const char* name,
                        std::span<const std::string_view> names);

/// The arguments of one of the package's functions, by name. None leaves the library's default.
class Options {
 public:
  explicit Options(nb::dict arguments) : arguments_(std::move(arguments)) {}

  [[nodiscard]] nb::object operator[](const char* name) const { return arguments_[name]; }

  template <class T>
  void read(const char* name, T& target) const {
    if (const nb::object value = (*this)[name]; !value.is_none()) assign(target, value, name);
  }
  void read_path(const char* name, std::string& target) const;
  /// One of an enumeration's `names`, which are in its order.
  template <class Enum, class Target>
  void choose(const char* name, Target& target, std::span<const std::string_view> names) const {
    if (const nb::object value = (*this)[name]; !value.is_none()) {
      target = static_cast<Enum>(position_of(text_of(value, name), name, names));
    }
  }
  void read_rank(Rank& target) const;

  [[nodiscard]] Limits limits() const;
  [[nodiscard]] Question question() const;
  /// Without `k` and `brief`, which a table of cases does not take.
  [[nodiscard]] ExplainOptions method() const;

 private:
  template <class Enum>
  void choose(const char* name, Enum& target,
              const std::vector<std::pair<std::string, Enum>>& choices) const;

  template <class T>
  static void assign(std::optional<T>& target, nb::handle value, const char* name) {
    assign(target.emplace(), value, name);
  }
  template <class T>
  static void assign(T& target, nb::handle value, const char* name) {
    if constexpr (std::same_as<T, bool>) {
      target = static_cast<bool>(nb::bool_(value));
    } else if constexpr (std::unsigned_integral<T>) {
      target = count_of(value, name, std::numeric_limits<T>::max());
    } else if constexpr (std::same_as<T, double>) {
      target = number_of(value, name);
    } else if constexpr (std::same_as<T, std::string>) {
      target = text_of(value, name);
    } else if constexpr (std::same_as<T, std::vector<std::string>>) {
      target = texts_of(value, name);
    } else if constexpr (std::same_as<T, PrologInput>) {
      target = prolog_of(value, name);
    } else {
      target = findings_of(value, name);
    }
  }

  nb::dict arguments_;
};

}  // namespace abduce::python
