// Tuning in workers from a program that does not call ServeIfWorker.

#include "hone/tuner/workers/worker_program.h"

#include <cstdlib>
#include <filesystem>
#include <string>

#include "hone/problem/problem_file.h"
#include "hone/tests/support/drivers.h"
#include "hone/tests/support/testing.h"
#include "hone/tuner/autotuner.h"
#include "hone/tuner/workers/archive.h"
#include "hone/util/files.h"

namespace hone {

struct Named {
  std::vector<std::string> names;
};
HONE_ARCHIVE_FIELDS(Named, names)

namespace {

absl::StatusOr<Tuning> TuneWith(std::optional<std::filesystem::path> program) {
  HONE_ASSIGN_OR_RETURN(Problem problem, ReadProblem("examples/saxpy/saxpy.toml"));
  HONE_RETURN_IF_ERROR(problem.SetShape({{"n", 1000}}));
  problem.exact = {"n"};
  return AutotuneInWorkers(
      problem, "vulkan",
      {.max_trials = 1, .cache_dir = NewFolder(), .worker_program = std::move(program)});
}

std::filesystem::path Script(const std::string& text) {
  std::filesystem::path path = NewFolder() / "worker";
  EXPECT_OK(ReplaceFile(path, "#!/bin/sh\n" + text));
  std::filesystem::permissions(path, std::filesystem::perms::owner_all);
  return path;
}

TEST(WorkerProgramTest, HoneWorkerIsFoundAndTunes) {
  HONE_REQUIRE_DRIVER(Api::kVulkan);
  ASSERT_OK_AND_ASSIGN(const Tuning tuning, TuneWith(std::nullopt));
  EXPECT_TRUE(tuning.config.has_value());
  EXPECT_FALSE(tuning.device.hardware_id.empty());
}

TEST(WorkerProgramTest, TheConfigComesNamedTheEnvironmentAndNeitherMayNameNothing) {
  const std::filesystem::path script = Script("");
  setenv("HONE_WORKER", "/no/such/worker", 1);
  EXPECT_THAT(FindWorkerProgram(std::nullopt), FailsWith("HONE_WORKER: /no/such/worker"));
  EXPECT_EQ(FindWorkerProgram(script).value_or(""), script);
  setenv("HONE_WORKER", script.c_str(), 1);
  EXPECT_EQ(FindWorkerProgram(std::nullopt).value_or(""), script);
  EXPECT_THAT(FindWorkerProgram(script.parent_path()), FailsWith("no program that can be run"));
  unsetenv("HONE_WORKER");
}

TEST(WorkerProgramTest, AWorkerOfAnotherVersionIsRefusedByName) {
  const auto other = Script(R"(printf '\26\0\0\0\0\0\0\0hone worker protocol 9' >&3)");
  EXPECT_THAT(TuneWith(other), FailsWith(other.string() + " speaks \"hone worker protocol 9\""));
}

TEST(WorkerProgramTest, AProgramThatIsNoWorkerIsAnErrorWithWhatItPrinted) {
  EXPECT_THAT(TuneWith(Script("echo unknown flag; exit 2")),
              FailsWith("answered as one:\nunknown flag"));
}

TEST(WorkerProgramTest, TheHandshakesLayoutSeesIntoEmptyContainers) {
  using Nested = std::optional<std::map<int, std::vector<std::variant<int, Named>>>>;
  EXPECT_THAT(Archive::LayoutOf<Nested>(), testing::HasSubstr("Named(names)"));
  EXPECT_NE(Archive::LayoutOf<std::vector<int32_t>>(), Archive::LayoutOf<std::vector<int64_t>>());
}

}  // namespace
}  // namespace hone
