#include <map>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "hone/backends/portable_kernel.h"
#include "hone/tests/support/drivers.h"
#include "hone/tests/support/testing.h"
#include "hone/tests/tuner/results.h"
#include "hone/tuner/autotuner.h"
#include "hone/tuner/evaluators/in_process_evaluator.h"
#include "hone/tuner/search/await.h"
#include "hone/tuner/verify/stagger.h"

namespace hone {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Pair;

// Kernels that are subtly wrong, or right in an unusual way, on real drivers. Each has the
// parameter V, reads x and writes y.
class KernelsTest : public testing::TestWithParam<Api> {
 protected:
  void SetUp() override {
    HONE_REQUIRE_DRIVER(GetParam());
    device_ = OpenTestDevice(GetParam());
    ASSERT_NE(device_, nullptr);
  }

  // One thread runs `body`, in which EACH loops over i.
  static Problem ProblemOf(const std::string& body, const std::vector<Value>& variants, int64_t n,
                           const std::string& outputs = "n") {
    const PortableKernel kernel = {.name = "k",
                                   .scalars = {{"uint", "n"}},
                                   .buffers = {{"float", "x"}, {"float", "y", true}},
                                   .helpers = "\n#define EACH for (uint i = 0u; i < n; ++i)\n",
                                   .body = body};
    Problem problem = {.name = "test", .shape = {{"n", n}}, .warm_cache = true};
    problem.space.Add("V", variants);
    problem.arguments = {{.name = "count", .type = ElementType::kUint32, .value = "n"},
                         {.name = "x", .access = Access::kRead, .length = "n"},
                         {.name = "y", .access = Access::kWrite, .length = outputs}};
    problem.launches = {{.sources = {{GetParam(), {"k", kernel.SourceFor(GetParam()).code}}},
                         .entry = "k",
                         .local = {"1"},
                         .groups = {"1"}}};
    return problem;
  }

  // The first variant is the reference.
  static Problem WithReference(Problem problem) {
    problem.reference = problem.launches;
    problem.reference[0].defines.emplace("V", "0");
    return problem;
  }

  Tuning Run(const Problem& problem) {
    absl::StatusOr<Tuning> tuning = Autotune(problem, *device_, config_);
    EXPECT_OK(tuning);
    return std::move(tuning).value_or(Tuning());
  }

  std::unique_ptr<Device> device_;
  // Every variant that passes its trial is then a finalist, whatever its time.
  AutoTuningConfig config_ = {.strategy = Exhaustive(),
                              .objective = [](const Trial&) { return 1.0; },
                              .cache_dir = NewFolder()};
};

TEST_P(KernelsTest, ASumWithoutItsTailFallsOnSpikes) {
  const Tuning tuning =
      Run(WithReference(ProblemOf("float sum = 0.0f; for (uint i = 0u; i < (V == 0 ? n : n / 2u * "
                                  "2u); ++i) sum += x[i]; y[0] = sum;",
                                  {0, 1}, 30'000, "1")));
  EXPECT_EQ(Winner(tuning), "V=0");
  EXPECT_THAT(ReasonOf("V", 1, tuning), HasSubstr("at n=16385"));
  EXPECT_EQ(tuning.result.reference, "the reference launches");
}

TEST_P(KernelsTest, AMaximumThatStartsAtZeroFallsUnlessTheRangeIsStated) {
  Problem problem =
      ProblemOf("float most = V == 0 ? x[0] : 0.0f; EACH most = max(most, x[i]); y[0] = most;",
                {0, 1}, 500, "1");
  EXPECT_THAT(ReasonOf("V", 1, Run(problem)), HasSubstr("give its inputs a `random` range"));
  problem.arguments[1].random = {{0, 1}};
  EXPECT_THAT(StatusesBy("V", Run(problem)), ElementsAre(Pair("0", "ok"), Pair("1", "ok")));
}

TEST_P(KernelsTest, AnUpdateTooSmallToSeeGetsSharperInputs) {
  Problem problem =
      ProblemOf("EACH if (V == 0 || i % 16u == 0u) y[i] -= 1e-9f * x[i];", {0, 1}, 500);
  problem.arguments[2].access = Access::kReadWrite;
  const Tuning tuning = Run(problem);
  EXPECT_EQ(Winner(tuning), "V=0");
  EXPECT_THAT(ReasonOf("V", 1, tuning), testing::StartsWith("y[1] is"));
}

TEST_P(KernelsTest, AnUpdateOfNegativeElementsOnlyGetsSome) {
  Problem problem = ProblemOf("EACH if (V == 0) y[i] = max(y[i], 0.0f * x[i]);", {0, 1}, 2000);
  problem.arguments[2].access = Access::kReadWrite;
  EXPECT_THAT(StatusesBy("V", Run(problem)),
              ElementsAre(Pair("0", "ok"), Pair("1", "wrong_output")));
}

TEST_P(KernelsTest, AReferenceThatShowsNothingIsRefused) {
  Problem problem = ProblemOf("EACH y[i] += 0.0f * x[i];", {0}, 500);
  problem.arguments[2].access = Access::kReadWrite;
  EXPECT_THAT(Autotune(problem, *device_, config_), FailsWith("changes no element of y"));
  problem =
      WithReference(ProblemOf("EACH y[i] = i == 0u ? x[i] : FLOAT_OF(0x7FC00000u);", {0}, 500));
  EXPECT_THAT(Autotune(problem, *device_, config_), FailsWith("nearly all of y is NaN"));
}

TEST_P(KernelsTest, ADifferenceOfNeighboursPassesHoweverItIsRounded) {
  Problem problem = WithReference(
      ProblemOf("EACH { float a = x[i], b = x[(i + 1u) % n];"
                "y[i] = V == 0 ? a * a - b * b : (a - b) * (a + b) * (V == 1 ? 1.0f : 1.5f); }",
                {0, 1, 2}, 500));
  problem.arguments[1].random = {{1000.1, 1000.9}};
  EXPECT_THAT(StatusesBy("V", Run(problem)),
              ElementsAre(Pair("0", "ok"), Pair("1", "ok"), Pair("2", "wrong_output")));
}

TEST_P(KernelsTest, AFloatThatIsAnIndexStaysInItsRange) {
  // Far outside [0, 1), this would read far outside x.
  const Tuning tuning =
      Run(ProblemOf("EACH y[i] = x[TO(int, x[i] * TO(float, n - 1u))];", {0, 1}, 3000));
  EXPECT_THAT(StatusesBy("V", tuning), ElementsAre(Pair("0", "ok"), Pair("1", "ok")));
}

TEST_P(KernelsTest, InputsOnWhichTheReferenceIsNotFiniteAreSkipped) {
  const Tuning tuning = Run(
      ProblemOf("EACH y[i] = x[i] >= 0.0f ? sqrt(x[i]) : V == 0 ? FLOAT_OF(0x7FC00000u) : 0.0f;",
                {0, 1}, 500));
  EXPECT_THAT(StatusesBy("V", tuning), ElementsAre(Pair("0", "ok"), Pair("1", "ok")));
}

TEST_P(KernelsTest, EachFinalistRunsAtShapesThatItsOwnConstraintsAdmit) {
  Problem problem =
      ProblemOf("EACH if (V == 0 || i < n / 128u * 128u) y[i] = 2.0f * x[i];", {0, 1}, 1024);
  problem.space.Require("V == 0 or n % 64 == 0");
  EXPECT_THAT(ReasonOf("V", 1, Run(problem)), HasSubstr("at n=576"));

  problem.space.Require("n % 128 == 0");
  const Tuning tuning = Run(problem);
  EXPECT_THAT(StatusesBy("V", tuning), ElementsAre(Pair("0", "ok"), Pair("1", "ok")));
  EXPECT_THAT(tuning.result.verified_shapes, ElementsAre(Bindings{{"n", 640}}));
}

TEST_P(KernelsTest, APinNeverChoosesTheReference) {
  const Problem problem = ProblemOf("EACH y[i] = x[i] * (V == 0 ? 2.0f : 3.0f);", {0, 1}, 500);
  config_.filter.Pin("V", 1);
  EXPECT_EQ(Winner(Run(problem)), "none");
  config_.filter = {};
  const Tuning tuning = Run(problem);
  EXPECT_EQ(Winner(tuning), "V=0");
  EXPECT_EQ(tuning.result.reference, "the first configuration that runs (V=0)");
}

TEST_P(KernelsTest, ADefaultThatOnlyTheAuditShowsToBeTheOddOneOutNeverWins) {
  const Problem problem =
      ProblemOf("float most = V == 0 ? 0.0f : x[0]; EACH most = max(most, x[i]); y[0] = most;",
                {0, 1, 2}, 500, "1");
  for (int run = 0; run < 2; ++run) {
    const Tuning tuning = Run(problem);
    EXPECT_EQ(tuning.result.stop_reason, StopReason::kDefaultInDoubt);
    EXPECT_EQ(Winner(tuning), "none");
  }
}

TEST_P(KernelsTest, EachValueOfAParameterThatChangesTheResultHasItsOwnReference) {
  Problem problem = ProblemOf("EACH y[i] = x[i] * TO(float, SCALE + V);", {0, 1}, 500);
  problem.space.Add("SCALE", {2, 5}).Require("V == 0 or SCALE == 5");
  problem.changes_result = {"SCALE"};
  for (const Problem& variant : {problem, WithReference(problem)}) {
    const Tuning tuning = Run(variant);
    EXPECT_THAT(StatusesBy("V", tuning), ElementsAre(Pair("0", "ok"), Pair("1", "wrong_output")));
    EXPECT_THAT(tuning.result.reference, HasSubstr("for each value of SCALE"));
  }
}

TEST_P(KernelsTest, AStaggeredKernelCompilesAndComputesTheSame) {
  const std::map<Api, std::string> sources = {
      {Api::kOpenCl, R"(__kernel void k(uint n, __global const float* x, __global float* y) {
         __local float tile[256];
         const uint i = get_local_id(0);
         tile[i] = x[i];
         if (n > 0) barrier(CLK_LOCAL_MEM_FENCE); else return;
         y[i] = tile[255 - i];
       })"},
      {Api::kVulkan, R"(// A comment may come first.
       #version 450
       #extension GL_EXT_control_flow_attributes : enable
       layout(local_size_x = 256) in;
       layout(push_constant) uniform Scalars { uint n; };
       layout(binding = 0) readonly buffer X { float x[]; };
       layout(binding = 1) buffer Y { float y[]; };
       shared float tile[256];
       void main() {
         const uint i = gl_LocalInvocationIndex;
         tile[i] = x[i];
         if (n > 0) barrier(); else return;
         y[i] = tile[255 - i];
       })"}};
  Problem problem = ProblemOf("", {0}, 256);
  problem.launches[0].sources[GetParam()].code = Share(sources.at(GetParam()));
  problem.launches[0].local = {"256"};
  const Bindings config = {{"V", 0}};
  ASSERT_OK_AND_ASSIGN(const Plan plan, Lower(problem, GetParam(), problem.shape, config));
  EXPECT_FALSE(CanStagger(plan, GetParam(), 256));
  EXPECT_THAT(*Staggered(SourceOf(plan.launches[0]), GetParam(), 32).code,
              HasSubstr("{ HONE_STALL_HERE"));

  InProcessEvaluator evaluator(*device_, problem, {}, 1);
  const Request request = {.kind = Request::Kind::kVerify,
                           .configs = {config},
                           .workload = std::make_shared<Workload>(
                               Workload{.shape = problem.shape, .reference_config = config}),
                           .staggers = true};
  ASSERT_OK_AND_ASSIGN(const std::vector<Trial> trials, Await(evaluator, {request}, {}));
  EXPECT_TRUE(trials.at(0).ok()) << trials.at(0).reason;
}

INSTANTIATE_TEST_SUITE_P(Apis, KernelsTest, EachApi(), testing::PrintToStringParamName());

}  // namespace

}  // namespace hone
