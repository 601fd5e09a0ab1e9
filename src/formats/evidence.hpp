#pragma once

#include <vector>

#include "abduce/question.hpp"
#include "base/source.hpp"

namespace abduce::formats {

/// `abduce::read_evidence`, for text that is already read.
std::vector<Finding> read_findings(const Source& source);

}  // namespace abduce::formats
