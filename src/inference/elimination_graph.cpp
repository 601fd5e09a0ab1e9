#include "inference/elimination_graph.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

namespace abduce::inference {
namespace {

constexpr std::size_t kLargestMatrix = 1024;
constexpr std::size_t kLongestScan = 32;

/// Distinct for each pair, and mixed, since the set indexes by the low bits.
std::uint64_t edge_key(Axis a, Axis b) {
  const std::uint64_t key =
      (std::uint64_t{std::min(a, b)} << 32U | std::max(a, b)) * 0x9E3779B97F4A7C15U;
  return key ^ (key >> 32U);
}

}  // namespace

EliminationGraph::EliminationGraph(Sizes sizes) : vertices_(sizes.size()) {
  for (std::size_t i = 0; i < sizes.size(); ++i) {
    Vertex& vertex = vertices_[i];
    vertex.size = sizes[i];
    vertex.log_volume = vertex.log_size = std::log2(static_cast<float>(sizes[i]));
  }
  touched_.reserve(sizes.size());
  if (sizes.size() <= kLargestMatrix) {
    row_words_ = (sizes.size() + 63) / 64;
    matrix_.resize(row_words_ * sizes.size());
    return;
  }
  lists_.resize(sizes.size());
  for (std::vector<Axis>& list : lists_) list.reserve(8);
}

bool EliminationGraph::adjacent(Axis a, Axis b) const {
  if (row_words_ != 0) return (matrix_[a * row_words_ + b / 64] >> (b % 64) & 1U) != 0;
  if (vertices_[a].hub) std::swap(a, b);
  if (vertices_[a].hub) return hub_edges_.count(edge_key(a, b)) > 0;
  return std::ranges::find(lists_[a], b) != lists_[a].end();
}

void EliminationGraph::record_edge(Axis from, Axis to) {
  if (row_words_ != 0) {
    matrix_[from * row_words_ + to / 64] |= std::uint64_t{1} << (to % 64);
    return;
  }
  Vertex& vertex = vertices_[from];
  lists_[from].push_back(to);
  if (!vertex.hub && lists_[from].size() <= kLongestScan) return;
  for (const Axis other : std::exchange(vertex.hub, true) ? Axes(&to, 1) : lists_[from]) {
    if (vertices_[other].hub) hub_edges_.insert(edge_key(from, other));
  }
}

void EliminationGraph::touch(Axis axis) {
  if (!std::exchange(vertices_[axis].touched, true)) touched_.push_back(axis);
}

template <class Visit>
void EliminationGraph::for_neighbours(Axis axis, Axis also, Visit visit) {
  if (const std::size_t words = row_words_; words != 0) {
    const std::uint64_t* const own = &matrix_[axis * words];
    const std::uint64_t* const theirs = &matrix_[also * words];
    for (std::size_t word = 0; word < words; ++word) {
      for (std::uint64_t bits = own[word] & theirs[word]; bits != 0; bits &= bits - 1)
        visit(static_cast<Axis>(64 * word + std::countr_zero(bits)));
    }
    return;
  }
  std::vector<Axis>& list = lists_[axis];
  if (std::ssize(list) != vertices_[axis].degree) {
    std::erase_if(list, [&](Axis other) { return vertices_[other].gone; });
  }
  for (const Axis other : list) {
    if (also == axis || adjacent(also, other)) visit(other);
  }
}

void EliminationGraph::add_edge(Axis a, Axis b) {
  if (vertices_[a].degree > vertices_[b].degree) std::swap(a, b);
  const std::int64_t weight = vertices_[a].size * vertices_[b].size;
  std::int64_t shared = 0;
  std::int64_t shared_sizes = 0;
  for_neighbours(a, b, [&](Axis other) {
    Vertex& common = vertices_[other];
    --common.fill;
    common.weighted_fill -= weight;
    ++shared;
    shared_sizes += common.size;
    touch(other);
  });
  steps_ += vertices_[a].degree + 8;
  for (const auto& [from, to] : {std::pair{a, b}, std::pair{b, a}}) {
    Vertex& vertex = vertices_[from];
    const Vertex& added = vertices_[to];
    vertex.fill += vertex.degree - shared;
    vertex.weighted_fill += added.size * (vertex.neighbour_sizes - shared_sizes);
    ++vertex.degree;
    vertex.neighbour_sizes += added.size;
    vertex.log_volume += added.log_size;
    touch(from);
    record_edge(from, to);
  }
}

void EliminationGraph::connect(Axes axes) {
  for (std::size_t i = 0; i < axes.size(); ++i) {
    for (std::size_t j = 0; j < i; ++j) {
      if (!adjacent(axes[i], axes[j])) add_edge(axes[i], axes[j]);
    }
  }
  steps_ += axes.size() * axes.size() / 4;
}

double EliminationGraph::eliminate(Axis axis) {
  clique_.clear();
  for_neighbours(axis, axis, [&](Axis other) { clique_.push_back(other); });
  Vertex& going = vertices_[axis];
  if (going.fill != 0) connect(clique_);
  going.gone = true;
  auto entries = static_cast<double>(going.size);
  for (const Axis other : clique_) {
    if (row_words_ != 0) matrix_[other * row_words_ + axis / 64] ^= std::uint64_t{1} << (axis % 64);
    // Its neighbours are a clique now, so the edges that it lacked lead outside that clique.
    Vertex& vertex = vertices_[other];
    vertex.fill -= vertex.degree - going.degree;
    vertex.weighted_fill -= going.size * ((vertex.neighbour_sizes - going.size) -
                                          (going.neighbour_sizes - vertex.size));
    --vertex.degree;
    vertex.neighbour_sizes -= going.size;
    vertex.log_volume -= going.log_size;
    entries *= static_cast<double>(vertex.size);
    touch(other);
  }
  steps_ += 12 * clique_.size() + 30;
  return entries;
}

EliminationGraph EliminationGraph::remainder(Axes kept) {
  std::vector<std::uint32_t> sizes;
  std::vector<Axis> renamed(size());
  for (const Axis axis : kept) {
    renamed[axis] = static_cast<Axis>(sizes.size());
    sizes.push_back(static_cast<std::uint32_t>(vertices_[axis].size));
  }
  EliminationGraph graph(sizes);
  for (const Axis axis : kept) {
    for_neighbours(axis, axis, [&](Axis other) {
      if (other < axis) graph.add_edge(renamed[axis], renamed[other]);
    });
  }
  return graph;
}

}  // namespace abduce::inference
