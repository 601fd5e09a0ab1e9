#include "abduce/cases.hpp"

#include <array>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <string_view>
#include <utility>
#include <vector>

#include "python/options.hpp"
#include "python/released.hpp"
#include "python/result.hpp"

namespace abduce::python {
namespace {

std::int32_t add_label(nb::handle value, Column& column) {
  std::optional<std::string> label = label_of(value);
  if (!label) return -1;
  column.labels.push_back(std::move(*label));
  return static_cast<std::int32_t>(column.labels.size() - 1);
}

void read_cells(const nb::list& cells, Column& column) {
  const nb::dict known;
  column.codes.reserve(cells.size());
  for (const nb::handle cell : cells) {
    if (PyObject* code = PyDict_GetItemWithError(known.ptr(), cell.ptr())) {
      column.codes.push_back(static_cast<std::int32_t>(PyLong_AsLong(code)));
    } else if (PyErr_Occurred() != nullptr) {
      throw nb::python_error();
    } else if (PyFloat_Check(cell.ptr()) && std::isnan(PyFloat_AS_DOUBLE(cell.ptr()))) {
      column.codes.push_back(-1);  // no NaN equals another
    } else {
      known[cell] = column.codes.emplace_back(add_label(cell, column));
    }
  }
}

/// `encoded` is a list of cells, or the distinct values and the bytes of a 32-bit code for each
/// row.
void read_column(nb::handle encoded, Column& column) {
  if (PyList_Check(encoded.ptr())) return read_cells(nb::borrow<nb::list>(encoded), column);
  for (const nb::handle value : nb::object(encoded[0])) {
    column.labels.push_back(label_of(value).value_or(""));
  }
  const auto codes = nb::cast<nb::bytes>(encoded[1]);
  column.codes.resize(codes.size() / sizeof(std::int32_t));
  if (codes.size() > 0) std::memcpy(column.codes.data(), codes.data(), codes.size());
}

template <class T>
nb::bytearray bytes_of(std::vector<T>&& items) {
  const std::vector<T> freed_on_return = std::move(items);
  return nb::bytearray(freed_on_return.data(), freed_on_return.size() * sizeof(T));
}

/// The name, kind, labels and data: doubles for numbers, and else 32-bit codes.
nb::tuple to_python(Column&& column) {
  if (column.kind == Column::Kind::number) {
    return nb::make_tuple(to_str(column.name), "number", nb::list(),
                          bytes_of(std::move(column.numbers)));
  }
  nb::list labels = to_list(column.labels);
  const bool boolean = column.kind == Column::Kind::boolean;
  if (boolean) {
    for (const bool truth : {false, true}) labels.append(truth);
    for (const double number : column.numbers) {
      column.codes.push_back(std::isnan(number) ? -1 : static_cast<std::int32_t>(number));
    }
  }
  return nb::make_tuple(to_str(column.name), boolean ? "boolean" : "text", labels,
                        bytes_of(std::move(column.codes)));
}

CaseOptions options_of(const Options& given) {
  constexpr std::array<std::string_view, 4> kKinds{"query", "compete", "next", "explain"};
  CaseOptions options{.question = given.question()};
  given.choose<Answer::Kind>("command", options.kind, kKinds);
  if (options.kind == Answer::Kind::explain) options.explain = given.method();
  given.read("truth", options.truth);
  given.read("keep", options.keep);
  return options;
}

/// The answer's columns and the summary.
nb::tuple to_python(CaseResults&& results) {
  nb::list columns;
  for (Column& column : results.columns) columns.append(to_python(std::move(column)));
  return nb::make_tuple(columns, result_of(std::move(results.summary)));
}

nb::tuple answer_file(const Model& model, nb::handle file, const nb::dict& arguments) {
  CaseOptions options = options_of(Options(arguments));
  const std::filesystem::path path = path_of(file, "cases");
  return to_python(
      released(options.question.limits, [&] { return answer_cases(model, path, options); }));
}

/// Calls `encode(position)` for each column that the answer depends on.
nb::tuple answer_columns(const Model& model, const nb::list& names, const nb::callable& encode,
                         const nb::dict& arguments) {
  CaseOptions options = options_of(Options(arguments));
  std::vector<std::string> header;
  std::vector<Column> table;
  for (const nb::handle name : names) {
    table.push_back({header.emplace_back(label_of(name).value_or(""))});
  }
  for (const std::size_t i : columns_read(model, header, options)) read_column(encode(i), table[i]);
  return to_python(
      released(options.question.limits, [&] { return answer_cases(model, table, options); }));
}

}  // namespace

void bind_cases(nb::module_& module) {
  module.def("answer_file", answer_file);
  module.def("answer_columns", answer_columns);
}

}  // namespace abduce::python
