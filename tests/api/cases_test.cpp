#include "abduce/cases.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>

#include "abduce/builder.hpp"
#include "api/case_tables.hpp"
#include "api/loaded_model.hpp"
#include "cases/best_explanation.hpp"
#include "question/findings.hpp"
#include "support/enumeration.hpp"
#include "support/random_network.hpp"

namespace abduce::case_tables {
namespace {

/// A random table for a random network, with each row's findings as a user would state them.
struct RandomCases {
  explicit RandomCases(unsigned seed) : dice(seed) {
    network = dice.network({.variables = 9, .constraints = seed % 4 == 3 ? 1U : 0U});
    for (const VariableId id : dice.pick(1 + dice.below(8), network->size())) {
      hypotheses.push_back(id);
      question.hypotheses.push_back(network->variable(id).name);
      question.normal.emplace_back(network->variable(id).name, network->variable(id).states[0]);
    }
    for (const VariableId id : dice.pick(1 + dice.below(4), network->size())) add_column(id);
  }

  void add_column(VariableId id) {
    const Variable& variable = network->variable(id);
    const bool complete = dice.one_in(3);
    std::vector<std::string> labels;
    for (std::vector<Finding>& row : findings) {
      const unsigned kind = complete ? 9 : dice.below(8);
      std::string cell = variable.states[dice.below(variable.states.size())];
      if (kind == 0) cell.insert(0, "!=");
      if (kind == 1) cell = variable.states.size() == 2 ? "~0.3,0.9" : "~0.5,0,0.25";
      if (kind == 2 || kind == 3) cell.clear();
      if (!cell.empty()) row.emplace_back(variable.name + (kind < 2 ? "" : "=") + cell);
      labels.push_back(cell);
    }
    table.push_back(cells(variable.name, labels));
  }

  testing::Dice dice;
  std::shared_ptr<Network> network;
  std::vector<VariableId> hypotheses;
  Question question;
  std::vector<Column> table;
  std::vector<std::vector<Finding>> findings{6};
};

void expect_same_competition(const Answer& alone, const CaseResults& pairs,
                             const CaseResults& explained, std::size_t row) {
  double strongest = 0;
  for (const Pair& pair : alone.pairs) {
    const Hypothesis& a = alone.hypotheses[pair.a];
    const Hypothesis& b = alone.hypotheses[pair.b];
    const bool in_order =
        std::ranges::count(pairs.columns, a.name + " vs " + b.name, &Column::name);
    const double degree =
        number(pairs, in_order ? a.name + " vs " + b.name : b.name + " vs " + a.name, row);
    ASSERT_EQ(pair.degree.has_value(), !std::isnan(degree));
    if (!pair.degree) continue;
    EXPECT_NEAR(degree, *pair.degree, 1e-9);
    const std::string leader = text(explained, "leader", row);
    if (a.short_name == leader || b.short_name == leader) strongest = std::max(strongest, degree);
  }
  const double rival = number(explained, "rival_degree", row);
  EXPECT_NEAR(std::isnan(rival) ? 0 : rival, strongest, 1e-9);
}

TEST(Cases, RowsEqualTheSameCasesAskedOneAtATime) {
  std::size_t compared = 0;
  for (unsigned seed = 0; seed < testing::seeds(40); ++seed) {
    SCOPED_TRACE(seed);
    const RandomCases made(seed);
    if (testing::Enumeration(*made.network).worlds().empty()) continue;
    const Model model(std::make_shared<api::LoadedModel>(*made.network));
    const auto explained = answer_cases(model, made.table, {Kind::explain, made.question});
    const auto pairs = answer_cases(model, made.table, {Kind::compete, made.question});
    for (std::size_t row = 0; row < made.findings.size(); ++row) {
      Question question = made.question;
      question.evidence = made.findings[row];
      Evidence evidence;
      for (const Finding& each : question.evidence)
        evidence.push_back(question::resolve(*made.network, each));
      const testing::Enumeration worlds(*made.network, evidence);
      if (worlds.worlds().empty()) {
        EXPECT_HOLDS(text(explained, "error", row), "impossible");
        continue;
      }
      const Answer alone = model.compete(question);
      for (const Hypothesis& hypothesis : alone.hypotheses) {
        EXPECT_NEAR(number(explained, hypothesis.name, row), hypothesis.posterior, 1e-12);
      }
      EXPECT_NEAR(number(explained, "log_evidence", row), *alone.log_evidence, 1e-10);
      const auto best = std::ranges::max(worlds.table(made.hypotheses)) / worlds.weight();
      EXPECT_NEAR(number(explained, "explanation_posterior", row), static_cast<double>(best),
                  1e-10);
      expect_same_competition(alone, pairs, explained, row);
      ++compared;
    }
  }
  EXPECT_GT(compared, 100);
}

TEST(Cases, RepeatedRowsOfACostlyModelShareTheirAnswer) {
  testing::Dice dice(8);
  const auto network =
      dice.network({.variables = 40, .most_states = 4, .most_parents = 4, .extremes = false});
  const Model model(std::make_shared<api::LoadedModel>(*network));
  std::vector<Column> table;
  for (int id = 34; id < 40; ++id) {
    table.push_back({"v" + std::to_string(id), {"s0", "s1"}, {0, id % 2, 0, -1, id % 2}});
  }
  const CaseOptions options{Kind::explain, {.hypotheses = {"v0", "v1", "v2", "v3", "v4"}}};
  const auto results = answer_cases(model, table, options);
  for (const char* name : {"v0=s0", "explanation_posterior", "log_evidence"}) {
    EXPECT_EQ(number(results, name, 2), number(results, name, 0));
    EXPECT_EQ(number(results, name, 4), number(results, name, 1));
    EXPECT_NE(number(results, name, 1), number(results, name, 0));
  }
  EXPECT_NEAR(number(results, "log_evidence", 3), 0, 1e-12);
}

TEST(Cases, ExplainGivesTheKnownAnswerForAsia) {
  const auto results = answer_cases(
      asia(), {cells("xray", {"yes", "no"}), cells("dysp", {"yes", "no"})}, diseases());
  EXPECT_EQ(text(results, "explanation", 0), "bronc + lung");
  EXPECT_NEAR(number(results, "explanation_posterior", 0), 0.389, 5e-4);
  EXPECT_EQ(text(results, "leader", 0), "bronc");
  EXPECT_EQ(text(results, "also_likely", 0), "lung");
  EXPECT_EQ(text(results, "rival", 0), "tub");
  EXPECT_NEAR(number(results, "surprise", 0), -std::log2(0.0706701), 1e-5);
  EXPECT_EQ(text(results, "explanation", 1), "none");
  EXPECT_EQ(text(results, "also_likely", 1), "");
}

TEST(Cases, ManyHypothesesAreSearchedLikeOneCase) {
  Builder builder;
  CaseOptions options{Kind::explain};
  std::vector<std::pair<std::string, double>> causes;
  for (int i = 0; i < 20; ++i) {
    const std::string name = "f" + std::to_string(i);
    builder.variable(name, {"no", "yes"}, {{"yes"}})
        .table(name, {}, {0.99 - 0.001 * i, 0.01 + 0.001 * i});
    causes.emplace_back(name, 0.9);
  }
  const Model model =
      builder.variable("alarm", {"no", "yes"}).noisy_or("alarm", causes, 1e-4).build();
  const auto results = answer_cases(model, {cells("alarm", {"yes", "no"})}, options);
  EXPECT_EQ(text(results, "explanation", 0), "f19");
  EXPECT_NEAR(number(results, "explanation_posterior", 0),
              *model.explain({{"alarm=yes"}}).ranking.explanations[0].posterior, 1e-12);
  EXPECT_EQ(text(results, "explanation", 1), "none");
}

TEST(Cases, LongTablesAreTheSameOnAnyNumberOfThreads) {
  testing::Dice dice(3);
  std::string table = "id,xray,dysp,smoke\n";
  for (int row = 0; row < 20000; ++row) {
    table += std::to_string(row) + (dice.one_in(2) ? ",yes" : ",no");
    table += row > 300 && dice.one_in(3) ? "," : ",yes";  // complete at first, and later not
    table += row > 19000 ? ",no\n" : ",\n";
  }
  table += "last,yes,,no\n";
  CaseOptions options = diseases(Kind::query);
  options.question.limits.threads = 1;
  const std::string one = answer_text(asia(), table, options).rows;
  options.question.limits.threads = 3;
  EXPECT_TRUE(answer_text(asia(), table, options).rows == one);
  EXPECT_EQ(std::ranges::count(one, '\n'), 20002);
  EXPECT_NEAR(std::stod(one.substr(one.find("last,") + 5)),
              asia().query({{"xray=yes", "smoke=no"}, {"bronc=yes"}}).hypotheses[0].posterior,
              1e-12);
}

TEST(Cases, SparseFindingsInAWideModelAreAskedOneAtATime) {
  testing::Dice dice(5);
  Builder builder;
  for (int i = 0; i < 60; ++i) {
    builder.variable("d" + std::to_string(i), {"yes", "no"})
        .table("d" + std::to_string(i), {}, {0.1, 0.9});
  }
  std::vector<Column> table;
  for (int i = 0; i < 300; ++i) {
    const std::string name = "s" + std::to_string(i);
    std::vector<std::pair<std::string, double>> causes;
    for (const VariableId id : dice.pick(3, 60)) causes.emplace_back("d" + std::to_string(id), 0.7);
    builder.variable(name, {"yes", "no"}).noisy_or(name, causes, 0.01);
    table.push_back({name, {"yes"}, std::vector<std::int32_t>(100, -1)});
    table.back().codes[i / 3] = 0;
  }
  const Model model = builder.build();
  const auto results = answer_cases(model, table, {.question = {.hypotheses = {"d0=yes"}}});
  EXPECT_NEAR(number(results, "log_evidence", 7),
              *model.query({{"s21", "s22", "s23"}, {"d0=yes"}}).log_evidence, 1e-12);
}

TEST(Cases, TruthScoresHypotheses) {
  CaseOptions options{.question = {.hypotheses = {"smith", "jones"}}, .truth = "culprit"};
  const auto results =
      answer_cases(Model::load("examples/murder.bif"),
                   {cells("evidence", {"yes", "no", "no", "yes", "yes"}),
                    cells("culprit", {"Jones and smith", "none", "jones=yes", "", "butler"})},
                   options);
  const CaseScore& score = *results.summary.score;
  EXPECT_EQ(score.cases, 3);
  EXPECT_DOUBLE_EQ(*score.top1, 2.0 / 3);
  EXPECT_DOUBLE_EQ(*score.top3, 1);
  const double likelihood = 0.036 / 0.1064 * (0.6336 / 0.8936) * (0.128 / 0.8936);
  EXPECT_NEAR(*score.log_loss, -std::log(likelihood) / 3, 1e-12);
  ASSERT_EQ(score.calibration.size(), 2);
  EXPECT_EQ(score.calibration[0].count, 4);
  EXPECT_DOUBLE_EQ(score.calibration[0].share_true, 0.25);
  EXPECT_NEAR(score.calibration[1].mean_posterior, 0.068 / 0.1064, 1e-12);
  EXPECT_HOLDS(text(results, "error", 4), "'butler' is not among the hypotheses");
  EXPECT_HOLDS(render(results.summary), "66.7%");
  EXPECT_HOLDS(render(results.summary, {OutputFormat::json}),
               R"({"truth":"jones","diagnosis":"none","cases":1})");
}

TEST(Cases, ATruthThatIsAVariableIsNoFinding) {
  const auto results = answer_cases(
      Model::load("examples/murder.bif"),
      {cells("evidence", {"yes", "yes"}), cells("smith", {"yes", "no"})}, {.truth = "smith"});
  const double posterior = 0.068 / 0.1064;
  EXPECT_NEAR(number(results, "smith=yes", 1), posterior, 1e-12);
  EXPECT_DOUBLE_EQ(*results.summary.score->top1, 0.5);
  EXPECT_NEAR(*results.summary.score->log_loss, -std::log(posterior * (1 - posterior)) / 2, 1e-12);
}

TEST(Cases, WithoutHypothesesOnlyWhatTheOutcomesNameIsScored) {
  std::string table = "xray,dysp,found\n";
  for (int row = 0; row < 300; ++row) table += "yes,no,lung\nno,no,none\n";
  table += "yes,yes,bronc + tub\n";
  CaseOptions options = diseases();
  options.truth = "found";
  const CaseSummary named = answer_text(asia(), table, options).summary;
  options.question.hypotheses.clear();
  const CaseSummary found = answer_text(asia(), table, options).summary;
  EXPECT_EQ(found.failed, 0);
  EXPECT_EQ(found.hypotheses.size(), 3);
  EXPECT_EQ(found.score->top1, named.score->top1);
  EXPECT_NEAR(*found.score->log_loss, *named.score->log_loss, 1e-12);
  EXPECT_HOLDS(answer_text(asia(), "xray,found\nyes,flu\n", options).rows, "diagnoses with -H");
  options.truth = "lung";
  EXPECT_HOLDS(answer_text(asia(), "lung,Lung\n", options).rows, "both for lung");
}

TEST(Cases, TheCommonestOfSeveralDiseasesIsNamed) {
  Builder builder;
  builder.variable("disease", {"flu", "cold", "measles"}).table("disease", {}, {0.4, 0.35, 0.25});
  builder.variable("ache", {"yes", "no"})
      .table("ache", {"disease"}, {0.9, 0.1, 0.1, 0.9, 0.2, 0.8});
  const std::vector<Column> table{cells("ache", {"yes", "no"}), cells("found", {"Flu", "measles"})};
  const auto results = answer_cases(builder.build(), table,
                                    {Kind::explain, {.hypotheses = {"disease"}}, {}, "found"});
  EXPECT_EQ(text(results, "explanation", 0), "disease=flu");
  EXPECT_EQ(text(results, "leader", 0), "disease=flu");
  EXPECT_EQ(results.summary.score->top1, 0.5);
  EXPECT_NEAR(*results.summary.score->log_loss, -std::log(0.36 / 0.445 * 0.2 / 0.555) / 2, 1e-12);
}

TEST(Cases, HypothesesAreChosenWhereNoneAreNamed) {
  const auto results =
      answer_cases(asia(), {cells("xray", {"yes"}), cells("dysp", {"yes"})}, {Kind::explain});
  EXPECT_NEAR(number(results, "lung=yes", 0), 0.621, 5e-4);
  EXPECT_HOLDS(results.summary.notes.at(0), "marks no faults");
  EXPECT_EQ(answer_cases(asia(), {cells("xray", {"?!"})}, {Kind::explain}).summary.failed, 1);
}

TEST(Cases, OtherMethodsAskEachCase) {
  CaseOptions options = diseases();
  options.explain.method = Method::mre;
  const auto results =
      answer_cases(asia(), {cells("xray", {"yes", ""}), cells("dysp", {"", "yes"})}, options);
  EXPECT_EQ(text(results, "explanation", 0), "lung");
  EXPECT_EQ(text(results, "explanation", 1), "bronc");
  options.question.rank = Rank::bayes_factor;
  EXPECT_THROW(answer_cases(asia(), {cells("xray", {"yes"})}, options), UsageError);
}

TEST(Cases, ACaseThatIsTooHardFailsAlone) {
  cases::Sheet sheet;
  const cases::ExplanationColumns columns(sheet);
  cases::Block block;
  block.reset(1, 0);
  sheet.reset(1);
  const cases::Explainer give_up = [](const auto&, const Budget&) -> Ranking {
    throw LimitError("too hard");
  };
  cases::explain_each(block, {}, give_up, columns, Budget());
  EXPECT_EQ(block.errors[0], "too hard");
}

TEST(Cases, ALimitOfTheTableStopsTheSearchForAMinimalExplanation) {
  const Model endless = Model::parse("abducible(a). p :- a, between(1, inf, N), N < 0.", "pl");
  CaseOptions options{.kind = Kind::explain};
  const auto outcome = [&]() -> std::string {
    try {
      return text(answer_cases(endless, {cells("p", {"true"})}, options), "error", 0);
    } catch (const LimitError& error) {
      return error.what();
    }
  };
  options.question.limits = {.time_limit = 0.05};
  EXPECT_HOLDS(outcome(), "the time limit of 0.05 s passed while");
  // Only the row's own search lasts for this many polls.
  int polls = 0;
  options.question.limits = {.threads = 1, .cancelled = [&] { return ++polls > 8; }};
  EXPECT_HOLDS(outcome(), "interrupted while");
}

TEST(Cases, AHypothesisThatIsAlsoAFindingIsNoted) {
  const std::vector<Column> table{cells("xray", {"yes"}), cells("lung", {"no"})};
  CaseOptions options = diseases();
  EXPECT_HOLDS(answer_cases(asia(), table, options).summary.notes.at(0), "(lung) are also read");
  options.keep = {"lung"};
  EXPECT_TRUE(answer_cases(asia(), table, options).summary.notes.empty());
}

TEST(Cases, APageNamesNoFolder) {
  const CaseSummary summary{.table = "/home/private/a.csv", .errors = {"/home/private/a.csv:2: x"}};
  const std::string page = render(summary, {.format = OutputFormat::html});
  EXPECT_HOLDS(page, "a.csv:2: x");
  EXPECT_EQ(page.find("private"), page.npos);
}

TEST(Cases, ProgramsTakeAtomsAsColumns) {
  const std::string rules = " wet(lawn) :- rain. wet(lawn) :- hose. wet(road) :- rain.";
  const std::vector<Column> table{cells("wet( lawn )", {"TRUE", "1", "no"}),
                                  cells("wet(road)", {"", "0", "yes"})};
  const auto weighed =
      answer_cases(Model::parse("0.2::rain. 0.5::hose." + rules, "pl"), table, {Kind::explain});
  EXPECT_NEAR(number(weighed, "rain", 0), 1.0 / 3, 1e-12);
  EXPECT_EQ(text(weighed, "explanation", 1), "hose");
  EXPECT_HOLDS(text(weighed, "error", 2), "impossible");
  const auto scored = answer_cases(Model::parse("0.2::rain. 0.5::hose." + rules, "pl"),
                                   {cells("wet(lawn)", {"true"}), cells("rain", {"false"})},
                                   {.kind = Kind::explain, .truth = "rain"});
  EXPECT_EQ(text(scored, "leader", 0), "rain");
  EXPECT_NEAR(*scored.summary.score->log_loss, std::log(1.5), 1e-12);
  const auto assumed = answer_cases(Model::parse("abducible(rain). abducible(hose)." + rules, "pl"),
                                    table, {Kind::explain});
  EXPECT_EQ(text(assumed, "explanation", 1), "hose");
  EXPECT_EQ(text(assumed, "explanation", 2), "");
}

}  // namespace
}  // namespace abduce::case_tables
