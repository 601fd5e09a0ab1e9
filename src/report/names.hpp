#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "abduce/question.hpp"

/// What users call things.
namespace abduce::report {

const std::vector<std::pair<std::string, Method>>& method_names();
const std::vector<std::pair<std::string, Rank>>& rank_names();
const std::string& name_of(Method method);
const std::string& name_of(Rank rank);

/// The position of `text` among `choices`, whatever its letter case, and with _ for -.
std::optional<std::size_t> find_choice(std::string_view text, std::span<const std::string> choices);

/// Without its folders, which mean nothing to the reader of a page and may be private.
std::string file_name(const std::string& path);

}  // namespace abduce::report
