#include <algorithm>
#include <numeric>
#include <span>
#include <string>
#include <vector>

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "hone/keys/shape_key.h"
#include "hone/tests/support/testing.h"
#include "hone/tuner/input_pattern.h"
#include "hone/tuner/search/bucket_shapes.h"

namespace hone {
namespace {

using Kind = InputPattern::Kind;
using testing::AllOf;
using testing::Each;
using testing::ElementsAre;
using testing::Ge;
using testing::IsEmpty;
using testing::Lt;

std::vector<std::string> ShapesFor(const Bindings& shape, const std::string& constraint = "True") {
  Problem problem = {.shape = shape};
  problem.space.Add("TILE", {64}).Require(constraint);
  std::vector<std::string> shapes;
  for (const Bindings& other : BucketShapes(problem, {}, {{"TILE", 64}}))
    shapes.push_back(ToString(other));
  return shapes;
}

TEST(BucketShapesTest, TheyReachFromTheBottomOfTheBucketToItsTop) {
  EXPECT_THAT(ShapesFor({{"n", 1024}}), ElementsAre("n=513", "n=871", "n=520"));
  EXPECT_THAT(ShapesFor({{"n", 66048}}), ElementsAre("n=65537", "n=111415", "n=65544", "n=131072"));
  EXPECT_THAT(ShapesFor({{"n", 4}}), ElementsAre("n=3"));
  EXPECT_THAT(ShapesFor({{"n", 2}}), IsEmpty());
}

TEST(BucketShapesTest, EveryLengthAboveTwoHasOthersAndAllLieInItsBucket) {
  for (int64_t n = 3; n < 300; ++n) {
    const std::vector<Bindings> shapes = BucketShapes({.shape = {{"n", n}}}, {}, {});
    EXPECT_FALSE(shapes.empty()) << n;
    for (const Bindings& shape : shapes)
      EXPECT_EQ(Bucket(shape.at("n").AsInteger().value_or(0)), Bucket(n));
  }
  EXPECT_FALSE(BucketHasOtherShapes({.shape = {{"n", 1024}}, .exact = {"n"}}));
}

TEST(BucketShapesTest, TheyAreTheRaggedestThatTheConstraintsAdmit) {
  EXPECT_THAT(ShapesFor({{"n", 1024}}, "n % TILE == 0"), ElementsAre("n=576", "n=832"));
  EXPECT_THAT(ShapesFor({{"n", 6000}}, "n % 1000 == 0"), ElementsAre("n=5000", "n=7000"));
  EXPECT_THAT(ShapesFor({{"n", 1024}}, "n == 1024"), IsEmpty());
}

TEST(BucketShapesTest, LengthsDifferUnlessTheyMustBeEqual) {
  EXPECT_EQ(ShapesFor({{"m", 256}, {"n", 256}}).at(0), "m=129 n=131");
  EXPECT_EQ(ShapesFor({{"m", 256}, {"n", 256}}, "m == n").at(0), "m=129 n=129");
  EXPECT_EQ(ShapesFor({{"k", 256}, {"n", 256}}, "k % 32 == 0").at(0), "k=160 n=131");
}

template <typename T = float>
std::vector<T> Fill(const Problem& problem, size_t position, const InputPattern& pattern) {
  std::vector<T> elements(1000);
  EXPECT_OK(FillInput(problem, problem.arguments[position], {}, pattern,
                      std::as_writable_bytes(std::span(elements))));
  return elements;
}

TEST(InputPatternTest, NoPatternLeavesAStatedRange) {
  for (const auto& [low, high] : {std::pair(0.5F, 2.F), {-3.F, -1.F}, {-1.F, 4.F}, {0.F, 1.F}}) {
    const Problem problem = {
        .arguments = {{.name = "x", .access = Access::kReadWrite, .random = {{low, high}}}}};
    for (const Kind kind : {Kind::kSmallState, Kind::kStretched, Kind::kSigned, Kind::kNegative,
                            Kind::kWide, Kind::kSpikes}) {
      EXPECT_THAT(Fill(problem, 0, {kind, 1, true}), Each(AllOf(Ge(low), Lt(high))))
          << Describe({kind});
    }
  }
}

TEST(InputPatternTest, ALongSumOfLowValuesComesOutAlikeInAnyOrder) {
  const Problem problem = {
      .arguments = {{.name = "x", .access = Access::kRead, .random = {{-1, 1}}},
                    {.name = "y", .access = Access::kWrite, .length = "1"}}};
  std::vector<float> terms(17'000'000);
  ASSERT_OK(FillInput(problem, problem.arguments[0], {}, {Kind::kNegative},
                      std::as_writable_bytes(std::span(terms))));
  EXPECT_LE(std::ranges::max(terms), 0);
  const float in_order = std::accumulate(terms.begin(), terms.end(), 0.F);
  EXPECT_NEAR(in_order / std::accumulate(terms.begin(), terms.end(), 0.0), 1, 0.01);
}

TEST(InputPatternTest, GivenValuesAndIndicesStayAsTheyAre) {
  const Problem problem = {
      .arguments = {{.name = "x", .access = Access::kRead},
                    {.name = "given", .access = Access::kRead, .value = "i"},
                    {.name = "index", .type = ElementType::kInt32, .access = Access::kRead}}};
  const InputPattern spikes = {Kind::kSpikes, 0, true};
  EXPECT_NE(Fill(problem, 0, spikes), Fill(problem, 0, {}));
  EXPECT_EQ(Fill(problem, 1, spikes), Fill(problem, 1, {}));
  EXPECT_EQ(Fill<int32_t>(problem, 2, spikes), Fill<int32_t>(problem, 2, {}));
}

TEST(InputPatternTest, SpikesPutTheExtremesAtBothEnds) {
  const Problem problem = {.arguments = {{.name = "x", .access = Access::kRead}}};
  const std::vector<float> first = Fill(problem, 0, {Kind::kSpikes, 0, true});
  EXPECT_EQ(first.back(), std::ranges::max(first));
  EXPECT_EQ(first.front(), std::ranges::min(first));
  EXPECT_GE(std::ranges::count(first, 0), 992);
  const std::vector<float> second = Fill(problem, 0, {Kind::kSpikes, 1, true});
  EXPECT_EQ(second.front(), std::ranges::max(second));
}

}  // namespace

}  // namespace hone
