#include <fmt/core.h>

#include <algorithm>
#include <unordered_map>

#include "logic/engine/machine.hpp"
#include "logic/writer.hpp"

// Cut, if-then-else, negation, findall and catch, over goals that may hold in only some worlds.
namespace abduce::logic {
namespace {

using Kind = ChoicePoint::Kind;

/// A findall gives a list for each subset of its uncertain conditions.
constexpr std::size_t kMostConditions = 24;

}  // namespace

/// `goal` is `Condition -> Then`, or the same with `*->`; `otherwise` may be null.
bool Machine::branch(Term goal, Term otherwise, Env* env) {
  const Term condition = heap_.build(goal.arg(0), env->slots().data()).resolved();
  note_test(condition);
  Env* commit = opaque_env();
  push_choice(otherwise ? Kind::alternative : Kind::removed, otherwise);
  push_frame(Frame::Kind::goal, goal.arg(1), env);
  push_frame(goal.is(Known::if_then) ? Frame::Kind::commit : Frame::Kind::soft_commit, condition,
             commit, commit->barrier);
  if (context_.purpose != Purpose::listing) context_.purpose = Purpose::committing;
  call(condition);
  next_->env->library = env->library && !goal.arg(0).is_variable();
  return true;
}

/// Makes a choice point apply only in the worlds where a condition fails.
void Machine::exclude(ChoicePoint& choice, NodeId condition) {
  choice.supports = &exclusions_.emplace_back(Support{condition, true, choice.supports});
}

bool Machine::cut(Env& env, Term goal) {
  context_.purpose = env.purpose;
  if (height() <= env.barrier) return true;
  if (recorder_.sure(supports_, env.supports)) {
    choices_.erase(choices_.begin() + env.barrier, choices_.end());
    return true;
  }
  // The cut is reached in only some worlds, so the alternatives live on in the others.
  const NodeId reached = recorder_.condition(heap_.freeze(goal), supports_, env.supports);
  for (ChoicePoint& choice : std::span(choices_).subspan(env.barrier)) exclude(choice, reached);
  return true;
}

bool Machine::soft_cut(const Frame& frame) {
  context_.purpose = frame.env->purpose;
  ChoicePoint& otherwise = choices_[frame.number];
  if (recorder_.sure(supports_, frame.env->supports)) {
    otherwise.kind = Kind::removed;
  } else {
    exclude(otherwise,
            recorder_.condition(heap_.freeze(frame.term), supports_, frame.env->supports));
  }
  return true;
}

bool Machine::negate(Term goal, Env* env) {
  const bool library = env != nullptr && env->library && !goal.is_variable();
  if (env != nullptr) goal = heap_.build(goal, env->slots().data());
  note_test(goal);
  push_choice(Kind::negation, goal).index = std::ssize(found_);
  push_frame(Frame::Kind::refute, goal, nullptr, height() - 1);
  supports_ = nullptr;
  context_.purpose = Purpose::refuting;
  call(goal);
  next_->env->library = library;
  return true;
}

bool Machine::refute(const Frame& frame) {
  if (recorder_.sure(supports_)) {
    found_.resize(choices_[frame.number].index);
    choices_.erase(choices_.begin() + frame.number, choices_.end());
  } else {
    found_.push_back({{}, recorder_.condition(heap_.freeze(frame.term), supports_)});
  }
  return false;
}

bool Machine::finish_negation(const ChoicePoint& choice) {
  for (const Found& found : std::span(found_).subspan(choice.index)) support(found.condition, true);
  if (choice.table != kNone) support(choice.table, true);  // see save_refutation
  found_.resize(choice.index);
  choices_.pop_back();
  return true;
}

bool Machine::find_all(Term goal, Gather gather) {
  note_test(goal.arg(1));
  ChoicePoint& choice = push_choice(Kind::collection, goal);
  choice.index = std::ssize(found_);
  choice.last = static_cast<std::int64_t>(gather);
  push_frame(Frame::Kind::collect, goal.arg(0), nullptr, height() - 1);
  supports_ = nullptr;
  context_.purpose = gather == Gather::proofs ? Purpose::listing : Purpose::refuting;
  return call(goal.arg(1));
}

bool Machine::collect(const Frame& frame) {
  const ChoicePoint& owner = choices_[frame.number];
  const bool sure =
      static_cast<Gather>(owner.last) == Gather::possibilities || recorder_.sure(supports_);
  found_.push_back(
      {heap_.freeze(frame.term),
       sure ? kNone : recorder_.condition(heap_.freeze(owner.goal.arg(1)), supports_)});
  return false;
}

bool Machine::finish_collection(ChoicePoint& choice) {
  std::vector<Found> found(found_.begin() + choice.index, found_.end());
  found_.resize(choice.index);
  if (static_cast<Gather>(choice.last) != Gather::proofs) {
    // Each item once, under the disjunction of its conditions.
    std::unordered_map<Term, std::size_t> first;
    std::vector<Found> distinct;
    for (const Found& next : found) {
      const auto [entry, added] = first.try_emplace(next.item, distinct.size());
      if (added) distinct.push_back(next);
      NodeId& condition = distinct[entry->second].condition;
      if (next.condition == kNone) condition = kNone;
      if (condition == kNone || condition == next.condition) continue;
      const NodeId either = recorder_.add_node({.term = next.item, .auxiliary = true});
      for (const NodeId part : {condition, next.condition}) {
        const Support only{part, false, nullptr};
        recorder_.add_instance(either, kNoClause, &only, {});
      }
      condition = either;
    }
    found = std::move(distinct);
  }
  // On the heap: the number of items and of conditions, each item with its bit, and the conditions.
  std::vector<Term> conditions;
  Term* values = heap_.slots(2 + 2 * found.size() + kMostConditions);
  for (std::size_t i = 0; i < found.size(); ++i) {
    values[2 + 2 * i] = heap_.thaw(found[i].item);
    if (found[i].condition == kNone) continue;
    const Term condition = Term::small(found[i].condition);
    const auto bit = std::ranges::find(conditions, condition) - conditions.begin();
    if (bit == std::ssize(conditions)) conditions.push_back(condition);
    if (conditions.size() > kMostConditions) {
      const ClauseId clause = current_clause();
      throw LimitError(fmt::format("{} has more than {} uncertain solutions, and so too many lists",
                                   brief(choice.goal.arg(1)), kMostConditions),
                       clause != kNoClause ? program_->place(clause) : Place{});
    }
    values[3 + 2 * i] = Term::small(bit);
  }
  values[0] = Term::small(std::ssize(found));
  values[1] = Term::small(std::ssize(conditions));
  std::ranges::copy(conditions, values + 2 + 2 * found.size());
  choice.kind = Kind::subsets;
  choice.mark = heap_.mark();
  choice.values = values;
  choice.index = (std::int64_t{1} << conditions.size()) - 1;
  return next_subset(choice);
}

bool Machine::next_subset(ChoicePoint& choice) {
  const std::int64_t subset = choice.index--;
  const Term* values = choice.values;
  const Term result = choice.goal.arg(2);
  if (subset == 0) choices_.pop_back();
  const std::int64_t count = values[0].integer();
  for (std::int64_t bit = 0; bit < values[1].integer(); ++bit) {
    support(static_cast<NodeId>(values[2 + 2 * count + bit].integer()), (subset >> bit & 1) == 0);
  }
  Term list = terms().make(Known::nil);
  for (std::int64_t i = count; i-- > 0;) {
    const Term bit = values[3 + 2 * i];
    if (!bit || (subset >> bit.integer() & 1) != 0)
      list = heap_.list({values + 2 + 2 * i, 1}, list);
  }
  return unify(result, list);
}

bool Machine::guard(Term goal) {
  push_choice(Kind::guard, goal).index = std::ssize(found_);
  push_frame(Frame::Kind::leave_catch, {}, nullptr, height() - 1);
  return call(goal.arg(0));
}

/// Unwinds to the innermost running catch/3 that takes the ball. False if there is none.
bool Machine::recover(Term ball) {
  std::vector<std::uint32_t> running;
  const auto scan = [&](const Frame* frame) {
    for (; frame != nullptr; frame = frame->next) {
      if (frame->kind == Frame::Kind::leave_catch) running.push_back(frame->number);
    }
  };
  scan(next_);
  for (std::size_t i = choices_.size(); i-- > 0;) {
    if (choices_[i].kind == Kind::generator) scan(choices_[i].next);
  }
  const auto catcher = std::ranges::find_if(running, [&](std::uint32_t index) {
    return heap_.unifiable(choices_[index].goal.arg(1), heap_.thaw(ball));
  });
  if (catcher == running.end()) return false;
  for (const ChoicePoint& choice : std::span(choices_).subspan(*catcher)) {
    if (choice.kind != Kind::generator) continue;
    tables_.abandon(choice.table, choice.index);
    break;
  }
  const ChoicePoint guard = choices_[*catcher];
  choices_.erase(choices_.begin() + *catcher + 1, choices_.end());
  found_.resize(guard.index);
  retry();
  unify(guard.goal.arg(1), heap_.thaw(ball));
  return call(guard.goal.arg(2));
}

/// Notes that the outcome depends on how far `term` is bound.
void Machine::note_test(Term term) {
  if (!policy_ || context_.table == kNone) return;
  Table& table = tables_[context_.table];
  if (table.modal || table.call.is_ground()) return;
  const std::vector<Term> tested = heap_.variables(term);
  if (tested.empty()) return;
  const std::vector<Term> open = heap_.variables(context_.goal);
  table.modal = std::ranges::find_first_of(tested, open) != tested.end();
}

}  // namespace abduce::logic
