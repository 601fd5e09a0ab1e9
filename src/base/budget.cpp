#include "base/budget.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <limits>
#include <string>
#include <thread>

#include "abduce/error.hpp"
#include "base/machine.hpp"
#include "base/spelling.hpp"

namespace abduce {
namespace {

constexpr std::chrono::milliseconds kPollInterval{20};
constexpr std::chrono::milliseconds kReportInterval{100};
constexpr double kLongestLimit = 1e9;  // seconds; more would overflow the clock
constexpr double kAlwaysFits = 16 << 20;
/// Algorithms plan to fill the memory limit, and the allocator keeps some slack of its own.
constexpr double kMemoryMargin = 1.06;
/// Growth up to this stops no call, however low its limit.
constexpr double kNeverOutgrown = 32 << 20;

/// What a process with `resident` bytes of data has taken of a limit.
std::size_t share_held(std::size_t resident, std::size_t limit) {
  constexpr std::size_t kCode = 8 << 20;
  // In steps, so that the same question is sliced in the same way on nearly every run.
  constexpr std::size_t kStep = 4 << 20;
  const std::size_t held = kCode + (resident + kStep - 1) / kStep * kStep;
  // A limit that cannot be kept leaves some room all the same, since refusing would free nothing.
  return std::min(held, limit - std::min(limit, std::max(limit / 4, kCode)));
}

template <class TimePoint>
TimePoint after(TimePoint start, double seconds) {
  return start + std::chrono::duration_cast<typename TimePoint::duration>(
                     std::chrono::duration<double>(std::min(seconds, kLongestLimit)));
}

}  // namespace

struct Budget::Shared {
  bool was_cancelled(Clock::time_point now) {
    if (limits.cancelled && !cancelled && std::this_thread::get_id() == caller &&
        now >= next_poll) {
      next_poll = now + kPollInterval;
      if (limits.cancelled()) cancelled = true;
    }
    return cancelled;
  }

  std::size_t memory_limit() {
    if (memory == 0) memory = free_memory() / 2;
    return memory;
  }

  /// Whether the process has grown by more than the memory limit. Algorithms ask `fits` before
  /// they take much; this catches any that forgets to, or guesses wrong.
  bool outgrown(Clock::time_point now) {
    auto due = next_weighing.load();
    if (now < due || out_of_memory ||
        !next_weighing.compare_exchange_strong(due, now + kPollInterval)) {
      return out_of_memory;
    }
    // Under the default limit, which is vast, a short call is spared this reading.
    if (memory_before == 0) memory_before = resident_memory();
    const auto over = [&] {
      const double grown =
          static_cast<double>(resident_memory()) - static_cast<double>(memory_before);
      return grown > kNeverOutgrown && grown + static_cast<double>(held) >
                                           kMemoryMargin * static_cast<double>(memory_limit());
    };
    if (!over()) return false;
    give_back_freed_memory();
    if (over()) out_of_memory = true;
    return out_of_memory;
  }

  Limits limits;
  std::thread::id caller = std::this_thread::get_id();
  std::atomic<bool> cancelled{false};
  std::atomic<std::size_t> memory{0};
  /// The part of that limit which was taken when the call began.
  std::size_t held = 0;
  std::atomic<bool> out_of_memory{false};
  /// What the process held when the call began; 0 until that is known.
  std::atomic<std::size_t> memory_before{0};
  std::atomic<Clock::time_point> next_weighing{Clock::now() + kPollInterval};
  std::atomic<Clock::time_point> overtime_start{Clock::time_point::max()};
  // Only the calling thread touches these.
  Clock::time_point next_poll;
  Clock::time_point next_report;
};

Budget::Budget(const Limits& limits)
    : shared_(std::make_shared<Shared>()),
      seconds_(limits.time_limit.value_or(0)),
      threads_(limits.threads) {
  if (!(seconds_ >= 0)) {
    throw UsageError(fmt::format("the time limit is {}, but must be 0 (none) or more", seconds_));
  }
  if (!(limits.tolerance > 0 && limits.tolerance < 1)) {
    throw UsageError(
        fmt::format("the tolerance is {}, but must be above 0 and below 1", limits.tolerance));
  }
  shared_->limits = limits;
  shared_->memory = limits.memory_limit;
  if (limits.memory_limit != 0) {
    shared_->memory_before = resident_memory();
    if (limits.whole_process) {
      shared_->held = share_held(shared_->memory_before, limits.memory_limit);
      give_back_freed_blocks_above(limits.memory_limit / 64);
    }
  }
  if (seconds_ > 0) deadline_ = after(Clock::now(), seconds_);
}

Budget Budget::or_default(double seconds) const {
  Budget budget = *this;
  if (const auto deadline = after(Clock::now(), seconds);
      !shared_->limits.time_limit && deadline < deadline_) {
    budget.deadline_ = deadline;
    budget.seconds_ = seconds;
  }
  return budget;
}

Budget Budget::portion(double share) const {
  Budget budget = *this;
  if (const auto now = Clock::now(); deadline_ != Clock::time_point::max() && now < deadline_) {
    budget.deadline_ = after(now, share * std::chrono::duration<double>(deadline_ - now).count());
  }
  return budget;
}

Budget Budget::one_thread() const {
  Budget budget = *this;
  budget.memory_shares_ *= threads();
  budget.threads_ = 1;
  return budget;
}

Budget Budget::without_deadline() const {
  Budget budget = *this;
  budget.deadline_ = Clock::time_point::max();
  budget.stoppable_ = !shared_->cancelled && !shared_->out_of_memory;
  return budget;
}

Budget Budget::overtime(double seconds) const {
  Clock::time_point start = deadline_;
  if (cancelled()) {
    auto unset = Clock::time_point::max();
    shared_->overtime_start.compare_exchange_strong(unset, Clock::now());
    start = shared_->overtime_start;
  }
  Budget budget = without_deadline();
  if (start != Clock::time_point::max()) budget.deadline_ = after(start, seconds);
  return budget;
}

bool Budget::cancelled() const { return stoppable_ && shared_->was_cancelled(Clock::now()); }

bool Budget::expired() const {
  const auto now = Clock::now();
  return (stoppable_ && (shared_->was_cancelled(now) || shared_->outgrown(now))) ||
         now >= deadline_;
}

void Budget::check(std::string_view activity) const {
  if (!expired()) return;
  if (cancelled()) throw LimitError(fmt::format("interrupted while {}", activity));
  if (Clock::now() < deadline_) {
    throw LimitError(
        fmt::format("the memory limit of {} MiB was reached while {}; raise it with {}",
                    shared_->memory_limit() >> 20, activity, spelled("--memory-limit")));
  }
  throw LimitError(fmt::format("the time limit of {} s passed while {}; raise it with {}", seconds_,
                               activity, spelled("--time-limit")));
}

void Budget::report(double share, std::string_view status) const {
  Shared& shared = *shared_;
  if (!shared.limits.progress || std::this_thread::get_id() != shared.caller) return;
  if (const auto now = Clock::now(); now >= shared.next_report) {
    shared.next_report = now + kReportInterval;
    shared.limits.progress(share, status);
  }
}

std::optional<double> Budget::time_limit() const { return shared_->limits.time_limit; }

const Limits& Budget::limits() const { return shared_->limits; }

double Budget::seconds_left() const {
  if (deadline_ == Clock::time_point::max()) return std::numeric_limits<double>::infinity();
  return std::max(0.0, std::chrono::duration<double>(deadline_ - Clock::now()).count());
}

unsigned Budget::threads() const { return threads_ != 0 ? threads_ : usable_cores(); }

std::size_t Budget::memory() const {
  return (shared_->memory_limit() - shared_->held) / memory_shares_;
}

bool Budget::fits(double bytes) const {
  return (shared_->limits.memory_limit == 0 && bytes <= kAlwaysFits) ||
         bytes <= static_cast<double>(memory());
}

}  // namespace abduce
