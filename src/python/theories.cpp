#include <array>
#include <string_view>
#include <utility>
#include <vector>

#include "abduce/appraise.hpp"
#include "abduce/learn.hpp"
#include "abduce/revise.hpp"
#include "base/output_file.hpp"
#include "python/options.hpp"
#include "python/released.hpp"
#include "python/result.hpp"

namespace abduce::python {
namespace {

constexpr std::array<std::string_view, 5> kCriterionNames{
    "mean-course", "geometric-mean-course", "length", "description-length", "exceptions"};

std::vector<PrologInput> theories_of(nb::handle value) {
  if (is_path(value) || !nb::hasattr(value, "__iter__")) return {prolog_of(value, "theories")};
  std::vector<PrologInput> theories;
  for (const nb::handle each : value) theories.push_back(prolog_of(each, "a theory"));
  return theories;
}

Result run_appraise(const nb::dict& arguments) {
  const Options given(arguments);
  const std::vector<PrologInput> theories = theories_of(given["theories"]);
  AppraiseOptions options{.limits = given.limits()};
  given.read("background", options.background);
  given.read("examples", options.examples);
  given.choose<Criterion>("rank", options.rank, kCriterionNames);
  given.read("proofs", options.proofs);
  given.read("proofs_of", options.proofs_of);
  AppraisalSettings& settings = options.settings;
  given.read("degree", settings.exception_degree);
  given.choose<SeparationMode>("exception_mode", settings.exception_mode, kSeparationModeNames);
  given.read("intensional_constant", settings.intensional_constant);
  return result_of(released(options.limits, [&] { return appraise(theories, options); }));
}

Result run_learn(const nb::dict& arguments) {
  const Options given(arguments);
  LearnOptions options{.limits = given.limits()};
  given.read("bias", options.bias);
  given.read("test", options.test);
  given.choose<LearningMode>("mode", options.settings.mode, kLearningModeNames);
  given.read("noise", options.settings.noise);
  given.read("consilient", options.settings.consilient);
  given.read("effort", options.settings.effort);
  if (const nb::object task = given["task"]; !task.is_none()) {
    const std::filesystem::path path = path_of(task, "task");
    return result_of(released(options.limits, [&] { return learn(path, options); }));
  }
  const PrologInput examples = prolog_of(given["examples"], "examples");
  PrologInput background = PrologInput::from_text("");
  given.read("background", background);
  return result_of(released(options.limits, [&] { return learn(background, examples, options); }));
}

Result run_revise(const nb::dict& arguments) {
  const Options given(arguments);
  const std::vector<PrologInput> theories = theories_of(given["theories"]);
  const PrologInput observations = prolog_of(given["observations"], "observations");
  ReviseOptions options{.limits = given.limits()};
  given.read("background", options.background);
  given.read("examples", options.examples);
  given.read("bias", options.bias);
  given.read("rivals", options.rivals);
  given.choose<Criterion>("rank", options.rank, kCriterionNames);
  given.read("effort", options.effort);
  if (const nb::object actions = given["actions"]; !actions.is_none()) {
    options.actions.clear();
    for (const std::string& action : texts_of(actions, "actions")) {
      const std::size_t position =
          position_of(action, "an action", std::span(kActionNames).subspan(1));
      options.actions.push_back(static_cast<Action>(position + 1));
    }
  }
  return result_of(
      released(options.limits, [&] { return revise(theories, observations, options); }));
}

}  // namespace

void bind_theories(nb::module_& module) {
  module.def("appraise", run_appraise);
  module.def("learn", run_learn);
  module.def("revise", run_revise);
  module.def("write_file", [](nb::handle path, nb::handle text) {
    write_file(path_of(path, "path"), text_of(text, "text"));
  });
}

}  // namespace abduce::python
