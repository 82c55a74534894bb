#include "hone/backends/vulkan/shader_compiler.h"

#include <vulkan/vulkan_core.h>

#include <algorithm>
#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <thread>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "hone/backends/kernel_source.h"
#include "hone/backends/vulkan/specialization.h"
#include "hone/backends/vulkan/spirv_module.h"
#include "hone/backends/vulkan/type_layout.h"
#include "hone/tests/support/testing.h"
#include "spirv-tools/libspirv.h"
#include "spirv-tools/libspirv.hpp"

namespace hone::vulkan {
namespace {

// Around declarations that give `tile` its size.
std::string Glsl(const std::string& declarations) {
  return absl::StrCat("#version 450\nlayout(local_size_x_id = 9) in;\n", declarations,
                      "\nvoid main() { tile[gl_LocalInvocationID.x] = tile[0]; }\n");
}

std::string Spirv() {
  SpirvWords words;
  EXPECT_TRUE(spvtools::SpirvTools(SPV_ENV_VULKAN_1_0)
                  .Assemble(R"(
    OpCapability Shader
    OpMemoryModel Logical GLSL450
    OpEntryPoint GLCompute %idle "idle"
    OpEntryPoint GLCompute %busy "busy"
    OpName %length "LENGTH"
    OpDecorate %length SpecId 3
    OpDecorate %width SpecId 0
    OpDecorate %size BuiltIn WorkgroupSize
    %void = OpTypeVoid
    %function = OpTypeFunction %void
    %uint = OpTypeInt 32 0
    %uvec3 = OpTypeVector %uint 3
    %one = OpConstant %uint 1
    %width = OpSpecConstant %uint 1
    %length = OpSpecConstant %uint 1
    %size = OpSpecConstantComposite %uvec3 %width %one %one
    %array = OpTypeArray %uint %length
    %pointer = OpTypePointer Workgroup %array
    %tile = OpVariable %pointer Workgroup
    %idle = OpFunction %void None %function
    %1 = OpLabel
    OpReturn
    OpFunctionEnd
    %busy = OpFunction %void None %function
    %2 = OpLabel
    %3 = OpLoad %array %tile
    OpReturn
    OpFunctionEnd)",
                            &words));
  return {reinterpret_cast<const char*>(words.data()), std::span(words).size_bytes()};
}

class ShaderCompilerTest : public testing::Test {
 protected:
  absl::StatusOr<SpecializedShader> Compile(const std::string& code,
                                            std::vector<Definition> definitions,
                                            const std::string& entry = "busy") {
    return compiler_.Compile({.name = "test.comp",
                              .code = std::make_shared<const std::string>(code),
                              .entry = entry,
                              .definitions = std::move(definitions),
                              .local = {64, 1, 1}});
  }

  // -1, after a failure, if it does not compile.
  int SharedBytes(const std::string& code, std::vector<Definition> definitions,
                  const std::string& entry = "busy") {
    const auto shader = Compile(code, std::move(definitions), entry);
    EXPECT_OK(shader);
    return shader.ok() ? static_cast<int>(shader->interface.shared_bytes) : -1;
  }

  ShaderCompiler compiler_{VK_API_VERSION_1_3};
};

TEST_F(ShaderCompilerTest, TheFrontEndRunsOncePerSetOfMentionedMacrosAcrossThreads) {
  const std::string code = Glsl(R"(
    layout(constant_id = 0) const uint ROWS = 1;  // UNUSED is only in this comment.
    shared TYPE tile[ROWS * gl_WorkGroupSize.x + (ROWS > 8 ? 1 : 0)];)");
  {
    std::vector<std::jthread> threads;
    for (int rows = 1; rows <= 15; ++rows) {
      threads.emplace_back([&, rows] {
        const bool wide = rows % 2 == 0;
        const std::string text = absl::StrCat(rows);
        EXPECT_EQ(SharedBytes(
                      code, {{"ROWS", text}, {"UNUSED", text}, {"TYPE", wide ? "vec3" : "float"}}),
                  ((rows * 64) + (rows > 8 ? 1 : 0)) * (wide ? 16 : 4));
      });
    }
  }
  EXPECT_EQ(compiler_.front_end_runs(), 2);
}

TEST_F(ShaderCompilerTest, ConstantsMayBeDeclaredByAMacroOrUnderACondition) {
  const std::string code = Glsl(R"(
    #define TUNABLE(id, name) layout(constant_id = id) const int name = 1
    TUNABLE(0, ROWS);
    #if AS_CONSTANT
    layout (constant_id = (1)) const highp int
        COLUMNS = 1;
    #endif
    shared float tile[ROWS * COLUMNS];)");
  const auto bytes = [&](const char* as_constant, const char* rows, const char* columns) {
    return SharedBytes(code, {{"AS_CONSTANT", as_constant}, {"ROWS", rows}, {"COLUMNS", columns}});
  };
  EXPECT_EQ(bytes("1", "2", "3"), 24);
  EXPECT_EQ(bytes("1", "4", "5"), 80);
  EXPECT_EQ(compiler_.front_end_runs(), 1);
  EXPECT_EQ(bytes("0", "2", "7"), 56);
}

TEST_F(ShaderCompilerTest, AConstantInAnActiveIfDirectiveIsAnError) {
  const std::string code = Glsl(R"(
    layout(constant_id = 0) const int ROWS = 1;
    #if LOOK && !defined(ROWS)
    #if ROWS > 2
    #endif
    #endif
    shared float tile[ROWS];)");
  EXPECT_EQ(SharedBytes(code, {{"ROWS", "4"}, {"LOOK", "0"}}), 16);
  EXPECT_THAT(Compile(code, {{"ROWS", "4"}, {"LOOK", "1"}}), FailsWith("#if cannot see"));
}

TEST_F(ShaderCompilerTest, AValueMustFitItsConstant) {
  const std::string code =
      Glsl("layout(constant_id = 0) const uint ROWS = 1; shared float tile[ROWS];");
  for (const char* value : {"16", "16u", "0x10", "16.0"}) {
    EXPECT_EQ(SharedBytes(code, {{"ROWS", value}}), 64) << value;
  }
  for (const char* value : {"-1", "0.5", "float4", "4294967296", ""}) {
    EXPECT_THAT(Compile(code, {{"ROWS", value}}), FailsWith("does not fit")) << value;
  }
  EXPECT_THAT(Compile(code, {{"ROWS", "0"}}), FailsWith("below 1"));
}

TEST_F(ShaderCompilerTest, AConstantThatOnlyDeadCodeReadsChangesNothing) {
  const std::string code = R"(#version 450
    layout(constant_id = 0) const int STAGED = 1;
    layout(constant_id = 1) const uint STEP = 1;
    shared uint tile[4];
    void main() { if (STAGED == 1) tile[0] = STEP; })";
  const auto fingerprint = [&](const char* staged, const char* step) {
    return FingerprintOf(Compile(code, {{"STAGED", staged}, {"STEP", step}}).value().words);
  };
  EXPECT_EQ(fingerprint("0", "5"), fingerprint("0", "6"));
  EXPECT_NE(fingerprint("1", "5"), fingerprint("1", "6"));
}

TEST_F(ShaderCompilerTest, SharedVariablesArePaddedAsInAStorageBuffer) {
  EXPECT_EQ(
      SharedBytes(Glsl("struct S { float a; vec3 b; bool c; mat2 d; }; shared S tile[2];"), {}),
      96);
}

TEST_F(ShaderCompilerTest, ATypeThatDoublesAtEachLevelIsRefused) {
  std::string text = "%0 = OpTypeInt 32 0\n";
  for (int level = 0; level < 40; ++level) {
    absl::StrAppend(&text, "%", level + 1, " = OpTypeStruct %", level, " %", level, "\n");
  }
  SpirvWords words;
  ASSERT_TRUE(spvtools::SpirvTools(SPV_ENV_VULKAN_1_0).Assemble(text, &words));
  ASSERT_OK_AND_ASSIGN(const SpirvModule spirv, SpirvModule::Parse(words));
  EXPECT_EQ(ExtentOf(spirv, spirv.declarations()[3].result).value_or(Extent()).size, 32);
  EXPECT_THAT(ExtentOf(spirv, spirv.declarations().back().result), FailsWith("past the limit"));
}

TEST_F(ShaderCompilerTest, ResourcesThatCannotBeBoundAreNamed) {
  const auto compile = [this](const std::string& text) {
    return Compile("#version 450\n" + text, {});
  };
  EXPECT_THAT(compile("layout(set = 1, binding = 4) buffer B { int b; } a[2];"
                      "void main() { a[1].b = 1; }"),
              FailsWith("binding 4 of set 1: must be one buffer"));
  EXPECT_THAT(
      compile("layout(binding = 0, r32f) uniform imageCube p; void main() { imageSize(p); }"),
      FailsWith("cubes"));
}

TEST_F(ShaderCompilerTest, BlocksHaveTheCompilersLayout) {
  ASSERT_OK_AND_ASSIGN(const SpecializedShader shader, Compile(R"(#version 450
    struct Light { vec3 colour; uint kind; };
    layout(binding = 0) uniform Scene { float weights[2]; mat3 turn; mat4 view; Light lights[2]; };
    layout(binding = 1) writeonly buffer Out { vec3 points[]; };
    layout(binding = 2) readonly buffer Spare { uint count; Light rest[]; } spare;
    void main() { points[0].x = weights[0]; })",
                                                               {}));
  const std::vector<Binding>& used = shader.interface.bindings;
  ASSERT_EQ(used.size(), 2);
  EXPECT_EQ(TypeText(used[0].types[0].record),
            R"({ "weights[0]" = "float32", "weights[1]" = "float32 @ 16", )"
            R"("turn[0]" = "float32[3] @ 32", "turn[1]" = "float32[3] @ 48", )"
            R"("turn[2]" = "float32[3] @ 64", view = "float32[16] @ 80", )"
            R"("lights[0].colour" = "float32[3]", "lights[0].kind" = "uint32", )"
            R"("lights[1].colour" = "float32[3]", "lights[1].kind" = "uint32" })");
  EXPECT_EQ(used[1].types[0].record, (RecordType{{{"", ElementType::kFloat32, 3}}, 16}));
  EXPECT_TRUE(used[1].may_write && !used[1].may_read);
  ASSERT_EQ(shader.interface.unused_bindings.size(), 1);
  const Binding& spare = shader.interface.unused_bindings[0];
  EXPECT_EQ(spare.name, "spare");
  EXPECT_EQ(spare.types[0].form, BufferType::Form::kHeaderAndArray);
}

TEST_F(ShaderCompilerTest, SpirvIsSpecializedByNameOrIdForTheChosenEntryPoint) {
  EXPECT_EQ(SharedBytes(Spirv(), {{"LENGTH", "10"}}), 40);
  EXPECT_EQ(SharedBytes(Spirv(), {{"CONSTANT_ID_3", "5"}}), 20);
  EXPECT_EQ(SharedBytes(Spirv(), {{"LENGTH", "10"}}, "idle"), 0);
  EXPECT_THAT(Compile(Spirv(), {}, "bsy"), FailsWith("busy"));

  std::string swapped = Spirv();
  for (size_t i = 0; i < swapped.size(); i += 4)
    std::ranges::reverse(std::span(swapped).subspan(i, 4));
  EXPECT_EQ(SharedBytes(swapped, {{"LENGTH", "10"}}), 40);
}

TEST_F(ShaderCompilerTest, ADefinitionThatSpirvLacksIsAnErrorUnlessItSetsTheGeometry) {
  EXPECT_THAT(Compile(Spirv(), {{"LENGHT", "1"}}), FailsWith("LENGTH"));
  EXPECT_OK(Compile(Spirv(), {{"GROUP", "64"}}));
  EXPECT_OK(Compile(Spirv(), {{.name = "BLOCKS", .value = "7", .used_elsewhere = true}}));
}

TEST_F(ShaderCompilerTest, DamagedSpirvIsRefused) {
  const std::string whole = Spirv();
  for (size_t size = 4; size < whole.size(); size += 7) {
    EXPECT_THAT(Compile(whole.substr(0, size), {}), FailsWith("SPIR-V")) << size;
  }
}

}  // namespace
}  // namespace hone::vulkan
