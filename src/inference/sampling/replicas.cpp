#include "inference/sampling/replicas.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <utility>

#include "abduce/error.hpp"
#include "base/parallel.hpp"
#include "inference/vectors.hpp"

namespace abduce::inference {
namespace {

/// The effective numbers (Kish 1965) of replicas and of runs below which nothing is vouched for.
constexpr double kLeastReplicas = 12;
constexpr double kLeastRuns = 24;
/// What no draw in n has shown has a probability below 3/n, 19 times in 20.
constexpr double kRuleOfThree = 3;
/// A region that every chain has missed; the chains' own wandering finds most.
constexpr double kMissedByChains = 0.5;

/// Somewhat above Student's t for 19 in 20, since weighted means are skewed.
double standard_errors(double replicas) { return 2 + 10 / replicas; }

}  // namespace

Replicas::Replicas(const Conditioned& model, const ForwardSampler& forward, const Tables& empty,
                   std::shared_ptr<const Proposal> proposal, std::uint64_t stream,
                   const Budget& budget)
    : model_(model), forward_(forward), empty_(empty), proposal_(std::move(proposal)) {
  for (std::size_t i = 0; i < kCount; ++i) {
    replicas_.push_back(
        {{budget.limits().seed, stream * kCount + i}, std::vector<double>(empty.entries.size())});
  }
}

void Replicas::Replica::add(Draws& draws, const ForwardSampler& forward) {
  ++runs;
  if (draws.scale.is_zero() || !draws.rescale()) return;
  if (draws.scale > scale) {
    const double shrink = (scale / draws.scale).value();
    scale = draws.scale;
    for (double& entry : entries) entry *= shrink;
    total *= shrink;
    squared_draws *= shrink * shrink;
    squared_runs *= shrink * shrink;
  }
  const double unit = (draws.scale / scale).value();
  for (double& weight : draws.weights) weight *= unit;
  const double sum = sum_of(draws.weights);
  total += sum;
  squared_runs += sum * sum;
  squared_draws += dot(draws.weights, draws.weights.data());
  work += forward.tally(uniform, draws, entries);
}

void Replicas::run(double more, const Budget& budget) {
  const bool first = runs_ == 0;
  if (first) add_runs(1, budget);
  // Each replica gets the same number. If that hung on its own runs' work, the weights of quick
  // runs would count for too much.
  const double count = std::round(more / (work() + 1) * runs_);
  add_runs(first ? count - 1 : std::max(count, 1.0), budget);
}

void Replicas::add_runs(double count, const Budget& budget) {
  if (count < 1 || budget.expired()) return;
  runs_ += count;
  const double bytes = 2.0 * sizeof(DrawnStates) * static_cast<double>(model_.sizes.size());
  unsigned threads = std::min<unsigned>(budget.threads(), kCount);
  while (threads > 1 && !budget.fits(4 * bytes * threads)) --threads;
  std::vector<Draws> scratch(threads, Draws(model_.sizes.size()));
  parallel_for(kCount, threads, [&](std::size_t index, unsigned worker) {
    Replica& replica = replicas_[index];
    Draws& draws = scratch[worker];
    try {
      for (double run = 0; run < count && !budget.expired(); ++run) {
        draws.clear();
        replica.work += proposal_->draw(replica.uniform, draws, budget);
        replica.add(draws, forward_);
      }
    } catch (const LimitError&) {  // NOLINT(bugprone-empty-catch): the finished runs still count
    }
  });
}

double Replicas::work() const {
  double sum = 0;
  for (const Replica& replica : replicas_) sum += replica.work;
  return sum;
}

Estimate Replicas::estimate() const {
  Estimate found{empty_};
  Tables& tables = found.tables;
  tables.exact = false;
  tables.total_error = std::numeric_limits<double>::infinity();
  Weight sum;
  double runs = 0;
  std::vector<double> logs;
  for (const Replica& replica : replicas_) {
    sum += replica.scale * replica.total;
    runs += replica.runs;
    logs.push_back((replica.scale * replica.total / std::max(replica.runs, 1.0)).log());
  }
  std::ranges::nth_element(logs, logs.begin() + kCount / 2);
  found.typical_log_total = logs[kCount / 2];
  if (sum.is_zero()) return found;
  tables.total = sum / runs;

  // A ratio of sums, and its variance by the delta method.
  std::vector<double> means(tables.entries.size());
  std::vector<double> variances(means.size());
  double squared_shares = 0, squared_draws = 0, squared_runs = 0, total_variance = 0;
  for (const Replica& replica : replicas_) {
    const double unit = (replica.scale / sum).value();
    blend(1, means.data(), unit, replica.entries.data(), means);
    squared_shares += std::pow(unit * replica.total, 2);
    squared_draws += unit * unit * replica.squared_draws;
    squared_runs += unit * unit * replica.squared_runs;
    total_variance += std::pow(unit * replica.total - replica.runs / runs, 2);
  }
  for (const Replica& replica : replicas_) {
    const double unit = (replica.scale / sum).value();
    for (std::size_t i = 0; i < means.size(); ++i) {
      variances[i] += std::pow(unit * (replica.entries[i] - replica.total * means[i]), 2);
    }
  }
  found.vouched = 1 / squared_shares >= kLeastReplicas && 1 / squared_runs >= kLeastRuns;
  const double reach = standard_errors(1 / squared_shares);
  // Draws that depend on each other count for fewer, by as much as the commoner events show.
  double spread = 0;
  for (const double mean : means) spread += mean * (1 - mean);
  const double per_draw = std::max(
      squared_draws, std::accumulate(variances.begin(), variances.end(), 0.0) / (spread + 1e-9));
  const double floor = proposal_->chained() ? kMissedByChains * squared_runs : 0;
  const double share_of_total = reach * std::sqrt(total_variance);
  if (found.vouched && share_of_total < 1) {
    tables.total_error = std::max(-std::log1p(-share_of_total) + squared_draws, floor);
  }
  tables.errors.resize(means.size());
  for (std::size_t scope = 0; scope + 1 < tables.starts.size(); ++scope) {
    for (std::size_t i = tables.starts[scope]; i < tables.starts[scope + 1]; ++i) {
      means[i] = std::min(means[i], 1.0);
      tables.entries[i] = tables.total * means[i];
      if (forward_.certain(scope)) continue;
      const double widest = std::max(means[i], 1 - means[i]);
      const double error = reach * std::sqrt(variances[i]) + kRuleOfThree * per_draw;
      tables.errors[i] = std::min(widest, std::max(error, floor));
    }
  }
  if (!found.vouched) found.disown();
  return found;
}

std::vector<double> Replicas::unweighted() const {
  std::vector<double> means(empty_.entries.size());
  const auto count = std::ranges::count_if(replicas_, [](const Replica& r) { return r.total > 0; });
  for (const Replica& replica : replicas_) {
    if (replica.total > 0)
      blend(1, means.data(), 1 / (replica.total * count), replica.entries.data(), means);
  }
  return means;
}

void Estimate::disown() {
  vouched = false;
  tables.total_error = std::numeric_limits<double>::infinity();
  for (std::size_t i = 0; i < tables.errors.size(); ++i) {
    const double mean = (tables.entries[i] / tables.total).value();
    if (tables.errors[i] > 0) tables.errors[i] = std::max(mean, 1 - mean);
  }
}

}  // namespace abduce::inference
