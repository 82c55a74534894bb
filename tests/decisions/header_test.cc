// Compiles exported headers, and compares what they choose with the dispatcher.

#include <cstdlib>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "hone/bench/commands/cache_commands.h"
#include "hone/bench/commands/cache_selection.h"
#include "hone/problem/plan.h"
#include "hone/space/c/c_text.h"
#include "hone/space/c/translation.h"
#include "hone/tests/decisions/fixture.h"
#include "hone/tuner/executable.h"
#include "hone/util/files.h"

namespace hone {
namespace {

using testing::HasSubstr;

constexpr char kStrictC[] = "cc -std=c99 -pedantic -Wall -Wextra -Wshadow -Werror";

// What the program prints.
std::string CompileAndRun(const std::filesystem::path& folder, const std::string& code,
                          const std::string& compile) {
  EXPECT_OK(ReplaceFile(folder / "main.c", code));
  setenv("SCRATCH", folder.c_str(), 1);
  const std::string command = absl::StrCat(R"(cd "$SCRATCH" && )", compile, " && ./a.out > out");
  // NOLINTNEXTLINE(bugprone-command-processor): the command is the test's own.
  EXPECT_EQ(std::system(command.c_str()), 0);
  return ReadFile(folder / "out", 1 << 24).value_or("");
}

class HeaderTest : public DecisionsFixture {
 protected:
  // Returns what it says on standard error.
  std::string Export(std::vector<std::string> words = {}, int expected_status = 0) {
    words.insert(words.begin(), {"bench", "export", "--cache-dir", folder().root(), "--output",
                                 scratch_ / "tuned.h"});
    std::vector<char*> argv;
    for (std::string& word : words) argv.push_back(word.data());
    testing::internal::CaptureStderr();
    const int status = RunCommandLine({.name = "bench", .children = {ExportCommand()}},
                                      static_cast<int>(argv.size()), argv.data());
    std::string errors = testing::internal::GetCapturedStderr();
    EXPECT_EQ(status, expected_status) << errors;
    return errors;
  }

  std::string Run(const std::string& body, const std::string& compiler = kStrictC) {
    return CompileAndRun(
        scratch_,
        absl::StrCat("#include <stdio.h>\n#include \"tuned.h\"\nint main(void) {\n",
                     "hone_shape_value shape[] = {{\"n\", 100, NULL}};\n", "hone_choice choice;\n",
                     body, "\nreturn 0;\n}\n"),
        compiler + " main.c");
  }

  // The value of TIME, or "none".
  std::string Selected(const std::string& device = "NULL") {
    return Run(absl::StrCat(R"(printf("%s", hone_select("fake", shape, 1, )", device,
                            R"(, 0, &choice) ? choice.parameters[1].text : "none");)"));
  }

  const std::filesystem::path scratch_ = NewFolder();
};

TEST_F(HeaderTest, ItChoosesAsTheDispatcherDoesInCAndInCxx) {
  problem_.space.parameters[1].values = "[300, 200] + ([100] if n % 4 == 0 else [])";
  problem_.space.Require("TIME != 200 or n % 3 != 1 or n / TIME > 1.1");
  problem_.launches[0].groups = {"ceil_div(n, TIME // 10)", "2"};
  problem_.launches[0].defines.emplace("ODD", "n % 2");
  for (const int n : {96, 101, 240, 2}) TuneAt(n);
  Export();
  Start(Policy::kFrozen);
  std::string expected;
  for (int64_t n = 1; n <= 300; ++n) {
    if (!dispatcher_->Prepare({n}).ok()) continue;
    const Bindings& config = *dispatcher_->Find({n});
    const PlannedLaunch launch =
        Lower(problem_, Api::kOpenCl, Constants({{"n", n}}, FactsOf(device_.info())), config)
            ->launches.at(0);
    absl::StrAppendFormat(&expected, "%d: %s, 64 by %s, ODD=%d\n", n, config.at("TIME").ToString(),
                          absl::StrJoin(launch.groups, " "), n % 2);
  }
  EXPECT_THAT(expected, testing::AllOf(HasSubstr("104: 100"), HasSubstr("105: 200"),
                                       HasSubstr("106: 300"), HasSubstr("223: 200")));
  for (const char* compiler : {kStrictC, "c++ -x c++ -std=c++11 -pedantic -Wall -Wextra -Werror"}) {
    EXPECT_EQ(Run(R"(
for (shape[0].number = 1; shape[0].number <= 300; ++shape[0].number) {
  const hone_launch* launch = choice.launches;
  if (!hone_select("fake", shape, 1, NULL, 0, &choice)) continue;
  printf("%lld: %s, %u by %u %u %u, %s=%lld\n", shape[0].number, choice.parameters[1].text,
         launch->local[0], launch->groups[0], launch->groups[1], launch->groups[2],
         launch->definitions[1].name, launch->definitions[1].integer);
})",
                  compiler),
              expected);
  }
}

TEST_F(HeaderTest, ItGivesRunnersUpLaunchesThatDependOnTheShapeAndScratch) {
  problem_.arguments.push_back({.name = "staged", .access = Access::kScratch, .length = "2 * n"});
  problem_.launches.push_back(problem_.launches[0]);
  problem_.launches[1].defines.emplace("MODE", "'idle'");
  problem_.launches[1].when = "n > 105";
  TuneAt(90);
  Export();
  EXPECT_EQ(Run(R"(
for (int skip = 0; hone_select(NULL, shape, 1, NULL, skip, &choice); ++skip, shape[0].number += 5) {
  printf("%s %d %s %lld; ", choice.parameters[1].text, (int)choice.launch_count,
         choice.launches[choice.launch_count - 1].definitions[0].text, choice.scratch[0].length);
})"),
            "100 1 ok 200; 200 1 ok 210; 300 2 idle 220; ");
}

TEST_F(HeaderTest, ItNeverHasTheWinnerOfAnEarlierKernelOrTolerance) {
  const Problem original = problem_;
  TuneAt(100);
  problem_.launches[0].defines.emplace("TIME", "400 - TIME");
  TuneAt(1000);
  EXPECT_THAT(Export(), HasSubstr("Left out 2 decision(s) from before the last change"));
  EXPECT_EQ(Selected(), "none");
  problem_ = original;
  EXPECT_EQ(TuneAt(100).result.measured, 0);
  Export();
  EXPECT_EQ(Selected(), "100");
  problem_.arguments[1].tolerance.absolute = 0;
  TuneAt(1000);
  EXPECT_THAT(Export({"n=100 "}, 2), HasSubstr("no decision to export"));
}

TEST_F(HeaderTest, MergingAnOlderCopyDoesNotBringBackAnEarlierKernel) {
  const Problem original = problem_;
  TuneAt(100);
  const TunerCache older = folder().LoadDecisions(device_.info().adapter).value();
  problem_.launches[0].defines.emplace("TIME", "400 - TIME");
  TuneAt(100);
  problem_ = original;
  TuneAt(100);
  ASSERT_OK(
      TunerCache::Update(folder().DecisionsPath(device_.info().adapter), [&](TunerCache& cache) {
        for (const CacheEntry& entry : CacheSelection().Entries(older)) entry.AddTo(cache);
      }));
  Export();
  EXPECT_EQ(Selected(), "100");
}

TEST_F(HeaderTest, AnEditAfterWhichNothingWorksLeavesNothingToExport) {
  TuneAt(100);
  problem_.launches[0].defines.emplace("MODE", "'after'");
  TuneAt(100);
  Export({}, 2);
}

TEST_F(HeaderTest, ItDoesNotGuessAmongSizesOfDevice) {
  device_.mutable_info().adapter.compute_units = 48;
  TuneAt(100);
  device_.mutable_info().adapter.compute_units = 96;
  problem_.space.Require("TIME != 100");
  TuneAt(100);
  Export();
  EXPECT_EQ(Selected(), "none");
  EXPECT_EQ(Selected(R"(&(hone_device){.name = "fake GPU", .compute_units = 96})"), "200");
}

TEST_F(HeaderTest, AConstraintWithNoTranslationKeepsAChoiceToItsOwnShape) {
  problem_.space.Require("len('ab' * n) > 0");
  TuneAt(100);
  EXPECT_THAT(Export(), HasSubstr("has no translation to C"));
  EXPECT_EQ(Run(R"(for (; shape[0].number < 102; ++shape[0].number)
                     printf("%d", hone_select(NULL, shape, 1, NULL, 0, &choice));)"),
            "10");
}

TEST_F(HeaderTest, DecisionsOfFormatOneForTwoKernelsAreRefusedWithTheCure) {
  for (const char* program : {"earlier", "later"}) {
    ASSERT_OK(folder().StoreDecision(device_.info().adapter, TunerProgramKey(program),
                                     ExactKey(problem_.shape), {"fake", {problem_.defaults}}));
  }
  EXPECT_THAT(Export({}, 2), HasSubstr("program=later"));
  EXPECT_THAT(Export({"program=later"}), testing::ContainsRegex("run `\\w+ tune` on it again"));
}

std::string Printed(const absl::StatusOr<Value>& value) {
  if (!value.ok()) return "error";
  if (const auto* real = value->get_if<double>()) return absl::StrFormat("%.17g.", *real + 0.0);
  const std::optional<int64_t> integer = value->AsInteger();
  return integer ? absl::StrCat(*integer) : value->ToString();
}

TEST(TranslationTest, TheCGivesWhatTheInterpreterDoes) {
  const std::vector<std::string> texts = {
      "a + b",
      "a - b",
      "a * b",
      "a / b",
      "a // b",
      "a % b",
      "a ** b",
      "a ** 3",
      "a << b",
      "a >> b",
      "a & b | ~a ^ K",
      "ceil_div(a, b)",
      "round_up(a, b)",
      "-a + abs(b)",
      "next_pow2(a)",
      "a / 4 // (b / 2)",
      "a / 8 % (b * 0.3)",
      "ceil_div(a / 2, b)",
      "round_up(a * 0.5, b)",
      "round(a / 2)",
      "int(a / 3) + floor(b / 3)",
      "ceil(a / 3)",
      "float(a)",
      "a / 2 << 1",
      "sqrt(a) + log2(b)",
      "exp(a)",
      "sin(a) * cos(b)",
      "a < b <= K",
      "a == b / 1",
      "a >= b != 2",
      "a > 0 and b // a or K",
      "not a",
      "bool(b)",
      "a if b else 1 // a",
      "min(a, b, K)",
      "max([a, b * 0.5])",
      "a in [1, 2.0, b]",
      "a not in []",
      "1 // a in []",
      "a in range(b % 100)",
      "a % 1000 in range(K, b % 50, -3)",
      "[K, a, 7][b]",
      "len([x for x in range(9) if a % 9 > x])",
      "sum(x * a for x in [1, 2] for y in range(b % 4) if 6 // (y + x - 3) > -9)",
      "max(2 ** i for i in range(a % 70) if i < 3) if a % 70 <= 64 else 0",
      "('x' if a > b else NAME) == 'y'",
      "'x' if a else ''",
      "('x' if a else 1) < 'y'",
      "K in ([1] if a < 0 else [K, b]) + [a]"};
  const std::vector<int64_t> numbers = {0,
                                        1,
                                        -1,
                                        2,
                                        3,
                                        -3,
                                        5,
                                        7,
                                        -8,
                                        62,
                                        63,
                                        64,
                                        1000,
                                        3037000500,
                                        (int64_t{1} << 53) + 1,
                                        int64_t{1} << 62,
                                        INT64_MAX,
                                        INT64_MIN,
                                        INT64_MIN + 1};
  const Bindings known = {{"K", 5}, {"NAME", "y"}};
  std::string code = absl::StrCat(
      "#include <float.h>\n#include <limits.h>\n#include <stdio.h>\n#include <string.h>\n",
      CFunction::Operations("x", true), R"(
static void print(x_term_ t) {
  if (t.kind == x_is_int_) printf("%lld\n", t.i);
  if (t.kind == x_is_float_) printf("%.17g.\n", t.f + 0.0);
  if (t.kind >= x_is_text_) puts(t.text ? t.text : "error");
}
static void all(long long a, long long b) {
)");
  for (const std::string& text : texts) {
    CFunction function("x");
    const CVariables variables = {known,
                                  {{"a", function.Integer("a")}, {"b", function.Integer("b")}}};
    ASSERT_OK_AND_ASSIGN(const CTerm term, TranslateToC(text, variables, function));
    const std::string name = function.Use(term);
    absl::StrAppend(&code, "{\n", function.Declarations(), "print(", name, ");\n}\n");
  }
  code += "}\nint main(void) {\n";
  for (const int64_t a : numbers) {
    for (const int64_t b : numbers)
      absl::StrAppend(&code, "all(", CInteger(a), ", ", CInteger(b), ");\n");
  }
  const std::vector<std::string> lines = absl::StrSplit(
      CompileAndRun(NewFolder(), code + "return 0;\n}\n", absl::StrCat(kStrictC, " main.c -lm")),
      '\n');
  ASSERT_EQ(lines.size(), numbers.size() * numbers.size() * texts.size() + 1);
  const std::vector<Expression> expressions(texts.begin(), texts.end());
  auto line = lines.begin();
  Bindings variables = known;
  for (const int64_t a : numbers) {
    for (const int64_t b : numbers) {
      variables["a"] = a;
      variables["b"] = b;
      for (const Expression& expression : expressions) {
        ASSERT_EQ(*line++, Printed(expression.Evaluate(variables)))
            << expression.text() << " with a=" << a << " b=" << b;
      }
    }
  }
}

}  // namespace
}  // namespace hone
