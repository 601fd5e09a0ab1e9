#include "python/options.hpp"

#include <fmt/core.h>

#include "abduce/error.hpp"
#include "base/text.hpp"
#include "report/names.hpp"

namespace abduce::python {

PrologInput prolog_of(nb::handle value, const char* name) {
  if (is_path(value)) return {path_of(value, name)};
  if (!nb::hasattr(value, "text")) wrong_type(name, "a path or an abduce.Prolog", value);
  return PrologInput::from_text(text_of(value.attr("text"), name),
                                text_of(value.attr("name"), name));
}

void Options::read_path(const char* name, std::string& target) const {
  if (const nb::object value = (*this)[name]; !value.is_none()) target = path_of(value, name);
}

std::size_t position_of(const std::string& given, const char* name,
                        std::span<const std::string_view> names) {
  const std::vector<std::string> choices(names.begin(), names.end());
  if (const auto position = report::find_choice(given, choices)) return *position;
  throw UsageError(
      fmt::format("{} is '{}', but must be {}", name, given, listed(choices, "or", choices.size())),
      {}, {given});
}

template <class Enum>
void Options::choose(const char* name, Enum& target,
                     const std::vector<std::pair<std::string, Enum>>& choices) const {
  const nb::object value = (*this)[name];
  if (value.is_none()) return;
  std::vector<std::string_view> names;
  names.reserve(choices.size());
  for (const auto& choice : choices) names.push_back(choice.first);
  target = choices[position_of(text_of(value, name), name, names)].second;
}

void Options::read_rank(Rank& target) const { choose("rank", target, report::rank_names()); }

Limits Options::limits() const {
  Limits limits;
  read("threads", limits.threads);
  read("time_limit", limits.time_limit);
  read("memory_limit", limits.memory_limit);
  return limits;
}

Question Options::question() const {
  Question question{.limits = limits()};
  read("evidence", question.evidence);
  read("hypotheses", question.hypotheses);
  read("do", question.interventions);
  read("normal", question.normal);
  read("prior", question.prior);
  read_rank(question.rank);
  return question;
}

ExplainOptions Options::method() const {
  ExplainOptions options;
  choose("method", options.method, report::method_names());
  read_path("examples", options.examples);
  read_path("background", options.background);
  read("min_information", options.min_information);
  read("min_probability", options.min_probability);
  read("relevant", options.relevant);
  read("samples", options.samples);
  read("seed", options.seed);
  return options;
}

}  // namespace abduce::python
