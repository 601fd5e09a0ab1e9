#pragma once

#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "abduce/cases.hpp"
#include "base/budget.hpp"
#include "cases/block.hpp"
#include "cases/sheet.hpp"

namespace abduce::api {

/// Writes the answers to a table as CSV or as JSON lines.
class RowWriter {
 public:
  RowWriter(const CaseSink& sink, const Budget& budget) : sink_(sink), budget_(budget) {}

  void write(std::span<const std::string> passed, const cases::Block& block,
             const cases::Sheet& sheet);

 private:
  void start(std::span<const std::string> passed, const cases::Sheet& sheet);
  void write_csv(const cases::Block& block, std::size_t row, std::string& text) const;
  void write_json(const cases::Block& block, std::size_t row, std::string& text) const;

  const CaseSink& sink_;
  const Budget& budget_;
  std::vector<std::string> passed_names_;
  std::vector<const cases::Output*> columns_;
  std::vector<std::string> pieces_;
};

/// Gathers the answers to a table in memory.
class ColumnGatherer {
 public:
  void add(std::span<const std::string> passed, const cases::Block& block,
           const cases::Sheet& sheet);
  [[nodiscard]] std::vector<Column> take() { return std::move(columns_); }

 private:
  void add_texts(std::size_t column, std::span<const std::string> texts);

  std::vector<Column> columns_;
  /// For each column: the code of each label.
  std::vector<std::unordered_map<std::string, std::int32_t>> codes_;
};

}  // namespace abduce::api
