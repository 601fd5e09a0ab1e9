#include "base/output_file.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <random>
#include <utility>

#include "abduce/error.hpp"

namespace abduce {

namespace fs = std::filesystem;

OutputFile::OutputFile(const fs::path& path) : name_(path), target_(path) {
  std::error_code ignored;
  const fs::file_status status = fs::status(path, ignored);
  if (fs::exists(status) && !fs::is_regular_file(status)) {
    file_ = std::fopen(path.c_str(), "wb");
  } else {
    if (fs::exists(status)) {
      if (access(path.c_str(), W_OK) != 0) fail();
      target_ = fs::canonical(path, ignored);  // A link stays a link.
    }
    draft_ = target_.parent_path() / fmt::format(".abduce-{:08x}.part", std::random_device{}());
    file_ = std::fopen(draft_.c_str(), "wbx");
    if (file_ != nullptr && fs::exists(status)) {
      fs::permissions(draft_, status.permissions(), ignored);
    }
  }
  if (file_ == nullptr) fail();
}

OutputFile::~OutputFile() {
  if (file_ != nullptr) std::fclose(file_);
  if (!draft_.empty()) std::remove(draft_.c_str());
}

void OutputFile::write(std::string_view text) {
  if (!text.empty() && std::fwrite(text.data(), 1, text.size(), file_) != text.size()) fail();
}

void OutputFile::commit() {
  if (std::fflush(file_) != 0 || (!draft_.empty() && fsync(fileno(file_)) != 0)) fail();
  if (std::fclose(std::exchange(file_, nullptr)) != 0) fail();
  if (!draft_.empty() && std::rename(draft_.c_str(), target_.c_str()) != 0) fail();
  draft_.clear();
}

void OutputFile::fail() const {
  throw InputError(fmt::format("cannot write it: {}", std::strerror(errno)), {name_.string()});
}

void write_file(const fs::path& path, std::string_view text) {
  OutputFile file(path);
  file.write(text);
  file.commit();
}

}  // namespace abduce
