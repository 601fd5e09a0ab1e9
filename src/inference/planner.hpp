#pragma once

#include <memory>
#include <span>

#include "base/cache.hpp"
#include "inference/plan.hpp"

namespace abduce::inference {

/// The most products that one question may take when the user has set no time limit: about a
/// quarter of an hour.
constexpr double kMostWork = 2e12;

/// The share of the usual effort that goes into a plan which may only serve as an estimate.
constexpr double kQuickLook = 0.1;
/// What reducing and planning cost for each table, in products.
constexpr double kCostOfATable = 4000;

/// The most products that the budget allows.
double work_limit(const Budget& budget);
[[noreturn]] void refuse_too_wide(double work, bool with_findings, const Budget& budget);

/// The axes of each scope that have more than one state left.
Lists<Axis> open_scopes(const Problem& problem, std::span<const Scope> scopes);

/// Makes plans and keeps the recent ones. A plan depends only on the problem's shape, so other
/// values of the same findings mostly find theirs ready.
class Planner {
 public:
  /// Null if no order was found at all.
  std::shared_ptr<const Plan> plan(const Problem& problem, std::span<const Scope> scopes,
                                   double uses, const Budget& budget);
  /// `find_order`, for where no plan follows or one of another kind.
  Order order(const Shape& shape, Axes last, double uses, const Budget& budget);

 private:
  struct Key {
    friend bool operator==(const Key&, const Key&) = default;
    double uses;
    Shape shape;
    Lists<Axis> scopes;
  };
  Cache<Key, Plan> plans_{24};
  Cache<Key, Order> orders_{8};
};

}  // namespace abduce::inference
