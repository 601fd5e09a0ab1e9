#include <algorithm>
#include <cmath>
#include <mutex>
#include <optional>

#include "base/parallel.hpp"
#include "inference/engine.hpp"
#include "inference/engine_caches.hpp"
#include "inference/evaluation.hpp"

namespace abduce::inference {
namespace {

constexpr std::size_t kMostLanes = 128;
constexpr double kCachedEntries = 1 << 16;  // of one block, so that it stays in the second cache
constexpr double kLastCacheEntries = 1 << 22;
/// The time of a product in a lane, beside that of one in a question of its own.
constexpr double kSpeedOfLanes = 0.3;
constexpr double kBatchWorthThreads = 2e5;

using Fill = std::function<void(std::size_t, Row&)>;
using Take = std::function<void(std::size_t, const Tables&, unsigned)>;

}  // namespace

struct Batch::Job {
  struct Worker {
    std::vector<double> likelihoods;
    Buffer<double> block;
    Tables tables;
  };

  void prepare(const Budget& budget) {
    for (const Varying& each : varying) {
      starts.push_back(starts.back() + engine->network().states(each.variable));
    }
    problem = reduce_network(engine->network(), evidence, scopes, varying);
    if (!problem.impossible()) plan = planner->plan(problem, scopes, kQuickLook, budget);
  }

  /// Lanes share one plan, which cannot use the zeros that a row's own findings bring, nor be
  /// divided or sliced. On wide networks those gain more than lanes do; the first row decides.
  void choose(const Evidence& first_row, const Budget& budget) {
    if (!plan) return;
    const double planning = kCostOfATable * static_cast<double>(problem.values.size());
    double alone = kMostWork;
    if (plan->lane_work > planning || expected_rows < kWidestVector) {
      alone = engine->cost(first_row, scopes, budget).work;
      // Each of many rows has zeros of its own, and so needs a plan of its own.
      alone += expected_rows < kWidestVector ? planning / 4 : 2 * planning;
    }
    const auto lanes_win = [&](double margin) {
      const bool cached = plan->lane_entries * kWidestVector < kLastCacheEntries;
      const double idle = std::max(1.0, double{kWidestVector} / expected_rows);
      return plan->lane_work * idle * (cached ? kSpeedOfLanes : 2 * kSpeedOfLanes) < margin * alone;
    };
    // Rounded, so that like batches share a plan.
    const double uses = std::exp2(std::ceil(std::log2(std::min(expected_rows, 4096.0) / 8)));
    if (lanes_win(8) && plan->lane_work * uses > planning) {
      plan = planner->plan(problem, scopes, uses, budget);
    }
    if (!lanes_win(1) || plan->work > work_limit(budget) || !budget.fits(plan->bytes(lanes))) {
      return;
    }
    while (lanes < std::min<double>(expected_rows, kMostLanes) &&
           2 * lanes * plan->lane_entries <= kCachedEntries) {
      lanes *= 2;
    }
    placement.emplace(engine->network(), problem, *plan, scopes, std::span<const State>{});
    fast.emplace(*plan, problem);
    if (!fast->run({}, budget)) fast.reset();
  }

  [[nodiscard]] std::vector<double> likelihoods_of(std::size_t row, const Fill& fill) const {
    std::vector<double> likelihoods(starts.back(), 1);
    Row findings(likelihoods.data(), 1, starts);
    fill(row, findings);
    return likelihoods;
  }

  [[nodiscard]] Evidence evidence_with(const std::vector<double>& likelihoods) const {
    Evidence all = evidence;
    for (std::size_t i = 0; i < varying.size(); ++i) {
      const std::vector own(likelihoods.data() + starts[i], likelihoods.data() + starts[i + 1]);
      if (std::ranges::count(own, 1.0) != std::ssize(own))
        all.push_back({varying[i].variable, own});
    }
    return all;
  }

  void run(std::size_t rows, const Fill& fill, const Take& take, const Budget& budget) {
    const std::size_t width = placement ? lanes : 1;
    const std::size_t blocks = (rows + width - 1) / width;
    unsigned threads = 1;
    if (blocks > 1 && plan &&
        (plan->lane_work + 100) * static_cast<double>(rows) > kBatchWorthThreads) {
      threads = budget.threads();
      // Each thread needs room for all, or its share of the memory would change how it slices.
      while (threads > 1 && !budget.fits(4 * plan->bytes(width) * threads)) --threads;
    }
    if (workers.size() < threads) workers.resize(threads);
    const Budget each = threads > 1 ? budget.one_thread() : budget;
    parallel_for(blocks, threads, [&](std::size_t block, unsigned worker) {
      each.check("computing probabilities");
      const std::size_t first = block * width;
      if (placement) {
        run_block(first, std::min(width, rows - first), worker, fill, take, each);
      } else {
        take(first, engine->tables(evidence_with(likelihoods_of(first, fill)), scopes, each),
             worker);
      }
    });
  }

  void run_block(std::size_t first, std::size_t count, unsigned index, const Fill& fill,
                 const Take& take, const Budget& budget) {
    Worker& worker = workers[index];
    const std::size_t entries = static_cast<std::size_t>(plan->lane_entries) * lanes;
    if (worker.tables.starts.empty()) {
      worker.tables = empty_tables(engine->network(), scopes, budget);
      worker.block = Buffer<double>(entries);
    }
    worker.likelihoods.assign(std::max<std::size_t>(starts.back(), 1) * lanes, 1);
    const double* const likelihoods = worker.likelihoods.data();
    for (std::size_t lane = 0; lane < count; ++lane) {
      Row findings(worker.likelihoods.data() + lane, lanes, starts);
      fill(first + lane, findings);
    }
    const auto hand_over = [&](std::size_t lane) { take(first + lane, worker.tables, index); };
    if (fast && fast->run_lanes(worker.block.data(), lanes, likelihoods, starts, budget)) {
      return deliver(*fast, worker.block.data(), count, worker.tables, hand_over);
    }
    std::call_once(widened, [&] { wide.emplace(*plan, problem).run({}, budget); });
    const Buffer<Weight> block(entries);
    wide->run_lanes(block.data(), lanes, likelihoods, starts, budget);
    deliver(*wide, block.data(), count, worker.tables, hand_over);
  }

  template <class Number, class HandOver>
  void deliver(const Evaluation<Number>& evaluation, Number* block, std::size_t count,
               Tables& tables, HandOver hand_over) const {
    struct Source {
      const Number* values;
      std::size_t step;  // 0 if every lane has the same
      Weight* target;
    };
    std::vector<Source> sources;
    for (std::size_t output = 0; output < plan->outputs.size(); ++output) {
      const View<Number> view = evaluation.view(plan->outputs[output], block, lanes);
      const std::size_t step = view.lanes > 1 ? 1 : 0;
      if (output == scopes.size()) {
        sources.push_back({view.values, step, &tables.total});
        break;
      }
      const auto places = (*placement)[output];
      for (std::size_t i = 0; i < places.size(); ++i) {
        sources.push_back({view.values + i * view.lanes, step, &tables.entries[places[i]]});
      }
    }
    for (std::size_t lane = 0; lane < count; ++lane) {
      for (const Source& source : sources) {
        *source.target = problem.constant * source.values[lane * source.step];
      }
      hand_over(lane);
    }
  }

  const Engine* engine = nullptr;
  Planner* planner = nullptr;
  double expected_rows = 1;
  Evidence evidence;
  std::vector<Varying> varying;
  std::vector<Scope> scopes;
  std::vector<std::size_t> starts{0};

  Problem problem;
  std::shared_ptr<const Plan> plan;
  std::size_t lanes = kWidestVector;
  bool chosen = false;
  /// Set if the rows run as lanes.
  std::optional<Placement> placement;
  std::optional<Evaluation<double>> fast;
  std::optional<Evaluation<Weight>> wide;
  std::once_flag widened;
  std::vector<Worker> workers;
};

void Batch::run(std::size_t rows, const Fill& fill, const Take& take, const Budget& budget) const {
  Job& job = *job_;
  if (rows == 0) return;
  if (job.chosen) return job.run(rows, fill, take, budget);
  const std::vector<double> first = job.likelihoods_of(0, fill);
  job.choose(job.evidence_with(first), budget);
  job.chosen = true;
  const auto refill = [&](std::size_t row, Row& findings) {
    if (row != 0) return fill(row, findings);
    for (std::size_t i = 0; i < job.varying.size(); ++i) {
      for (State state = 0; state < job.starts[i + 1] - job.starts[i]; ++state) {
        findings.likelihood(i, state) = first[job.starts[i] + state];
      }
    }
  };
  job.run(rows, refill, take, budget);
}

double Batch::work() const {
  if (job_->plan) return job_->plan->lane_work;
  return job_->problem.impossible() ? 0 : kMostWork;
}

Batch Engine::batch(const Evidence& evidence, std::span<const Varying> varying,
                    std::span<const Scope> scopes, std::size_t rows, const Budget& budget) const {
  auto job = std::make_shared<Batch::Job>();
  job->engine = this;
  job->evidence = evidence;
  job->varying.assign(varying.begin(), varying.end());
  job->scopes.assign(scopes.begin(), scopes.end());
  job->planner = caches_->planner.get();
  job->expected_rows = std::max(1.0, static_cast<double>(rows));
  job->prepare(budget);
  return Batch(std::move(job));
}

}  // namespace abduce::inference
