#include "induction/bias_notes.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <unordered_set>
#include <utility>

#include "abduce/error.hpp"
#include "base/text.hpp"
#include "prolog/analysis.hpp"
#include "prolog/writer.hpp"

namespace abduce::induction {
namespace {

using logic::Functor;

/// Whether a clause that has variables of the `linked` types can take a literal of this mode.
bool can_join(const Mode& mode, const std::vector<bool>& linked, const std::vector<bool>& needed) {
  bool shares = false;
  bool supplies = true;
  for (const Argument& argument : mode.arguments) {
    if (argument.role == Role::constant) continue;
    if (argument.role == Role::in && !linked[argument.type]) return false;
    shares = shares || linked[argument.type];
    supplies = supplies && needed[argument.type];
  }
  return shares || supplies;
}

void warn_of_unlinked(Bias& bias, const logic::Program& background) {
  std::vector<bool> linked(bias.types.size());
  std::vector<bool> needed(bias.types.size());
  const auto link = [&](const Mode& mode) {
    for (const Argument& argument : mode.arguments) {
      if (argument.role != Role::constant) linked[argument.type] = true;
    }
  };
  std::ranges::for_each(bias.heads, link);
  for (const Mode& mode : bias.bodies) {
    for (const Argument& argument : mode.arguments) {
      if (argument.role == Role::in) needed[argument.type] = true;
    }
  }
  std::vector<Mode> left = bias.bodies;
  const auto joins = [&](const Mode& mode) {
    if (!can_join(mode, linked, needed)) return false;
    link(mode);
    return true;
  };
  while (std::erase_if(left, joins) > 0) {
  }
  std::vector<std::string> idle;
  for (const Mode& mode : left) {
    if (background.find(mode.pattern.functor()) != nullptr) idle.push_back(bias.describe(mode));
  }
  if (idle.empty()) return;
  bias.warnings.push_back(fmt::format("no rule can use {}: no type links {} to the head",
                                      listed(idle, "or", 5), idle.size() == 1 ? "it" : "them"));
}

}  // namespace

std::string not_honoured(const Source& source, std::size_t begin, std::size_t end,
                         std::string_view why) {
  constexpr std::size_t kLongest = 100;
  std::string text;
  for (const char byte : trim(std::string_view(source.text).substr(begin, end - begin))) {
    const bool is_space = byte == ' ' || byte == '\t' || byte == '\r' || byte == '\n';
    if (!is_space || !text.ends_with(' ')) text += is_space ? ' ' : byte;
  }
  return fmt::format("{}:{}: not honoured: {} ({})", source.name, source.place(begin).line,
                     abbreviated(text, kLongest), why);
}

std::size_t bounded_setting(std::string_view name, Term value, std::size_t least, std::size_t most,
                            const Place& place) {
  if (!value.is_integer() || std::cmp_less(value.integer(), least) ||
      std::cmp_greater(value.integer(), most)) {
    throw InputError(fmt::format("{} takes a whole number from {} to {}, not {}", name, least, most,
                                 logic::brief(value)),
                     place);
  }
  return static_cast<std::size_t>(value.integer());
}

void warn_of_undefined(Bias& bias, const logic::Program& background) {
  std::unordered_set<Functor> seen;
  for (const Mode& head : bias.heads) seen.insert(head.pattern.functor());
  for (const Mode& body : bias.bodies) {
    logic::for_each_call(background, body.pattern, [&](Functor functor, bool /*negated*/) {
      if (background.find(functor) != nullptr || !seen.insert(functor).second) return;
      bias.warnings.push_back("the bias names an " +
                              logic::unknown_predicate_message(background, functor));
    });
  }
  for (const auto& [unknown, caller] : logic::unknown_calls(background)) {
    if (seen.contains(unknown)) continue;
    const Functor head = background.clause(caller).head.functor();
    const std::unordered_set<Functor> callers = logic::dependants(background, {&head, 1});
    const auto calls_it = [&](const Mode& mode) {
      return callers.contains(mode.pattern.functor());
    };
    // What only raises errors may have been given no mode.
    const bool lacking = logic::is_lacking(background, unknown);
    if (std::ranges::none_of(bias.bodies, calls_it) && !lacking) continue;
    const Place place = background.place(caller);
    const char* outcome = lacking ? "no proof gets past this" : "taken as false";
    bias.warnings.push_back(fmt::format("{}:{}: {}: {}", place.file, place.line, outcome,
                                        logic::unknown_predicate_message(background, unknown)));
  }
}

void warn_of_idle_modes(Bias& bias, const logic::Program& background) {
  warn_of_undefined(bias, background);
  warn_of_unlinked(bias, background);
}

void require_head(const Bias& bias, const appraisal::Examples& examples, std::string_view directive,
                  const Place& place) {
  for (const Mode& head : bias.heads) {
    const auto is_of_head = [&](Term atom) { return atom.functor() == head.pattern.functor(); };
    if (std::ranges::any_of(examples.positive, is_of_head)) return;
  }
  throw InputError(fmt::format("the examples are of {}, but no {} names it",
                               logic::to_text(examples.positive.front().functor()), directive),
                   place);
}

}  // namespace abduce::induction
