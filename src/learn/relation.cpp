#include "learn/relation.hpp"

#include <algorithm>
#include <bit>
#include <numeric>

#include "abduce/error.hpp"
#include "logic/loader.hpp"

namespace abduce::learning {
namespace {

constexpr std::uint64_t kStepsPerCall = 300'000;
constexpr std::uint32_t kAnswersPerCall = 20'000;

}  // namespace

Relation::Relation(std::uint32_t id, Term pattern, const logic::Program& background)
    : id_(id), pattern_(pattern), arity_(pattern.variables()), rows_(arity_) {
  const logic::Functor functor = pattern.functor();
  if (pattern != logic::most_general(functor, background.terms()) || background.is_builtin(functor)) {
    return;
  }
  const std::vector<logic::ClauseId> clauses = background.clauses_of(functor);
  stored_ = std::ranges::all_of(clauses, [&](logic::ClauseId clause_id) {
    const logic::Clause& clause = background.clause(clause_id);
    return clause.head.is_ground() && clause.body.is(logic::Known::truth);
  });
  if (!stored_) return;
  for (const logic::ClauseId clause : clauses) {
    rows_.insert(background.clause(clause).head.args().data());
  }
  by_positions_ = std::vector<std::atomic<const Index*>>(std::size_t{1} << arity_);
}

const Relation::Index& Relation::build_index(Positions bound) const {
  const std::scoped_lock lock(mutex_);
  if (const Index* built = by_positions_[bound].load()) return *built;
  Index& by = *indexes_.emplace_back(std::make_unique<Index>());
  by.keys = TupleSet(std::popcount(bound));
  std::vector<std::uint32_t> key_of(rows_.size());
  for (std::uint32_t row = 0; row < rows_.size(); ++row) {
    Tuple key;
    std::size_t width = 0;
    for (std::size_t i = 0; i < arity_; ++i) {
      if ((bound >> i & 1) != 0) key[width++] = rows_[row][i];
    }
    key_of[row] = by.keys.insert(key.data()).first;
  }
  by.starts.assign(by.keys.size() + 1, 0);
  for (const std::uint32_t key : key_of) ++by.starts[key];
  std::partial_sum(by.starts.begin(), by.starts.end(), by.starts.begin());
  by.rows.resize(rows_.size() * arity_);
  for (std::uint32_t row = rows_.size(); row-- > 0;) {
    std::copy_n(rows_[row], arity_, by.rows.data() + --by.starts[key_of[row]] * arity_);
  }
  by_positions_[bound].store(&by, std::memory_order_release);
  return by;
}

Oracle::Oracle(const logic::Program& background, const Budget& budget)
    : prover_(background, {.unknown_fails = true}, budget.without_deadline()) {}

bool Oracle::is_safe(const Relation& relation, const Term* call) {
  return relation.stored() || reply(relation, call).safe;
}

Rows Oracle::computed(const Relation& relation, const Term* call) {
  const Reply& found = reply(relation, call);
  steps += found.ran_away ? kStepsPerCall : 1;
  return {found.cells.data(), found.count};
}

const Oracle::Reply& Oracle::reply(const Relation& relation, const Term* call) {
  if (relation.id() >= memos_.size()) memos_.resize(relation.id() + 1);
  Memo& memo = memos_[relation.id()];
  if (memo.replies.empty()) memo.calls = TupleSet(relation.arity());
  const auto [number, is_new] = memo.calls.insert(call);
  if (is_new) memo.replies.push_back(ask(relation, call));
  return memo.replies[number];
}

Oracle::Reply Oracle::ask(const Relation& relation, const Term* call) {
  const std::size_t arity = relation.arity();
  const bool is_test = std::all_of(call, call + arity, [](Term value) { return bool(value); });
  TupleSet rows(arity);
  bool safe = true;
  const auto keep = [&](const logic::Solution& solution) {
    Tuple row;
    for (std::uint32_t i = 0; i < arity; ++i) {
      row[i] = call[i] ? call[i] : solution.value(i);
      safe = safe && row[i].is_ground();
    }
    rows.insert(row.data());
    safe = safe && rows.size() <= kAnswersPerCall;
    return safe && !is_test;
  };
  try {
    const auto outcome = prover_.solve(relation.pattern(), {call, arity}, kStepsPerCall, keep);
    if (outcome == logic::Outcome::out_of_steps || rows.size() > kAnswersPerCall) {
      return {.safe = false, .ran_away = true};
    }
  } catch (const InputError&) {
    safe = false;
  }
  if (!safe) return {.safe = false};
  return {{rows[0], rows[rows.size()]}, rows.size()};
}

}  // namespace abduce::learning
