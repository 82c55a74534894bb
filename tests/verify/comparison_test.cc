#include "hone/tuner/verify/comparison.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>
#include <random>
#include <span>
#include <string>
#include <vector>

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "hone/tuner/verify/poison.h"
#include "hone/tuner/verify/self_check.h"

namespace hone {
namespace {

using Floats = std::vector<float>;
using testing::HasSubstr;

template <typename T>
Bytes BytesOf(const std::vector<T>& elements) {
  return std::as_bytes(std::span(elements));
}

Floats Uniform(size_t count, float low, float high) {
  std::mt19937_64 random(count);
  Floats elements(count);
  for (float& element : elements) element = std::uniform_real_distribution(low, high)(random);
  return elements;
}

class ComparisonTest : public testing::Test {
 protected:
  template <typename T = float>
  Expectation Expect(const std::vector<T>& expected, const std::vector<T>& before = {}) const {
    const OutputData data = {BytesOf(expected), BytesOf(before), std::max(terms_, expected.size())};
    return {&output_, data.expected, data.before, BoundsFor(output_, data)};
  }

  template <typename T = float>
  bool Passes(const std::vector<T>& actual, const std::vector<T>& expected,
              const std::vector<T>& before = {}) const {
    return !FindMismatch(Expect(expected, before), BytesOf(actual));
  }

  std::string BlindSpotOf(const Floats& expected, const Floats& before = {}) const {
    const Expectation expectation = Expect(expected, before);
    const std::optional<BlindSpot> spot = FindBlindSpot({&expectation, 1}, /*has_inputs=*/true);
    return spot ? spot->reason : "none";
  }

  Argument output_ = {.name = "y", .access = Access::kWrite};
  size_t terms_ = 0;
};

TEST_F(ComparisonTest, TolerancesScaleWithTheData) {
  EXPECT_FALSE(Passes({1.1e-9F, 2e-9F}, {1e-9F, 2e-9F}));
  EXPECT_TRUE(Passes({1.00001e9F, 2e9F}, {1e9F, 2e9F}));
  EXPECT_TRUE(Passes({1e-6F, 5, 7}, {0, 5, 7})) << "terms that cancel";
  EXPECT_FALSE(Passes({1e12F, 5, 8}, {1e12F, 5, 7})) << "one huge element excuses no other";
}

TEST_F(ComparisonTest, TolerancesScaleWithTheType) {
  output_.type = ElementType::kFloat64;
  EXPECT_FALSE(Passes<double>({1.000001}, {1}));
  output_.type = ElementType::kInt64;
  EXPECT_FALSE(Passes<int64_t>({(int64_t{1} << 60) + 1}, {int64_t{1} << 60}));
}

TEST_F(ComparisonTest, NeitherAMaskNorManyOutliersSetTheScale) {
  for (const Floats& mask : {Floats(9000, -1e9F), Uniform(9000, 1e6, 2e6)}) {
    Floats expected = Uniform(1000, 1, 2);
    expected.insert(expected.end(), mask.begin(), mask.end());
    Floats actual = expected;
    actual[5] *= 1.01F;
    EXPECT_FALSE(Passes(actual, expected));
  }
}

TEST_F(ComparisonTest, AnUpdatedBufferIsJudgedByItsUpdate) {
  const Floats before = Uniform(1000, 0.5, 1);
  Floats expected = before;
  for (float& weight : expected) weight -= 1e-5F;
  Floats actual = expected;
  actual[7] = std::nextafter(actual[7], 2.F);
  EXPECT_TRUE(Passes(actual, expected, before));
  actual[7] = before[7];
  EXPECT_FALSE(Passes(actual, expected, before));
}

TEST_F(ComparisonTest, ABufferThatShrinksInPlaceIsJudgedByItsResult) {
  EXPECT_FALSE(Passes({1.1e-6F, 2e-6F}, {1e-6F, 2e-6F}, {1, 2}));
}

TEST_F(ComparisonTest, ASumOfTwentyMillionSignedTermsPassesInAnyOrder) {
  terms_ = 20'000'000;
  float in_order = 0;
  double exact = 0;
  for (uint32_t index = 0, bits = 1; index < terms_; ++index) {
    bits = bits * 1664525 + 1013904223;
    const float term = static_cast<float>(static_cast<int32_t>(bits)) * 0x1p-31F;
    in_order += term;
    exact += term;
  }
  ASSERT_NE(in_order, static_cast<float>(exact));
  EXPECT_TRUE(Passes({in_order}, {static_cast<float>(exact)}));
  EXPECT_FALSE(Passes({in_order * 1.01F}, {static_cast<float>(exact)}));
}

TEST_F(ComparisonTest, AStatedToleranceStands) {
  output_.tolerance = {.relative = 0.2};
  EXPECT_TRUE(Passes({1.15F}, {1}, {1.001F}));
  output_.tolerance = {.relative = 0, .absolute = 0};
  EXPECT_FALSE(Passes({std::nextafter(1.F, 2.F)}, {1}));
  EXPECT_FALSE(Expect<float>({1}).bounds.may_widen);
}

TEST_F(ComparisonTest, NanAndInfinityPassOnlyForThemselves) {
  constexpr float kInfinity = std::numeric_limits<float>::infinity();
  EXPECT_FALSE(Passes({NAN}, {1}));
  EXPECT_FALSE(Passes({1}, {NAN}));
  EXPECT_FALSE(Passes({1e38F}, {kInfinity}));
  EXPECT_FALSE(Passes({-kInfinity}, {kInfinity}));
  EXPECT_TRUE(Passes({-NAN, kInfinity}, {NAN, kInfinity}));
}

TEST_F(ComparisonTest, AMismatchReportsTheWorstErrorAndTheTolerance) {
  output_.tolerance = {.relative = 0, .absolute = 0.125};
  const Floats expected = {1, 2, 3};
  const Floats actual = {1.5, 2, 7};
  const Expectation expectation = Expect(expected);
  EXPECT_EQ(DescribeMismatch(expectation, BytesOf(actual),
                             FindMismatch(expectation, BytesOf(actual)).value_or(Mismatch())),
            "y[0] is 1.5, but should be 1 (2 of 3 elements differ; the worst error is 4 at y[2], "
            "where the tolerance is 0.125)");
}

TEST_F(ComparisonTest, PoisonNeverPassesForTheRightValue) {
  output_.type = ElementType::kUint8;
  const std::vector<uint8_t> expected = {0xF5, 0x7F, 3};
  const auto poison = SpecialPoison(Expect(expected)).value_or(std::vector<std::byte>());
  EXPECT_EQ(FindMismatch(Expect(expected), poison).value_or(Mismatch()).count, 3);
}

TEST_F(ComparisonTest, TheSelfCheckNamesWhatWouldPass) {
  const Floats ones(32, 1);
  EXPECT_EQ(BlindSpotOf(ones), "none");
  EXPECT_EQ(BlindSpotOf(Floats(32, 2), ones), "none");
  EXPECT_THAT(BlindSpotOf(ones, ones), HasSubstr("changes no element of y"));
  EXPECT_THAT(BlindSpotOf(Floats(32, 0)), HasSubstr("nothing but zeros to y"));
  Floats barely(32, std::nextafter(1.F, 2.F));
  EXPECT_THAT(BlindSpotOf(barely, ones), HasSubstr("leaves it alone would pass"));
  barely[0] = 1.00001F;
  EXPECT_THAT(BlindSpotOf(barely, ones), HasSubstr("small errors in y"));
  output_.tolerance.absolute = 2;
  EXPECT_THAT(BlindSpotOf(ones), HasSubstr("writes zeros would pass"));
}

TEST(SelfCheckTest, AMaskOfMinusInfinityCountsAsNumbers) {
  Floats elements(100, -std::numeric_limits<float>::infinity());
  EXPECT_FALSE(IsAnyNotFinite(ElementType::kFloat32, BytesOf(elements)));
  std::fill_n(elements.begin(), 50, NAN);
  EXPECT_FALSE(IsMostlyNotFinite(ElementType::kFloat32, BytesOf(elements)));
  std::fill_n(elements.begin(), 95, NAN);
  EXPECT_TRUE(IsMostlyNotFinite(ElementType::kFloat32, BytesOf(elements)));
}

}  // namespace

}  // namespace hone
