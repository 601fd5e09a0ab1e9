#include "base/machine.hpp"

#include <malloc.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <fstream>
#include <string>
#include <thread>

namespace abduce {
namespace {

template <class T>
void tighten(std::optional<T>& quota, T found) {
  quota = std::min(quota.value_or(found), found);
}

/// "max" and -1 mean no limit, and fail to be read as a positive number.
void read_quotas(const std::filesystem::path& group, Quotas& quotas) {
  double time = 0;
  double period = 0;
  if ((std::ifstream(group / "cpu.max") >> time >> period ||
       (std::ifstream(group / "cpu.cfs_quota_us") >> time &&
        std::ifstream(group / "cpu.cfs_period_us") >> period)) &&
      time > 0 && period > 0) {
    tighten(quotas.cores, time / period);
  }
  for (const char* name : {"memory.max", "memory.limit_in_bytes"}) {
    if (std::size_t bytes = 0; std::ifstream(group / name) >> bytes) tighten(quotas.memory, bytes);
  }
}

const Quotas& own_quotas() {
  static const Quotas quotas = control_group_quotas();
  return quotas;
}

}  // namespace

Quotas control_group_quotas(const std::filesystem::path& root) {
  Quotas quotas;
  std::ifstream groups(root / "proc/self/cgroup");
  // Each line is ID:CONTROLLERS:PATH; version 2 has one line, with no controllers.
  for (std::string id, controllers, path; std::getline(groups, id, ':') &&
                                          std::getline(groups, controllers, ':') &&
                                          std::getline(groups, path);) {
    if (!controllers.empty() && controllers != "memory" && controllers != "cpu" &&
        controllers != "cpu,cpuacct") {
      continue;
    }
    std::filesystem::path group = root / "sys/fs/cgroup" / controllers;
    read_quotas(group, quotas);
    for (const auto& part : std::filesystem::path(path).relative_path()) {
      read_quotas(group /= part, quotas);
    }
  }
  return quotas;
}

unsigned usable_cores() {
  unsigned cores = 0;
#ifdef __linux__
  if (cpu_set_t set; sched_getaffinity(0, sizeof set, &set) == 0) cores = CPU_COUNT(&set);
#endif
  if (cores == 0) cores = std::max(1U, std::thread::hardware_concurrency());
  return static_cast<unsigned>(
      std::min<double>(cores, std::ceil(own_quotas().cores.value_or(cores))));
}

std::size_t free_memory() {
  std::size_t bytes = static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES)) * sysconf(_SC_PAGESIZE);
  std::size_t kibibytes = 0;
  std::ifstream meminfo("/proc/meminfo");
  for (std::string word; meminfo >> word && word != "MemAvailable:";) continue;
  if (meminfo >> kibibytes) bytes = kibibytes * 1024;
  for (const auto resource : {RLIMIT_AS, RLIMIT_DATA}) {
    rlimit cap{};
    if (getrlimit(resource, &cap) == 0) bytes = std::min<std::size_t>(bytes, cap.rlim_cur);
  }
  return std::min(bytes, own_quotas().memory.value_or(bytes));
}

std::size_t resident_memory() {
  std::size_t size = 0;
  std::size_t resident = 0;
  std::size_t shared = 0;
  std::ifstream("/proc/self/statm") >> size >> resident >> shared;
  return (resident - shared) * sysconf(_SC_PAGESIZE);
}

void give_back_freed_memory() {
#ifdef __GLIBC__
  malloc_trim(0);
#endif
}

void give_back_freed_blocks_above([[maybe_unused]] std::size_t bytes) {
#ifdef __GLIBC__
  // Between glibc's own first threshold and the most that it takes.
  const auto threshold = static_cast<int>(std::clamp<std::size_t>(bytes, 128 << 10, 32 << 20));
  mallopt(M_MMAP_THRESHOLD, threshold);
  mallopt(M_TRIM_THRESHOLD, 2 * threshold);
  mallopt(M_TOP_PAD, threshold);
#endif
}

void grow_heap_by_huge_pages() {
#ifdef __GLIBC__
  constexpr std::size_t kStep = 32 << 20;
  // A short command never gets beyond this, and so does not wait for a huge page to be cleared.
  constexpr std::size_t kSmallPages = 512 << 10;
  give_back_freed_blocks_above(kStep);
  void* volatile first = std::malloc(kSmallPages);  // which makes the heap take its step
  char* const end = static_cast<char*>(sbrk(0));
  std::free(first);
  madvise(end - kStep, kStep, MADV_HUGEPAGE);
#endif
}

}  // namespace abduce
