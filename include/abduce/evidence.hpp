#pragma once

#include <filesystem>
#include <vector>

#include "abduce/question.hpp"

namespace abduce {

/// Reads a file of findings, gzipped or not: one on each line, written as on the command line or
/// as ProbLog's `evidence(atom, true).`; or UAI's list of numbers. A line that starts with `#`, `%`
/// or `//` is a comment, and so is the rest of a line after ` # `.
std::vector<Finding> read_evidence(const std::filesystem::path& path);

}  // namespace abduce
