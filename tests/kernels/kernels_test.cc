#include "hone/kernels/kernels.h"

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <optional>

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "hone/backends/device.h"
#include "hone/cache/trial.h"
#include "hone/kernels/builtin.h"
#include "hone/kernels/reduction.h"
#include "hone/problem/element_type.h"
#include "hone/runtime/dispatcher.h"
#include "hone/runtime/policy.h"
#include "hone/space/search_space.h"
#include "hone/space/value.h"
#include "hone/tests/kernels/guarded_array.h"
#include "hone/tests/kernels/plan_fixture.h"
#include "hone/tests/kernels/references.h"
#include "hone/tests/support/drivers.h"
#include "hone/tests/support/testing.h"

namespace hone {
namespace {

using enum ReduceOp;

TEST(ReductionTest, AnyAxisOfAnArrayBecomesTheMiddleOne) {
  EXPECT_THAT(AxisShape::Of({2, 3, 5, 7}, 1).value(), testing::FieldsAre(2, 3, 35));
  EXPECT_THAT(AxisShape::Of({2, 3, 5, 7}, -1).value(), testing::FieldsAre(30, 7, 1));
  EXPECT_THAT(AxisShape::Of({2, 3}, 2), FailsWith("no axis 2"));
  EXPECT_THAT(AxisShape::Of({1LL << 40, 0, 1LL << 40}, 1), FailsWith("2^30"));
  EXPECT_THAT(AxisShape::Of({-1, 4}, 1), FailsWith("negative"));
}

TEST(ReductionTest, WhatHasNoResultIsRefusedWithItsCause) {
  const auto check = [](const Reduction& reduction) { return reduction.Check(); };
  EXPECT_THAT(check({.op = kTopK, .shape = {2, 5, 1}, .k = 6}),
              FailsWith("k is 6, but the axis has only 5"));
  EXPECT_THAT(check({.op = kTopK, .shape = {2, 99, 1}, .k = 65}), FailsWith("from 1 to 64"));
  EXPECT_THAT(check({.op = kMax, .shape = {2, 0, 1}}), FailsWith("no elements"));
  EXPECT_THAT(check({.op = kMax, .k = 2}), FailsWith("only topk"));
  EXPECT_THAT(check({.op = kSum, .with_indices = true}), FailsWith("indices"));
  EXPECT_THAT(check({.type = ElementType::kFloat64}), FailsWith("not float64"));
}

class KernelsTest : public PlanFixture {
 protected:
  DispatchOptions Options(Policy policy) const {
    return {.policy = policy, .tuning = {.cache_dir = cache_}};
  }

  void ExpectRight(Kernels& kernels, const Reduction& reduction) {
    const AxisShape& shape = reduction.shape;
    const Numbers numbers = RandomFloats(shape.vectors() * shape.length, random_);
    const GuardedArray elements(*device_, numbers);
    const GuardedArray values(*device_, shape.vectors() * reduction.k);
    const GuardedArray indices(*device_, shape.vectors() * reduction.k, ElementType::kInt32);
    ASSERT_OK(kernels.Reduce(Stream::Blocking(), reduction,
                             numbers.empty() ? BufferView() : elements.view(), values.view(),
                             reduction.with_indices ? indices.view() : BufferView()));
    EXPECT_TRUE(IsReductionOf(reduction, numbers, values.Read(), indices.Read()));
  }

 private:
  std::filesystem::path cache_ = NewFolder();
};

TEST_P(KernelsTest, TheProductAndTheConvolutionAreRightUntuned) {
  Kernels kernels(*device_, Options(Policy::kCacheOnly));
  const Numbers left = RandomFloats(size_t{67} * 13, random_);
  const Numbers right = RandomFloats(size_t{13} * 35, random_);
  const GuardedArray a(*device_, left);
  const GuardedArray b(*device_, right);
  const GuardedArray c(*device_, size_t{67} * 35);
  ASSERT_OK(kernels.Gemm(Stream::Blocking(), {67, 35, 13}, a.view(), b.view(), c.view()));
  EXPECT_TRUE(IsProductOf(67, 35, 13, left, right, c.Read()));
  ASSERT_OK(kernels.Gemm(Stream::Blocking(), {67, 35, 0}, {}, {}, c.view()));
  EXPECT_THAT(c.Read(), testing::Each(0));

  const GuardedArray result(*device_, size_t{63} * 9);
  ASSERT_OK(kernels.Convolve(Stream::Blocking(), {63, 9, 5}, a.view(), b.view(), result.view()));
  EXPECT_TRUE(IsConvolutionOf(63, 9, 5, left, right, result.Read()));
}

TEST_P(KernelsTest, EmptyArraysAreReducedAndWrongBuffersRefused) {
  Kernels kernels(*device_, Options(Policy::kCacheOnly));
  ExpectRight(kernels, {kProduct, {3, 0, 1}});
  ExpectRight(kernels, {kMax, {0, 3, 2}});

  const GuardedArray array(*device_, 16);
  const BufferView view = array.view();
  const auto reduce = [&](const Reduction& reduction, BufferView indices) {
    return kernels.Reduce(Stream::Blocking(), reduction, view, view, indices);
  };
  EXPECT_THAT(reduce({kMax, {4, 5, 1}}, {}), FailsWith("elements needs 80 bytes"));
  EXPECT_THAT(reduce({kMax, {4, 4, 1}}, view), FailsWith("with_indices is not set"));
  EXPECT_THAT(reduce({.op = kMax, .shape = {4, 4, 1}, .with_indices = true}, {}),
              FailsWith("indices needs 16 bytes"));
  EXPECT_THAT(reduce({.op = kTopK, .shape = {4, 4, 1}, .k = 5}, {}), FailsWith("k is 5"));
}

TEST_P(KernelsTest, ReductionsShareADecisionOnlyIfTheirKeysAreEqual) {
  const Reduction tuned = {kSum, {1, 100, 60}};
  DispatchOptions options = Options(Policy::kTuneOnFirstUse);
  options.tuning.max_trials = 1;
  ASSERT_OK(Kernels(*device_, options).Prepare(tuned));

  Kernels frozen(*device_, Options(Policy::kFrozen));
  for (const AxisShape shape : {AxisShape{4, 67, 15}, {5, 128, 8}, {17, 99, 3}}) {
    const Reduction same = {kSum, shape};
    ASSERT_EQ(same.Key(), tuned.Key());
    ExpectRight(frozen, same);
  }
  for (const AxisShape shape : {AxisShape{60, 100, 1}, {1, 129, 60}, {2, 100, 60}}) {
    const Reduction other = {kSum, shape};
    ASSERT_NE(other.Key(), tuned.Key());
    EXPECT_TRUE(absl::IsNotFound(frozen.Prepare(other).status()));
  }
}

TEST_P(KernelsTest, AWinnerForMaxThatDoesNotFitTop64IsNeverLaunchedForIt) {
  constexpr uint64_t kLargeGroup = 512;
  if (device_->info().limits.local_memory_bytes > kLargeGroup * 64 * 8) {
    GTEST_SKIP() << "every plan fits in this device's shared memory";
  }
  // Two plans, of which the objective makes the one with the large workgroup win.
  DispatchOptions options = Options(Policy::kTuneOnFirstUse);
  SearchSpace& space = options.tuning.search_space.emplace(BuiltinProblem("topk").value().space);
  space.constraints.emplace_back(
      "length > 0 and LANES == 4 and UNROLL == 8 and GROUP in [32, 512]");
  options.tuning.max_trials = 2;  // In place of the limit of time, which a busy machine may reach.
  options.tuning.objective = [](const Trial& trial) {
    return trial.config.at("GROUP") == Value(kLargeGroup) ? 1.0 : 2.0;
  };
  options.tuning.names.objective = "large groups";
  const Reduction max = {.op = kTopK, .shape = {1, 128, 8}, .k = 1, .with_indices = true};
  ASSERT_OK_AND_ASSIGN(const Bindings winner, Kernels(*device_, options).Prepare(max));
  ASSERT_EQ(winner.at("GROUP"), Value(kLargeGroup));

  Reduction top64 = max;
  top64.k = 64;
  EXPECT_EQ(top64.Key().reduce, max.Key().reduce);
  EXPECT_NE(top64.Key(), max.Key());
  DispatchOptions frozen = Options(Policy::kCacheOnly);
  frozen.tuning.names = options.tuning.names;
  Kernels kernels(*device_, frozen);
  EXPECT_EQ(kernels.Prepare(max).value(), winner);
  ASSERT_OK_AND_ASSIGN(const Bindings launched, kernels.Prepare(top64));
  EXPECT_NE(launched.at("GROUP"), Value(kLargeGroup));
  ExpectRight(kernels, top64);
}

INSTANTIATE_TEST_SUITE_P(Apis, KernelsTest, EachApiAndCuda(), testing::PrintToStringParamName());

}  // namespace
}  // namespace hone
