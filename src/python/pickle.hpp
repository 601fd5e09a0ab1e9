#pragma once

#include <string_view>

#include "abduce/model.hpp"
#include "python/bindings.hpp"

namespace abduce::python {

/// The model's content, without its plans, for the same version of abduce in another process.
nb::bytes pickle(const Model& model);
Model unpickle(std::string_view state);

}  // namespace abduce::python
