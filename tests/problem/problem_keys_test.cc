#include "hone/problem/problem_keys.h"

#include "gtest/gtest.h"

namespace hone {
namespace {

// Has every field that the first release's keys cover.
Problem ProblemOfEveryField() {
  const LaunchSpec plain = {.sources = {{Api::kOpenCl, {"a.cl", Share("plain")}},
                                        {Api::kVulkan, {"a.comp", Share("shader")}}},
                            .entry = "plain",
                            .local = {"64"},
                            .groups = {"ceil_div(n, 64)"}};
  const LaunchSpec full = {.sources = {{Api::kOpenCl, {"b.cl", Share("full"), {"-DA=1", "-w"}}}},
                           .entry = "full",
                           .local = {"GROUP", "2"},
                           .groups = {"n", "1", "3"},
                           .when = "n > 1",
                           .subgroup_size = "32",
                           .defines = {{"ODD", "n % 2"}},
                           .arguments = {{"y", "x"}}};
  return {
      .shape = {{"n", 1}},
      .arguments =
          {{.name = "count", .type = ElementType::kUint32, .value = "n"},
           {.name = "x", .access = Access::kRead, .length = "n", .random = {{-1, 2}}, .seed = 7},
           {.name = "given", .access = Access::kRead, .length = "1", .data = Share("1234")},
           {.name = "y",
            .type = ElementType::kFloat16,
            .access = Access::kWrite,
            .length = "n",
            .expected = Share("12"),
            .tolerance = {0.5, 0.25}},
           {.name = "z", .access = Access::kReadWrite, .length = "n", .value = "i"},
           {.name = "staged", .access = Access::kScratch, .length = "2 * n"},
           {.name = "tile", .access = Access::kLocal, .length = "GROUP"}},
      .launches = {plain, full},
      .reference = {plain}};
}

// Users' caches are filed under these values. A new field may enter a key only where it is set.
TEST(ProblemKeysTest, AProblemKeepsTheKeysThatTheFirstReleaseGaveIt) {
  Problem problem = ProblemOfEveryField();
  EXPECT_EQ(ProgramKey(problem, Api::kOpenCl).fingerprint(), "030cd6c3ba478ee683694cc21668107a");
  EXPECT_EQ(ProgramKey(problem, Api::kVulkan).fingerprint(), "67542098d8192cbb28830b108f759ff0");
  EXPECT_EQ(ReferenceFingerprint(problem, Api::kOpenCl), "5a925d181e56401d45ec2a4760e48581");
  problem.warm_cache = true;
  problem.reference.clear();
  EXPECT_EQ(ProgramKey(problem, Api::kOpenCl).fingerprint(), "e94ab2a6b80d0e3e9171c66da3a2f918");
  EXPECT_EQ(ReferenceFingerprint(problem, Api::kOpenCl), "fbe1918eac5b327a64b3023b76db814d");
}

}  // namespace
}  // namespace hone
