#include <cmath>
#include <limits>
#include <set>
#include <string>
#include <vector>

#include "absl/hash/hash.h"
#include "hone/keys/adapter_key.h"
#include "hone/keys/api.h"
#include "hone/keys/fingerprint.h"
#include "hone/keys/program_key.h"
#include "hone/keys/reduce_key.h"
#include "hone/keys/shape_key.h"
#include "hone/tests/support/awkward_texts.h"
#include "hone/tests/support/testing.h"

namespace hone {
namespace {

// `keys` all differ.
template <typename Key>
void ExpectToBeKeys(const std::vector<Key>& keys) {
  std::set<size_t> hashes;
  for (const Key& key : keys) {
    ASSERT_OK_AND_ASSIGN(const Key parsed, Key::Parse(key.ToString()));
    EXPECT_EQ(parsed, key);
    EXPECT_EQ(absl::HashOf(parsed), absl::HashOf(key));
    hashes.insert(absl::HashOf(key));
  }
  EXPECT_EQ(hashes.size(), keys.size());
  EXPECT_EQ(std::set<Key>(keys.begin(), keys.end()).size(), keys.size());
}

TEST(KeysTest, EveryKeyComparesHashesAndParsesBackWithAnyText) {
  std::vector<AdapterKey> adapters;
  std::vector<TunerProgramKey> programs;
  std::vector<ShapeKey> shapes = {ShapeKey(), ShapeKey().AddExact("n", "4"),
                                  ShapeKey().AddBucketed("n", 4)};
  std::vector<ReduceAutotuneKey> reductions;
  std::vector<ReduceDimAutotuneKey> reductions_along_an_axis;
  for (const std::string& text : AwkwardTexts()) {
    adapters.push_back({Api::kVulkan, text, text, text});
    adapters.push_back({Api::kOpenCl, text, text, text});
    programs.emplace_back(text);
    shapes.push_back(ShapeKey().AddExact(text, text).AddBucketed(text + "2", -3));
    reductions.emplace_back(text, "f32", text, text.size() % 2 == 0, 1000, 3);
    reductions_along_an_axis.push_back({63, reductions.back()});
    reductions_along_an_axis.push_back({64, reductions.back()});
  }
  ExpectToBeKeys(adapters);
  ExpectToBeKeys(programs);
  ExpectToBeKeys(shapes);
  ExpectToBeKeys(reductions);
  ExpectToBeKeys(reductions_along_an_axis);
}

TEST(KeysTest, MalformedTextIsRefusedWithAnExample) {
  for (const char* text :
       {"n", "n<=x", "n=1 n=2", "n=\"open", "n=1,m=2", "n=\"\\u12\"", "n=\"\\"}) {
    EXPECT_THAT(ShapeKey::Parse(text), FailsWith("<=1024")) << text;
  }
  EXPECT_THAT(AdapterKey::Parse("api=metal vendor=a name=b driver=c"), FailsWith("api=vulkan"));
  EXPECT_THAT(AdapterKey::Parse("api=vulkan name=a vendor=b driver=c"), FailsWith("api=vulkan"));
  EXPECT_THAT(ReduceAutotuneKey::Parse("input=f32"), FailsWith("vector_count"));
  EXPECT_THAT(ReduceDimAutotuneKey::Parse(""), FailsWith("accumulator_len"));
}

TEST(KeysTest, OnlyTheAccumulatorLengthIsExact) {
  EXPECT_EQ((ReduceDimAutotuneKey{5, {"f16", "f32", "f32", true, 1000, 33}}).ToString(),
            "accumulator_len=5 input=f16 output=f32 accumulator=f32 contiguous=true "
            "axis_length<=1024 vector_count<=64");
}

TEST(KeysTest, EachApiFindsItsOwnRowOfTheTable) {
  for (const ApiTraits& traits : AllApis()) {
    EXPECT_EQ(&TraitsOf(traits.api), &traits);
    EXPECT_EQ(ApiNamed(traits.name), traits.api);
  }
  EXPECT_EQ(ApiNamed("metal"), std::nullopt);
}

TEST(KeysTest, FingerprintsNeverChange) {
  EXPECT_EQ(Fingerprinter().Add("ab").Add("c").Finish(), "de87d2c272b918a6e809d31f49a84356");
}

TEST(ShapeKeyTest, BucketsArePowersOfTwo) {
  std::set<int64_t> buckets;
  for (int length = 1; length <= 10000; ++length) buckets.insert(Bucket(length));
  EXPECT_EQ(buckets.size(), 15);
  EXPECT_EQ(Bucket(64), 64);
  EXPECT_EQ(Bucket(65), 128);
  EXPECT_EQ(Bucket(0), 0);
  EXPECT_EQ(Bucket(-5), -5);
  EXPECT_EQ(Bucket((int64_t{1} << 62) + 1), std::numeric_limits<int64_t>::max());
}

TEST(ShapeKeyTest, DistanceCountsDoublingsAndPrefersEqualExactValues) {
  const auto key = [](int64_t n, const char* type) {
    return ShapeKey().AddBucketed("n", n).AddExact("type", type);
  };
  EXPECT_EQ(key(100, "f32").DistanceTo(key(1000, "f32")), 3);
  EXPECT_LT(key(1, "f32").DistanceTo(key(int64_t{1} << 60, "f32")),
            key(1, "f32").DistanceTo(key(1, "f16")));
  EXPECT_TRUE(std::isinf(key(1, "f32").DistanceTo(ShapeKey().AddBucketed("n", 1))));
}

}  // namespace
}  // namespace hone
