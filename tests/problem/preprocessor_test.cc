#include "hone/problem/preprocessor/preprocessor.h"

#include <string>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "hone/problem/preprocessor/constant_expression.h"
#include "hone/tests/support/testing.h"

namespace hone {
namespace {

using testing::ElementsAre;
using testing::FieldsAre;
using testing::Pair;

// The tokens with one space between each two, or the error.
std::string Expanded(std::string_view code) {
  const absl::StatusOr<PreprocessedSource> source = Preprocess("k.cl", code, {});
  if (!source.ok()) return std::string(source.status().message());
  return absl::StrJoin(source->tokens, " ",
                       [](std::string* out, const Token& token) { *out += token.text; });
}

std::optional<int64_t> Evaluate(std::string_view text) {
  return EvaluateConstant(Tokenize(text)[0].tokens);
}

TEST(PreprocessorTest, OnlyOneBranchOfAnIfIsRead) {
  EXPECT_EQ(Expanded("#define A 2\n#if A == 1\none\n#elif defined A && !defined(B)\ntwo\n#if "
                     "0\n#error no\n#endif\n"
                     "#elif 1 / 0\nthree\n#else\nfour\n#endif\n#undef A\n#ifndef A\nfive\n#endif"),
            "two five");
}

TEST(PreprocessorTest, CommentsStringsAndContinuedLinesHideNoDirectiveAndMakeNone) {
  EXPECT_EQ(
      Expanded("/*\n#define A 1\n*/ # /**/ define B \\\n 2 // \\\n3\nA B \"B // B\" '\"' 1e+B"),
      "A 2 \"B // B\" '\"' 1e+B");
}

TEST(PreprocessorTest, NamesMayHaveAccentsAndSpacesMayBeUnbreakable) {
  EXPECT_EQ(Expanded("#define\u00a0größe 2\ngröße größer"), "2 größer");
}

TEST(PreprocessorTest, AMacroIsNotExpandedInsideItself) {
  EXPECT_EQ(Expanded("#define a b + 1\n#define b a\n#define same(x) x\nsame(same(a)) b"),
            "a + 1 b + 1");
}

TEST(PreprocessorTest, AnExpansionMayTakeItsArgumentsFromTheTextAfterIt) {
  EXPECT_EQ(Expanded("#define call twice\n#define twice(x) x x\ncall\n((1, 2)) twice;"),
            "( 1 , 2 ) ( 1 , 2 ) twice ;");
}

TEST(PreprocessorTest, OperandsOfPastingAndQuotingAreNotExpandedFirst) {
  EXPECT_EQ(Expanded("#define W 4\n#define JOIN(a, b) a ## b\n#define CAT(a, b) JOIN(a, "
                     "b)\n#define SAY(x) #x\n"
                     "JOIN(float, W) CAT(float, W) x JOIN(, y) JOIN(z, ) SAY(W + \"s\")"),
            R"(floatW float4 x y z "W + \"s\"")");
}

TEST(PreprocessorTest, AVariadicMacroTakesTheRest) {
  EXPECT_EQ(Expanded("#define F(a, ...) a(__VA_ARGS__)\n#define N() 0\nF(f, 1, 2) F(g) N()"),
            "f ( 1 , 2 ) g ( ) 0");
}

TEST(PreprocessorTest, ErrorsNameTheFileAndLineThatTheUserWrote) {
  EXPECT_EQ(Expanded("a \\\n b\n/*\n*/\n#error too  old"), "k.cl:5: #error too old");
  EXPECT_EQ(Expanded("\n#line 7 \"a.h\"\n\n#if 1 +\n#endif"), "a.h:8: cannot evaluate #if 1 +");
  EXPECT_EQ(Expanded("#ifndef N\n#error no\n#endif"),
            "k.cl:2: #error no; its #if tests what nothing defines: N");
  EXPECT_EQ(Expanded("#if 1"), "k.cl: an #if has no #endif");
  EXPECT_EQ(Expanded("#else"), "k.cl:1: #else has no #if");
  EXPECT_EQ(Expanded("#define F(a) a\nF(1, 2)"),
            "k.cl: the macro F takes 1 arguments, and is given 2");
}

TEST(PreprocessorTest, MacrosThatGrowWithoutEndAreRefused) {
  std::string code = "#define D(x) x ## x\n#define E(x) D(x)\n";
  for (int level = 0; level < 60; ++level) code += "E(";
  EXPECT_THAT(Expanded(absl::StrCat(code, "a", std::string(60, ')'))),
              testing::HasSubstr("than the limit"));
}

TEST(PreprocessorTest, ItTellsWhatTheSourceLeavesToItsUser) {
  const Definition given = {"B", "3"};
  ASSERT_OK_AND_ASSIGN(const PreprocessedSource source, Preprocess("k.cl", R"(#if !defined(A)
#define A (16)
#endif
#ifndef B
#define B 1
#endif
A
#if MODE == 2
#define T float
#endif
)",
                                                                   {&given, 1}));
  EXPECT_THAT(source.fallbacks, ElementsAre(FieldsAre("A", "(16)", false)));
  EXPECT_EQ(source.tokens[1].macro, "A");
  EXPECT_THAT(source.tests.back(), FieldsAre("MODE", false, 2, 3));
  EXPECT_THAT(source.skipped_for_lack_of, ElementsAre(Pair("T", ElementsAre("MODE"))));
}

TEST(ConstantExpressionTest, ItComputesAsCDoes) {
  EXPECT_EQ(Evaluate("1 + 2 * 3 << 1 | 010 & 0xf"), 14);
  EXPECT_EQ(Evaluate("-7 / 2 * 10 + -7 % 2"), -31);
  EXPECT_EQ(Evaluate("(-1 < 0u) * 2 + (-1 < 0L)"), 1);
  EXPECT_EQ(Evaluate("0 && 1 / 0 ? 1 / 0 : !0 + ~0 + 'a'"), 97);
  EXPECT_EQ(Evaluate("(-0x7fffffffffffffff - 1) % -1"), 0);
  for (const char* bad : {"1 / 0", "1.5", "(1", "1 2", "name"})
    EXPECT_EQ(Evaluate(bad), std::nullopt) << bad;
}

}  // namespace
}  // namespace hone
