#include <cstdint>
#include <thread>
#include <vector>

#include "absl/status/status.h"
#include "absl/time/clock.h"
#include "absl/time/time.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "hone/backends/device.h"
#include "hone/backends/kernel_source.h"
#include "hone/backends/opencl/cl.h"
#include "hone/backends/opencl/handles.h"
#include "hone/backends/opencl/opencl_backend.h"
#include "hone/backends/opencl/sub_buffers.h"
#include "hone/backends/opencl/wait.h"
#include "hone/keys/api.h"
#include "hone/tests/backends/device_fixture.h"
#include "hone/tests/support/testing.h"

namespace hone::opencl {
namespace {

using enum absl::StatusCode;
using testing::ElementsAre;

class OpenClTest : public DeviceFixture {
 protected:
  void SetUp() override { Open(Api::kOpenCl); }
};

TEST_F(OpenClTest, LocalArgumentsCountTowardsTheLimit) {
  ASSERT_OK_AND_ASSIGN(const auto kernel, device_->Compile(SourceOf(R"(
    __kernel void swap(__global uint* data, __local uint* given) {
      __local uint own[256];
      const uint i = get_local_id(0);
      given[i] = own[data[i]] = data[i];
      barrier(CLK_LOCAL_MEM_FENCE);
      data[i] = given[1 - i] + own[data[i]];
    })",
                                                                    {}, {2, 1, 1})));
  const BufferView data = Upload({3, 4});
  const auto run = [&](uint64_t bytes) {
    return Run({LaunchCommand{kernel.get(), {1, 1, 1}, {data, LocalMemory{bytes}}}});
  };
  const uint64_t limit = device_->info().limits.local_memory_bytes;
  EXPECT_OK(run(limit - 2048));
  EXPECT_THAT(Download(data), ElementsAre(7, 7));
  EXPECT_THAT(run(limit - 1000), FailsAs(kFailedPrecondition, "local"));
  EXPECT_THAT(run(UINT64_MAX), FailsAs(kFailedPrecondition, "local"));
  EXPECT_OK(run(8));
}

TEST_F(OpenClTest, TheEntryAndItsRequiredWorkgroupAreChecked) {
  KernelSource source = SourceOf(R"(
    __kernel __attribute__((reqd_work_group_size(8, 1, 1))) void first() {}
    __kernel void second() {})");
  source.entry = "frist";
  EXPECT_THAT(device_->Compile(source), FailsAs(kInvalidArgument, "first"));
  source.entry = "first";
  EXPECT_THAT(device_->Compile(source), FailsAs(kInvalidArgument, "8 x 1 x 1"));
  source.entry = "second";
  EXPECT_OK(CompileAndRun(source, {}));
  EXPECT_THAT(CompileAndRun(source, {Scalar::Of(1)}), FailsAs(kInvalidArgument, "takes 0"));
  source.options = {"-no-such-option"};
  EXPECT_EQ(device_->Compile(source).status().code(), kInvalidArgument);
}

TEST_F(OpenClTest, AViewMayLieInTheApplicationsSubBuffer) {
  const BufferView whole = Upload(Words(3 * kViewAlignment / 4));
  SubBuffers application;
  ASSERT_OK_AND_ASSIGN(cl_mem tail,
                       application.For(whole.Slice(kViewAlignment, 2 * kViewAlignment)));
  ASSERT_OK(CompileAndRun(SourceOf("__kernel void mark(__global uint* data) { data[0] = 5; }"),
                          {BufferView{tail, kViewAlignment, 4}}));
  EXPECT_THAT(Download(whole.Slice(2 * kViewAlignment, 4)), ElementsAre(5));
}

TEST_F(OpenClTest, BothWaysOfWaitingSeeATimeoutAnEndAndAFailure) {
  auto* context = Query<cl_context>(clGetMemObjectInfo, MemoryOf(Upload({0})), CL_MEM_CONTEXT);
  for (const WaitStyle style : {WaitStyle::kPoll, WaitStyle::kCallback}) {
    const OwnedEvent event(clCreateUserEvent(context, nullptr));
    EXPECT_EQ(Wait(event.get(), absl::Milliseconds(5), style).code(), kDeadlineExceeded);
    const std::jthread device([&event] {
      absl::SleepFor(absl::Milliseconds(10));
      clSetUserEventStatus(event.get(), CL_COMPLETE);
    });
    EXPECT_OK(Wait(event.get(), kPatience, style));
  }
  const OwnedEvent failed(clCreateUserEvent(context, nullptr));
  clSetUserEventStatus(failed.get(), CL_OUT_OF_RESOURCES);
  EXPECT_THAT(Wait(failed.get(), kPatience, WaitStyle::kPoll), FailsAs(kAborted, "lost"));
}

TEST(OpenClAdoptionTest, NullHandlesAreRefused) {
  EXPECT_EQ(AdoptOpenClDevice(nullptr, nullptr).status().code(), kInvalidArgument);
}

}  // namespace
}  // namespace hone::opencl
