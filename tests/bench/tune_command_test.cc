// Runs `bench` as a user does, on the CPU drivers.

#include <fcntl.h>
#include <spawn.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "absl/time/clock.h"
#include "hone/tests/support/drivers.h"
#include "hone/tests/support/testing.h"
#include "hone/util/files.h"
#include "nlohmann/json.hpp"

namespace hone {
namespace {

namespace fs = std::filesystem;
using nlohmann::json;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Pair;

constexpr size_t kAnySize = 1 << 24;

constexpr std::string_view kFaultyKernel = R"(
__kernel void add(__global volatile float* y, __local float* staged) {
  if (MODE == 1) while (y[0] >= 0) y[1] = 1;
  if (MODE == 2) *(__global volatile float*)(size_t)8 = 1;
  staged[0] = 1;
  if (MODE == 5 && get_global_id(0) == 0) y[-1] = 1;
  y[get_global_id(0)] += staged[0];
}
)";

constexpr std::string_view kFaultyProblem = R"(
cache = "warm"
parameters = { MODE = MODES }
argument = [
  { name = "y", type = "float32", length = 64, access = "read_write" },
  { name = "staged", type = "float32", length = "2**30 if MODE == 3 else 1", access = "local" },
]
launch = [{ source = "add.cl", entry = "add", local = 1, groups = 64 }]
)";

class TuneCommandTest : public testing::Test {
 protected:
  void SetUp() override {
    // Workers that outlive `bench` become children of this process, where they can be seen.
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    // As `bazel run` does.
    setenv("BUILD_WORKING_DIRECTORY", folder_.c_str(), 1);
    setenv("HONE_CACHE_DIR", (folder_ / "cache").c_str(), 1);
    fs::copy("examples/saxpy", folder_);
    for (const auto& file : fs::directory_iterator(folder_)) {
      fs::permissions(file, fs::perms::owner_write, fs::perm_options::add);
    }
    Edit("saxpy.toml", "[shape]", "cache = 'warm'\n[shape]");
  }

  void Edit(const std::string& file, std::string_view from, std::string_view to) {
    ASSERT_OK(ReplaceFile(folder_ / file, absl::StrReplaceAll(Text(file), {{from, to}})));
  }

  std::string Text(const fs::path& file) const {
    return ReadFile(folder_ / file, kAnySize).value_or("");
  }

  // Only ever on a CPU: these kernels crash and hang.
  std::string FaultyProblem(std::string_view modes) {
    EXPECT_OK(ReplaceFile(folder_ / "add.cl", kFaultyKernel));
    EXPECT_OK(
        ReplaceFile(folder_ / "add.toml", absl::StrReplaceAll(kFaultyProblem, {{"MODES", modes}})));
    return absl::StrCat("tune add.toml --json --strategy exhaustive ", DeviceFlag(Api::kOpenCl));
  }

  static std::string DeviceFlag(Api api) {
    return absl::StrCat("--device=", ApiName(api), ":", TestDeviceInfo(api)->index);
  }
  static bool HasCpuDriver() {
    return TestDeviceInfo(Api::kOpenCl) && TestDeviceInfo(Api::kOpenCl)->kind == DeviceKind::kCpu;
  }

  pid_t Start(const std::string& arguments) {
    std::vector<std::string> words = absl::StrSplit("bench/bench " + arguments, ' ');
    std::vector<char*> pointers;
    for (std::string& word : words) pointers.push_back(word.data());
    pointers.push_back(nullptr);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    for (const auto& [fd, name] : {std::pair(1, "out"), std::pair(2, "err")}) {
      posix_spawn_file_actions_addopen(&actions, fd, (folder_ / name).c_str(),
                                       O_WRONLY | O_CREAT | O_TRUNC, 0600);
    }
    pid_t pid = 0;
    EXPECT_EQ(posix_spawn(&pid, pointers[0], &actions, nullptr, pointers.data(), environ), 0);
    posix_spawn_file_actions_destroy(&actions);
    return pid;
  }

  static int Wait(pid_t pid) {
    int status = 0;
    waitpid(pid, &status, 0);
    return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
  }

  int Run(const std::string& arguments) { return Wait(Start(arguments)); }

  json Json(const std::string& arguments) {
    EXPECT_EQ(Run(arguments), 0) << Text("err");
    return json::parse(Text("out"));
  }

  // Starts a sweep whose first trial works and whose second never ends, and waits for the first.
  pid_t StartAndGetStuck() {
    const pid_t pid = Start(FaultyProblem("[0, 1]"));
    for (int tries = 0; tries < 1200; ++tries) {
      absl::SleepFor(absl::Milliseconds(50));
      for (const auto& file : fs::recursive_directory_iterator(folder_)) {
        if (file.path().extension() == ".jsonl" && std::ranges::count(Text(file), '\n') > 1)
          return pid;
      }
    }
    ADD_FAILURE() << "no trial was journalled";
    return pid;
  }

  static bool AllProcessesEnd() {
    for (int tries = 0; tries < 200; ++tries) {
      if (waitpid(-1, nullptr, WNOHANG) < 0) return true;
      absl::SleepFor(absl::Milliseconds(25));
    }
    return false;
  }

  const fs::path folder_ = NewFolder();
};

TEST_F(TuneCommandTest, CountsAndListsWithNoDevice) {
  EXPECT_EQ(Json("space saxpy.toml --json"), json({{"cartesian", 16}, {"valid", 15}}));
  EXPECT_EQ(Json("space --pin GROUP=256 saxpy.toml --json")["valid"], 3);
  EXPECT_GE(Json("space gemm --json")["valid"], 100'000);
  EXPECT_THAT(Json("problems --json").dump(), HasSubstr(R"("name":"gemm")"));
}

TEST_F(TuneCommandTest, AReplayRepeatsWithItsSeed) {
  ASSERT_OK(ReplaceFile(folder_ / "r.csv", "A,B,time_ms\n1,x,3\n2,x,1.5\n1,y,\n2,y,2\n"));
  const std::string command = "replay r.csv --json --strategy random --runs 2 --seed 7";
  const json replay = Json(command);
  EXPECT_EQ(replay, Json(command));
  EXPECT_EQ(replay["optimum"]["config"], json({{"A", 2}, {"B", "x"}}));
  EXPECT_EQ(replay["runs"][1]["trials"].size(), 4);
  EXPECT_EQ(Json(command + " --max-trials 3")["runs"][0]["trials"].size(), 3);
  EXPECT_EQ(Run("replay r.csv --runs 10001"), 2);
}

TEST_F(TuneCommandTest, AnOutputKeepsItsPermissionsAndItsLinks) {
  ASSERT_OK(ReplaceFile(folder_ / "r.csv", "A,time_ms\n1,3\n"));
  ASSERT_OK(ReplaceFile(folder_ / "private.csv", ""));
  const fs::perms owner_only = fs::perms::owner_read | fs::perms::owner_write;
  fs::permissions(folder_ / "private.csv", owner_only);
  fs::create_symlink("private.csv", folder_ / "link.json");
  ASSERT_EQ(Run("export r.csv --output private.csv"), 0);
  EXPECT_EQ(fs::status(folder_ / "private.csv").permissions(), owner_only);
  ASSERT_EQ(Run("export r.csv --output link.json"), 0);
  EXPECT_THAT(Text("private.csv"), HasSubstr("schema_version"));
}

TEST_F(TuneCommandTest, TunesOnBothApisAndThenMeasuresNothing) {
  for (const Api api : {Api::kOpenCl, Api::kVulkan}) {
    HONE_REQUIRE_DRIVER(api);
    const std::string tune = "tune saxpy.toml --shape n=2 --max-trials 3 " + DeviceFlag(api);
    const json first = Json(tune + " --json");
    EXPECT_EQ(first["device"]["api"], ApiName(api));
    EXPECT_EQ(first["measured"], 3);
    EXPECT_EQ(first["default"]["config"], json({{"GROUP", 64}, {"ITEMS", 1}}));
    EXPECT_EQ(first["best"]["status"], "ok");

    const json second = Json(tune + " --json");
    EXPECT_EQ(second["measured"], 0);
    EXPECT_EQ(second["trials"], first["trials"]);
    EXPECT_EQ(second["best"], first["best"]);

    EXPECT_EQ(Run(tune), 0);
    EXPECT_THAT(Text("out"), HasSubstr("winner"));
    EXPECT_EQ(Text("out").find("a CPU") != std::string::npos, first["device"]["is_cpu"]);
  }
}

TEST_F(TuneCommandTest, BadInputIsStatusTwoAndFailureIsOne) {
  HONE_REQUIRE_DRIVER(Api::kVulkan);
  const std::map<std::string, std::string> causes = {
      {"tune absent.toml", "absent.toml: cannot read"},
      {"tune gem", "did you mean gemm?"},
      {"tune saxpy.toml --shape m=3", "no shape value m"},
      {"tune saxpy.toml --shape n", "write NAME=VALUE"},
      {"tune saxpy.toml --shape n=-1", "saxpy.toml:21"},
      {"tune saxpy.toml --pin GROUP=7", "GROUP"},
      {"tune saxpy.toml --max-time 30", "such as 500ms"},
      {"tune saxpy.toml --max-trials 0", "1 or more"},
      {"tune saxpy.toml --strategy bayes", "bayesian"},
      {"tune saxpy.toml --device no-such-card", "no-such-card"},
      {"--json tune saxpy.toml", "put --json after tune"}};
  for (const auto& [arguments, cause] : causes) {
    EXPECT_EQ(Run(arguments), 2) << arguments;
    EXPECT_THAT(Text("err"), HasSubstr(cause));
  }
  Edit("saxpy.comp", "y[i] +=", "z[i] +=");
  EXPECT_EQ(Run("tune saxpy.toml " + DeviceFlag(Api::kVulkan)), 1);
  EXPECT_THAT(Text("out"),
              testing::AllOf(HasSubstr("15 compile_failed"), HasSubstr("saxpy.comp:18")));
}

TEST_F(TuneCommandTest, NoKernelEndsTheRunNotEvenTheFirst) {
  HONE_REQUIRE_DRIVER(Api::kOpenCl);
  if (!HasCpuDriver()) GTEST_SKIP() << "needs a CPU driver";
  const json result = Json(FaultyProblem("[1, 0, 2, 3, 4, 5]") + " --trial-timeout 4s");
  std::map<int, std::string> statuses;
  for (const json& trial : result["trials"]) statuses[trial["config"]["MODE"]] = trial["status"];
  EXPECT_THAT(statuses,
              ElementsAre(Pair(0, "ok"), Pair(1, "timed_out"), Pair(2, "crashed"),
                          Pair(3, "launch_failed"), Pair(4, "ok"), Pair(5, "out_of_bounds")));
  EXPECT_TRUE(AllProcessesEnd());
}

TEST_F(TuneCommandTest, CtrlCShowsAndKeepsTheBestSoFar) {
  HONE_REQUIRE_DRIVER(Api::kOpenCl);
  if (!HasCpuDriver()) GTEST_SKIP() << "needs a CPU driver";
  const pid_t pid = StartAndGetStuck();
  kill(pid, SIGINT);
  EXPECT_EQ(Wait(pid), 0);
  const json result = json::parse(Text("out"));
  EXPECT_EQ(result["stop_reason"], "interrupted");
  EXPECT_EQ(result["best"]["config"]["MODE"], 0);
  EXPECT_EQ(result["stored"], true);
  EXPECT_TRUE(AllProcessesEnd());
}

TEST_F(TuneCommandTest, AfterAKillTheNextRunResumesAndBlamesNothingInFlight) {
  HONE_REQUIRE_DRIVER(Api::kOpenCl);
  if (!HasCpuDriver()) GTEST_SKIP() << "needs a CPU driver";
  kill(StartAndGetStuck(), SIGKILL);
  EXPECT_TRUE(AllProcessesEnd());
  const json result = Json(FaultyProblem("[0, 1]") + " --max-trials 1");
  EXPECT_EQ(result["measured"], 0);
  EXPECT_EQ(result["trials"].size(), 1);
}

}  // namespace
}  // namespace hone
