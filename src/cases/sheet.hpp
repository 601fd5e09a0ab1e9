#pragma once

#include <cstddef>
#include <deque>
#include <limits>
#include <string>
#include <utility>
#include <vector>

#include "abduce/cases.hpp"

namespace abduce::cases {

constexpr double kNoValue = std::numeric_limits<double>::quiet_NaN();

/// One column of the answers to a block. Each row has a number or a text, as `kind` says.
struct Output {
  std::string name;
  Column::Kind kind = Column::Kind::number;
  std::vector<double> numbers;
  std::vector<std::string> texts;
};

/// The answers to a block. Each part of the work adds its columns once, and fills them for every
/// block; what it does not fill stays blank.
class Sheet {
 public:
  /// The column stays where it is as others are added.
  Output& add(std::string name, Column::Kind kind = Column::Kind::number) {
    return columns_.emplace_back(Output{std::move(name), kind});
  }
  [[nodiscard]] const std::deque<Output>& columns() const { return columns_; }

  void reset(std::size_t rows) {
    for (Output& column : columns_) {
      if (column.kind == Column::Kind::text) {
        column.texts.resize(rows);
        for (std::string& text : column.texts) text.clear();
      } else {
        column.numbers.assign(rows, kNoValue);
      }
    }
  }

 private:
  std::deque<Output> columns_;
};

}  // namespace abduce::cases
