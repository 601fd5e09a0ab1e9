#pragma once

#include "abduce/answer.hpp"
#include "abduce/diagnose.hpp"

// Each result with its `titles` in place of its names, as people are to read it.
namespace abduce::report {

Answer with_titles(Answer answer);
Sensitivity with_titles(Sensitivity result);
WhatIf with_titles(WhatIf result);

}  // namespace abduce::report
