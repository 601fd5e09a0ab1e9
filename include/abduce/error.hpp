#pragma once

#include <cstddef>
#include <stdexcept>
#include <string>
#include <vector>

namespace abduce {

/// Where in a user's file something stands. Lines and columns count from 1; 0 is unknown.
struct Place {
  std::string file;
  std::size_t line = 0;
  std::size_t column = 0;
};

/// The base of all that the library throws. `what()` reads `file:line:column: what is wrong`.
class Error : public std::runtime_error {
 public:
  explicit Error(const std::string& message, Place place = {}, std::vector<std::string> names = {});

  [[nodiscard]] const Place& place() const { return place_; }
  /// The variables, states, findings or predicates that the message is about.
  [[nodiscard]] const std::vector<std::string>& names() const { return names_; }

 private:
  Place place_;
  std::vector<std::string> names_;
};

/// A file, name or question that has no answer (exit status 1).
class InputError : public Error {
 public:
  using Error::Error;
};

/// Findings that cannot all hold; `names()` is a minimal set of them.
class ImpossibleEvidence : public InputError {
 public:
  using InputError::InputError;
};

/// An option with a value that it cannot take (exit status 2).
class UsageError : public Error {
 public:
  using Error::Error;
};

/// A limit was reached, or the call was cancelled, with nothing to show (exit status 3).
class LimitError : public Error {
 public:
  using Error::Error;
};

}  // namespace abduce
