#include "inference/noisy_or/subset_pass.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "inference/vectors.hpp"

namespace abduce::inference {

SubsetPass::SubsetPass(std::vector<SharedCause> causes, const Lists<std::uint32_t>& findings_of,
                       std::vector<double> leaks, const CauseOrder& order, Use use,
                       const Budget& budget)
    : causes_(std::move(causes)),
      leaks_(std::move(leaks)),
      step_of_cause_(causes_.size()),
      step_of_leak_(leaks_.size()),
      posteriors_(causes_.size()),
      caused_(leaks_.size()),
      uncaused_(leaks_.size()) {
  lay_out(findings_of, order);
  std::vector<double> spare;
  forward_.resize(steps_.size() + 1);
  forward_[0] = {1};
  for (std::size_t i = 0; i < steps_.size(); ++i) {
    budget.check("computing probabilities");
    std::vector<double>& to = forward_[i + 1];
    advance(steps_[i], numbers(steps_[i]), forward_[i], to, spare);
    if (use == Use::total) forward_[i] = std::vector<double>();
    if (steps_[i].kind != Step::Kind::close) continue;
    const double most = greatest(to);
    if (most == 0) {
      total_ = 0;
      return;
    }
    steps_[i].scale = std::ldexp(1, -std::max(std::ilogb(most), -1000));
    for (double& entry : to) entry *= steps_[i].scale;
    total_ = total_ / steps_[i].scale;
  }
  total_ *= forward_.back()[0];
  if (use == Use::total) return;
  backward_.resize(steps_.size() + 1);
  backward_.back() = {1 / forward_.back()[0]};
  for (std::size_t i = steps_.size(); i-- > 0;) {
    budget.check("computing probabilities");
    if (use == Use::posteriors) {
      // Tables that have served are used again, or let go.
      backward_[i] = std::move(forward_[i + 1]);
      backward_[i].clear();
    }
    retreat(i, spare);
    if (use == Use::posteriors) backward_[i + 1] = std::vector<double>();
  }
}

void SubsetPass::lay_out(const Lists<std::uint32_t>& findings_of, const CauseOrder& order) {
  constexpr std::size_t kNever = -1;
  std::vector<std::size_t> last(leaks_.size(), kNever);
  for (std::size_t i = 0; i < order.causes.size(); ++i) {
    for (const std::uint32_t finding : findings_of[order.causes[i]]) last[finding] = i;
  }
  std::vector<std::uint32_t> open;  // the last to close first
  const auto size = [&] { return std::size_t{1} << open.size(); };
  const auto place = [&](std::uint32_t finding) {
    return std::ranges::lower_bound(open, std::pair{last[finding], finding}, std::greater{},
                                    [&](std::uint32_t f) { return std::pair{last[f], f}; });
  };
  const auto bit = [&](std::uint32_t f) { return std::size_t{1} << (place(f) - open.begin()); };
  const auto start = [&](std::uint32_t finding) {
    if (std::ranges::find(open, finding) != open.end()) return;
    steps_.push_back({Step::Kind::open, finding, size(), {bit(finding)}});
    open.insert(place(finding), finding);
  };
  const auto finish = [&] {
    step_of_leak_[open.back()] = steps_.size();
    steps_.push_back({Step::Kind::close, open.back(), size()});
    open.pop_back();
  };
  for (std::uint32_t finding = 0; finding < leaks_.size(); ++finding) {
    if (last[finding] != kNever) continue;
    start(finding);
    finish();
  }
  for (std::size_t i = 0; i < order.causes.size(); ++i) {
    const std::uint32_t cause = order.causes[i];
    std::ranges::for_each(findings_of[cause], start);
    step_of_cause_[cause] = steps_.size();
    Step& step = steps_.emplace_back(Step{Step::Kind::cause, cause, size()});
    for (const std::uint32_t finding : findings_of[cause]) step.bits.push_back(bit(finding));
    while (!open.empty() && last[open.back()] == i) finish();
  }
}

std::span<const double> SubsetPass::numbers(const Step& step) const {
  if (step.kind == Step::Kind::cause) return causes_[step.index].prior;
  return {&leaks_[step.index], 1};
}

bool SubsetPass::acts(const Step& step, std::size_t state) const {
  return std::ranges::any_of(causes_[step.index].hazards,
                             [&](std::span<const double> hazards) { return hazards[state] > 0; });
}

void SubsetPass::advance(const Step& step, std::span<const double> numbers,
                         const std::vector<double>& from, std::vector<double>& to,
                         std::vector<double>& spare) const {
  const std::size_t size = step.size;
  if (step.kind == Step::Kind::open) {
    to.assign(2 * size, 0);
    for (std::size_t i = 0; i < size; ++i) to[i + (i & ~(step.bits[0] - 1))] = from[i];
    return;
  }
  if (step.kind == Step::Kind::close) {
    to.resize(size / 2);
    blend(step.scale * numbers[0], from.data(), step.scale, from.data() + size / 2, to);
    return;
  }
  double idle = 0;
  for (std::size_t state = 0; state < numbers.size(); ++state) {
    if (!acts(step, state)) idle += numbers[state];
  }
  to.resize(size);
  spare.resize(size);
  const double* so_far = from.data();
  for (std::size_t state = 0; state < numbers.size(); ++state) {
    if (!acts(step, state)) continue;
    const double* source = from.data();
    for (std::size_t i = 0; i < step.bits.size(); ++i) {
      const double hazard = causes_[step.index].hazards[i][state];
      const Mixing fire{std::exp(-hazard), 0, -std::expm1(-hazard)};
      mix_pairs(std::exchange(source, spare.data()), step.bits[i], fire, spare);
    }
    blend(std::exchange(idle, 1), std::exchange(so_far, to.data()), numbers[state], source, to);
  }
}

void SubsetPass::retreat(std::size_t position, std::vector<double>& spare) {
  const Step& step = steps_[position];
  const std::vector<double>& before = forward_[position];
  const std::vector<double>& from = backward_[position + 1];
  std::vector<double>& to = backward_[position];
  to.resize(step.size);
  if (step.kind == Step::Kind::open) {
    for (std::size_t i = 0; i < step.size; ++i) to[i] = from[i + (i & ~(step.bits[0] - 1))];
  } else if (step.kind == Step::Kind::close) {
    for (std::size_t i = 0; i < from.size(); ++i) {
      to[i + from.size()] = step.scale * from[i];
      to[i] = leaks_[step.index] * to[i + from.size()];
    }
    uncaused_[step.index] = step.scale * dot(from, before.data());
    caused_[step.index] = step.scale * dot(from, before.data() + from.size());
  } else {
    const SharedCause& cause = causes_[step.index];
    spare.resize(step.size);
    for (std::size_t state = 0; state < cause.prior.size(); ++state) {
      const double* source = from.data();
      for (std::size_t i = 0; acts(step, state) && i < step.bits.size(); ++i) {
        const double hazard = cause.hazards[i][state];
        const Mixing fire{std::exp(-hazard), -std::expm1(-hazard), 0};
        mix_pairs(std::exchange(source, spare.data()), step.bits[i], fire, spare);
      }
      posteriors_[step.index].push_back(cause.prior[state] * dot(before, source));
      blend(1, to.data(), cause.prior[state], source, to);
    }
  }
}

double SubsetPass::with(std::span<const Change> changes, Scratch& scratch) const {
  const auto position = [&](const Change& change) {
    return (change.leak ? step_of_leak_ : step_of_cause_)[change.index];
  };
  const auto [first, last] = std::ranges::minmax_element(changes, {}, position);
  const std::vector<double>* from = &forward_[position(*first)];
  for (std::size_t i = position(*first); i <= position(*last); ++i) {
    const auto change = std::ranges::find(changes, i, position);
    advance(steps_[i], change != changes.end() ? change->values : numbers(steps_[i]), *from,
            scratch.to, scratch.spare);
    scratch.from.swap(scratch.to);
    from = &scratch.from;
  }
  return dot(*from, backward_[position(*last) + 1].data());
}

}  // namespace abduce::inference
