#include <cmath>
#include <cstdint>
#include <limits>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "hone/problem/inputs.h"
#include "hone/problem/plan.h"
#include "hone/problem/problem_keys.h"
#include "hone/tests/support/data_files.h"
#include "hone/tests/support/testing.h"

namespace hone {
namespace {

using testing::Each;
using testing::ElementsAre;

// A problem with these arguments, and then an output.
absl::StatusOr<Problem> Read(std::string_view arguments, std::string_view launch = "") {
  return ProblemAmong(
      absl::StrCat("shape.n = 4\nparameters = { REAL = ['float', 'half'], FAST = ['', '-O'] }\n",
                   "argument = [", arguments,
                   ", { name = 'y', type = 'int', access = 'write', length = 1 }]\n",
                   "[[launch]]\nsource = 'k.cl'\nentry = 'k'\nlocal = 1\ngroups = 1\n", launch),
      {{"k.cl", "code"}});
}

absl::StatusOr<Plan> PlanOf(const absl::StatusOr<Problem>& problem, const char* fast = "") {
  HONE_RETURN_IF_ERROR(problem.status());
  return Lower(*problem, Api::kOpenCl, Constants(problem->shape, {}),
               {{"REAL", "float"}, {"FAST", fast}});
}

absl::StatusOr<uint64_t> Bits(std::string_view type, std::string_view value) {
  HONE_ASSIGN_OR_RETURN(
      const Plan plan,
      PlanOf(Read(absl::StrCat("{ name = 'a', type = '", type, "', value = ", value, " }"))));
  return plan.arguments[0];
}

template <typename T>
std::vector<T> Filled(const absl::StatusOr<Problem>& problem, std::string_view name) {
  EXPECT_OK(problem);
  const Argument& input = *problem.value().FindArgument(name);
  std::vector<T> elements(BufferBytes(input, problem->shape).value() / sizeof(T));
  EXPECT_OK(FillInput(input, problem->shape, std::as_writable_bytes(std::span(elements))));
  return elements;
}

TEST(ValueTest, EveryValueOfATypeCanBeWritten) {
  for (const char* text :
       {"'2**64 - 1'", "'18446744073709551615'", "'0xFFFF_FFFF_FFFF_FFFF'", "'(1 << 64) - 1'"}) {
    EXPECT_EQ(Bits("uint64", text).value_or(0), ~uint64_t{0}) << text;
  }
  EXPECT_EQ(Bits("uint64", "'1 << 63'").value_or(0), uint64_t{1} << 63);
  EXPECT_EQ(Bits("int64", "'-9223372036854775808'").value_or(0), uint64_t{1} << 63);
  EXPECT_EQ(Bits("float32", "-inf").value_or(0), 0xFF800000);
  EXPECT_EQ(Bits("float16", "'inf if n > 2 else 0'").value_or(0), 0x7C00);
  EXPECT_EQ(Bits("float8_e4m3", "nan").value_or(0), 0x7F);
  EXPECT_EQ(Bits("bfloat16", "-1.5").value_or(0), 0xBFC0);
  EXPECT_EQ(Bits("bool", "true").value_or(0), 1);
  EXPECT_THAT(Bits("uint64", "'2**64'"), FailsWith("does not fit"));
  EXPECT_THAT(Bits("int64", "'2**63'"), FailsWith("does not fit"));
  EXPECT_THAT(Bits("float8_e4m3", "inf"), FailsWith("does not fit"));
  EXPECT_THAT(Bits("float8_e4m3", "480"), FailsWith("does not fit"));
  EXPECT_THAT(Bits("bool", "2"), FailsWith("does not fit"));
  EXPECT_THAT(Filled<float>(Read("{ name = 'x', type = 'float', access = 'read', length = 2, "
                                 "value = '-inf if i else 1' }"),
                            "x"),
              ElementsAre(1, -std::numeric_limits<float>::infinity()));
}

template <typename Small>
void ExpectEveryCodeComesBack() {
  for (int code = 0; code < 1 << (8 * sizeof(Small)); ++code) {
    Small number{};
    number.bits = code;
    if (!std::isnan(number)) {
      ASSERT_EQ(Small(static_cast<double>(number)).bits, code);
    }
  }
}

TEST(ValueTest, SmallFloatsHaveTheirFormatsNumbersAndRoundToEven) {
  ExpectEveryCodeComesBack<Bfloat16>();
  ExpectEveryCodeComesBack<Float8E4M3>();
  ExpectEveryCodeComesBack<Float8E5M2>();
  EXPECT_EQ(Float8E4M3(448).bits, 0x7E);
  EXPECT_EQ(Float8E4M3(0x1p-9).bits, 1);
  EXPECT_EQ(Float8E5M2(57344).bits, 0x7B);
  EXPECT_EQ(Float8E5M2(1.125), 1);
  EXPECT_EQ(Float8E5M2(1.375), 1.5);
  EXPECT_EQ(Float8E5M2(1.9), 2);
}

TEST(ValueTest, ARandomRangeMayReadTheShape) {
  const std::vector<int> indices = Filled<int>(
      Read("{ name = 'x', type = 'int', access = 'read', length = 99, random = [1, 'n'] }"), "x");
  EXPECT_THAT(std::set(indices.begin(), indices.end()), ElementsAre(1, 2, 3));
  EXPECT_THAT(
      Filled<uint8_t>(Read("{ name = 'x', type = 'bool', access = 'read', length = 99 }"), "x"),
      Each(testing::Le(1)));
}

TEST(ArgumentsTest, AStructByValueIsAScalarForEachNumber) {
  ASSERT_OK_AND_ASSIGN(const Plan plan,
                       PlanOf(Read("{ name = 's', type = { at = 'int2', in = { k = 'ushort' } }, "
                                   "value = { at = ['n', 7], in = { k = 9 } } }",
                                   "arguments = ['y', 's']")));
  std::vector<std::string> names;
  for (const DeclaredArgument& each : plan.launches[0].declared) names.push_back(each.name);
  EXPECT_THAT(names, ElementsAre("y", "s.at[0]", "s.at[1]", "s.in.k"));
  EXPECT_THAT(plan.arguments, ElementsAre(4, 7, 9, 4));
}

TEST(ArgumentsTest, RecordsAreLaidOutAsTheirLanguageDoesAndFilledByField) {
  const absl::StatusOr<Problem> problem = Read(
      "{ name = 'r', access = 'read', length = 2, value = { b = ['i', 5, 6] }, random = [7, 8], "
      "type = { a = 'char', b = 'ivec3', c = 'int', d = 'float3', e = 'half[3]', f = 'int @ 60' } "
      "}");
  EXPECT_THAT(Filled<int>(problem, "r.b"), ElementsAre(0, 5, 6, 1, 5, 6));
  EXPECT_THAT(Filled<int>(problem, "r.c"), ElementsAre(7, 7));
  EXPECT_EQ(TypeText(problem->arguments[0].record),
            R"({ a = "int8", b = "int32[3] @ 16", c = "int32", d = "float32[3]", )"
            R"(e = "float16[3] @ 48", f = "int32 @ 60" })");
  EXPECT_EQ(problem->arguments[0].record.size, 64);
}

TEST(ArgumentsTest, TypesAndOptionsFollowParameters) {
  const absl::StatusOr<Problem> problem =
      Read("{ name = 'x', type = 'REAL', access = 'read', length = 'n' }",
           "options = ['{FAST}', '-DN={n}']");
  ASSERT_OK_AND_ASSIGN(const Plan plan, PlanOf(problem));
  EXPECT_EQ(problem->arguments[0].type, ElementType::kFloat16);
  EXPECT_EQ(plan.launches[0].declared[0].type, ElementType::kFloat32);
  EXPECT_EQ(plan.arguments[0], 16);
  EXPECT_THAT(plan.launches[0].source.options, ElementsAre("-DN=4"));
  EXPECT_THAT(PlanOf(problem, "-O").value().launches[0].source.options, ElementsAre("-O", "-DN=4"));
}

TEST(ArgumentsTest, WhatChangesTheRunOrTheComparisonChangesAKey) {
  const auto keys = [](std::string_view more) {
    const Problem problem =
        Read(absl::StrCat("{ name = 'x', access = 'read_write', ", more, " }")).value();
    return ProgramKey(problem, Api::kOpenCl).fingerprint() +
           ReferenceFingerprint(problem, Api::kOpenCl);
  };
  const std::string plain = "type = 'uint8', length = 4";
  const std::vector<std::string> variants = {plain,
                                             plain + ", binding = 1",
                                             plain + ", set = 1",
                                             plain + ", binding = 'address'",
                                             plain + ", count = 2",
                                             plain + ", order = 'any'",
                                             plain + ", random = [0, 'n']",
                                             "format = 'r8', size = 4",
                                             "format = 'r8ui', size = 4",
                                             "format = 'r8', size = 4, sampler.filter = 'linear'",
                                             "type = { a = 'uint8' }, length = 4",
                                             "type = { a = 'uint8' }, length = 4, stride = 2"};
  std::set<std::string> distinct;
  for (const std::string& variant : variants) distinct.insert(keys(variant));
  EXPECT_EQ(distinct.size(), variants.size());
  EXPECT_EQ(keys(plain + ", reinterpret = true"), keys(plain));
}

TEST(ArgumentsTest, MistakesNameTheirCure) {
  for (const auto& [argument, error] : std::vector<std::pair<std::string, std::string>>{
           {"type = 'flaot32', value = 1", "did you mean float32"},
           {"type = 'float4', value = [1, 2]", "needs 1 or 4 values, but has 2"},
           {"type = { a = 'int', b = 'int' }, value = { a = 1 }", "x.b needs a value"},
           {"type = { mass = 'int' }, access = 'read', value = { mas = 1 }", "did you mean mass"},
           {"type = { a = 'int' }, value = 1, binding = 2", "unknown key binding"},
           {"type = { a = 'int', b = 'int @ 2' }, access = 'read'", "overlaps"},
           {"type = { a = 'long' }, access = 'read', stride = 4", "must hold its 8 bytes"},
           {"type = 'int', value = 1, binding = 'address'", "only a buffer has an address"},
           {"type = 'int', access = 'write', length = 'len(REAL)'", "timed = false"},
           {"type = 'int', access = 'write', length = 4, order = 'y'",
            "an output that has that order"},
           {"type = 'int', access = 'write', length = 4, count = 'z'", "unknown name z"},
           {"format = 'rgb8', size = 4, access = 'read'", "did you mean"},
           {"format = 'r8', size = 4, access = 'scratch'", "an image needs the access"},
           {"format = 'r8', size = [1, 2, 3], layers = 2, access = 'read'", "at most two"},
           {"format = 'r8ui', size = 4, access = 'read', sampler.filter = 'linear'", "be filtered"},
           {"sampler = { address = 'repeat', normalized = false }", "needs normalized"}}) {
    EXPECT_THAT(Read(absl::StrCat("{ name = 'x', ", argument, " }")), FailsWith(error)) << argument;
  }
  EXPECT_THAT(Read("{ name = 'x', type = 'int', value = 1 }", "timed = false"),
              FailsWith("must follow all the timed ones"));
}

}  // namespace
}  // namespace hone
