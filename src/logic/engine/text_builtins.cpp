#include <array>
#include <string>

#include "base/text.hpp"
#include "logic/engine/builtins.hpp"
#include "logic/engine/machine.hpp"
#include "logic/lexer.hpp"
#include "logic/writer.hpp"

// The few conversions on which the library builds atom_codes/2, sub_atom/5 and their kin.
namespace abduce::logic {
namespace {

/// Of an atom, a string, a number, or a list of codes or characters.
std::string text_of(Term goal, Term term) {
  const auto items = list_items(term);
  if (!items) {
    if (term.is_variable() || term.is_compound()) bad_argument(goal, "text", term);
    return to_text(term, {.quoted = false});
  }
  std::string text;
  for (const Term item : *items) {
    if (item.is_integer() && item.integer() >= 0 && item.integer() <= kLastCharacter) {
      append_character(text, static_cast<std::uint32_t>(item.integer()));
    } else if (item.is_atom()) {
      text += item.name();
    } else {
      bad_argument(goal, "a character", item);
    }
  }
  return text;
}

/// Null if the text spells no number.
Term number_in(Machine& m, const std::string& text) {
  Reader reader(text, m.terms(), m.program().operators(), {.optional_full_stop = true});
  const Sentence* sentence = reader.next();
  if (sentence == nullptr || !sentence->term || !sentence->term.is_number()) return {};
  return sentence->end == text.size() && is_alphanumeric(text.back()) ? sentence->term : Term();
}

/// '$text'(Form, Text, Result) gives the text as an atom, string, number, term, codes or chars.
bool convert(Machine& m, Term goal) {
  if (!goal.arg(0).is_atom()) return false;
  const std::string_view form = goal.arg(0).name();
  const std::string text = text_of(goal, goal.arg(1));
  Term result;
  if (form == "codes") {
    result = code_list(text, m.terms());
  } else if (form == "chars") {
    result = character_list(text, m.terms());
  } else if (form == "number") {
    result = number_in(m, text);
  } else if (form == "term") {
    result = m.heap().thaw(read_term(text, m.terms(), m.program().operators()));
  } else {
    result = form == "string" ? m.terms().string(text)
                              : m.terms().atom(form == "lower" ? fold_case(text) : text);
  }
  return result && m.unify(goal.arg(2), result);
}

/// '$join'(Terms, Atom) writes the terms one after another, without quotes.
bool join(Machine& m, Term goal) {
  std::string text;
  for (const Term item : list_argument(goal, 0)) {
    if (item.is_variable()) bad_argument(goal, "text", item);
    text += to_text(item, {.quoted = false, .most_bytes = kCyclicDepth});
    m.reserve(std::ssize(text));
  }
  return m.unify(goal.arg(1), m.terms().atom(text));
}

constexpr auto kBuiltins = std::to_array<Builtin>({
    {"$text", 3, convert},
    {"$join", 2, join},
    {"$quoted", 2,
     [](Machine& m, Term goal) {
       return m.unify(goal.arg(1), m.terms().atom(to_text(m.heap().freeze(goal.arg(0)))));
     }},
    {"$error", 1,
     [](Machine&, Term goal) -> bool { throw InputError(text_of(goal, goal.arg(0))); }},
});

}  // namespace

std::span<const Builtin> text_builtins() { return kBuiltins; }

}  // namespace abduce::logic
