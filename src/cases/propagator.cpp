#include "cases/propagator.hpp"

#include <algorithm>
#include <limits>
#include <utility>

#include "base/parallel.hpp"

namespace abduce::cases {
namespace {

enum Usage : std::uint8_t { kHasState = 1, kHasSoft = 2, kHasBlank = 4 };

/// What planning for one case costs, for each variable of the network, in nanoseconds.
constexpr double kPlanningPerVariable = 2000;
/// A product costs about this much more outside the lanes of a batch.
constexpr double kScalarPenalty = 3;
/// How much less work than a quick plan a well-searched one may have.
constexpr double kBestPlanGain = 100;
constexpr double kNever = std::numeric_limits<double>::infinity();
/// The work between two heartbeats.
constexpr double kSliceWork = 1e9;
constexpr std::size_t kLeastLanesPerThread = 32;

bool same(const inference::Varying& a, const inference::Varying& b) {
  return a.variable == b.variable && a.always_observed == b.always_observed;
}

}  // namespace

Evidence evidence_of(const explain::Inquiry& inquiry, const Block& block, std::size_t row) {
  Evidence evidence = block.evidence(inquiry.network(), row);
  evidence.insert(evidence.begin(), inquiry.evidence.begin(), inquiry.evidence.end());
  return evidence;
}

Propagator::Propagator(const Context& context, std::vector<inference::Scope> scopes,
                       std::vector<VariableId> supposed)
    : context_(context), scopes_(std::move(scopes)), supposed_(std::move(supposed)) {
  std::ranges::sort(supposed_);
  supposed_.erase(std::ranges::unique(supposed_).begin(), supposed_.end());
}

std::vector<inference::Varying> Propagator::varying(const Block& block) const {
  std::vector<inference::Varying> list;
  for (const VariableId variable : supposed_) list.push_back({variable});
  for (std::size_t column = 0; column < usage_.size(); ++column) {
    const VariableId variable = block.variables[column];
    if ((usage_[column] & ~kHasBlank) != 0 && !std::ranges::binary_search(supposed_, variable)) {
      list.push_back({variable, usage_[column] == kHasState});
    }
  }
  return list;
}

double Propagator::work_alone(const Block& block, std::span<const std::size_t> rows) const {
  constexpr std::size_t kSamples = 3;
  const explain::Inquiry& inquiry = context_.inquiry;
  double work = 0;
  for (std::size_t i = 0; i < kSamples; ++i) {
    const Evidence evidence = evidence_of(inquiry, block, rows[i * rows.size() / kSamples]);
    work += inquiry.engine->cost(evidence, scopes_, inquiry.budget).work;
  }
  return kScalarPenalty * work / kSamples;
}

double Propagator::work_together() const {
  const explain::Inquiry& inquiry = context_.inquiry;
  Evidence evidence = inquiry.evidence;
  for (const auto& [variable, always_observed] : *planned_) {
    evidence.push_back(inquiry.network().observe({variable, 0}));
    if (!always_observed) std::ranges::replace(evidence.back().likelihoods, 0.0, 0.5);
  }
  return inquiry.engine->cost(evidence, scopes_, inquiry.budget).work;
}

void Propagator::note_usage(const Block& block, std::span<const std::size_t> rows) {
  usage_.resize(block.variables.size());
  for (std::size_t lane = 0; lane < rows.size(); ++lane) {
    if (lane > 0 && rows[lane] == rows[lane - 1]) continue;
    const std::span<const Code> codes = block.codes_of(rows[lane]);
    for (std::size_t column = 0; column < codes.size(); ++column) {
      const Code code = codes[column];
      usage_[column] |= code >= 0 ? kHasState : code == kSoft ? kHasSoft : kHasBlank;
    }
  }
}

void Propagator::plan(const Block& block, std::span<const std::size_t> rows) {
  note_usage(block, rows);
  std::vector<inference::Varying> list = varying(block);
  if (planned_ && std::ranges::equal(list, *planned_, same)) return;
  planned_ = std::move(list);
  const explain::Inquiry& inquiry = context_.inquiry;
  positions_.resize(inquiry.network().size());
  for (std::uint32_t i = 0; i < planned_->size(); ++i) positions_[(*planned_)[i].variable] = i;

  batch_.reset();
  const double planning = kPlanningPerVariable * static_cast<double>(positions_.size());
  const bool has_gaps = std::ranges::any_of(
      usage_, [](std::uint8_t usage) { return usage != kHasState && usage != kHasBlank; });
  const double together = has_gaps ? work_together() : 0;
  work_ = together > planning ? planning + work_alone(block, rows) : kNever;
  // The search for a good plan is long where the quick one is hopeless.
  if (together > kBestPlanGain * work_) return;
  inference::Batch batch = inquiry.engine->batch(
      inquiry.evidence, *planned_, scopes_, std::max(context_.cases, rows.size()), inquiry.budget);
  if (batch.work() > work_) return;
  work_ = batch.work();
  batch_ = std::move(batch);
}

double Propagator::work(const Block& block, std::span<const std::size_t> rows) {
  plan(block, rows);
  return work_;
}

void Propagator::fill(const Block& block, std::size_t row,
                      std::span<const Supposition> suppositions, inference::Row& lane) const {
  const std::span<const Code> codes = block.codes_of(row);
  for (std::size_t column = 0; column < codes.size(); ++column) {
    if (codes[column] >= 0) lane.observe(positions_[block.variables[column]], codes[column]);
  }
  for (const auto& [variable, likelihoods] : block.soft[row]) {
    for (State state = 0; state < likelihoods.size(); ++state) {
      lane.likelihood(positions_[variable], state) *= likelihoods[state];
    }
  }
  for (const auto& [literal, holds] : suppositions) {
    if (holds) {
      lane.observe(positions_[literal.variable], literal.state);
    } else {
      lane.likelihood(positions_[literal.variable], literal.state) = 0;
    }
  }
}

inference::Tables Propagator::alone(const Block& block, std::size_t row,
                                    std::span<const Supposition> suppositions) const {
  const explain::Inquiry& inquiry = context_.inquiry;
  Evidence evidence = evidence_of(inquiry, block, row);
  for (const auto& [literal, holds] : suppositions) {
    evidence.push_back(inquiry.network().observe(literal));
    if (holds) continue;
    for (double& likelihood : evidence.back().likelihoods) likelihood = 1 - likelihood;
  }
  return inquiry.engine->tables(evidence, scopes_, inquiry.budget.one_thread());
}

void Propagator::run(const Block& block, std::span<const std::size_t> rows, const Suppose& suppose,
                     const Take& take) {
  if (rows.empty()) return;
  plan(block, rows);
  const Budget& budget = context_.inquiry.budget;
  const auto suppositions = [&](std::size_t lane) -> std::span<const Supposition> {
    if (!suppose) return {};
    thread_local std::vector<Supposition> made;
    made.clear();
    suppose(lane, made);
    return made;
  };
  const std::size_t step = kLeastLanesPerThread * budget.threads();
  const std::size_t slice = step * (1 + static_cast<std::size_t>(kSliceWork / (work_ + 1)) / step);
  for (std::size_t first = 0; first < rows.size(); first += slice) {
    const std::size_t count = std::min(slice, rows.size() - first);
    if (batch_) {
      batch_->run(
          count,
          [&](std::size_t i, inference::Row& lane) {
            fill(block, rows[first + i], suppositions(first + i), lane);
          },
          [&](std::size_t i, const inference::Tables& tables, unsigned /*worker*/) {
            take(first + i, tables);
          },
          budget);
    } else {
      parallel_for(count, budget.threads(), [&](std::size_t i, unsigned /*worker*/) {
        take(first + i, alone(block, rows[first + i], suppositions(first + i)));
      });
    }
    context_.heartbeat();
  }
}

}  // namespace abduce::cases
