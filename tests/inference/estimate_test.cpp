#include <gtest/gtest.h>

#include <cmath>

#include "abduce/error.hpp"
#include "inference/diagnostic_networks.hpp"
#include "inference/engine.hpp"
#include "inference/evaluation.hpp"
#include "inference/sampling/annealing.hpp"
#include "inference/sampling/bucket_proposal.hpp"
#include "inference/sampling/replicas.hpp"

namespace abduce::inference {
namespace {

struct Puzzle {
  std::shared_ptr<Network> network;
  Evidence evidence;
  std::vector<Scope> scopes;
};

/// In turn: networks with zeros and gates, the same with constraints, and rare causes of findings.
Puzzle puzzle(unsigned seed) {
  testing::Dice dice(seed);
  Puzzle made;
  if (seed % 3 == 2) {
    const testing::TwoLayerNetwork layers(dice, {.causes = 14,
                                                 .findings = 10,
                                                 .most_parents = 6,
                                                 .most_levels = 3,
                                                 .rarity = 0.01,
                                                 .leak = 0.002});
    made = {layers.network, {}, singletons(layers.causes)};
    for (const VariableId id : layers.findings) {
      made.scopes.push_back({id});
      if (!dice.one_in(4)) made.evidence.push_back(made.network->observe({id, dice.below(2)}));
    }
  } else {
    made.network = dice.network({.variables = 30, .constraints = seed % 3 * 6});
    made.evidence = dice.evidence(*made.network, 14);
    made.scopes = singletons(dice.pick(20, 30));
  }
  made.scopes.push_back(dice.pick(2, 14));
  return made;
}

/// Counts the estimates that lie within their errors.
struct Coverage {
  void add(const Tables& got, const Tables& truth) {
    if (got.total.is_zero()) return;
    ++models;
    vouched += std::isinf(got.total_error) ? 0 : 1;
    totals_within +=
        std::abs(got.total.log() - truth.total.log()) <= got.total_error + 1e-9 ? 1 : 0;
    for (std::size_t i = 0; i < got.entries.size(); ++i) {
      const double wanted = (truth.entries[i] / truth.total).value();
      const double gap = std::abs((got.entries[i] / got.total).value() - wanted);
      if (got.error(i) == 0) {
        EXPECT_LT(gap, 1e-9);
      } else if (wanted > 0 && wanted < 1 - 1e-12 && got.error(i) < 0.5) {
        ++entries;
        within += gap <= got.error(i) ? 1 : 0;
      }
    }
  }

  void expect_honest(double share_vouched) const {
    EXPECT_GE(within, 0.95 * entries);
    EXPECT_GE(totals_within, 0.9 * models);
    EXPECT_GE(vouched, share_vouched * models);
    EXPECT_GT(entries, 500);
  }

  double models = 0, vouched = 0, totals_within = 0, entries = 0, within = 0;
};

TEST(Estimates, HoldTheirErrorsNineteenTimesInTwenty) {
  Coverage coverage;
  for (unsigned seed = 0; seed < testing::seeds(45); ++seed) {
    SCOPED_TRACE(seed);
    const auto [network, evidence, scopes] = puzzle(seed);
    const Engine engine(network);
    const Tables truth = engine.tables(evidence, scopes, {});
    const Budget budget({.threads = 1, .tolerance = 0.02, .seed = seed});
    const Tables got = engine.sample(evidence, scopes, budget, 0.02);
    ASSERT_EQ(got.total.is_zero(), truth.total.is_zero());
    coverage.add(got, truth);
  }
  coverage.expect_honest(0.95);
}

// The best sampler hides the others, so each is also held to its errors alone.
TEST(Estimates, HoldForEachSampler) {
  Coverage weighted, annealed, split;
  for (unsigned seed = 0; seed < testing::seeds(60); ++seed) {
    SCOPED_TRACE(seed);
    const auto [network, evidence, scopes] = puzzle(seed);
    const Tables truth = Engine(network).tables(evidence, scopes, {});
    if (truth.total.is_zero()) continue;
    const Budget budget({.threads = 1, .seed = seed});
    const Conditioned model = condition(*network, evidence, scopes, budget);
    const Tables empty = empty_tables(*network, scopes, budget);
    const ForwardSampler forward(*network, model, scopes, empty.starts);
    const auto run = [&](std::unique_ptr<Proposal> proposal, double work, Coverage& coverage) {
      Replicas replicas(model, forward, empty, std::move(proposal), 0, budget);
      replicas.run(work, budget);
      coverage.add(replicas.estimate().tables, truth);
    };
    run(forward.weighting({}), 4e6, weighted);
    run(annealing(model, 1e5), 2e7, annealed);
    BucketProposals buckets(*network, evidence, model);
    run(buckets.make(0, budget), 4e6, split);
  }
  weighted.expect_honest(0.4);
  annealed.expect_honest(0.6);
  split.expect_honest(0.7);
}

TEST(Estimates, DependOnTheSeedAndNotOnTheThreads) {
  for (const unsigned seed : {3U, 5U}) {
    const auto [network, evidence, scopes] = puzzle(seed);
    const Engine engine(network);
    const auto sample = [&, &seen = evidence, &asked = scopes](unsigned threads,
                                                               std::uint64_t stream) {
      return engine.sample(seen, asked,
                           Budget({.threads = threads, .tolerance = 0.01, .seed = stream}), 0.02);
    };
    const Tables one = sample(1, 7);
    ASSERT_FALSE(one.exact);
    const Tables three = sample(3, 7);
    EXPECT_EQ(one.entries, three.entries);
    EXPECT_EQ(one.errors, three.errors);
    EXPECT_NE(one.entries, sample(1, 8).entries);
  }
}

/// Every two of `size` variables have a finding in common, so the width is `size`.
Puzzle tangle(unsigned size, double strength = 0.1) {
  testing::Dice dice(size);
  Puzzle made{std::make_shared<Network>()};
  for (VariableId id = 0; id < size; ++id) {
    made.network->add_variable({"v" + std::to_string(id), {"no", "yes"}});
    made.network->add_factor({{id}, {0.5, 0.5}});
    made.scopes.push_back({id});
    for (VariableId other = 0; other < id; ++other) {
      const double like = 1 + strength * dice.share();
      made.network->add_factor({{other, id}, {like, 1, 1, like}, false});
    }
  }
  return made;
}

TEST(Estimates, TakeOverOnlyWhereTheSumIsOutOfReach) {
  const Puzzle narrow = tangle(8);
  EXPECT_TRUE(Engine(narrow.network).estimate({}, narrow.scopes, {}).exact);
  const Puzzle wide = tangle(60);
  const Engine engine(wide.network);
  EXPECT_THROW((void)engine.estimate({}, wide.scopes, Budget({.exact = true})), LimitError);
  const Tables got = engine.estimate({}, wide.scopes, Budget({.tolerance = 0.05}), 0.2);
  ASSERT_FALSE(got.exact);
  // By symmetry, each state has probability 1/2.
  EXPECT_NEAR((got[0][0] / got.total).value(), 0.5, 2 * got.error(0));
  EXPECT_LT(got.error(0), 0.2);
}

// Nearly all the weight is on "all yes" and "all no", and no chain crosses from one to the other.
TEST(Estimates, DoNotTakeOneModeForTheWhole) {
  const Puzzle split = tangle(40, 3);
  for (std::uint64_t seed = 0; seed < 3; ++seed) {
    const Budget budget({.tolerance = 0.1, .seed = seed});
    const Tables got = Engine(split.network).sample({}, split.scopes, budget, 0.05);
    EXPECT_NEAR((got[0][0] / got.total).value(), 0.5, 1.5 * got.error(0));
  }
}

// Fault 0 explains all three findings. So, once in nine times, do the other three faults together.
TEST(Estimates, LearnToDrawARivalDiagnosisOfSeveralCauses) {
  const auto network = std::make_shared<Network>();
  Evidence evidence;
  for (VariableId id = 0; id < 4; ++id) {
    const double prior = id == 0 ? 0.001 : 0.05;
    network->add_variable({"fault" + std::to_string(id), {"no", "yes"}});
    network->add_factor({{id}, {1 - prior, prior}});
  }
  for (VariableId own = 1; own < 4; ++own) {
    const VariableId id = network->add_variable({"finding" + std::to_string(own), {"no", "yes"}});
    network->add_factor({{0, own, id}, {1, 0, 0, 1, 0, 1, 0, 1}});
    evidence.push_back(network->observe({id, 1}));
  }
  const std::vector<Scope> scopes{{0}, {1}, {2}, {3}};
  const Budget budget({.threads = 1});
  const Conditioned model = condition(*network, evidence, scopes, budget);
  const Tables empty = empty_tables(*network, scopes, budget);
  const ForwardSampler forward(*network, model, scopes, empty.starts);
  std::vector<std::vector<double>> marginals(model.core, {0.85, 0.15});
  marginals[model.node_of[0]] = {0.1, 0.9};
  const auto mixture = std::make_shared<RootMixture>(model, marginals);
  const auto estimate = [&] {
    Replicas replicas(model, forward, empty, forward.weighting(mixture), 0, budget);
    replicas.run(2e7, budget);
    return replicas.estimate().tables;
  };
  const Tables before = estimate();
  Uniform uniform(1, 99);
  for (int round = 0; round < 6; ++round) {
    mixture->learn(*forward.weighting(mixture), uniform, 1e7, round < 4, budget);
  }
  const Tables after = estimate();
  const double rival = 0.999 * std::pow(0.05, 3);
  EXPECT_NEAR((after[0][0] / after.total).value(), rival / (rival + 0.001), 1.5 * after.error(0));
  EXPECT_LT(after.error(0), before.error(0) / 2);
}

TEST(Estimates, AnswerAfterACancellation) {
  const Puzzle wide = tangle(60);
  const Budget cancelled({.cancelled = [] { return true; }});
  const Tables got = Engine(wide.network).estimate({}, wide.scopes, cancelled);
  EXPECT_FALSE(got.exact);
  EXPECT_FALSE(got.total.is_zero());
}

}  // namespace
}  // namespace abduce::inference
