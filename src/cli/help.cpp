#include "cli/help.hpp"

#include "base/text.hpp"
#include "cli/parse.hpp"
#include "report/document.hpp"

namespace abduce::cli {
namespace {

using namespace report;

void add_examples(Document& document, std::span<const std::string> examples) {
  if (examples.empty()) return;
  Code lines;
  for (const std::string& example : examples) lines.lines.push_back({example});
  document.heading(examples.size() == 1 ? "Example" : "Examples");
  document.add(std::move(lines));
}

/// "-e, --evidence FINDING".
Text label(const Option& option) {
  if (option.positional()) return code(option.names);
  std::string names;
  for (const std::string& name : spellings(option)) names += (names.empty() ? "" : ", ") + name;
  return code(names) + (option.placeholder.empty() ? "" : ' ' + option.placeholder);
}

std::string usage(const Command& command) {
  std::string line = "abduce " + command.name;
  for (const Option& option : command.options) {
    if (!option.positional() && !option.required) continue;
    const std::string words =
        (option.positional() ? option.names : spellings(option).back() + ' ' + option.placeholder) +
        (option.repeats ? "..." : "");
    line += ' ' + (option.required ? words : '[' + words + ']');
  }
  return line + " [OPTION]...";
}

}  // namespace

std::string overview(std::span<const Command> commands, const RenderOptions& options) {
  Document document;
  document.paragraph(strong("abduce") +
                     " finds the best explanation of what you observed, in a Bayesian network or "
                     "a logic program, and appraises, learns and revises theories.");
  document.paragraph(strong("Usage:") + " abduce COMMAND [ARGUMENT]...");
  Table table{{text_column(""), text_column("")}};
  for (const Command& command : commands) table.add({code(command.name), command.summary});
  document.heading("Commands");
  document.add(std::move(table));
  add_examples(document, std::span(commands.front().examples).first(1));
  document.add(Callout{code("abduce COMMAND --help") + " lists a command's options, and " +
                       code("abduce --version") + " gives the version."});
  return render(document, options);
}

std::string help(const Command& command, const RenderOptions& options) {
  Document document;
  document.paragraph(command.summary + '.');
  document.paragraph(strong("Usage:") + " " + usage(command));
  Table table{{text_column(""), text_column("")}};
  for (const Option& option : command.options) {
    const std::string choices = option.choices.empty() ? "" : ": " + listed(option.choices, "or");
    table.add({label(option), option.help + choices});
  }
  document.add(std::move(table));
  add_examples(document, command.examples);
  return render(document, options);
}

}  // namespace abduce::cli
