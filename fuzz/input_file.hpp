#pragma once

#include <unistd.h>

#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>

#include "abduce/error.hpp"
#include "base/output_file.hpp"

/// For readers that take a path: gives `read` a file that holds the input.
inline int read_as_file(const std::uint8_t* data, std::size_t size, const char* extension,
                        const std::function<void(const std::filesystem::path&)>& read) {
  const std::filesystem::path path = std::filesystem::temp_directory_path() /
                                     ("abduce-fuzz-" + std::to_string(getpid()) + extension);
  abduce::write_file(path, std::string(data, data + size));
  try {
    read(path);
  } catch (const abduce::Error&) {  // NOLINT(bugprone-empty-catch): a refusal is a right answer
  }
  std::filesystem::remove(path);
  return 0;
}
