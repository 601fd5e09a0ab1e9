#include "base/source.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "base/encoding.hpp"
#include "base/environment.hpp"
#include "base/input_file.hpp"
#include "base/text.hpp"

namespace abduce {
namespace {

constexpr std::size_t kExcerptReach = 60;

std::size_t line_start(std::string_view text, std::size_t offset) {
  return text.substr(0, offset).rfind('\n') + 1;  // npos + 1 is 0
}

}  // namespace

Source Source::read(const std::filesystem::path& path) {
  InputFile file(path);
  constexpr unsigned kChunk = 1U << 16;
  const std::size_t limit = limit_from_environment("ABDUCE_MAX_FILE_BYTES", kMaxFileBytes);
  std::string text;
  if (file.size() <= limit) text.reserve(file.size() + kChunk);
  // Room that is made is also cleared, so the end of a small file is looked for in a small step.
  while (file.read(text, text.size() == file.size() ? 1 : kChunk) > 0) {
    if (text.size() > limit) {
      throw LimitError(
          fmt::format("it holds more than {} bytes; raise ABDUCE_MAX_FILE_BYTES to read it", limit),
          {path.string()});
    }
  }
  return from_text(std::move(text), path.string());
}

Source Source::from_text(std::string text, std::string name) {
  if (is_marked_utf16(text)) text = to_utf8(text, "UTF-16").value_or(text);
  if (text.starts_with("\xEF\xBB\xBF")) text.erase(0, 3);
  Source source{std::move(name), std::move(text)};
  if (const std::size_t zero = source.text.find('\0'); zero != std::string::npos) {
    throw InputError("this is not UTF-8 text (it may be UTF-16, or binary); save it as UTF-8",
                     source.place(zero));
  }
  return source;
}

Place Source::place(std::size_t offset) const {
  const std::string_view before = std::string_view(text).substr(0, offset);
  return {name, 1 + static_cast<std::size_t>(std::ranges::count(before, '\n')),
          1 + count_characters(before.substr(line_start(text, offset)))};
}

std::string Source::excerpt(std::size_t offset) const {
  offset = std::min(offset, text.size());
  std::size_t first = std::max(line_start(text, offset), offset - std::min(offset, kExcerptReach));
  std::size_t last =
      std::min({text.find_first_of("\r\n", offset), text.size(), offset + kExcerptReach});
  while (first < offset && continues_character(text[first])) ++first;
  while (last > offset && continues_character(text[last])) --last;
  std::string line = text.substr(first, last - first);
  std::ranges::replace_if(line, [](unsigned char c) { return c < ' '; }, ' ');
  const std::size_t indent = count_characters(std::string_view(line).substr(0, offset - first));
  return fmt::format("  {}\n  {:{}}^", line, "", indent);
}

}  // namespace abduce
