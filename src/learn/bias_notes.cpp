#include "learn/bias_notes.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "abduce/error.hpp"
#include "base/text.hpp"
#include "logic/analysis.hpp"
#include "logic/writer.hpp"

namespace abduce::learning {

std::string not_honoured(const Source& source, std::size_t begin, std::size_t end,
                         std::string_view why) {
  constexpr std::size_t kLongest = 100;
  std::string text;
  for (const char byte : trim(std::string_view(source.text).substr(begin, end - begin))) {
    if (text.size() >= kLongest && !continues_character(byte)) {
      text += "...";
      break;
    }
    const bool is_space = byte == ' ' || byte == '\t' || byte == '\r' || byte == '\n';
    if (!is_space || !text.ends_with(' ')) text += is_space ? ' ' : byte;
  }
  return fmt::format("{}:{}: not honoured: {} ({})", source.name, source.place(begin).line, text,
                     why);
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
  std::vector<logic::Functor> seen;
  seen.reserve(bias.heads.size());
  for (const Mode& head : bias.heads) seen.push_back(head.pattern.functor());
  for (const Mode& body : bias.bodies) {
    logic::for_each_call(background, body.pattern, [&](logic::Functor functor, bool /*negated*/) {
      if (background.find(functor) != nullptr || std::ranges::count(seen, functor) > 0) return;
      seen.push_back(functor);
      bias.warnings.push_back("the bias names an " +
                              logic::unknown_predicate_message(background, functor));
    });
  }
}

}  // namespace abduce::learning
