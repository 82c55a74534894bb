#include "hone/space/expression.h"

#include <cstdint>
#include <fstream>
#include <limits>
#include <string>
#include <utility>
#include <vector>

#include "hone/space/rng.h"
#include "hone/tests/support/testing.h"

namespace hone {
namespace {

using testing::ElementsAre;

absl::StatusOr<Value> Evaluate(const std::string& text) {
  return Expression(text).Evaluate(
      {{"a", 7}, {"b", -3}, {"x", 2.5}, {"s", "row"}, {"v", Value::List{4, 1, 8}}});
}

// Tells 1 from 1.0 and true.
std::string Outcome(const std::string& text) {
  const absl::StatusOr<Value> value = Evaluate(text);
  return value.ok() ? Expression::Literal(*value).text() : "error";
}

std::string Repeat(const std::string& text, int times) {
  std::string result;
  for (int i = 0; i < times; ++i) result += text;
  return result;
}

TEST(ExpressionTest, AgreesWithPythonOnRandomExpressions) {
  std::ifstream table("tests/space/python_results.tsv");
  int rows = 0;
  for (std::string text, result; std::getline(table, text, '\t') && std::getline(table, result);) {
    EXPECT_EQ(Outcome(text), result == "error" ? result : Outcome(result)) << text;
    ++rows;
  }
  EXPECT_GT(rows, 500);
}

TEST(ExpressionTest, MangledTextGivesAValueOrAnErrorAboutIt) {
  std::ifstream table("tests/space/python_results.tsv");
  Rng rng(1);
  for (std::string line; std::getline(table, line);) {
    for (int round = 0; round < 6 && !line.empty(); ++round) {
      const char character = line[rng.Below(line.size())];
      const size_t position = rng.Below(line.size());
      line.replace(position, rng.Below(3), rng.Below(2), character);
      const absl::Status status = Evaluate(line.substr(0, line.find('\t'))).status();
      EXPECT_TRUE(status.ok() || status.message().starts_with("expression \"")) << line;
    }
  }
}

TEST(ExpressionTest, ReadsWhatTuningFilesWrite) {
  const std::pair<std::string, std::string> cases[] = {
      {"[1, 2] + list(range(32, 96+1, 32))", "[1, 2, 32, 64, 96]"},
      {"[2**i for i in range(4) if i != 1]", "[1, 4, 8]"},
      {"[i * j for i in (1, 2) for j in range(i, 3)]", "[1, 2, 4]"},
      {"32 % (64 / 4) == 0", "true"},
      {"-2**2, 2**-1, 2**3**2", "[-4, 0.5, 512]"},
      {"(1,), (1), ()", "[[1], 1, []]"},
      {"1_000 + 0x10 + 0b11 + .5", "1019.5"},
      {"true and\n not False", "true"},
      {"s in ('row', \"col\") and 'ow' in s", "true"},
      {"ceil_div(a, 2), round_up(a, 4), next_pow2(a), next_pow2(8)", "[4, 8, 8, 8]"},
      {"ceil_div(b, 2), ceil_div(a, 4 / 2), pow(2, 5)", "[-1, 4, 32]"},
      {"round(2.5), round(3.5), round(2.675, 2), round(1250, -2)", "[2, 4, 2.67, 1200]"},
      {"sin(0) + math.cos(0) + exp(0)", "2.0"},
      {"int('12') + float('0.5')", "12.5"},
      {"2**53 + 1 == 2.0**53", "false"},
      {"b < 0 or 1 / 0", "true"},
  };
  for (const auto& [text, result] : cases) EXPECT_EQ(Outcome(text), result) << text;
}

TEST(ExpressionTest, AnErrorNamesItsCause) {
  const std::pair<std::string, std::string> cases[] = {
      {"", "expected a value at the end"},
      {"a && b", "at column 3, not && (write and)"},
      {"a = 1", "(write ==)"},
      {"(a", "expected )"},
      {"'row", "closing quote"},
      {"010", "octal"},
      {"12abc", "not a number"},
      {"a ≤ 3", "not printable ASCII"},
      {"cieldiv(a, 2)", "unknown function cieldiv"},
      {"abs()", "cannot take 0 arguments"},
      {"a // (b + 3)", "division by zero, with a=7 b=-3"},
      {"v[3]", "out of range"},
      {"max(a)", "expected a list"},
      {"range(a / 2)", "range takes integers"},
      {"sqrt(b)", "domain"},
  };
  for (const auto& [text, cause] : cases) EXPECT_THAT(Evaluate(text), FailsWith(cause)) << text;
}

TEST(ExpressionTest, OverflowIsAnError) {
  for (const char* text : {"9**9**9**9", "2**63", "1 << 63", "2**62 + 2**62", "-(-1 << 63)",
                           "(-1 << 63) // -1", "abs(-1 << 63)", "int(1e19)", "1e308 * 10",
                           "9223372036854775808", "next_pow2(2**62 + 1)"}) {
    EXPECT_THAT(Evaluate(text), FailsWith("overflows")) << text;
  }
  EXPECT_EQ(Outcome("(-1 << 63) % -1"), "0");
}

TEST(ExpressionTest, InputPastALimitIsRefused) {
  for (const std::string& text :
       {std::string("list(range(10**12))"), std::string("'ab' * 10**9"),
        std::string("[[0] * 10**6] * 10**6"),
        std::string("[0 for i in range(10**6) for j in range(10**6) if 0]"), Repeat("[", 100'000),
        Repeat("-", 100'000) + "1", Repeat("1+", 100'000) + "1", Repeat("not ", 100'000) + "1",
        "[1 " + Repeat("for i in v ", 1000) + "]", Repeat(" ", 2'000'000)}) {
    EXPECT_THAT(Evaluate(text), FailsWith("the limit of")) << text.substr(0, 40);
  }
}

TEST(ExpressionTest, LoopsCannotNestListsWithoutEnd) {
  const std::string wrapped = Repeat("[", 150) + "i" + Repeat("]", 150);
  const std::string deep = "[" + wrapped + " for i in [" + wrapped + " for i in v]]";
  EXPECT_THAT(Evaluate(deep), FailsWith("lists are nested deeper than the limit of 200"));
  EXPECT_THAT(Evaluate(deep + " == " + deep), FailsWith("lists are nested deeper"));
}

TEST(ExpressionTest, ElementsShareALimitOnSteps) {
  const auto ignore = [](int64_t, const Value&) { return absl::OkStatus(); };
  const Expression costly = "len('a' * 10**6) + i";
  EXPECT_OK(costly.EvaluateEach({}, "i", 1, ignore));
  EXPECT_THAT(Expression("'b' in s")
                  .EvaluateEach({{"s", std::string(1'000'000, 'b')}}, "i", 1'000'000, ignore),
              FailsWith("the limit of 10000 steps for each element"));
}

TEST(ExpressionTest, AnUnknownNameGetsASuggestion) {
  const Expression expression("TILE % GRUOP == 0", "gemm.toml:12: constraint");
  EXPECT_EQ(
      expression.Check({"GROUP", "TILE"}).message(),
      "gemm.toml:12: constraint \"TILE % GRUOP == 0\": unknown name GRUOP (did you mean GROUP?)");
  EXPECT_THAT(expression.Evaluate({{"TILE", 1}, {"GROUP", 1}}), FailsWith("did you mean GROUP?"));
}

TEST(ExpressionTest, ALoopVariableIsNotAnInput) {
  EXPECT_THAT(Expression("[i * n for i in range(m)] + [n]").names(), ElementsAre("m", "n"));
  EXPECT_EQ(Outcome("[a for a in range(a - 5)] + [a]"), "[0, 1, 7]");
}

TEST(ExpressionTest, ALiteralEvaluatesToItsValue) {
  const Value value =
      Value::List{std::numeric_limits<int64_t>::min(), 0.1, 1e-300, true, "it's \\ \"é\"\n"};
  ASSERT_OK_AND_ASSIGN(const Value result, Expression::Literal(value).Evaluate({}));
  EXPECT_EQ(result, value);
}

TEST(ExpressionTest, AnIntegerMustBeWholeAndInRange) {
  EXPECT_EQ(Expression("64 / 2").EvaluateInteger({}, 1, 32).value_or(0), 32);
  EXPECT_THAT(Expression("n / 2").EvaluateInteger({{"n", 3}}, 1, 32),
              FailsWith("is 1.5, with n=3"));
  EXPECT_THAT(Expression("33").EvaluateInteger({}, 1, 32), FailsWith("from 1 to 32"));
}

TEST(ExpressionTest, EvaluatingEachIndexStopsAtTheFirstError) {
  std::vector<Value> values;
  const auto keep = [&](int64_t, const Value& value) {
    values.push_back(value);
    return absl::OkStatus();
  };
  EXPECT_THAT(Expression("n // (2 - i)").EvaluateEach({{"n", 8}}, "i", 5, keep),
              FailsWith("division by zero, with i=2"));
  EXPECT_THAT(values, ElementsAre(4, 8));
}

}  // namespace
}  // namespace hone
