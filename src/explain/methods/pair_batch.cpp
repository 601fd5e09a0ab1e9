#include "explain/methods/pair_batch.hpp"

#include <algorithm>

#include "base/parallel.hpp"

namespace abduce::explain {

Weight PairBatch::Joints::at(std::size_t i, State s, std::size_t j, State t) const {
  if (i == batch_.widest_) {
    std::swap(i, j);
    std::swap(s, t);
  }
  const std::size_t skipped = i > batch_.widest_ ? batch_.states(batch_.widest_) : 0;
  const std::size_t row = batch_.starts_[i] - skipped + s;
  return entries_[row * batch_.starts_.back() + batch_.starts_[j] + t];
}

CellWeights PairBatch::Joints::cells(std::size_t i, State s, std::size_t j, State t) const {
  CellWeights cells;
  for (State a = 0; a < batch_.states(i); ++a) {
    for (State b = 0; b < batch_.states(j); ++b) cells[2 * (a != s) + (b != t)] += at(i, a, j, b);
  }
  return cells;
}

PairBatch::PairBatch(const inference::Engine& engine, const Evidence& evidence,
                     std::span<const VariableId> variables,
                     std::span<const inference::Varying> others, std::size_t cases,
                     const Budget& budget)
    : batch_(nullptr), varying_(engine.network().size()) {
  std::vector<inference::Varying> varying;
  for (std::size_t i = 0; i < variables.size(); ++i) {
    varying.push_back({variables[i]});
    starts_.push_back(starts_.back() + engine.network().states(variables[i]));
    if (states(i) > states(widest_)) widest_ = i;
  }
  for (VariableId i = 0; i < variables.size(); ++i) {
    for (State state = 0; i != widest_ && state < states(i); ++state) rows_.push_back({i, state});
  }
  varying.insert(varying.end(), others.begin(), others.end());
  for (std::uint32_t i = 0; i < varying.size(); ++i) varying_[varying[i].variable] = i;
  batch_ = engine.batch(evidence, varying, inference::singletons(variables), cases * rows_.size(),
                        budget);
}

void PairBatch::run(std::span<const Evidence> cases,
                    const std::function<void(std::size_t, const Joints&, unsigned)>& take,
                    const Budget& budget) const {
  constexpr std::size_t kEntriesAtOnce = 1 << 18;
  const std::size_t width = starts_.back();
  const std::size_t each = rows_.size() * width;
  const std::size_t at_once = std::max<std::size_t>(budget.threads(), kEntriesAtOnce / each);
  std::vector<Weight> entries(std::min(at_once, cases.size()) * each);
  for (std::size_t first = 0; first < cases.size(); first += at_once) {
    const std::size_t count = std::min(at_once, cases.size() - first);
    const auto fill = [&](std::size_t row, inference::Row& findings) {
      for (const auto& [variable, likelihoods] : cases[first + row / rows_.size()]) {
        for (State state = 0; state < likelihoods.size(); ++state) {
          findings.likelihood(varying_[variable], state) *= likelihoods[state];
        }
      }
      const Literal fixed = rows_[row % rows_.size()];
      findings.observe(fixed.variable, fixed.state);
    };
    const auto keep = [&](std::size_t row, const inference::Tables& tables, unsigned) {
      std::ranges::copy(tables.entries, &entries[row * width]);
    };
    batch_.run(count * rows_.size(), fill, keep, budget);
    parallel_for(count, budget.threads(), [&](std::size_t i, unsigned worker) {
      take(first + i, Joints(*this, &entries[i * each]), worker);
    });
  }
}

}  // namespace abduce::explain
