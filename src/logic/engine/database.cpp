#include "logic/engine/machine.hpp"
#include "logic/loader.hpp"

// What goals assert goes into a layer of the prover's own, so the program itself never changes.
namespace abduce::logic {

std::vector<ClauseId> Machine::matching_clauses(Term head) {
  std::vector<ClauseId> found;
  const Predicate* predicate = program_->find(head.functor());
  if (predicate == nullptr || predicate->library) return found;
  for (ClauseCursor cursor(*predicate, head); !cursor.done();) {
    if (const ClauseId id = cursor.take(head); !retracted_.contains(id)) found.push_back(id);
  }
  return found;
}

void Machine::assert_clause(Term sentence) {
  if (!dynamic_) {
    dynamic_ = std::make_unique<Program>(Program::over(*program_));
    program_ = dynamic_.get();
  }
  sentence = heap_.freeze(sentence);
  asserted_.emplace_back(dynamic_->size(), sentence);
  const LoadOptions options{.budget = budget_};
  Loader(*dynamic_, options).add(sentence);
  tables_.forget_complete();
}

bool Machine::retract(ClauseId id) {
  tables_.forget_complete();
  return retracted_.insert(id).second;
}

std::vector<Term> Machine::asserted() const {
  std::vector<Term> sentences;
  for (const auto& [id, sentence] : asserted_) {
    if (!retracted_.contains(id)) sentences.push_back(sentence);
  }
  return sentences;
}

}  // namespace abduce::logic
