#pragma once

#include <tsl/robin_set.h>

#include <cstdint>
#include <span>
#include <vector>

#include "inference/problem.hpp"

namespace abduce::inference {

/// The graph that joins two axes if a table holds both. It keeps each vertex's fill (the edges
/// that eliminating it would add) up to date as vertices go, so a hub costs no more than its edges.
class EliminationGraph {
 public:
  struct Vertex {
    std::int64_t degree = 0;
    std::int64_t size = 0;
    std::int64_t neighbour_sizes = 0;
    std::int64_t fill = 0;
    /// With each missing edge counted as the product of its ends' sizes.
    std::int64_t weighted_fill = 0;
    float log_size = 0;
    /// Of the table over the vertex and its neighbours.
    float log_volume = 0;
    bool gone = false;
    bool touched = false;
    /// Whether it has had too many neighbours to scan.
    bool hub = false;
  };

  explicit EliminationGraph(Sizes sizes);

  /// Joins every two of `axes`.
  void connect(Axes axes);
  /// Joins the vertex's neighbours and removes it. Returns the entries of the table over them all.
  double eliminate(Axis axis);
  /// The graph on the vertices that are left, renumbered in the order of `kept`.
  [[nodiscard]] EliminationGraph remainder(Axes kept);

  /// Calls `visit` once for each vertex whose counts have changed since the last call.
  template <class Visit>
  void drain_touched(Visit visit) {
    for (const Axis axis : touched_) {
      vertices_[axis].touched = false;
      if (!vertices_[axis].gone) visit(axis);
    }
    touched_.clear();
  }

  [[nodiscard]] std::size_t size() const { return vertices_.size(); }
  [[nodiscard]] const Vertex& operator[](Axis axis) const { return vertices_[axis]; }
  /// Basic steps so far: a stand-in for time that is the same on every run.
  [[nodiscard]] double steps() const { return static_cast<double>(steps_); }

 private:
  [[nodiscard]] bool adjacent(Axis a, Axis b) const;
  void add_edge(Axis a, Axis b);
  void record_edge(Axis from, Axis to);
  void touch(Axis axis);
  /// Calls `visit` for each neighbour that is left and that `also` has too, which may be `axis`.
  template <class Visit>
  void for_neighbours(Axis axis, Axis also, Visit visit);

  std::vector<Vertex> vertices_;
  /// The edges: a bit matrix for a small graph, and for a large one lists of neighbours, which may
  /// still have some that are gone. Only edges between hubs need a set, which is slower.
  std::vector<std::uint64_t> matrix_;
  std::size_t row_words_ = 0;
  std::vector<std::vector<Axis>> lists_;
  tsl::robin_set<std::uint64_t> hub_edges_;
  std::vector<Axis> clique_;
  std::vector<Axis> touched_;
  std::size_t steps_ = 0;
};

}  // namespace abduce::inference
