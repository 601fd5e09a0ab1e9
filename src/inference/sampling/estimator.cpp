#include "inference/sampling/estimator.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <memory>
#include <numeric>
#include <utility>

#include "abduce/error.hpp"
#include "base/spelling.hpp"
#include "inference/buffer.hpp"
#include "inference/evaluation.hpp"
#include "inference/sampling/annealing.hpp"
#include "inference/sampling/bucket_proposal.hpp"
#include "inference/sampling/replicas.hpp"

namespace abduce::inference {
namespace {

constexpr double kFirstTrial = 2e7;
constexpr double kTrialGrowth = 4;
constexpr double kAnnealedRunsInATrial = 64;
/// The replicas' streams count up from zero.
constexpr std::uint64_t kLearningStream = ~std::uint64_t{0};
/// An unbiased estimate of a total is e^3 times too large at most once in 20 (Markov's inequality).
constexpr double kMostOvershoot = 3;

/// How far from the truth ln total may be, if the runs cannot say, for it to confirm another.
constexpr double kUnvouchedDoubt = 1;
/// The tolerance for ln total, beside that for a probability.
constexpr double kTotalPerProbability = 10;

/// Whether two samplers found the same, as far as each can tell.
bool agree(const Tables& a, const Tables& b) {
  if (a.total.is_zero() || b.total.is_zero()) return false;
  const double doubt =
      std::min(a.total_error, kUnvouchedDoubt) + std::min(b.total_error, kUnvouchedDoubt);
  if (std::abs(a.total.log() - b.total.log()) > doubt) return false;
  std::size_t apart = 0;
  for (std::size_t i = 0; i < a.entries.size(); ++i) {
    const double gap = (a.entries[i] / a.total).value() - (b.entries[i] / b.total).value();
    apart += std::abs(gap) > a.errors[i] + b.errors[i] + 1e-9 ? 1 : 0;
  }
  return 20 * apart <= a.entries.size();
}

/// Whether rough tables, whose errors may be unknown, are at all like finer ones.
bool same_mode(const Tables& fine, const Tables& rough) {
  constexpr double kAnotherMode = 0.25;
  if (rough.total.is_zero() || rough.total.log() > fine.total.log() + kMostOvershoot) return false;
  for (std::size_t i = 0; i < fine.entries.size(); ++i) {
    const double gap =
        (fine.entries[i] / fine.total).value() - (rough.entries[i] / rough.total).value();
    if (std::abs(gap) > fine.errors[i] + std::min(rough.errors[i], kAnotherMode) + 0.05)
      return false;
  }
  return true;
}

class Estimator {
 public:
  /// Of `scopes`, the first `asked` need small errors.
  Estimator(const Network& network, const Evidence& evidence, const Conditioned& model,
            std::span<const Scope> scopes, std::size_t asked, double most_work,
            const Budget& budget)
      : network_(network),
        evidence_(evidence),
        model_(model),
        scopes_(scopes),
        empty_(empty_tables(network, scopes, budget)),
        asked_entries_(empty_.starts[asked]),
        budget_(budget),
        tolerance_(budget.limits().tolerance),
        left_(most_work),
        racing_(model.core > 0),
        forward_(network, model, scopes, empty_.starts),
        learning_(budget.limits().seed, kLearningStream) {}

  std::optional<Tables> run() && {
    try_out(Method::weighting, forward_.weighting(nullptr), kFirstTrial / 4);
    race();
    if (buckets_ && buckets_->impossible()) return empty_;
    // Draws from the posterior itself have no weight only if nothing has.
    if (leader_.exact && leader_.replicas->work() > 0 && leader_.estimate.tables.total.is_zero())
      return empty_;
    while (error(leader_) > tolerance_ && left_ > 0 && !budget_.expired()) {
      const double done = leader_.replicas->work();
      budget_.report(leader_.estimate.vouched ? done / work_needed(leader_) : -1,
                     fmt::format("estimating, to within {:.2g} so far", error(leader_)));
      // Short steps, so that the replicas have much the same number of runs whenever it ends.
      advance(std::min({left_, done / 4, 1e8 + done / 50}));
      // A few heavy draws may have shown it to be far worse than its trial did.
      if (error(leader_) > tolerance_ && leader_.replicas->work() < work_left() / 2) race();
    }
    if (leader_.estimate.tables.total.is_zero()) return std::nullopt;
    if (!trusted()) leader_.estimate.disown();
    return std::move(leader_.estimate.tables);
  }

 private:
  enum class Method { weighting, adapted, annealing, buckets };
  struct Trial {
    Method method;
    bool exact = false;
    std::shared_ptr<Replicas> replicas;
    Estimate estimate;
  };

  [[nodiscard]] double error(const Trial& trial) const {
    if (!trial.estimate.vouched) return 1;
    const Tables& tables = trial.estimate.tables;
    double greatest = std::min(1.0, tables.total_error / kTotalPerProbability);
    for (std::size_t i = 0; i < asked_entries_; ++i)
      greatest = std::max(greatest, tables.errors[i]);
    return greatest;
  }

  [[nodiscard]] double work_needed(const Trial& trial) const {
    return trial.replicas->work() * std::pow(error(trial) / tolerance_, 2);
  }

  /// A sampler that never reaches some heavy region has no way to know, and its replicas agree
  /// nicely. So its errors count only if a different sampler finds the same.
  [[nodiscard]] bool trusted() const {
    // The mixture finds only modes near those that it knows, so annealing must have seen no other.
    if (leader_.method == Method::adapted) {
      return leader_.estimate.vouched && same_mode(leader_.estimate.tables, annealed_);
    }
    return leader_.estimate.vouched &&
           (leader_.exact || std::ranges::any_of(witnesses_, [&](const Tables& other) {
              return agree(leader_.estimate.tables, other);
            }));
  }

  [[nodiscard]] bool beats_leader(const Trial& trial) const {
    if (!leader_.replicas) return true;
    const Estimate& own = trial.estimate;
    const Estimate& theirs = leader_.estimate;
    if (own.tables.total.is_zero() || theirs.tables.total.is_zero()) {
      return !own.tables.total.is_zero() || (trial.exact && theirs.tables.total.is_zero());
    }
    if (!own.vouched && !theirs.vouched) {
      return std::pair(own.typical_log_total, own.tables.total.log()) >
             std::pair(theirs.typical_log_total, theirs.tables.total.log());
    }
    // The one whose total is plainly smaller has missed some of the weight, however sure it seems.
    const double gap = own.tables.total.log() - theirs.tables.total.log();
    const double doubt = std::min(2 * own.tables.total_error, kMostOvershoot) +
                         std::min(2 * theirs.tables.total_error, kMostOvershoot);
    if (std::abs(gap) > doubt + 1e-6) return gap > 0;
    if (own.vouched != theirs.vouched) return own.vouched;
    return work_needed(trial) < work_needed(leader_);
  }

  std::shared_ptr<Replicas> try_out(Method method, const std::shared_ptr<const Proposal>& proposal,
                                    double work) {
    if (!proposal) return nullptr;
    Trial trial{
        method, proposal->exact(),
        std::make_shared<Replicas>(model_, forward_, empty_, proposal, witnesses_.size(), budget_)};
    const std::shared_ptr<Replicas> replicas = trial.replicas;
    replicas->run(work, budget_);
    left_ -= replicas->work();
    trial.estimate = replicas->estimate();
    latest_[static_cast<std::size_t>(method)] = trial.estimate.typical_log_total;
    if (method == Method::annealing) annealed_ = trial.estimate.tables;
    if (beats_leader(trial)) std::swap(trial, leader_);
    witnesses_.push_back(std::move(trial.estimate.tables));
    return replicas;
  }

  /// The roots as the replicas found them, each on its own.
  [[nodiscard]] RootMixture roots_in(const Replicas& replicas) const {
    const std::vector<double> found = replicas.unweighted();
    std::vector<std::vector<double>> roots(model_.core);
    for (std::size_t scope = 0; scope < scopes_.size(); ++scope) {
      const Node node =
          scopes_[scope].size() == 1 ? model_.node_of[scopes_[scope][0]] : model_.core;
      if (node >= model_.core || !model_.is_root(node)) continue;
      roots[node].assign(&found[empty_.starts[scope]], found.data() + empty_.starts[scope + 1]);
    }
    return {model_, roots};
  }

  void try_annealing(double work) {
    constexpr double kLastAdaptation = 1e8;
    const auto annealed =
        try_out(Method::annealing, annealing(model_, work / kAnnealedRunsInATrial), work);
    if (work > kLastAdaptation && far_behind(Method::adapted)) return;
    const auto mixture = std::make_shared<RootMixture>(roots_in(*annealed));
    if (try_out(Method::adapted, forward_.weighting(mixture), work / 4) != leader_.replicas) return;
    mixture_ = mixture;
    try_learning(work);
  }

  /// A copy of the last mixture learns from its own draws, and starts afresh: an earlier one may
  /// have drawn weights that it would take long to even out.
  void try_learning(double work) {
    constexpr int kRounds = 6;
    constexpr int kSettlingRounds = 2;
    mixture_ = std::make_shared<RootMixture>(*mixture_);
    const std::shared_ptr<const Proposal> proposal = forward_.weighting(mixture_);
    for (int round = 0; round < kRounds; ++round) {
      mixture_->learn(*proposal, learning_, work / 2 / kRounds, round + kSettlingRounds < kRounds,
                      budget_);
    }
    left_ -= work / 2;
    try_out(Method::adapted, proposal, work / 2);
  }

  void advance(double work) {
    const double done = leader_.replicas->work();
    leader_.replicas->run(work, budget_);
    left_ -= leader_.replicas->work() - done;
    leader_.estimate = leader_.replicas->estimate();
  }

  void try_buckets(double work) {
    if (!buckets_) buckets_.emplace(network_, evidence_, model_);
    if (buckets_->impossible()) return;
    left_ -= work;
    try_out(Method::buckets, buckets_->make(work, budget_), work / 2);
  }

  /// A poor sampler's typical total falls short of the truth, and so of a better one's.
  [[nodiscard]] bool far_behind(Method method) const {
    constexpr double kFarBehind = 4;
    return latest_[static_cast<std::size_t>(method)] <
           leader_.estimate.typical_log_total - kFarBehind;
  }

  [[nodiscard]] double work_left() const {
    return std::min(left_, budget_.seconds_left() / (seconds_per_product_ + 1e-12));
  }

  /// A method is tried again while it leads, or while no leader can be trusted and it may catch up.
  /// False if another round would not pay.
  bool race_once() {
    constexpr double kLastOpenTrial = 1e8;
    const double last = trial_work_;
    double work = last > 0 ? last * kTrialGrowth : kFirstTrial;
    const bool sure = last > 0 && trusted();
    const bool buckets_lead = leader_.method == Method::buckets;
    const auto in_race = [&](Method method, bool leads) {
      return leads || (!sure && (work < kLastOpenTrial || !far_behind(method)));
    };
    const bool anneals = in_race(Method::annealing, !buckets_lead);
    const bool splits = in_race(Method::buckets, buckets_lead);
    const double trials = (anneals ? 1.3 : 0) + (splits ? 1.5 : 0);
    if (last > 0) {
      // Draws that cannot be trusted are of little use, so then trials may take most of the rest.
      work = std::min(work, work_left() / trials / (sure ? 2.5 : 1.6));
      const double rest = work_needed(leader_) - leader_.replicas->work();
      // Learning costs less than other trials, so it pays sooner.
      const double pays_above = (leader_.method == Method::adapted ? 4 : 8) * work;
      if (work < 2 * last || (sure && (leader_.exact || rest < pays_above))) return false;
    }
    trial_work_ = work;
    budget_.report(-1, "estimating");
    const double before = budget_.seconds_left();
    if (buckets_lead) try_buckets(work);
    if (sure && leader_.method == Method::adapted) {
      try_learning(work);
    } else if (anneals && (!buckets_lead || !trusted())) {
      try_annealing(work);
    }
    const bool rival = last == 0 && leader_.method != Method::adapted;
    if (splits && !buckets_lead && (rival || !trusted())) try_buckets(work);
    if (!std::isinf(before))
      seconds_per_product_ = (before - budget_.seconds_left()) / (work * trials);
    return !buckets_ || !buckets_->impossible();
  }

  void race() {
    try {
      while (racing_ && race_once()) {
      }
    } catch (const LimitError&) {
      racing_ = false;  // The leader so far answers.
    }
  }

  const Network& network_;
  const Evidence& evidence_;
  const Conditioned& model_;
  std::span<const Scope> scopes_;
  Tables empty_;
  std::size_t asked_entries_;
  const Budget& budget_;
  double tolerance_;
  double left_;
  bool racing_;
  /// What each trial of the last round took, and how quickly.
  double trial_work_ = 0;
  double seconds_per_product_ = 0;
  ForwardSampler forward_;
  std::shared_ptr<RootMixture> mixture_;
  Uniform learning_;
  std::optional<BucketProposals> buckets_;
  Trial leader_{};
  /// What every other trial found.
  std::vector<Tables> witnesses_;
  /// What the last, and longest, annealing found.
  Tables annealed_;
  /// By method: the typical ln total of its last trial.
  std::array<double, 4> latest_{};
};

/// The scopes, and then each root of the core that is not among them.
std::vector<Scope> with_roots(const Conditioned& model, std::span<const Scope> scopes) {
  std::vector<Scope> all(scopes.begin(), scopes.end());
  std::vector<bool> asked(model.node_of.size());
  for (const Scope& scope : scopes) {
    if (scope.size() == 1) asked[scope[0]] = true;
  }
  for (Node node = 0; node < model.core; ++node) {
    const VariableId variable = model.families[node].child;
    if (model.is_root(node) && !asked[variable]) all.push_back({variable});
  }
  return all;
}

}  // namespace

std::optional<Tables> sample_tables(const Network& network, const Evidence& evidence,
                                    std::span<const Scope> scopes, double most_work,
                                    const Budget& budget) {
  release_spare_block();
  Tables empty = empty_tables(network, scopes, budget);
  const Conditioned model = condition(network, evidence, scopes, budget);
  if (model.impossible()) return empty;
  const double bytes = 2.0 * (Replicas::kCount + 8) * sizeof(double) * empty.entries.size() +
                       3.0 * sizeof(DrawnStates) * model.sizes.size();
  if (!budget.fits(bytes)) {
    throw LimitError(fmt::format("estimating these probabilities needs {:.3g} bytes; raise {}",
                                 bytes, spelled("--memory-limit")));
  }
  constexpr State kMostStates = std::numeric_limits<DrawnStates::value_type>::max();
  if (std::ranges::any_of(model.sizes, [](State states) { return states > kMostStates; })) {
    throw LimitError(fmt::format(
        "the model is too wide for an exact answer, and estimates allow a variable only {} states",
        kMostStates));
  }
  const std::vector<Scope> all = with_roots(model, scopes);
  const std::optional<Tables> tables =
      Estimator(network, evidence, model, all, scopes.size(), most_work, budget).run();
  if (!tables) return std::nullopt;
  std::vector<std::size_t> asked(scopes.size());
  std::iota(asked.begin(), asked.end(), 0);
  return tables->select(asked);
}

}  // namespace abduce::inference
