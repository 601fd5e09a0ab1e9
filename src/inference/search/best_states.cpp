#include "inference/search/best_states.hpp"

#include <algorithm>
#include <iterator>
#include <utility>

namespace abduce::inference::search {

void merge(BestStates& best, std::vector<BestStates::Entry> more, std::size_t k) {
  using Entry = BestStates::Entry;
  std::vector<Entry>& entries = best.entries;
  if (more.empty()) return;
  if (std::exchange(best.weights_are_floors, false)) entries.clear();
  if (entries.empty()) {
    entries = std::move(more);
    return;
  }
  std::ranges::move(more, std::back_inserter(entries));
  std::ranges::stable_sort(entries, {}, &Entry::states);
  entries.erase(std::ranges::unique(entries, {}, &Entry::states).begin(), entries.end());
  std::ranges::stable_sort(entries, std::greater{}, &Entry::log_weight);
  if (k != 0 && entries.size() > k) entries.resize(k);
}

BestStates greatest_entries(const Network& network, const Scope& scope,
                            std::span<const Weight> table, std::size_t k) {
  std::vector<std::size_t> order;
  for (std::size_t entry = 0; entry < table.size(); ++entry) {
    if (!table[entry].is_zero()) order.push_back(entry);
  }
  const std::size_t count = k == 0 ? order.size() : std::min(k, order.size());
  std::ranges::partial_sort(order, order.begin() + static_cast<std::ptrdiff_t>(count),
                            [&](std::size_t a, std::size_t b) {
                              return table[a] == table[b] ? a < b : table[a] > table[b];
                            });
  BestStates best;
  for (std::size_t entry : std::span(order).first(count)) {
    BestStates::Entry& made = best.entries.emplace_back(
        BestStates::Entry{std::vector<State>(scope.size()), table[entry].log()});
    for (std::size_t i = scope.size(); i-- > 0; entry /= network.states(scope[i]))
      made.states[i] = static_cast<State>(entry % network.states(scope[i]));
  }
  return best;
}

}  // namespace abduce::inference::search
