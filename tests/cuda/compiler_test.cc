#include "hone/backends/cuda/compiler.h"

#include <cstdlib>
#include <filesystem>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "hone/backends/cuda/nvrtc_library.h"
#include "hone/backends/cuda/signature.h"
#include "hone/backends/cuda/tensor_map.h"
#include "hone/kernels/builtin.h"
#include "hone/problem/plan.h"
#include "hone/tests/cuda/examples.h"
#include "hone/tests/support/testing.h"
#include "hone/tuner/executable.h"
#include "hone/tuner/verify/stagger.h"
#include "hone/util/files.h"
#include "hone/util/status_macros.h"

namespace hone {
namespace {

using enum ElementType;
using Kind = DeclaredArgument::Kind;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

// The real NVRTC, for an H100 that is not there.
class CudaCompilerTest : public testing::Test {
 protected:
  void SetUp() override {
    ASSERT_OK_AND_ASSIGN(const cuda::Nvrtc* nvrtc, cuda::Nvrtc::Find(13));
    device_.compiler_path = nvrtc->path;
  }

  static KernelSource Source(std::string code, std::string entry,
                             std::vector<DeclaredArgument> arguments = {}) {
    return {.name = "k.cu",
            .code = Share(std::move(code)),
            .entry = std::move(entry),
            .arguments = std::move(arguments)};
  }

  absl::StatusOr<cuda::Signature> SignatureOf(const KernelSource& source) {
    HONE_ASSIGN_OR_RETURN(const cuda::CompiledKernel compiled, cuda::Compile(device_, source));
    HONE_ASSIGN_OR_RETURN(const cuda::CompiledKernel kernel,
                          cuda::CompiledKernel::Decode(source, compiled.Encode(source)));
    EXPECT_TRUE(IsBinary(kernel.image));
    return cuda::Signature::Create(source.arguments, kernel.types.value(),
                                   /*types_are_known=*/true);
  }

  // Returns the first configuration's plan.
  Plan ExpectCompiles(const Problem& problem, const Bindings& changes = {}) {
    SCOPED_TRACE(problem.name);
    const Bindings constants = Constants(problem.shape, FactsOf(device_));
    Bindings config = changes;
    config.insert(problem.defaults.begin(), problem.defaults.end());
    for (const Parameter& parameter : problem.space.parameters) {
      if (!config.contains(parameter.name))
        config.emplace(parameter.name,
                       parameter.values.Evaluate(constants)->get_if<Value::List>()->front());
    }
    const Plan plan = Lower(problem, Api::kCuda, constants, config).value();
    const Plan reference = LowerReference(problem, Api::kCuda, constants).value();
    EXPECT_FALSE(plan.launches.empty());
    for (const Plan* each : {&plan, &reference}) {
      for (const PlannedLaunch& launch : each->launches) EXPECT_OK(SignatureOf(SourceOf(launch)));
    }
    return plan;
  }

  DeviceInfo device_ = {.adapter = {.api = Api::kCuda},
                        .limits = {.max_group_size = 1024,
                                   .max_local = {1024, 1024, 64},
                                   .local_memory_bytes = 49152,
                                   .subgroup_size = 32,
                                   .min_subgroup_size = 32,
                                   .max_subgroup_size = 32,
                                   .compute_units = 132},
                        .architecture = "sm_90a"};
};

TEST_F(CudaCompilerTest, EveryExampleCompilesAndTakesItsArguments) {
  for (const std::string_view name : kCudaExamples) {
    ASSERT_OK_AND_ASSIGN(const Problem problem, ReadExample(name));
    ExpectCompiles(problem);
  }
}

TEST_F(CudaCompilerTest, EveryBuiltInProblemCompiles) {
  for (const std::string& name : BuiltinProblemNames())
    ExpectCompiles(BuiltinProblem(name).value());
  ExpectCompiles(BuiltinProblem("reduce", {{"type", "float16"}}).value(),
                 {{"ROUTINE", "subgroup"}, {"LANES", 32}});
  ExpectCompiles(BuiltinProblem("gemm").value(), {{"SPLIT_K", 2}, {"IN_PLACE", 1}});
}

TEST_F(CudaCompilerTest, ATemplateInANamespaceCompilesWithPausesAfterItsBarriers) {
  const KernelSource source =
      SourceOf(ExpectCompiles(ReadExample("cuda/filter").value()).launches.front());
  const KernelSource staggered = Staggered(source, Api::kCuda, 32);
  EXPECT_THAT(*staggered.code, HasSubstr("{ HONE_STALL_HERE"));
  EXPECT_OK(SignatureOf(staggered));
}

TEST_F(CudaCompilerTest, AParameterInTheEntryIsATemplateArgumentAndStillAMacro) {
  KernelSource source =
      Source("template <class T, int A, int N> __global__ void k(T* x) { x[A] = N + B; }",
             "k<TYPE, A, B>");
  source.definitions = {{"A", "3"}, {"B", "4"}, {"TYPE", "unsigned int"}};
  ASSERT_OK_AND_ASSIGN(const cuda::CompiledKernel kernel, cuda::Compile(device_, source));
  EXPECT_EQ(kernel.entry, "_Z1kIjLi3ELi4EEvPT_");
}

TEST_F(CudaCompilerTest, SourcesForNvccCompileWithItsOptionsAndCsHeaders) {
  KernelSource source = Source(R"(
    #include <cfloat>
    #include <cmath>
    #include <cstdint>
    #include <cuda_runtime.h>
    #include <limits.h>
    #include <stddef.h>
    #include <stdio.h>
    inline int helper() { return INT_MAX; }
    __global__ void k(std::uint8_t* x, float* y, uint n) { x[n] = helper(); *y = FLT_MAX * M_PI + INFINITY; })",
                               "k");
  source.options = {"-O3 -std=c++11 --use_fast_math"};
  EXPECT_OK(SignatureOf(source));
}

TEST_F(CudaCompilerTest, AnErrorNamesItsPlaceAndLeavesOutHonesOwnText) {
  const absl::Status status =
      cuda::Compile(device_, Source("\n__global__ void k(Nonsense x) {}", "k")).status();
  EXPECT_TRUE(absl::IsInvalidArgument(status));
  EXPECT_THAT(status.message(),
              testing::AllOf(HasSubstr("k.cu:2: error"), Not(HasSubstr("hone_"))));
  EXPECT_THAT(cuda::Compile(device_, Source("template <int> __global__ void k() {}", "k")),
              FailsWith("the entry \"k\" does not name one __global__ function"));
}

TEST_F(CudaCompilerTest, TypesAreCheckedBehindTypedefsAndTemplates) {
  const auto check = [&](const DeclaredArgument& x, const DeclaredArgument& n) {
    return SignatureOf(Source("typedef float4 real; template <class T> __global__ void k(const "
                              "real* __restrict__ x, T n) {}",
                              "k<short>", {x, n}))
        .status();
  };
  const DeclaredArgument x = {.name = "x", .type = kFloat32};
  const DeclaredArgument n = {.name = "n", .kind = Kind::kScalar, .type = kUint16};
  EXPECT_OK(check(x, n));
  EXPECT_THAT(check({.name = "x", .type = kFloat64}, n),
              FailsWith("argument x: the kernel takes a buffer of float32"));
  EXPECT_THAT(check(x, {.name = "n", .kind = Kind::kScalar, .type = kInt32}),
              FailsWith("argument n: the kernel takes int16"));
  EXPECT_THAT(check(n, x), FailsWith("argument n: the kernel takes a pointer"));
  EXPECT_THAT(check(x, {.name = "n", .kind = Kind::kLocalMemory}),
              FailsWith("takes 2 arguments but is given 1"));
}

TEST_F(CudaCompilerTest, TheCompilerLaysOutAStruct) {
  const auto place = [&](const std::vector<std::pair<std::string, ElementType>>& fields) {
    KernelSource source =
        Source("struct S { char a; float2 b; double c; }; __global__ void k(S s) {}", "k");
    for (const auto& [name, type] : fields) source.arguments.push_back({name, Kind::kScalar, type});
    return SignatureOf(source);
  };
  ASSERT_OK_AND_ASSIGN(
      const cuda::Signature signature,
      place({{"s.c", kFloat64}, {"s.a", kInt8}, {"s.b[0]", kFloat32}, {"s.b[1]", kFloat32}}));
  std::vector<uint32_t> offsets;
  for (const auto& slot : signature.slots) offsets.push_back(slot.offset);
  EXPECT_THAT(offsets, ElementsAre(16, 0, 8, 12));
  EXPECT_THAT(place({{"s.a", kInt8}, {"s.c", kFloat64}}), FailsWith("no field for its byte 1"));
  EXPECT_THAT(place({{"s.a", kInt8}, {"s.d", kFloat64}}), FailsWith("has no field d"));
}

TEST_F(CudaCompilerTest, ASymbolIsCheckedAndIsAParameterOnlyIfThereAreEnough) {
  const std::string code = R"(
    #if IN_CONSTANTS
    static __constant__ float w[8];
    #endif
    __global__ void without(int* y) {}
    __global__ void with(const float* w, int* y) {})";
  const auto check = [&](const std::string& entry, ElementType type,
                         const std::string& in_constants = "1") {
    KernelSource source = Source(code, entry,
                                 {{.name = "w", .type = type, .binding = {.is_symbol = true}},
                                  {.name = "y", .type = kInt32}});
    source.definitions = {{"IN_CONSTANTS", in_constants}};
    return SignatureOf(source);
  };
  EXPECT_FALSE(check("without", kFloat32).value().symbols_are_parameters);
  EXPECT_TRUE(check("with", kFloat32).value().symbols_are_parameters);
  EXPECT_OK(check("with", kFloat32, "0"));
  EXPECT_THAT(check("without", kInt32),
              FailsWith("argument w: the kernel takes a buffer of float32"));
}

TEST_F(CudaCompilerTest, ASymbolInANamespaceMustBeNamedInFull) {
  const auto compile = [&](const std::string& name) {
    return cuda::Compile(
        device_, Source("namespace fir { static __constant__ float w[8]; } __global__ void "
                        "k(float* y) { *y = fir::w[1]; }",
                        "k", {{.name = "y"}, {.name = name, .binding = {.is_symbol = true}}}));
  };
  EXPECT_THAT(compile("w"), FailsWith("argument w: the variable lies in a namespace"));
  EXPECT_THAT(compile("fir::w").value().variables.at("fir::w"), HasSubstr("fir"));
}

TEST_F(CudaCompilerTest, SpillsAreCountedAndABinaryServesOnlyItsOwnArguments) {
  KernelSource source = Source(R"(__global__ void k(volatile float* x) {
      float held[64];
      for (int i = 0; i < 64; ++i) held[i] = x[i];
      for (int i = 0; i < 64; ++i) x[i] = held[63 - i];
    })",
                               "k");
  EXPECT_EQ(cuda::Compile(device_, source).value().spill_bytes, 0);
  source.options = {"--maxrregcount=24"};
  ASSERT_OK_AND_ASSIGN(const cuda::CompiledKernel kernel, cuda::Compile(device_, source));
  EXPECT_GT(kernel.spill_bytes, 100);
  const std::string binary = kernel.Encode(source);
  source.arguments = {{.name = "x", .type = kInt32}};
  EXPECT_THAT(cuda::CompiledKernel::Decode(source, binary), FailsWith("not this kernel's"));
}

TEST(CudaTensorMapTest, OneThatTheHardwareLacksOrThatLeavesItsBufferIsRefused) {
  const auto check = [](const TensorMap& map) {
    return cuda::CheckTensorMap({.name = "a", .type = kFloat32, .tensor_map = map},
                                uint64_t{4} * 64 * 10);
  };
  EXPECT_OK(check({{64, 10}, {64}, {32, 8}, 128}));
  EXPECT_THAT(check({{64, 11}, {64}, {32, 8}}), FailsWith("reaches past"));
  EXPECT_THAT(check({{62, 10}, {62}, {32, 8}}), FailsWith("248 bytes is no multiple of 16"));
  EXPECT_THAT(check({{64, 10}, {64}, {2, 8}}), FailsWith("rows of a multiple of 16 bytes"));
  EXPECT_THAT(check({{64, 10}, {64}, {32, 8}, 64}), FailsWith("swizzle"));
}

TEST(NvrtcPlacesTest, AnEnvironmentComesBeforeTheLoadersPathAndAMissingLibraryNamesTheCure) {
  const std::filesystem::path prefix = NewFolder();
  const std::filesystem::path wheel =
      prefix / "lib/python3.12/site-packages/nvidia/cu99/lib/libnvrtc.so.99";
  ASSERT_OK(ReplaceFile(wheel, ""));
  setenv("VIRTUAL_ENV", prefix.c_str(), 1);
  EXPECT_THAT(cuda::NvrtcPlaces(99), ElementsAre(wheel.string(), "libnvrtc.so.99"));
  unsetenv("VIRTUAL_ENV");
  EXPECT_THAT(cuda::Nvrtc::Find(11), FailsWith("pip install"));
}

}  // namespace

}  // namespace hone
