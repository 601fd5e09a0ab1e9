#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>

// What the machine, or the container within it, has to give.
namespace abduce {

/// The cores that the process may run on, but no more than its CPU quota keeps busy.
unsigned usable_cores();
/// The least of what the system, the container and `ulimit` leave, in bytes.
std::size_t free_memory();
/// The bytes that the process holds, apart from its code and mapped files.
std::size_t resident_memory();
/// The allocator keeps what is freed, which then counts as held. These make it let go: of all that
/// it can at once, and from now on of each large block, in the whole process.
void give_back_freed_memory();
void give_back_freed_blocks_above(std::size_t bytes);
/// For a program's `main`. Taking fresh pages one by one is up to a quarter of a command's time.
void grow_heap_by_huge_pages();

struct Quotas {
  std::optional<double> cores;
  std::optional<std::size_t> memory;
};

/// The tightest limits of a control group and those above it, for either version of cgroups.
/// `root` stands for "/", so that tests can supply their own.
Quotas control_group_quotas(const std::filesystem::path& root = "/");

}  // namespace abduce
