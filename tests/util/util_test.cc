#include <filesystem>

#include "hone/tests/support/testing.h"
#include "hone/util/awake_clock.h"
#include "hone/util/errors.h"
#include "hone/util/files.h"
#include "hone/util/toml.h"

namespace hone {
namespace {

TEST(SuggestionTest, NamesTheClosestOrListsThemAll) {
  EXPECT_EQ(Suggestion("GRUOP", {"ITEMS", "GROUP"}), " (did you mean GROUP?)");
  EXPECT_EQ(Suggestion("group", {"ITEMS", "GROUP"}), " (did you mean GROUP?)");
  EXPECT_EQ(Suggestion("zebra", {"ITEMS", "GROUP"}), " (known: ITEMS, GROUP)");
}

TEST(TomlTest, EveryKindOfStringKeepsItsAccents) {
  ASSERT_OK_AND_ASSIGN(const toml::table table, ParseToml(R"(# größe
"clé" = 'C:\é"'
joined = """\
  é、😀"""
lines = '''
é\n'''
)",
                                                          "t.toml"));
  EXPECT_EQ(table["clé"].value_or(std::string()), "C:\\é\"");
  EXPECT_EQ(table["joined"].value_or(std::string()), "é、😀");
  EXPECT_EQ(table["lines"].value_or(std::string()), "é\\n");
}

TEST(TomlTest, MalformedTextIsAnErrorWithItsLine) {
  for (const std::string line : {"[[[", "größe = 1", "a = 1'é'", R"(a = """\é""")", "a = '\xFF'"}) {
    EXPECT_THAT(ParseToml("\n" + line, "t.toml"), FailsWith("t.toml:2: invalid TOML")) << line;
  }
}

TEST(FilesTest, TextLosesItsByteOrderMarkAndCarriageReturns) {
  const std::filesystem::path path = NewFolder() / "new" / "text";
  ASSERT_OK(ReplaceFile(path, "\xEF\xBB\xBFx\r\ny\r\n"));
  ASSERT_OK_AND_ASSIGN(const std::string text, ReadTextFile(path, 100));
  EXPECT_EQ(text, "x\ny\n");
}

TEST(FilesTest, RefusesWhatIsMissingOrPastTheLimit) {
  EXPECT_TRUE(absl::IsNotFound(ReadFile(NewFolder() / "absent", 100).status()));
  EXPECT_THAT(ReadFile("/dev/zero", 100), FailsWith("is a device"));
  EXPECT_THAT(ReadFile("/proc/self/maps", 100), FailsWith("limit of 100 bytes"));
  EXPECT_THAT(ReadFile(NewFolder(), 1 << 20), FailsWith("Is a directory"));
}

TEST(FilesTest, AFailedReplacementLeavesNoDraft) {
  const std::filesystem::path folder = NewFolder();
  std::filesystem::create_directory(folder / "taken");
  EXPECT_THAT(ReplaceFile(folder / "taken", "x"), FailsWith("cannot write"));
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(folder), {}), 1);
}

TEST(AwakeClockTest, AnHoursSuspensionCountsAsAMoment) {
  AwakeClock clock;
  const auto start = std::chrono::steady_clock::now();
  const absl::Duration before = clock.Elapsed(start);
  EXPECT_EQ(clock.Elapsed(start + std::chrono::milliseconds(90)) - before, absl::Milliseconds(90));
  EXPECT_EQ(clock.Elapsed(start + std::chrono::hours(1)) - before, absl::Milliseconds(240));
}

}  // namespace
}  // namespace hone
