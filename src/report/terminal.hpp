#pragma once

#include <string>

#include "report/document.hpp"

namespace abduce::report {

std::string to_terminal(const Document& document, const RenderOptions& options);

}  // namespace abduce::report
