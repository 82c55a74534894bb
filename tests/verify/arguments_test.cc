// Problem files with every kind of argument, tuned and dispatched on real drivers.

#include <bit>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "hone/runtime/dispatcher.h"
#include "hone/tests/backends/device_fixture.h"
#include "hone/tests/support/data_files.h"
#include "hone/tests/support/drivers.h"
#include "hone/tests/support/testing.h"
#include "hone/tests/tuner/results.h"
#include "hone/tuner/autotuner.h"

namespace hone {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Pair;

// Each kernel has the parameter V, and the variant 0 is right.
class TuningArgumentsTest : public DeviceFixture, public testing::WithParamInterface<Api> {
 protected:
  void SetUp() override { Open(GetParam()); }

  // One thread runs `body`, which follows each API's own head, in a loop over i.
  static Problem ProblemOf(std::string_view toml, std::string_view opencl, std::string_view glsl,
                           std::string_view body, std::map<std::string, std::string> files = {}) {
    const std::string loop = absl::StrCat(" for (int i = 0; i < N; ++i) {", body, "} }\n");
    files["k.cl"] = absl::StrCat(opencl, " {", loop);
    files["k.comp"] = absl::StrCat("#version 450\n", glsl, "\nvoid main() {", loop);
    return ProblemAmong(
               absl::StrCat("cache = 'warm'\nexact = 'n'\nshape.n = 6\ndefaults.V = 0\n", toml, R"(
                          [[launch]]
                          source = { opencl = 'k.cl', vulkan = 'k.comp' }
                          entry = 'k'
                          defines.N = 'n'
                          local = 1
                          groups = 1)"),
               std::move(files))
        .value();
  }

  Tuning Tune(const Problem& problem) {
    absl::StatusOr<Tuning> tuning = Autotune(problem, *device_, config_);
    EXPECT_OK(tuning);
    return std::move(tuning).value_or(Tuning());
  }

  static Problem Particles(std::string_view variants) {
    return ProblemOf(absl::StrCat("parameters.V = ", variants, R"(
        [[argument]]
        name = 'push'
        type = 'float2'
        value = [0.5, 2]
        [[argument]]
        name = 'p'
        type = { kind = 'int', at = 'float2', speed = 'float' }
        access = 'read_write'
        length = 'n')"),
                     R"(typedef struct { int kind; float2 at; float speed; } Particle;
           __kernel void k(float2 push, __global Particle* p))",
                     R"(struct Particle { int kind; vec2 at; float speed; };
           layout(push_constant) uniform P { vec2 push; };
           layout(binding = 0) buffer B { Particle p[]; };)",
                     R"(p[i].at += push * p[i].speed * (V == 1 ? 1.000001f : V == 2 ? 1.05f : 1.0f);
           p[i].kind += V == 3 && i == 4 ? 2 : 1;
           if (V == 4) p[N].kind = 0;)");
  }

  static Problem Mirror(std::string_view variants) {
    return ProblemOf(
        absl::StrCat("parameters.V = ", variants, R"(
        argument = [{ name = 'from', format = 'rgba8', size = ['n', 1], access = 'read' },
                    { name = 'edge', sampler = { normalized = false } },
                    { name = 'to', format = 'rgba8', size = ['n', 1], access = 'write' }])"),
        R"(#define LOAD(x) read_imagef(from, edge, (float2)(x + 0.5f, 0.5f))
           #define STORE(x, value) write_imagef(to, (int2)(x, 0), value)
           __kernel void k(__read_only image2d_t from, sampler_t edge, __write_only image2d_t to))",
        R"(#define LOAD(x) textureLod(sampler2D(from, edge), vec2(x + 0.5, 0.5), 0)
           #define STORE(x, value) imageStore(to, ivec2(x, 0), value)
           layout(binding = 0) uniform texture2D from;
           layout(binding = 1) uniform sampler edge;
           layout(binding = 2, rgba8) uniform writeonly image2D to;)",
        R"(if (V != 3 || i != 2) STORE(i, LOAD(N - 1 - i) + (V == 1 ? 0.003f : V == 2 ? 0.02f : 0.0f));)");
  }

  AutoTuningConfig config_ = {.strategy = Exhaustive(),
                              .objective = [](const Trial&) { return 1.0; },
                              .cache_dir = NewFolder()};
};

TEST_P(TuningArgumentsTest, RecordsAreComparedFieldByField) {
  const Tuning tuning = Tune(Particles("[0, 1, 2, 3, 4]"));
  EXPECT_THAT(StatusesBy("V", tuning),
              ElementsAre(Pair("0", "ok"), Pair("1", "ok"), Pair("2", "wrong_output"),
                          Pair("3", "wrong_output"), Pair("4", "out_of_bounds")));
  EXPECT_THAT(ReasonOf("V", 2, tuning), HasSubstr("p.at["));
  EXPECT_THAT(ReasonOf("V", 3, tuning), HasSubstr("p.kind[4]"));
  EXPECT_THAT(ReasonOf("V", 4, tuning), HasSubstr("wrote p[6]"));
}

TEST_P(TuningArgumentsTest, ImagesArePoisonedAndMayDifferByOneStep) {
  const Tuning tuning = Tune(Mirror("[0, 1, 2, 3]"));
  EXPECT_THAT(StatusesBy("V", tuning),
              ElementsAre(Pair("0", "ok"), Pair("1", "ok"), Pair("2", "wrong_output"),
                          Pair("3", "wrong_output")));
  EXPECT_THAT(ReasonOf("V", 3, tuning), HasSubstr("to[8]"));
}

TEST_P(TuningArgumentsTest, PairsMayComeInAnyOrderUpToTheirCountButMustStayTogether) {
  const Tuning tuning = Tune(ProblemOf(
      R"(parameters.V = [0, 1, 2, 3]
         [[argument]]
         name = 'found'
         type = 'int'
         access = 'read_write'
         length = 1
         value = 0
         expected = 'found.npy'
         [[argument]]
         name = 'scores'
         type = 'float'
         access = 'write'
         length = 'n'
         count = 'found'
         order = 'keys'
         expected = 'scores.npy'
         [[argument]]
         name = 'keys'
         type = 'int'
         access = 'write'
         length = 'n'
         count = 'found'
         order = 'any'
         expected = 'keys.npy')",
      "__kernel void k(__global int* found, __global float* scores, __global int* keys)",
      R"(layout(binding = 0) buffer F { int found[]; };
         layout(binding = 1) buffer S { float scores[]; };
         layout(binding = 2) buffer K { int keys[]; };)",
      R"(const int key = V == 0 ? i : N - 1 - i;
         if (key % 2 == 0 || (V == 3 && key == 1)) continue;
         keys[found[0]] = key;
         scores[found[0]++] = 0.5f * (V == 2 ? i + 1 : key);)",
      {{"found.npy", NpyFile("'<i4'", "(1,)", BytesOf<int>({3}))},
       {"keys.npy", NpyFile("'<i4'", "(6,)", BytesOf<int>({3, 5, 1, 9, 9, 9}))},
       {"scores.npy", NpyFile("'<f4'", "(6,)", BytesOf<float>({1.5, 2.5, 0.5, 9, 9, 9}))}}));
  EXPECT_THAT(StatusesBy("V", tuning),
              ElementsAre(Pair("0", "ok"), Pair("1", "ok"), Pair("2", "wrong_output"),
                          Pair("3", "wrong_output")));
}

TEST_P(TuningArgumentsTest, AnUntimedLaunchFinishesPartialSums) {
  Problem problem = ProblemOf(
      R"(parameters.V = [0, 1, 2]
         argument = [{ name = 'x', type = 'float', access = 'read', length = 'n' },
                     { name = 'parts', type = 'float', access = 'scratch', length = 'V + 1' },
                     { name = 'sum', type = 'float', access = 'write', length = 1 }])",
      "__kernel void k(__global float* x, __global float* parts, __global float* sum)",
      R"(layout(binding = 0) buffer X { float x[]; };
         layout(binding = 1) buffer P { float parts[]; };
         layout(binding = 2) buffer S { float sum[]; };)",
      R"(
         #ifdef FINISH
         if (i <= V) sum[0] = (i == 0 ? 0.0f : sum[0]) + parts[i];
         #else
         parts[i % (V + 1)] = (i <= V || V == 2 ? 0.0f : parts[i % (V + 1)]) + x[i];
         #endif
      )");
  problem.launches.push_back(problem.launches[0]);
  problem.launches[1].defines.emplace("FINISH", "1");
  problem.launches[1].timed = false;
  EXPECT_THAT(StatusesBy("V", Tune(problem)),
              ElementsAre(Pair("0", "ok"), Pair("1", "ok"), Pair("2", "wrong_output")));
}

TEST_P(TuningArgumentsTest, CandidatesOfOtherTypesAndLengthsAreComparedWithEachOther) {
  const Tuning tuning = Tune(ProblemOf(
      R"(parameters.V = [0, 1, 2]
         [[argument]]
         name = 'x'
         type = "'double' if V else 'float'"
         access = 'read'
         length = 'n'
         [[argument]]
         name = 'y'
         type = "'double' if V else 'float'"
         access = 'read_write'
         length = 'n + V'
         count = 'n')",
      R"(#if V
         typedef double real;
         #else
         typedef float real;
         #endif
         __kernel void k(__global real* x, __global real* y))",
      R"(#if V
         #define real double
         #else
         #define real float
         #endif
         layout(binding = 0) buffer X { real x[]; };
         layout(binding = 1) buffer Y { real y[]; };)",
      "y[i] += x[V == 2 ? 0 : i]; if (V > 0) y[N] = 7;"));
  EXPECT_THAT(StatusesBy("V", tuning),
              ElementsAre(Pair("0", "ok"), Pair("1", "ok"), Pair("2", "wrong_output")));
}

TEST_P(TuningArgumentsTest, ATypeThatIsRefusedIsTriedAgainOnceItIsReinterpreted) {
  Problem problem = ProblemOf(
      "parameters.V = [0]\nargument = [{ name = 'y', type = 'float', access = 'write', length = "
      "'n' }]",
      "__kernel void k(__global int* y)", "layout(binding = 0) buffer Y { int y[]; };",
      "y[i] = 0x3F800000 + V;");
  problem.defaults = {};
  EXPECT_THAT(ReasonOf("V", 0, Tune(problem)),
              HasSubstr("argument y: the kernel takes a buffer of int32"));
  problem.arguments[0].reinterpret = true;
  EXPECT_EQ(Winner(Tune(problem)), "V=0");
}

TEST_P(TuningArgumentsTest, ADispatcherTakesVectorsAndRecords) {
  ASSERT_OK_AND_ASSIGN(
      const auto dispatcher,
      Dispatcher::Create(Particles("[0]"), *device_,
                         {.arguments = {"p", "push"}, .tuning = config_, .copy_inputs = true}));
  const auto bits = [](float value) { return std::bit_cast<uint32_t>(value); };
  const BufferView p = Upload({7, 99, bits(1), bits(2), bits(3), 99});
  ASSERT_OK(dispatcher->Launch(Stream::Blocking(), {1}, {p, Scalar::Of(1.F), Scalar::Of(2.F)}));
  EXPECT_THAT(Download(p), ElementsAre(8, 99, bits(4), bits(8), bits(3), 99));
  EXPECT_EQ(dispatcher->counters().winners, 1);
  EXPECT_THAT(dispatcher->Launch(Stream::Blocking(), {1}, {p, Scalar::Of(1.F), Scalar::Of(2)}),
              FailsWith("push[1] must be a Scalar of type float32"));
}

TEST_P(TuningArgumentsTest, ADispatcherTakesTheApplicationsImages) {
  device_.reset();
  Open(GetParam(), /*adopted=*/true);
  ASSERT_OK_AND_ASSIGN(const auto dispatcher,
                       Dispatcher::Create(Mirror("[0]"), *device_, {.tuning = config_}));
  ASSERT_OK_AND_ASSIGN(const auto from, device_->AllocateImage({}, {2, 1, 1}));
  ASSERT_OK_AND_ASSIGN(const auto to, device_->AllocateImage({}, {2, 1, 1}));
  const BufferView texels = Upload({0x01020304, 0xA0B0C0D0});
  ASSERT_OK(Run({ImageCopyCommand{from.get(), texels}}));
  ASSERT_OK(dispatcher->Prepare({2}));
  application_->Submit([&](void* stream) {
    EXPECT_OK(dispatcher->Launch(stream, {2}, {from->view(), to->view()}));
    EXPECT_THAT(
        dispatcher->Launch(stream, {2}, {from->view(), ImageView{to->view().handle, {1, 2, 1}}}),
        FailsWith("to must be an ImageView with a handle, and at this shape the extent 2 x 1 x 1"));
  });
  ASSERT_OK(Run({ImageCopyCommand{to.get(), texels, ImageCopyCommand::Direction::kToBuffer}}));
  EXPECT_THAT(Download(texels), ElementsAre(0xA0B0C0D0, 0x01020304));
}

INSTANTIATE_TEST_SUITE_P(Apis, TuningArgumentsTest, EachApi(), testing::PrintToStringParamName());

}  // namespace
}  // namespace hone
