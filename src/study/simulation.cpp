#include "study/simulation.hpp"

#include <algorithm>
#include <numeric>
#include <vector>

#include "base/parallel.hpp"
#include "study/generator.hpp"
#include "study/tally.hpp"

namespace abduce::studies {
namespace {

using explain::PairModels;
using explain::Verdict;

constexpr int kMostTenths = 9;
constexpr std::size_t kDegrees = 2 * kMostTenths + 1;
/// The models of one task, and of one degree between two looks at the budget.
constexpr std::size_t kTask = 512 * PairModels::kSize;
constexpr std::size_t kRound = 8 * kTask;

/// There are few distinct verdicts, so they are counted first and scored once each.
Tally run_task(std::size_t begin, std::size_t end, int tenths, std::uint64_t seed, Rank rank) {
  // Neighbours often share a verdict; with counters of their own they do not wait for each other.
  std::vector<std::array<std::uint16_t, 8>> counts(Verdict::kCodes);
  PairModels models;
  for (std::size_t first = begin; first < end; first += PairModels::kSize) {
    generate(seed, tenths, first / PairModels::kSize, models);
    const auto codes = judge(models, rank);
    for (std::size_t lane = 0; lane < codes.size(); lane += 8) {
      for (std::size_t i = 0; i < 8; ++i) ++counts[codes[lane + i]][i];
    }
    for (std::size_t lane = end - first; lane < codes.size(); ++lane) {
      --counts[codes[lane]][lane % 8];
    }
  }
  Tally tally;
  for (std::size_t code = 0; code < counts.size(); ++code) {
    const std::uint64_t times = std::accumulate(counts[code].begin(), counts[code].end(), 0U);
    if (times == 0) continue;
    Marks marks;
    marks.add({static_cast<std::int32_t>(code)});
    tally.add(marks, times);
  }
  return tally;
}

}  // namespace

Study simulate(std::size_t models, std::uint64_t seed, Rank rank, const Budget& budget) {
  std::vector<Tally> tallies(kDegrees);
  std::size_t done = 0;
  do {
    const std::size_t end = done + std::min(kRound, models - done);
    std::vector<Tally> parts((end - done + kTask - 1) / kTask * kDegrees);
    parallel_for(parts.size(), budget.threads(), [&](std::size_t task, unsigned) {
      const std::size_t begin = done + task / kDegrees * kTask;
      const int tenths = static_cast<int>(task % kDegrees) - kMostTenths;
      parts[task] = run_task(begin, std::min(end, begin + kTask), tenths, seed, rank);
    });
    for (std::size_t task = 0; task < parts.size(); ++task) tallies[task % kDegrees] += parts[task];
    done = end;
    budget.report(static_cast<double>(done) / static_cast<double>(models), "drawing models");
  } while (done < models && !budget.expired());

  Study study{.models = done, .seed = seed, .rank = rank, .exact = done == models};
  for (int tenths = -kMostTenths; tenths <= kMostTenths; ++tenths) {
    study.rows.push_back(tallies[tenths + kMostTenths].row(tenths / 10.0));
  }
  return study;
}

}  // namespace abduce::studies
