#include "hone/tests/support/drivers.h"

#include <filesystem>
#include <numeric>
#include <span>
#include <vector>

#include "hone/kernels/builtin.h"
#include "hone/problem/problem_file.h"
#include "hone/runtime/dispatcher.h"
#include "hone/tests/backends/application.h"
#include "hone/tests/support/testing.h"

namespace hone {
namespace {

using testing::Each;

class DispatchOnDriversTest : public testing::TestWithParam<Api> {
 protected:
  void SetUp() override {
    HONE_REQUIRE_DRIVER(GetParam());
    application_ = Application::Start(GetParam());
    ASSERT_OK_AND_ASSIGN(device_, application_->Adopt());
    ASSERT_OK_AND_ASSIGN(saxpy_, ReadProblem("examples/saxpy/saxpy.toml"));
    saxpy_.warm_cache = true;
  }

  BufferView Upload(size_t count, float value) {
    const std::vector<float> values(count, value);
    const BufferView view = buffers_.emplace_back(device_->Allocate(4 * count).value())->view();
    EXPECT_OK(device_->Write(std::as_bytes(std::span(values)), view));
    return view;
  }

  // After all that the application has submitted.
  std::vector<float> Download(const BufferView& view) {
    std::vector<float> values(view.size / 4);
    EXPECT_OK(device_->Read(view, std::as_writable_bytes(std::span(values))));
    return values;
  }

  void Saxpy(Dispatcher& dispatcher, int64_t n) {
    const BufferView x = Upload(n, 2);
    const BufferView y = Upload(n, 1);
    application_->Submit(
        [&](void* stream) { EXPECT_OK(dispatcher.Launch(stream, {n}, {Scalar::Of(3.F), x, y})); });
    EXPECT_THAT(Download(y), Each(7));
  }

  std::unique_ptr<Application> application_;
  std::unique_ptr<Device> device_;
  std::vector<std::unique_ptr<Buffer>> buffers_;
  Problem saxpy_;
  DispatchOptions options_ = {
      .arguments = {"a", "x", "y"},
      .tuning = {.max_tuning_time = absl::Seconds(20), .max_trials = 2, .cache_dir = NewFolder()}};
};

TEST_P(DispatchOnDriversTest, AColdCallChangesYOnceAndAWarmStartLoadsABinary) {
  ASSERT_OK_AND_ASSIGN(auto cold, Dispatcher::Create(saxpy_, *device_, options_));
  Saxpy(*cold, 1000);
  EXPECT_EQ(cold->counters().winners, 1);

  ASSERT_OK_AND_ASSIGN(auto warm, Dispatcher::Create(saxpy_, *device_, options_));
  for (const int64_t n : {777, 900, 900}) Saxpy(*warm, n);
  EXPECT_EQ(warm->counters().tunings + warm->counters().kernels_compiled, 0);
  EXPECT_EQ(warm->counters().kernels_loaded, 1);
}

TEST_P(DispatchOnDriversTest, ANullStreamIsAnErrorAndRunsNothing) {
  ASSERT_OK_AND_ASSIGN(auto dispatcher, Dispatcher::Create(saxpy_, *device_, options_));
  const BufferView x = Upload(100, 2);
  const BufferView y = Upload(100, 1);
  EXPECT_THAT(dispatcher->Launch(nullptr, {100}, {Scalar::Of(3.F), x, y}),
              FailsWith("Stream::Blocking()"));
  EXPECT_THAT(Download(y), Each(1));
}

TEST_P(DispatchOnDriversTest, TheApplicationKeepsLaunchingWhileTheBackgroundTunes) {
  options_.policy = Policy::kTuneInBackground;
  ASSERT_OK_AND_ASSIGN(auto dispatcher, Dispatcher::Create(saxpy_, *device_, options_));
  for (int call = 0; call < 20; ++call) Saxpy(*dispatcher, 1000);
  dispatcher->WaitForTuning();
  Saxpy(*dispatcher, 1000);
  EXPECT_EQ(dispatcher->counters().defaults, 1);
  EXPECT_EQ(dispatcher->counters().winners, 1);
}

TEST_P(DispatchOnDriversTest, AViewMayStartInsideItsBufferIfItIsAligned) {
  options_.policy = Policy::kCacheOnly;
  ASSERT_OK_AND_ASSIGN(auto dispatcher, Dispatcher::Create(saxpy_, *device_, options_));
  const BufferView x = Upload(8, 2);
  const BufferView y = Upload(2048, 1);
  application_->Submit([&](void* stream) {
    EXPECT_FALSE(dispatcher->Launch(stream, {8}, {Scalar::Of(3.F), x, y.Slice(2, 32)}).ok());
    EXPECT_OK(dispatcher->Launch(stream, {8}, {Scalar::Of(3.F), x, y.Slice(4096, 32)}));
  });
  const std::vector<float> values = Download(y);
  EXPECT_EQ(values[1024], 7);
  EXPECT_EQ(std::accumulate(values.begin(), values.end(), 0.0), 2048 + 8 * 6);
}

TEST_P(DispatchOnDriversTest, TwoPassesHandTheirScratchOnWithinOneStream) {
  ASSERT_OK_AND_ASSIGN(Problem gemm, BuiltinProblem("gemm"));
  gemm.defaults["SPLIT_K"] = 4;
  ASSERT_OK_AND_ASSIGN(auto dispatcher, Dispatcher::Create(gemm, *device_,
                                                           {.shape = {"m", "n", "k"},
                                                            .policy = Policy::kCacheOnly,
                                                            .tuning = options_.tuning}));
  constexpr int64_t kM = 5;
  constexpr int64_t kN = 9;
  constexpr int64_t kK = 512;
  const std::vector<BufferView> a = {Upload(kM * kK, 1), Upload(kM * kK, 2), Upload(kM * kK, 3)};
  const BufferView b = Upload(kK * kN, 1);
  const std::vector<BufferView> c = {Upload(kM * kN, 0), Upload(kM * kN, 0), Upload(kM * kN, 0)};
  application_->Submit([&](void* stream) {
    for (int i = 0; i < 2; ++i)
      EXPECT_OK(dispatcher->Launch(stream, {kM, kN, kK}, {a[i], b, c[i]}));
  });
  EXPECT_OK(dispatcher->Launch(Stream::Blocking(), {kM, kN, kK}, {a[2], b, c[2]}));
  for (int i = 0; i < 3; ++i) EXPECT_THAT(Download(c[i]), Each(kK * (i + 1)));
  EXPECT_EQ(dispatcher->counters().kernels_compiled, 2);
}

TEST_P(DispatchOnDriversTest, BytesThatAreNoBinaryAreRefused) {
  const KernelSource source = {.name = "k", .code = Share("code"), .entry = "k"};
  EXPECT_FALSE(device_->Load(source, std::string(64, 'x')).ok());
}

INSTANTIATE_TEST_SUITE_P(Apis, DispatchOnDriversTest, EachApiAndCuda(),
                         testing::PrintToStringParamName());

}  // namespace
}  // namespace hone
