#include <algorithm>
#include <cmath>
#include <mutex>
#include <optional>

#include "base/parallel.hpp"
#include "inference/engine.hpp"
#include "inference/engine_state.hpp"
#include "inference/evaluation.hpp"

namespace abduce::inference {
namespace {

constexpr std::size_t kMostLanes = 128;
constexpr double kCachedEntries = 1 << 16;  // of one block, so that it stays in the second cache
constexpr double kWorkForAThread = 2e5;

using Fill = std::function<void(std::size_t, Row&)>;
using Take = std::function<void(std::size_t, const Tables&, unsigned)>;

}  // namespace

struct Batch::Job {
  struct Worker {
    std::vector<double> likelihoods;
    Buffer<double> block;
    Tables tables;
  };

  /// Plans for lanes, and keeps `plan` null if they do not fit.
  void prepare(Planner& planner, std::size_t rows, const Budget& budget) {
    for (const Varying& each : varying) {
      starts.push_back(starts.back() + engine->network().states(each.variable));
    }
    problem = reduce_network(engine->network(), evidence, scopes, varying);
    if (problem.impossible()) return;
    // Rounded, so that like batches share a plan.
    const double uses = std::exp2(std::ceil(std::log2(std::clamp<double>(rows, 1, 4096) / 2)));
    plan = planner.plan(problem, scopes, uses, budget);
    if (!plan || plan->work > work_limit(budget) || !budget.fits(plan->bytes() * lanes)) {
      plan = nullptr;
      return;
    }
    while (lanes < std::min(rows, kMostLanes) && 2 * lanes * plan->lane_entries <= kCachedEntries) {
      lanes *= 2;
    }
    placement.emplace(engine->network(), problem, *plan, scopes, std::span<const State>{});
    fast.emplace(*plan, problem);
    if (!fast->run({}, budget)) fast.reset();
  }

  /// Without lanes, each row is a question of its own, which can be sliced.
  void run_alone(std::size_t row, const Fill& fill, const Take& take, const Budget& budget) const {
    std::vector<double> likelihoods(starts.back(), 1);
    Row findings(likelihoods.data(), 1, starts);
    fill(row, findings);
    Evidence all = evidence;
    for (std::size_t i = 0; i < varying.size(); ++i) {
      const std::vector own(likelihoods.data() + starts[i], likelihoods.data() + starts[i + 1]);
      if (std::ranges::count(own, 1.0) != std::ssize(own))
        all.push_back({varying[i].variable, own});
    }
    take(row, engine->tables(all, scopes, budget), 0);
  }

  void run_block(std::size_t first, std::size_t count, unsigned index, const Fill& fill,
                 const Take& take, const Budget& budget) {
    Worker& worker = workers[index];
    const std::size_t entries = static_cast<std::size_t>(plan->lane_entries) * lanes;
    if (worker.tables.starts.empty()) {
      worker.tables = empty_tables(engine->network(), scopes, budget);
      worker.block = Buffer<double>(entries);
    }
    worker.likelihoods.assign(starts.back() * lanes, 1);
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
  Evidence evidence;
  std::vector<Varying> varying;
  std::vector<Scope> scopes;
  std::vector<std::size_t> starts{0};

  Problem problem;
  std::shared_ptr<const Plan> plan;
  std::size_t lanes = kShortestVectorRun;
  std::optional<Placement> placement;
  std::optional<Evaluation<double>> fast;
  std::optional<Evaluation<Weight>> wide;
  std::once_flag widened;
  std::vector<Worker> workers;
};

void Batch::run(std::size_t rows, const Fill& fill, const Take& take, const Budget& budget) const {
  Job& job = *job_;
  if (!job.plan) {
    for (std::size_t row = 0; row < rows; ++row) job.run_alone(row, fill, take, budget);
    return;
  }
  const std::size_t blocks = (rows + job.lanes - 1) / job.lanes;
  unsigned threads = 1;
  if (blocks > 1 && (work() + 100) * static_cast<double>(rows) > kWorkForAThread) {
    threads = budget.threads();
    while (threads > 1 && !budget.fits(job.plan->bytes() * job.lanes * threads)) --threads;
  }
  if (job.workers.size() < threads) job.workers.resize(threads);
  const Budget each = threads > 1 ? budget.one_thread() : budget;
  parallel_for(blocks, threads, [&](std::size_t block, unsigned worker) {
    each.check("computing probabilities");
    const std::size_t first = block * job.lanes;
    job.run_block(first, std::min(job.lanes, rows - first), worker, fill, take, each);
  });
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
  job->prepare(memory_->planner, rows, budget);
  return Batch(std::move(job));
}

}  // namespace abduce::inference
