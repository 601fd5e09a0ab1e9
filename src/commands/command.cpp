#include "commands/command.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "abduce/appraise.hpp"
#include "abduce/question.hpp"
#include "base/spelling.hpp"
#include "base/text.hpp"

namespace abduce::commands {

std::vector<std::string> Option::spellings() const {
  std::vector<std::string> all;
  for (std::size_t start = 0; !positional() && start < names.size();) {
    const std::size_t end = std::min(names.find(',', start), names.size());
    all.emplace_back(names.substr(start, end - start));
    start = end + 1;
  }
  return all;
}

std::string Option::description() const {
  return std::string(help) + (choices.empty() ? "" : ": " + listed(choices, "or")) +
         (usual ? fmt::format("; {} by default", *usual) : "");
}

void assign(std::string& target, const Value& value, bool file) {
  target = file ? value.path() : value.text();
}

void assign(std::vector<std::string>& target, const Value& value, bool file) {
  if (file) return value.each([&](const Value& item) { target.push_back(item.path()); });
  for (std::string& text : value.texts()) target.push_back(std::move(text));
}

void assign(std::vector<Finding>& target, const Value& value, bool /*file*/) {
  for (Finding& finding : value.findings()) target.push_back(std::move(finding));
}

void assign(PrologInput& target, const Value& value, bool /*file*/) { target = value.prolog(); }

void assign(TableInput& target, const Value& value, bool /*file*/) { target = value.table(); }

Option& Command::add(std::string_view names, std::string_view placeholder, std::string_view help,
                     std::function<void(const Value&)> set) {
  constexpr std::size_t kRoom = 40;  // Python makes the table for each call.
  options.reserve(kRoom);
  const std::string_view flags = names.substr(names.starts_with('-') ? names.find("--") : 0);
  return options.emplace_back(Option{names, placeholder, help, std::move(set),
                                     keyword_of(flags.substr(0, flags.find(',')))});
}

Option& Command::flag(std::string_view names, bool& target, std::string_view help) {
  Option& added = add(names, "", help, [&target](const Value& value) { target = value.flag(); });
  added.type = Option::Type::flag;
  return added;
}

void Command::add_limits(Limits& limits) {
  constexpr unsigned kMostThreads = 1024;
  section("Limits");
  add("--threads", "N", "Threads to use; every core by default", [&limits](const Value& value) {
    limits.threads = static_cast<unsigned>(value.count(kMostThreads));
  }).type = Option::Type::count;
  add("--time-limit", "SECONDS", "Stop then, with the best answer so far; 0 is no limit",
      [&limits](const Value& value) {
        const double seconds = value.number();
        if (!(seconds >= 0)) value.refuse(fmt::format("{}", seconds), "0 (no limit) or more");
        limits.time_limit = seconds;
      })
      .type = Option::Type::number;
  add("--memory-limit", "SIZE", "Such as 512M or 4G; half of the free memory by default",
      [&limits](const Value& value) { limits.memory_limit = value.bytes(); });
}

void Command::drop_options(Option::Callers callers) {
  for (auto& [first, heading] : sections) {
    first -= std::ranges::count(std::span(options).first(first), callers, &Option::callers);
  }
  std::erase_if(options, [&](const Option& option) { return option.callers == callers; });
}

const Option* Command::find(std::string_view keyword) const {
  const auto found = std::ranges::find_if(options, [&](const Option& option) {
    return option.callers != Option::Callers::terminal && option.keyword == keyword;
  });
  return found == options.end() ? nullptr : &*found;
}

}  // namespace abduce::commands
