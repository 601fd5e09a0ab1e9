#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

namespace abduce {

/// A list of items for each of 0, 1, ..., in two flat arrays.
template <class T>
class Lists {
 public:
  using Pair = std::pair<std::uint32_t, T>;

  Lists() = default;
  /// Puts each pair's second in the list of its first, keeping their order.
  Lists(std::size_t count, std::span<const Pair> pairs) : items_(pairs.size()), starts_(count + 2) {
    for (const Pair& pair : pairs) ++starts_[pair.first + 2];
    for (std::size_t i = 1; i < starts_.size(); ++i) starts_[i] += starts_[i - 1];
    for (const Pair& pair : pairs) items_[starts_[pair.first + 1]++] = pair.second;
    starts_.pop_back();
  }

  void push(T item) { items_.push_back(item); }
  /// Ends the list that `push` has been adding to.
  void close() { starts_.push_back(static_cast<std::uint32_t>(items_.size())); }
  void add(std::span<const T> list) {
    items_.insert(items_.end(), list.begin(), list.end());
    close();
  }
  void reserve(std::size_t lists, std::size_t items) {
    starts_.reserve(lists + 1);
    items_.reserve(items);
  }

  [[nodiscard]] std::size_t size() const { return starts_.size() - 1; }
  [[nodiscard]] std::size_t items() const { return items_.size(); }
  [[nodiscard]] std::span<const T> operator[](std::size_t i) const {
    return {items_.data() + starts_[i], starts_[i + 1] - starts_[i]};
  }
  friend bool operator==(const Lists&, const Lists&) = default;

 private:
  std::vector<T> items_;
  std::vector<std::uint32_t> starts_{0};
};

}  // namespace abduce
