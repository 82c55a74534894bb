// Other people's sources, run on real drivers as they are.

#include <map>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "hone/backends/compiler_options.h"
#include "hone/problem/plan.h"
#include "hone/problem/problem_file.h"
#include "hone/tests/support/drivers.h"
#include "hone/tests/support/testing.h"

namespace hone {
namespace {

using testing::ElementsAre;

TEST(ShellWordsTest, QuotesAndBackslashesWorkAsInAShell) {
  EXPECT_THAT(*ShellWords(R"( -DA="x  y"	'-DB="\'c\ d "" "\"\q" )"),
              ElementsAre("-DA=x  y", R"(-DB="\c d)", "", R"("\q)"));
  EXPECT_THAT(ShellWords("-DA='x"), FailsWith("never closed"));
  for (const char* word : {"plain", "", "it's", "a \"b\"", "back\\slash"}) {
    EXPECT_THAT(*ShellWords(ShellQuoted(word)), ElementsAre(word));
  }
}

class SourcesTest : public testing::Test {
 protected:
  // A problem with the parameter P and one buffer of four integers.
  absl::StatusOr<Problem> Read(std::string_view launch) {
    files_["p.toml"] = absl::StrCat(R"(parameters = { P = [0, 4] }
argument = [{ name = "y", type = "int32", length = 4, access = "write" }]
[[launch]]
entry = "k"
groups = 1
)",
                                    launch);
    return ReadProblem(
        "p.toml", [&](const std::filesystem::path& path, size_t) -> absl::StatusOr<std::string> {
          if (files_.contains(path)) return files_[path];
          return absl::NotFoundError(path.string() + ": no such file");
        });
  }

  // The buffer after one launch, from zeros.
  absl::StatusOr<std::vector<int32_t>> Run(Api api, std::string_view launch, const Value& p) {
    HONE_ASSIGN_OR_RETURN(const Problem problem, Read(launch));
    HONE_ASSIGN_OR_RETURN(const Plan plan, Lower(problem, api, {}, {{"P", p}}));
    const PlannedLaunch& planned = plan.launches.front();
    KernelSource source = {.name = planned.source.name,
                           .code = planned.source.code,
                           .entry = planned.entry,
                           .options = planned.source.options,
                           .local = planned.local};
    for (const auto& [name, value] : planned.definitions)
      source.definitions.push_back({name, value});
    const std::unique_ptr<Device> device = OpenTestDevice(api);
    HONE_ASSIGN_OR_RETURN(const auto kernel, device->Compile(source));
    std::vector<int32_t> y(4);
    HONE_ASSIGN_OR_RETURN(const auto buffer, device->Allocate(std::span(y).size_bytes()));
    std::vector<KernelArgument> arguments(buffer_count_, buffer->view());
    const Command commands[] = {FillCommand{buffer->view()},
                                LaunchCommand{kernel.get(), planned.groups, std::move(arguments)}};
    HONE_RETURN_IF_ERROR(device->Run(commands, absl::Minutes(1)).status());
    HONE_RETURN_IF_ERROR(device->Read(buffer->view(), std::as_writable_bytes(std::span(y))));
    return y;
  }

  std::map<std::string, std::string> files_;
  size_t buffer_count_ = 1;
};

MATCHER_P(Gives, expected, testing::PrintToString(expected)) {
  *result_listener << arg.status();
  return arg.ok() && *arg == expected;
}
auto Writes(int32_t a, int32_t b = 0, int32_t c = 0, int32_t d = 0) {
  return Gives(std::vector<int32_t>{a, b, c, d});
}

TEST_F(SourcesTest, OptionsWithoutAnIncludeFolderStayAsWrittenSoThatStoredDecisionsHold) {
  files_ = {{"k.cl", "#include <a.h>"}, {"my folder/a.h", "found"}};
  for (const char* folder : {R"("-I", "my folder")", R"("-I'my folder'")", R"("-I my\\ folder")"}) {
    ASSERT_OK_AND_ASSIGN(const Problem problem,
                         Read(absl::StrCat("source = 'k.cl'\nlocal = 1\noptions = ['-DA=1  -w', ",
                                           folder, R"(, "-I. -DB='x y'"])")));
    const Source& source = problem.launches[0].sources.at(Api::kOpenCl);
    EXPECT_THAT(source.options, ElementsAre("-DA=1  -w", "'-DB=x y'"));
    EXPECT_THAT(*source.code, testing::HasSubstr("found"));
  }
}

TEST_F(SourcesTest, SlipsAreRefusedWithTheirPlace) {
  files_ = {{"k.cl", "#define Q 1"}, {"k.spv", "\x03\x02\x23\x07"}};
  const auto read = [&](std::string_view rest) { return Read(absl::StrCat("local = 1\n", rest)); };
  EXPECT_THAT(read("source = 'k.cl'\noverride = 'P'"),
              FailsWith("p.toml:8: the source has no #define P"));
  EXPECT_THAT(read("source = 'k.cl'\noverride = 'Q'"), FailsWith("unknown name Q"));
  EXPECT_THAT(read("source = 'k.cl'\nifdef = 'Q'"), FailsWith("unknown name Q"));
  EXPECT_THAT(read("source = 'k.cl'\nifdef = 'P + 1'"), FailsWith("not a macro's name"));
  EXPECT_THAT(read("source = 'k.spv'\noverride = 'local'"), FailsWith("compiled already"));
  EXPECT_THAT(read("source = ['k.cl', 'k.spv']"), FailsWith("cannot be joined"));
  EXPECT_THAT(read("source = { opencl = [] }"), FailsWith("needs a file"));
  EXPECT_THAT(read("source = 'k.cl'\noptions = '-w -I'"), FailsWith("needs a folder"));
}

TEST_F(SourcesTest, AShaderThatDeclaresNoSizeCanBeGivenOne) {
  HONE_REQUIRE_DRIVER(Api::kVulkan);
  files_["k.comp"] =
      "#version 450\nlayout(binding = 0) buffer Y { int y[]; };\n"
      "void main() { y[gl_GlobalInvocationID.x] = 1; } // The end.";
  EXPECT_THAT(Run(Api::kVulkan, "source = 'k.comp'\nlocal = 3\noverride = 'local'", 0),
              Writes(1, 1, 1));
}

TEST_F(SourcesTest, HlslRunsWithItsConstantsAndAnOverriddenSize) {
  HONE_REQUIRE_DRIVER(Api::kVulkan);
  files_["k.hlsl"] = files_["k.comp"] = R"(RWStructuredBuffer<int> y : register(u0);
[[vk::constant_id(0)]] const int P = 1;
[numthreads(1, 1, 1)] void k(uint3 id : SV_DispatchThreadID) { y[id.x] = P; })";
  EXPECT_THAT(Run(Api::kVulkan, "source = 'k.hlsl'\nlocal = 1", 4), Writes(4));
  EXPECT_THAT(
      Run(Api::kVulkan, "source = 'k.comp'\noptions = '-x hlsl'\nlocal = 2\noverride = 'local'", 4),
      Writes(4, 4));
}

TEST_F(SourcesTest, HlslRegistersOfDifferentClassesAreDifferentBuffers) {
  HONE_REQUIRE_DRIVER(Api::kVulkan);
  files_["k.hlsl"] = R"(StructuredBuffer<int> x : register(t0);
RWStructuredBuffer<int> y : register(u0);
[numthreads(1, 1, 1)] void k() { y[0] = x[1] + 7; })";
  buffer_count_ = 2;
  EXPECT_THAT(Run(Api::kVulkan, "source = 'k.hlsl'\nlocal = 1", 0), Writes(7));
}

class SourcesOnDriversTest : public SourcesTest, public testing::WithParamInterface<Api> {
 protected:
  void SetUp() override { HONE_REQUIRE_DRIVER(GetParam()); }

  // A kernel whose source fixes a workgroup of one, and whose threads write `value`.
  std::string Kernel(std::string_view preamble, std::string_view value) {
    if (GetParam() == Api::kOpenCl) {
      return absl::StrCat(
          "\n", preamble, "\nkernel __attribute__((reqd_work_group_size((1), 1, 1)))\n",
          "void k(global int* y) { y[get_local_id(1) * get_local_size(0) + get_local_id(0)] = ",
          value, "; }\n");
    }
    return absl::StrCat("#version 450\n", preamble, "\nlayout(local_size_x = (1)) in; ",
                        "layout(binding = 0) buffer Y { int y[]; };\n",
                        "void main() { y[gl_LocalInvocationIndex] = ", value, "; }\n");
  }

  auto RunFiles(std::string_view files, std::string_view rest, const Value& p = 0) {
    return Run(GetParam(), absl::StrCat("source.", ApiName(GetParam()), " = ", files, "\n", rest),
               p);
  }
};

TEST_P(SourcesOnDriversTest, SeveralFilesAreOneTextWithoutTheirRawStringWrappers) {
  files_["first"] = "// For a host program.\r\nR\"(\r\n#define BASE 40\r\n)\" // The end.";
  files_["second"] = Kernel("R\"cl(\nint add(int a) { return BASE + a; }\n)cl\";", "add(2)");
  EXPECT_THAT(RunFiles("['first', 'second']", "local = 1"), Writes(42));
  EXPECT_THAT(RunFiles("['second', 'first']", "local = 1"), FailsWith("second:3"));
}

TEST_P(SourcesOnDriversTest, AQuotedOptionMayHoldSpacesAndParameters) {
  files_["k"] = Kernel("", "TWICE(A) + B");
  EXPECT_THAT(RunFiles("'k'", "local = 1\noptions = \"'-DTWICE(x)=(2 * (x))' -D A='1 + 2' -DB\""),
              Writes(7));
}

TEST_P(SourcesOnDriversTest, AParameterOverridesADefineAndTheWorkgroupsSize) {
  files_["k"] = Kernel("# define P \\\n 9 /* a\n comment */\n#define PP 10", "P + PP");
  EXPECT_THAT(RunFiles("'k'", "local = [2, 'P // 2']\noverride = ['P', 'local']", 4),
              Writes(14, 14, 14, 14));
}

TEST_P(SourcesOnDriversTest, AFalseParameterIsUndefinedForIfdefAndLinesKeepTheirNumbers) {
  files_["k"] = Kernel("#ifdef P\n#define V P\n#else\n#define V -__LINE__\n#endif", "V");
  EXPECT_THAT(RunFiles("'k'", "local = 1\nifdef = 'P'", false), Writes(-8));
  EXPECT_THAT(RunFiles("'k'", "local = 1\nifdef = 'P'", "(2 + 3)"), Writes(5));
}

INSTANTIATE_TEST_SUITE_P(Apis, SourcesOnDriversTest, EachApi(), testing::PrintToStringParamName());

}  // namespace
}  // namespace hone
