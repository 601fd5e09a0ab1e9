#pragma once

#include <algorithm>
#include <vector>

namespace abduce {

/// Makes a set of `items`: ascending, and each once.
template <class T>
void sort_distinct(std::vector<T>& items) {
  std::sort(items.begin(), items.end());
  items.erase(std::unique(items.begin(), items.end()), items.end());
}

}  // namespace abduce
