#include "table/data_set.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <set>
#include <span>
#include <utility>

#include "abduce/error.hpp"
#include "base/parallel.hpp"
#include "base/spelling.hpp"
#include "base/text.hpp"
#include "table/data_cells.hpp"
#include "table/data_column.hpp"
#include "table/delimited.hpp"

namespace abduce::table {
namespace {

std::optional<std::size_t> position_of(std::string_view wanted,
                                       const std::vector<std::string>& names) {
  auto found = std::ranges::find(names, wanted);
  if (found == names.end()) found = std::ranges::find(names, fold_case(trim(wanted)), fold_case);
  if (found == names.end()) return std::nullopt;
  return found - names.begin();
}

std::size_t column_named(std::string_view wanted, const std::vector<std::string>& names,
                         const std::string& table) {
  if (const auto found = position_of(wanted, names)) return *found;
  const std::string hint = did_you_mean(wanted, names);
  throw InputError(fmt::format("the table has no column '{}'{}", wanted,
                               hint.empty() ? "; its columns are " + listed(names) : hint),
                   {table}, {std::string(wanted)});
}

/// The cells of some rows, copied so that they outlast the splitter's next row.
struct CellBlock {
  [[nodiscard]] std::string_view cell(std::size_t index) const {
    return std::string_view(text).substr(starts[index], starts[index + 1] - starts[index]);
  }

  std::string text;
  std::vector<std::uint32_t> starts;
};

/// Whether the table's last row is a spreadsheet's row of sums: the word for that, which starts no
/// row before it, and then only numbers and blanks.
bool ends_in_totals(std::span<const Record> records, const TableReader& reader) {
  CellSplitter splitter(reader.separator());
  const auto is_labelled = [&](const Record& record) {
    const std::vector<std::string_view>& cells = splitter.split(record.text);
    std::string label = cells.empty() ? "" : fold_case(cells[0]);
    if (label.ends_with(':')) label.pop_back();
    return label == "total" || label == "totals" || label == "grand total" || label == "sum";
  };
  if (!is_labelled(records.back())) return false;
  const auto is_sum = [](std::string_view cell) {
    return is_missing(cell) || read_number(cell, '.') || read_number(cell, ',');
  };
  return std::ranges::all_of(std::span(splitter.split(records.back().text)).subspan(1), is_sum) &&
         reader.peek().empty() && std::ranges::count_if(records, is_labelled) == 1;
}

class DataSetReader {
 public:
  DataSetReader(std::string name, const DataOptions& options, const Budget& budget)
      : options_(options), budget_(budget) {
    data_.name = std::move(name);
  }

  void read_file() {
    TableReader reader{std::filesystem::path(data_.name)};
    reader.find_header([&](std::string_view name) {
      if (options_.known) return options_.known(name);
      return position_of(name, options_.targets) || (!name.empty() && !read_number(name, '.'));
    });
    data_.notes = reader.notes();
    declare(reader.header(), reader.separator() == ';' ? ',' : '.');
    constexpr std::size_t kCellsInABlock = 1 << 14;
    const std::size_t width = names_.size();
    const std::size_t block_rows = kCellsInABlock / width + 1;
    std::vector<Record> records;
    std::vector<CellBlock> blocks(16);
    while (reader.next(block_rows * blocks.size(), records), !records.empty()) {
      budget_.check("reading the table");
      budget_.report(reader.progress(), "reading the table");
      if (ends_in_totals(records, reader)) {
        data_.notes.push_back(
            fmt::format("Line {} holds totals, and was left out.", records.back().line));
        records.pop_back();
      }
      const std::size_t used = (records.size() + block_rows - 1) / block_rows;
      const unsigned threads = used > 1 ? budget_.threads() : 1;
      parallel_for(used, threads, [&](std::size_t b, unsigned /*worker*/) {
        const auto rest = std::span(records).subspan(b * block_rows);
        split(rest.first(std::min(block_rows, rest.size())), reader.separator(), blocks[b]);
      });
      parallel_for(width, threads, [&](std::size_t column, unsigned /*worker*/) {
        if (!readers_[column]) return;
        for (const CellBlock& block : std::span(blocks).first(used)) {
          for (std::size_t at = column; at + 1 < block.starts.size(); at += width) {
            readers_[column]->add(block.cell(at));
          }
        }
      });
      for (const Record& record : records) data_.lines.push_back(record.line);
      check_memory();
    }
  }

  void read_columns(const std::vector<Column>& columns) {
    std::vector<std::string> header;
    header.reserve(columns.size());
    for (const Column& column : columns) header.push_back(column.name);
    declare(header, '.');
    const auto length = [](const Column& column) {
      return column.kind == Column::Kind::text ? column.codes.size() : column.numbers.size();
    };
    const std::size_t rows = columns.empty() ? 0 : length(columns[0]);
    for (std::size_t row = 0; row < rows; ++row) data_.lines.push_back(row + 1);
    parallel_for(columns.size(), threads(), [&](std::size_t i, unsigned /*worker*/) {
      const Column& column = columns[i];
      if (length(column) != rows) {
        throw UsageError(fmt::format("the column {} needs a value for each of the table's {}",
                                     column.name, counted(rows, "row")));
      }
      if (!column.codes.empty() && std::ranges::max(column.codes) >= std::ssize(column.labels)) {
        throw UsageError(fmt::format("the column {} has a code without a label", column.name));
      }
      budget_.check("reading the table");
      if (readers_[i]) readers_[i]->take(column);
    });
  }

  DataSet finish() && {
    data_.rows = data_.lines.size();
    if (data_.rows == 0) throw InputError("the table has no rows of cases", {data_.name});
    std::vector<ColumnReader::Result> results(readers_.size());
    parallel_for(readers_.size(), threads(), [&](std::size_t i, unsigned /*worker*/) {
      budget_.check("reading the table");
      if (readers_[i]) {
        results[i] = std::move(*readers_[i]).finish();
        readers_[i].reset();
      } else {
        results[i].left_out = "ignored";
      }
    });
    for (std::size_t i = 0; i < results.size(); ++i) {
      ColumnReader::Result& result = results[i];
      if (i == weights_) {
        read_weights(result);
      } else if (!result.left_out.empty()) {
        data_.left_out.push_back({names_[i], result.left_out});
      } else {
        data_.notes.insert(data_.notes.end(), result.notes.begin(), result.notes.end());
        data_.columns.push_back(std::move(result.column));
      }
    }
    if (std::ranges::count(data_.weights, 0.0) > 0) drop_weightless_rows();
    return std::move(data_);
  }

 private:
  [[nodiscard]] unsigned threads() const {
    return data_.lines.size() * names_.size() > (1 << 16) ? budget_.threads() : 1;
  }

  void name_columns(const std::vector<std::string>& header) {
    std::set<std::string> taken;
    for (const std::string& heading : header) {
      if (!is_utf8(heading)) {
        throw InputError("a heading is not UTF-8; save the table as UTF-8", {data_.name});
      }
      const std::string base =
          heading.empty() ? fmt::format("column {}", names_.size() + 1) : heading;
      std::string name = base;
      for (int copy = 2; !taken.insert(name).second; ++copy) {
        name = fmt::format("{} ({})", base, copy);
      }
      if (name != base) {
        data_.notes.push_back(
            fmt::format("Two columns are headed {}; the later is called {}.", base, name));
      }
      names_.push_back(name);
    }
  }

  void declare(const std::vector<std::string>& header, char decimal_mark) {
    using Kind = Declaration::Kind;
    name_columns(header);
    const Declaration usual{options_.known ? Kind::as_written : Kind::guess,
                            static_cast<bool>(options_.known), decimal_mark};
    std::vector<Declaration> declared(names_.size(), usual);
    const auto mark = [&](const std::vector<std::string>& names, Kind kind) {
      for (const std::string& name : names) {
        declared[column_named(name, names_, data_.name)] = {kind, true, decimal_mark};
      }
    };
    mark(options_.keep, usual.kind);
    mark(options_.targets, options_.known ? Kind::as_written : Kind::discrete);
    mark(options_.categories, Kind::category);
    mark(options_.numbers, Kind::number);
    weights_ = options_.weights.empty() ? position_of("NumCases", names_)
                                        : column_named(options_.weights, names_, data_.name);
    if (weights_) declared[*weights_] = {Kind::number, true, decimal_mark};
    readers_.resize(names_.size());
    for (std::size_t i = 0; i < names_.size(); ++i) readers_[i].emplace(names_[i], declared[i]);
    for (const std::string& name : options_.ignore) {
      readers_[column_named(name, names_, data_.name)].reset();
    }
    if (weights_ && !readers_[*weights_]) weights_.reset();
    for (const std::string& name : options_.targets) {
      const std::size_t target = column_named(name, names_, data_.name);
      if (readers_[target] && target != weights_) continue;
      throw UsageError(fmt::format("{} is a target, so {} cannot name it", name,
                                   spelled(readers_[target] ? "--weights" : "--ignore")));
    }
  }

  void split(std::span<const Record> records, char separator, CellBlock& block) const {
    const std::size_t width = names_.size();
    CellSplitter splitter(separator);
    block.text.clear();
    block.starts.assign(1, 0);
    for (const Record& record : records) {
      if (record.unclosed) {
        throw InputError("a quotation mark is never closed", {data_.name, record.line});
      }
      std::span<const std::string_view> cells = splitter.split(record.text);
      while (cells.size() > width && trim(cells.back()).empty()) {
        cells = cells.first(cells.size() - 1);
      }
      // Between spaces a blank leaves no trace, so nothing tells which cell a short row lacks.
      if (cells.size() > width || (is_lined_up(separator) && cells.size() < width)) {
        throw InputError(
            fmt::format("the row has {}, but the header {}; give each column a "
                        "heading, and put quotes around a cell that holds the separator",
                        counted(cells.size(), "cell"), width),
            {data_.name, record.line});
      }
      for (std::size_t column = 0; column < width; ++column) {
        if (column < cells.size()) block.text += cells[column];
        block.starts.push_back(block.text.size());
      }
    }
  }

  void check_memory() const {
    double bytes = 0;
    for (const auto& reader : readers_) bytes += reader ? static_cast<double>(reader->bytes()) : 0;
    if (budget_.fits(bytes)) return;
    throw LimitError(fmt::format("the table does not fit in memory; raise {}, or use fewer rows",
                                 spelled("--memory-limit")),
                     {data_.name, data_.lines.back()});
  }

  void read_weights(ColumnReader::Result& result) {
    data_.weights = std::move(result.column.numbers);
    const auto bad = std::ranges::find_if(data_.weights, [](double x) { return !(x >= 0); });
    if (bad != data_.weights.end()) {
      throw InputError(fmt::format("{} holds the weights, so each cell must be a number from 0 up",
                                   result.column.name),
                       {data_.name, data_.lines[bad - data_.weights.begin()]});
    }
    data_.notes.push_back(
        fmt::format("Each row counts as the number of cases in {}.", result.column.name));
  }

  void drop_weightless_rows() {
    const std::vector<double> weights = data_.weights;
    const auto filter = [&](auto& cells) {
      std::size_t kept = 0;
      for (std::size_t row = 0; row < cells.size(); ++row) {
        if (weights[row] > 0) cells[kept++] = cells[row];
      }
      cells.resize(kept);
    };
    filter(data_.weights);
    filter(data_.lines);
    data_.rows = data_.lines.size();
    if (data_.rows == 0) throw InputError("every row has a weight of 0", {data_.name});
    for (DataColumn& column : data_.columns) {
      filter(column.codes);
      filter(column.numbers);
      drop_unused_labels(column);
      column.blanks = 0;
      for (std::size_t row = 0; row < data_.rows; ++row) column.blanks += column.blank(row) ? 1 : 0;
    }
  }

  static void drop_unused_labels(DataColumn& column) {
    std::vector<std::int32_t> renamed(column.labels.size(), DataColumn::kBlank);
    for (const std::int32_t code : column.codes) {
      if (code >= 0) renamed[code] = 0;
    }
    const std::vector<std::string> labels = std::exchange(column.labels, {});
    const std::vector<double> values = std::exchange(column.values, {});
    for (std::size_t code = 0; code < labels.size(); ++code) {
      if (renamed[code] == DataColumn::kBlank) continue;
      renamed[code] = static_cast<std::int32_t>(column.labels.size());
      column.labels.push_back(labels[code]);
      if (!values.empty()) column.values.push_back(values[code]);
    }
    for (std::int32_t& code : column.codes) code = code < 0 ? code : renamed[code];
  }

  const DataOptions& options_;
  const Budget& budget_;
  DataSet data_;
  std::vector<std::string> names_;
  /// None for a column that is ignored.
  std::vector<std::optional<ColumnReader>> readers_;
  std::optional<std::size_t> weights_;
};

}  // namespace

std::size_t DataSet::find(std::string_view wanted) const {
  std::vector<std::string> names;
  names.reserve(columns.size());
  for (const DataColumn& column : columns) names.push_back(column.name);
  return column_named(wanted, names, name);
}

DataSet read_data_set(const TableInput& table, const DataOptions& options, const Budget& budget) {
  DataSetReader reader(table.name, options, budget);
  table.columns ? reader.read_columns(*table.columns) : reader.read_file();
  return std::move(reader).finish();
}

}  // namespace abduce::table
