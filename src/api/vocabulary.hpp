#pragma once

#include "api/loaded_model.hpp"
#include "cases/layout.hpp"

namespace abduce::api {

/// What the columns of a table of cases can be called. `loaded` must outlive it.
cases::Vocabulary vocabulary_of(const LoadedModel& loaded);

}  // namespace abduce::api
