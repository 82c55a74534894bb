#include <dlfcn.h>

#include <bit>
#include <string>
#include <vector>

#include "absl/strings/str_replace.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "hone/backends/cuda/compiler.h"
#include "hone/backends/cuda/cuda_backend.h"
#include "hone/backends/cuda/driver.h"
#include "hone/runtime/dispatcher.h"
#include "hone/tests/backends/device_fixture.h"
#include "hone/tests/cuda/examples.h"
#include "hone/tests/support/testing.h"
#include "hone/tuner/autotuner.h"
#include "hone/util/errors.h"

namespace hone {
namespace {

using enum absl::StatusCode;
using Kind = DeclaredArgument::Kind;
using testing::Each;
using testing::ElementsAre;

#define HONE_QUOTED(name) #name
// One of the driver's functions that hone itself has no need of.
#define DRIVER(name) \
  reinterpret_cast<decltype(&(name))>(dlsym(dlopen("libcuda.so.1", RTLD_NOW), HONE_QUOTED(name)))

// These need a GPU, and the examples one of Hopper's generation. No kernel here faults or hangs.
class CudaDeviceTest : public DeviceFixture {
 protected:
  void SetUp() override { Open(Api::kCuda, /*adopted=*/true); }

  static KernelSource Source(std::string code, Dimensions local = {4, 1, 1}) {
    KernelSource source = SourceOf(std::move(code), {}, local);
    source.entry = "k";
    return source;
  }

  absl::StatusOr<Tuning> Sweep(const Problem& problem) {
    return AutotuneInWorkersLike(problem, device_->info(),
                                 {.strategy = Exhaustive(), .cache_dir = NewFolder()});
  }

  static void Edit(Problem& problem, std::string_view from, std::string_view to) {
    SharedBytes& code = problem.launches.front().sources.at(Api::kCuda).code;
    const std::string edited = absl::StrReplaceAll(*code, {{from, to}});
    ASSERT_NE(edited, *code);
    code = Share(edited);
  }
};

TEST_F(CudaDeviceTest, EveryConfigurationOfEveryExampleIsRightAndHasItsResources) {
  if (!device_->info().architecture.ends_with('a')) GTEST_SKIP() << "the GPU is older than Hopper";
  for (const std::string_view name : kCudaExamples) {
    SCOPED_TRACE(name);
    const absl::StatusOr<Tuning> tuning = Sweep(ReadExample(name).value());
    EXPECT_OK(tuning);
    if (!tuning.ok()) continue;
    EXPECT_TRUE(tuning->config.has_value());
    EXPECT_GE(tuning->result.trials.size(), 4);
    for (const Trial& trial : tuning->result.trials) {
      EXPECT_TRUE(trial.ok()) << ToString(trial.config) << ": " << trial.reason;
      EXPECT_THAT(Names(trial.measurements),
                  ElementsAre("registers", "shared_bytes", "spill_bytes", "stack_bytes"));
    }
  }
}

TEST_F(CudaDeviceTest, AMissingBarrierAndAMissingTapNeverWin) {
  ASSERT_OK_AND_ASSIGN(Problem problem, ReadExample("cuda/filter"));
  problem.space =
      SearchSpace().Add("THREADS", {128, 256}).Add("ITEMS", {1, 2}).Add("UNROLL", {0, 8, 64});
  Edit(problem, "  __syncthreads();", "  if (UNROLL != 64 || ITEMS == 1) __syncthreads();");
  Edit(problem, "tap < kTaps;", "tap < kTaps - (UNROLL == 64 && ITEMS == 1);");
  ASSERT_OK_AND_ASSIGN(const Tuning tuning, Sweep(problem));
  ASSERT_TRUE(tuning.config.has_value());
  EXPECT_NE(tuning.config->at("UNROLL"), Value(64));
}

TEST_F(CudaDeviceTest, SymbolsAndAStructReachTheKernel) {
  KernelSource source = Source(R"(
    static __constant__ unsigned table[4];
    __device__ unsigned long long wide;
    struct S { char a; unsigned b; };
    __global__ void k(unsigned* y, S s) { y[threadIdx.x] = table[threadIdx.x] + (wide >> 32) + s.a * s.b; })");
  source.arguments = {
      {"y", Kind::kBuffer, ElementType::kUint32},
      {"s.b", Kind::kScalar, ElementType::kUint32},
      {"s.a", Kind::kScalar, ElementType::kInt8},
      {.name = "table", .type = ElementType::kUint32, .binding = {.is_symbol = true}},
      {.name = "wide",
       .kind = Kind::kScalar,
       .type = ElementType::kUint64,
       .binding = {.is_symbol = true}}};
  const BufferView y = Upload(Words(4));
  const auto run = [&](const Words& table) {
    return CompileAndRun(source, {y, Scalar::Of(100U), Scalar::Of<int8_t>(3), Upload(table),
                                  Scalar::Of(uint64_t{20} << 32)});
  };
  ASSERT_OK(run({1, 2, 3, 4}));
  EXPECT_THAT(Download(y), ElementsAre(321, 322, 323, 324));
  EXPECT_THAT(run({1, 2, 3, 4, 5}), FailsWith("do not fit its variable of 16"));
  source.arguments[3].name = "tabel";
  EXPECT_THAT(run({1}), FailsWith("argument tabel: the source has no __constant__"));
}

TEST_F(CudaDeviceTest, AnImageIsATextureOrASurface) {
  const ImageType type = {{ChannelType::kUint32, 1}};
  ASSERT_OK_AND_ASSIGN(const auto from, device_->AllocateImage(type, {2, 2, 1}));
  ASSERT_OK_AND_ASSIGN(const auto to, device_->AllocateImage(type, {2, 2, 1}));
  KernelSource source =
      Source(R"(__global__ void k(cudaTextureObject_t from, cudaSurfaceObject_t to) {
      surf2Dwrite(tex2D<unsigned>(from, threadIdx.y, threadIdx.x), to, 4 * threadIdx.x, threadIdx.y); })",
             {2, 2, 1});
  source.arguments = {
      {.name = "from", .kind = Kind::kImage, .image = type, .sampler = {.normalized = false}},
      {.name = "to", .kind = Kind::kImage, .image = type, .is_written = true}};
  ASSERT_OK_AND_ASSIGN(const auto kernel, device_->Compile(source));
  const BufferView texels = Upload({1, 2, 3, 4});
  ASSERT_OK(Run({ImageCopyCommand{from.get(), texels},
                 LaunchCommand{kernel.get(), {1, 1, 1}, {from->view(), to->view()}},
                 ImageCopyCommand{to.get(), texels, ImageCopyCommand::Direction::kToBuffer}}));
  EXPECT_THAT(Download(texels), ElementsAre(1, 3, 2, 4));
}

TEST_F(CudaDeviceTest, ReadyMadeCubinsAndPtxRunByTheirNamesInCpp) {
  for (const char* option : {"", "--gpu-architecture=compute_80"}) {
    KernelSource source = Source(
        "template <int N> __global__ void k(unsigned* y, unsigned a) { y[threadIdx.x] = N * a; }");
    source.entry = "k<3>";
    source.options = {option};
    source.code = Share(cuda::Compile(device_->info(), source).value().image);
    const BufferView y = Upload(Words(4));
    ASSERT_OK(CompileAndRun(source, {y, Scalar::Of(5U)}));
    EXPECT_THAT(Download(y), Each(15));
    EXPECT_THAT(CompileAndRun(source, {y, y}), FailsAs(kInvalidArgument, "argument 2"));
    source.entry = "k<4>";
    EXPECT_THAT(device_->Compile(source), FailsWith("k<3>"));
  }
}

TEST_F(CudaDeviceTest, WhatCannotFitIsRefusedBeforeItIsLaunched) {
  const BufferView y = Upload(Words(4));
  const uint64_t most = device_->info().limits.dynamic_local_memory_bytes;
  KernelSource source =
      Source(R"(__global__ void __launch_bounds__(64) k(unsigned* y, unsigned last) {
      extern __shared__ volatile unsigned words[];
      words[last] = 7;
      y[0] = words[last]; })");
  const auto run = [&](uint64_t bytes, Dimensions groups = {1, 1, 1}) {
    return CompileAndRun(source, {y, Scalar::Of<uint32_t>(bytes / 4 - 1), LocalMemory{bytes}},
                         groups);
  };
  ASSERT_OK(run(most));
  EXPECT_EQ(Download(y)[0], 7);
  EXPECT_THAT(run(most + 4), FailsAs(kFailedPrecondition, "local (shared) memory"));
  source.cooperative = true;
  EXPECT_THAT(run(4, {100'000, 1, 1}), FailsAs(kFailedPrecondition, "holds at once"));
  source.cooperative = false;
  source.cluster = {2, 1, 1};
  EXPECT_THAT(run(4, {3, 1, 1}), FailsAs(kFailedPrecondition, "not whole clusters"));
  source.local = {128, 1, 1};
  EXPECT_THAT(run(4), FailsAs(kFailedPrecondition, "limit of 64"));
}

TEST_F(CudaDeviceTest, AMissAndAHitAreCapturedInAGraphAndTheNullStreamWorks) {
  ASSERT_OK_AND_ASSIGN(Problem problem, ReadExample("saxpy/saxpy"));
  ASSERT_OK_AND_ASSIGN(const auto saxpy,
                       Dispatcher::Create(problem, *device_,
                                          {.arguments = {"a", "x", "y"},
                                           .tuning = {.max_trials = 2, .cache_dir = NewFolder()}}));
  constexpr int kLength = 1000;
  const BufferView x = Upload(Words(kLength, std::bit_cast<uint32_t>(2.F)));
  const BufferView y = Upload(Words(kLength));
  const auto launch = [&](void* stream) {
    EXPECT_OK(saxpy->Launch(stream, {kLength}, {Scalar::Of(3.F), x, y}));
  };
  const auto capture_and_replay_twice = [&](void* handle) {
    auto* stream = static_cast<CUstream>(handle);
    CUgraph graph = nullptr;
    CUgraphExec replay = nullptr;
    ASSERT_EQ(DRIVER(cuStreamBeginCapture)(stream, CU_STREAM_CAPTURE_MODE_GLOBAL), CUDA_SUCCESS);
    launch(stream);
    ASSERT_EQ(DRIVER(cuStreamEndCapture)(stream, &graph), CUDA_SUCCESS);
    ASSERT_EQ(DRIVER(cuGraphInstantiate)(&replay, graph, 0), CUDA_SUCCESS);
    for (int round = 0; round < 2; ++round)
      ASSERT_EQ(DRIVER(cuGraphLaunch)(replay, stream), CUDA_SUCCESS);
  };
  const auto holds = [](float value) { return Each(std::bit_cast<uint32_t>(value)); };
  const cuda::Driver& driver = *cuda::Driver::Load().value();
  CUcontext context = nullptr;
  driver.cuDevicePrimaryCtxRetain(&context, device_->info().index);
  driver.cuCtxPushCurrent(context);

  application_->Submit(capture_and_replay_twice);
  EXPECT_THAT(Download(y), holds(12));
  EXPECT_EQ(saxpy->counters().tunings, 0);
  launch(nullptr);
  driver.cuStreamSynchronize(nullptr);
  EXPECT_EQ(saxpy->counters().tunings, 1);
  application_->Submit(capture_and_replay_twice);
  EXPECT_THAT(Download(y), holds(30));
  EXPECT_THAT(saxpy->Launch(nullptr, {kLength - 1}, {Scalar::Of(3.F), x.Slice(4, x.size - 4), y}),
              FailsWith("multiple of 16"));
  driver.cuCtxPopCurrent(&context);
  driver.cuDevicePrimaryCtxRelease(device_->info().index);
}

}  // namespace

}  // namespace hone
