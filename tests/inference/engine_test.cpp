#include "inference/engine.hpp"

#include <gtest/gtest.h>

#include <cmath>

#include "abduce/error.hpp"
#include "base/simd.hpp"
#include "inference/planner.hpp"
#include "support/enumeration.hpp"
#include "support/random_network.hpp"

namespace abduce::inference {
namespace {

using testing::Dice;
using testing::Enumeration;
using testing::seeds;

void expect_weight(Weight got, long double wanted) {
  ASSERT_EQ(got.is_zero(), wanted == 0);
  if (wanted > 0) {
    EXPECT_NEAR(got.log(), static_cast<double>(std::log(wanted)), 1e-10);
  }
}

void expect_tables(const Tables& got, const Enumeration& truth, std::span<const Scope> scopes) {
  expect_weight(got.total, truth.weight());
  for (std::size_t i = 0; i < scopes.size(); ++i) {
    const std::vector<long double> wanted = truth.table(scopes[i]);
    ASSERT_EQ(got[i].size(), wanted.size());
    for (std::size_t j = 0; j < wanted.size(); ++j) expect_weight(got[i][j], wanted[j]);
  }
}

std::shared_ptr<Network> small_network(Dice& dice) {
  return dice.network({.variables = 2 + dice.below(7),
                       .most_states = 2 + dice.below(3),
                       .most_parents = 4,
                       .extremes = !dice.one_in(4),
                       .tiny = dice.one_in(3),
                       .constraints = dice.one_in(4) ? 2U : 0U});
}

std::vector<Scope> some_scopes(Dice& dice, const Network& network) {
  std::vector<Scope> scopes(dice.below(6));
  for (Scope& scope : scopes) scope = dice.pick(dice.one_in(3) ? dice.below(5) : 1, network.size());
  return scopes;
}

/// A square of binary variables, each depending on those above and to its left.
std::shared_ptr<Network> grid(unsigned side) {
  Dice dice(side);
  auto network = std::make_shared<Network>();
  for (VariableId id = 0; id < side * side; ++id) {
    network->add_variable({"v" + std::to_string(id), {"no", "yes"}});
    Factor factor;
    if (id >= side) factor.scope.push_back(id - side);
    if (id % side != 0) factor.scope.push_back(id - 1);
    for (unsigned row = 0; row < 1U << factor.scope.size(); ++row) {
      const double p = 0.9 * dice.share();
      factor.values.insert(factor.values.end(), {p, 1 - p});
    }
    factor.scope.push_back(id);
    network->add_factor(factor);
  }
  return network;
}

TEST(Engine, TablesEqualEnumerationWithAnyMemory) {
  for (unsigned seed = 0; seed < seeds(400); ++seed) {
    SCOPED_TRACE(seed);
    Dice dice(seed);
    const auto network = small_network(dice);
    const Evidence evidence = dice.evidence(*network, 3);
    const std::vector<Scope> scopes = some_scopes(dice, *network);
    const Budget budget(Limits{.memory_limit = dice.one_in(2) ? 0 : 1 + dice.below(400)});
    expect_tables(Engine(network).tables(evidence, scopes, budget), Enumeration(*network, evidence),
                  scopes);
  }
}

TEST(Engine, EachRowOfABatchEqualsEnumeration) {
  for (unsigned seed = 0; seed < seeds(100); ++seed) {
    SCOPED_TRACE(seed);
    Dice dice(seed);
    const auto network = small_network(dice);
    const Evidence shared = dice.evidence(*network, 2);
    const std::vector<Scope> scopes = some_scopes(dice, *network);
    std::vector<Varying> varying;
    for (const VariableId v : dice.pick(3, network->size())) varying.push_back({v, dice.one_in(2)});
    std::vector<Evidence> rows(1 + dice.below(10));
    for (Evidence& row : rows) {
      for (const auto [variable, always] : varying) {
        row.push_back(network->observe({variable, dice.below(network->states(variable))}));
        if (!always) row.back().likelihoods[0] = dice.share();
      }
    }
    const Engine engine(network);
    const Budget budget(Limits{.threads = 1, .memory_limit = dice.one_in(4) ? 200U : 0U});
    std::size_t taken = 0;
    const auto fill = [&](std::size_t row, Row& findings) {
      for (std::size_t i = 0; i < varying.size(); ++i) {
        const std::vector<double>& likelihoods = rows[row][i].likelihoods;
        for (State s = 0; s < likelihoods.size(); ++s) findings.likelihood(i, s) = likelihoods[s];
      }
    };
    const auto take = [&](std::size_t row, const Tables& tables, unsigned) {
      Evidence all = rows[row];
      all.insert(all.end(), shared.begin(), shared.end());
      expect_tables(tables, Enumeration(*network, all), scopes);
      ++taken;
    };
    engine.batch(shared, varying, scopes, rows.size(), budget).run(rows.size(), fill, take, budget);
    EXPECT_EQ(taken, rows.size());
  }
}

TEST(Engine, MostProbableStatesEqualEnumeration) {
  for (unsigned seed = 0; seed < seeds(400); ++seed) {
    SCOPED_TRACE(seed);
    Dice dice(seed);
    const auto network = small_network(dice);
    const Evidence evidence = dice.evidence(*network, 3);
    const Scope scope = dice.pick(dice.below(9), network->size());
    const std::size_t k = dice.below(6);
    const Budget budget(Limits{.memory_limit = dice.one_in(4) && k != 0 ? 100U : 0U});
    const BestStates best = Engine(network).most_probable(evidence, scope, k, budget);

    const std::vector<long double> table = Enumeration(*network, evidence).table(scope);
    std::vector<long double> sorted = table;
    std::erase(sorted, 0);
    std::ranges::sort(sorted, std::greater{});
    EXPECT_FALSE(best.log_bound);
    ASSERT_EQ(best.entries.size(), k == 0 ? sorted.size() : std::min(k, sorted.size()));
    for (std::size_t i = 0; i < best.entries.size(); ++i) {
      std::size_t index = 0;
      for (std::size_t j = 0; j < scope.size(); ++j) {
        index = index * network->states(scope[j]) + best.entries[i].states[j];
      }
      expect_weight(Weight::from_log(best.entries[i].log_weight), sorted[i]);
      expect_weight(Weight::from_log(best.entries[i].log_weight), table[index]);
    }
  }
}

TEST(Engine, HasTheSameBitsOnAnyThreadsAndInstructionSet) {
  const auto network = grid(17);
  const Evidence evidence{network->observe({17 * 17 - 1, 1})};
  const std::vector<Scope> scopes{{0}, {140}, {30, 200}};
  const auto answer = [&](unsigned threads) {
    return Engine(network).tables(evidence, scopes, Budget(Limits{.threads = threads})).entries;
  };
  const std::vector<Weight> wanted = answer(1);
  EXPECT_TRUE(answer(3) == wanted);
  for (const simd::Level level : {simd::Level::baseline, simd::Level::avx2, simd::Level::avx512}) {
    simd::set_limit(level);
    EXPECT_TRUE(answer(1) == wanted) << static_cast<int>(level);
  }
}

TEST(Engine, SlicesASumWhoseTablesWouldCostMoreThanItsProducts) {
  // Each of two rows of coins meets each of the other row in an observed child.
  constexpr VariableId kRow = 20;
  constexpr double kSeen[2][2] = {{0.9, 0.5}, {0.6, 0.8}};
  const auto network = std::make_shared<Network>();
  std::vector<Scope> coins;
  for (VariableId id = 0; id < 2 * kRow; ++id) {
    coins.push_back({network->add_variable({"coin" + std::to_string(id), {"no", "yes"}})});
    network->add_factor({{id}, {0.5, 0.5}});
  }
  Evidence evidence;
  for (VariableId pair = 0; pair < kRow * kRow; ++pair) {
    const VariableId child = network->add_variable({"c" + std::to_string(pair), {"no", "yes"}});
    Factor table{{pair / kRow, kRow + pair % kRow, child}};
    for (const auto& row : kSeen) {
      for (const double seen : row) table.values.insert(table.values.end(), {1 - seen, seen});
    }
    network->add_factor(table);
    evidence.push_back(network->observe({child, 1}));
  }
  const auto whole = Planner().plan(reduce_network(*network, evidence, coins), coins, 1, {});
  EXPECT_LT(whole->leaner().value_or(*whole).bytes(), whole->bytes() / 4);

  // Given how many of the first row are heads, the second row's coins are independent.
  long double total = 0, first_is_heads = 0, ways = 1;
  for (unsigned heads = 0; heads <= kRow; ways = ways * (kRow - heads) / (heads + 1), ++heads) {
    long double other = 0;
    for (const int side : {0, 1})
      other += std::pow(kSeen[0][side], kRow - heads) * std::pow(kSeen[1][side], heads);
    const long double weight = ways * std::pow(other / 4, kRow);
    total += weight;
    first_is_heads += weight * heads / kRow;
  }
  const Tables tables = Engine(network).tables(evidence, coins, {});
  expect_weight(tables.total, total);
  expect_weight(tables[0][1], first_is_heads);

  // The sums before a search are sliced too, so little memory still gives a proof.
  const std::vector<VariableId> first{0};
  const BestStates best =
      Engine(network).most_probable(evidence, first, 2, Budget({.memory_limit = 4 << 20}));
  EXPECT_FALSE(best.log_bound);
  ASSERT_EQ(best.entries.size(), 2U);
  EXPECT_NEAR(std::exp(std::abs(best.entries[0].log_weight - best.entries[1].log_weight)) /
                  std::max((total - first_is_heads) / first_is_heads,
                           first_is_heads / (total - first_is_heads)),
              1, 1e-6);
}

TEST(Engine, KeepsOddsThatLeaveTheRangeOfADoubleAndComeBack) {
  auto network = std::make_shared<Network>();
  network->add_variable({"cause", {"no", "yes"}});
  network->add_factor({{0}, {0.75, 0.25}});
  Evidence evidence;
  for (VariableId id = 1; id <= 3000; ++id) {
    network->add_variable({"v" + std::to_string(id), {"no", "yes"}});
    network->add_factor({{0, id}, {0.9, 0.1, 0.1, 0.9}});
    evidence.push_back(network->observe({id, id <= 1500 ? 0U : 1U}));
  }
  const Tables tables = Engine(network).tables(evidence, std::vector<Scope>{{0}}, {});
  EXPECT_NEAR((tables[0][1] / tables.total).value(), 0.25, 1e-12);
  EXPECT_NEAR(tables.total.log(), 1500 * std::log(0.09), 1e-8);
}

TEST(Engine, RefusesWhatIsTooWideButStillBoundsItsBestState) {
  const auto network = grid(45);
  const Engine engine(network);
  const Evidence evidence{network->observe({45 * 45 - 1, 1})};
  EXPECT_THROW((void)engine.total(evidence, Budget(Limits{.time_limit = 0.2})), LimitError);
  Scope all(network->size());
  std::iota(all.begin(), all.end(), 0);
  const BestStates best = engine.most_probable(evidence, all, 1, Budget(Limits{.time_limit = 0.2}));
  ASSERT_EQ(best.entries.size(), 1U);
  ASSERT_TRUE(best.log_bound);
  EXPECT_GT(*best.log_bound, best.entries[0].log_weight);
}

}  // namespace
}  // namespace abduce::inference
