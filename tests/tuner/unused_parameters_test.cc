#include "hone/tuner/diagnosis/unused_parameters.h"

#include <string>
#include <vector>

#include "hone/kernels/builtin.h"
#include "hone/tests/support/fake_device.h"
#include "hone/tests/support/testing.h"
#include "hone/tuner/autotuner.h"

namespace hone {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

// The fake problem with the parameter UNROLL, and with `lines` before its kernel.
Problem ProblemWith(const std::string& lines) {
  Problem problem = FakeProblem({"ok"}, {100});
  problem.space.Add("UNROLL", {1, 4, 8});
  problem.launches[0].sources[Api::kOpenCl] = {"k.cl", Share(lines + "\n__kernel void add() {}\n")};
  return problem;
}

// "searched", or the one value that is left.
std::string Fate(const Problem& problem) {
  const UnusedParameters unused = FindUnusedParameters(problem, Api::kOpenCl);
  if (!unused.narrowed) return "searched";
  EXPECT_THAT(unused.notes, ElementsAre(HasSubstr("UNROLL")));
  return unused.narrowed->space.parameters.back().values.Evaluate({}).value().ToString();
}

TEST(UnusedParametersTest, OneThatCannotChangeTheCodeKeepsOneValue) {
  for (const char* lines :
       {"", "// UNROLL\nchar* s = \"UNROLL\"; int UNROLLED;",
        "#ifndef UNROLL\n#define UNROLL 4\n#endif", "#ifdef UNROLL\nint a;\n#endif",
        "#if defined(UNROLL) && defined UNROLL\n#endif", "#define UNROLL 3\nint a = UNROLL;",
        "#define CAT(a, b) a##b"}) {
    EXPECT_EQ(Fate(ProblemWith(lines)), "[1]") << lines;
  }
}

TEST(UnusedParametersTest, AnOverriddenOneKeepsTheSourcesValue) {
  for (const char* lines :
       {"#define UNROLL 4\r\nint a = UNROLL;",
        "#undef UNROLL\n  #  define UNROLL /* fixed */ \\\n 4\nint a = UNROLL;",
        "#ifndef K_H\n#define K_H\n#define UNROLL 4\n#endif\nint a = UNROLL;"}) {
    EXPECT_EQ(Fate(ProblemWith(lines)), "[4]") << lines;
  }
}

TEST(UnusedParametersTest, OneThatTheSourceMightReadIsSearched) {
  for (const char* lines :
       {"int a = UNROLL;", "#if UNROLL > 2\n#endif", "#if 0\n#elif(UNROLL)\n#endif",
        "#pragma unroll UNROLL", "int a = UNROLL;\n#undef UNROLL", "#define N UNROLL\nint a = N;",
        "#ifndef UNROLL\n#define UNROLL 4\n#endif\nint a = UNROLL;",
        "#ifndef UNROLL\n#define UNROLL\n#endif\nint a = UNROLL;",
        "#ifdef __AMD__\n#define UNROLL 4\n#endif\nint a = UNROLL;",
        "#ifndef K_H\n#define K_H\n#else\n#define UNROLL 4\n#endif\nint a = UNROLL;",
        "#define K_H\n#ifndef K_H\n#define K_H\n#define UNROLL 4\n#endif\nint a = UNROLL;",
        "#define CAT(a, b) a##b\nint a = CAT(UN, ROLL);", "#include <other.h>",
        "int a = UN\\\nROLL;"}) {
    EXPECT_EQ(Fate(ProblemWith(lines)), "searched") << lines;
  }
}

TEST(UnusedParametersTest, OneThatAnythingElseReadsIsSearched) {
  std::vector<Problem> problems(9, ProblemWith(""));
  problems[0].space.Require("UNROLL * 100 >= TIME");
  problems[1].launches[0].groups = {"UNROLL"};
  problems[2].launches[0].when = "UNROLL > 1";
  problems[3].launches[0].defines.emplace("N", "'UN' + 'ROLL'");
  problems[4].launches[0].sources[Api::kOpenCl].options = {"-DN=UNROLL"};
  problems[5].space.Add("N", {"UNROLL"});
  problems[6].launches[0].sources[Api::kOpenCl].code = Share("\x03\x02\x23\x07 add");
  problems[7].launches.push_back(ProblemWith("int a = UNROLL;").launches[0]);
  problems[8].arguments[0].kernel_length = "n * UNROLL";
  for (size_t index = 0; index < problems.size(); ++index) {
    const UnusedParameters unused = FindUnusedParameters(problems[index], Api::kOpenCl);
    EXPECT_TRUE(!unused.narrowed && unused.notes.empty()) << index;
  }
}

TEST(UnusedParametersTest, AnOverriddenOneThatSetsTheLaunchIsNamedButSearched) {
  Problem problem = ProblemWith("#define UNROLL 4");
  problem.launches[0].groups = {"UNROLL"};
  const UnusedParameters unused = FindUnusedParameters(problem, Api::kOpenCl);
  EXPECT_FALSE(unused.narrowed.has_value());
  EXPECT_THAT(unused.notes, ElementsAre(HasSubstr(R"(override = ["UNROLL"])")));
}

TEST(UnusedParametersTest, PinsAndEarlierTrialsKeepTheirValues) {
  const Problem problem = ProblemWith("");
  const std::vector<Trial> earlier = {{.config = {{"UNROLL", 8}}}};
  EXPECT_FALSE(FindUnusedParameters(problem, Api::kOpenCl, {}, earlier).narrowed.has_value());
  EXPECT_FALSE(FindUnusedParameters(problem, Api::kOpenCl, PlanFilter().Pin("UNROLL", 8))
                   .narrowed.has_value());
}

TEST(UnusedParametersTest, AutotuneNamesOneAndLeavesItOutOnEveryRun) {
  Problem problem = ProblemWith("#define UNROLL 4\nint a = UNROLL + MODE + TIME;");
  problem.defaults["UNROLL"] = 1;
  FakeDevice device;
  const AutoTuningConfig config = {.strategy = Exhaustive(), .cache_dir = NewFolder()};
  for (const int measured : {1, 0}) {
    ASSERT_OK_AND_ASSIGN(const Tuning tuning, Autotune(problem, device, config));
    EXPECT_EQ(tuning.result.measured, measured);
    EXPECT_EQ(ToString(tuning.config.value_or(Bindings())), "MODE=ok TIME=100 UNROLL=4");
    EXPECT_THAT(tuning.result.notes,
                testing::Contains(HasSubstr("k.cl overrides the parameter UNROLL")));
  }
}

TEST(UnusedParametersTest, TheBuiltInProblemsHaveNone) {
  for (const std::string& name : BuiltinProblemNames()) {
    ASSERT_OK_AND_ASSIGN(const Problem problem, BuiltinProblem(name));
    for (const Api api : problem.Apis()) {
      EXPECT_THAT(FindUnusedParameters(problem, api).notes, IsEmpty()) << name;
    }
  }
}

}  // namespace
}  // namespace hone
