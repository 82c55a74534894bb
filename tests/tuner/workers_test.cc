#include <sys/stat.h>
#include <sys/wait.h>

#include <cerrno>
#include <cstdlib>
#include <filesystem>

#include "hone/tests/support/fake_device.h"
#include "hone/tests/support/testing.h"
#include "hone/tests/tuner/results.h"
#include "hone/tuner/autotuner.h"
#include "hone/tuner/pipeline/tuning_pipeline.h"
#include "hone/tuner/workers/messages.h"
#include "hone/tuner/workers/worker_pool.h"

namespace hone {
namespace {

using testing::HasSubstr;
using testing::Pair;
using testing::UnorderedElementsAre;

struct Layout {
  std::string name;
  std::string device;
  PoolSize size;
};
void PrintTo(const Layout& layout, std::ostream* out) { *out << layout.name; }

WorkerPool StartPool(const std::string& device, const Problem& problem, PoolSize size = {}) {
  return {FirstWorker::Start({device, {Api::kOpenCl}}).value(), {problem, {}, size}};
}

class WorkersTest : public testing::TestWithParam<Layout> {
 protected:
  absl::StatusOr<Tuning> Run(const Problem& problem) {
    HONE_ASSIGN_OR_RETURN(auto first, FirstWorker::Start({GetParam().device, {Api::kOpenCl}}));
    HONE_ASSIGN_OR_RETURN(const auto run, TuningPipeline::Create(problem, config_, first.device));
    WorkerPool pool(std::move(first),
                    {run->problem(), {.timeout = config_.trial_timeout}, GetParam().size});
    return run->Run(pool);
  }

  void TearDown() override {
    EXPECT_TRUE(waitpid(-1, nullptr, WNOHANG) < 0 && errno == ECHILD) << "a worker is left";
  }

  AutoTuningConfig config_ = {.strategy = Exhaustive(), .cache_dir = NewFolder()};
};

TEST_P(WorkersTest, ACrashIsItsOwnCandidatesAndIsRemembered) {
  const Problem problem = FakeProblem(
      {"a", "segfault", "b", "abort", "c", "compiler_crash", "lost", "d", "compile_error"},
      {200, 100});
  ASSERT_OK_AND_ASSIGN(const Tuning tuning, Run(problem));
  EXPECT_THAT(
      StatusesBy("MODE", tuning),
      UnorderedElementsAre(Pair("a", "ok"), Pair("b", "ok"), Pair("c", "ok"), Pair("d", "ok"),
                           Pair("segfault", "crashed"), Pair("abort", "crashed"),
                           Pair("compiler_crash", "crashed"), Pair("lost", "crashed"),
                           Pair("compile_error", "compile_failed")));
  EXPECT_THAT(ReasonOf("MODE", "segfault", tuning), HasSubstr("Segmentation fault"));
  EXPECT_THAT(ReasonOf("MODE", "abort", tuning), HasSubstr("the driver gives up"));
  EXPECT_THAT(ReasonOf("MODE", "lost", tuning), HasSubstr("the device is lost"));
  ASSERT_OK_AND_ASSIGN(const Tuning again, Run(problem));
  EXPECT_EQ(again.result.measured, 0);
}

TEST_P(WorkersTest, AHangTimesOutEvenAsTheVeryFirstConfiguration) {
  config_.trial_timeout = absl::Milliseconds(300);
  const Problem problem =
      FakeProblem({"endless", "a", "compiler_hang", "b", "driver_hang", "c"}, {100});
  ASSERT_OK_AND_ASSIGN(const Tuning tuning, Run(problem));
  EXPECT_THAT(StatusesBy("MODE", tuning),
              UnorderedElementsAre(Pair("a", "ok"), Pair("b", "ok"), Pair("c", "ok"),
                                   Pair("endless", "timed_out"), Pair("compiler_hang", "timed_out"),
                                   Pair("driver_hang", "timed_out")));
  EXPECT_THAT(ReasonOf("MODE", "compiler_hang", tuning), HasSubstr("the compiler did not finish"));
  ASSERT_OK_AND_ASSIGN(const Tuning again, Run(problem));
  EXPECT_EQ(again.result.measured, 0);
}

TEST_P(WorkersTest, ACrashThatAnEarlierCandidatePreparedIsNotBlamedOnTheNext) {
  Problem problem = FakeProblem({"a", "booby_trap", "b", "c", "d", "e"}, {100, 100'000});
  problem.space.Require("(MODE == 'booby_trap') == (TIME > 100)");
  ASSERT_OK_AND_ASSIGN(const Tuning tuning, Run(problem));
  EXPECT_THAT(StatusesBy("MODE", tuning),
              testing::AllOf(testing::SizeIs(6), testing::Each(Pair(testing::_, "ok"))));
}

TEST_P(WorkersTest, AWorkerKilledFromOutsideMarksNothingForEver) {
  const int time = 100 + GetParam().size.threads + static_cast<int>(GetParam().name.size()) * 10;
  const Problem problem = FakeProblem({"a", "killed_once", "killed", "b"}, {time});
  ASSERT_OK_AND_ASSIGN(const Tuning tuning, Run(problem));
  EXPECT_THAT(StatusesBy("MODE", tuning),
              UnorderedElementsAre(Pair("a", "ok"), Pair("b", "ok"), Pair("killed_once", "ok"),
                                   Pair("killed", "crashed")));
  ASSERT_OK_AND_ASSIGN(const Tuning again, Run(problem));
  EXPECT_EQ(again.result.measured, 1);
}

TEST_P(WorkersTest, AResetIsNotRepeatedToConfirmIt) {
  const std::filesystem::path log = NewFolder() / "resets";
  setenv("FAKE_RESET_LOG", log.c_str(), 1);
  setenv("HONE_WATCHDOG", "2s", 1);
  const absl::StatusOr<Tuning> tuning =
      Run(FakeProblem({"a", "b", "c", "d", "resets", "e"}, {100}));
  unsetenv("HONE_WATCHDOG");
  ASSERT_OK(tuning);
  EXPECT_THAT(ReasonOf("MODE", "resets", *tuning), HasSubstr("may only be slow"));
  EXPECT_EQ(std::ranges::count(tuning->result.trials, true, &Trial::ok), 5);
  EXPECT_EQ(std::filesystem::file_size(log), std::string_view("reset\n").size());
}

TEST_P(WorkersTest, AReferenceThatCrashesEndsTheRun) {
  Problem problem = FakeProblem({"a", "b"}, {100});
  problem.reference = problem.launches;
  problem.reference[0].defines.emplace("MODE", "'segfault'");
  EXPECT_THAT(Run(problem), FailsWith("the reference failed"));
}

TEST_P(WorkersTest, ABusyDeviceIsAnErrorAndNoCandidatesFault) {
  const Problem problem = FakeProblem({"a", "b"}, {100});
  setenv("FAKE_DEVICE_IS_BUSY", "1", 1);
  EXPECT_THAT(Run(problem), FailsWith("it is busy"));
  unsetenv("FAKE_DEVICE_IS_BUSY");
  ASSERT_OK_AND_ASSIGN(const Tuning tuning, Run(problem));
  EXPECT_THAT(StatusesBy("MODE", tuning), UnorderedElementsAre(Pair("a", "ok"), Pair("b", "ok")));
}

Answer NextAnswer(WorkerPool& pool) {
  while (true) {
    if (auto answer = pool.Next(absl::InfiniteFuture()).value()) return *std::move(answer);
  }
}

// Why the workload's reference fails its verification, if it does.
std::string FaultOf(WorkerPool& pool, const std::shared_ptr<const Workload>& workload) {
  EXPECT_OK(pool.Submit({.kind = Request::Kind::kVerify,
                         .configs = {workload->reference_config.value_or(Bindings())},
                         .workload = workload}));
  return NextAnswer(pool).trials.front().reason;
}

TEST_P(WorkersTest, ACrashAmongSeveralVerificationsIsChargedToItsOwnConfiguration) {
  const Problem problem = FakeProblem({"a", "segfault", "b"}, {100});
  WorkerPool pool = StartPool("fake GPU", problem);
  const auto config = [](const char* mode) { return Bindings{{"MODE", mode}, {"TIME", 100}}; };
  ASSERT_OK(pool.Submit({.kind = Request::Kind::kVerify,
                         .configs = {config("a"), config("segfault"), config("b")},
                         .workload = std::make_shared<Workload>(
                             Workload{.shape = problem.shape, .reference_config = config("a")}),
                         .id = 42}));
  const Answer answer = NextAnswer(pool);
  EXPECT_EQ(answer.id, 42);
  std::vector<std::string_view> statuses;
  for (const Trial& trial : answer.trials) statuses.push_back(StatusName(trial.status));
  EXPECT_THAT(statuses, testing::ElementsAre("ok", "crashed", "ok"));
}

// The memory behind the file that a pool shares with its workers.
int64_t SharedBytesInUse() {
  for (const auto& file : std::filesystem::directory_iterator("/proc/self/fd")) {
    struct stat facts = {};
    if (std::filesystem::read_symlink(file).native().starts_with("/memfd:hone") &&
        stat(file.path().c_str(), &facts) == 0) {
      return facts.st_blocks * 512;
    }
  }
  return 0;
}

TEST_P(WorkersTest, TheDataOfAWorkloadThatHasEndedIsFreed) {
  const Problem problem = FakeProblem({"a"}, {100});
  WorkerPool pool = StartPool(GetParam().device, problem, GetParam().size);
  constexpr int64_t kLength = 100'000;
  for (int round = 0; round < 5; ++round) {
    const Workload workload = {.shape = {{"n", kLength}}, .reference_config = problem.defaults};
    EXPECT_EQ(FaultOf(pool, std::make_shared<const Workload>(workload)), "");
    // Two inputs and an output.
    EXPECT_EQ(SharedBytesInUse() / (kLength * 3 * 4), 1);
  }
}

INSTANTIATE_TEST_SUITE_P(Layouts, WorkersTest,
                         testing::Values(Layout{"GpuProcesses", "fake GPU", {3, 1}},
                                         Layout{"GpuThreads", "fake GPU", {1, 4}},
                                         Layout{"Cpu", "fake CPU", {2, 1}}),
                         testing::PrintToStringParamName());

TEST(SuspensionTest, APauseOfTheWholeJobOrOfAWorkerTimesNothingOut) {
  ASSERT_OK_AND_ASSIGN(
      const Tuning tuning,
      AutotuneInWorkers(FakeProblem({"a", "suspends_job", "suspends_worker"}, {100}), "fake GPU",
                        {.strategy = Exhaustive(),
                         .cache_dir = NewFolder(),
                         .trial_timeout = absl::Milliseconds(600),
                         .compilers = 1}));
  EXPECT_THAT(StatusesBy("MODE", tuning), testing::Each(Pair(testing::_, "ok")));
}

TEST(WorkerGrowthTest, AWorkerWhoseDriverLeaksIsReplacedInTime) {
  const Problem problem = FakeProblem({"leaky"}, {100});
  WorkerPool pool = StartPool("fake GPU", problem);
  const auto workload = std::make_shared<const Workload>(
      Workload{.shape = problem.shape, .reference_config = problem.defaults});
  for (int job = 0; job < 10; ++job) EXPECT_EQ(FaultOf(pool, workload), "") << job;
}

TEST(WorkloadTest, ItsOwnDataComesBeforeTheProblemsAndEitherMustFit) {
  Argument x = {.name = "x", .access = Access::kRead, .length = "n"};
  EXPECT_EQ(Workload().InputOf(x, 4).value(), nullptr);
  x.data = Share("abcd");
  const Workload workload = {.inputs = {{"x", Share("12345678")}}};
  EXPECT_EQ(Workload().InputOf(x, 4).value(), x.data);
  EXPECT_EQ(workload.InputOf(x, 8).value(), workload.inputs.at("x"));
  EXPECT_EQ(workload.ExpectedOf(x, 8).value(), nullptr);
  EXPECT_FALSE(workload.InputOf(x, 4).ok() || Workload().InputOf(x, 8).ok());
}

TEST(BlameTest, AJobIsNotGivenUpOverKillsThatConcurrentJobsMayHaveCaused) {
  Isolation isolation;
  WorkerFailure killed = {.kind = WorkerFailure::Kind::kKilledFromOutside,
                          .had_concurrent_jobs = true};
  for (int ending = 0; ending < 2; ++ending)
    EXPECT_EQ(AssignBlame(killed, isolation), Blame::kRetry);
  ASSERT_TRUE(isolation.alone);
  killed.had_concurrent_jobs = false;
  EXPECT_EQ(AssignBlame(killed, isolation), Blame::kRetry);
  EXPECT_EQ(AssignBlame(killed, isolation), Blame::kTransient);
}

TEST(PoolSizeTest, FollowsTheApiTheMemoryAndTheWork) {
  DeviceInfo gpu = {.kind = DeviceKind::kDiscreteGpu, .memory_bytes = uint64_t{80} << 30};
  PoolDemand demand = {.compilers = 15, .testbed_bytes = 600 << 20, .trials = 1000};
  EXPECT_EQ(ChoosePoolSize(gpu, demand), (PoolSize{15, 1}));
  gpu.memory_bytes = uint64_t{4} << 30;
  EXPECT_EQ(ChoosePoolSize(gpu, demand), (PoolSize{2, 1}));
  demand.trials = 5;
  EXPECT_EQ(ChoosePoolSize(gpu, demand), (PoolSize{1, 1}));
  gpu.adapter.api = Api::kVulkan;
  EXPECT_EQ(ChoosePoolSize(gpu, demand), (PoolSize{1, 15}));
}

TEST(MessagesTest, AProblemSurvivesTheTripAndNoPartOfAMessagePassesForOne) {
  const std::string bytes = message::Encode(WorkerSetup{FakeProblem({"a", true}, {1, 2.5})});
  message::ToWorker decoded;
  ASSERT_TRUE(message::Decode(bytes, decoded));
  EXPECT_EQ(std::get<WorkerSetup>(decoded).problem.arguments.at(1).name, "y");
  EXPECT_EQ(message::Encode(decoded).size(), bytes.size());
  for (size_t size = 0; size < bytes.size(); ++size) {
    message::ToWorker cut;
    EXPECT_FALSE(message::Decode(std::string_view(bytes).substr(0, size), cut)) << size;
  }
}

}  // namespace
}  // namespace hone
