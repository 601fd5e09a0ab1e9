#pragma once

#include <cstddef>
#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "abduce/error.hpp"

struct csv_parser;
struct gzFile_s;

namespace abduce::formats {

/// The longest row of a table.
constexpr std::size_t kMaxRowBytes = std::size_t{1} << 20;

/// One row of a table, as written.
struct Record {
  std::string_view text;
  std::size_t line = 0;
  /// A cell opens with a quotation mark that nothing closes.
  bool unclosed = false;
};

/// Cuts rows into cells, without their quotes and the space around them. One serves one thread.
class CellSplitter {
 public:
  explicit CellSplitter(char separator);

  /// The cells last until the next call.
  const std::vector<std::string_view>& split(std::string_view row);

 private:
  std::unique_ptr<csv_parser, void (*)(csv_parser*)> parser_;
  std::vector<std::string_view> cells_;
  std::string storage_;
  std::size_t used_ = 0;
};

/// Reads delimited text, gzipped or not, a few rows at a time. It only finds where rows end, so
/// that any number of threads can split them.
class TableReader {
 public:
  explicit TableReader(const std::filesystem::path& path);
  TableReader(std::string text, std::string name);

  /// Takes the first row with a name that `known` accepts as the header, and so learns the
  /// separator and passes any title. If there is no such row, takes the widest near the top.
  void find_header(const std::function<bool(std::string_view)>& known);
  [[nodiscard]] const std::vector<std::string>& header() const { return header_; }
  [[nodiscard]] char separator() const { return separator_; }
  [[nodiscard]] Place header_place() const { return {name_, header_line_}; }

  /// Up to `most` rows, which last until the next call; none at the end. Empty rows are passed.
  void next(std::size_t most, std::vector<Record>& records);
  /// The share of the file that has been given out; negative if its size is unknown.
  [[nodiscard]] double progress() const;

 private:
  struct Cursor {
    std::size_t offset = 0;
    std::size_t line = 1;
  };

  void refill();
  bool next_record(Cursor& cursor, char separator, Record& record) const;

  std::string name_;
  std::unique_ptr<gzFile_s, int (*)(gzFile_s*)> file_;
  bool at_end_ = false;
  double file_size_ = 0;
  double bytes_read_ = 0;

  std::string buffer_;
  Cursor cursor_;
  char separator_ = ',';
  std::vector<std::string> header_;
  std::size_t header_line_ = 0;
};

}  // namespace abduce::formats
