#include <map>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "hone/problem/inputs.h"
#include "hone/problem/plan.h"
#include "hone/problem/problem_file.h"
#include "hone/problem/problem_keys.h"
#include "hone/tests/support/testing.h"

namespace hone {
namespace {

using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;
using testing::Pair;

constexpr std::string_view kProblem = R"toml(constraints = ["GROUP * SPLIT <= 1024"]
[shape]
n = 1000
[parameters]
SPLIT = "[2**i for i in range(3)]"
GROUP = [32, 64]
FAST = [true, false]
[[argument]]
name = "count"
type = "uint32"
value = "n"
[[argument]]
name = "x"
type = "float32"
length = "n"
access = "read_write"
[[argument]]
name = "partial"
type = "Float"
length = "SPLIT"
access = "scratch"
[[launch]]
source = "k.cl"
entry = "first"
local = ["GROUP"]
groups = ["ceil_div(n, GROUP)", "SPLIT"]
[[launch]]
when = "SPLIT > 1"
source = "k.cl"
entry = "second"
arguments = ["partial", "x"]
defines = { HALF = "SPLIT // 2" }
local = 1
groups = 1
)toml";

class ProblemTest : public testing::Test {
 protected:
  // Reads the problem with one piece of its text replaced.
  absl::StatusOr<Problem> Read(std::string_view from = "n = 1000",
                               std::string_view to = "n = 1000") {
    files_["p.toml"] = absl::StrReplaceAll(kProblem, {{from, to}});
    return ReadProblem(
        "p.toml", [&](const std::filesystem::path& path, size_t) -> absl::StatusOr<std::string> {
          if (files_.contains(path)) return files_[path];
          return absl::NotFoundError(path.string() + ": no such file");
        });
  }

  std::string Code() { return *Read()->launches[0].sources[Api::kOpenCl].code; }
  std::string Key(const absl::StatusOr<Problem>& problem) {
    return ProgramKey(*problem, Api::kOpenCl).fingerprint();
  }

  std::map<std::string, std::string> files_ = {{"k.cl", "kernel\n"}};
};

TEST_F(ProblemTest, AConfigurationLowersToItsLaunches) {
  ASSERT_OK_AND_ASSIGN(const Problem problem, Read());
  EXPECT_EQ(problem.space.parameters.front().name, "SPLIT") << "the author's order";
  const Bindings constants = Constants(problem.shape, {});
  ASSERT_OK_AND_ASSIGN(Plan plan, Lower(problem, Api::kOpenCl, constants,
                                        {{"SPLIT", 4}, {"GROUP", 64}, {"FAST", true}}));
  ASSERT_EQ(plan.launches.size(), 2);
  EXPECT_THAT(plan.launches[0].groups, ElementsAre(16, 4, 1));
  EXPECT_THAT(plan.launches[1].arguments, ElementsAre(2, 1));
  EXPECT_THAT(plan.launches[1].definitions, ElementsAre(Pair("FAST", "1"), Pair("GROUP", "64"),
                                                        Pair("HALF", "2"), Pair("SPLIT", "4")));
  EXPECT_THAT(plan.arguments, ElementsAre(1000, 4000, 16));

  ASSERT_OK_AND_ASSIGN(
      plan, Lower(problem, Api::kOpenCl, constants, {{"SPLIT", 1}, {"GROUP", 64}, {"FAST", true}}));
  EXPECT_EQ(plan.launches.size(), 1);
}

TEST_F(ProblemTest, ErrorsNameTheFileTheLineAndTheCause) {
  EXPECT_THAT(Read("GROUP * SPLIT", "GRUOP * SPLIT"),
              FailsWith("p.toml:1: constraint \"GRUOP * SPLIT <= 1024\": unknown name GRUOP (did "
                        "you mean GROUP?)"));
  EXPECT_THAT(Read("[shape]", "[[["), FailsWith("p.toml:2: "));
  EXPECT_THAT(Read("n = 1000", "n = "), FailsWith("p.toml:3: "));
  EXPECT_THAT(Read("n = 1000", "n = 1\nconstraints = []"),
              FailsWith("p.toml:4: constraints belongs to the whole file"));
  EXPECT_THAT(Read("length = \"n\"", "lenght = 1"),
              FailsWith("p.toml:15: unknown key lenght in an argument (did you mean length?)"));
  EXPECT_THAT(Read("uint32", "unit32"), FailsWith("p.toml:10: unknown type unit32"));
  EXPECT_THAT(Read("length = \"n\"", "length = \"n * GROUP\""),
              FailsWith("cannot depend on the parameter GROUP"));
  EXPECT_THAT(Read("read_write", "read"), FailsWith("no argument is an output"));
  EXPECT_THAT(Read("access = \"read_write\"", ""),
              FailsWith("p.toml:12: argument x: a buffer needs an access"));
  EXPECT_THAT(Read("\"read_write\"", "\"write\"\nvalue = 0"),
              FailsWith("only an input has initial contents"));
  EXPECT_THAT(Read("\"read_write\"", "\"read_write\"\nrandom = [2, 1]"), FailsWith("low < high"));
  EXPECT_THAT(Read("k.cl", "absent.cl"), FailsWith("p.toml:23: absent.cl: no such file"));
  EXPECT_THAT(Read("[\"partial\", \"x\"]", "[\"partal\"]"), FailsWith("unknown argument partal"));
}

TEST_F(ProblemTest, AShapeThatNoConfigurationCanRunIsRefused) {
  ASSERT_OK_AND_ASSIGN(Problem problem, Read());
  EXPECT_THAT(problem.SetShape({{"m", 1}}), FailsWith("no shape value m"));
  EXPECT_THAT(problem.SetShape({{"n", 1.5}}), FailsWith("whole number"));
  EXPECT_THAT(CheckShape(problem, Constants({{"n", -1}}, {})),
              FailsWith("-1 does not fit the type uint32"));
}

TEST_F(ProblemTest, FilesSavedOnWindowsAreTheSameProgram) {
  const std::string clean = Key(Read());
  files_["k.cl"] = "\xEF\xBB\xBFkernel\r\n";
  EXPECT_EQ(Key(Read("\n", "\r\n")), clean);
}

TEST_F(ProblemTest, TheKeyFollowsIncludesButNotTheSpaceOrTheShape) {
  files_["k.cl"] = "#include \"lib/a.h\"\n";
  files_["lib/a.h"] = "#include \"b.h\"\n";
  files_["lib/b.h"] = "one\n";
  const std::string key = Key(Read());
  EXPECT_EQ(Key(Read("[32, 64]", "[32, 64, 128]")), key);
  EXPECT_EQ(Key(Read("n = 1000", "n = 5")), key);
  EXPECT_NE(Key(Read("entry = \"first\"", "entry = \"first\"\noptions = \"-w\"")), key);
  files_["lib/b.h"] = "two\n";
  EXPECT_NE(Key(Read()), key);
}

TEST_F(ProblemTest, IncludesKeepLineNumbersAndSkipComments) {
  files_["k.cl"] = "/*\n#include \"no.h\"\n*/\n  # include <a.h> // why\nlast";
  files_["a.h"] = "#ifndef A\n#define A\n#include \"k.cl\"\n#endif\nfrom_a";
  EXPECT_THAT(Code(), HasSubstr("from_a\n#line 4 \"k.cl\"\n // why\nlast"));
  EXPECT_THAT(Code(), Not(HasSubstr("#error")));
  files_.erase("a.h");
  EXPECT_THAT(Code(), HasSubstr("#error cannot find the include \"a.h\""));
}

TEST_F(ProblemTest, IncludesThatMultiplyAreRefused) {
  files_["k.cl"] = "#include \"0.h\"\n";
  for (int level = 0; level < 40; ++level) {
    const std::string line = absl::StrCat("#include \"", level + 1, ".h\"\n");
    files_[absl::StrCat(level, ".h")] = line + line;
  }
  EXPECT_THAT(Read(), FailsWith("more includes than the limit of 10000"));
  files_["39.h"] = std::string(1 << 20, ' ');
  EXPECT_THAT(Read(), FailsWith("38.h:2: with its includes, the source is larger than the limit"));
  for (int level = 0; level < 70; ++level) {
    files_[absl::StrCat(level, ".h")] = absl::StrCat("#include \"", level + 1, ".h\"\n");
  }
  EXPECT_THAT(Read(), FailsWith("63.h:1: includes are nested deeper than the limit of 64"));
}

TEST_F(ProblemTest, AFileMayIncludeItselfOnlyBehindAGuard) {
  files_["k.cl"] = "#if A\n#endif\n#include \"a.h\"\n";
  files_["a.h"] = "\n#include \"k.cl\"\n";
  EXPECT_THAT(Read(), FailsWith("a.h:2: k.cl includes itself without end"));
  files_["a.h"] = "#pragma once\n#include \"k.cl\"\n";
  EXPECT_OK(Read());
}

TEST_F(ProblemTest, SpirvOfEitherByteOrderIsKeptAsItIs) {
  for (const char* magic : {"\x03\x02\x23\x07", "\x07\x23\x02\x03"}) {
    files_["k.cl"] = magic + std::string("\0\r\n\0", 4);
    EXPECT_EQ(Code(), files_["k.cl"]);
  }
}

// The text for each number below `count`, which replaces the $.
std::string Numbered(std::string_view text, int count) {
  std::string all;
  for (int i = 0; i < count; ++i) all += absl::StrReplaceAll(text, {{"$", absl::StrCat(i)}});
  return all;
}

TEST_F(ProblemTest, AFilePastALimitNamesIt) {
  const auto with = [&](const std::string& lines) {
    return Read("n = 1000", "n = 1000\n" + lines);
  };
  const std::string dots = Numbered("a.", 10'000);
  for (const std::string& line :
       {"x = " + std::string(100'000, '['), "x = " + Numbered("{a=", 100), dots + "a = 1",
        "[" + dots + "a]", "x = {" + Numbered("'='.", 100)}) {
    EXPECT_THAT(with(line), FailsWith("p.toml:4: nested deeper than the limit of 64"));
  }
  const std::string text = dots + std::string(100, '[');
  EXPECT_OK(
      with(absl::StrCat("a = \"\\\"", text, "\" # ", text, "\nb = '''\n'", text, "''''\nc = ''")));
  EXPECT_THAT(with(Numbered("s$ = 1\n", 256)),
              FailsWith("more values in [shape] than the limit of 256"));
  EXPECT_THAT(with(Numbered("[[launch]]\n", 64)),
              FailsWith("more [[launch]] tables than the limit of 64"));
  EXPECT_THAT(Read("HALF =", Numbered("D$ = 1, ", 256) + "HALF ="),
              FailsWith("more defines than the limit of 256"));
  ASSERT_OK_AND_ASSIGN(const Problem problem, Read("length = \"n\"", "length = \"n**4\""));
  EXPECT_THAT(
      CheckShape(problem, Constants(problem.shape, {})),
      FailsWith("1000000000000 elements of 4 bytes are more than the limit of 274877906944 bytes"));
}

TEST(InputsTest, FollowTheirExpressionOrTheirRange) {
  std::vector<int16_t> elements(4);
  const std::span<std::byte> bytes = std::as_writable_bytes(std::span(elements));
  ASSERT_OK(FillInput({.type = ElementType::kInt16, .value = "n - i * i"}, {{"n", 3}}, bytes));
  EXPECT_THAT(elements, ElementsAre(3, 2, -1, -6));
  EXPECT_THAT(FillInput({.type = ElementType::kInt16, .value = "i * 20000"}, {}, bytes),
              FailsWith("at i = 2, 40000 does not fit"));
  ASSERT_OK(FillInput({.type = ElementType::kInt16, .random = {{-7, -5}}}, {}, bytes));
  EXPECT_THAT(elements, Each(testing::AnyOf(-7, -6)));
}

}  // namespace
}  // namespace hone
