#include "hone/cache/cache_folder.h"

#include <chrono>
#include <cstdlib>
#include <string>
#include <vector>

#include "hone/cache/binary_cache.h"
#include "hone/cache/miss.h"
#include "hone/cache/shipped.h"
#include "hone/tests/cache/fixtures.h"
#include "hone/tests/support/awkward_texts.h"
#include "hone/tests/support/testing.h"

namespace hone {
namespace {

namespace fs = std::filesystem;

constexpr const char* kSample = "tests/cache/samples/decisions_v1.toml";

class CacheFolderTest : public testing::Test {
 protected:
  std::string WhyMissed(const AdapterKey& adapter, const char* program, int n,
                        const char* problem) {
    const MissExplanation miss = ExplainMiss(folder_, adapter, TunerProgramKey(program),
                                             ShapeKey().AddBucketed("n", n), problem);
    return std::string(MissCauseName(miss.cause)) + ": " + miss.text;
  }

  const CacheFolder folder_{NewFolder() / "root"};
  const AdapterKey adapter_ = SampleAdapter();
  const TunerProgramKey program_{"program"};
  const ShapeKey shape_ = ShapeKey().AddBucketed("n", 1024);
  const Decision decision_{"saxpy", {{{"GROUP", 8}}, 1}};
};

TEST_F(CacheFolderTest, TheRootComesFromTheEnvironment) {
  unsetenv("HONE_CACHE_DIR");
  unsetenv("HOME");
  setenv("XDG_CACHE_HOME", "relative", 1);
  EXPECT_THAT(CacheFolder::DefaultRoot(), FailsWith("set HONE_CACHE_DIR"));
  setenv("HOME", "/home/user", 1);
  EXPECT_EQ(CacheFolder::DefaultRoot().value(), "/home/user/.cache/hone");
  setenv("XDG_CACHE_HOME", "/xdg", 1);
  EXPECT_EQ(CacheFolder::DefaultRoot().value(), "/xdg/hone");
  setenv("HONE_CACHE_DIR", "mine", 1);
  EXPECT_EQ(CacheFolder::DefaultRoot().value(), "mine");
}

TEST_F(CacheFolderTest, AnyNameGetsItsOwnFileInsideTheRoot) {
  for (const std::string& text : AwkwardTexts()) {
    const AdapterKey adapter{Api::kOpenCl, text, text, text};
    ASSERT_OK(folder_.StoreDecision(adapter, TunerProgramKey(text), shape_, decision_));
    EXPECT_EQ(folder_.LoadDecisions(adapter)->GetDecision(TunerProgramKey(text), shape_),
              decision_);
    const JournalHeader header{text, text, adapter, {{text, text}}};
    ASSERT_OK(Journal::Open(folder_.JournalPath(header), header));
  }
  EXPECT_EQ(folder_.DecisionFiles().size(), AwkwardTexts().size());
  EXPECT_EQ(folder_.JournalFiles().size(), AwkwardTexts().size());
}

TEST_F(CacheFolderTest, RelatedJournalsGoByAdapterAndThenByShape) {
  const auto create = [&](const char* program, const char* name, const char* driver, int n) {
    const JournalHeader header{"", program, {Api::kVulkan, "Acme", name, driver}, {{"n", n}}};
    EXPECT_OK(Journal::Open(folder_.JournalPath(header), header));
    return folder_.JournalPath(header);
  };
  create("program", "Model 1", "1.0", 100);
  create("other", "Model 1", "1.0", 100);
  const std::vector<fs::path> related = {
      create("program", "Model 1", "1.0", 300), create("program", "Model 1", "1.0", 10),
      create("program", "Model 1", "0.9", 100), create("program", "Model 2", "1.0", 100)};
  EXPECT_EQ(folder_.RelatedJournals({"", "program", adapter_, {{"n", 100}}}), related);
}

TEST_F(CacheFolderTest, AMissExplainsItself) {
  using ::testing::StartsWith;
  ASSERT_OK(folder_.StoreDecision(adapter_, program_, shape_, decision_));
  EXPECT_EQ(WhyMissed({Api::kVulkan, "Acme", "Model 1", "2.0"}, "program", 1024, "saxpy"),
            "driver_changed: driver changed from 1.0 to 2.0");
  EXPECT_EQ(WhyMissed(adapter_, "program", 7, "saxpy"),
            "new_shape: shape n<=8 is new; the nearest tuned one is n<=1024");
  EXPECT_THAT(WhyMissed({Api::kVulkan, "Acme", "Model 2", "1.0"}, "program", 1024, "saxpy"),
              StartsWith("other_device: tuned on Model 1"));
  EXPECT_THAT(WhyMissed(adapter_, "edited", 1024, "saxpy"), StartsWith("program_changed"));
  EXPECT_THAT(WhyMissed(adapter_, "edited", 1024, "gemm"), StartsWith("never_tuned"));
}

TEST_F(CacheFolderTest, ShippedDecisionsLieUnderTheUsersOwnAndAreNotCopied) {
  EXPECT_EQ(folder_.LoadDecisions(adapter_)->Get("embedded"),
            (TunerCache::WorkgroupSize{16, 16, 1}));
  setenv("HONE_SHIPPED_CACHE", (std::string("missing.toml:") + kSample).c_str(), 1);
  EXPECT_EQ(folder_.LoadDecisions(adapter_)->GetDecision(program_, shape_).value().winner.time_ms,
            0.5);
  EXPECT_EQ(folder_.LoadDecisions(AdapterKey())->GetDecision(program_, shape_), std::nullopt);
  EXPECT_FALSE(fs::exists(folder_.root()));
  ASSERT_OK(folder_.StoreDecision(adapter_, program_, shape_, decision_));
  EXPECT_EQ(folder_.LoadDecisions(adapter_)->GetDecision(program_, shape_), decision_);
  EXPECT_EQ(TunerCache::Load(folder_.DecisionsPath(adapter_))->size(), 1);
  unsetenv("HONE_SHIPPED_CACHE");
}

TEST_F(CacheFolderTest, AnApplicationShipsAFile) {
  EXPECT_THAT(ShipDecisionFile("missing.toml"), FailsWith("missing.toml"));
  // In a child, because it lasts as long as the process.
  EXPECT_TRUE(Succeeded(StartChild([&] {
    return ShipDecisionFile(kSample).ok() && folder_.LoadDecisions(adapter_)->Get("bare");
  })));
}

TEST_F(CacheFolderTest, ABinaryComesBackOnlyWholeAndForItsAdapter) {
  const BinaryCache cache(folder_.BinariesFolder());
  for (const std::string& text : AwkwardTexts()) {
    ASSERT_OK(cache.Put(adapter_, text, text));
    EXPECT_EQ(cache.Get(adapter_, text), text);
    EXPECT_EQ(cache.Get(AdapterKey(), text), std::nullopt);
  }
  for (const fs::path& file : fs::directory_iterator(folder_.BinariesFolder())) {
    if (fs::is_regular_file(file)) fs::resize_file(file, fs::file_size(file) - 1);
  }
  for (const std::string& text : AwkwardTexts()) EXPECT_EQ(cache.Get(adapter_, text), std::nullopt);
}

TEST_F(CacheFolderTest, TheBinaryUsedLongestAgoGoesFirst) {
  const BinaryCache cache(folder_.BinariesFolder(), 2500);
  const std::string binary(1000, 'x');
  ASSERT_OK(cache.Put(adapter_, "used", binary));
  ASSERT_OK(cache.Put(adapter_, "idle", binary));
  for (const fs::path& file : fs::directory_iterator(folder_.BinariesFolder())) {
    fs::last_write_time(file, fs::last_write_time(file) - std::chrono::hours(1));
  }
  ASSERT_EQ(cache.Get(adapter_, "used"), binary);
  ASSERT_OK(cache.Put(adapter_, "new", binary));
  EXPECT_THAT(cache.Put(adapter_, "huge", std::string(2500, 'x')), FailsWith("over the cap"));
  EXPECT_EQ(cache.Get(adapter_, "idle"), std::nullopt);
  EXPECT_EQ(cache.Get(adapter_, "used"), binary);
  EXPECT_EQ(cache.Get(adapter_, "new"), binary);
}

TEST_F(CacheFolderTest, ALostOrDamagedTallyOfBinariesIsCountedAgain) {
  const BinaryCache cache(folder_.BinariesFolder(), 2500);
  const fs::path tally = folder_.BinariesFolder() / "tally/bytes";
  const std::string binary(1000, 'x');
  ASSERT_OK(cache.Put(adapter_, "first", binary));
  ASSERT_OK(cache.Put(adapter_, "second", binary));
  const uint64_t two = cache.SizeInBytes();
  ASSERT_TRUE(fs::remove(tally));
  ASSERT_OK(cache.Put(adapter_, "third", binary));
  EXPECT_EQ(cache.SizeInBytes(), two);
  for (const std::string_view damage : {"", "-1", "many", "18446744073709551615"}) {
    ASSERT_OK(ReplaceFile(tally, damage));
    ASSERT_OK(cache.Put(adapter_, damage, binary));
    EXPECT_EQ(cache.SizeInBytes(), two) << damage;
  }
}

TEST_F(CacheFolderTest, ABinaryThatIsPutAgainEvictsNoOther) {
  const BinaryCache cache(folder_.BinariesFolder(), 2500);
  const std::string binary(1000, 'x');
  ASSERT_OK(cache.Put(adapter_, "other", binary));
  for (int i = 0; i < 5; ++i) ASSERT_OK(cache.Put(adapter_, "again", binary));
  EXPECT_EQ(cache.Get(adapter_, "other"), binary);
}

TEST_F(CacheFolderTest, ProcessesTogetherKeepBinariesUnderTheCap) {
  const BinaryCache cache(folder_.BinariesFolder(), 5000);
  std::vector<pid_t> writers;
  for (char letter = 'a'; letter < 'i'; ++letter) {
    writers.push_back(StartChild([&] {
      for (int i = 0; i < 10; ++i) {
        const std::string binary(1000 + i, letter);
        if (!cache.Put(adapter_, binary, binary).ok() ||
            cache.Get(adapter_, binary).value_or(binary) != binary)
          return false;
      }
      return true;
    }));
  }
  for (const pid_t writer : writers) EXPECT_TRUE(Succeeded(writer));
  EXPECT_THAT(cache.SizeInBytes(), testing::AllOf(testing::Gt(4000), testing::Le(5000)));
}

}  // namespace
}  // namespace hone
