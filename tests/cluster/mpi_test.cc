// Runs //bench:mpi under a real mpirun, on this machine's CPU driver for OpenCL.

#include <sys/wait.h>

#include <cstdlib>
#include <filesystem>
#include <map>
#include <string>

#include "absl/strings/str_cat.h"
#include "hone/tests/support/drivers.h"
#include "hone/tests/support/testing.h"
#include "hone/util/files.h"
#include "nlohmann/json.hpp"

namespace hone {
namespace {

using nlohmann::json;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Pair;

constexpr std::string_view kKernel = R"(
__kernel void fill(__global volatile int* out) {
  out[get_global_id(0)] = MODE == 2 ? 8 : 7;
  if (MODE == 3) *(__global volatile int*)(size_t)16 = 0;
  while (MODE == 4 && out[0] == 7) continue;
}
)";

constexpr std::string_view kProblem = R"toml(
cache = "warm"
exact = ["n"]
shape = { n = 64, modes = 4 }
parameters = { MODE = "list(range(modes))" }
argument = [{ name = "out", type = "int32", length = "n", access = "write" }]
launch = [{ source = "fill.cl", entry = "fill", local = 1, groups = "n" }]
)toml";

class MpiTest : public testing::Test {
 protected:
  void SetUp() override {
    HONE_REQUIRE_DRIVER(Api::kOpenCl);
    const DeviceInfo device = *TestDeviceInfo(Api::kOpenCl);
    if (device.kind != DeviceKind::kCpu) GTEST_SKIP() << "these kernels crash and hang";
    tune_ = absl::StrCat("tune fill.toml --json --strategy exhaustive --cache-dir cache ",
                         "--compilers 1 --device opencl:", device.index);
    ASSERT_OK(ReplaceFile(folder_ / "fill.cl", kKernel));
    ASSERT_OK(ReplaceFile(folder_ / "fill.toml", kProblem));
  }

  // The ranks after the first start in an empty folder, as if on another machine.
  std::string Mpirun(int ranks, const std::string& arguments) const {
    const std::string program = std::filesystem::absolute("bench/mpi");
    return absl::StrCat(
        "mpirun --allow-run-as-root --oversubscribe --bind-to none --mca pml ob1 --mca btl ",
        "self,vader --mca oob_tcp_if_include lo -n 1 '", program, "' ", arguments,
        ranks > 1 ? absl::StrCat(" : -n ", ranks - 1, " --wdir far '", program, "'") : "",
        " >out 2>err");
  }

  int Shell(const std::string& script) const {
    const std::string command =
        absl::StrCat("cd '", folder_.string(), "' && mkdir -p far || exit; ", script);
    // NOLINTNEXTLINE(*-env33-c,*-command-processor): the command is the test's own text.
    return WEXITSTATUS(std::system(command.c_str()));
  }

  std::string Text(const std::string& file) const {
    return ReadFile(folder_ / file, 1 << 24).value_or("");
  }

  json Json(int ranks, const std::string& arguments) const {
    EXPECT_EQ(Shell(Mpirun(ranks, arguments)), 0) << Text("err");
    return json::parse(Text("out"));
  }

  const std::filesystem::path folder_ = NewFolder();
  std::string tune_;
};

TEST_F(MpiTest, FaultyCandidatesEndNoRankAndOnlyRankZeroWrites) {
  const json result = Json(3, tune_);
  std::map<int, std::string> statuses;
  for (const json& trial : result["trials"]) statuses[trial["config"]["MODE"]] = trial["status"];
  EXPECT_THAT(statuses, ElementsAre(Pair(0, "ok"), Pair(1, "ok"), Pair(2, "wrong_output"),
                                    Pair(3, "crashed")));
  EXPECT_EQ(result["stored"], true);
  EXPECT_THAT(result["notes"].dump(), HasSubstr("more ranks than each sees devices"));
  EXPECT_TRUE(std::filesystem::is_empty(folder_ / "far"));
}

TEST_F(MpiTest, AJobEndedAtItsTimeLimitResumesEvenOnASingleRank) {
  const std::string tune = tune_ + " --shape modes=5 --trial-timeout 10m";
  // The fifth candidate hangs, so the job is still running once four are in the journal.
  ASSERT_EQ(Shell(Mpirun(2, tune) + R"sh( & job=$!
      until [ "$(find cache -name '*.jsonl' -exec cat {} + 2>/dev/null | wc -l)" -ge 5 ]; do
        kill -0 $job || exit 1
        sleep 0.1
      done
      kill $job; wait $job; exit 0)sh"),
            0)
      << Text("err");
  const json result = Json(1, tune + " --max-trials 4");
  EXPECT_EQ(result["measured"], 0);
  EXPECT_EQ(result["trials"].size(), 4);
  EXPECT_EQ(result["stored"], true);
}

TEST_F(MpiTest, AListOfShapesFillsOneCache) {
  const json result = Json(2, tune_ + " --shape modes=1 --for-shape n=8 --for-shape n=16");
  EXPECT_EQ(result["shape"]["n"], 8);
  EXPECT_EQ(result["other_shapes"].at(0)["shape"]["n"], 16);
  EXPECT_EQ(Shell("grep -rlw --include='*.toml' n=8 cache | xargs grep -qw n=16"), 0);
}

TEST_F(MpiTest, BadInputIsStatusTwo) {
  EXPECT_EQ(Shell(Mpirun(2, "tune fill.toml --cache-dir cache --device no-such-card")), 2);
  EXPECT_THAT(Text("err"), HasSubstr("no device matches \"no-such-card\""));
}

TEST_F(MpiTest, ASimulationAnswersEveryRowOnce) {
  std::string table = "N,time_ms,compile_ms\n";
  for (int row = 1; row <= 500; ++row) absl::StrAppend(&table, row, ",", row, ",100\n");
  ASSERT_OK(ReplaceFile(folder_ / "rows.csv", table));
  const json result = Json(4, "simulate rows.csv --strategy exhaustive --speed 1000 --json");
  EXPECT_EQ(result["devices"], 3);
  EXPECT_EQ(result["trials"], 500);
}

}  // namespace
}  // namespace hone
