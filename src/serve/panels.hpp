#pragma once

#include <string>
#include <string_view>

#include "serve/open_case.hpp"

// What the workbench shows of a case, as HTML. The figures and sentences are the reports' own.
namespace abduce::serve {

/// How many of the best tests the diagnosis offers to be answered in place.
constexpr std::size_t kTestsOffered = 2;

struct Diagnosis {
  std::string html;
  /// The verdict alone, for a screen reader to announce.
  std::string verdict;
};

/// With how each hypothesis has moved from what `earlier` made it.
Diagnosis diagnosis_panel(const OpenCase& open, const Answer& answer, const Question& earlier);
/// The way from the likeliest causes to the findings; a small model is shown whole.
std::string map_panel(const OpenCase& open, const Answer& answer);
/// The report of any command that takes findings, such as `sensitivity`.
std::string command_panel(const OpenCase& open, std::string_view name);
std::string whatif_panel(const OpenCase& open, const Answer& answer);

}  // namespace abduce::serve
