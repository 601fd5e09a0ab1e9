#pragma once

#include <cstddef>
#include <filesystem>
#include <functional>
#include <span>
#include <string>

#include "base/budget.hpp"
#include "model/network.hpp"

namespace abduce::cases {

struct Case {
  std::size_t line = 0;
  Evidence evidence;
  /// If not empty, what is wrong with the row.
  std::string error;
};

/// Calls `take` with each row of a table file in turn. The columns in `keep` are not read.
void read_cases(const std::filesystem::path& path, const Network& network,
                std::span<const std::string> keep, const Budget& budget,
                const std::function<void(const Case&)>& take);

}  // namespace abduce::cases
