#include "cases/competition.hpp"

#include <algorithm>
#include <optional>

namespace abduce::cases {

Competition::Competition(const Context& context, const Hypotheses& hypotheses, bool all_pairs,
                         Sheet& sheet)
    : hypotheses_(hypotheses),
      count_(hypotheses.suspects.size()),
      propagator_(context, inference::singletons(hypotheses.variables), hypotheses.variables) {
  if (!all_pairs) {
    leader_ = &sheet.add("leader", Column::Kind::text);
    leader_posterior_ = &sheet.add("leader_posterior");
    second_ = &sheet.add("also_likely", Column::Kind::text);
    rival_ = &sheet.add("rival", Column::Kind::text);
    rival_degree_ = &sheet.add("rival_degree");
    return;
  }
  pairs_.resize(count_ * count_);
  for (std::size_t a = 0; a < count_; ++a) {
    for (std::size_t b = a + 1; b < count_; ++b) {
      if (suspect(a).slot == suspect(b).slot) continue;
      pairs_[a * count_ + b] = &sheet.add(suspect(a).name + " vs " + suspect(b).name);
    }
  }
}

void Competition::run(const Block& block, const Posteriors& posteriors) {
  if (count_ == 0) return;
  const std::vector<std::size_t> rows = block.sound_rows();
  if (leader_ != nullptr) return run_rivals(block, rows, posteriors);
  // A row holds the odds of every suspect under every other.
  constexpr std::size_t kOddsAtOnce = 1 << 20;
  const std::size_t step = std::max<std::size_t>(1, kOddsAtOnce / (count_ * count_));
  for (std::size_t first = 0; first < rows.size(); first += step) {
    run_pairs(block, std::span(rows).subspan(first, std::min(step, rows.size() - first)));
  }
}

void Competition::degrees(const Block& block, std::span<const std::size_t> rows,
                          std::span<const std::size_t> subjects, const TakeDegrees& take) {
  if (hypotheses_.variables.size() < 2) return;
  const auto supposing = [&](bool holds) {
    return [&, holds](std::size_t lane, std::vector<Supposition>& suppositions) {
      suppositions.push_back({suspect(subjects[lane]).literal, holds});
    };
  };
  const auto odds = [&](const inference::Tables& tables, std::size_t i) {
    return explain::Odds::of(tables[suspect(i).slot], suspect(i).literal.state);
  };
  if_true_.resize(rows.size() * count_);
  propagator_.run(block, rows, supposing(true), [&](std::size_t lane, const auto& tables) {
    for (std::size_t i = 0; i < count_; ++i) if_true_[lane * count_ + i] = odds(tables, i);
  });
  propagator_.run(block, rows, supposing(false), [&](std::size_t lane, const auto& tables) {
    thread_local std::vector<double> found;
    found.assign(count_, kNoValue);
    const std::size_t subject = subjects[lane];
    for (std::size_t i = leader_ != nullptr ? 0 : subject + 1; i < count_; ++i) {
      if (suspect(i).slot == suspect(subject).slot) continue;
      const explain::Odds with = if_true_[lane * count_ + i];
      const explain::Odds without = odds(tables, i);
      const explain::CellWeights cells{with.yes, with.no, without.yes, without.no};
      found[i] = explain::competition({}, cells).degree.value_or(kNoValue);
    }
    take(lane, found);
  });
}

void Competition::run_pairs(const Block& block, std::span<const std::size_t> rows) {
  std::vector<std::size_t> lanes;
  std::vector<std::size_t> subjects;
  for (const std::size_t row : rows) {
    for (std::size_t a = 0; a + 1 < count_; ++a) {
      lanes.push_back(row);
      subjects.push_back(a);
    }
  }
  degrees(block, lanes, subjects, [&](std::size_t lane, std::span<const double> found) {
    for (std::size_t b = 0; b < count_; ++b) {
      if (Output* pair = pairs_[subjects[lane] * count_ + b]) pair->numbers[lanes[lane]] = found[b];
    }
  });
}

void Competition::run_rivals(const Block& block, std::span<const std::size_t> rows,
                             const Posteriors& posteriors) {
  const auto posterior = [&](std::size_t i, std::size_t row) {
    return posteriors.of(hypotheses_.suspects[i], row);
  };
  std::vector<std::size_t> leaders;
  leaders.reserve(rows.size());
  for (const std::size_t row : rows) {
    std::size_t first = 0;
    std::optional<std::size_t> second;
    for (std::size_t i = 1; i < count_; ++i) {
      if (posterior(i, row) > posterior(first, row)) {
        second = std::exchange(first, i);
      } else if (!second || posterior(i, row) > posterior(*second, row)) {
        second = i;
      }
    }
    leaders.push_back(first);
    leader_->texts[row] = suspect(first).short_name;
    leader_posterior_->numbers[row] = posterior(first, row);
    if (second && posterior(*second, row) > 0.5) second_->texts[row] = suspect(*second).short_name;
  }
  degrees(block, rows, leaders, [&](std::size_t lane, std::span<const double> found) {
    const std::size_t row = rows[lane];
    std::optional<std::size_t> rival;
    for (std::size_t i = 0; i < count_; ++i) {
      if (found[i] > 0 && (!rival || std::pair(found[i], posterior(i, row)) >
                                         std::pair(found[*rival], posterior(*rival, row)))) {
        rival = i;
      }
    }
    if (!rival) return;
    rival_->texts[row] = suspect(*rival).short_name;
    rival_degree_->numbers[row] = found[*rival];
  });
}

}  // namespace abduce::cases
