#include "commands/session.hpp"

#include <fmt/format.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cmath>
#include <cstdlib>
#include <cstring>

#include "abduce/error.hpp"
#include "base/encoding.hpp"
#include "base/output_file.hpp"
#include "base/output_guard.hpp"
#include "base/text.hpp"
#include "commands/command.hpp"
#include "commands/signals.hpp"
#include "report/terminal_text.hpp"

namespace abduce::commands {
namespace {

constexpr std::size_t kWidestText = 120;
/// Quicker work shows no progress.
constexpr std::chrono::milliseconds kProgressDelay{400};
constexpr std::size_t kProgressBarWidth = 16;
constexpr std::string_view kClearLine = "\r\x1b[K";

std::string_view environment(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

bool is_terminal(int stream) { return isatty(stream) != 0 && environment("TERM") != "dumb"; }

/// The terminal's columns or rows; or else those of the environment's `variable`, or `usual`.
std::size_t extent(int stream, unsigned short winsize::* side, const char* variable,
                   std::size_t usual) {
  if (winsize size{}; ioctl(stream, TIOCGWINSZ, &size) == 0 && size.*side > 0) return size.*side;
  const double given = parse_number(environment(variable)).value_or(0);
  return given >= 1 && given < 1e4 ? static_cast<std::size_t>(given) : usual;
}

std::size_t terminal_width(int stream) {
  return extent(stream, &winsize::ws_col, "COLUMNS", RenderOptions{}.width);
}

/// Returns 0, or the system's error number.
int write_all(int stream, std::string_view text) {
  while (!text.empty()) {
    if (const ssize_t written = ::write(stream, text.data(), text.size()); written >= 0) {
      text.remove_prefix(written);
    } else if (errno == EAGAIN) {
      pollfd wanted{stream, POLLOUT, 0};
      poll(&wanted, 1, -1);
    } else if (errno != EINTR) {
      return errno;
    }
  }
  return 0;
}

}  // namespace

void check_output_file(const std::string& file, const std::vector<std::string>& inputs) {
  check_output(file, FileKind::program, inputs);
}

Session::Session() = default;

Session::~Session() { clear_progress(); }

void Session::add_options(Command& command) {
  const auto format = [&](const char* names, bool& chosen, const char* help) {
    command.add(names, "", help, [this, &chosen](const Value&) {
      chosen = true;
      if (json_ && csv_) throw UsageError("choose only one of --json and --csv");
    });
  };
  command.section("Output");
  command.flag("-a,--all", all_, "Show everything, and say what each measure means");
  format("--json", json_, "Print JSON");
  if (command.has_csv) format("--csv", csv_, "Print the main table as CSV");
  command.add("--html", "FILE", "Also write a report that opens in any browser; - prints it",
              [this](const Value& value) {
                html_file_ = value.path();
                check_output(html_file_, FileKind::page);
              });
  command.choice<Colour>(
      "--colour,--color", colour_,
      {{"auto", Colour::automatic}, {"always", Colour::always}, {"never", Colour::never}},
      "When to use colour");
  command.add_limits(limits_);
}

Limits Session::limits() {
  Limits limits = limits_;
  limits.cancelled = interrupted;
  limits.whole_process = true;
  if (is_terminal(STDERR_FILENO)) {
    limits.progress = [this](double share, std::string_view text) { show_progress(share, text); };
  }
  return limits;
}

RenderOptions Session::render_options() const {
  const bool wanted = is_terminal(STDOUT_FILENO) && environment("NO_COLOR").empty();
  return {.format = json_  ? OutputFormat::json
                    : csv_ ? OutputFormat::csv
                           : OutputFormat::text,
          .width = std::min(terminal_width(STDOUT_FILENO), kWidestText),
          .colour = colour_ == Colour::automatic ? wanted : colour_ == Colour::always,
          .show_all = all_,
          .height = extent(STDOUT_FILENO, &winsize::ws_row, "LINES", RenderOptions{}.height)};
}

void Session::show(const Result& result) {
  write_page(result.render);
  if (html_file_ != "-") print_report(result.render(render_options()));
  if (!csv_) return;
  for (const std::string& line : result.notes) note(line);
}

void Session::write_page(const std::function<std::string(const RenderOptions&)>& render) {
  if (html_file_.empty()) return;
  check_output(html_file_, FileKind::page);  // Only now are all the inputs known.
  write(html_file_, render({.format = OutputFormat::html, .show_all = all_}));
}

void Session::print(std::string_view text) {
  isatty(STDOUT_FILENO) != 0 ? print_as_is(report::printable(text)) : print_as_is(text);
}

void Session::print_report(std::string_view text) {
  json_ || csv_ ? print(text) : print_as_is(text);
}

void Session::print_as_is(std::string_view text) {
  clear_progress();
  const int fault = write_all(STDOUT_FILENO, text);
  if (fault == EPIPE) throw ClosedPipe{};
  if (fault != 0) {
    throw InputError(fmt::format("cannot write the output: {}", std::strerror(fault)));
  }
}

void Session::note(std::string_view line) {
  clear_progress();
  write_all(STDERR_FILENO, report::printable(line) + '\n');
}

void Session::write(const std::string& file, std::string_view text) {
  if (file == "-") {
    print(text);
  } else {
    write_file(file, text);
  }
}

void Session::show_progress(double share, std::string_view status) {
  const auto elapsed = std::chrono::steady_clock::now() - start_;
  if (elapsed < kProgressDelay) return;
  std::string line = fmt::format("{:.0f} s ", std::chrono::duration<double>(elapsed).count());
  if (share >= 0) {
    line += "▕";
    report::append_bar(line, share, kProgressBarWidth, false);
    line += fmt::format("▏{:3.0f}% ", 100 * std::min(share, 1.0));
  }
  line += ' ' + report::printable(status.substr(0, 4 * kWidestText));
  std::ranges::replace(line, '\n', ' ');
  // A line that wrapped could not be erased.
  line.resize(first_columns(line, terminal_width(STDERR_FILENO) - 1).size());
  write_all(STDERR_FILENO, std::string(kClearLine) + line);
  progress_shown_ = true;
}

void Session::clear_progress() {
  if (std::exchange(progress_shown_, false)) write_all(STDERR_FILENO, kClearLine);
}

}  // namespace abduce::commands
