// What device.h promises, on every backend, with devices that hone opened and that it adopted.

#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <numeric>
#include <span>
#include <string>
#include <string_view>
#include <thread>
#include <tuple>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "absl/time/time.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "hone/backends/device.h"
#include "hone/backends/device_info.h"
#include "hone/backends/kernel_source.h"
#include "hone/keys/api.h"
#include "hone/tests/backends/device_fixture.h"
#include "hone/tests/support/drivers.h"
#include "hone/tests/support/testing.h"

namespace hone {
namespace {

using enum absl::StatusCode;
using testing::Each;
using testing::ElementsAre;

// Around a body that is OpenCL C, GLSL and CUDA alike, and sees `data`, `value`, `i` and `scratch`.
constexpr std::string_view kOpenClHead = R"(
#define BARRIER barrier(CLK_LOCAL_MEM_FENCE)
__kernel void test(__global uint* data, uint value) {
#ifdef SCRATCH
  __local uint scratch[SCRATCH];
#endif
  const uint i = get_global_id(0) + 10 * get_global_id(1) + 100 * get_global_id(2);
)";
constexpr std::string_view kGlslHead = R"(#version 450
#define BARRIER barrier()
layout(local_size_x_id = 0, local_size_y_id = 1, local_size_z_id = 2) in;
layout(binding = 0) buffer Data { uint data[]; };
layout(push_constant) uniform Scalars { uint value; };
#ifdef SCRATCH
shared uint scratch[SCRATCH];
#endif
void main() {
  const uint i = gl_GlobalInvocationID.x + 10 * gl_GlobalInvocationID.y + 100 * gl_GlobalInvocationID.z;
)";
constexpr std::string_view kCudaHead = R"(
#define BARRIER __syncthreads()
#define ID(axis) (blockIdx.axis * blockDim.axis + threadIdx.axis)
__global__ void test(uint* data, uint value) {
#ifdef SCRATCH
  __shared__ uint scratch[SCRATCH];
#endif
  const uint i = ID(x) + 10 * ID(y) + 100 * ID(z);
)";
constexpr std::array kHeads = {kOpenClHead, kGlslHead, kCudaHead};  // In the order of Api.

constexpr std::string_view kAdd = "data[i] += value;";
constexpr std::string_view kChurn = R"(
  uint x = data[0];
  for (uint step = 0; step < value; ++step) x = (x ^ (x >> 7)) * 2654435761u + i;
  if (x == 12345u) data[1] = x;
)";

Scalar Word(uint32_t value) { return Scalar::Of(value); }

class ConformanceTest : public DeviceFixture,
                        public testing::WithParamInterface<std::tuple<Api, bool>> {
 protected:
  static Api api() { return std::get<Api>(GetParam()); }

  void SetUp() override { Open(api(), std::get<bool>(GetParam())); }

  static KernelSource Source(std::string_view body, std::vector<Definition> definitions = {},
                             Dimensions local = {4, 1, 1}) {
    KernelSource source = SourceOf(absl::StrCat(kHeads[static_cast<size_t>(api())], body, "\n}\n"),
                                   std::move(definitions), local);
    if (api() == Api::kCuda) source.entry = "test";
    return source;
  }

  const DeviceLimits& limits() const { return device_->info().limits; }
};

TEST_P(ConformanceTest, DescribesItselfAsTheListingDoes) {
  const DeviceInfo& info = device_->info();
  EXPECT_EQ(info.adapter, TestDeviceInfo(api()).value_or(DeviceInfo()).adapter);
  EXPECT_EQ(info.adapter.api, api());
  EXPECT_THAT((std::vector{info.adapter.vendor, info.adapter.name, info.adapter.driver}),
              Each(testing::Ne("")));
  EXPECT_THAT(info.limits.max_local, Each(testing::Ge(1)));
  EXPECT_THAT(info.limits.max_groups, Each(testing::Ge(65535)));
  EXPECT_GE(info.limits.local_memory_bytes, 16384);
  EXPECT_GE(info.limits.max_buffer_bytes, 1 << 27);
  EXPECT_GT(info.memory_bytes, 0);
  EXPECT_GT(info.timer_tick_ns, 0);
  EXPECT_THAT(TestBackend(api()).Open(99), FailsAs(kUnavailable, ":99"));
}

TEST_P(ConformanceTest, LargeTransfersKeepEveryByteAtAnyOffset) {
  Words words(5'000'003);
  std::iota(words.begin(), words.end(), 7);
  const BufferView whole = Upload(words);
  EXPECT_TRUE(Download(whole) == words);

  const std::vector three(3, std::byte{0xff});
  ASSERT_OK(device_->Write(three, whole.Slice(5, 3)));
  EXPECT_THAT(Download(whole.Slice(0, 12)), ElementsAre(7, 0xffffff08, 9));
  EXPECT_THAT(device_->Write(three, whole.Slice(0, 2)), FailsAs(kInvalidArgument, "do not fit"));
}

TEST_P(ConformanceTest, RunsCommandsInOrder) {
  const BufferView a = Upload({1, 2, 3, 4});
  const BufferView b = Upload({0, 0, 0, 0});
  ASSERT_OK_AND_ASSIGN(const auto add, device_->Compile(Source(kAdd)));
  ASSERT_OK(
      Run({LaunchCommand{add.get(), {1, 1, 1}, {a, Word(10)}}, CopyCommand{a, b},
           FillCommand{a.Slice(4, 8), 7}, LaunchCommand{add.get(), {1, 1, 1}, {b, Word(100)}}}));
  EXPECT_THAT(Download(a), ElementsAre(11, 7, 7, 14));
  EXPECT_THAT(Download(b), ElementsAre(111, 112, 113, 114));
}

TEST_P(ConformanceTest, LaunchesAlongThreeAxes) {
  const BufferView data = Upload(Words(1000));
  ASSERT_OK(CompileAndRun(Source(kAdd, {}, {2, 5, 1}), {data, Word(3)}, {5, 2, 10}));
  EXPECT_THAT(Download(data), Each(3));
}

TEST_P(ConformanceTest, EmptyWorkDoesNothing) {
  const BufferView empty = Upload({});
  const BufferView data = Upload({1, 1, 1, 1});
  ASSERT_OK_AND_ASSIGN(const auto add, device_->Compile(Source(kAdd)));
  EXPECT_OK(Run({}));
  EXPECT_OK(Run({StartTimer{}, FillCommand{empty}, CopyCommand{empty, data},
                 LaunchCommand{add.get(), {0, 1, 1}, {empty, Word(1)}},
                 LaunchCommand{add.get(), {1, 0, 1}, {data, Word(1)}}, StopTimer{}}));
  EXPECT_THAT(Download(data), Each(1));
}

TEST_P(ConformanceTest, AViewStartsAtItsOffsetAndAStrayWriteLandsInItsSlack) {
  constexpr size_t kFirst = kViewAlignment / sizeof(uint32_t);
  Words expected(2 * kFirst);
  const BufferView whole = Upload(expected);
  BufferView three = whole.Slice(kViewAlignment, 12);
  three.slack = 64;
  ASSERT_OK(CompileAndRun(Source(kAdd), {three, Word(9)}));
  std::fill_n(&expected[kFirst], 4, 9);
  EXPECT_EQ(Download(whole), expected);
  EXPECT_THAT(CompileAndRun(Source(kAdd), {whole.Slice(1, 16), Word(9)}),
              FailsAs(kInvalidArgument, "must be a multiple of"));
}

TEST_P(ConformanceTest, MacrosMayHoldSpacesAndNameEachOther) {
  const BufferView data = Upload(Words(4));
  KernelSource source =
      Source("data[i] = SUM * OPTION + value;", {{"PART", "2"}, {"SUM", "(PART + 3)"}});
  source.options = {"-DOPTION=10", "-cl-mad-enable"};
  ASSERT_OK(CompileAndRun(source, {data, Word(1)}));
  EXPECT_THAT(Download(data), Each(51));
}

TEST_P(ConformanceTest, ACompileErrorNamesTheFileAndLine) {
  EXPECT_THAT(
      device_->Compile(Source("#line 41 \"lib/part.h\"\n\ndata[i] = nonsense;", {{"A", "1"}})),
      testing::AllOf(FailsAs(kInvalidArgument, "lib/part.h:42"), FailsWith("nonsense")));
  const KernelSource source = Source("data[i] = USED + nonsense;", {{"USED", "1"}});
  const auto line = std::ranges::count(*source.code, '\n') - 1;
  EXPECT_THAT(device_->Compile(source), FailsWith(absl::StrCat("test.kernel:", line)));
  EXPECT_THAT(device_->Compile(SourceOf("")), FailsAs(kInvalidArgument, "empty"));
}

TEST_P(ConformanceTest, FingerprintsFollowTheCodeAndTheWorkgroup) {
  const auto fingerprint = [this](const char* used, const char* unused, uint32_t threads) {
    const KernelSource source =
        Source("data[i] = USED;  // UNUSED", {{"USED", used}, {"UNUSED", unused}}, {threads, 1, 1});
    return device_->Compile(source).value()->CodeFingerprint();
  };
  const std::string first = fingerprint("1", "1", 4);
  EXPECT_EQ(first, fingerprint("1", "2", 4));
  EXPECT_NE(first, fingerprint("2", "1", 4));
  EXPECT_NE(first, fingerprint("1", "1", 8));
}

TEST_P(ConformanceTest, ArgumentsThatDoNotFitStopTheWholeRun) {
  const BufferView data = Upload({1, 1, 1, 1});
  ASSERT_OK_AND_ASSIGN(const auto add, device_->Compile(Source(kAdd)));
  for (const auto& arguments :
       std::vector<std::vector<KernelArgument>>{{},
                                                {data},
                                                {data, data},
                                                {Scalar::Of<uint64_t>(1), Word(1)},
                                                {data, Scalar::Of<uint64_t>(1)},
                                                {LocalMemory{16}, Word(1)},
                                                {BufferView{}, Word(1)}}) {
    EXPECT_THAT(Run({FillCommand{data, 0}, LaunchCommand{add.get(), {1, 1, 1}, arguments}}),
                FailsAs(kInvalidArgument, "test.kernel"));
  }
  EXPECT_THAT(Download(data), Each(1));
}

TEST_P(ConformanceTest, MalformedCommandsAreRefused) {
  const BufferView data = Upload(Words(4));
  const FillCommand fill{data};
  for (const auto& commands : std::vector<std::vector<Command>>{
           {StartTimer{}, fill},
           {fill, StopTimer{}},
           {StartTimer{}, StopTimer{}},
           {StartTimer{}, StartTimer{}, fill, StopTimer{}, StopTimer{}},
           {FillCommand{data.Slice(2, 4)}},
           {FillCommand{data.Slice(0, 6)}},
           {CopyCommand{data.Slice(0, 8), data.Slice(4, 8)}},
           {CopyCommand{data.Slice(0, 8), data.Slice(8, 4)}},
           {LaunchCommand{}}}) {
    EXPECT_EQ(Run(commands).code(), kInvalidArgument);
  }
}

TEST_P(ConformanceTest, SizesBeyondTheDeviceAreRefused) {
  const auto widest = static_cast<uint32_t>(limits().max_local[0]);
  EXPECT_THAT(device_->Compile(Source(kAdd, {}, {widest + 1, 1, 1})),
              FailsAs(kFailedPrecondition, "exceeds"));
  EXPECT_THAT(device_->Compile(Source(kAdd, {}, {widest, 2, 2})),
              FailsAs(kFailedPrecondition, "threads"));
  EXPECT_THAT(device_->Compile(Source(kAdd, {}, {1, 0, 1})),
              FailsAs(kInvalidArgument, "no threads"));
  KernelSource source = Source(kAdd);
  source.subgroup_size = 2 * limits().max_subgroup_size;
  EXPECT_THAT(device_->Compile(source), FailsAs(kFailedPrecondition, "subgroup size"));
  EXPECT_THAT(device_->Allocate(uint64_t{1} << 50), FailsAs(kResourceExhausted, "allocating"));
}

TEST_P(ConformanceTest, LocalMemoryWorksUpToTheLimitAndIsRefusedAbove) {
  constexpr std::string_view kReverse = R"(
    scratch[data[i] + value] = data[i];
    BARRIER;
    data[i] = scratch[3 - i + value];
  )";
  const BufferView data = Upload({0, 1, 2, 3});
  const auto run = [&](uint64_t words) {
    return CompileAndRun(Source(kReverse, {{"SCRATCH", absl::StrCat(words)}}),
                         {data, Word(words - 4)});
  };
  const uint64_t most = limits().local_memory_bytes / sizeof(uint32_t);
  EXPECT_OK(run(most - 16));  // A driver may keep a few bytes for itself.
  EXPECT_THAT(Download(data), ElementsAre(3, 2, 1, 0));
  const uint64_t most_of_any_kind =
      std::max(most, limits().dynamic_local_memory_bytes / sizeof(uint32_t));
  EXPECT_THAT(run(most_of_any_kind + 1), FailsWith("shared"));
}

TEST_P(ConformanceTest, EachTimerCoversOnlyItsOwnCommands) {
  const BufferView data = Upload(Words(2));
  ASSERT_OK_AND_ASSIGN(const auto churn, device_->Compile(Source(kChurn)));
  const LaunchCommand light{churn.get(), {1, 1, 1}, {data, Word(1)}};
  const LaunchCommand heavy{churn.get(), {256, 1, 1}, {data, Word(20'000)}};
  // Several light timers, since a busy machine can stretch any one of them.
  std::vector<Command> commands = {StartTimer{}, light, heavy, light, StopTimer{}};
  for (int i = 0; i < 150; ++i) commands.insert(commands.end(), {StartTimer{}, light, StopTimer{}});
  const absl::Time start = absl::Now();
  ASSERT_OK_AND_ASSIGN(const auto times, device_->Run(commands, absl::InfiniteDuration()));
  const absl::Duration wall = absl::Now() - start;
  ASSERT_EQ(times.size(), 151);
  EXPECT_GT(times[0], 10 * std::ranges::min(times));
  EXPECT_LT(std::accumulate(times.begin(), times.end(), absl::ZeroDuration()), wall);
}

TEST_P(ConformanceTest, NoTimerCountsCodeThatIsGeneratedAtTheFirstLaunch) {
  if (device_->info().kind != DeviceKind::kCpu) GTEST_SKIP() << "GPU drivers compile up front";
  const BufferView data = Upload(Words(4));
  std::string body;
  for (int i = 0; i < 40; ++i) absl::StrAppend(&body, "data[data[i] & 3u] += NOVELTY;\n");
  double least_share = 1;
  for (int attempt = 0; attempt < 3 && least_share > 0.2; ++attempt) {
    // No disk cache has seen this code.
    const std::string novelty = absl::StrCat(absl::ToUnixMicros(absl::Now()) % 1'000'000'000, "u");
    ASSERT_OK_AND_ASSIGN(const auto kernel, device_->Compile(Source(body, {{"NOVELTY", novelty}})));
    const std::vector<Command> commands = {StartTimer{}, FillCommand{data},
                                           LaunchCommand{kernel.get(), {1, 1, 1}, {data, Word(0)}},
                                           StopTimer{}};
    const absl::Time start = absl::Now();
    ASSERT_OK_AND_ASSIGN(const auto times, device_->Run(commands, kPatience));
    least_share = std::min(least_share, absl::FDivDuration(times[0], absl::Now() - start));
  }
  EXPECT_LE(least_share, 0.2);
}

TEST_P(ConformanceTest, ThreadsCompileAtOnce) {
  std::vector<absl::StatusOr<std::unique_ptr<Kernel>>> kernels(4);
  {
    std::vector<std::jthread> threads;
    threads.reserve(kernels.size());
    for (size_t i = 0; i < kernels.size(); ++i) {
      threads.emplace_back([&, i] {
        kernels[i] =
            device_->Compile(Source("data[i] += STEP;", {{"STEP", i % 2 == 0 ? "1" : "10"}}));
      });
    }
  }
  const BufferView data = Upload(Words(4));
  for (const auto& kernel : kernels) {
    ASSERT_OK(kernel);
    ASSERT_OK(Run({LaunchCommand{kernel->get(), {1, 1, 1}, {data, Word(0)}}}));
  }
  EXPECT_THAT(Download(data), Each(22));
}

TEST_P(ConformanceTest, WorkThatDoesNotEndTimesOutAndLeavesTheDeviceUnusable) {
  if (device_->info().kind != DeviceKind::kCpu) GTEST_SKIP() << "this would hang a GPU";
  GTEST_FLAG_SET(death_test_style, "threadsafe");  // The work goes on until its process ends.
  const auto hang = [this] {
    const BufferView data = Upload(Words(2));
    auto churn = device_->Compile(Source(kChurn)).value();
    const std::vector<Command> commands = {
        LaunchCommand{churn.get(), {60'000, 1000, 1}, {data, Word(60'000)}}};
    EXPECT_THAT(device_->Run(commands, absl::Milliseconds(50)), FailsAs(kDeadlineExceeded, "50ms"));
    EXPECT_THAT(Run({FillCommand{data}}), FailsAs(kAborted, "unusable"));
    churn.reset();
    buffers_.clear();
    device_.reset();
    _exit(HasFailure() ? 1 : 0);
  };
  EXPECT_EXIT(hang(), testing::ExitedWithCode(0), "");
}

std::string NameOf(const testing::TestParamInfo<ConformanceTest::ParamType>& info) {
  return absl::StrCat(ApiName(std::get<Api>(info.param)),
                      std::get<bool>(info.param) ? "_adopted" : "_opened");
}

INSTANTIATE_TEST_SUITE_P(Devices, ConformanceTest,
                         testing::Combine(EachApiAndCuda(), testing::Bool()), NameOf);

class AdoptedDeviceTest : public ConformanceTest {};

TEST_P(AdoptedDeviceTest, ALaunchInTheApplicationsStreamEndsBeforeALaterRead) {
  const BufferView whole = Upload(Words(2048, 1));
  const BufferView part = whole.Slice(kViewAlignment, 32);
  ASSERT_OK_AND_ASSIGN(const auto add, device_->Compile(Source(kAdd)));
  application_->Submit([&](void* stream) {
    EXPECT_OK(add->Enqueue(stream, {2, 1, 1}, std::vector<KernelArgument>{part, Word(4)}));
  });
  EXPECT_THAT(Download(part), Each(5));
}

INSTANTIATE_TEST_SUITE_P(Devices, AdoptedDeviceTest,
                         testing::Combine(EachApiAndCuda(), testing::Values(true)), NameOf);

}  // namespace
}  // namespace hone
