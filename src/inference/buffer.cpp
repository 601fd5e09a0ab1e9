#include "inference/buffer.hpp"

#include <sys/mman.h>

#include <new>

namespace abduce::inference {

void* allocate_aligned(std::size_t bytes) {
  constexpr std::size_t kSmall = 1024;
  constexpr std::size_t kCacheLine = 64;
  constexpr std::size_t kHugePage = std::size_t{2} << 20U;
  const std::size_t alignment = bytes >= kHugePage / 2 ? kHugePage : kCacheLine;
  const std::size_t rounded = (bytes + alignment - 1) / alignment * alignment;
  void* memory = bytes < kSmall ? std::malloc(bytes + 1) : std::aligned_alloc(alignment, rounded);
  if (memory == nullptr) throw std::bad_alloc();
#ifdef MADV_HUGEPAGE
  // Faulting in small pages takes longer than all the arithmetic on them.
  if (alignment == kHugePage) madvise(memory, rounded, MADV_HUGEPAGE);
#endif
  return memory;
}

}  // namespace abduce::inference
