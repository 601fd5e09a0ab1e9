#pragma once

#include <string_view>

#include "abduce/error.hpp"

namespace abduce {

/// Calls `work`, and gives an InputError that has no place the one from `where()`.
template <class Where, class Work>
auto with_place(Where where, Work work) {
  try {
    return work();
  } catch (const InputError& error) {
    if (!error.place().file.empty()) throw;
    throw InputError(error.what(), where(), error.names());
  }
}

/// Without any excerpt below it, to be quoted in another message.
inline std::string_view first_line(const Error& error) {
  const std::string_view message = error.what();
  return message.substr(0, message.find('\n'));
}

}  // namespace abduce
