#include <cstddef>
#include <string>
#include <utility>

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "hone/kernels/builtin.h"
#include "hone/problem/plan.h"
#include "hone/problem/problem.h"
#include "hone/space/space.h"
#include "hone/space/value.h"
#include "hone/tests/kernels/guarded_array.h"
#include "hone/tests/kernels/plan_fixture.h"
#include "hone/tests/kernels/references.h"
#include "hone/tests/support/drivers.h"
#include "hone/tests/support/testing.h"
#include "hone/tuner/executable.h"

namespace hone {
namespace {

struct Shape {
  size_t m, n, k;
};

Problem Gemm(const Shape& shape) {
  return BuiltinProblem("gemm", {{"m", shape.m}, {"n", shape.n}, {"k", shape.k}}).value();
}

TEST(BuiltinTest, EveryNameLoadsForEveryApiAndAnyOtherIsNotFound) {
  EXPECT_THAT(BuiltinProblemNames(), testing::Contains("gemm"));
  for (const std::string& name : BuiltinProblemNames()) {
    ASSERT_OK_AND_ASSIGN(const Problem problem, BuiltinProblem(name));
    EXPECT_EQ(problem.name, name);
    EXPECT_EQ(problem.Apis().size(), 3);
  }
  EXPECT_THAT(BuiltinProblem("gem"), FailsWith("did you mean gemm"));
}

TEST(GemmSpaceTest, ItIsLargeAndHoldsTheDefault) {
  const Space space = SpaceOf(Gemm({4096, 4096, 4096}));
  EXPECT_GE(space.size(), 100'000);
  EXPECT_TRUE(space.Find(Gemm({}).defaults).has_value());
}

TEST(GemmSpaceTest, OnlyASmallOutputOfALongProductIsSplit) {
  EXPECT_EQ(SpaceOf(Gemm({1024, 1024, 1024}), {{"SPLIT_K", 2}}).size(), 0);
  EXPECT_EQ(SpaceOf(Gemm({64, 64, 256}), {{"SPLIT_K", 2}}).size(), 0);
  EXPECT_GT(SpaceOf(Gemm({64, 64, 4096}), {{"SPLIT_K", 64}}).size(), 0);
}

class GemmTest : public PlanFixture {
 protected:
  void ExpectRightForRandomConfig(const Shape& shape, Bindings pins) {
    const Problem problem = Gemm(shape);
    ASSERT_OK_AND_ASSIGN(const Bindings config, RandomConfig(problem, std::move(pins)));
    SCOPED_TRACE(ToString(config));
    ASSERT_OK_AND_ASSIGN(Plan plan, PlanOf(problem, config));
    ExpectRight(shape, std::move(plan));
  }

  void ExpectRight(const Shape& shape, Plan plan) {
    const auto [m, n, k] = shape;
    ASSERT_OK_AND_ASSIGN(const Executable executable, Compile(*device_, std::move(plan)));
    const Numbers a = RandomFloats(m * k, random_);
    const Numbers b = RandomFloats(k * n, random_);
    const auto outputs = RunGuarded(*device_, Gemm(shape), executable, {{"a", a}, {"b", b}});
    EXPECT_TRUE(IsProductOf(m, n, k, a, b, outputs.at("c"))) << m << " x " << n << " x " << k;
  }
};

TEST_P(GemmTest, TheReferenceIsRightAtTheSmallestShapes) {
  for (const Shape shape : {Shape{1, 1, 1}, Shape{67, 35, 13}, Shape{5, 3, 0}}) {
    const Problem problem = Gemm(shape);
    ASSERT_OK_AND_ASSIGN(Plan reference, LowerReference(problem, GetParam(), ConstantsOf(problem)));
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

INSTANTIATE_TEST_SUITE_P(Apis, GemmTest, EachApiAndCuda(), testing::PrintToStringParamName());

using ConvolutionTest = PlanFixture;

TEST_P(ConvolutionTest, StagedAndDirectPlansAreRightAtRaggedEdges) {
  ASSERT_OK_AND_ASSIGN(
      const Problem problem,
      BuiltinProblem("convolution", {{"height", 67}, {"width", 131}, {"size", 3}}));
  const Numbers image = RandomFloats(size_t{69} * 133, random_);
  const Numbers weights = RandomFloats(9, random_);
  for (const int on : {0, 1}) {
    ASSERT_OK_AND_ASSIGN(
        const Bindings config,
        RandomConfig(problem, {{"STAGED", on}, {"PAD", on}, {"INTERLEAVED", on}, {"TILE_Y", 2}}));
    ASSERT_OK_AND_ASSIGN(Plan plan, PlanOf(problem, config));
    ASSERT_OK_AND_ASSIGN(const Executable executable, Compile(*device_, std::move(plan)));
    const auto outputs =
        RunGuarded(*device_, problem, executable, {{"image", image}, {"weights", weights}});
    EXPECT_TRUE(IsConvolutionOf(67, 131, 3, image, weights, outputs.at("result")))
        << ToString(config);
  }
}

INSTANTIATE_TEST_SUITE_P(Apis, ConvolutionTest, EachApiAndCuda(),
                         testing::PrintToStringParamName());

}  // namespace
}  // namespace hone
