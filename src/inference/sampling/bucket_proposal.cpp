#include "inference/sampling/bucket_proposal.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <numeric>
#include <ranges>
#include <utility>
#include <vector>

#include "inference/evaluation.hpp"
#include "inference/mini_bucket.hpp"
#include "inference/sampling/forward.hpp"
#include "inference/vectors.hpp"

namespace abduce::inference {
namespace {

/// What each entry of a message costs to make, mostly in fresh memory.
constexpr double kWorkPerMessageEntry = 14;
/// An entry that is not zero is kept above this share of its table's greatest, so that no product
/// of two underflows. The weights make up for it.
constexpr double kLeastEntry = 1e-140;

struct Potential {
  /// Ascending, so the axis that is eliminated next varies slowest.
  std::vector<Axis> axes;
  std::vector<double> values;
};

/// The buckets, split so that no product is larger than a bound.
struct Partition {
  /// Its members, and its message, are positions in `potentials`.
  struct Part : MiniBucket {
    std::size_t message = 0;
  };

  Partition(const Circuit& circuit, double bound) : buckets(circuit.sizes().size()) {
    const Sizes sizes = circuit.sizes();
    held.resize(sizes.size());
    const auto place = [&](Axes axes) {
      if (!axes.empty()) held[axes[0]].push_back(potentials.size());
      potentials.push_back({{axes.begin(), axes.end()}});
    };
    for (NodeId node = 1; node < circuit.size(); ++node) place(circuit.axes(node));
    std::vector<Axes> tables;
    for (Axis axis = 0; axis < sizes.size(); ++axis) {
      tables.clear();
      for (const std::size_t member : held[axis]) tables.emplace_back(potentials[member].axes);
      for (MiniBucket& mini : split_bucket(tables, sizes, bound)) {
        for (std::size_t& member : mini.members) member = held[axis][member];
        buckets[axis].push_back({std::move(mini)});
      }
      split = split || buckets[axis].size() > 1;
      for (Part& mini : buckets[axis]) {
        mini.message = potentials.size();
        place(Axes(mini.axes).subspan(1));
        entries += volume(mini.axes, sizes) / sizes[axis];
        largest = std::max(largest, volume(mini.axes, sizes) * buckets[axis].size());
      }
    }
  }

  /// The problem's tables, and then the messages.
  std::vector<Potential> potentials;
  /// By axis.
  std::vector<std::vector<std::size_t>> held;
  std::vector<std::vector<Part>> buckets;
  double entries = 0;
  double largest = 0;
  bool split = false;
};

class BucketProposal : public Proposal {
 public:
  BucketProposal(const Conditioned& model, const Problem& problem, Circuit circuit,
                 Partition partition, const Budget& budget)
      : model_(model),
        problem_(problem),
        circuit_(std::move(circuit)),
        sizes_(circuit_.sizes()),
        parts_(std::move(partition)),
        scale_(problem.constant / kDraws),
        reweighs_(sizes_.size()) {
    for (std::size_t table = 0; table < problem.values.size(); ++table) {
      Potential& own = parts_.potentials[table];
      own.values.resize(static_cast<std::size_t>(volume(own.axes, sizes_)));
      load_table(problem, circuit_, table, {}, own.values.data());
    }
    for (Axis axis = 0; axis < sizes_.size(); ++axis) {
      budget.check("preparing to sample");
      if (!parts_.buckets[axis].empty()) eliminate(axis);
    }
    products_.clear();
  }

  double draw(Uniform& uniform, Draws& draws, const Budget& budget) const override {
    std::vector<DrawnStates> states(sizes_.size());
    std::vector<PerDraw<double>> chances;
    draws.weights.fill(1);
    draws.scale = scale_;
    double work = 0;
    for (auto axis = static_cast<Axis>(sizes_.size()); axis-- > 0;) {
      if (sizes_[axis] == 1) continue;
      if (axis % 4096 == 4095) budget.check("sampling");
      chances.assign(sizes_[axis], kOnes);
      PerDraw<double> sums = kOnes;
      work += weigh_states(axis, states, chances, sums);
      pick_states(chances, uniform, states[axis], sums);
      work += 2 + 1.5 * sizes_[axis];
      if (!reweighs_[axis]) continue;
      for (const Partition::Part& mini : parts_.buckets[axis]) {
        const Potential& message = parts_.potentials[mini.message];
        const PerDraw<std::uint32_t> at = positions_in(message.axes, sizes_, states);
        for (std::size_t i = 0; i < kDraws; ++i) {
          sums[i] = sums[i] > 0 ? sums[i] / message.values[at[i]] : 0;
        }
        work += look_up_work(message);
      }
      for (std::size_t i = 0; i < kDraws; ++i) {
        if (draws.weights[i] > 0) draws.weights[i] *= sums[i];
      }
      if (!draws.rescale()) return work * kDraws;
      work += resample_if_uneven(uniform, draws.weights, std::span(states).subspan(axis));
    }
    for (Node node = 0; node < model_.core; ++node) {
      const Axis axis = problem_.axis_of[model_.families[node].child];
      const std::span<const State> names = problem_.states[axis];
      const DrawnStates& drawn = states[circuit_.rank(axis)];
      for (std::size_t i = 0; i < kDraws; ++i) {
        draws.states[node][i] = static_cast<std::uint16_t>(names[drawn[i]]);
      }
    }
    return (work + 0.5 * model_.core + 5) * kDraws;
  }

  [[nodiscard]] bool exact() const override { return !parts_.split; }

 private:
  static double look_up_work(const Potential& potential) {
    constexpr std::size_t kCached = 1 << 13;
    return 0.15 * static_cast<double>(potential.axes.size()) +
           (potential.values.size() > kCached ? 8 : 1.5);
  }

  /// Scales a table's greatest entry to 1, and returns what it was.
  double normalise(Axis axis, std::vector<double>& values) {
    const double most = greatest(values);
    bool raised = most == 0;
    const double inverse = 1 / std::max(most, 1e-300);
    for (double& value : values) {
      const bool low = value > 0 && value * inverse < kLeastEntry;
      value = low ? kLeastEntry : value * inverse;
      raised |= low;
    }
    if (raised) reweighs_[axis] = true;
    return 1 / inverse;
  }

  /// Returns the factor by which the product was scaled down.
  Weight multiply(Axis axis, const Partition::Part& mini, Potential& product) {
    Weight scale = 1;
    Potential own;
    product = {{}, std::move(product.values)};
    product.values.assign(1, 1);
    for (const auto member : std::views::reverse(mini.members)) {
      const Potential* next = &parts_.potentials[member];
      if (member < problem_.values.size()) {
        scale *= normalise(axis, (own = *next).values);
        next = &own;
      }
      spare_.axes.clear();
      std::ranges::set_union(product.axes, next->axes, std::back_inserter(spare_.axes));
      spare_.values.resize(static_cast<std::size_t>(volume(spare_.axes, sizes_)));
      contract<Semiring::sum_product, double>({product.axes, product.values.data()},
                                              {next->axes, next->values.data()},
                                              {spare_.axes, spare_.values.data()}, sizes_, 1);
      std::swap(product, spare_);
      scale *= normalise(axis, product.values);
    }
    return scale;
  }

  void eliminate(Axis axis) {
    const std::vector<Partition::Part>& minis = parts_.buckets[axis];
    const std::size_t states = sizes_[axis];
    if (products_.size() < minis.size()) products_.resize(minis.size());
    Weight scale = 1;
    for (std::size_t i = 0; i < minis.size(); ++i) scale *= multiply(axis, minis[i], products_[i]);
    // The parts of a split bucket take the root of a sum of squares (Hölder's inequality for two).
    // Their plain marginals are as good on average, but too sure of themselves in hard models.
    // Moment matching: each part sums with the weights that make its belief in the axis the mean.
    const auto parts = static_cast<double>(minis.size());
    std::vector<double> logs(minis.size() * states);
    std::vector<double> mean(states);
    for (std::size_t i = 0; minis.size() > 1 && i < minis.size(); ++i) {
      std::vector<double>& values = products_[i].values;
      for (double& value : values) {
        value = value > 0 ? std::max(value * value, 1e-280) : 0;
      }
      for (std::size_t state = 0, size = values.size() / states; state < states; ++state) {
        const auto slice = std::span(values).subspan(state * size, size);
        logs[i * states + state] = std::log(std::reduce(slice.begin(), slice.end()));
        mean[state] += logs[i * states + state] / parts;
      }
    }
    for (std::size_t i = 0; i < minis.size(); ++i) {
      std::vector<double>& message = parts_.potentials[minis[i].message].values;
      message.resize(products_[i].values.size() / states);
      std::vector<double> shifts(states, -1e300);
      for (std::size_t state = 0; state < states; ++state) {
        if (!std::isinf(mean[state])) shifts[state] = mean[state] - logs[i * states + state];
      }
      const double top = std::ranges::max(shifts);
      for (std::size_t state = 0; state < states; ++state) {
        if (std::isinf(mean[state])) continue;
        blend(1, message.data(), std::exp(std::max(shifts[state] - top, -60.0)),
              &products_[i].values[state * message.size()], message);
      }
      if (minis.size() > 1) {
        for (double& value : message) value = std::sqrt(value);
      }
      scale *= normalise(axis, message);
    }
    if (minis.size() > 1) reweighs_[axis] = true;
    if (!reweighs_[axis]) scale_ *= scale;
    for (const Partition::Part& mini : minis) {
      if (mini.axes.size() == 1) scale_ *= parts_.potentials[mini.message].values[0];
    }
  }

  /// Sets each state's weight in each draw, apart from a factor that goes into `scales`.
  double weigh_states(Axis axis, std::span<const DrawnStates> states,
                      std::vector<PerDraw<double>>& chances, PerDraw<double>& scales) const {
    double work = 0;
    std::size_t factors = 0;
    for (const std::size_t member : parts_.held[axis]) {
      const Potential& own = parts_.potentials[member];
      const PerDraw<std::uint32_t> at = positions_in(Axes(own.axes).subspan(1), sizes_, states);
      const double* values = own.values.data();
      for (PerDraw<double>& chance : chances) {
        for (std::size_t i = 0; i < kDraws; ++i) chance[i] *= values[at[i]];
        values += own.values.size() / chances.size();
      }
      work += look_up_work(own);
      if (++factors % 4 != 0) continue;
      for (std::size_t i = 0; i < kDraws; ++i) {  // Many small factors would underflow.
        double sum = 0;
        for (const PerDraw<double>& chance : chances) sum += chance[i];
        if (sum > 1e-30 || sum == 0) continue;
        for (PerDraw<double>& chance : chances) chance[i] /= sum;
        scales[i] *= sum;
      }
    }
    return work;
  }

  /// Multiplies `sums` by each draw's sum over the states.
  static void pick_states(const std::vector<PerDraw<double>>& chances, Uniform& uniform,
                          DrawnStates& drawn, PerDraw<double>& sums) {
    PerDraw<double> left{};
    for (const PerDraw<double>& chance : chances) blend(1, left.data(), 1, chance.data(), left);
    Uniform local = uniform;
    for (std::size_t i = 0; i < kDraws; ++i) {
      sums[i] *= left[i];
      left[i] *= local();
    }
    uniform = local;
    for (std::size_t state = 0; state + 1 < chances.size(); ++state) {
      for (std::size_t i = 0; i < kDraws; ++i) {
        left[i] -= chances[state][i];
        drawn[i] += left[i] >= 0 ? 1 : 0;
      }
    }
  }

  /// Systematic resampling, which keeps the sum of the weights. Returns the work for each draw.
  static double resample_if_uneven(Uniform& uniform, PerDraw<double>& weights,
                                   std::span<DrawnStates> states) {
    const double total = sum_of(weights);
    if (total * total > 0.5 * kDraws * dot(weights, weights.data())) return 2;
    PerDraw<std::uint8_t> sources;
    const double step = total / kDraws;
    double left = step * uniform();
    std::size_t last = kDraws - 1;
    while (weights[last] == 0) --last;
    for (std::size_t i = 0, source = 0; i < kDraws; ++i, left += step) {
      while (source < last && left >= weights[source]) left -= weights[source++];
      sources[i] = static_cast<std::uint8_t>(source);
    }
    weights.fill(step);
    for (DrawnStates& drawn : states) {
      const DrawnStates old = drawn;
      for (std::size_t i = 0; i < kDraws; ++i) drawn[i] = old[sources[i]];
    }
    return 0.5 * static_cast<double>(states.size());
  }

  const Conditioned& model_;
  const Problem& problem_;
  Circuit circuit_;
  Sizes sizes_;
  Partition parts_;
  /// The weight that every draw gets from the buckets that do not reweigh.
  Weight scale_;
  std::vector<bool> reweighs_;
  std::vector<Potential> products_;
  Potential spare_;
};

std::vector<Scope> core_scopes(const Conditioned& model) {
  std::vector<Scope> scopes;
  scopes.reserve(model.core);
  for (Node node = 0; node < model.core; ++node) scopes.push_back({model.families[node].child});
  return scopes;
}

}  // namespace

BucketProposals::BucketProposals(const Network& network, const Evidence& evidence,
                                 const Conditioned& model)
    : model_(model), problem_(reduce_network(network, evidence, core_scopes(model))) {}

std::unique_ptr<Proposal> BucketProposals::make(double work, const Budget& budget) {
  // An order is worth a search in proportion to the work on the messages, not to the exact sum's.
  const Order order = find_order(problem_.shape, {.most_steps = work / 16}, budget);
  Circuit circuit(problem_.shape, order);
  Partition best(circuit, 4);
  const double most = work / kWorkPerMessageEntry;
  const auto affordable = [&](const Partition& partition) {
    // The last proposal may be as large, and is kept until this one has beaten it.
    return partition.entries <= most &&
           budget.fits(2.2 * sizeof(double) * (partition.entries + 2 * partition.largest));
  };
  // Bisects on the bound's logarithm.
  for (double low = 2, high = std::min(std::log2(most), 30.0); high - low > 0.7 && best.split;) {
    budget.check("preparing to sample");
    const double middle = (low + high) / 2;
    Partition next(circuit, std::exp2(middle));
    if (affordable(next)) {
      best = std::move(next);
      low = middle;
    } else {
      high = middle;
    }
  }
  if (std::exchange(last_entries_, best.entries) == best.entries) return nullptr;
  return std::make_unique<BucketProposal>(model_, problem_, std::move(circuit), std::move(best),
                                          budget);
}

}  // namespace abduce::inference
