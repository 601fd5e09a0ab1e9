#include "abduce/learn.hpp"

#include <exception>
#include <filesystem>
#include <memory>

#include "abduce/error.hpp"
#include "base/text.hpp"
#include "cli/command.hpp"

namespace abduce::cli {
namespace {

struct Arguments {
  std::string task;
  std::optional<std::string> output;
  std::optional<std::string> test;
  std::optional<std::string> bias;
  LearnOptions options;
};

/// Fails before the theory can replace a file that it is learned from.
void check_output(const Arguments& arguments) {
  namespace fs = std::filesystem;
  if (!arguments.output) return;
  const fs::path output = *arguments.output;
  const fs::path task = arguments.task;
  std::vector<std::string> inputs = {task, arguments.test.value_or(""),
                                     arguments.bias.value_or("")};
  for (const char* extension : {".f", ".n"}) {
    inputs.push_back(fs::path(task).replace_extension(extension));
  }
  // In a task's folder, names are matched in any letter case.
  const std::string name = fold_case(output.filename().string());
  if (name == "bk.pl" || name == "exs.pl" || name == "bias.pl" || name.ends_with(".b") ||
      name.ends_with(".f") || name.ends_with(".n")) {
    inputs.push_back(task / output.filename());
  }
  check_output_file(output, inputs);
}

int run_learn(Arguments& arguments, Session& session) {
  check_output(arguments);
  LearnOptions& options = arguments.options;
  options.limits = session.limits();
  if (arguments.test) options.test = PrologInput::file(*arguments.test);
  if (arguments.bias) options.bias = PrologInput::file(*arguments.bias);
  const LearnedTheory theory = learn(arguments.task, options);
  // The file comes first, so that a closed pipe cannot lose it.
  std::exception_ptr failure;
  try {
    if (arguments.output && theory.kind) session.write(*arguments.output, theory.program);
  } catch (const InputError&) {
    failure = std::current_exception();
  }
  if (arguments.output == "-") {
    for (const std::string& warning : theory.warnings) session.note(warning);
    if (!theory.exact) session.note("the search was cut short; this is the best that it had found");
  } else {
    session.show(theory);
  }
  if (arguments.output && !theory.kind) session.note("no theory was found, so none is written");
  if (failure) std::rethrow_exception(failure);
  return 0;
}

}  // namespace

Command learn_command() {
  const auto arguments = std::make_shared<Arguments>();
  LearningSettings& settings = arguments->options.settings;
  Command command{"learn",
                  "Learn rules from positive and negative examples",
                  {"abduce learn examples/recalls --test examples/recalls/test.pl",
                   "abduce learn examples/recalls --mode descriptional -o -"}};
  command.argument("TASK", arguments->task,
                   "A folder with bk.pl, exs.pl and perhaps bias.pl, or Aleph's .b or .pl file");
  command.option("-o,--output", "FILE", arguments->output,
                 "Write the theory as Prolog; - prints only that");
  command.choice<LearningMode>(
      "--mode", settings.mode,
      {{"descriptional", LearningMode::descriptional},
       {"explanatory", LearningMode::explanatory},
       {"reinforced", LearningMode::reinforced}},
      "The kind of theory; by default, one without errors if the data bear it out");
  command.option("--noise", "RATIO", settings.noise,
                 "The share of the examples that an explanatory theory may get wrong");
  command.flag("--consilient", settings.consilient, "Accept only a theory that is not separable");
  command.option("--test", "FILE", arguments->test,
                 "Report accuracy on these pos and neg examples");
  command.option("--bias", "FILE", arguments->bias, "Use this bias, in Popper's notation");
  command.option("--effort", "TIMES", settings.effort,
                 "Multiply the work that the search may do (default 1, a few seconds)");
  command.run = [arguments](Session& session) { return run_learn(*arguments, session); };
  return command;
}

}  // namespace abduce::cli
