#include <dlfcn.h>

#include <algorithm>
#include <cstdlib>
#include <vector>

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "hone/backends/cuda/cuda_backend.h"
#include "hone/runtime/dispatcher.h"
#include "hone/tests/support/testing.h"
#include "hone/tests/tuner/results.h"
#include "hone/tuner/autotuner.h"
#include "hone/tuner/workers/worker_main.h"

namespace hone {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Pair;

// The stand-in driver acts out modes 0 to 4. Mode 5 keeps the real compiler busy for minutes.
constexpr const char* kFill = R"(
template <int MODE> __global__ void fill(unsigned n, unsigned* y) {
  float x = n;
#pragma unroll
  for (int i = 0; i < (MODE == 5 ? 400 : 0); ++i) {
#pragma unroll
    for (int j = 0; j < 400; ++j) x = tanf(x) + y[j];
  }
  y[0] = x;
})";

Problem FillProblem(const Value::List& modes) {
  return {.name = "fill",
          .shape = {{"n", 100}},
          .exact = {"n"},
          .space = SearchSpace().Add("MODE", modes),
          .defaults = {{"MODE", 0}},
          .arguments = {{.name = "n", .type = ElementType::kUint32, .value = "n"},
                        {.name = "y",
                         .type = ElementType::kUint32,
                         .access = Access::kWrite,
                         .length = "n"}},
          .launches = {{.sources = {{Api::kCuda, {"fill.cu", Share(kFill)}}},
                        .entry = "fill<MODE>",
                        .local = {"512"},
                        .groups = {"1"}}},
          .warm_cache = true};
}

absl::StatusOr<Tuning> TuneInWorkers(const Value::List& modes, AutoTuningConfig config = {}) {
  config.strategy = Exhaustive();
  config.cache_dir = NewFolder();
  config.compilers = 2;
  return AutotuneInWorkers(FillProblem(modes), "cuda", config);
}

const Trial& TrialOf(const Tuning& tuning, int mode) {
  return *std::ranges::find(tuning.result.trials, Bindings{{"MODE", mode}}, &Trial::config);
}

TEST(CudaStandInTest, TheKeyHasNvrtcsVersion) {
  ASSERT_OK_AND_ASSIGN(const std::vector<DeviceInfo> devices, CudaBackend().ListDevices());
  ASSERT_EQ(devices.size(), 1);
  EXPECT_THAT(devices[0].adapter.driver, testing::ContainsRegex("with NVRTC 1[0-9]\\.[0-9]"));
  EXPECT_EQ(devices[0].architecture, "sm_90a");
  setenv("HONE_NVRTC", "/no/libnvrtc.so", 1);
  EXPECT_THAT(CudaBackend().ListDevices(), FailsWith("HONE_NVRTC: cannot load /no/libnvrtc.so"));
  unsetenv("HONE_NVRTC");
}

TEST(CudaStandInTest, AFaultThatSticksCostsOneWorkerAndBlamesOneCandidate) {
  ASSERT_OK_AND_ASSIGN(const Tuning tuning, TuneInWorkers({0, 2, 3, 4, 1}));
  ASSERT_THAT(StatusesBy("MODE", tuning),
              ElementsAre(Pair("0", "ok"), Pair("1", "ok"), Pair("2", "crashed"),
                          Pair("3", "wrong_output"), Pair("4", "launch_failed")));
  EXPECT_EQ(tuning.config, (Bindings{{"MODE", 1}}));
  EXPECT_THAT(TrialOf(tuning, 2).reason, HasSubstr("CUDA_ERROR_ILLEGAL_ADDRESS"));
  EXPECT_THAT(TrialOf(tuning, 4).reason, HasSubstr("255 registers"));
  EXPECT_EQ(TrialOf(tuning, 1).measurements.at("registers"), 16);
}

TEST(CudaStandInTest, ASlowCompileTimesOutAlone) {
  ASSERT_OK_AND_ASSIGN(const Tuning tuning,
                       TuneInWorkers({0, 5, 1}, {.trial_timeout = absl::Seconds(1)}));
  ASSERT_THAT(StatusesBy("MODE", tuning),
              ElementsAre(Pair("0", "ok"), Pair("1", "ok"), Pair("5", "timed_out")));
  EXPECT_THAT(TrialOf(tuning, 5).reason, HasSubstr("the compiler did not finish within 1s"));
}

TEST(CudaStandInTest, ASearchThatHasReachedItsTargetDoesNotWaitForASlowCompile) {
  ASSERT_OK_AND_ASSIGN(const Tuning tuning, TuneInWorkers({0, 5, 1}, {.target_ms = 1.5}));
  EXPECT_THAT(StatusesBy("MODE", tuning), ElementsAre(Pair("0", "ok"), Pair("1", "ok")));
  EXPECT_EQ(tuning.config, (Bindings{{"MODE", 1}}));
}

TEST(CudaStandInTest, ADeviceThatCannotBeOpenedEndsTheRunAndBlamesNobody) {
  setenv("STAND_IN_IS_BUSY", "1", 1);
  EXPECT_THAT(TuneInWorkers({0, 1}), FailsWith("opening cuda:0 failed"));
  unsetenv("STAND_IN_IS_BUSY");
}

TEST(CudaStandInTest, RunningOutOfMemoryPassesButAFaultDoesNot) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");  // The fault lasts as long as its process.
  const auto fault = [] {
    const std::unique_ptr<Device> device = CudaBackend().Open(0).value();
    EXPECT_TRUE(absl::IsResourceExhausted(device->Allocate(uint64_t{1} << 40).status()));
    const std::unique_ptr<Buffer> y = device->Allocate(4).value();
    const auto kernel =
        device->Compile({.name = "fill.cu", .code = Share(kFill), .entry = "fill<2>"}).value();
    const Command launch = LaunchCommand{kernel.get(), {1, 1, 1}, {Scalar::Of(1U), y->view()}};
    EXPECT_TRUE(absl::IsAborted(device->Run({&launch, 1}, absl::Minutes(1)).status()));
    EXPECT_THAT(device->Allocate(4), FailsWith("lost earlier"));
    _exit(testing::Test::HasFailure() ? 1 : 0);
  };
  EXPECT_EXIT(fault(), testing::ExitedWithCode(0), "");
}

TEST(CudaStandInTest, AMissDuringACaptureLeavesTuningToTheNextCall) {
  auto* captured = reinterpret_cast<CUstream_st*>(0x77);
  int context = 0;
  ASSERT_OK_AND_ASSIGN(const auto device,
                       AdoptCudaDevice(reinterpret_cast<CUctx_st*>(&context), captured));
  ASSERT_OK_AND_ASSIGN(const auto fill, Dispatcher::Create(FillProblem({0, 1}), *device,
                                                           {.tuning = {.cache_dir = NewFolder()}}));
  std::vector<uint32_t> y(100);
  const BufferView view = {y.data(), 0, 400};
  ASSERT_OK(fill->Launch(captured, {100}, {view}));
  EXPECT_EQ(y.back(), 100);
  EXPECT_EQ(fill->counters().tunings, 0);
  ASSERT_OK(fill->Launch(nullptr, {100}, {view}));
  EXPECT_EQ(fill->counters().tunings, 1);
  EXPECT_EQ(*fill->Find({100}), (Bindings{{"MODE", 1}}));
  EXPECT_THAT(Dispatcher::Create(
                  FillProblem({0}), *device,
                  {.policy = Policy::kTuneInBackground, .tuning = {.cache_dir = NewFolder()}}),
              FailsWith("graph capture"));
}

}  // namespace

}  // namespace hone

int main(int argc, char** argv) {
  // Once it is loaded, it answers to the real driver's name. Workers run this program too.
  if (dlopen("tests/cuda/libcuda.so.1", RTLD_NOW) == nullptr) return 2;
  hone::ServeIfWorker(argc, argv, {&hone::CudaBackend()});
  testing::InitGoogleTest(&argc, argv);
  return RUN_ALL_TESTS();
}
