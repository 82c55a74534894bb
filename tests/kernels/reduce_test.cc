#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "hone/kernels/builtin.h"
#include "hone/kernels/reduction.h"
#include "hone/problem/element_type.h"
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

using enum ElementType;
using enum ReduceOp;

constexpr double kInfinity = std::numeric_limits<double>::infinity();
constexpr double kNan = std::numeric_limits<double>::quiet_NaN();
constexpr double kLowestInt = std::numeric_limits<int32_t>::min();
constexpr double kHighestInt = std::numeric_limits<int32_t>::max();

Bindings ShapeOf(const AxisShape& shape) {
  return {{"outer", shape.outer}, {"length", shape.length}, {"inner", shape.inner}};
}

Problem ProblemOf(const Reduction& reduction) {
  Bindings shape = ShapeOf(reduction.shape);
  shape["type"] = std::string(TypeName(reduction.type));
  shape["with_indices"] = reduction.with_indices;
  if (reduction.op == kTopK) {
    shape["k"] = reduction.k;
  } else {
    shape["op"] = std::string(OpName(reduction.op));
  }
  return BuiltinProblem(reduction.op == kTopK ? "topk" : "reduce", shape).value();
}

TEST(ReduceSpaceTest, EveryShapeHasPlansOnALargeAndOnASmallDevice) {
  const DeviceFacts small = {.max_group_size = 256, .local_memory_bytes = 32768};
  for (const auto& [op, k] : {std::pair(kSum, 1), {kTopK, 1}, {kTopK, 5}, {kTopK, 64}}) {
    Problem problem = ProblemOf({.op = op, .k = k});
    for (const int64_t length : {1, 2, 5, 64, 100, 500, 5000, 1 << 20, 1 << 30}) {
      for (const int64_t vectors : {1, 3, 40, 1000, 1 << 15, 1 << 20}) {
        if (length < k || length * vectors > Reduction::kMaxElements) continue;
        for (const AxisShape shape : {AxisShape{vectors, length, 1}, {1, length, vectors}}) {
          ASSERT_OK(problem.SetShape(ShapeOf(shape)));
          EXPECT_EQ(SpaceOf(problem).WhyEmpty(), std::nullopt) << ToString(problem.shape);
          EXPECT_EQ(SpaceOf(problem, {}, small).WhyEmpty(), std::nullopt)
              << ToString(problem.shape);
        }
      }
    }
  }
}

TEST(ReduceSpaceTest, AShapeWithNoResultNamesTheConstraintThatItBreaks) {
  const auto why = [](const Reduction& reduction) {
    return SpaceOf(ProblemOf(reduction)).WhyEmpty().value_or("");
  };
  EXPECT_THAT(why({.op = kTopK, .shape = {3, 5, 1}, .k = 6}), testing::HasSubstr("k <= length"));
  EXPECT_THAT(why({.op = kMax, .shape = {3, 0, 1}}), testing::HasSubstr("length > 0"));
}

class ReduceTest : public PlanFixture {
 protected:
  // Draws a plan of the routine at the reduction's shape, and runs its kernels at other shapes too,
  // which costs no compile: they must be right for any size along the same kind of axis.
  void ExpectRight(Reduction reduction, const char* routine, Bindings pins = {}) {
    Problem problem = ProblemOf(reduction);
    pins["ROUTINE"] = routine;
    ASSERT_OK_AND_ASSIGN(const Bindings config, RandomConfig(problem, std::move(pins)));
    SCOPED_TRACE(ToString(config));
    ASSERT_OK_AND_ASSIGN(Plan plan, PlanOf(problem, config));
    ASSERT_OK_AND_ASSIGN(Executable executable, Compile(*device_, std::move(plan)));
    const bool contiguous = reduction.shape.inner == 1;
    int round = 0;
    for (const int64_t length : {0, 1, 2, 7, 64, 67, 128, 509, 1024, 2053, 9973}) {
      for (int repeat = 0; repeat < (length < 1000 ? 3 : 1); ++repeat) {
        const int64_t inner = contiguous ? 1 : Pick({2, 3, 4, 7, 8});
        reduction.shape = {Pick({1, 2, 3, length < 1000 ? 37 : 1}), length, inner};
        if (!reduction.Check().ok()) continue;
        ASSERT_OK(problem.SetShape(ShapeOf(reduction.shape)));
        ASSERT_OK_AND_ASSIGN(executable.plan, PlanOf(problem, config));
        ExpectRightOn(reduction, problem, executable, static_cast<Data>(round++ % kKindsOfData));
      }
    }
  }

  enum class Data : uint8_t { kSpread, kTies, kExtremes, kAllLowest, kRising };
  static constexpr int kKindsOfData = 5;

  void ExpectRightOn(const Reduction& reduction, const Problem& problem,
                     const Executable& executable, Data data) {
    Numbers elements(reduction.shape.vectors() * reduction.shape.length);
    for (size_t at = 0; at < elements.size(); ++at) elements[at] = Draw(reduction, data, at);
    auto outputs = RunGuarded(*device_, problem, executable, {{"elements", elements}});
    EXPECT_TRUE(IsReductionOf(reduction, elements, outputs["values"], outputs["indices"]))
        << ToString(problem.shape) << ", data of kind " << static_cast<int>(data);
  }

 private:
  template <typename T = int64_t>
  T Pick(const std::vector<T>& choices) {
    return choices[random_() % choices.size()];
  }

  double Draw(const Reduction& reduction, Data data, size_t at) {
    const bool is_float = IsFloat(reduction.type);
    const bool is_least = reduction.op == kMin;
    if (data == Data::kAllLowest) {
      if (is_float) return is_least ? kInfinity : -kInfinity;
      return is_least ? kHighestInt : kLowestInt;
    }
    if (data == Data::kExtremes && random_() % (reduction.shape.length / 2 + 1) == 0) {
      return is_float ? Pick<double>({kNan, -kNan, kInfinity, -kInfinity})
                      : Pick<double>({kLowestInt, kHighestInt});
    }
    if (!is_float) {
      if (data == Data::kTies) return Pick<double>({-1, 1, 3});
      return data == Data::kRising ? static_cast<double>(at) : static_cast<int32_t>(random_() | 1);
    }
    // Each of these is exact in float16.
    const auto noise = static_cast<double>(random_() % 2048) / 1024 - 1;
    if (reduction.op == kProduct) return std::copysign(1 + (std::round(4 * noise) / 1024), noise);
    if (data == Data::kTies) return Pick<double>({-0.0, 0.0, is_least ? 1.0 : -1.0});
    return data == Data::kRising ? static_cast<double>(at % 2048) / 2048 : noise;
  }
};

constexpr AxisShape kRows = {4096, 64, 1};
constexpr AxisShape kLongRows = {4, 16384, 1};
constexpr AxisShape kColumns = {1, 64, 1 << 18};
constexpr AxisShape kFewColumns = {1, 64, 64};
constexpr AxisShape kLongColumns = {1, 4096, 64};
constexpr AxisShape kManyRows = {1 << 20, 64, 1};

TEST_P(ReduceTest, AThreadPerVectorIsRight) {
  ExpectRight({kSum, kManyRows, kFloat16}, "thread", {{"WIDTH", 4}});
  ExpectRight({kProduct, kColumns, kInt32}, "thread");
  ExpectRight({kMin, kColumns, kFloat32, 1, true}, "thread", {{"WIDTH", 4}});
}

TEST_P(ReduceTest, AWorkgroupPerVectorIsRight) {
  ExpectRight({kProduct, kRows, kFloat32}, "workgroup");
  ExpectRight({kMean, kFewColumns, kFloat16}, "workgroup", {{"WIDTH", 1}});
  ExpectRight({kMax, kRows, kFloat32, 1, true}, "workgroup", {{"WIDTH", 4}});
  ExpectRight({kMin, kColumns, kInt32}, "workgroup");
}

TEST_P(ReduceTest, ASubgroupPerVectorIsRight) {
  if (device_->info().limits.min_subgroup_size < 2) GTEST_SKIP() << "no subgroups";
  ExpectRight({kSum, kRows, kFloat32}, "subgroup");
  ExpectRight({kMax, kRows, kInt32, 1, true}, "subgroup");
}

TEST_P(ReduceTest, SplitVectorsAreRight) {
  ExpectRight({kMean, kLongRows, kInt32}, "split");
  ExpectRight({kMax, kLongColumns, kFloat16, 1, true}, "split", {{"SPLIT", 64}});
}

TEST_P(ReduceTest, TopKIsRightWithEachRoutine) {
  ExpectRight({kTopK, kManyRows, kInt32, 3, true}, "thread");
  ExpectRight({kTopK, kFewColumns, kFloat16, 1}, "workgroup", {{"UNROLL", 8}});
  ExpectRight({kTopK, {4096, 4096, 1}, kFloat32, 8, true}, "workgroup", {{"LANES", 32}});
  ExpectRight({kTopK, {1, 32768, 2}, kFloat32, 5, true}, "split",
              {{"GROUP", 32}, {"LANES", 16}, {"UNROLL", 8}, {"SPLIT", 64}});
}

TEST_P(ReduceTest, MoreThan65535WorkgroupsAreRight) {
  for (const Reduction reduction : {Reduction{kSum, {65537, 3, 1}, kInt32},
                                    Reduction{kTopK, {65537, 3, 1}, kFloat32, 1, true}}) {
    const Problem problem = ProblemOf(reduction);
    // A workgroup for each vector, and a small one, to be quick on a CPU.
    ASSERT_OK_AND_ASSIGN(Plan plan, PlanOf(problem, {{"ROUTINE", "workgroup"},
                                                     {"GROUP", 2},
                                                     {"LANES", 2},
                                                     {"WIDTH", 1},
                                                     {"UNROLL", 1},
                                                     {"SPLIT", 1}}));
    EXPECT_GT(plan.launches[0].groups[0] * plan.launches[0].groups[1], 65535);
    ASSERT_OK_AND_ASSIGN(const Executable executable, Compile(*device_, std::move(plan)));
    ExpectRightOn(reduction, problem, executable, Data::kSpread);
  }
}

TEST_P(ReduceTest, TheReferenceThatTuningReliesOnIsRight) {
  for (const Reduction reduction :
       {Reduction{kSum, {3, 1021, 5}}, Reduction{kTopK, {3, 1021, 5}, kFloat32, 7, true}}) {
    const Problem problem = ProblemOf(reduction);
    ASSERT_OK_AND_ASSIGN(Plan plan, LowerReference(problem, GetParam(), ConstantsOf(problem)));
    ASSERT_OK_AND_ASSIGN(const Executable executable, Compile(*device_, std::move(plan)));
    for (const Data data : {Data::kTies, Data::kExtremes}) {
      ExpectRightOn(reduction, problem, executable, data);
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Apis, ReduceTest, EachApiAndCuda(), testing::PrintToStringParamName());

}  // namespace
}  // namespace hone
