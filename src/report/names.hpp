#pragma once

#include <string>
#include <utility>
#include <vector>

#include "abduce/question.hpp"

/// What users call each method and each measure to rank by.
namespace abduce::report {

const std::vector<std::pair<std::string, Method>>& method_names();
const std::vector<std::pair<std::string, Rank>>& rank_names();
const std::string& name_of(Method method);
const std::string& name_of(Rank rank);

}  // namespace abduce::report
