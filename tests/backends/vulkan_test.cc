#include <bit>
#include <cstdint>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "absl/time/time.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "hone/backends/device.h"
#include "hone/backends/device_info.h"
#include "hone/backends/kernel_source.h"
#include "hone/backends/vulkan/descriptor_sets.h"
#include "hone/backends/vulkan/feature_set.h"
#include "hone/backends/vulkan/logical_device.h"
#include "hone/backends/vulkan/physical_device.h"
#include "hone/backends/vulkan/timestamps.h"
#include "hone/backends/vulkan/vulkan_backend.h"
#include "hone/keys/api.h"
#include "hone/tests/backends/device_fixture.h"
#include "hone/tests/backends/simulated_gpu.h"
#include "hone/tests/support/drivers.h"
#include "hone/tests/support/testing.h"

namespace hone::vulkan {
namespace {

using enum absl::StatusCode;
using testing::ElementsAre;

KernelSource Glsl(const std::string& declarations, const std::string& body,
                  const std::vector<Definition>& definitions = {}) {
  return SourceOf(absl::StrCat("#version 450\n", declarations, R"(
    layout(local_size_x_id = 100) in;
    layout(binding = 0) buffer Data { uint data[]; };
    void main() {)",
                               body, "}"),
                  definitions);
}

KernelSource NarrowAndWideTypes() {
  return Glsl(R"(
    #extension GL_EXT_shader_explicit_arithmetic_types : require
    layout(binding = 0) buffer Bytes { uint8_t bytes[]; };
    layout(binding = 1) buffer Halves { float16_t halves[]; };
    layout(push_constant) uniform Scalars { uint small; uint64_t large; uvec2 pair; };)",
              "halves[0] = float16_t(bytes[4]); data[0] = small + uint(large >> 32) + pair.y;");
}

class VulkanTest : public DeviceFixture {
 protected:
  void SetUp() override { Open(Api::kVulkan); }
};

TEST_F(VulkanTest, SpecializationConstantsOfEveryTypeArrive) {
  KernelSource source = Glsl(R"(
    layout(constant_id = 0) const bool FLAG = false;
    layout(constant_id = 1) const int SIGNED = 0;
    layout(constant_id = 2) const float REAL = 0;
    layout(constant_id = 3) const uint UNSET = 6;)",
                             "data[0] = uint(FLAG); data[1] = SIGNED; data[2] = "
                             "floatBitsToUint(REAL); data[3] = UNSET * MACRO;",
                             {{"FLAG", "1"}, {"SIGNED", "-3"}, {"REAL", "0.1"}, {"MACRO", "7"}});
  for (const char* option : {"-O0", "-O", "--target-env=vulkan1.0", "--target-env=vulkan1.3"}) {
    source.options = {option};
    const BufferView data = Upload(Words(4));
    ASSERT_OK(CompileAndRun(source, {data})) << option;
    EXPECT_THAT(Download(data), ElementsAre(1, -3U, std::bit_cast<uint32_t>(0.1F), 42)) << option;
  }
}

TEST_F(VulkanTest, PushConstantsFollowTheShadersLayoutAndNarrowTypesAreEnabled) {
  const BufferView data = Upload({0, 2});
  const BufferView halves = Upload({0});
  ASSERT_OK(CompileAndRun(NarrowAndWideTypes(),
                          {Scalar::Of(1), data, Scalar::Of(uint64_t{20} << 32), LocalMemory{8},
                           Scalar::Of(0), halves, Scalar::Of(300)}));
  EXPECT_THAT(Download(data), ElementsAre(321, 2));
  EXPECT_THAT(Download(halves), ElementsAre(0x4000));
}

TEST_F(VulkanTest, BindingsMayBeSkippedOrUniformAndALengthLeavesOutTheSlack) {
  BufferView data = Upload(Words(8)).Slice(0, 8);
  data.slack = 24;
  const BufferView other = Upload({9, 0, 0, 0});
  ASSERT_OK(CompileAndRun(Glsl("layout(binding = 2) uniform Table { uint entry; };",
                               "data[0] = data.length(); data[1] = entry;"),
                          {data, data, other, data}));
  EXPECT_THAT(Download(data), ElementsAre(2, 9));
}

TEST_F(VulkanTest, EverySubgroupSizeOfTheDeviceCanBeRequired) {
  KernelSource source =
      Glsl("#extension GL_KHR_shader_subgroup_basic : require", "data[0] = gl_SubgroupSize;");
  const DeviceLimits& limits = device_->info().limits;
  const BufferView data = Upload({0});
  for (uint32_t size = limits.min_subgroup_size; size <= limits.max_subgroup_size; size *= 2) {
    source.subgroup_size = source.local[0] = size;
    ASSERT_OK(CompileAndRun(source, {data}));
    EXPECT_THAT(Download(data), ElementsAre(size));
  }
}

TEST_F(VulkanTest, WhatVulkanLeavesUndefinedIsRefused) {
  KernelSource fixed = SourceOf("#version 450\nlayout(local_size_x = 8) in; void main() {}");
  EXPECT_THAT(device_->Compile(fixed), FailsAs(kInvalidArgument, "8 x 1 x 1"));
  EXPECT_THAT(
      device_->Compile(Glsl("layout(push_constant) uniform P { uint p[65]; };", "data[0] = p[1];")),
      FailsAs(kFailedPrecondition, "push constants"));

  ASSERT_OK_AND_ASSIGN(const auto kernel, device_->Compile(Glsl("", "data[0] = 1;")));
  const DeviceLimits& limits = device_->info().limits;
  const BufferView data = Upload({0});
  const auto too_many = static_cast<uint32_t>(limits.max_groups[1] + 1);
  if (too_many != 0) {
    EXPECT_THAT(kernel->Check({1, too_many, 1}, {{data}}),
                FailsAs(kFailedPrecondition, "workgroups"));
  }
  EXPECT_THAT(kernel->Check({1, 1, 1}, {{data.Slice(0, uint64_t{1} << 32)}}),
              FailsAs(kFailedPrecondition, "binding 0"));
}

using VulkanAdoptionTest = DeviceFixture;

TEST_F(VulkanAdoptionTest, AFeatureThatTheApplicationLeftOffIsNamed) {
  HONE_REQUIRE_DRIVER(Api::kVulkan);
  Open(Api::kVulkan, /*adopted=*/true);
  EXPECT_THAT(device_->Compile(NarrowAndWideTypes()),
              FailsAs(kFailedPrecondition, "shaderFloat16"));
  EXPECT_EQ(AdoptVulkanDevice({}).status().code(), kInvalidArgument);
}

// Other vendors' limits, simulated on the test's device.
class OtherGpuTest : public DeviceFixture {
 protected:
  void SetUp() override {
    HONE_REQUIRE_DRIVER(Api::kVulkan);
    uint32_t count = 1;
    vkEnumeratePhysicalDevices(TestVulkanInstance(), &count, &physical_);
  }
  void TearDown() override {
    buffers_.clear();
    device_.reset();
    if (handles_.device != VK_NULL_HANDLE) vkDestroyDevice(handles_.device, nullptr);
  }

  absl::StatusOr<PhysicalDevice> Query() {
    return PhysicalDevice::Query(physical_, kNewestApiVersion);
  }

  // Adopts a device that is said to have these features, whatever the driver has.
  void AdoptWith(const void* features, const char* extension) {
    gpu_.withholds_shaders = true;
    if (handles_.device == VK_NULL_HANDLE) {
      handles_ = CreateLogicalDevice(*Query(), SupportedFeatures(*Query()).create_info()).value();
    }
    const VkDeviceCreateInfo claimed = {.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                        .pNext = features,
                                        .enabledExtensionCount = 1,
                                        .ppEnabledExtensionNames = &extension};
    handles_.create_info = &claimed;
    device_ = AdoptVulkanDevice(handles_).value();
  }

  // Whether it passes hone's checks.
  bool ReachesDriver(const KernelSource& source) {
    gpu_.last_stage_flags.reset();
    device_->Compile(source).IgnoreError();
    return gpu_.last_stage_flags.has_value();
  }

  SimulatedGpu gpu_;
  VkPhysicalDevice physical_ = VK_NULL_HANDLE;
  VulkanHandles handles_;
};

TEST_F(OtherGpuTest, AnOldDriverIsLeftOutWithTheReason) {
  gpu_.api_version = VK_API_VERSION_1_1;
  EXPECT_THAT(VulkanBackend().ListDevices().value(), testing::IsEmpty());
  EXPECT_THAT(UnusableVulkanDevices(), testing::Contains(testing::HasSubstr("has Vulkan 1.1")));
}

TEST_F(OtherGpuTest, AQueueThatOnlyComputesIsPreferredIfItCanTime) {
  const VkQueueFlags both = VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_COMPUTE_BIT;
  gpu_.queue_families = {
      {both, 1, 64}, {VK_QUEUE_TRANSFER_BIT, 1, 64}, {VK_QUEUE_COMPUTE_BIT, 1, 64}};
  EXPECT_EQ(Query()->compute_family, 2);
  gpu_.queue_families[2].timestampValidBits = 0;
  EXPECT_EQ(Query()->compute_family, 0);
  gpu_.queue_families = {{VK_QUEUE_GRAPHICS_BIT, 1, 64}};
  EXPECT_THAT(Query(), FailsWith("can compute"));
}

TEST_F(OtherGpuTest, WithoutPushDescriptorsEachLaunchHasItsOwnBindings) {
  gpu_.hidden_extension = VK_KHR_PUSH_DESCRIPTOR_EXTENSION_NAME;
  Open(Api::kVulkan);
  ASSERT_OK_AND_ASSIGN(const auto kernel, device_->Compile(Glsl("", "data[0] += 1;")));
  const BufferView first = Upload({0});
  const BufferView second = Upload({0});
  std::vector<Command> commands(DescriptorSets::kSetsPerPool + 1,
                                LaunchCommand{kernel.get(), {1, 1, 1}, {first}});
  commands.emplace_back(LaunchCommand{kernel.get(), {1, 1, 1}, {second}});
  ASSERT_OK(Run(commands));
  EXPECT_THAT(Download(first), ElementsAre(DescriptorSets::kSetsPerPool + 1));
  EXPECT_THAT(Download(second), ElementsAre(1));
  // More runs than there may be pools.
  for (size_t run = 0; run <= DescriptorSets::kMostPools; ++run) ASSERT_OK(Run({commands.back()}));
}

TEST_F(OtherGpuTest, FloatAtomicsAreCheckedForEachKindOfMemory) {
  const VkPhysicalDeviceShaderAtomicFloatFeaturesEXT shared_only = {
      .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_ATOMIC_FLOAT_FEATURES_EXT,
      .shaderSharedFloat32AtomicAdd = VK_TRUE};
  AdoptWith(&shared_only, VK_EXT_SHADER_ATOMIC_FLOAT_EXTENSION_NAME);
  const std::string floats = R"(
    #extension GL_EXT_shader_atomic_float : require
    shared float sum;
    layout(binding = 1) buffer Floats { float total; };)";
  EXPECT_TRUE(ReachesDriver(Glsl(floats, "total = atomicAdd(sum, 1.0);")));
  EXPECT_THAT(device_->Compile(Glsl(floats, "atomicAdd(total, 1.0);")),
              FailsAs(kFailedPrecondition, "shaderBufferFloat32AtomicAdd"));
}

TEST_F(OtherGpuTest, ASubgroupOperationThatTheDeviceLacksIsNamed) {
  PhysicalDevice physical = Query().value();
  physical.properties_1_1.subgroupSupportedOperations = VK_SUBGROUP_FEATURE_BASIC_BIT;
  const FeatureSet features = FeatureSet::Of(physical, VkDeviceCreateInfo{});
  EXPECT_OK(features.Check({.capabilities = {spv::Capability::GroupNonUniform}}));
  EXPECT_THAT(features.Check({.capabilities = {spv::Capability::GroupNonUniformClustered}}),
              FailsWith("VK_SUBGROUP_FEATURE_CLUSTERED_BIT"));
  EXPECT_THAT(features.Check({.capabilities = {spv::Capability::Kernel}}), FailsWith("Kernel"));
  EXPECT_THAT(features.Check({.extensions = {"SPV_AMD_gcn_shader"}}), FailsWith("VK_AMD_gcn"));
}

TEST_F(OtherGpuTest, CooperativeMatricesGetFullSubgroups) {
  VkPhysicalDeviceVulkan13Features v13 = {
      .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES, .maintenance4 = VK_TRUE};
  VkPhysicalDeviceVulkan12Features v12 = {
      .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES,
      .pNext = &v13,
      .vulkanMemoryModel = VK_TRUE};
  const VkPhysicalDeviceCooperativeMatrixFeaturesKHR matrices = {
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_COOPERATIVE_MATRIX_FEATURES_KHR, &v12, VK_TRUE};
  AdoptWith(&matrices, VK_KHR_COOPERATIVE_MATRIX_EXTENSION_NAME);
  KernelSource source = Glsl(R"(
    #extension GL_KHR_cooperative_matrix : require
    #extension GL_KHR_memory_scope_semantics : require
    #define SUMS coopmat<uint, gl_ScopeSubgroup, 16, 16, gl_MatrixUseAccumulator>)",
                             "coopMatStore(SUMS(1), data, 0, 16, 0);");
  source.local[0] = device_->info().limits.subgroup_size;
  EXPECT_THAT(device_->Compile(source), FailsWith("computeFullSubgroups or SPIR-V 1.6"));
  KernelSource newer = source;
  newer.options = {"--target-env=vulkan1.3"};
  EXPECT_TRUE(ReachesDriver(newer));

  v13.computeFullSubgroups = VK_TRUE;
  AdoptWith(&matrices, VK_KHR_COOPERATIVE_MATRIX_EXTENSION_NAME);
  EXPECT_TRUE(ReachesDriver(source));
  EXPECT_EQ(gpu_.last_stage_flags, VK_PIPELINE_SHADER_STAGE_CREATE_REQUIRE_FULL_SUBGROUPS_BIT);
  ++source.local[0];
  EXPECT_THAT(device_->Compile(source), FailsAs(kFailedPrecondition, "no multiple of"));
}

TEST(VulkanBackendTest, ItsOwnInstanceFindsTheSameDevice) {
  HONE_REQUIRE_DRIVER(Api::kVulkan);
  const DeviceInfo expected = TestDeviceInfo(Api::kVulkan).value_or(DeviceInfo());
  ASSERT_OK_AND_ASSIGN(const auto device, VulkanBackend().Open(expected.index));
  EXPECT_EQ(device->info().adapter, expected.adapter);
}

TEST(TimestampsTest, ACounterMayWrapAndItsTickNeedNotBeWhole) {
  EXPECT_EQ(Elapsed((uint64_t{1} << 36) - 10, 30, 36, 52.5), absl::Nanoseconds(2100));
  EXPECT_EQ(Elapsed(UINT64_MAX, 4, 64, 1), absl::Nanoseconds(5));
}

}  // namespace
}  // namespace hone::vulkan
