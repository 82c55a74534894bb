#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <memory>
#include <random>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/time/time.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "hone/backends/device.h"
#include "hone/kernels/builtin.h"
#include "hone/keys/api.h"
#include "hone/problem/plan.h"
#include "hone/problem/problem.h"
#include "hone/space/plan_filter.h"
#include "hone/space/space.h"
#include "hone/space/value.h"
#include "hone/tests/support/drivers.h"
#include "hone/tests/support/testing.h"
#include "hone/tuner/executable.h"

namespace hone {
namespace {

struct Shape {
  size_t m, n, k;

  Bindings ConstantsOn(const DeviceFacts& device) const {
    return Constants({{"m", m}, {"n", n}, {"k", k}}, device);
  }
};

Problem Gemm() { return BuiltinProblem("gemm").value(); }

// By default on a GPU with 48 KiB of shared memory.
Space SpaceAt(const Shape& shape, Bindings pins = {}, const DeviceFacts& device = {}) {
  return Space::Create(Gemm().space, {.constants = shape.ConstantsOn(device),
                                      .filter = PlanFilter(std::move(pins))})
      .value();
}

TEST(BuiltinTest, EveryNameLoadsForBothApisAndAnyOtherIsNotFound) {
  EXPECT_THAT(BuiltinProblemNames(), testing::Contains("gemm"));
  for (const std::string& name : BuiltinProblemNames()) {
    ASSERT_OK_AND_ASSIGN(const Problem problem, BuiltinProblem(name));
    EXPECT_EQ(problem.name, name);
    EXPECT_EQ(problem.Apis().size(), 2);
  }
  EXPECT_THAT(BuiltinProblem("gem"), FailsWith("did you mean gemm"));
}

TEST(GemmSpaceTest, ItIsLargeAndHoldsTheDefault) {
  const Space space = SpaceAt({4096, 4096, 4096});
  EXPECT_GE(space.size(), 100'000);
  EXPECT_TRUE(space.Find(Gemm().defaults).has_value());
}

TEST(GemmSpaceTest, OnlyASmallOutputOfALongProductIsSplit) {
  EXPECT_EQ(SpaceAt({1024, 1024, 1024}, {{"SPLIT_K", 2}}).size(), 0);
  EXPECT_EQ(SpaceAt({64, 64, 256}, {{"SPLIT_K", 2}}).size(), 0);
  EXPECT_GT(SpaceAt({64, 64, 4096}, {{"SPLIT_K", 64}}).size(), 0);
}

class GemmTest : public testing::TestWithParam<Api> {
 protected:
  void SetUp() override {
    HONE_REQUIRE_DRIVER(GetParam());
    device_ = OpenTestDevice(GetParam());
    ASSERT_NE(device_, nullptr);
  }

  Bindings ConstantsAt(const Shape& shape) const {
    return shape.ConstantsOn(FactsOf(device_->info()));
  }

  void ExpectRightFor(const Shape& shape, const Bindings& config) {
    SCOPED_TRACE(ToString(config));
    ASSERT_OK_AND_ASSIGN(Plan plan, Lower(problem_, GetParam(), ConstantsAt(shape), config));
    ExpectRight(shape, std::move(plan));
  }

  void ExpectRightForRandomConfig(const Shape& shape, Bindings pins) {
    const Space space = SpaceAt(shape, std::move(pins), FactsOf(device_->info()));
    const size_t size = space.size().value_or(0);
    ASSERT_GT(size, 0);
    ExpectRightFor(shape, space.Bind(space[random_() % size]));
  }

  // Every buffer lies between NaNs, and outputs start as NaNs, so that a stray read, a stray write
  // and a missing write all show.
  void ExpectRight(const Shape& shape, Plan plan) {
    SCOPED_TRACE(testing::Message() << shape.m << " x " << shape.n << " x " << shape.k);
    ASSERT_OK_AND_ASSIGN(const Executable executable, Compile(*device_, std::move(plan)));
    std::vector<Padded> buffers(problem_.arguments.size());
    for (size_t i = 0; i < buffers.size(); ++i) {
      if (problem_.arguments[i].access == Access::kScalar) continue;
      buffers[i] =
          Upload(executable.plan.arguments[i] / sizeof(float), problem_.arguments[i].is_input());
    }
    const std::vector<LaunchCommand> launches =
        executable.Bind(problem_, [&](size_t i) { return buffers[i].view; });
    ASSERT_OK(
        device_->Run(std::vector<Command>(launches.begin(), launches.end()), absl::Minutes(1)));
    for (Padded& buffer : buffers) Download(buffer);

    const auto elements = [&](const char* name) {
      return &buffers[problem_.FindArgument(name) - problem_.arguments.data()].host[kGuard];
    };
    EXPECT_EQ(CountWrong(shape, elements("a"), elements("b"), elements("c")), 0);
  }

  Problem problem_ = Gemm();
  // Another seed, with --gtest_shuffle, tries other configurations.
  std::mt19937 random_{static_cast<uint32_t>(
      (GTEST_FLAG_GET(shuffle) ? 2 * testing::UnitTest::GetInstance()->random_seed() : 0) +
      static_cast<int>(GetParam()))};

 private:
  static constexpr size_t kGuard = 4 * kViewAlignment;  // In floats.

  struct Padded {
    std::vector<float> host;
    std::unique_ptr<Buffer> memory;
    BufferView view;
  };

  Padded Upload(size_t length, bool is_input) {
    Padded buffer{.host =
                      std::vector(length + (2 * kGuard), std::numeric_limits<float>::quiet_NaN())};
    std::uniform_real_distribution<float> value(-1, 1);
    if (is_input) std::generate_n(&buffer.host[kGuard], length, [&] { return value(random_); });
    const std::span<const std::byte> bytes = std::as_bytes(std::span(buffer.host));
    buffer.memory = device_->Allocate(bytes.size()).value();
    EXPECT_OK(device_->Write(bytes, buffer.memory->view()));
    buffer.view = buffer.memory->view().Slice(kGuard * sizeof(float), length * sizeof(float));
    buffer.view.slack = kGuard * sizeof(float);
    return buffer;
  }

  void Download(Padded& buffer) {
    if (buffer.memory == nullptr) return;
    const std::span<float> host = buffer.host;
    EXPECT_OK(device_->Read(buffer.memory->view(), std::as_writable_bytes(host)));
    const auto untouched = [](float x) { return std::isnan(x); };
    EXPECT_TRUE(std::ranges::all_of(host.first(kGuard), untouched));
    EXPECT_TRUE(std::ranges::all_of(host.last(kGuard), untouched));
  }

  static int CountWrong(const Shape& shape, const float* a, const float* b, const float* c) {
    int wrong = 0;
    for (size_t element = 0; element < shape.m * shape.n; ++element) {
      double sum = 0;
      double magnitude = 0;
      for (size_t i = 0; i < shape.k; ++i) {
        const double term =
            double{a[(element / shape.n * shape.k) + i]} * b[(i * shape.n) + (element % shape.n)];
        sum += term;
        magnitude += std::abs(term);
      }
      if (!(std::abs(c[element] - sum) <= 2e-6 * magnitude)) ++wrong;
    }
    return wrong;
  }

  std::unique_ptr<Device> device_;
};

TEST_P(GemmTest, TheDefaultAndTheReferenceAreRightAtTheSmallestShapes) {
  for (const Shape shape : {Shape{1, 1, 1}, Shape{67, 35, 13}, Shape{5, 3, 0}}) {
    ExpectRightFor(shape, problem_.defaults);
    ASSERT_OK_AND_ASSIGN(Plan reference, LowerReference(problem_, GetParam(), ConstantsAt(shape)));
    ExpectRight(shape, std::move(reference));
  }
}

TEST_P(GemmTest, EachReaderIsRightOnWholeBlocks) {
  for (const int reader : {0, 1, 2}) {
    ExpectRightForRandomConfig({256, 256, 96}, {{"READER", reader}, {"BAND", 1}, {"UNROLL", 8}});
  }
}

TEST_P(GemmTest, EachReaderIsRightAtRaggedEdges) {
  ExpectRightForRandomConfig({131, 77, 37}, {{"READER", 0}, {"THREAD_M", 4}, {"UNROLL", 8}});
  ExpectRightForRandomConfig({301, 132, 71}, {{"READER", 1}, {"PREFETCH", 1}, {"UNROLL", 4}});
  ExpectRightForRandomConfig({97, 259, 100}, {{"READER", 2}, {"ZIGZAG", 1}, {"UNROLL", 4}});
}

TEST_P(GemmTest, SplitProductsAreRightInPlaceAndInASecondPass) {
  ExpectRightForRandomConfig({33, 45, 521}, {{"SPLIT_K", 8}, {"IN_PLACE", 1}, {"UNROLL", 4}});
  ExpectRightForRandomConfig({33, 44, 516}, {{"SPLIT_K", 8}, {"IN_PLACE", 0}, {"UNROLL", 4}});
}

INSTANTIATE_TEST_SUITE_P(Apis, GemmTest, EachApi(), testing::PrintToStringParamName());

}  // namespace
}  // namespace hone
