// Declared arguments on every backend: their types, their layouts, images and samplers.

#include <array>
#include <bit>
#include <cstdint>
#include <memory>
#include <numeric>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "hone/backends/device.h"
#include "hone/backends/opencl/handles.h"
#include "hone/tests/backends/device_fixture.h"
#include "hone/tests/support/drivers.h"
#include "hone/tests/support/testing.h"

namespace hone {
namespace {

using enum ElementType;
using Kind = DeclaredArgument::Kind;
using Declared = std::vector<DeclaredArgument>;
using Direction = ImageCopyCommand::Direction;
using testing::ElementsAre;

DeclaredArgument BufferOf(ElementType type) { return {.name = "data", .type = type}; }
DeclaredArgument ScalarOf(std::string name, ElementType type) {
  return {std::move(name), Kind::kScalar, type};
}
DeclaredArgument ImageOf(std::string_view format, ImageShape shape = {}) {
  return {.name = "picture", .kind = Kind::kImage, .image = {FormatNamed(format).value(), shape}};
}
uint32_t Bits(float value) { return std::bit_cast<uint32_t>(value); }

class ArgumentsTest : public DeviceFixture, public testing::WithParamInterface<Api> {
 protected:
  void SetUp() override { Open(GetParam()); }

  static bool is_opencl() { return GetParam() == Api::kOpenCl; }

  static KernelSource Source(std::string_view opencl, std::string_view glsl, Declared arguments,
                             std::vector<Definition> definitions = {}) {
    KernelSource source =
        SourceOf(is_opencl() ? std::string(opencl) : absl::StrCat("#version 450\n", glsl),
                 std::move(definitions));
    source.arguments = std::move(arguments);
    return source;
  }
};

TEST_P(ArgumentsTest, TypesAreCheckedThroughTypedefsInEachConfiguration) {
  const auto compile = [&](std::string real, Declared arguments) {
    return device_->Compile(Source(
        R"(typedef REAL real; typedef float4 quad;
           __kernel void k(real a, __global quad* data) { data[0] = (quad)(a); })",
        R"(layout(push_constant) uniform P { REAL a; };
           layout(binding = 0) buffer D { vec4 data[]; };
           void main() { data[0] = vec4(a); })",
        std::move(arguments), {{"REAL", std::move(real)}}));
  };
  EXPECT_OK(compile("float", {ScalarOf("a", kFloat32), BufferOf(kFloat32)}));
  EXPECT_THAT(compile("int", {ScalarOf("a", kFloat32), BufferOf(kFloat32)}),
              FailsWith("argument a: the kernel takes int32, but is given float32"));
  EXPECT_OK(compile("int", {ScalarOf("a", kUint32), BufferOf(kBytes)}));
  EXPECT_THAT(compile("int", {ScalarOf("a", kInt64), BufferOf(kBytes)}), FailsWith("int64"));

  DeclaredArgument integers = BufferOf(kInt32);
  EXPECT_THAT(compile("int", {ScalarOf("a", kInt32), integers}), FailsWith(R"(type = "bytes")"));
  integers.reinterpret = true;
  EXPECT_OK(compile("int", {ScalarOf("a", kInt32), integers}));
}

TEST_P(ArgumentsTest, AStructByValueGetsTheCompilersLayoutAlsoFromABinary) {
  const auto source = [](Declared arguments) {
    arguments.push_back(BufferOf(kFloat32));
    return Source(R"(typedef struct { int count; float2 scale; float tail; } Settings;
                     __kernel void k(Settings s, __global float* data) {
                       data[0] = s.count; data[1] = s.scale.y; data[2] = s.tail;
                     })",
                  R"(layout(push_constant) uniform P { int count; vec2 scale; float tail; } s;
                     layout(binding = 0) buffer D { float data[]; };
                     void main() { data[0] = s.count; data[1] = s.scale.y; data[2] = s.tail; })",
                  std::move(arguments));
  };
  Declared fields = {ScalarOf("s.count", kInt32), ScalarOf("s.scale[0]", kFloat32),
                     ScalarOf("s.scale[1]", kFloat32), ScalarOf("s.tail", kFloat32)};
  ASSERT_OK_AND_ASSIGN(const auto compiled, device_->Compile(source(fields)));
  ASSERT_OK_AND_ASSIGN(const auto loaded, device_->Load(source(fields), compiled->Binary()));
  for (const Kernel* kernel : {compiled.get(), loaded.get()}) {
    const BufferView data = Upload({0, 0, 0});
    ASSERT_OK(Run(
        {LaunchCommand{kernel,
                       {1, 1, 1},
                       {Scalar::Of(3), Scalar::Of(4.F), Scalar::Of(5.F), Scalar::Of(6.F), data}}}));
    EXPECT_THAT(Download(data), ElementsAre(Bits(3), Bits(5), Bits(6)));
  }
  fields[0].type = kFloat32;
  EXPECT_THAT(device_->Compile(source(fields)), FailsWith("s.count: the kernel takes int32"));
  if (!is_opencl()) return;
  fields[0] = ScalarOf("s.cuont", kInt32);
  EXPECT_THAT(device_->Compile(source(fields)), FailsWith("cuont"));
  fields.erase(fields.begin());
  EXPECT_THAT(device_->Compile(source(fields)), FailsWith("no field for its byte 0"));
}

TEST_P(ArgumentsTest, ARecordWithAnotherLayoutIsToldTheCompilers) {
  const auto compile = [&](uint32_t offset, uint32_t size) {
    const RecordType record = {{{"id", kInt32}, {"at", kFloat32, 3, offset}}, size};
    return device_->Compile(Source(R"(struct Point { int id; float3 at; };
                                      __kernel void k(__global struct Point* p) { p[0].id = 1; })",
                                   R"(struct Point { int id; vec3 at; };
                                      layout(binding = 0) buffer D { Point p[]; };
                                      void main() { p[0].id = 1; })",
                                   {{.name = "p", .record = record}}));
  };
  EXPECT_OK(compile(16, 32));
  const auto corrected = FailsWith(R"({ id = "int32", at = "float32[3] @ 16" } and stride = 32)");
  EXPECT_THAT(compile(4, 32), corrected);
  EXPECT_THAT(compile(16, 28), corrected);
}

TEST_P(ArgumentsTest, ImagesOfEveryShapeKeepTheirTexelsInOrder) {
  const std::vector<std::pair<ImageShape, Dimensions>> shapes = {{{1, false}, {24, 1, 1}},
                                                                 {{1, true}, {6, 4, 1}},
                                                                 {{2, false}, {3, 8, 1}},
                                                                 {{2, true}, {3, 4, 2}},
                                                                 {{3, false}, {2, 3, 4}}};
  Words texels(24);
  std::iota(texels.begin(), texels.end(), 0x01020304);
  for (const auto& [shape, extent] : shapes) {
    ASSERT_OK_AND_ASSIGN(const auto image, device_->AllocateImage({{}, shape}, extent));
    const BufferView back = Upload(Words(24));
    ASSERT_OK(Run({ImageCopyCommand{image.get(), Upload(texels), Direction::kToImage},
                   ImageCopyCommand{image.get(), back, Direction::kToBuffer}}));
    EXPECT_EQ(Download(back), texels) << Describe(shape);
  }
  EXPECT_THAT(device_->AllocateImage({}, {1 << 30, 1, 1}), FailsWith("size 1 must be from 1 to"));
}

TEST_P(ArgumentsTest, ASamplerFiltersOneImageIntoAnother) {
  Declared arguments = {ImageOf("rgba32f"),
                        {.name = "smooth", .kind = Kind::kSampler},
                        ImageOf("r32f", {.is_array = true})};
  arguments[1].sampler = {SamplerState::Filter::kLinear, SamplerState::Address::kRepeat};
  const auto source = [&] {
    return Source(
        R"(__kernel void k(__read_only image2d_t from, sampler_t s, __write_only image2d_array_t to) {
             write_imagef(to, (int4)(0, 0, 1, 0), read_imagef(from, s, (float2)(1.5f, 0.5f)));
           })",
        R"(layout(binding = 0) uniform texture2D from;
           layout(binding = 1) uniform sampler s;
           layout(binding = 2, r32f) uniform writeonly image2DArray to;
           void main() {
             imageStore(to, ivec3(0, 0, 1), textureLod(sampler2D(from, s), vec2(1.5, 0.5), 0));
           })",
        arguments);
  };
  ASSERT_OK_AND_ASSIGN(const auto kernel, device_->Compile(source()));
  ASSERT_OK_AND_ASSIGN(const auto from, device_->AllocateImage(arguments[0].image, {2, 1, 1}));
  ASSERT_OK_AND_ASSIGN(const auto to, device_->AllocateImage(arguments[2].image, {1, 1, 2}));
  const BufferView layers = Upload({7, 7});
  ASSERT_OK(Run({ImageCopyCommand{from.get(), Upload({Bits(2), 0, 0, 0, Bits(4), 0, 0, 0})},
                 ImageCopyCommand{to.get(), layers},
                 LaunchCommand{kernel.get(), {1, 1, 1}, {from->view(), Sampler{}, to->view()}},
                 ImageCopyCommand{to.get(), layers, Direction::kToBuffer}}));
  EXPECT_THAT(Download(layers), ElementsAre(7, Bits(3)));

  if (is_opencl()) {
    // The application's own sampler replaces the declared one, and clamps to the second texel.
    auto* context = opencl::Query<cl_context>(clGetMemObjectInfo,
                                              static_cast<cl_mem>(layers.handle), CL_MEM_CONTEXT);
    const opencl::OwnedSampler own(
        clCreateSampler(context, CL_TRUE, CL_ADDRESS_CLAMP_TO_EDGE, CL_FILTER_NEAREST, nullptr));
    ASSERT_OK(
        Run({LaunchCommand{kernel.get(), {1, 1, 1}, {from->view(), Sampler{own.get()}, to->view()}},
             ImageCopyCommand{to.get(), layers, Direction::kToBuffer}}));
    EXPECT_THAT(Download(layers), ElementsAre(7, Bits(4)));
  }

  EXPECT_THAT(kernel->Check({1, 1, 1}, {{layers, Sampler{}, to->view()}}),
              FailsWith("takes an image but is given a buffer"));
  arguments[2].image.shape.is_array = false;
  EXPECT_THAT(device_->Compile(source()), FailsWith("takes an array of 2D images"));
}

INSTANTIATE_TEST_SUITE_P(Apis, ArgumentsTest, EachApi(), testing::PrintToStringParamName());

class VulkanArgumentsTest : public DeviceFixture {
 protected:
  void SetUp() override { Open(Api::kVulkan); }
};

TEST_F(VulkanArgumentsTest, BuffersReachAnySetAndBindingOrTheirAddress) {
  KernelSource source = SourceOf(R"(#version 450
    #extension GL_EXT_buffer_reference : require
    layout(buffer_reference) buffer Words { uint words[]; };
    layout(push_constant) uniform P { bool wanted; Words far; };
    layout(set = 3, binding = 900) buffer Sum { uint sum; };
    layout(set = 0, binding = 2) uniform A { uint a; };
    layout(set = 0, binding = 3) buffer B { uint b; };
    layout(set = 5, binding = 0) buffer Unused { uint unused; };
    void main() { if (wanted) sum = a + 10 * b + 100 * far.words[1]; })");
  source.arguments = {ScalarOf("wanted", kBool), BufferOf(kUint32), BufferOf(kUint32),
                      BufferOf(kUint32), BufferOf(kUint32)};
  source.arguments[1].binding = {3, 900};
  source.arguments[2].binding = {0, 2};
  source.arguments[3].binding.by_address = true;
  const BufferView sum = Upload({0});
  ASSERT_OK(CompileAndRun(source, {Scalar::Of(true), sum, Upload({1}),
                                   Upload({9, 9, 9, 9, 9, 3}).Slice(16, 8), Upload({2})}));
  EXPECT_THAT(Download(sum), ElementsAre(321));

  source.arguments[1].binding = {};
  EXPECT_THAT(device_->Compile(source), FailsWith("add one with set = 3 and binding = 900"));
  source.arguments[1].binding = {0, 3};
  EXPECT_THAT(device_->Compile(source), FailsWith("binding 3 is taken"));
}

TEST_F(VulkanArgumentsTest, AnImageMustHaveTheFormatThatItsShaderDeclares) {
  KernelSource source = SourceOf(R"(#version 450
    layout(binding = 0) uniform usampler2D from;
    layout(binding = 1, rg16_snorm) uniform writeonly image2D to;
    void main() { imageStore(to, ivec2(0), vec4(texelFetch(from, ivec2(0), 0))); })");
  source.arguments = {ImageOf("rgba8ui"), ImageOf("rg16_snorm")};
  EXPECT_OK(device_->Compile(source));
  source.arguments = {ImageOf("rgba8"), ImageOf("rg16_snorm")};
  EXPECT_THAT(device_->Compile(source), FailsWith("takes channels of uint32"));
  source.arguments = {ImageOf("rgba8ui"), ImageOf("rg16")};
  EXPECT_THAT(device_->Compile(source), FailsWith("declares the format rg16_snorm"));
}

}  // namespace
}  // namespace hone
