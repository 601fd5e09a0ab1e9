#include "inference/sampling/forward.hpp"

#include <algorithm>
#include <utility>

#include "inference/sampling/forward_sweep.hpp"

namespace abduce::inference {

ForwardSampler::ForwardSampler(const Network& network, const Conditioned& model,
                               std::span<const Scope> scopes, std::span<const std::size_t> starts)
    : network_(network), model_(model), scopes_(scopes), starts_(starts) {
  steps_.reserve(model.families.size() + model.positives.size());
  for (Node node = 0; node < model.families.size(); ++node) {
    const Family& family = model.families[node];
    if (family.gate && family.table.scope.size() != 2) {
      steps_.emplace_back(*family.gate);
      for (const NoisyGate::Link& link : family.gate->links) steps_[link.parent].read = true;
    } else {
      steps_.emplace_back(family.table, model.sizes[node]);
      for (const Node parent : family.table.scope) steps_[parent].read |= parent != node;
    }
    steps_[node].read = node < model.core;
  }
  for (const NoisyGate& gate : model.positives) steps_.emplace_back(gate);
  for (std::size_t scope = 0; scope < scopes.size(); ++scope) {
    for (const VariableId variable : scopes[scope]) {
      const Node node = model.node_of[variable];
      if (node == Conditioned::kNoNode) continue;
      if (scopes[scope].size() == 1 && node >= model.core && !steps_[node].entry) {
        steps_[node].entry = starts[scope];
      } else {
        steps_[node].read = true;
      }
    }
  }
}

ForwardSampler::~ForwardSampler() = default;

class ForwardSampler::Weighting : public Proposal {
 public:
  Weighting(const ForwardSampler& forward, std::shared_ptr<const RootMixture> roots)
      : model_(forward.model_), steps_(forward.steps_), roots_(std::move(roots)) {}

  double draw(Uniform& uniform, Draws& draws, const Budget&) const override {
    Sweep sweep(model_, uniform, draws);
    draws.weights.fill(1);
    draws.scale = model_.constant / kDraws;
    double work = roots_ ? roots_->draw(uniform, draws) : 0;
    for (Node node = 0; node < model_.core; ++node) {
      if (!roots_ || !model_.is_root(node)) sweep.visit(node, steps_[node], nullptr);
    }
    for (const Factor& table : model_.tables) {
      const PerDraw<std::uint32_t> entries = positions_in(table.scope, model_.sizes, draws.states);
      for (std::size_t i = 0; i < kDraws; ++i) draws.weights[i] *= table.values[entries[i]];
      work += 2 * kDraws;
      if (!draws.rescale()) return work + sweep.work();
    }
    for (const Step& step : steps_.subspan(model_.families.size())) {
      const double* chances = step.chances.data();
      const PerDraw<double> absent = sweep.below(*step.gate, chances);
      for (std::size_t i = 0; i < kDraws; ++i) {
        // Dividing out the usual states may leave a last bit where there should be none.
        draws.weights[i] *= 1 - absent[i] > 1e-15 ? 1 - absent[i] : 0;
      }
      work += 2 * kDraws;
      if (!draws.rescale()) break;
    }
    return work + sweep.work();
  }

  [[nodiscard]] bool exact() const override { return model_.core == 0; }

 private:
  const Conditioned& model_;
  std::span<const Step> steps_;
  std::shared_ptr<const RootMixture> roots_;
};

std::unique_ptr<Proposal> ForwardSampler::weighting(
    std::shared_ptr<const RootMixture> roots) const {
  return std::make_unique<Weighting>(*this, std::move(roots));
}

double ForwardSampler::tally(Uniform& uniform, Draws& draws, std::span<double> entries) const {
  Sweep sweep(model_, uniform, draws);
  for (Node node = model_.core; node < model_.families.size(); ++node) {
    const Step& step = steps_[node];
    sweep.visit(node, step, step.entry ? &entries[*step.entry] : nullptr);
  }
  for (std::size_t scope = 0; scope < scopes_.size(); ++scope) {
    double* const sums = &entries[starts_[scope]];
    if (scopes_[scope].size() == 1) {
      const Node node = model_.node_of[scopes_[scope][0]];
      if (node != Conditioned::kNoNode && steps_[node].entry == starts_[scope]) continue;
      if (node < draws.smoothed.size() && !draws.smoothed[node].empty()) {
        sweep.add(draws.smoothed[node], sums);
        continue;
      }
      if (node != Conditioned::kNoNode) {
        sweep.count(node, sums);
        continue;
      }
    }
    PerDraw<std::uint32_t> positions{};
    for (const VariableId variable : scopes_[scope]) {
      const State states = network_.states(variable);
      if (const Node node = model_.node_of[variable]; node == Conditioned::kNoNode) {
        for (std::uint32_t& at : positions) at = at * states + model_.observed[variable];
      } else {
        const DrawnStates& drawn = draws.states[node];
        for (std::size_t i = 0; i < kDraws; ++i) positions[i] = positions[i] * states + drawn[i];
      }
    }
    sweep.count(positions, sums);
  }
  return sweep.work();
}

bool ForwardSampler::certain(std::size_t scope) const {
  return std::ranges::all_of(scopes_[scope], [&](VariableId variable) {
    const Node node = model_.node_of[variable];
    return node == Conditioned::kNoNode ||
           (model_.is_root(node) && steps_[node].entry == starts_[scope]);
  });
}

}  // namespace abduce::inference
