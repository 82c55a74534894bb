#include <algorithm>
#include <cstdlib>
#include <string>
#include <utility>
#include <vector>

#include "hone/bench/commands/cache_commands.h"
#include "hone/cache/binary_cache.h"
#include "hone/cache/cache_folder.h"
#include "hone/tests/cache/fixtures.h"
#include "hone/tests/support/awkward_texts.h"
#include "hone/tests/support/testing.h"

namespace hone {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Not;

class CacheCommandsTest : public testing::Test {
 protected:
  void SetUp() override {
    Store(SampleAdapter(), "saxpy", 64);
    Store(SampleAdapter(), "gemm", 128);
    Store({Api::kOpenCl, "Acme", "Model 2", "1.0"}, "gemm", 256);
  }

  void Store(const AdapterKey& adapter, const std::string& problem, int group) {
    ASSERT_OK(folder_.StoreDecision(
        adapter, TunerProgramKey(problem), ShapeKey().AddBucketed("n", 8),
        {problem, {{{"GROUP", group}, {problem, problem}}, 0.5}, {{{{"GROUP", 1}}, 2}}}));
    const JournalHeader header{problem, problem, adapter, {{"n", 7}}};
    ASSERT_OK(Journal::Open(folder_.JournalPath(header), header));
  }

  // Returns standard output.
  std::string Bench(std::vector<std::string> words, int expected_status = 0) {
    setenv("HONE_CACHE_DIR", folder_.root().c_str(), 1);
    words.insert(words.begin(), "bench");
    std::vector<char*> argv;
    for (std::string& word : words) argv.push_back(word.data());
    testing::internal::CaptureStdout();
    const int status =
        RunCommandLine({.name = "bench", .children = {CacheCommand(), ExportCommand()}},
                       static_cast<int>(argv.size()), argv.data());
    std::string output = testing::internal::GetCapturedStdout();
    EXPECT_EQ(status, expected_status) << testing::PrintToString(words);
    return output;
  }

  const std::string scratch_ = NewFolder();
  const std::string file_ = scratch_ + "/shipped.toml";
  const CacheFolder folder_{scratch_ + "/root"};
};

TEST_F(CacheCommandsTest, ListAndShowGiveWhatEveryPatternMatches) {
  EXPECT_EQ(
      Bench({"cache", "list", "GEMM", "model [2-9]"}),
      "decision problem=gemm n<=8 api=opencl vendor=Acme name=\"Model 2\" driver=1.0 program=gemm\n"
      "journal  problem=gemm n=7 api=opencl vendor=Acme name=\"Model 2\" driver=1.0 "
      "program=gemm\n");
  EXPECT_THAT(
      Bench({"cache", "show", "saxpy"}),
      AllOf(HasSubstr("0.5 ms  GROUP=64"), HasSubstr("2 ms  GROUP=1"), Not(HasSubstr("gemm"))));
  EXPECT_THAT(Bench({"cache", "show", "saxpy", "--json"}),
              testing::ContainsRegex(R"("shape": ?"n<=8")"));
  Bench({"cache", "list", "("}, 2);
  Bench({"cache", "list", "--file", file_}, 2);
}

TEST_F(CacheCommandsTest, PruneRemovesOnlyWhatItIsToldTo) {
  const BinaryCache binaries(folder_.BinariesFolder());
  ASSERT_OK(binaries.Put(SampleAdapter(), "key", "binary"));
  const std::string all = Bench({"cache"});
  const std::string saxpy = Bench({"cache", "list", "saxpy"});
  Bench({"cache", "prune"}, 2);
  Bench({"cache", "prune", ""}, 2);
  EXPECT_EQ(Bench({"cache", "prune", ".", "--binaries", "--dry-run"}), all);
  EXPECT_EQ(Bench({"cache", "list"}), all);
  Bench({"cache", "prune", "gemm"});
  EXPECT_GT(binaries.SizeInBytes(), 0);
  Bench({"cache", "prune", "--binaries"});
  EXPECT_EQ(binaries.SizeInBytes(), 0);
  EXPECT_EQ(Bench({"cache", "list"}), saxpy);
}

TEST_F(CacheCommandsTest, PruneTakesNoNeighbourOfWhatItNames) {
  const AdapterKey cpu = {Api::kOpenCl, "Acme", "pthread saxpy", "570.1"};
  for (const char* problem : {"gemm_v2", "gemm-v3", "my gemm"}) Store(cpu, problem, 1);
  for (const int n : {70, 700}) {
    const JournalHeader header{"blur", "blur", SampleAdapter(), {{"n", n}}};
    ASSERT_OK(Journal::Open(folder_.JournalPath(header), header));
  }
  const auto lines_of = [&](const std::string& pattern) {
    return std::ranges::count(Bench({"cache", "prune", pattern, "--dry-run"}), '\n');
  };
  for (const auto& [pattern, lines] : std::vector<std::pair<std::string, int>>{{"gemm", 4},
                                                                               {"problem=gemm", 4},
                                                                               {"gemm.*", 8},
                                                                               {"saxpy", 2},
                                                                               {"read", 0},
                                                                               {"name", 0},
                                                                               {"pthread", 6},
                                                                               {"n=70", 1},
                                                                               {"n<=8", 6},
                                                                               {"driver=570", 6},
                                                                               {"driver=57", 0},
                                                                               {"model 2", 2}}) {
    EXPECT_EQ(lines_of(pattern), lines) << pattern;
  }
}

TEST_F(CacheCommandsTest, ExportWritesOverNoFileThatItReadsAndNoneOfTheCaches) {
  const std::string decisions = scratch_ + "/decisions.txt";
  Bench({"cache", "merge", "--into", decisions, "--match", "Model 1"});
  std::filesystem::create_symlink(decisions, scratch_ + "/link.h");
  Bench({"export", "--file", decisions, "--output", scratch_ + "/link.h"}, 2);
  Bench({"export", "--output", folder_.JournalFiles().front()}, 2);
  EXPECT_OK(TunerCache::Load(decisions));
}

TEST_F(CacheCommandsTest, MergeCarriesOneDevicesDecisionsToAnotherCache) {
  Bench({"cache", "merge", "--into", file_}, 2);
  EXPECT_FALSE(std::filesystem::exists(file_));
  Bench({"cache", "merge", "--into", file_, "--match", "Model 1"});
  const TunerCache shipped = folder_.LoadDecisions(SampleAdapter()).value();
  Store(SampleAdapter(), "gemm", 512);
  const CacheFolder other(scratch_ + "/other");
  Bench({"cache", "merge", folder_.root(), file_, "--cache-dir", other.root()});
  EXPECT_EQ(other.LoadDecisions(SampleAdapter()).value(), shipped);
  EXPECT_EQ(other.DecisionFiles().size(), 2);
}

TEST_F(CacheCommandsTest, MergeLeavesAFileThatIsNotACacheAlone) {
  ASSERT_OK(ReplaceFile(file_, "name = 'a problem'"));
  Bench({"cache", "merge", "--into", file_, "--match", "Model 1"}, 2);
  Bench({"cache", "merge", file_}, 2);
  EXPECT_EQ(Contents(file_), "name = 'a problem'");
}

TEST_F(CacheCommandsTest, ExportedHeadersCompileAsCWithAnyText) {
  for (const std::string& text : AwkwardTexts()) Store(SampleAdapter(), text, 3);
  Bench({"export", "--output", scratch_ + "/all.h"});
  Bench({"export", "saxpy", "--prefix", "one", "--output", scratch_ + "/one.h"});
  Bench({"export", "no such thing"}, 2);
  Bench({"export", "--prefix", "a b"}, 2);
  ASSERT_OK(ReplaceFile(scratch_ + "/main.c", R"(
#include "all.h"
#include "one.h"
#ifdef HONE_GROUP
#error The winners differ.
#endif
int main(void) {
  return ONE_GROUP != 64 || strcmp(ONE_saxpy, "saxpy") || one_find("gemm", NULL, NULL, NULL) ||
         hone_find("gemm", "n<=8", "opencl", "Model 2")->parameters[0].number != 256 ||
         !hone_find("*/ ?\?/ %s", NULL, NULL, NULL) || !hone_find("\377", NULL, NULL, NULL);
})"));
  setenv("SCRATCH", scratch_.c_str(), 1);
  // NOLINTNEXTLINE(bugprone-command-processor): the command is fixed.
  EXPECT_EQ(std::system(R"(cd "$SCRATCH" && cc -std=c99 -Wall -Wextra -Werror main.c && ./a.out)"),
            0);
}

}  // namespace
}  // namespace hone
