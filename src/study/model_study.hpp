#pragma once

#include "abduce/study.hpp"
#include "base/budget.hpp"
#include "cases/run.hpp"

namespace abduce::studies {

/// Settles the hypotheses and the observed variables, draws or reads the cases, and surveys them.
Study study_model(const cases::Subject& subject, const StudyOptions& options, const Budget& budget);

}  // namespace abduce::studies
