#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <functional>
#include <optional>
#include <vector>

#include "inference/sampling/forward.hpp"
#include "inference/vectors.hpp"

namespace abduce::inference {

/// How one node is drawn.
struct ForwardSampler::Step {
  enum class Kind {
    root,
    table,
    /// A table with one state for each row.
    function,
    /// The same, of a few variables of two states: an exclusive or of conjunctions.
    boolean,
    /// A plain OR or AND of any number of variables of two states.
    junction,
    noisy,
  };

  explicit Step(const NoisyGate& noisy) : kind(Kind::noisy), gate(&noisy) {
    for (std::size_t threshold = 0; threshold < noisy.leak.size(); ++threshold) {
      chances.push_back(std::exp(-noisy.leak[threshold]));
      for (const NoisyGate::Link& link : noisy.links) {
        for (const double hazard : link.at(threshold)) chances.push_back(std::exp(-hazard));
      }
    }
    const auto plain = [](const NoisyGate::Link& link) {
      return link.states == 2 && std::isinf(link.hazards[0] + link.hazards[1]);
    };
    if (noisy.leak.size() == 1 && noisy.leak[0] == 0 && std::ranges::all_of(noisy.links, plain)) {
      kind = Kind::junction;
    }
  }

  explicit Step(const Factor& table, State states) {
    constexpr std::size_t kMostBooleanInputs = 4;
    if (table.scope.size() == 1) return;
    kind = Kind::table;
    if (!std::ranges::all_of(table.values, [](double x) { return x == 0 || x == 1; })) return;
    kind = Kind::function;
    for (std::size_t row = 0; row < table.values.size(); row += states) {
      results.push_back(static_cast<std::uint16_t>(state_at(&table.values[row], states, 0)));
    }
    const std::size_t inputs = table.scope.size() - 1;
    if (states != 2 || inputs > kMostBooleanInputs || results.size() != 1U << inputs) return;
    kind = Kind::boolean;
    for (std::size_t bit = 1; bit < results.size(); bit *= 2) {  // to algebraic normal form
      for (std::size_t row = 0; row < results.size(); ++row) {
        if ((row & bit) != 0) results[row] ^= results[row ^ bit];
      }
    }
  }

  Kind kind = Kind::root;
  const NoisyGate* gate = nullptr;
  /// For each threshold, the chance that the leak stays below it, and then that each state of each
  /// parent does.
  std::vector<double> chances;
  std::vector<std::uint16_t> results;
  /// Whether anything reads its state.
  bool read = false;
  /// Where its own table goes, if it is outside the core and was asked for.
  std::optional<std::size_t> entry;
};

/// One pass over the nodes for one set of draws.
class ForwardSampler::Sweep {
 public:
  Sweep(const Conditioned& model, Uniform& uniform, Draws& draws)
      : model_(model), uniform_(uniform), draws_(draws), total_(sum_of(draws.weights)) {}

  /// With `sums`, adds the node's distribution given each draw's parents to them.
  void visit(Node node, const Step& step, double* sums) {
    const Factor& table = model_.families[node].table;
    DrawnStates& drawn = draws_.states[node];
    const State states = model_.sizes[node];
    switch (step.kind) {
      case Step::Kind::root:
        for (State s = 0; sums != nullptr && s < states; ++s) sums[s] += total_ * table.values[s];
        if (step.read) draw_root(node, table.values);
        return;
      case Step::Kind::table: {
        const PerDraw<std::uint32_t> rows = rows_of(table);
        for (State state = 0; sums != nullptr && state < states; ++state) {
          PerDraw<double> chances;
          for (std::size_t i = 0; i < kDraws; ++i)
            chances[i] = table.values[rows[i] * states + state];
          sums[state] += dot(chances, draws_.weights.data());
          work_ += 0.7;
        }
        if (step.read) draw_rows(table.values.data(), states, rows, drawn);
        return;
      }
      case Step::Kind::noisy:
        return visit_noisy(step, drawn, sums);
      case Step::Kind::function: {
        const PerDraw<std::uint32_t> rows = rows_of(table);
        for (std::size_t i = 0; i < kDraws; ++i) drawn[i] = step.results[rows[i]];
        break;
      }
      case Step::Kind::boolean:
        drawn = boolean(table, step);
        break;
      case Step::Kind::junction:
        drawn = junction(*step.gate);
        break;
    }
    if (sums != nullptr) count(node, sums);
  }

  void draw_root(Node node, std::span<const double> chances) {
    constexpr double kRare = 0.08;
    const std::uint16_t rare = chances.size() == 2 && chances[1] < chances[0] ? 1 : 0;
    if (chances.size() != 2 || chances[rare] > kRare) {
      return draw_rows(chances.data(), model_.sizes[node], {}, draws_.states[node]);
    }
    // The gaps between the draws that have the rare state are geometric.
    draws_.fill(node, 1 - rare);
    const double rate = -std::log1p(-chances[rare]);
    for (double at = 0; rate > 0; ++at) {
      at += std::floor(-std::log(1 - uniform_()) / rate);
      if (at >= kDraws) break;
      draws_.depart(node, static_cast<std::size_t>(at), rare);
      work_ += 0.2;
    }
    work_ += 0.4;
  }

  void count(Node node, double* sums) {
    const Exceptions& odd = exceptions(node);
    double usual = total_;
    for (const std::uint8_t i : odd.draws()) {
      sums[draws_.states[node][i]] += draws_.weights[i];
      usual -= draws_.weights[i];
    }
    sums[odd.usual] += std::max(usual, 0.0);
    work_ += static_cast<double>(2 * odd.count + 10) / kDraws;
  }

  void count(const PerDraw<std::uint32_t>& positions, double* sums) {
    for (std::size_t i = 0; i < kDraws; ++i) sums[positions[i]] += draws_.weights[i];
    work_ += 1.5;
  }
  void add(std::span<const double> distribution, double* sums) const {
    for (const double chance : distribution) *sums++ += total_ * chance;
  }

  /// Each draw's chance that the gate stays at or below a threshold; moves `chances` past it.
  PerDraw<double> below(const NoisyGate& gate, const double*& chances) {
    // Most causes are absent in nearly all draws, so the usual state is dealt with once.
    double usual = *chances++;
    const double* const first = chances;
    for (const NoisyGate::Link& link : gate.links) {
      if (const double own = chances[exceptions(link.parent).usual]; own > kLeastToDivide) {
        usual *= own;
      }
      chances += link.states;
    }
    PerDraw<double> product;
    product.fill(usual);
    chances = first;
    std::size_t steps = 10 * gate.links.size() + 40;
    for (const NoisyGate::Link& link : gate.links) {
      const Exceptions& odd = exceptions(link.parent);
      const DrawnStates& drawn = draws_.states[link.parent];
      if (const double own = chances[odd.usual]; own > kLeastToDivide) {
        const double inverse = 1 / own;
        for (const std::uint8_t i : odd.draws()) {
          product[i] *= inverse * chances[drawn[i]];
        }
        steps += odd.count;
      } else {
        for (std::size_t i = 0; i < kDraws; ++i) product[i] *= chances[drawn[i]];
        steps += kDraws;
      }
      chances += link.states;
    }
    work_ += static_cast<double>(steps) / kDraws;
    return product;
  }

  [[nodiscard]] double work() const { return work_ * kDraws; }

 private:
  static constexpr double kLeastToDivide = 1e-3;

  const Exceptions& exceptions(Node node) { return draws_.exceptions(node, work_); }

  PerDraw<std::uint32_t> rows_of(const Factor& table) {
    work_ += 0.15 * static_cast<double>(table.scope.size()) + 0.3;
    return positions_in(std::span(table.scope).first(table.scope.size() - 1), model_.sizes,
                        draws_.states);
  }

  void draw_rows(const double* values, State states, const PerDraw<std::uint32_t>& rows,
                 DrawnStates& drawn) {
    Uniform uniform = uniform_;  // A copy stays in a register.
    for (std::size_t i = 0; i < kDraws; ++i) {
      drawn[i] = static_cast<std::uint16_t>(
          state_at(values + std::size_t{rows[i]} * states, states, uniform()));
    }
    uniform_ = uniform;
    work_ += states == 2 ? 1.8 : 6 + 0.5 * states;
  }

  void visit_noisy(const Step& step, DrawnStates& drawn, double* sums) {
    const NoisyGate& gate = *step.gate;
    const auto top = static_cast<State>(gate.leak.size());
    PerDraw<double> shares;
    if (step.read) {
      std::ranges::generate(shares, std::ref(uniform_));
      drawn.fill(static_cast<std::uint16_t>(gate.level(0)));
      work_ += 2.5;
    }
    const double* chances = step.chances.data();
    double milder = 0;
    for (State level = 0; level < top; ++level) {
      const PerDraw<double> product = below(gate, chances);
      const auto next = static_cast<std::uint16_t>(gate.level(level + 1));
      for (std::size_t i = 0; step.read && i < kDraws; ++i) {
        drawn[i] = shares[i] >= product[i] ? next : drawn[i];
      }
      if (sums == nullptr) continue;
      const double so_far = std::clamp(dot(product, draws_.weights.data()), milder, total_);
      sums[gate.level(level)] += so_far - milder;
      milder = so_far;
    }
    if (sums != nullptr) sums[gate.level(top)] += total_ - milder;
  }

  DrawnStates boolean(const Factor& table, const Step& step) {
    DrawnStates sum{};
    for (unsigned term = 0; term < step.results.size(); ++term) {
      if (step.results[term] == 0) continue;
      DrawnStates product;
      product.fill(1);
      for (unsigned rest = term; rest != 0; rest &= rest - 1) {
        const DrawnStates& input =
            draws_.states[table.scope[table.scope.size() - 2 - std::countr_zero(rest)]];
        for (std::size_t i = 0; i < kDraws; ++i) product[i] &= input[i];
      }
      for (std::size_t i = 0; i < kDraws; ++i) sum[i] ^= product[i];
      work_ += 0.15;
    }
    return sum;
  }

  DrawnStates junction(const NoisyGate& gate) {
    DrawnStates any{};
    for (const NoisyGate::Link& link : gate.links) {
      const DrawnStates& input = draws_.states[link.parent];
      const std::uint16_t quiet = link.hazards[0] == 0 ? 0 : 1;
      for (std::size_t i = 0; i < kDraws; ++i) any[i] |= input[i] ^ quiet;
    }
    const std::uint16_t flip = gate.falling ? 1 : 0;
    for (std::uint16_t& state : any) state ^= flip;
    work_ += 0.1 * static_cast<double>(gate.links.size() + 1);
    return any;
  }

  const Conditioned& model_;
  Uniform& uniform_;
  Draws& draws_;
  double total_;
  /// For each draw.
  double work_ = 5;
};

}  // namespace abduce::inference
