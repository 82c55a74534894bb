// The problem files that `bench init` writes.

#include <vulkan/vulkan_core.h>

#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "hone/backends/vulkan/glsl.h"
#include "hone/problem/outline/outline_reader.h"
#include "hone/problem/outline/starter_file.h"
#include "hone/problem/problem_file.h"
#include "hone/tests/support/testing.h"
#include "spirv-tools/optimizer.hpp"

namespace hone {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

// The file without its marks, or the error. Every file must also read back as a problem.
std::string Starter(const std::string& file, const std::string& code,
                    const std::vector<Definition>& macros = {}, std::string_view entry = "") {
  const absl::StatusOr<KernelOutline> outline =
      OutlineKernel({file, Share(code)}, *ApiOfSource(file), entry, macros);
  if (!outline.ok()) return std::string(outline.status().message());
  const std::string text = StarterFile(*outline, {"name", {file}, {}, macros});
  EXPECT_OK(ReadProblem("p.toml", [&](const std::filesystem::path& path, size_t) {
    if (path == "p.toml") return absl::StatusOr<std::string>(text);
    return path == file ? absl::StatusOr<std::string>(code) : absl::NotFoundError("missing");
  })) << text;
  return absl::StrReplaceAll(text, {{"  # guess: nothing defines it", ""}, {"  # guess", ""}});
}

template <typename... Texts>
auto Has(const Texts&... texts) {
  return AllOf(HasSubstr(texts)...);
}

TEST(StarterTest, OpenMacrosAreToldFromOtherNames) {
  const std::string code = R"(#ifndef TILE
    #define TILE 16
    #endif
    #ifndef ELSEWHERE
    #define ELSEWHERE 4
    #endif
    #define SQUARE(X) ((X) * (X))
    typedef double real;
    enum { RED, GREEN };
    kernel void other(global int* a) { a[0] = ELSEWHERE; }
    __kernel __attribute__((reqd_work_group_size(BX, BY, 1)))
    void wanted(const unsigned int N, __global const real* restrict A, // COMMENT
                __global float4* const B, __local unsigned short spare[]) {
      const int LAST = N - 1;
      float U, V, *W;
    #if STAGED
      barrier(CLK_LOCAL_MEM_FENCE);
    #endif
    #ifdef DEBUG
    #endif
      B[get_global_id(0) + get_global_id(1)] = SQUARE(A[LAST]) * TILE * FLT_MAX * GREEN * U * V + *W;
    })";
  EXPECT_THAT(Starter("k.cl", code), HasSubstr("--entry: other, wanted"));
  EXPECT_THAT(Starter("k.cl", code, {}, "wanted"), Has(R"(argument = [
  { name = "N", type = "uint32", value = "n" },
  { name = "A", type = "float64", length = "n * n", access = "read" },
  { name = "B", type = "float32", length = "4 * n * n", access = "read_write" },
  { name = "spare", type = "uint16", length = "BX * BY", access = "local" },
])",
                                                       R"([parameters]
BX = [4, 8, 16, 32]
BY = [4, 8, 16, 32]
TILE = [8, 16, 32, 64]
STAGED = [0, 1]
# Undefined, and tested by #ifdef: DEBUG
)",
                                                       "TILE = 16\n", R"(local = ["BX", "BY"])"));
}

TEST(StarterTest, AMacroThatChoosesTheTypeIsListedAndNotTuned) {
  const std::string code = R"(#ifndef PRECISION
    #define PRECISION 32
    #endif
    #if PRECISION == 64
    typedef double real;
    #else
    typedef float real;
    #endif
    kernel void k(global real* y
    #ifdef FROM_IMAGE
      , read_only image2d_t image
    #endif
    ) {})";
  EXPECT_THAT(Starter("k.cl", code),
              AllOf(Has("\n# PRECISION = [32]\n", "float32"), Not(HasSubstr("\"image\""))));
  EXPECT_THAT(Starter("k.cl", code, {{"PRECISION", "64"}, {"FROM_IMAGE", "1"}}),
              Has("float64", "\"image\"", R"(options = "-DPRECISION=64 -DFROM_IMAGE=1")"));
}

TEST(StarterTest, MacrosThatNoNumberCanStandForAreNamedTogether) {
  EXPECT_THAT(
      Starter("k.cl",
              "kernel void k(global IN* x, global float* y) { ACC a = OP((CAST)x[0] * SIZE); }"),
      HasSubstr("k.cl: nothing defines IN, ACC, OP, CAST; give each with -D"));
  EXPECT_THAT(
      Starter(
          "k.cl",
          "#ifdef SMALL\n#define WIDTH 2\n#endif\nkernel void k(global int* y) { *y = WIDTH; }"),
      Has("skips the definition of WIDTH", "tests: SMALL"));
  EXPECT_THAT(Starter("k.cl", "kernel void k(global real* y) {}"),
              HasSubstr("nothing defines the type real"));
}

TEST(StarterTest, AGivenSizeBecomesTheDefaultOfItsParameter) {
  EXPECT_THAT(Starter("k.cl", "kernel void k(global int* y) { y[0] = BLOCK_SIZE + SEED; }",
                      {{"BLOCK_SIZE", "48"}, {"SEED", "7"}}),
              Has("BLOCK_SIZE = [32, 48, 64, 128, 256]\n", "BLOCK_SIZE = 48\n",
                  R"(options = "-DSEED=7")", R"(local = ["BLOCK_SIZE"])"));
}

TEST(StarterTest, AnIntegersValueFollowsItsNameAndItsUse) {
  EXPECT_THAT(
      Starter("k.cl",
              "kernel void k(int2 limits, int ld, int last, int x_offset, int radius, global int* "
              "y) { if (0 >= "
              "(last)) return; }"),
      Has(R"("limits", type = "int32[2]", value = ["n", "n"])",
          R"("ld", type = "int32", value = "n")", R"("last", type = "int32", value = "n")",
          R"("x_offset", type = "int32", value = 0)", R"("radius", type = "int32", value = 1)"));
}

TEST(StarterTest, StructsHaveOpenClsLayout) {
  EXPECT_THAT(
      Starter("k.cl", R"(typedef struct Body Body;
    typedef struct { char tag; float3 at; } Point;
    struct Body { short id, parts[2 + 1]; Point ends[2]; union { int i; double d; }; };
    struct __attribute__((packed)) Tight { uchar a; uint b; };
    kernel void k(global Body* bodies, constant struct Tight* tight, int2 offset) {})"),
      Has(R"(type = { id = "int16", parts = "int16[3]", "ends[0].tag" = "int8 @ 16", )"
          R"("ends[0].at" = "float32[3] @ 32", "ends[1].tag" = "int8 @ 48", )"
          R"("ends[1].at" = "float32[3] @ 64", d = "float64 @ 80" }, stride = 96)",
          R"(type = { a = "uint8", b = "uint32" })", R"(type = "int32[2]", value = [0, 0])"));
}

TEST(StarterTest, AnOpenClImagesFormatFollowsItsUse) {
  EXPECT_THAT(
      Starter("k.cl",
              R"(kernel void k(image2d_t in, sampler_t how, write_only image2d_array_t out) {
      write_imagef(out, (int4)(get_global_id(1)), convert_float4(read_imageui(in, how, (int2)0))); })"),
      Has(R"("in", format = "rgba32ui", size = ["n", "n"], access = "read")",
          R"("out", format = "rgba32f", size = ["n", "n"], layers = 1, access = "write")"));
}

constexpr std::string_view kShader = R"(#version 450
layout(local_size_x_id = 0) in;
layout(constant_id = 0) const uint THREADS = 48;
layout(constant_id = 1) const bool CAUSAL = true;
layout(constant_id = 2) const int UNROLL = 2;
layout(push_constant) uniform P { uint total; vec2 scale; uint x_offset; } p;
layout(binding = 0) readonly buffer AV4 { vec4 a4[]; };
layout(binding = 0) readonly buffer A { A_TYPE a[]; };
layout(set = 1, binding = 3) writeonly buffer D { float d[]; };
void main() {
  uint i = gl_GlobalInvocationID.x;
  if (i < p.total && CAUSAL) d[i] = a4[i].x * p.scale.y * UNROLL + THREADS;
})";

TEST(StarterTest, AShaderIsReadByReflection) {
  EXPECT_THAT(Starter("k.comp", std::string(kShader)), HasSubstr("nothing defines A_TYPE"));
  EXPECT_THAT(Starter("k.comp", std::string(kShader), {{"A_TYPE", "float"}}),
              Has(R"(argument = [
  { name = "total", type = "uint32", value = "n" },
  { name = "scale", type = "float32[2]", value = [0.5, 0.5] },
  { name = "x_offset", type = "uint32", value = 0 },
  { name = "A", type = "float32", length = "n", access = "read" },
  { name = "D", type = "float32", length = "n", access = "write", set = 1, binding = 3 },
])",
                  "THREADS = [32, 48, 64, 128, 256]\nUNROLL = [1, 2, 4, 8]\n",
                  "# CAUSAL = [true]\n", R"(local = ["THREADS"])"));
  EXPECT_THAT(Starter("k.comp", std::string(kShader), {{"A_TYPE", "float"}, {"CAUSAL", "false"}}),
              HasSubstr("defines = { CAUSAL = false }"));
}

TEST(StarterTest, SpirvNeedsNoNames) {
  const Definition macro = {"A_TYPE", "float"};
  ASSERT_OK_AND_ASSIGN(
      vulkan::Shader shader,
      vulkan::CompileGlsl({"k", Share(std::string(kShader))}, {&macro, 1}, VK_API_VERSION_1_3));
  spvtools::Optimizer strip(SPV_ENV_VULKAN_1_2);
  ASSERT_TRUE(strip.RegisterPass(spvtools::CreateStripDebugInfoPass())
                  .Run(shader.words.data(), shader.words.size(), &shader.words));
  EXPECT_THAT(
      Starter("k.spv", {reinterpret_cast<const char*>(shader.words.data()),
                        shader.words.size() * sizeof(uint32_t)}),
      Has("\"member0\"", "\"argument_2\"", "# CONSTANT_ID_2 = [2]\n", R"(local = ["GROUP"])"));
}

TEST(StarterTest, AFixedSizeIsOverriddenOnlyWhereThatCannotChangeTheResult) {
  const auto starter = [](std::string_view size, std::string_view index) {
    return Starter("k.comp",
                   absl::StrCat("#version 450\n#define SIZE 512\n", size,
                                "layout(binding = 0) buffer Y { uint y[]; };\nvoid main() { y[",
                                index, "] = 1; }"));
  };
  const std::string fixed = "layout(local_size_x = 96) in;";
  EXPECT_THAT(starter(fixed, "gl_GlobalInvocationID.x"),
              Has("GROUP = 96\n", R"(override = ["local"])"));
  EXPECT_THAT(starter(fixed, "gl_LocalInvocationID.x"),
              AllOf(Has("local = [96]", "[parameters]\n\n"), Not(HasSubstr("override ="))));
  EXPECT_THAT(starter("layout(local_size_x = SIZE) in;", "gl_LocalInvocationID.x"),
              Has("SIZE = 512\n", R"(override = ["SIZE"])"));
  EXPECT_THAT(starter("", "gl_GlobalInvocationID.y"),
              Has(R"(local = ["GROUP_X", "GROUP_Y"])", R"(override = ["local"])"));
}

TEST(StarterTest, HlslIsKnownUnderAnyEnding) {
  EXPECT_THAT(Starter("k.comp", R"(struct Item { float3 at; uint id; };
    StructuredBuffer<Item> IN : register(t0);
    RWStructuredBuffer<float> result : register(u0);
    cbuffer Settings : register(b0) { uint count; }
    [numthreads(64, 1, 1)] void run(uint3 id : SV_DispatchThreadID) { if (id.x < count) result[id.x] = IN[id.x].at.x; })"),
              Has(R"(entry = "run")", R"(options = "-x hlsl")", R"(value = { count = "n" })",
                  R"({ at = "float32[3]", id = "uint32" }, length = "n", access = "read" })",
                  "GROUP = 64\n"));
}

TEST(StarterTest, AMacroThatOnlyAnUnrollPragmaReadsIsAParameter) {
  EXPECT_THAT(Starter("k.cl", R"(kernel void k(global int* y) {
    #pragma unroll UNROLL
    for (int i = 0; i < 8; ++i) y[i] = i; })"),
              HasSubstr("UNROLL = [1, 2, 4, 8]\n"));
}

TEST(CudaStarterTest, KernelsAreFoundInLinkageBlocksAndNamespaces) {
  const std::string code = R"(#include <cuda_fp16.h>
    __global__ void declared(int);
    extern "C" { __global__ void plain(float* A) {} }
    namespace blas { namespace {
    struct Sum { __device__ float operator()(float A, const float& B) const { return A + B; } };
    __device__ float2 operator+(float2 A, float2 B) noexcept { return A; }
    __device__ auto twice(float* X) -> float { return 2 * *X; }
    __global__ void scale(const half* __restrict__ IN, float* local, size_t count) { twice(local); }
    } }
    namespace other { __global__ void scale() {} })";
  EXPECT_THAT(Starter("k.cu", code), HasSubstr("--entry: plain, blas::scale, other::scale"));
  EXPECT_THAT(Starter("k.cu", code, {}, "scale"), HasSubstr("--entry: blas::scale, other::scale"));
  EXPECT_THAT(Starter("k.cu", code, {}, "blas::scale"),
              Has(R"(argument = [
  { name = "IN", type = "float16", length = "n", access = "read" },
  { name = "local", type = "float32", length = "n", access = "read_write" },
  { name = "count", type = "uint64", value = "n" },
])",
                  "[parameters]\nGROUP = [32, 64, 128, 256]\n\n", R"(entry = "blas::scale")"));
  EXPECT_THAT(Starter("k.cu", "void host() {}"), HasSubstr("found no `__global__ void NAME"));
}

TEST(CudaStarterTest, ATemplatesNumbersAreParametersAndItsTypesAreTheUsers) {
  const std::string code = R"(
    template <int BLOCK, typename T, unsigned ITEMS = 2, bool kFast = true, class Sum = T>
    __global__ void __launch_bounds__(BLOCK) k(const T* x, Sum* y) { Reduce<T, BLOCK, ITEMS>(x); })";
  EXPECT_THAT(Starter("k.cu", code), Has("choose T;", "--entry 'k<BLOCK, float, 2, true, T>'"));
  EXPECT_THAT(Starter("k.cu", code, {}, "k<BLOCK, double2>"),
              Has(R"("x", type = "float64", length = "2 * n")", R"("y", type = "float64")",
                  "BLOCK = [32, 64, 128, 256]\nITEMS = [1, 2, 4, 8]\nkFast = [false, true]\n",
                  "ITEMS = 2\nkFast = true\n", R"(local = ["BLOCK"])",
                  R"(entry = "k<BLOCK, double2, ITEMS, kFast, double2>")"));
  EXPECT_THAT(Starter("k.cu", code, {}, "k<96, Pair<int, Pair<int, int>>>"),
              Has("BLOCK = 96\n", R"("x", type = "bytes")", "k<BLOCK, Pair<int, Pair<int, int>>,"));
  EXPECT_THAT(Starter("k.cu", code, {}, "k<1, int, 1, true, int, 1>"), HasSubstr("takes 5"));
  EXPECT_THAT(Starter("k.cu", code, {}, "k<1, int"), HasSubstr("needs a > at its end"));
}

TEST(CudaStarterTest, TemplateArgumentsThatGrowWithoutEndAreRefused) {
  std::string list = "class T0 = int";
  for (int level = 1; level <= 40; ++level)
    absl::StrAppend(&list, ", class T", level, " = P<T", level - 1, ", T", level - 1, "> ");
  EXPECT_THAT(Starter("k.cu", absl::StrCat("template <", list, "> __global__ void k() {}")),
              HasSubstr("longer than the limit"));
}

TEST(CudaStarterTest, TheWorkgroupFollowsTheIndicesAndTheLaunchBounds) {
  const auto starter = [](std::string_view bounds, std::string_view index) {
    return Starter("k.cu", absl::StrCat("constexpr int kThreads = 2 * 48;\n__global__ void ",
                                        bounds, " k(int* y) { y[", index, "] = 1; }"));
  };
  EXPECT_THAT(starter("", "threadIdx.x + blockIdx.y"),
              Has("GROUP_X = [32, 64, 128, 256]\n", R"(local = ["GROUP_X", 1])",
                  R"x(groups = ["ceil_div(n, GROUP_X)", "n"])x"));
  EXPECT_THAT(starter("__launch_bounds__(kThreads, 2)", "threadIdx.x"),
              Has(R"(constraints = ["GROUP <= 96"])", "GROUP = 96\n"));
  EXPECT_THAT(starter("__launch_bounds__(BX * BY)", "threadIdx.y"),
              Has(R"(local = ["BX", "BY"])", "BX * BY <= max_group_size"));
  EXPECT_THAT(starter("__launch_bounds__(128)", "threadIdx.z"),
              Has(R"(local = ["GROUP_X", 1, "GROUP_Z"])", "GROUP_X * GROUP_Z <= 128"));
}

TEST(CudaStarterTest, StructsHaveCudasLayout) {
  EXPECT_THAT(
      Starter("k.cu", R"(namespace sim {
    enum class Kind : std::uint8_t { kA, kB };
    using Place = float3;
    struct Base { Kind kind; };
    class __align__(32) Body : public Base {
     public:
      static constexpr int kParts = 3;
      struct Inner { int unused; };
      __device__ Body() : at{}, id{1} {}
      __device__ float Mass() const;
      Place at;
      __nv_bfloat162 parts[kParts];
      double4 wide;
      unsigned long long id = 0;
    };
    }
    struct Step { char on; float2 by; };
    __global__ void k(const sim::Body* bodies, Step step, dim3, uchar3* pixels) {})"),
      Has(R"(type = { kind = "uint8", at = "float32[3] @ 4", parts = "bfloat16[6]", )"
          R"(wide = "float64[4] @ 32", id = "uint64" }, stride = 96, length = "n", access = "read")",
          R"(type = { on = "int8", by = "float32[2] @ 8" }, value = { on = 1, by = [0.5, 0.5] })",
          R"("argument", type = "uint32[3]")", R"("pixels", type = "uint8", length = "3 * n")"));
}

TEST(CudaStarterTest, VariablesThatTheKernelReadsAreSymbols) {
  EXPECT_THAT(Starter("k.cu", R"(struct Light { float3 at; int count; };
    __constant__ float weights[3 * 11][2], unused[4];
    __constant__ int table[2] = {1, 2};
    __constant__ Light light;
    __device__ float gain;
    __device__ unsigned finished, total[2];
    __device__ float Weigh(int i) { return weights[i][table[0]] * gain; }
    __global__ void k(float* y) { *y = Weigh(light.count); atomicInc(&finished, 9); total[1]++; })"),
              HasSubstr(R"(access = "read_write" },
  { name = "weights", type = "float32", length = 66, access = "read", binding = "symbol" },
  { name = "light", type = { at = "float32[3]", count = "int32" }, length = 1, value = { at = [0.5, 0.5, 0.5], count = "n" }, access = "read", binding = "symbol" },
  { name = "gain", type = "float32", value = 0.5, binding = "symbol" },
])"));
}

TEST(CudaStarterTest, AConstantThatOnlySomeConfigurationsReadIsASymbol) {
  EXPECT_THAT(Starter("k.cu", R"(__constant__ float taps[3], others[5];
    __device__ float Other() { return others[0]; }
    __global__ void k(float* y) {
    #if USE_TAPS
      *y = taps[0];
    #endif
    })"),
              AllOf(Has("USE_TAPS = [0, 1]", R"("taps", type = "float32", length = 3)"),
                    Not(HasSubstr("others"))));
}

TEST(CudaStarterTest, AnExternSharedArrayIsLocalMemory) {
  const std::string code = R"(extern __shared__ __align__(16) char pool[];
    template <class T> struct Shared { __device__ T* get() { extern __shared__ int raw[]; } };
    __global__ void own(int* y) { extern __shared__ double tile[]; }
    __global__ void pooled(int* y) { pool[0] = 1; }
    __global__ void wrapped(int* y) { Shared<int>().get(); }
    __global__ void none(int* y) { __shared__ int fixed[4]; })";
  EXPECT_THAT(Starter("k.cu", code, {}, "own"),
              HasSubstr(R"("tile", type = "float64", length = "GROUP", access = "local")"));
  EXPECT_THAT(Starter("k.cu", code, {}, "pooled"),
              HasSubstr(R"("pool", type = "bytes", length = "4 * GROUP", access = "local")"));
  EXPECT_THAT(Starter("k.cu", code, {}, "wrapped"), HasSubstr(R"("raw", type = "int32")"));
  EXPECT_THAT(Starter("k.cu", code, {}, "none"), Has("\"y\"", "\"read_write\" },\n]"));
}

TEST(CudaStarterTest, TexturesAndSurfacesTakeTheirFormatsFromTheirCalls) {
  EXPECT_THAT(
      Starter("k.cu", R"(__global__ void k(cudaTextureObject_t in, cudaTextureObject_t stack,
                                           cudaSurfaceObject_t out) {
      uchar4 texel = tex2DLayered<uchar4>(stack, threadIdx.x, threadIdx.y, 0);
      surf2Dwrite(tex1D<float>(in, 0), out, threadIdx.x * sizeof(float2), threadIdx.y); })"),
      Has(R"("in", format = "r32f", size = ["n"], access = "read", sampler = { normalized = false })",
          R"("stack", format = "rgba8ui", size = ["n", "n"], layers = 1, access = "read")",
          R"("out", format = "rg32f", size = ["n", "n"], access = "read_write" })"));
}

TEST(CudaStarterTest, WhatNoProblemFileCanPassIsRefused) {
  const std::pair<const char*, const char*> cases[] = {
      {"struct View { float* data; }; __global__ void k(View v) {}", "v holds addresses"},
      {"__global__ void k(float** rows) {}", "rows holds addresses"},
      {"__device__ float* p; __global__ void k() { float x = *p; }", "reads the variable p"},
      {"namespace a { __constant__ int c; } __global__ void k() { f(a::c); }", "in a namespace"},
      {"__global__ void k(Vec<float, 4> v) {}", "the layout of Vec<float, 4> is not known"},
      {"struct B { int on : 1; }; __global__ void k(B b) {}", "on is a bit-field"},
      {"__global__ void k(const __grid_constant__ CUtensorMap a) {}", "with tensor_maps"},
      {"template <class... Ts> __global__ void k(Ts... each) {}", "a pack of template"},
      {"template <Order kOrder> __global__ void k() {}", "choose kOrder; give its arguments"},
      {"\177ELF", "give the .cu file"},
  };
  for (const auto& [code, message] : cases) EXPECT_THAT(Starter("k.cu", code), HasSubstr(message));
  EXPECT_THAT(Starter("k.ptx", ".version 8.0\n"), HasSubstr("give the .cu file"));
}

TEST(StarterTest, TypesThatGrowWithoutEndAreRefused) {
  std::string code = "typedef struct { int a; char b; } T0;";
  for (int level = 1; level <= 40; ++level) {
    absl::StrAppend(&code, "typedef struct { T", level - 1, " a, b; } T", level, ";");
  }
  EXPECT_THAT(Starter("k.cl", code + "kernel void k(T40 t) {}"), HasSubstr("past the limit"));
}

}  // namespace
}  // namespace hone
