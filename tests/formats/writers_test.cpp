#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>
#include <string>
#include <tuple>
#include <vector>

#include "formats/levels.hpp"
#include "formats/network_builder.hpp"
#include "formats/read.hpp"
#include "formats/write.hpp"
#include "model/editing.hpp"

namespace abduce::formats {
namespace {

const std::vector<std::string> kAwkwardNames{
    "plain",      "Plain",    "0",         "007",   "on, loud", "on_loud",  "<5",
    ">5",         "table",    "node x",    "Größe", "温度",     "湿度",     " padded ",
    "a\"b\\c;{}", "50% = //", "(1, 2]",    "a\nb",  "x0",       "<!- a ->", "-1",
    "a|b",        "&amp;",    "potential", "%41",   "a: b",     "\u00A0",   "end\u00A0"};

std::vector<double> drawn_rows(std::size_t rows, std::size_t states, std::mt19937& random) {
  std::vector<double> values;
  for (std::size_t row = 0; row < rows; ++row) {
    std::vector<double> weights(states);
    for (double& weight : weights) weight = random() % 4 == 0 ? 1e-30 : random() % 1000 + 1.0;
    const double sum = std::accumulate(weights.begin(), weights.end(), 0.0);
    for (const double weight : weights) values.push_back(weight / sum);
  }
  return values;
}

Variable drawn_variable(std::string name, std::mt19937& random) {
  Variable variable{std::move(name), kAwkwardNames};
  std::ranges::shuffle(variable.states, random);
  const auto any_name = [&] { return kAwkwardNames[random() % kAwkwardNames.size()]; };
  const State states = 1 + random() % 3;
  variable.states.resize(states);
  variable.role = static_cast<Role>(random() % 4);
  if (variable.role == Role::fault) variable.faults = {static_cast<State>(random() % states)};
  if (random() % 2 == 0) variable.normal = random() % states;
  if (random() % 2 == 0) variable.cost = random() % 100 / 7.0;
  if (random() % 2 == 0) variable.repair = random() % 100 / 7.0;
  if (random() % 2 == 0) variable.title = any_name();
  if (random() % 4 == 0) variable.state_titles.assign(states, any_name());
  variable.fitted = random() % 2 == 0;
  if (random() % 2 == 0) {
    const std::vector<double> bounds{-HUGE_VAL, 0.1, 7, HUGE_VAL};
    set_levels(variable, std::span(bounds).last(states + 1), Levels::bounds);
    variable.intervals[0].holds_low = random() % 2 == 0;
  }
  return variable;
}

/// Its parents may come after their children.
DeclaredModel drawn_model(unsigned seed) {
  constexpr VariableId kVariables = 6;
  std::mt19937 random(seed);
  std::vector<std::string> names = kAwkwardNames;
  std::ranges::shuffle(names, random);
  NetworkBuilder builder;
  for (VariableId id = 0; id < kVariables; ++id) {
    builder.add_variable(drawn_variable(names[id], random), 0);
    Family family{id};
    std::size_t causes = 1;
    for (VariableId parent = 0; parent < id; ++parent) {
      if (random() % 2 == 0) continue;
      family.parents.push_back(parent);
      causes += builder.network().states(parent);
    }
    const State states = builder.network().states(id);
    if (const auto kind = random() % 4; kind == 0) {
      std::vector<State> results(builder.rows(family));
      for (State& result : results) result = random() % states;
      builder.add_function(family, results);
    } else if (kind == 1) {
      builder.add_noisy_max(family, drawn_rows(causes, states, random),
                            static_cast<Severity>(random() % 2));
    } else {
      builder.add_table(family, drawn_rows(builder.rows(family), states, random));
    }
  }
  DeclaredModel model = std::move(builder).finish();
  std::vector<VariableId> order(kVariables);
  std::iota(order.begin(), order.end(), 0);
  std::ranges::shuffle(order, random);
  reorder_variables(model, order);
  return model;
}

DeclaredModel round_trip(const DeclaredModel& model, const std::string& format) {
  return read_declared(Source::from_text(write_network(model, format).text, "f"), format);
}

auto all_of(const Variable& v) {
  return std::tie(v.name, v.states, v.role, v.faults, v.normal, v.cost, v.repair, v.title,
                  v.state_titles, v.intervals, v.fitted);
}

TEST(Writers, EverythingComesBackWithEveryDigit) {
  for (unsigned seed = 0; seed < 60; ++seed) {
    const DeclaredModel model = drawn_model(seed);
    for (const std::string format : {"xdsl", "bif", "xmlbif", "net", "uai"}) {
      SCOPED_TRACE(write_network(model, format).text);
      const DeclaredModel back = round_trip(model, format);
      ASSERT_EQ(back.variables.size(), model.variables.size());
      EXPECT_EQ(back.notes, std::vector<std::string>());
      for (VariableId id = 0; id < model.variables.size(); ++id) {
        const Definition& definition = model.definitions[id];
        if (format != "uai") {
          ASSERT_EQ(all_of(back.variables[id]), all_of(model.variables[id]));
        }
        ASSERT_EQ(back.definitions[id].parents, definition.parents);
        if (definition.kind != Definition::Kind::noisy_max) {
          ASSERT_EQ(plain_table(back, id), plain_table(model, id));
        } else if (format == "xdsl") {
          ASSERT_EQ(back.definitions[id].values, definition.values);
          ASSERT_EQ(back.definitions[id].severity, definition.severity);
        } else {
          const std::vector<double> table = plain_table(model, id);
          for (std::size_t i = 0; i < table.size(); ++i) {
            ASSERT_NEAR(back.definitions[id].values[i], table[i], 1e-14 * table[i]);
          }
        }
      }
    }
  }
}

TEST(Writers, SayWhatAFormatCannotHold) {
  const DeclaredModel pump = read_declared(Source::read("examples/pump.xdsl"), "xdsl");
  const auto says = [&](const char* format, const char* words) {
    return std::ranges::any_of(write_network(pump, format).notes, [&](const std::string& note) {
      return note.find(words) != std::string::npos;
    });
  };
  EXPECT_TRUE(says("bif", "no noisy-MAX"));
  EXPECT_TRUE(says("net", "roles and costs"));
  EXPECT_TRUE(says("uai", "no names"));
  EXPECT_TRUE(says("uai", "they are lost"));
  EXPECT_TRUE(write_network(pump, "xdsl", true).notes.empty());
  EXPECT_THROW(write_network(pump, "dne"), UsageError);
}

TEST(Writers, AMarkovNetworkKeepsItsPotentialsAsWritten) {
  const std::string text = "MARKOV\n2\n2 2\n2\n1 0\n2 1 0\n\n2\n 3 4\n\n4\n 0.1 0.2\n 0.9 0.8\n";
  const CompiledModel model(read_declared(Source::from_text(text, "f"), "uai"));
  EXPECT_EQ(write_network(model.declared(), "uai").text, text);
  EXPECT_THROW(write_network(model.declared(), "bif"), UsageError);
}

TEST(Writers, ANameChangedInAnotherToolWinsOverTheOldProperty) {
  const DeclaredModel model =
      read_declared(Source::from_text(R"(variable Heat { type discrete [2] { low, on_loud };
        property abduce_name = "Größe"; property abduce_state_name_0 = "on_loud: on, loud"; }
        probability (Heat) { table 0.5 0.5; })",
                                      "f"),
                    "bif");
  EXPECT_EQ(model.variables[0].name, "Heat");
  EXPECT_EQ(model.variables[0].states, (std::vector<std::string>{"low", "on, loud"}));
}

}  // namespace
}  // namespace abduce::formats
