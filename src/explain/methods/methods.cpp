#include "explain/methods/methods.hpp"

#include "abduce/error.hpp"

namespace abduce::explain {

Ranking rank_explanations(const Inquiry& /*inquiry*/, const ExplainOptions& /*options*/) {
  throw UsageError("this method is not built yet");
}

std::vector<Ranking> compare_methods(const Inquiry& inquiry, const ExplainOptions& options) {
  return {rank_explanations(inquiry, options)};
}

std::vector<Simplification> simplifications(const Answer& /*answer*/) { return {}; }

}  // namespace abduce::explain
