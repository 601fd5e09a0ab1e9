#include "base/output_file.hpp"
#include "base/output_guard.hpp"
#include "commands/catalogue.hpp"
#include "python/options.hpp"
#include "python/released.hpp"

namespace abduce::python {
namespace {

commands::Result ask(const nb::str& name, const nb::dict& arguments) {
  commands::Command command = commands::make_command(name.c_str());
  Limits limits;
  command.add_limits(limits);
  const InputLog inputs;
  set_options(command, arguments);
  commands::Result result = released(limits, [&] { return command.ask(limits); });
  result.inputs = inputs.files();
  return result;
}

nb::list keywords(const nb::str& name) {
  commands::Command command = commands::make_command(name.c_str());
  Limits limits;
  command.add_limits(limits);
  command.drop_options(commands::Option::Callers::terminal);
  nb::list names;
  for (const commands::Option& option : command.options) names.append(to_str(option.keyword));
  return names;
}

}  // namespace

void bind_commands(nb::module_& module) {
  module.def("ask", ask);
  module.def("keywords", keywords);
  module.def(
      "write_file",
      [](nb::handle file, nb::handle text, nb::handle inputs) {
        std::vector<std::string> paths;
        for (const nb::handle input : inputs) paths.push_back(path_of(input, "an input"));
        const std::string path = path_of(file, "path");
        check_output(path, FileKind::program, paths);
        write_file(path, text_of(text, "text"));
      },
      nb::arg().none(), nb::arg(), nb::arg() = nb::tuple());
}

}  // namespace abduce::python
