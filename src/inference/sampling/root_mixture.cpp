#include "inference/sampling/root_mixture.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>
#include <tuple>
#include <utility>

namespace abduce::inference {
namespace {

/// A guess that is too sure makes a few draws weigh far too much. So each draw departs from any
/// component in about this many roots at random, and this share of the draws is dealt out evenly.
constexpr double kStrayRoots = 0.4;
constexpr double kEvenShare = 0.25;
/// A term this far below the greatest, in logarithms, adds less than a millionth of a millionth.
constexpr double kLeastLogShare = -28;

template <std::size_t N>
void add_to(std::array<double, N>& sums, const std::array<double, N>& terms) {
  const std::array<double, N> copy = terms;  // which cannot overlap, so that the loop vectorises
  for (std::size_t i = 0; i < N; ++i) sums[i] += copy[i];
}

/// Turns logarithms into their exponentials' shares of the greatest. Returns that and their sum.
std::pair<double, double> exponentiate(std::span<double> logs) {
  const double top = std::ranges::max(logs);
  double sum = 0;
  for (double& each : logs) {
    sum += each = std::exp(static_cast<float>(std::max(each - top, kLeastLogShare)));
  }
  return {top, sum};
}

}  // namespace

RootMixture::RootMixture(const Conditioned& model, std::span<const std::vector<double>> marginals)
    : model_(&model), components_(1) {
  // The marginals are all zero if no draw had any weight, and the usual state must be possible.
  constexpr double kTieBreak = 1e-9;
  for (Node node = 0; node < model.core; ++node) {
    if (!model.is_root(node)) continue;
    const std::vector<double>& prior = model.families[node].table.values;
    std::vector<double> guess = marginals[node];
    for (State s = 0; s < guess.size(); ++s) guess[s] += prior[s] * kTieBreak;
    const auto usual = static_cast<State>(std::ranges::max_element(guess) - guess.begin());
    root_of_.insert(root_of_.end(), prior.size(), roots_.size());
    roots_.push_back({node, usual, static_cast<std::uint32_t>(priors_.size())});
    priors_.insert(priors_.end(), prior.begin(), prior.end());
    components_[0].chances.insert(components_[0].chances.end(), guess.begin(), guess.end());
  }
  prepare();
}

double RootMixture::chance(std::size_t component, std::size_t entry) const {
  const double doubt = kStrayRoots / static_cast<double>(roots_.size() + 2);
  return priors_[entry] > 0 ? components_[component].chances[entry] + doubt : 0;
}

void RootMixture::prepare() {
  const std::size_t count = components_.size();
  double mass = 0;
  for (const Component& component : components_) mass += component.mass;
  ends_.clear();
  log_departures_.assign(priors_.size(), {});
  hazards_.assign(roots_.size(), {});
  run_hazards_.assign(roots_.size(), 0);
  double dealt = 0;
  for (std::size_t k = 0; k < count; ++k) {
    dealt +=
        (1 - kEvenShare) * components_[k].mass / mass + kEvenShare / static_cast<double>(count);
    const std::size_t start = k == 0 ? 0 : ends_.back();
    const auto draws = static_cast<double>(ends_.emplace_back(std::lround(dealt * kDraws)) - start);
    log_usual_[k] = std::log(draws / kDraws);
    for (std::size_t r = 0; r < roots_.size(); ++r) {
      const auto [node, usual, first] = roots_[r];
      double sum = 0;
      for (State s = 0; s < model_->sizes[node]; ++s) sum += chance(k, first + s);
      const auto log_lift = [&](std::size_t entry) {
        return std::log(chance(k, entry) / sum) - std::log(priors_[entry]);
      };
      hazards_[r][k] = std::log(sum / chance(k, first + usual));
      run_hazards_[r] += draws * hazards_[r][k];
      const double usual_lift = log_lift(first + usual);
      log_usual_[k] += usual_lift;
      for (State s = 0; s < model_->sizes[node]; ++s) {
        if (s != usual && priors_[first + s] > 0)
          log_departures_[first + s][k] = log_lift(first + s) - usual_lift;
      }
    }
  }
}

State RootMixture::unusual_state(const Root& root, std::size_t component, Uniform& uniform) const {
  const State states = model_->sizes[root.node];
  if (states == 2) return 1 - root.usual;
  const auto own = [&](State s) { return s == root.usual ? 0 : chance(component, root.first + s); };
  double share = 0;
  for (State s = 0; s < states; ++s) share += own(s);
  share *= uniform();
  State picked = 0;
  for (State s = 0; s < states && share >= 0; share -= own(s++)) {
    if (own(s) > 0) picked = s;
  }
  return picked;
}

double RootMixture::draw(Uniform& uniform, Draws& draws) const {
  PerDraw<PerComponent> logs;
  logs.fill(log_usual_);
  // Departures are rare, so it skips from one to the next: the hazard between two is exponential.
  const auto exponential = [&] { return -std::log(1 - uniform()); };
  double wait = exponential();
  std::size_t departures = 0;
  for (std::size_t r = 0; r < roots_.size(); ++r) {
    const Root& root = roots_[r];
    draws.fill(root.node, root.usual);
    if (wait >= run_hazards_[r]) {
      wait -= run_hazards_[r];
      continue;
    }
    for (std::size_t k = 0, at = 0; k < ends_.size();) {
      const double hazard = hazards_[r][k];
      if (const double rest = hazard * static_cast<double>(ends_[k] - at); wait >= rest) {
        wait -= rest;
        at = ends_[k++];
        continue;
      }
      at = std::min(at + static_cast<std::size_t>(wait / hazard), ends_[k] - 1);
      const State state = unusual_state(root, k, uniform);
      add_to(logs[at], log_departures_[root.first + state]);
      draws.depart(root.node, at++, state);
      ++departures;
      wait = exponential();
    }
  }
  PerDraw<double> tops;
  for (std::size_t i = 0; i < kDraws; ++i) {
    std::tie(tops[i], draws.weights[i]) = exponentiate(std::span(logs[i]).first(ends_.size()));
  }
  const double least = std::ranges::min(tops);
  for (std::size_t i = 0; i < kDraws; ++i) {
    draws.weights[i] = std::exp(least - tops[i]) / draws.weights[i];
  }
  draws.scale *= Weight::from_log(-least);
  return static_cast<double>(12 * roots_.size() + 40 * departures +
                             kDraws * (20 + 6 * ends_.size()));
}

RootMixture::Sample RootMixture::collect(const Proposal& sampler, Uniform& uniform, double work,
                                         const Budget& budget) const {
  constexpr std::size_t kMostDepartures = 1 << 19;
  constexpr double kKeptAbove = 2;  // times the mean weight
  Sample sample;
  Draws draws(model_->sizes.size());
  std::vector<Weight> weights;
  Weight total;
  PerDraw<std::vector<std::uint32_t>> departures;
  for (double count = kDraws; work > 0 && sample.departures.items() < kMostDepartures;
       count += kDraws) {
    budget.check("sampling");
    draws.clear();
    work -= sampler.draw(uniform, draws, budget);
    total += draws.scale * sum_of(draws.weights);
    if (total.is_zero()) continue;
    for (std::vector<std::uint32_t>& each : departures) each.clear();
    for (const auto [node, usual, first] : roots_) {
      double unused = 0;
      for (const std::uint8_t i : draws.exceptions(node, unused).draws())
        departures[i].push_back(first + draws.states[node][i]);
    }
    for (std::size_t i = 0; i < kDraws; ++i) {
      const Weight weight = draws.scale * draws.weights[i];
      // Light draws teach little, so only some are kept, to stand for the rest (Liu et al. 1998).
      const double keep = std::min(1.0, std::sqrt((weight / total).value() * count / kKeptAbove));
      if (uniform() >= keep) continue;
      weights.push_back(weight);
      sample.counts.push_back(1 / keep);
      sample.departures.add(departures[i]);
      work -= static_cast<double>(200 + 20 * departures[i].size());
    }
  }
  for (const Weight weight : weights) sample.weights.push_back((weight / total).value());
  return sample;
}

RootMixture::PerComponent RootMixture::responsibilities(
    std::span<const std::uint32_t> departures) const {
  PerComponent shares = log_usual_;
  for (const std::uint32_t entry : departures) add_to(shares, log_departures_[entry]);
  const double sum = exponentiate(std::span(shares).first(ends_.size())).second;
  for (double& share : shares) share /= sum;
  return shares;
}

void RootMixture::refit(const Sample& sample) {
  PerComponent true_masses{}, masses{}, squares{}, worths{};
  std::vector<PerComponent> counts(priors_.size());
  for (std::size_t i = 0; i < sample.weights.size(); ++i) {
    PerComponent shares = responsibilities(sample.departures[i]);
    const double weight = sample.weights[i] * sample.counts[i];
    // Fitted to the weights' roots, a component stays broader than the draws that it has seen.
    const double softened = std::sqrt(sample.weights[i]) * sample.counts[i];
    for (std::size_t k = 0; k < components_.size(); ++k) {
      worths[k] += weight * sample.weights[i] * shares[k] / (1 - shares[k] + 1e-6);
      true_masses[k] += weight * shares[k];
      masses[k] += shares[k] *= softened;
      squares[k] += shares[k] * shares[k];
    }
    for (const std::uint32_t entry : sample.departures[i]) add_to(counts[entry], shares);
  }
  components_[0].mass = true_masses[0];
  for (std::size_t k = 1; k < components_.size(); ++k) {
    Component& component = components_[k];
    component.mass = true_masses[k];
    component.worth = worths[k];
    if (squares[k] == 0) continue;
    // Where a few draws have all of a component's weight, it moves only some way towards them.
    constexpr double kInertia = 10;
    const double effective = masses[k] * masses[k] / squares[k];
    const double step = effective / (effective + kInertia);
    for (const auto [node, usual, first] : roots_) {
      double rest = 1;
      for (State s = 0; s < model_->sizes[node]; ++s) rest -= counts[first + s][k] / masses[k];
      for (State s = 0; s < model_->sizes[node]; ++s) {
        const double found = s == usual ? std::max(rest, 0.0) : counts[first + s][k] / masses[k];
        component.chances[first + s] = std::lerp(component.chances[first + s], found, step);
      }
    }
  }
}

void RootMixture::add_components(const Sample& sample) {
  constexpr std::size_t kAtOnce = 4;
  constexpr double kFirstMass = 0.03;
  // A rival diagnosis does without a cause that the others need. So a new component is nearly sure
  // of the causes that its draw lacks, and only leans to those that stood in for them.
  constexpr double kSure = 0.95;
  constexpr double kLeaning = 0.2;
  std::ranges::stable_sort(components_.begin() + 1, components_.end(), std::greater{},
                           &Component::worth);
  components_.resize(std::min(components_.size(), kMostComponents - kAtOnce));
  std::vector<std::size_t> order(sample.weights.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater{}, [&](std::size_t i) { return sample.weights[i]; });
  for (const std::size_t i : std::span(order).first(std::min(kAtOnce, order.size()))) {
    Component made{components_[0].chances, sample.weights[i] + kFirstMass};
    std::vector<std::uint32_t> entries;
    entries.reserve(roots_.size());
    for (const Root& root : roots_) entries.push_back(root.first + root.usual);
    for (const std::uint32_t entry : sample.departures[i]) entries[root_of_[entry]] = entry;
    for (std::size_t r = 0; r < roots_.size(); ++r) {
      const auto [node, usual, first] = roots_[r];
      if (entries[r] == first + usual) continue;
      const double pull = priors_[entries[r]] > priors_[first + usual] ? kSure : kLeaning;
      for (std::uint32_t entry = first; entry < first + model_->sizes[node]; ++entry)
        made.chances[entry] = std::lerp(made.chances[entry], entry == entries[r] ? 1 : 0, pull);
    }
    components_.push_back(std::move(made));
  }
}

void RootMixture::learn(const Proposal& sampler, Uniform& uniform, double work, bool explore,
                        const Budget& budget) {
  const Sample sample = collect(sampler, uniform, work, budget);
  if (sample.weights.empty()) return;
  refit(sample);
  if (explore) add_components(sample);
  prepare();
}

}  // namespace abduce::inference
