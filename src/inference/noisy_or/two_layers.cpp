#include "inference/noisy_or/two_layers.hpp"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <numeric>
#include <utility>

#include "base/parallel.hpp"
#include "inference/evaluation.hpp"
#include "inference/progress.hpp"
#include "inference/vectors.hpp"

namespace abduce::inference {
namespace {

/// The time to touch one subset, in products.
constexpr double kWorkPerSubset = 0.25;
/// A pass that starts at its first change and ends at its last is this share of a whole one.
constexpr double kShareOfAPass = 0.7;

/// The hazard of a cause whose state is unknown.
double mean_hazard(std::span<const double> prior, std::span<const double> hazards) {
  double fires = 0;
  double fails = 0;
  for (std::size_t state = 0; state < prior.size(); ++state) {
    fires -= prior[state] * std::expm1(-hazards[state]);
    fails += hazards[state] < 700 ? prior[state] * std::exp(-hazards[state]) : 0;
  }
  return fires < fails ? -std::log1p(-fires) : -std::log(fails);
}

}  // namespace

bool may_have_two_layers(const Network& network) {
  constexpr std::size_t kWide = 8;
  bool wide = false;
  for (VariableId child = 0; child < network.size(); ++child) {
    wide = wide || network.parents(child).size() >= kWide;
    for (const VariableId parent : network.parents(child)) {
      if (network.parents(parent).empty()) continue;
      if (network.variable(parent).kind != Variable::Kind::auxiliary) return false;
      wide = true;
    }
  }
  return wide;
}

class TwoLayers::Solution {
 public:
  Solution(const TwoLayers& plan, const Budget& budget)
      : plan_(plan), model_(*plan.model_), pass_(first_pass(budget)) {
    if (pass_.total().is_zero() || plan.scopes_.empty()) return;
    posteriors_.resize(model_.core);
    for (Node node = 0; node < model_.core; ++node) {
      const Cause& cause = plan.causes_[node];
      if (cause.findings.size() < 2) continue;
      posteriors_[node].assign(pass_.posterior(cause.shared).begin(),
                               pass_.posterior(cause.shared).end());
    }
    for (std::uint32_t finding = 0; finding < hazards_.size(); ++finding) weigh_own_causes(finding);
  }

  [[nodiscard]] Weight total() const { return pass_.total(); }

  /// The scope's table, given the evidence.
  std::vector<double> table(const Scope& scope, std::size_t size,
                            SubsetPass::Scratch& scratch) const {
    std::vector<double> table(size);
    const Node node = scope.size() == 1 ? model_.node_of[scope[0]] : Conditioned::kNoNode;
    if (node == Conditioned::kNoNode || model_.is_root(node)) {
      for (std::size_t entry = 0; entry < size; ++entry)
        table[entry] = joint(scope, entry, scratch);
    } else if (const Factor& given = model_.families[node].table; given.scope.size() == 2) {
      const std::span<const double> parent = posterior(given.scope[0]);
      for (std::size_t i = 0; i < given.values.size(); ++i) {
        table[i % size] += parent[i / size] * given.values[i];
      }
    } else {
      const NoisyGate& gate = *model_.families[node].gate;
      double milder = 0;
      for (State level = 0; level < size; ++level) {
        const double hazard = level + 1 < size ? hazard_above(gate, level, scratch) : 0;
        const double chance =
            level == 0 ? std::exp(-hazard) : std::exp(-hazard) * -std::expm1(hazard - milder);
        table[gate.level(level)] = chance > 0 ? chance : 0;
        milder = hazard;
      }
    }
    return table;
  }

 private:
  /// A factor of one cause of the core.
  struct Tilt {
    Node node;
    std::vector<double> factors;
  };

  [[nodiscard]] std::span<const double> prior(Node node) const {
    return model_.families[node].table.values;
  }
  [[nodiscard]] std::span<const double> posterior(Node node) const {
    return node < model_.core ? posteriors_[node] : prior(node);
  }

  /// A cause of only one positive finding becomes part of that finding's leak.
  SubsetPass first_pass(const Budget& budget) {
    std::vector<SharedCause> shared(plan_.findings_of_.size());
    std::vector<double> leaks;
    for (const NoisyGate& gate : model_.positives) {
      std::vector<double>& hazards = hazards_.emplace_back();
      for (const NoisyGate::Link& link : gate.links) {
        const Cause& cause = plan_.causes_[link.parent];
        const bool own = cause.findings.size() == 1;
        hazards.push_back(own ? mean_hazard(prior(link.parent), link.hazards) : 0);
        if (own) continue;
        shared[cause.shared].prior = model_.families[link.parent].table.values;
        shared[cause.shared].hazards.emplace_back(link.hazards);
      }
      leaks.push_back(-std::expm1(-std::accumulate(hazards.begin(), hazards.end(), gate.leak[0])));
    }
    return {std::move(shared), plan_.findings_of_, std::move(leaks),
            plan_.order_,      plan_.use_,         budget};
  }

  void weigh_own_causes(std::uint32_t finding) {
    const NoisyGate& gate = model_.positives[finding];
    const std::vector<double>& hazards = hazards_[finding];
    std::vector<double> later(hazards.size());
    std::exclusive_scan(hazards.rbegin(), hazards.rend(), later.rbegin(), 0.0);
    double earlier = gate.leak[0];
    for (std::size_t i = 0; i < hazards.size(); earlier += hazards[i++]) {
      const NoisyGate::Link& link = gate.links[i];
      if (plan_.causes_[link.parent].findings.size() > 1) continue;
      for (State state = 0; state < link.states; ++state) {
        const double leak = -std::expm1(-(earlier + link.hazards[state] + later[i]));
        posteriors_[link.parent].push_back(prior(link.parent)[state] *
                                           pass_.with_leak(finding, leak));
      }
    }
  }

  /// The posterior mean of the product of the tilts.
  double mean(std::vector<Tilt> tilts, SubsetPass::Scratch& scratch) const {
    if (tilts.empty()) return 1;
    if (tilts.size() == 1) return dot(tilts[0].factors, posterior(tilts[0].node).data());
    double scale = 1;
    std::vector<SubsetPass::Change> changes;
    for (auto& [node, tilted] : tilts) {
      const double sum = dot(tilted, prior(node).data());
      if (sum == 0) return 0;
      scale *= sum;
      for (State s = 0; s < tilted.size(); ++s) tilted[s] *= prior(node)[s] / sum;
      const Cause& cause = plan_.causes_[node];
      if (cause.findings.size() > 1) {
        changes.push_back({false, cause.shared, std::move(tilted)});
        continue;
      }
      const std::uint32_t finding = cause.findings[0];
      auto change = std::ranges::find_if(changes, [&](const SubsetPass::Change& other) {
        return other.leak && other.index == finding;
      });
      if (change == changes.end())
        change = changes.insert(change, {true, finding, hazards_[finding]});
      change->values[cause.links[0]] =
          mean_hazard(tilted, model_.positives[finding].links[cause.links[0]].hazards);
    }
    for (auto& [leak, finding, values] : changes) {
      if (!leak) continue;
      const double own = model_.positives[finding].leak[0];
      values = {-std::expm1(-std::accumulate(values.begin(), values.end(), own))};
    }
    return scale * pass_.with(changes, scratch);
  }

  double joint(const Scope& scope, std::size_t entry, SubsetPass::Scratch& scratch) const {
    double scale = 1;
    std::vector<Tilt> tilts;
    for (std::size_t i = scope.size(); i-- > 0;) {
      const State states = plan_.network_->states(scope[i]);
      const std::size_t state = std::exchange(entry, entry / states) % states;
      if (const Node node = model_.node_of[scope[i]]; node == Conditioned::kNoNode) {
        if (model_.observed[scope[i]] != state) return 0;
      } else if (node >= model_.core || scope.size() == 1) {
        scale *= posterior(node)[state];
      } else {
        tilts.push_back({node, std::vector<double>(states)});
        tilts.back().factors[state] = 1;
      }
    }
    return scale * mean(std::move(tilts), scratch);
  }

  /// -ln P(the gate's level <= threshold | evidence).
  double hazard_above(const NoisyGate& gate, State threshold, SubsetPass::Scratch& scratch) const {
    double hazard = gate.leak[threshold];
    double apart = 0;
    std::vector<Tilt> tilts;
    for (const NoisyGate::Link& link : gate.links) {
      const double own = mean_hazard(posterior(link.parent), link.at(threshold));
      (link.parent < model_.core ? apart : hazard) += own;
      if (link.parent >= model_.core || own == 0) continue;
      Tilt& tilt = tilts.emplace_back(Tilt{link.parent});
      for (const double each : link.at(threshold)) tilt.factors.push_back(std::exp(-each));
    }
    if (tilts.size() < 2) return hazard + apart;
    // A mean this near to 1 has lost its digits, and so rare causes hardly ever meet.
    constexpr double kRare = 1e-9;
    return hazard + (apart < kRare ? apart : -std::log(mean(std::move(tilts), scratch)));
  }

  const TwoLayers& plan_;
  const Conditioned& model_;
  /// For each link of each positive finding, what it adds to the leak.
  std::vector<std::vector<double>> hazards_;
  SubsetPass pass_;
  std::vector<std::vector<double>> posteriors_;
};

std::optional<double> TwoLayers::passes_for(const Scope& scope) const {
  const Conditioned& model = *model_;
  double entries = 1;
  std::size_t tied = 0;
  for (const VariableId variable : scope) {
    const Node node = model.node_of[variable];
    if (node == Conditioned::kNoNode) continue;
    if (model.is_root(node)) {
      entries *= model.sizes[node];
      tied += node < model.core ? 1 : 0;
      continue;
    }
    const Family& family = model.families[node];
    if (scope.size() > 1) return std::nullopt;
    if (family.table.scope.size() == 2 && model.is_root(family.table.scope[0])) return 0;
    if (family.table.scope.size() == 2 || !family.gate) return std::nullopt;
    entries = model.sizes[node] - 1;
    for (const NoisyGate::Link& link : family.gate->links) {
      if (!model.is_root(link.parent)) return std::nullopt;
      tied += link.parent < model.core ? 1 : 0;
    }
  }
  return tied > 1 ? kShareOfAPass * entries : 0;
}

std::optional<TwoLayers> TwoLayers::plan(const Network& network, const Conditioned& model,
                                         std::span<const Scope> scopes, double most_work) {
  if (!model.tables.empty() || model.impossible()) return std::nullopt;
  for (Node node = 0; node < model.core; ++node) {
    if (!model.is_root(node)) return std::nullopt;
  }
  using Use = SubsetPass::Use;
  TwoLayers plan(network, model, scopes);
  // A first pass is slower for the fresh memory that it fills.
  plan.passes_ = scopes.empty() ? 2 : 10;
  for (const Scope& scope : scopes) {
    const std::optional<double> passes = plan.passes_for(scope);
    if (!passes) return std::nullopt;
    plan.passes_ += *passes;
    plan.use_ = std::max(plan.use_, *passes > 0 ? Use::changes : Use::posteriors);
  }
  plan.causes_.resize(model.core);
  for (std::uint32_t finding = 0; finding < model.positives.size(); ++finding) {
    const std::vector<NoisyGate::Link>& links = model.positives[finding].links;
    for (std::uint32_t i = 0; i < links.size(); ++i) {
      plan.causes_[links[i].parent].findings.push_back(finding);
      plan.causes_[links[i].parent].links.push_back(i);
    }
  }
  for (Cause& cause : plan.causes_) {
    cause.shared = static_cast<std::uint32_t>(plan.findings_of_.size());
    if (cause.findings.size() > 1) plan.findings_of_.add(cause.findings);
  }
  plan.order_ = order_causes(plan.findings_of_, model.positives.size(),
                             kWorkPerSubset * plan.passes_, most_work);
  return plan;
}

Cost TwoLayers::cost() const {
  constexpr double kWorkPerLink = 300;
  double links = 0;
  for (const NoisyGate& gate : model_->positives) links += static_cast<double>(gate.links.size());
  for (const Family& family : model_->families) {
    links += family.gate ? static_cast<double>(family.gate->links.size()) : 1;
  }
  const double pass = kWorkPerSubset * order_.work + 40 * static_cast<double>(findings_of_.items());
  return {.work = pass * passes_ + kWorkPerLink * links,
          .width = order_.width + 1,
          .over_subsets = true};
}

double TwoLayers::work_of_total() const { return kWorkPerSubset * order_.work; }

double TwoLayers::bytes(unsigned threads) const {
  const double widest = std::exp2(static_cast<double>(order_.width));
  // Opening and closing keep tables too, at most two for each cause and mostly smaller.
  const double steps = std::min(2 * order_.entries, widest * 2 * model_->positives.size());
  using Use = SubsetPass::Use;
  const double passes_kept = use_ == Use::changes ? 2 : use_ == Use::posteriors ? 1 : 0;
  const double kept = passes_kept * (order_.entries + steps);
  return sizeof(double) * (kept + 3 * widest * threads);
}

std::optional<Tables> TwoLayers::solve(const Budget& budget) const {
  Tables tables = empty_tables(*network_, scopes_, budget);
  const RangeWatch watch;
  const Solution solution(*this, budget);
  if (RangeWatch::left_range()) return std::nullopt;
  tables.total = model_->constant * solution.total();
  if (tables.total.is_zero()) return tables;
  const double work = cost().work;
  const unsigned threads = work > 2e6 ? budget.threads() : 1;
  std::vector<SubsetPass::Scratch> scratch(threads);
  const Progress progress(budget, work);
  parallel_for(scopes_.size(), threads, [&](std::size_t scope, unsigned worker) {
    progress.check(static_cast<double>(scope) / static_cast<double>(scopes_.size()));
    Weight* entry = tables.entries.data() + tables.starts[scope];
    for (const double chance :
         solution.table(scopes_[scope], tables[scope].size(), scratch[worker])) {
      *entry++ = tables.total * chance;
    }
  });
  return tables;
}

}  // namespace abduce::inference
