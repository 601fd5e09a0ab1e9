#include "inference/domains.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

namespace abduce::inference {

Domains::Domains(const Network& network)
    : network_(network), first_(network.size()), sizes_(network.size()), whole_(network.size(), 1) {
  std::size_t total = 0;
  for (VariableId variable = 0; variable < network.size(); ++variable) {
    first_[variable] = total;
    total += sizes_[variable] = network.states(variable);
  }
  states_.resize(total);
  supported_.resize(total);
  for (VariableId variable = 0; variable < network.size(); ++variable) {
    State* const first = states_.data() + first_[variable];
    std::iota(first, first + sizes_[variable], 0);
  }
}

bool Domains::restricts(const Factor& factor) const {
  return std::ranges::any_of(factor.scope, [&](VariableId variable) {
    return sizes_[variable] != network_.states(variable) || sizes_[variable] == 1;
  });
}

/// Keeps the states for which `keep(position)` holds, and returns whether any went.
template <class Keep>
bool Domains::filter(VariableId variable, Keep keep) {
  State* const states = states_.data() + first_[variable];
  const State before = sizes_[variable];
  State kept = 0;
  for (State position = 0; position < before; ++position) {
    if (keep(position)) states[kept++] = states[position];
  }
  sizes_[variable] = kept;
  return kept != before;
}

bool Domains::observe(const Observation& observation) {
  const auto states = (*this)[observation.variable];
  filter(observation.variable, [&](State i) { return observation.likelihoods[states[i]] > 0; });
  whole_[observation.variable] = 0;
  return sizes_[observation.variable] != 0;
}

void Domains::find_support(const Factor& factor) {
  const std::size_t parents = factor.scope.size() - 1;
  // A conditional's row is never all zeros unless its variable has lost states to something else.
  const bool rows_hold = factor.conditional && whole(factor.scope.back());
  std::size_t parents_missing = 0;
  for (std::size_t i = 0; i < parents; ++i) {
    std::fill_n(supported_.data() + first_[factor.scope[i]], sizes_[factor.scope[i]], rows_hold);
    parents_missing += rows_hold ? 0 : sizes_[factor.scope[i]];
  }
  const auto last = (*this)[factor.scope.back()];
  missing_.resize(last.size());
  std::iota(missing_.begin(), missing_.end(), 0);
  for_each_row(factor, [&](const double* row) {
    std::erase_if(missing_, [&](State i) { return row[last[i]] > 0; });
    if (parents_missing != 0 && std::ranges::any_of(last, [&](State s) { return row[s] > 0; })) {
      for (std::size_t i = 0; i < parents; ++i) {
        parents_missing -= 1 - std::exchange(supported_[first_[factor.scope[i]] + position(i)], 1);
      }
    }
    return parents_missing != 0 || !missing_.empty();
  });
  std::uint8_t* const last_supported = supported_.data() + first_[factor.scope.back()];
  std::fill_n(last_supported, last.size(), 1);
  for (const State i : missing_) last_supported[i] = 0;
}

bool Domains::propagate(std::span<const Factor* const> factors) {
  // For each variable, a linked list of the factors that hold it and have shown a zero.
  struct Watch {
    std::uint32_t factor, next;
  };
  enum class Status : std::uint8_t { unseen, waiting, done };
  std::vector<Watch> watches(1);
  std::vector<std::uint32_t> first_watch(network_.size());
  std::vector<Status> status(factors.size(), Status::unseen);
  std::vector<std::uint32_t> round(factors.size()), next_round;
  std::iota(round.begin(), round.end(), 0);
  for (; !round.empty(); round.swap(next_round), next_round.clear()) {
    for (const std::uint32_t index : round) {
      const Factor& factor = *factors[index];
      const bool unseen = std::exchange(status[index], Status::done) == Status::unseen;
      if (unseen && std::ranges::find(factor.values, 0.0) == factor.values.end()) continue;
      find_support(factor);
      for (const VariableId variable : factor.scope) {
        if (unseen) {
          watches.push_back({index, first_watch[variable]});
          first_watch[variable] = static_cast<std::uint32_t>(watches.size() - 1);
        }
        if (!filter(variable, [&](State i) { return supported_[first_[variable] + i] != 0; })) {
          continue;
        }
        if (sizes_[variable] == 0) return false;
        if (!factor.conditional || variable != factor.scope.back()) whole_[variable] = 0;
        for (std::uint32_t at = first_watch[variable]; at != 0; at = watches[at].next) {
          const std::uint32_t other = watches[at].factor;
          if (other == index || status[other] != Status::done) continue;
          status[other] = Status::waiting;
          next_round.push_back(other);
        }
      }
    }
  }
  return true;
}

}  // namespace abduce::inference
