#include "inference/search/subproblem.hpp"

#include <algorithm>
#include <numeric>
#include <tuple>
#include <utility>

namespace abduce::inference::search {

/// Tables that lose no entry are read where the parent has them, so that the work goes with what
/// changes.
class Subproblem::Builder {
 public:
  Builder(Subproblem& result, const CostNetwork& from)
      : result_(result), from_(from), constant_(from.constant), notes_(from.axes()) {
    tables_.reserve(2 * from.scopes.size());
    links_.reserve(2 * from.scopes.items());
    scopes_.reserve(2 * from.scopes.items());
  }

  void run(std::span<const double> unary, double most_entries) {
    keep_live_states(unary);
    for (std::size_t t = 0; t < from_.scopes.size() && constant_ < kForbidden; ++t) slice(t);
    // The smallest tables first, which is the order of least degree.
    for (double limit = std::min(8.0, most_entries);; limit = std::min(4 * limit, most_entries)) {
      eliminate_up_to(limit);
      if (limit == most_entries) break;
    }
    if (constant_ < kForbidden) {
      merge_nested();
      emit();
    }
    result_.network.constant = constant_;
    result_.network.index();
    result_.work += 20 * from_.axes() + 40 * tables_.size() + 20 * from_.scopes.size() +
                    3 * costs_.size() + 2 * result_.network.sweep_work() + 2000;
  }

 private:
  static constexpr std::uint32_t kEnd = ~0U;
  static constexpr std::size_t kFreeRegrets = 1 << 19;

  struct Table {
    /// Null if the entries are in `costs_`, from `first`.
    const double* borrowed;
    std::size_t first;
    std::uint32_t size;
    std::uint32_t first_axis;
    std::uint32_t arity;
    /// One bit for each axis, modulo 64.
    std::uint64_t signature;
    bool gone = false;
  };
  struct Link {
    std::uint32_t table;
    std::uint32_t next;
  };
  struct Note {
    std::uint32_t first_link = kEnd;
    std::uint32_t degree = 0;
    std::uint32_t mark = 0;
    /// A limit below this is known not to let the axis be eliminated.
    float needs = 0;
    bool gone = false;
    bool queued = false;
    bool changed = false;
  };

  [[nodiscard]] Axes scope_of(const Table& table) const {
    return {scopes_.data() + table.first_axis, table.arity};
  }
  [[nodiscard]] const double* entries(const Table& table) const {
    return table.borrowed != nullptr ? table.borrowed : costs_.data() + table.first;
  }
  double* unary_of(Axis axis) { return unary_.data() + from_.first_state[axis]; }

  template <class Visit>
  void for_tables_of(Axis axis, Visit visit) {
    for (std::uint32_t* at = &notes_[axis].first_link; *at != kEnd;) {
      Link& link = links_[*at];
      if (tables_[link.table].gone) {
        *at = link.next;
        continue;
      }
      if (!visit(link.table)) return;
      at = &link.next;
    }
  }

  void keep_live_states(std::span<const double> unary) {
    unary_.resize(unary.size());
    sizes_.resize(from_.axes());
    result_.live_.reserve(from_.axes(), unary.size());
    for (Axis axis = 0; axis < from_.axes(); ++axis) {
      for (State state = 0; state < from_.sizes[axis]; ++state) {
        const double cost = unary[from_.first_state[axis] + state];
        if (cost == kForbidden) continue;
        result_.live_.push(state);
        unary_of(axis)[sizes_[axis]++] = cost;
      }
      result_.live_.close();
      if (sizes_[axis] > 1) continue;
      notes_[axis].gone = true;
      constant_ += sizes_[axis] == 1 ? *unary_of(axis) : kForbidden;
    }
  }

  void slice(std::size_t t) {
    const Axes scope = from_.scopes[t];
    const std::span<const double> table = from_.table(t);
    if (std::ranges::all_of(scope, [&](Axis axis) { return sizes_[axis] == from_.sizes[axis]; })) {
      return link(scope, table.data(), 0);
    }
    scope_.clear();
    positions_.assign(1, 0);
    std::uint32_t stride = 1;
    std::uint32_t start = 0;
    for (std::size_t i = scope.size(); i-- > 0; stride *= from_.sizes[scope[i]]) {
      const std::span<const State> live = result_.live_[scope[i]];
      start += live[0] * stride;
      if (live.size() == 1) continue;
      scope_.push_back(scope[i]);
      const std::size_t filled = positions_.size();
      positions_.resize(filled * live.size());
      for (std::size_t s = 1; s < live.size(); ++s) {
        const std::uint32_t step = (live[s] - live[0]) * stride;
        for (std::size_t j = 0; j < filled; ++j) positions_[s * filled + j] = positions_[j] + step;
      }
    }
    if (scope_.empty()) {
      constant_ += table[start];
      return;
    }
    std::ranges::reverse(scope_);
    fresh_.resize(positions_.size());
    for (std::size_t i = 0; i < fresh_.size(); ++i) fresh_[i] = table[start + positions_[i]];
    add_fresh();
  }

  /// If the axis adds the same to `fresh_` whatever the others are, moves that to its own costs.
  /// So an AND with a false input lets go of the rest.
  bool separate(Axis axis, std::size_t stride) {
    const std::size_t states = sizes_[axis];
    const double* model = nullptr;
    double model_least = 0;
    least_.clear();
    for (std::size_t block = 0; block < fresh_.size(); block += stride * states) {
      for (const double* row = &fresh_[block]; row < &fresh_[block] + stride; ++row) {
        double least = row[0];
        for (std::size_t s = 1; s < states; ++s) least = std::min(least, row[s * stride]);
        least_.push_back(least);
        if (least == kForbidden) continue;
        if (model == nullptr) std::tie(model, model_least) = std::pair(row, least);
        for (std::size_t s = 0; s < states; ++s) {
          const double a = row[s * stride] - least;
          const double b = model[s * stride] - model_least;
          if (a != b && !(std::abs(a - b) < 1e-13)) return false;
        }
      }
    }
    for (std::size_t s = 0; model != nullptr && s < states; ++s) {
      unary_of(axis)[s] += model[s * stride] - model_least;
    }
    fresh_.swap(least_);
    return true;
  }

  /// Adds the table `fresh_`, over `scope_`.
  void add_fresh() {
    std::size_t stride = 1;
    for (std::size_t i = scope_.size(); i-- > 0 && scope_.size() > 1;) {
      if (separate(scope_[i], stride)) {
        scope_.erase(scope_.begin() + static_cast<std::ptrdiff_t>(i));
      } else {
        stride *= sizes_[scope_[i]];
      }
    }
    if (scope_.empty()) {
      constant_ += fresh_[0];
    } else if (scope_.size() == 1) {
      for (std::size_t s = 0; s < fresh_.size(); ++s) unary_of(scope_[0])[s] += fresh_[s];
    } else {
      for (const Axis axis : scope_) notes_[axis].changed = true;
      link(scope_, nullptr, costs_.size());
      costs_.insert(costs_.end(), fresh_.begin(), fresh_.end());
    }
  }

  void link(Axes scope, const double* borrowed, std::size_t first) {
    Table table{borrowed,
                first,
                1,
                static_cast<std::uint32_t>(scopes_.size()),
                static_cast<std::uint32_t>(scope.size()),
                0};
    for (const Axis axis : scope) {
      Note& note = notes_[axis];
      scopes_.push_back(axis);
      table.size *= sizes_[axis];
      table.signature |= std::uint64_t{1} << (axis % 64);
      links_.push_back({static_cast<std::uint32_t>(tables_.size()), note.first_link});
      note.first_link = static_cast<std::uint32_t>(links_.size() - 1);
      ++note.degree;
    }
    tables_.push_back(table);
  }

  void unlink(Table& table) {
    table.gone = true;
    for (const Axis axis : scope_of(table)) --notes_[axis].degree;
  }

  /// Leaves the axis's neighbours in `scope_`, if it is cheap to eliminate.
  bool gather_neighbours(Axis axis, double limit) {
    double entries = sizes_[axis];
    double largest = 0;
    scope_.clear();
    notes_[axis].mark = ++mark_;
    // Few tables may be large, as those of a sum's last variables are; many may not.
    const bool few = notes_[axis].degree <= 4;
    for_tables_of(axis, [&](std::uint32_t t) {
      largest = std::max<double>(largest, tables_[t].size);
      for (const Axis other : scope_of(tables_[t])) {
        if (std::exchange(notes_[other].mark, mark_) == mark_) continue;
        scope_.push_back(other);
        entries *= sizes_[other];
      }
      return few || entries <= std::max(limit, largest);
    });
    notes_[axis].needs = static_cast<float>(entries);
    // Each elimination keeps a table, and these must not grow to many times the network itself.
    if (result_.regrets_.size() > 2 * from_.costs.size() + kFreeRegrets) largest = 0;
    return entries <= std::max(limit, largest) || scope_.empty();
  }

  void eliminate_up_to(double limit) {
    queue_.clear();
    for (Axis axis = 0; axis < from_.axes(); ++axis) {
      notes_[axis].queued = !notes_[axis].gone && notes_[axis].needs <= limit;
      if (notes_[axis].queued) queue_.push_back(axis);
    }
    for (std::size_t i = 0; i < queue_.size() && constant_ < kForbidden; ++i) {
      const Axis axis = queue_[i];
      notes_[axis].queued = false;
      if (!gather_neighbours(axis, limit)) continue;
      for (const Axis other : scope_) {
        if (!std::exchange(notes_[other].queued, true)) queue_.push_back(other);
      }
      eliminate(axis);
    }
    result_.work += 30 * queue_.size();
  }

  void eliminate(Axis axis) {
    const std::size_t states = sizes_[axis];
    scope_.push_back(axis);
    result_.eliminated_.add(scope_);
    const auto size = static_cast<std::size_t>(volume(scope_, sizes_));
    result_.regrets_.resize(result_.regrets_.size() + size);
    double* const joint = result_.regrets_.data() + result_.regrets_.size() - size;
    for (std::size_t row = 0; row < size; row += states) {
      std::copy_n(unary_of(axis), states, joint + row);
    }
    for_tables_of(axis, [&](std::uint32_t t) {
      const std::uint32_t* const at = aligned_entries(scope_, scope_of(tables_[t]), sizes_);
      const double* const table = entries(tables_[t]);
      for (std::size_t i = 0; i < size; ++i) joint[i] += table[at[i]];
      result_.work += 2 * size + 40;
      unlink(tables_[t]);
      return true;
    });
    fresh_.clear();
    for (double* row = joint; row < joint + size; row += states) {
      const double least = fresh_.emplace_back(*std::min_element(row, row + states));
      for (std::size_t s = 0; s < states && least < kForbidden; ++s) row[s] -= least;
    }
    result_.work += 3 * size;
    notes_[axis].gone = true;
    scope_.pop_back();
    add_fresh();
  }

  /// Adds each table into one that has all its axes, which tightens the bounds.
  void merge_nested() {
    const bool first_time = result_.parent->parent == nullptr;
    for (Table& table : tables_) {
      const Axes scope = scope_of(table);
      const auto changed = [&](Axis axis) { return notes_[axis].changed; };
      if (table.gone || !(first_time || std::ranges::all_of(scope, changed))) continue;
      const Axis rarest = std::ranges::min(scope, {}, [&](Axis a) { return notes_[a].degree; });
      result_.work += 3 * notes_[rarest].degree;
      for_tables_of(rarest, [&](std::uint32_t t) {
        Table& host = tables_[t];
        const auto held = [&](Axis axis) { return std::ranges::count(scope_of(host), axis) != 0; };
        if ((table.signature & ~host.signature) != 0 || &host == &table ||
            !std::ranges::all_of(scope, held)) {
          return true;
        }
        if (const double* const borrowed = std::exchange(host.borrowed, nullptr)) {
          host.first = costs_.size();
          costs_.insert(costs_.end(), borrowed, borrowed + host.size);
        }
        const std::uint32_t* const at = aligned_entries(scope_of(host), scope, sizes_);
        const double* const guest = entries(table);
        for (std::size_t i = 0; i < host.size; ++i) costs_[host.first + i] += guest[at[i]];
        unlink(table);
        return false;
      });
    }
  }

  void emit() {
    CostNetwork& to = result_.network;
    const Subproblem& above = *result_.parent;
    for (Axis axis = 0; axis < from_.axes(); ++axis) {
      if (notes_[axis].gone) continue;
      notes_[axis].mark = to.axes();
      to.add_axis(sizes_[axis]);
      std::copy_n(unary_of(axis), sizes_[axis], to.unary_of(notes_[axis].mark).begin());
      result_.kept_.push_back(axis);
      result_.whole_axes.push_back(above.whole_axes[axis]);
      for (const State state : result_.live_[axis]) {
        result_.whole_states.push_back(above.whole_states[from_.first_state[axis] + state]);
      }
    }
    std::size_t total = 0;
    for (const Table& table : tables_) total += table.gone ? 0 : table.size;
    to.costs.reserve(total);
    for (const Table& table : tables_) {
      if (table.gone) continue;
      for (const Axis axis : scope_of(table)) to.scopes.push(notes_[axis].mark);
      to.scopes.close();
      to.costs.insert(to.costs.end(), entries(table), entries(table) + table.size);
      to.first_cost.push_back(to.costs.size());
    }
  }

  Subproblem& result_;
  const CostNetwork& from_;
  double constant_;
  std::vector<Note> notes_;
  std::vector<std::uint32_t> sizes_;
  std::vector<double> unary_;
  std::vector<Table> tables_;
  std::vector<Link> links_;
  std::vector<Axis> scopes_;
  std::vector<double> costs_;
  std::uint32_t mark_ = 0;
  std::vector<Axis> queue_;
  std::vector<Axis> scope_;
  std::vector<std::uint32_t> positions_;
  std::vector<double> fresh_;
  std::vector<double> least_;
};

Subproblem::Subproblem(CostNetwork whole)
    : network(std::move(whole)),
      whole_axes(network.axes()),
      whole_states(network.unary.size()),
      bytes(network.bytes()) {
  std::iota(whole_axes.begin(), whole_axes.end(), 0);
  std::iota(whole_states.begin(), whole_states.end(), 0);
}

Subproblem::Subproblem(std::shared_ptr<const Subproblem> from, std::span<const double> unary,
                       double most_entries)
    : parent(std::move(from)) {
  Builder(*this, parent->network).run(unary, most_entries);
  bytes = parent->bytes + network.bytes() +
          static_cast<double>(sizeof(double) * (regrets_.capacity() + unary.size()));
}

}  // namespace abduce::inference::search
