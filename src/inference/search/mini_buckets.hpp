#pragma once

#include <deque>
#include <memory>
#include <vector>

#include "inference/order.hpp"
#include "inference/plan.hpp"
#include "inference/search/best_first.hpp"
#include "inference/search/cost_network.hpp"
#include "inference/search/tensor.hpp"

namespace abduce::inference::search {

using LogTable = Tensor<double>;

/// A sum of tables of log weights to maximise, with the axes numbered in an elimination order.
struct Objective {
  Objective(const CostNetwork& network, const Order& order);
  /// What is left of a problem once the other axes are summed out. `plan` has those tables as its
  /// outputs; the last `count` axes of `order` remain.
  Objective(const Problem& problem, const Plan& plan, const Order& order, std::size_t count,
            const Budget& budget);

  /// Over the axes that remain, in their order.
  [[nodiscard]] CostNetwork costs() const;

  std::vector<LogTable> tables;
  /// By the order's numbers, of which the first `first` are summed out.
  std::vector<std::uint32_t> sizes;
  std::vector<Axis> problem_axes;
  Axis first = 0;
};

/// Bounds from elimination in which no table passes a limit (mini-buckets, Dechter and Rish 2003,
/// with the moment matching of Ihler et al. 2012). They are exact if no bucket had to be split.
class MiniBuckets final : public Bound {
 public:
  /// Null if the time ends, or if the tables would take more than `most_bytes`.
  static std::unique_ptr<MiniBuckets> make(const Objective& objective, double limit,
                                           double most_bytes, const Budget& budget);
  MiniBuckets(const Objective& objective, double limit, unsigned threads);

  void children(std::span<const State> prefix, double own, std::vector<double>& bounds) override;

  /// How far each state of an axis lowers the bound, given the `states` of the later axes.
  void regrets(Axis axis, const State* states, double* out);
  [[nodiscard]] bool is_split(Axis axis) const { return sent_[axis].size() > 1; }

  double bytes = 0;

 private:
  /// One mini-bucket: its largest table, and the sum of the others.
  struct Part {
    std::vector<Axis> axes;
    std::vector<const LogTable*> tables;
    LogTable rest;
  };

  template <class StateOf>
  void look_up(Axis axis, StateOf state_of, double* out);
  bool eliminate(Axis axis, double most_bytes);
  void place(const LogTable& table);
  void add(LogTable& sum, const LogTable& table) const;
  [[nodiscard]] LogTable maximise(const Part& part, std::vector<Axis> kept) const;
  std::vector<Part> partition(Axis axis) const;
  void match_moments(std::vector<Part>& parts) const;

  Sizes sizes_;
  double limit_;
  unsigned threads_;
  std::deque<LogTable> messages_;
  std::vector<std::vector<const LogTable*>> buckets_;
  std::vector<std::vector<const LogTable*>> sent_;
};

}  // namespace abduce::inference::search
