#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "base/budget.hpp"
#include "base/weight.hpp"
#include "model/network.hpp"

namespace abduce::inference {

/// Distinct variables whose joint table is wanted; the last varies fastest.
using Scope = std::vector<VariableId>;

/// One scope for each variable.
std::vector<Scope> singletons(std::span<const VariableId> variables);

/// Unnormalised tables: each entry is the weight of one joint state together with the evidence.
/// In a Bayesian network that is P(state, evidence), and `total` is P(evidence).
struct Tables {
  [[nodiscard]] std::span<const Weight> operator[](std::size_t scope) const {
    return {entries.data() + starts[scope], starts[scope + 1] - starts[scope]};
  }

  /// The tables of some of the scopes, by their positions.
  [[nodiscard]] Tables select(std::span<const std::size_t> scopes) const;

  /// How far `entries[entry] / total` may be from the true probability, 19 times in 20.
  [[nodiscard]] double error(std::size_t entry) const { return exact ? 0 : errors[entry]; }

  Weight total;
  std::vector<Weight> entries;
  std::vector<std::size_t> starts;

  /// False if the tables were sampled, by `Engine::estimate` or `sample`. An entry of zero then
  /// proves nothing, and the total is never zero.
  bool exact = true;
  std::vector<double> errors;
  /// The error of ln `total`; infinite if the samples cannot vouch for it.
  double total_error = 0;
};

/// A variable whose finding differs from one row of a batch to the next.
struct Varying {
  VariableId variable = 0;
  /// A promise that every row gives it exactly one state, with likelihood 1, which cuts the graph.
  bool always_observed = false;
};

/// The likelihoods of one row, by position among the varying variables. All start at 1.
class Row {
 public:
  Row(double* first, std::size_t stride, std::span<const std::size_t> starts)
      : first_(first), stride_(stride), starts_(starts) {}

  double& likelihood(std::size_t varying, State state) {
    return first_[(starts_[varying] + state) * stride_];
  }
  /// Rules out every other state.
  void observe(std::size_t varying, State state) {
    for (State other = 0; other < starts_[varying + 1] - starts_[varying]; ++other) {
      if (other != state) likelihood(varying, other) = 0;
    }
  }

 private:
  double* first_;
  std::size_t stride_;
  std::span<const std::size_t> starts_;
};

/// One question, planned once and asked of many rows: rows are the SIMD lanes, and blocks of
/// lanes are spread over the threads. A row's bits depend on neither.
class Batch {
 public:
  struct Job;
  explicit Batch(std::shared_ptr<Job> job) : job_(std::move(job)) {}

  /// Calls `fill` and later `take` once for each row, from several threads at once and in no set
  /// order; `worker` is below `budget.threads()`. An impossible row has a total of zero. A batch
  /// keeps its memory between runs, and serves one run at a time.
  void run(std::size_t rows, const std::function<void(std::size_t row, Row& findings)>& fill,
           const std::function<void(std::size_t row, const Tables&, unsigned worker)>& take,
           const Budget& budget) const;
  /// Products for each row; roughly nanoseconds.
  [[nodiscard]] double work() const;

 private:
  std::shared_ptr<Job> job_;
};

/// The most probable joint states of some variables.
struct BestStates {
  struct Entry {
    /// In the order in which the variables were asked for.
    std::vector<State> states;
    /// ln of its weight together with the evidence.
    double log_weight = 0;
  };
  /// The best first; none has weight zero.
  std::vector<Entry> entries;
  /// Set if the budget cut the search short: no state left out has a greater log weight.
  std::optional<double> log_bound;
  /// Set if even one state's weight was too wide to sum: each is then its greatest term.
  bool weights_are_floors = false;
};

struct Cost {
  /// Products; roughly nanoseconds.
  double work = 0;
  /// The most variables in one product.
  std::size_t width = 0;
  /// From `forecast`: whether `estimate` would sample.
  bool estimated = false;
  /// Whether the sum is over the subsets of the positive findings of a noisy-OR network.
  bool over_subsets = false;
};

/// Inference in one network. It keeps its plans, and any number of threads may use it.
/// Impossible evidence is no error here: it has a total of zero. Exact sums throw
/// LimitError when the budget ends, or at once if the question is too wide for any exact method.
class Engine {
 public:
  explicit Engine(std::shared_ptr<const Network> network);
  /// For a network that is much like another engine's, as after new numbers or an intervention.
  /// The two share their plans, each of which serves any question of the same shape.
  Engine(std::shared_ptr<const Network> network, const Engine& like);
  ~Engine();

  [[nodiscard]] const Network& network() const { return *network_; }

  /// The joint table of each scope. One pass forward and one back give all of them.
  [[nodiscard]] Tables tables(const Evidence& evidence, std::span<const Scope> scopes,
                              const Budget& budget) const;
  [[nodiscard]] Weight total(const Evidence& evidence, const Budget& budget) const;
  /// `tables`, unless that would take more than `most_work` products, or more than the budget has.
  [[nodiscard]] std::optional<Tables> tables_if_cheap(const Evidence& evidence,
                                                      std::span<const Scope> scopes,
                                                      double most_work, const Budget& budget) const;
  /// `tables` if the budget can afford them, and otherwise estimates by sampling, for `share` of
  /// the time that is left or else of the usual effort. Once the budget has ended, it takes a
  /// moment more for a rough answer. Throws LimitError only if the budget demands exact answers,
  /// or if no sample fits the evidence.
  [[nodiscard]] Tables estimate(const Evidence& evidence, std::span<const Scope> scopes,
                                const Budget& budget, double share = 1) const;
  /// The same, but sampled however little the exact sum would cost.
  [[nodiscard]] Tables sample(const Evidence& evidence, std::span<const Scope> scopes,
                              const Budget& budget, double share = 1) const;
  /// What `tables` would cost, at the price of a quick plan.
  [[nodiscard]] Cost cost(const Evidence& evidence, std::span<const Scope> scopes,
                          const Budget& budget) const;
  /// The same at the price of the plan that `tables` would use, within the budget's memory.
  [[nodiscard]] Cost forecast(const Evidence& evidence, std::span<const Scope> scopes,
                              const Budget& budget) const;

  /// `tables` for about `rows` rows, which share `evidence` and differ in `varying` (distinct).
  [[nodiscard]] Batch batch(const Evidence& evidence, std::span<const Varying> varying,
                            std::span<const Scope> scopes, std::size_t rows,
                            const Budget& budget) const;

  /// The best `k` joint states (0 for all) with every other variable summed out: marginal MAP, or
  /// MPE where none is left. When the budget ends it gives what it has, with a bound.
  [[nodiscard]] BestStates most_probable(const Evidence& evidence,
                                         std::span<const VariableId> variables, std::size_t k,
                                         const Budget& budget) const;

 private:
  struct Caches;
  class Solver;
  [[nodiscard]] Tables solve(const Evidence& evidence, std::span<const Scope> scopes,
                             double most_work, const Budget& budget, bool may_sample = false) const;

  std::shared_ptr<const Network> network_;
  std::unique_ptr<Caches> caches_;
};

}  // namespace abduce::inference
