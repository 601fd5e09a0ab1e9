#include "api/minimal.hpp"

#include "abduce/error.hpp"

namespace abduce::api {

Answer explain_minimal(const Model&, const Question&, const ExplainOptions&) {
  throw UsageError("the method minimal is not built yet");
}

}  // namespace abduce::api
