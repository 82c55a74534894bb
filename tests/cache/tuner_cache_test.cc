#include "hone/cache/tuner_cache.h"

#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "hone/tests/cache/fixtures.h"
#include "hone/tests/support/awkward_texts.h"
#include "hone/tests/support/testing.h"

namespace hone {
namespace {

namespace fs = std::filesystem;
using Size = TunerCache::WorkgroupSize;

ShapeKey Length(int64_t n) { return ShapeKey().AddBucketed("n", n); }

TunerCache With(const std::string& program, uint32_t width) {
  TunerCache cache;
  cache.Set(program, {width, 1, 1});
  return cache;
}

class TunerCacheTest : public testing::Test {
 protected:
  TunerCache Stored() { return TunerCache::Load(path_).value(); }
  auto FileCount() { return std::distance(fs::directory_iterator(path_.parent_path()), {}); }

  const fs::path path_ = NewFolder() / "new/cache.toml";
  const TunerProgramKey program_{"program"};
};

TEST_F(TunerCacheTest, AMissingFileIsEmptyAndAPlainTableLoads) {
  EXPECT_EQ(Stored(), TunerCache());
  ASSERT_OK(ReplaceFile(path_, "\xEF\xBB\xBF# mine\r\nhone = [ 64,1,1, ]\r\n"));
  EXPECT_EQ(Stored(), With("hone", 64));
  EXPECT_NE(Stored(), With("hone", 32));
  EXPECT_EQ(Stored().Get("other"), std::nullopt);
}

TEST_F(TunerCacheTest, TheSampleOfFormat1Loads) {
  ASSERT_OK_AND_ASSIGN(const TunerCache sample,
                       TunerCache::Load("tests/cache/samples/decisions_v1.toml"));
  EXPECT_EQ(sample.adapter(), SampleAdapter());
  EXPECT_EQ(sample.Get("bare"), (Size{64, 1, 1}));
  EXPECT_EQ(sample.GetDecision(program_, Length(1000)),
            (Decision{"saxpy",
                      {{{"GROUP", 64}, {"TYPE", "float4"}}, 0.5},
                      {{{{"GROUP", 32}, {"TYPE", "float"}}, 0.75}},
                      Size{64, 1, 1}}));
}

TEST_F(TunerCacheTest, AnyTextAndValueComesBackFromAWrittenOrAnEditedFile) {
  TunerCache cache;
  for (const std::string& text : AwkwardTexts()) {
    cache.Set(TunerProgramKey(text), {1, 2, 4294967295});
    cache.SetDecision(TunerProgramKey(text), ShapeKey().AddExact(text, text),
                      {text, {{{text, text}}, 1}});
  }
  cache.SetDecision(program_, ShapeKey(),
                    {.winner = {ValuesOfEveryType(), 0.1}, .runners_up = {{}}});
  cache.set_adapter({Api::kOpenCl, "\xFF\"", "\n", ""});
  ASSERT_OK(cache.Save(path_));
  for (const char* edit : {"", "# a note\n"}) {
    ASSERT_OK(ReplaceFile(path_, Contents(path_) + edit));
    const TunerCache stored = Stored();
    EXPECT_EQ(stored, cache);
    EXPECT_EQ(stored.adapter(), cache.adapter());
    EXPECT_EQ(ToString(stored.GetDecision(program_, {}).value().winner.config),
              ToString(ValuesOfEveryType()));
    for (const std::string& text : AwkwardTexts()) {
      EXPECT_EQ(stored.GetDecision(TunerProgramKey(text), ShapeKey().AddExact(text, text)),
                (Decision{text, {{{text, text}}, 1}}));
    }
  }
}

TEST_F(TunerCacheTest, ShapesAscendAndTheLargestGivesTheWorkgroupSize) {
  TunerCache cache;
  for (const uint32_t n : {1024, 8, 256})
    cache.SetDecision(program_, Length(n), {.workgroup_size = Size{n, 1, 1}});
  EXPECT_THAT(cache.Shapes(program_), testing::ElementsAre(Length(8), Length(256), Length(1024)));
  EXPECT_EQ(cache.Get(program_), (Size{1024, 1, 1}));
  cache.Set(program_, {2, 1, 1});
  EXPECT_EQ(cache.Get(program_), (Size{2, 1, 1}));
  EXPECT_THAT(cache.Programs(), testing::ElementsAre(program_));
}

TEST_F(TunerCacheTest, LoadNamesTheLineAndCauseOfDamage) {
  const std::string own = "[hone]\nformat = 1\n[hone.decisions.p]\n";
  for (const auto& [text, message] : std::vector<std::pair<std::string, std::string>>{
           {"a = [1, 1, 1]\nb = [1,", "cache.toml:2: invalid TOML"},
           {"a = [1, 1]", "cache.toml:1: \"a\" must be a workgroup size"},
           {"a = [1, 1, 1, 1]", "workgroup size"},
           {"a = [-1, 1, 1]", "workgroup size"},
           {"a = [4294967296, 1, 1]", "workgroup size"},
           {"[hone]", "needs format"},
           {own + "n = {}", "cache.toml:4: \"n\" is not a key"},
           {own + "'n=1' = {winner = {time = 1}}", "cache.toml:4: the decision's field \"time\""},
       }) {
    ASSERT_OK(ReplaceFile(path_, text));
    EXPECT_THAT(TunerCache::Load(path_), FailsWith(message));
  }
}

TEST_F(TunerCacheTest, EachDamagedFileIsSetAsideWhole) {
  ASSERT_OK(ReplaceFile(path_, "first ["));
  EXPECT_EQ(TunerCache::LoadOrSetAside(path_).value(), TunerCache());
  ASSERT_OK(ReplaceFile(path_, std::string(9, '\0')));
  ASSERT_OK(With("a", 1).Save(path_));
  EXPECT_EQ(Stored(), With("a", 1));
  EXPECT_EQ(Contents(path_.string() + ".damaged"), "first [");
  EXPECT_EQ(Contents(path_.string() + ".damaged2"), std::string(9, '\0'));
}

TEST_F(TunerCacheTest, ANewerFormatOrAFolderIsNeverReplaced) {
  const std::string newer = "a = 'new'\n[hone]\nformat = 3\n";
  ASSERT_OK(ReplaceFile(path_, newer));
  EXPECT_THAT(TunerCache::LoadOrSetAside(path_), FailsWith("upgrade hone"));
  EXPECT_THAT(With("a", 1).Save(path_), FailsWith("upgrade hone"));
  EXPECT_THAT(With("a", 1).Save(path_.parent_path()), FailsWith("directory"));
  EXPECT_THAT(With("a", 1).Save(path_ / "below"), FailsWith("cannot create"));
  EXPECT_EQ(Contents(path_), newer);
}

TEST_F(TunerCacheTest, SaveKeepsWhatOthersStoredSinceLoad) {
  ASSERT_OK(With("theirs", 1).Save(path_));
  TunerCache mine = Stored();
  ASSERT_OK(With("theirs", 2).Save(path_));
  ASSERT_OK(With("new", 3).Save(path_));
  mine.Set("mine", {4, 1, 1});
  ASSERT_OK(mine.Save(path_));
  EXPECT_EQ(Stored(), TunerCache::Parse("theirs = [2,1,1]\nnew = [3,1,1]\nmine = [4,1,1]").value());
}

TEST_F(TunerCacheTest, ALinkedFileStaysLinked) {
  ASSERT_OK(With("a", 1).Save(path_));
  const fs::path link = NewFolder() / "link.toml";
  fs::create_symlink(path_, link);
  ASSERT_OK(With("a", 2).Save(link));
  EXPECT_EQ(Stored(), With("a", 2));
}

TEST_F(TunerCacheTest, AFullDiskOrReadOnlyFolderLeavesTheOldFileWhole) {
  ASSERT_OK(With("a", 1).Save(path_));
  EXPECT_TRUE(
      Succeeded(StartChild([&] { return LimitFileSize(20) && !With("b", 2).Save(path_).ok(); })));
  fs::permissions(path_.parent_path(), fs::perms::owner_read | fs::perms::owner_exec);
  EXPECT_TRUE(Succeeded(StartChild([&] {
    return DropPrivileges() && !With("b", 2).Save(path_).ok() && Stored() == With("a", 1);
  })));
  fs::permissions(path_.parent_path(), fs::perms::owner_all);
  EXPECT_EQ(Stored(), With("a", 1));
  EXPECT_EQ(FileCount(), 1);
}

TEST_F(TunerCacheTest, EightWritersSomeKilledLoseNoCommittedEntry) {
  constexpr int kEach = 25;
  std::array<int, 2> pipe_ends{};
  ASSERT_EQ(pipe(pipe_ends.data()), 0);
  const FileDescriptor reports(pipe_ends[0]);
  std::vector<pid_t> writers;
  for (int writer = 0; writer < 8; ++writer) {
    writers.push_back(StartChild([&] {
      // The odd ones go on until they are killed.
      for (int i = 0; i < kEach || writer % 2 == 1; ++i) {
        const int entry = i * 8 + writer;
        if (!With(absl::StrCat(entry), 1).Save(path_).ok() ||
            write(pipe_ends[1], &entry, sizeof entry) < 0)
          return false;
      }
      return true;
    }));
  }
  close(pipe_ends[1]);
  std::vector<int> committed;
  for (int entry = 0; read(reports.get(), &entry, sizeof entry) > 0;) {
    committed.push_back(entry);
    // Just after it reported, a writer is usually in its next Save.
    if (entry % 2 == 1 && entry / 8 == entry % 8 * 2) kill(writers[entry % 8], SIGKILL);
  }
  for (int writer = 0; writer < 8; ++writer) EXPECT_EQ(Succeeded(writers[writer]), writer % 2 == 0);
  const TunerCache stored = Stored();
  EXPECT_GT(committed.size(), 4 * kEach);
  for (const int entry : committed)
    EXPECT_TRUE(stored.Get(absl::StrCat(entry)).has_value()) << entry;

  ASSERT_OK(ReplaceFile(path_.string() + ".123-0.tmp", "a killed writer's draft"));
  ASSERT_OK(stored.Save(path_));
  EXPECT_EQ(FileCount(), 1);
}

}  // namespace
}  // namespace hone
