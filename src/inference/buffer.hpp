#pragma once

#include <cstddef>
#include <cstdlib>
#include <memory>

namespace abduce::inference {

/// Memory that is aligned for vectors and, when large, on huge pages. Free it with `std::free`.
void* allocate_aligned(std::size_t bytes);

/// An array of numbers that starts out unset, since every entry is written before it is read.
template <class Number>
class Buffer {
 public:
  Buffer() = default;
  explicit Buffer(std::size_t size)
      : values_(static_cast<Number*>(allocate_aligned(size * sizeof(Number)))) {}

  [[nodiscard]] Number* data() const { return values_.get(); }

 private:
  struct Free {
    void operator()(Number* values) const { std::free(values); }
  };
  std::unique_ptr<Number, Free> values_;
};

}  // namespace abduce::inference
