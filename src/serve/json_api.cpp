#include "serve/json_api.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "abduce/version.hpp"
#include "base/spelling.hpp"
#include "base/text.hpp"
#include "commands/catalogue.hpp"
#include "serve/access.hpp"

namespace abduce::serve {
namespace {

using commands::Command;
using commands::Option;
using Json = nlohmann::ordered_json;

/// Options are flat, and a deeper body would only spend the stack.
constexpr int kDeepestBody = 8;

class JsonValue final : public commands::Value {
 public:
  JsonValue(const Json& value, std::string_view name) : value_(value), name_(name) {}

  [[nodiscard]] bool flag() const override {
    return as<bool>(value_.is_boolean(), "true or false");
  }
  [[nodiscard]] double number() const override {
    return as<double>(value_.is_number(), "a number");
  }
  [[nodiscard]] std::uint64_t count(std::uint64_t most) const override {
    const double real = number();
    const bool whole =
        value_.is_number_unsigned() || (real >= 0 && real < 0x1p63 && real == std::floor(real));
    const auto found = as<std::uint64_t>(whole, "a whole number of 0 or more");
    if (found > most) refuse(value_.dump(), fmt::format("at most {}", most));
    return found;
  }
  [[nodiscard]] std::string text() const override {
    return as<std::string>(value_.is_string(), "a string");
  }
  [[nodiscard]] std::string path() const override {
    throw UsageError(fmt::format("{} names a file, which a request may not do", name_));
  }
  [[nodiscard]] std::size_t bytes() const override {
    return value_.is_string() ? Value::bytes() : count(std::uint64_t{1} << 62);
  }

  void each(const std::function<void(const Value&)>& take) const override {
    if (!value_.is_array()) return take(*this);
    for (const Json& item : value_) take(JsonValue(item, name_));
  }

  /// Also as in Python: `{"xray": "yes", "wet": true, "torque": 61.5}`.
  [[nodiscard]] std::vector<Finding> findings() const override {
    if (!value_.is_object()) return Value::findings();
    std::vector<Finding> found;
    for (const auto& [variable, state] : value_.items()) {
      if (state.is_boolean()) {
        found.emplace_back(variable).negated = !state.get<bool>();
      } else if (!state.is_null()) {
        found.emplace_back(variable,
                           state.is_number() ? state.dump() : JsonValue(state, variable).text());
      }
    }
    return found;
  }

  [[noreturn]] void refuse(const std::string& given, const std::string& wanted) const override {
    throw UsageError(fmt::format("{} is {:.80}, but must be {}", name_, given, wanted));
  }

 private:
  template <class T>
  [[nodiscard]] T as(bool fits, const char* wanted) const {
    if (!fits) refuse(value_.dump(-1, ' ', true), wanted);
    return value_.get<T>();
  }

  const Json& value_;
  std::string_view name_;
};

bool may_be_requested(const Option& option) {
  return option.callers != Option::Callers::terminal && !option.names_file();
}

bool is_served(const Command& command) {
  return command.ask && command.options.front().names == "MODEL" &&
         std::ranges::none_of(std::span(command.options).subspan(1), [](const Option& option) {
           return option.required && !may_be_requested(option);
         });
}

const std::vector<std::string>& served_names() {
  static const std::vector<std::string> names = [] {
    std::vector<std::string> found;
    for (const commands::Entry& entry : commands::catalogue()) {
      if (is_served(entry.make())) found.emplace_back(entry.name);
    }
    return found;
  }();
  return names;
}

Json read_body(const std::string& body) {
  if (trim(body).empty()) return Json::object();
  try {
    Json options = Json::parse(body, [](int depth, Json::parse_event_t, Json&) {
      if (depth > kDeepestBody) throw UsageError("the body is nested too deeply");
      return true;
    });
    if (!options.is_object()) throw UsageError("the body must be an object of options");
    return options;
  } catch (const Json::exception& error) {
    const std::string_view message = error.what();
    throw UsageError(fmt::format("the body is not JSON:{}", message.substr(message.find(']') + 1)));
  }
}

[[noreturn]] void refuse_keyword(const Command& command, const std::string& keyword) {
  std::vector<std::string> known;
  for (const Option& option : command.options) {
    if (may_be_requested(option)) known.push_back(option.keyword);
  }
  const std::string hint = did_you_mean(keyword, known);
  throw UsageError(fmt::format("{} has no option {}{}", command.name, keyword,
                               hint.empty() ? "; it has " + listed(known) : hint));
}

Json schema_of(const Option& option) {
  constexpr std::array<const char*, 4> kTypes{"string", "number", "integer", "boolean"};
  Json schema{{"type", kTypes[static_cast<std::size_t>(option.type)]}};
  if (!option.choices.empty()) schema["enum"] = option.choices;
  if (option.type == Option::Type::count) schema["minimum"] = 0;
  if (option.usual) schema["default"] = *option.usual;
  if (option.repeats) schema = Json{{"type", "array"}, {"items", std::move(schema)}};
  schema["description"] = option.help;
  return schema;
}

Json content(const Json& schema) { return {{"application/json", {{"schema", schema}}}}; }

}  // namespace

Response answer_json(std::string_view name, const std::string& body, const Model& model,
                     const Limits& limits) {
  if (std::ranges::count(served_names(), name) == 0) {
    return failure(
        404, fmt::format("there is no command {}; there are {}", name, listed(served_names())));
  }
  const SpellingScope spelling(Spelling::keywords);
  Command command = commands::make_command(name);
  Limits asked = limits;
  command.add_limits(asked);
  const Json options = read_body(body);
  for (const auto& [keyword, value] : options.items()) {
    const Option* option = command.find(keyword);
    if (option == nullptr) refuse_keyword(command, keyword);
    if (!value.is_null()) option->set(JsonValue(value, keyword));
  }
  for (const Option& option : command.options) {
    if (option.required && !option.positional() && !options.contains(option.keyword)) {
      throw UsageError(option.keyword + " is missing");
    }
  }
  command.options.front().set(commands::LoadedValue(model));
  // `limits.cancelled` holds the server's own time limit.
  if (asked.threads == 0 || asked.threads > limits.threads) asked.threads = limits.threads;
  if (asked.memory_limit == 0 || asked.memory_limit > limits.memory_limit) {
    asked.memory_limit = limits.memory_limit;
  }
  return {.body = command.ask(asked).render({OutputFormat::json})};
}

std::string openapi() {
  const auto response = [](const char* description, const Json& schema) {
    return Json{{"description", description}, {"content", content(schema)}};
  };
  const Json error{{"type", "object"}, {"properties", {{"error", {{"type", "string"}}}}}};
  Json paths;
  for (const std::string& name : served_names()) {
    Command command = commands::make_command(name);
    Limits limits;
    command.add_limits(limits);
    Json schema{{"type", "object"}, {"additionalProperties", false}};
    for (const Option& option : command.options) {
      if (!may_be_requested(option)) continue;
      schema["properties"][option.keyword] = schema_of(option);
      if (option.required) schema["required"].push_back(option.keyword);
    }
    paths["/api/" + name]["post"] = {
        {"operationId", name},
        {"summary", command.summary},
        {"requestBody", {{"content", content(schema)}}},
        {"responses",
         {{"200", response("What the command prints with --json", {{"type", "object"}})},
          {"400", response("A wrong option", error)},
          {"422", response("A question that has no answer, or none within the limits", error)}}}};
  }
  return Json{{"openapi", "3.1.0"},
              {"info", {{"title", "abduce"}, {"version", kVersion}}},
              {"paths", std::move(paths)}}
      .dump();
}

}  // namespace abduce::serve
