#include <gtest/gtest.h>

#include <atomic>
#include <csignal>
#include <filesystem>

#include "base/budget.hpp"
#include "base/encoding.hpp"
#include "base/environment.hpp"
#include "base/output_file.hpp"
#include "base/parallel.hpp"
#include "base/source.hpp"
#include "base/text.hpp"
#include "base/weight.hpp"

namespace abduce {
namespace {

TEST(Weight, HasTheBitsOfADoubleWithinItsRange) {
  for (const double a : {0.0, 1e-150, 3e-80, 0.1, 7e90}) {
    for (const double b : {0.0, 2e-140, 9e-78, 0.3, 1e120}) {
      EXPECT_EQ((Weight(a) * b).value(), a * b);
      EXPECT_EQ((Weight(a) + b).value(), a + b);
      EXPECT_EQ(Weight(a) < Weight(b), a < b);
    }
  }
}

TEST(Weight, ComesBackFromBeyondThatRange) {
  Weight tiny = 1;
  for (int i = 0; i < 100; ++i) tiny *= 1e-300;
  EXPECT_NEAR(tiny.log(), 100 * std::log(1e-300), 1e-9);
  EXPECT_DOUBLE_EQ(((tiny + tiny) / tiny).value(), 2);
  EXPECT_NEAR((Weight::from_log(tiny.log()) / tiny).value(), 1, 1e-10);
}

TEST(Text, IsCutBetweenCharacters) {
  EXPECT_EQ(abbreviated("Öl", 3), "Öl");
  EXPECT_EQ(abbreviated("aÖl", 2), "a...");
  EXPECT_EQ(first_columns("a故障", 4), "a故");
  EXPECT_EQ(first_columns("a故障", 5), "a故障");
  EXPECT_EQ(upper_case("öl ß \xE9"), "ÖL ß \xE9");
}

TEST(Text, SuggestsNearNamesOnly) {
  const std::vector<std::string> names{"xray", "dysp", "HYPOVOLEMIA"};
  EXPECT_EQ(did_you_mean("xary", names), "; did you mean xray?");
  EXPECT_EQ(did_you_mean("hypovol", names), "; did you mean HYPOVOLEMIA?");
  EXPECT_EQ(did_you_mean("lung", names), "");
  EXPECT_EQ(fold_case("ÖlDruck"), "öldruck");
}

TEST(Source, CountsColumnsInCharacters) {
  const Source source = Source::from_text("\xEF\xBB\xBFone\r\né x\n", "file");
  const std::size_t offset = source.text.find('x');
  EXPECT_STREQ(InputError("bad", source.place(offset)).what(), "file:2:3: bad");
  EXPECT_EQ(source.excerpt(offset), "  é x\n    ^");
}

TEST(OutputFile, LeavesTheOldFileUntilCommitted) {
  const std::filesystem::path path = testing::TempDir() + "abduce output.txt";
  write_file(path, "old");
  OutputFile(path).write("half");
  EXPECT_EQ(Source::read(path).text, "old");
  write_file(path, "new");
  EXPECT_EQ(Source::read(path).text, "new");
  std::filesystem::remove(path);
  EXPECT_THROW(write_file("/dev/full", "text"), InputError);
}

TEST(OutputFile, LeavesNothingBehindWhenKilledAndKeepsPermissions) {
  namespace fs = std::filesystem;
  const fs::path folder = testing::TempDir() + "abduce folder " + std::to_string(getpid());
  fs::create_directory(folder);
  const auto die_writing = [&] {
    OutputFile file(folder / "out");
    file.write("half");
    std::raise(SIGKILL);
  };
  EXPECT_DEATH(die_writing(), "");
  EXPECT_TRUE(fs::is_empty(folder));
  write_file(folder / "out", "private");
  fs::permissions(folder / "out", fs::perms::owner_read | fs::perms::owner_write);
  write_file(folder / "out", "still private");
  EXPECT_EQ(fs::status(folder / "out").permissions() & fs::perms::others_all, fs::perms::none);
  fs::remove_all(folder);
}

TEST(OutputFile, WritesThroughLinksAndAddsToOpenDescriptors) {
  const std::filesystem::path link = testing::TempDir() + "abduce link";
  const std::filesystem::path file = testing::TempDir() + "abduce linked";
  std::filesystem::create_symlink(file.filename(), link);
  write_file(link, "first,");
  EXPECT_TRUE(std::filesystem::is_symlink(link));
  std::FILE* log = std::fopen(file.c_str(), "a");
  ASSERT_NE(log, nullptr);
  write_file("/dev/fd/" + std::to_string(fileno(log)), "second");
  std::fclose(log);
  EXPECT_EQ(Source::read(file).text, "first,second");
  std::filesystem::remove(link);
  std::filesystem::remove(file);
}

TEST(Environment, TakesALimitOnlyIfItIsANumber) {
  EXPECT_EQ(limit_from_environment("ABDUCE_TEST_LIMIT", 7), 7U);
  setenv("ABDUCE_TEST_LIMIT", "2e9", 1);
  EXPECT_EQ(limit_from_environment("ABDUCE_TEST_LIMIT", 7), 2'000'000'000U);
  setenv("ABDUCE_TEST_LIMIT", "2G", 1);
  EXPECT_THROW(limit_from_environment("ABDUCE_TEST_LIMIT", 7), UsageError);
  unsetenv("ABDUCE_TEST_LIMIT");
}

TEST(Parallel, VisitsEachIndexAndPassesOnErrors) {
  std::atomic<std::size_t> sum{0};
  parallel_for(1000, 4, [&](std::size_t index, unsigned) { sum += index; });
  EXPECT_EQ(sum, 499500U);
  EXPECT_THROW(parallel_for(9, 3, [](std::size_t, unsigned) { throw InputError("no"); }),
               InputError);
}

TEST(Budget, EndsOnCancellationAndKeepsTheUsersLimit) {
  const Budget cancelled(Limits{.cancelled = [] { return true; }});
  EXPECT_THROW(cancelled.check("testing"), LimitError);
  EXPECT_FALSE(cancelled.without_deadline().expired());
  EXPECT_TRUE(Budget().or_default(0).expired());
  EXPECT_FALSE(Budget(Limits{.time_limit = 0}).or_default(0).expired());
}

}  // namespace
}  // namespace abduce
