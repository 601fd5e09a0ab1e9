// The XDSL format of GeNIe and SMILE.

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "formats/xml.hpp"

namespace abduce::formats {
namespace {

std::vector<std::string> words_of(pugi::xml_node element) {
  constexpr std::string_view kBlanks = " \t\r\n";
  const std::string text = text_of(element);
  std::vector<std::string> words;
  for (std::size_t first = 0; first < text.size();) {
    const std::size_t last = text.find_first_of(kBlanks, first);
    words.push_back(text.substr(first, last - first));
    first = text.find_first_not_of(kBlanks, last);
  }
  return words;
}

/// A cost that depends on other nodes counts at its highest.
std::optional<double> read_cost(const XmlFile& file, pugi::xml_node node, const std::string& name) {
  const pugi::xml_node element = node.child("obscost");
  const pugi::xml_node inner = element.find_child(
      [](pugi::xml_node child) { return std::string_view(child.name()).starts_with("cost"); });
  const std::vector<double> costs = file.numbers(inner ? inner : element, name);
  if (costs.empty() || std::ranges::max(costs) < 0) return std::nullopt;
  return std::ranges::max(costs);
}

void check_kind(const XmlFile& file, pugi::xml_node node) {
  const std::string kind = node.name();
  const std::string name = node.attribute("id").value();
  if (kind == "noisyadder") {
    file.builder.fail(
        file.at(node),
        fmt::format("{} is a noisy-adder node; in GeNIe, change its type to general chance", name),
        {name});
  }
  if (kind == "equation") file.builder.refuse(file.at(node), name, "a continuous equation node");
  if (kind == "mau") file.builder.refuse(file.at(node), name, "a utility node");
  if (kind != "cpt" && kind != "deterministic" && kind != "noisymax") {
    file.builder.refuse(file.at(node), name, "a " + kind + " node");
  }
  if (node.attribute("dynamic").value() == std::string_view("plate")) {
    file.builder.refuse(file.at(node), name, "a temporal node");
  }
}

void read_variable(XmlFile& file, pugi::xml_node node) {
  check_kind(file, node);
  Variable variable{.name = node.attribute("id").value()};
  const std::string_view role = node.attribute("diagtype").value();
  for (const pugi::xml_node state : node.children("state")) {
    // GeNIe keeps the marks of a node that is no longer a target, and ignores them.
    if (state.attribute("fault").as_bool() && role != "observation" && role != "auxiliary") {
      variable.faults.push_back(static_cast<State>(variable.states.size()));
    }
    variable.states.emplace_back(state.attribute("id").value());
  }
  if (std::ranges::all_of(variable.states, &std::string::empty)) {
    const pugi::xml_node intervals = node.child("intervals");
    variable.states = level_names(
        file.numbers(intervals ? intervals : node.child("pointvalues"), variable.name), intervals);
  }
  variable.observable = role == "observation";
  variable.cost = read_cost(file, node, variable.name);
  file.builder.add_variable(std::move(variable), file.at(node));
}

/// The file lists each parent's rows from its strongest state to its weakest.
void read_noisy_max(XmlFile& file, pugi::xml_node node, const Family& family) {
  const Network& network = file.builder.network();
  const std::string name = network.variable(family.child).name;
  const std::size_t states = network.states(family.child);
  const std::vector<double> written = file.numbers(node.child("parameters"), name);
  const std::vector<double> strengths = file.numbers(node.child("strengths"), name);
  std::vector<double> parameters = written;
  std::size_t first = 0;
  for (const VariableId parent : family.parents) {
    const std::size_t count = network.states(parent);
    if (strengths.empty() || (first + count) * states > written.size()) break;
    std::vector<bool> seen(count);
    for (std::size_t row = first; row < first + count; ++row) {
      const double strength = row < strengths.size() ? strengths[row] : -1;
      const bool in_range = strength >= 0 && strength < static_cast<double>(count);
      const auto state = static_cast<std::size_t>(in_range ? strength : 0);
      if (static_cast<double>(state) != strength || seen[state]) {
        file.builder.fail(file.at(node.child("strengths")),
                          fmt::format("the strengths of {} must list each state of {} once", name,
                                      network.variable(parent).name),
                          {name});
      }
      seen[state] = true;
      std::copy_n(&written[row * states], states, &parameters[(first + state) * states]);
    }
    first += count;
  }
  file.builder.add_noisy_max(family, std::move(parameters));
}

void read_definition(XmlFile& file, pugi::xml_node node) {
  NetworkBuilder& builder = file.builder;
  const std::string name = node.attribute("id").value();
  Family family{builder.variable(name, file.at(node)), {}, file.at(node)};
  for (const std::string& parent : words_of(node.child("parents"))) {
    family.parents.push_back(builder.variable(parent, file.at(node.child("parents"))));
  }
  const pugi::xml_attribute writer =
      file.root().child("extensions").child("genie").attribute("app");
  if (std::string_view(writer.value()).starts_with("aGrUM")) {
    builder.check_pyagrum_order(family, "the attribute app=\"aGrUM...\"");
  }
  const auto body = [&](const char* tag) {
    if (node.child(tag)) family.at = file.at(node.child(tag));
    return node.child(tag);
  };
  const std::string_view kind = node.name();
  if (kind == "cpt") {
    builder.add_table(family, file.numbers(body("probabilities"), name));
  } else if (kind == "noisymax") {
    body("parameters");
    read_noisy_max(file, node, family);
  } else {
    std::vector<State> results;
    for (const std::string& state : words_of(body("resultingstates"))) {
      results.push_back(builder.state(family.child, state, family.at));
    }
    builder.add_function(family, results);
  }
}

}  // namespace

void read_xdsl(XmlFile& file) {
  file.builder.set_name(file.root().attribute("id").value());
  std::vector<pugi::xml_node> nodes;
  for (const pugi::xml_node node : file.root().child("nodes").children()) {
    if (node.type() == pugi::node_element) nodes.push_back(node);
  }
  for (const pugi::xml_node node : nodes) read_variable(file, node);
  for (const pugi::xml_node node : nodes) read_definition(file, node);
}

}  // namespace abduce::formats
