#include "abduce/error.hpp"

#include <utility>

namespace abduce {
namespace {

std::string prefix(const Place& place) {
  if (place.file.empty()) return "";
  std::string text = place.file;
  if (place.line != 0) text += ':' + std::to_string(place.line);
  if (place.line != 0 && place.column != 0) text += ':' + std::to_string(place.column);
  return text + ": ";
}

}  // namespace

Error::Error(const std::string& message, Place place, std::vector<std::string> names)
    : std::runtime_error(prefix(place) + message),
      place_(std::move(place)),
      names_(std::move(names)) {}

}  // namespace abduce
