#pragma once

#include <functional>
#include <string>
#include <utility>

#include "abduce/report.hpp"
#include "python/bindings.hpp"

namespace abduce::report {
class JsonWriter;
}

namespace abduce::python {

/// Any of the library's results, kept as it is until Python asks for some form of it.
struct Result {
  std::function<std::string(const RenderOptions&)> render;
  /// Set for answers, which come so fast that JSON text would be most of their cost.
  std::function<void(report::JsonWriter&)> write;
  /// Set if there is a drawing for Graphviz. It is called with the GIL.
  std::function<std::string()> draw;
};

template <class Value>
Result result_of(Value value) {
  return {
      [kept = std::move(value)](const RenderOptions& options) { return render(kept, options); }};
}

}  // namespace abduce::python
