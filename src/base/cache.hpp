#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <mutex>
#include <utility>
#include <vector>

namespace abduce {

/// The few most recently used results of a pure function, safe to share between threads.
///
/// It never waits for its lock: a busy cache is a miss. So a lock that was held when the process
/// forked costs the child time, and cannot hang it.
template <class Key, class Value>
class Cache {
 public:
  explicit Cache(std::size_t capacity) : capacity_(capacity) {}

  [[nodiscard]] std::shared_ptr<const Value> find(const Key& key) {
    const std::unique_lock lock(mutex_, std::try_to_lock);
    if (!lock) return nullptr;
    const auto found = std::ranges::find(entries_, key, &Entry::first);
    if (found == entries_.end()) return nullptr;
    std::rotate(found, found + 1, entries_.end());
    return entries_.back().second;
  }

  std::shared_ptr<const Value> keep(Key key, Value value) {
    auto kept = std::make_shared<const Value>(std::move(value));
    if (const std::unique_lock lock(mutex_, std::try_to_lock); lock) {
      if (entries_.size() == capacity_) entries_.erase(entries_.begin());
      entries_.emplace_back(std::move(key), kept);
    }
    return kept;
  }

  template <class Compute>
  std::shared_ptr<const Value> get(Key key, Compute compute) {
    if (auto found = find(key)) return found;
    Value value = compute();
    return keep(std::move(key), std::move(value));
  }

 private:
  using Entry = std::pair<Key, std::shared_ptr<const Value>>;
  std::size_t capacity_;
  std::mutex mutex_;
  std::vector<Entry> entries_;
};

}  // namespace abduce
