#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "abduce/question.hpp"
#include "python/bindings.hpp"

/// Python's values as the library's, and back. `name` is the argument that a TypeError blames.
namespace abduce::python {

/// Takes over the result of a call to Python's C API, or throws the error that the call set.
nb::object checked(PyObject* result);

/// Bytes that are not UTF-8 become U+FFFD, as in JSON.
nb::object to_str(std::string_view text);
nb::list to_list(const std::vector<std::string>& texts);

[[noreturn]] void wrong_type(const char* name, const char* wanted, nb::handle value);

bool is_path(nb::handle value);
std::string path_of(nb::handle value, const char* name);
std::string text_of(nb::handle value, const char* name);
/// One string, or any iterable of them.
std::vector<std::string> texts_of(nb::handle value, const char* name);
double number_of(nb::handle value, const char* name);
std::uint64_t count_of(nb::handle value, const char* name, std::uint64_t most);

/// A state as text: `2.0` is "2", and `True` is "true". Empty for None, NaN and pandas's NA.
std::optional<std::string> label_of(nb::handle value);
/// From a mapping, a finding as typed, an iterable of those or of pairs, or an evidence file.
std::vector<Finding> findings_of(nb::handle value, const char* name);

}  // namespace abduce::python
