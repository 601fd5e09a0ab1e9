#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace abduce::report {

/// Writes JSON as it goes, on one line, with no tree in between. Numbers keep every digit;
/// infinities become "inf" and "-inf", and NaN and empty optionals null.
///
///     JsonWriter json;
///     json.begin_object().field("exact", true);
///     json.objects("rows", rows, [&](const Row& row) { json.field("name", row.name); });
///     return json.end_object().finish();
///
/// The Python module overrides the virtual functions, to make its objects with no text in between.
class JsonWriter {
 public:
  virtual ~JsonWriter() = default;

  JsonWriter& begin_object() { return open('{'); }
  JsonWriter& end_object() { return close('}'); }
  JsonWriter& begin_array() { return open('['); }
  JsonWriter& end_array() { return close(']'); }
  virtual JsonWriter& key(std::string_view name);

  virtual JsonWriter& null() { return literal("null"); }
  virtual JsonWriter& value(bool truth) { return literal(truth ? "true" : "false"); }
  JsonWriter& value(double number);
  /// Bytes that are not UTF-8 become U+FFFD.
  virtual JsonWriter& value(std::string_view text);
  JsonWriter& value(const char* text) { return value(std::string_view(text)); }
  template <std::integral Integer>
  JsonWriter& value(Integer number) {
    return number < 0 ? finite(static_cast<double>(number)) : whole(number);
  }
  template <class T>
  JsonWriter& value(const std::optional<T>& maybe) {
    return maybe ? value(*maybe) : null();
  }
  template <class T>
  JsonWriter& value(const std::vector<T>& items) {
    begin_array();
    for (const T& item : items) value(item);
    return end_array();
  }

  template <class T>
  JsonWriter& field(std::string_view name, const T& content) {
    return key(name).value(content);
  }
  /// An array with one object for each item, whose fields `write(item)` gives.
  template <class Items, class Write>
  JsonWriter& objects(std::string_view name, const Items& items, Write write) {
    key(name).begin_array();
    for (const auto& item : items) {
      begin_object();
      write(item);
      end_object();
    }
    return end_array();
  }

  /// The text so far, with a final newline. The writer starts afresh, as JSON lines need.
  std::string finish();

 private:
  virtual JsonWriter& open(char bracket);
  virtual JsonWriter& close(char bracket);
  virtual JsonWriter& finite(double number);
  virtual JsonWriter& whole(std::uint64_t number) { return literal(std::to_string(number)); }
  JsonWriter& literal(std::string_view text);

  std::string text_;
  bool needs_comma_ = false;
};

}  // namespace abduce::report
