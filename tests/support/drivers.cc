#include "hone/tests/support/drivers.h"

#include <vulkan/vulkan_core.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "gtest/gtest.h"
#include "hone/backends/cuda/cuda_backend.h"
#include "hone/backends/device.h"
#include "hone/backends/device_info.h"
#include "hone/backends/opencl/opencl_backend.h"
#include "hone/backends/vulkan/vulkan_backend.h"
#include "hone/keys/api.h"

namespace hone {
namespace {

VkBool32 FailTest(VkDebugUtilsMessageSeverityFlagBitsEXT /*severity*/,
                  VkDebugUtilsMessageTypeFlagsEXT /*types*/,
                  const VkDebugUtilsMessengerCallbackDataEXT* message, void* /*data*/) {
  ADD_FAILURE() << message->pMessage;
  return VK_FALSE;
}

void FailOnMessages(VkInstance instance) {
  const VkDebugUtilsMessengerCreateInfoEXT info{
      .sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_MESSENGER_CREATE_INFO_EXT,
      .messageSeverity = VK_DEBUG_UTILS_MESSAGE_SEVERITY_WARNING_BIT_EXT |
                         VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT,
      // The remaining type is the loader's remarks on this machine's drivers.
      .messageType = VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT |
                     VK_DEBUG_UTILS_MESSAGE_TYPE_PERFORMANCE_BIT_EXT,
      .pfnUserCallback = FailTest};
  const auto create = reinterpret_cast<PFN_vkCreateDebugUtilsMessengerEXT>(
      vkGetInstanceProcAddr(instance, "vkCreateDebugUtilsMessengerEXT"));
  static VkDebugUtilsMessengerEXT messenger = VK_NULL_HANDLE;
  EXPECT_EQ(create(instance, &info, nullptr, &messenger), VK_SUCCESS);
}

VkInstance CreateInstance() {
  const char* const layer = "VK_LAYER_KHRONOS_validation";
  const std::array extensions = {VK_EXT_DEBUG_UTILS_EXTENSION_NAME,
                                 VK_EXT_VALIDATION_FEATURES_EXTENSION_NAME};
  const auto synchronization = VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT;
  // Its cache would be a file outside the test's folder.
  const auto cache = VK_VALIDATION_FEATURE_DISABLE_SHADER_VALIDATION_CACHE_EXT;
  const VkValidationFeaturesEXT features{.sType = VK_STRUCTURE_TYPE_VALIDATION_FEATURES_EXT,
                                         .enabledValidationFeatureCount = 1,
                                         .pEnabledValidationFeatures = &synchronization,
                                         .disabledValidationFeatureCount = 1,
                                         .pDisabledValidationFeatures = &cache};
  const VkApplicationInfo application{.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                      .apiVersion = VK_API_VERSION_1_3};
  const VkInstanceCreateInfo plain{.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                   .pApplicationInfo = &application};
  VkInstanceCreateInfo validated = plain;
  validated.pNext = &features;
  validated.enabledLayerCount = 1;
  validated.ppEnabledLayerNames = &layer;
  validated.enabledExtensionCount = extensions.size();
  validated.ppEnabledExtensionNames = extensions.data();
  VkInstance instance = VK_NULL_HANDLE;
  if (vkCreateInstance(&validated, nullptr, &instance) == VK_SUCCESS) {
    FailOnMessages(instance);
    return instance;
  }
  EXPECT_FALSE(DriversAreRequired()) << "install vulkan-validationlayers and a Vulkan driver";
  return vkCreateInstance(&plain, nullptr, &instance) == VK_SUCCESS ? instance : VK_NULL_HANDLE;
}

}  // namespace

VkInstance TestVulkanInstance() {
  static VkInstance instance = CreateInstance();
  return instance;
}

const Backend& TestBackend(Api api) {
  if (api == Api::kOpenCl) return OpenClBackend();
  if (api == Api::kCuda) return CudaBackend();
  if (TestVulkanInstance() == VK_NULL_HANDLE) return VulkanBackend();
  static const std::unique_ptr<Backend> validated = VulkanBackendOn(TestVulkanInstance());
  return *validated;
}

std::optional<DeviceInfo> TestDeviceInfo(Api api) {
  const absl::StatusOr<std::vector<DeviceInfo>> devices = TestBackend(api).ListDevices();
  EXPECT_EQ(devices.status(), absl::OkStatus());
  if (!devices.ok() || devices->empty()) return std::nullopt;
  const auto cpu = std::ranges::find(*devices, DeviceKind::kCpu, &DeviceInfo::kind);
  return cpu != devices->end() ? *cpu : devices->front();
}

std::unique_ptr<Device> OpenTestDevice(Api api) {
  absl::StatusOr<std::unique_ptr<Device>> device =
      TestBackend(api).Open(TestDeviceInfo(api).value_or(DeviceInfo()).index);
  EXPECT_EQ(device.status(), absl::OkStatus());
  return std::move(device).value_or(nullptr);
}

bool DriversAreRequired() {
  const char* const ci = std::getenv("CI");  // NOLINT(concurrency-mt-unsafe)
  return ci != nullptr && *ci != '\0';
}

}  // namespace hone
