#pragma once

#include "abduce/answer.hpp"
#include "abduce/model.hpp"
#include "abduce/question.hpp"

namespace abduce::api {

/// `Model::explain` for `Method::minimal`. Throws UsageError if the model is not a program.
Answer explain_minimal(const Model& model, const Question& question, const ExplainOptions& options);

}  // namespace abduce::api
