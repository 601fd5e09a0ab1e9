#pragma once

#include <cstddef>
#include <memory>

namespace abduce::inference {

struct ReleaseBlock {
  void operator()(void* memory) const;
  std::size_t bytes;
};
using Block = std::unique_ptr<void, ReleaseBlock>;

/// Memory that is aligned for vectors and, when large, on huge pages.
Block allocate_block(std::size_t bytes);
/// Each thread keeps its last large block for the next. Work that fills the memory limit by other
/// means gives it back first.
void release_spare_block();

/// An array of numbers that starts out unset, since every entry is written before it is read.
template <class Number>
class Buffer {
 public:
  Buffer() = default;
  explicit Buffer(std::size_t size) : block_(allocate_block(size * sizeof(Number))) {}

  [[nodiscard]] Number* data() const { return static_cast<Number*>(block_.get()); }

 private:
  Block block_;
};

}  // namespace abduce::inference
