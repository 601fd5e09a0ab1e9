#include <array>
#include <clocale>
#include <cwctype>
#include <string>

#include "base/encoding.hpp"
#include "base/text.hpp"
#include "prolog/engine/builtins.hpp"
#include "prolog/engine/machine.hpp"
#include "prolog/lexer.hpp"
#include "prolog/writer.hpp"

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

/// SWI-Prolog takes its classes of characters from the C library too.
locale_t unicode() {
  static const locale_t locale = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
  return locale != nullptr ? locale : newlocale(LC_CTYPE_MASK, "C", nullptr);
}

/// '$class'(Code, Class), for one of C's classes, such as `alpha`.
bool in_class(Machine& /*machine*/, Term goal) {
  const wctype_t wanted = wctype_l(text_of(goal, goal.arg(1)).c_str(), unicode());
  return iswctype_l(static_cast<wint_t>(integer_argument(goal, 0)), wanted, unicode()) != 0;
}

Term term_in(Machine& m, const std::string& text) {
  try {
    return m.heap().thaw(read_term(text, m.terms(), m.program().operators()));
  } catch (const InputError& error) {
    throw Fault(error.what(), {"syntax_error", "cannot_start_term"});
  }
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
    result = term_in(m, text);
  } else if (form == "atom" && text == "[]" && m.program().dialect() == Dialect::swi) {
    result = m.terms().make(Known::quoted_nil);
  } else if (form == "upper") {
    result = m.terms().atom(upper_case(text));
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

constexpr auto kTextBuiltins = std::to_array<Builtin>({
    {"$text", 3, convert},
    {"$join", 2, join},
    {"$quoted", 2,
     [](Machine& m, Term goal) {
       return m.unify(goal.arg(1), m.terms().atom(to_text(m.heap().freeze(goal.arg(0)))));
     }},
    {"$class", 2, in_class},
    {"$fault", 2,
     [](Machine&, Term goal) -> bool {
       const Term formal = goal.arg(0);
       if (formal.arity() == 0 || !formal.arg(0).is_atom()) bad_argument(goal, "an error", formal);
       throw Fault(text_of(goal, goal.arg(1)), {formal.name(), formal.arg(0).name(),
                                                formal.arity() > 1 ? formal.arg(1) : Term()});
     }},
    {"$error", 1,
     [](Machine&, Term goal) -> bool { throw InputError(text_of(goal, goal.arg(0))); }},
});

}  // namespace

std::span<const Builtin> text_builtins() { return kTextBuiltins; }

}  // namespace abduce::logic
