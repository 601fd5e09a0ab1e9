#pragma once

#include <memory>
#include <vector>

#include "inference/order.hpp"
#include "inference/plan.hpp"
#include "inference/search/best_first.hpp"
#include "inference/search/tensor.hpp"

namespace abduce::inference {

/// What is left to maximise once the other axes are summed out: a sum of tables of logarithms.
struct Objective {
  /// `plan` has the tables that are left as its outputs; the last `count` axes of `order` remain.
  Objective(const Problem& problem, const Plan& plan, const Order& order, std::size_t count,
            const Budget& budget);

  /// Moves weight between the tables, keeping their sum, until they nearly agree on the best state
  /// of each axis (max-sum diffusion, Werner 2007). Bounds then get tight with smaller tables.
  void shift_costs(double most_work, const Budget& budget);

  std::vector<Tensor<double>> tables;
  /// By the circuit's numbers, of which the first `first` are summed out.
  std::vector<std::uint32_t> sizes;
  std::vector<Axis> problem_axes;
  Axis first;
};

/// Bounds from elimination in which no table passes `limit` entries (mini-buckets, Dechter and
/// Rish 2003, with the moment matching of Ihler et al. 2012). They are exact if no bucket had to be
/// split. Null if the budget ends or its memory is too little.
std::unique_ptr<Bound> mini_bucket_bound(const Objective& objective, double limit,
                                         const Budget& budget);

}  // namespace abduce::inference
