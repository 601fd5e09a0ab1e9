#pragma once

#include <gtest/gtest.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>

#include "abduce/cases.hpp"
#include "abduce/error.hpp"
#include "base/output_file.hpp"

/// Small tables of cases, and their results.
namespace abduce::case_tables {

using Kind = Answer::Kind;

inline const Column& column(const CaseResults& results, const std::string& name) {
  const auto found = std::ranges::find(results.columns, name, &Column::name);
  if (found == results.columns.end()) throw std::out_of_range("no column " + name);
  return *found;
}
inline double number(const CaseResults& results, const std::string& name, std::size_t row) {
  return column(results, name).numbers.at(row);
}
inline std::string text(const CaseResults& results, const std::string& name, std::size_t row) {
  const Column& found = column(results, name);
  return found.codes.at(row) < 0 ? "" : found.labels.at(found.codes[row]);
}

/// A column from its cells.
inline Column cells(const std::string& name, std::vector<std::string> labels) {
  Column made{name, std::move(labels)};
  for (std::size_t i = 0; i < made.labels.size(); ++i) made.codes.push_back(static_cast<int>(i));
  return made;
}

struct Written {
  std::string rows;
  CaseSummary summary;
};

inline Written answer_text(const Model& model, const std::string& table, const CaseOptions& options,
                           OutputFormat format = OutputFormat::csv) {
  const std::string path = ::testing::TempDir() + "abduce-cases-" + std::to_string(getpid());
  write_file(path, table);
  Written written;
  try {
    written.summary = answer_cases(
        model, path, {format, [&](std::string_view lines) { written.rows += lines; }}, options);
  } catch (const InputError& error) {
    written.rows = error.what();
  }
  std::filesystem::remove(path);
  return written;
}

inline const Model& asia() {
  static const Model model = Model::load("examples/asia.bif");
  return model;
}
inline CaseOptions diseases(Kind kind = Kind::explain) {
  return {.kind = kind, .question = {.hypotheses = {"bronc=yes", "lung=yes", "tub=yes"}}};
}

#define EXPECT_HOLDS(whole, part) \
  EXPECT_NE(std::string(whole).find(part), std::string::npos) << (whole)

}  // namespace abduce::case_tables
