#pragma once

#include <cstddef>
#include <functional>

namespace abduce {

/// Calls `body(index, worker)` for each index below `count`, with `worker` below `threads`. The
/// calling thread is worker 0. The exception of the lowest index that threw is thrown again.
///
/// Threads live for one loop (about 30 µs to start), which keeps the library safe across `fork`.
void parallel_for(std::size_t count, unsigned threads,
                  const std::function<void(std::size_t index, unsigned worker)>& body);

}  // namespace abduce
