// From a model's text to the rendered answer, so that whatever a reader lets through is also used.

#include <array>
#include <cstdint>
#include <cstdlib>
#include <random>

#include "abduce/error.hpp"
#include "abduce/model.hpp"
#include "abduce/report.hpp"

namespace {

using namespace abduce;

void require_probability(double value) {
  if (!(value >= 0 && value <= 1 + 1e-9)) std::abort();
}

void ask(const Model& model, const Limits& limits, std::minstd_rand random) {
  Question question{.limits = limits};
  for (const Info::Variable& variable : model.info(question).variables) {
    const std::string& state = variable.states[random() % variable.states.size()];
    if (random() % 4 == 0) question.evidence.emplace_back(variable.name, state);
    if (random() % 8 == 0) question.hypotheses.push_back(variable.name);
    if (random() % 16 == 0) question.interventions.emplace_back(variable.name, state);
  }
  const auto method = static_cast<Method>(random() % static_cast<unsigned>(Method::all));
  const Answer answer =
      random() % 8 == 0 ? model.next(question) : model.explain(question, {.method = method});
  for (const Hypothesis& hypothesis : answer.hypotheses) {
    require_probability(hypothesis.prior);
    require_probability(hypothesis.posterior);
  }
  for (const Explanation& explanation : answer.ranking.explanations) {
    require_probability(explanation.posterior.value_or(0));
  }
  render(answer, {.format = static_cast<OutputFormat>(random() % 4)});
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  setenv("ABDUCE_MAX_TABLE_ENTRIES", "1000000", 0);
  const std::string text(data, data + size);
  const Limits limits{.threads = 1, .time_limit = 0.1, .memory_limit = std::size_t{1} << 27};
  for (const char* format : std::array{"bif", "dsc", "net", "dne", "uai", "xml", "pl"}) {
    try {
      ask(Model::parse(text, format, "/no/such/folder/fuzz", limits), limits,
          std::minstd_rand(std::hash<std::string>()(text)));
    } catch (const Error&) {
      continue;
    }
  }
  return 0;
}
