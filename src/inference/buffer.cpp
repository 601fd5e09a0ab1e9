#include "inference/buffer.hpp"

#include <sys/mman.h>

#include <cstdlib>
#include <new>
#include <utility>

namespace abduce::inference {
namespace {

constexpr std::size_t kSmallBlock = 1024;
constexpr std::size_t kCacheLine = 64;
constexpr std::size_t kHugePage = std::size_t{2} << 20U;
constexpr std::size_t kLargestSpare = std::size_t{64} << 20U;

/// Clearing fresh pages takes the system longer than the arithmetic on them takes us, so each
/// thread keeps one block for its next plan.
struct Spare {
  Spare() = default;
  Spare(const Spare&) = delete;
  Spare& operator=(const Spare&) = delete;
  ~Spare() {
    std::free(std::exchange(memory, nullptr));
    bytes = kLargestSpare;  // Blocks that outlive their thread's spare are simply freed.
  }

  void* memory = nullptr;
  std::size_t bytes = 0;
};

thread_local Spare spare_block;

}  // namespace

void ReleaseBlock::operator()(void* memory) const {
  if (bytes >= kHugePage && bytes <= kLargestSpare && bytes > spare_block.bytes) {
    std::swap(memory, spare_block.memory);
    spare_block.bytes = bytes;
  }
  std::free(memory);
}

void release_spare_block() {
  if (spare_block.memory == nullptr) return;
  std::free(std::exchange(spare_block.memory, nullptr));
  spare_block.bytes = 0;
}

Block allocate_block(std::size_t bytes) {
  const std::size_t alignment = bytes >= kHugePage / 2 ? kHugePage : kCacheLine;
  if (alignment == kHugePage && spare_block.memory != nullptr && spare_block.bytes >= bytes) {
    return {std::exchange(spare_block.memory, nullptr), {std::exchange(spare_block.bytes, 0)}};
  }
  if (alignment == kHugePage) release_spare_block();
  const std::size_t rounded = (bytes + alignment - 1) / alignment * alignment;
  void* memory =
      bytes < kSmallBlock ? std::malloc(bytes + 1) : std::aligned_alloc(alignment, rounded);
  if (memory == nullptr) throw std::bad_alloc();
#ifdef MADV_HUGEPAGE
  if (alignment == kHugePage) madvise(memory, rounded, MADV_HUGEPAGE);
#endif
  return {memory, {rounded}};
}

}  // namespace abduce::inference
