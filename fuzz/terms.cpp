#include <cstdint>
#include <cstdlib>

#include "logic/reader.hpp"
#include "logic/writer.hpp"

// The Prolog reader and writer alone, which run many times as often as a whole program loads.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace abduce;
  const Source source{"fuzz", {data, data + size}};
  const logic::Operators& swi = logic::Operators::standard(logic::Dialect::swi);
  logic::Terms terms;
  const auto reads_back = [&](const logic::Sentence& sentence) {
    const std::string text = logic::to_text(terms.canonical(sentence.term)) + " .";
    if (!logic::Reader(text, terms, swi).next()->term) std::abort();
  };
  try {
    logic::read_sentences(source, terms, logic::Operators::standard(logic::Dialect::problog),
                          reads_back);
  } catch (const Error&) {
    return 0;
  }
  return 0;
}
