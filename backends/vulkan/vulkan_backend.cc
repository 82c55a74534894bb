#include "hone/backends/vulkan/vulkan_backend.h"

#include <vulkan/vulkan_core.h>

#include <cstdint>
#include <memory>
#include <mutex>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "hone/backends/device.h"
#include "hone/backends/device_info.h"
#include "hone/backends/vulkan/device.h"
#include "hone/backends/vulkan/feature_set.h"
#include "hone/backends/vulkan/logical_device.h"
#include "hone/backends/vulkan/physical_device.h"
#include "hone/backends/vulkan/result.h"
#include "hone/keys/api.h"
#include "hone/util/status_macros.h"

namespace hone {
namespace vulkan {
namespace {

absl::Status Unavailable(VkResult result) {
  return absl::UnavailableError(ToStatus(result, "starting Vulkan").message());
}

// Null where there is no driver. Starting drivers is slow, so one instance lasts for the process.
absl::StatusOr<VkInstance> SharedInstance() {
  static std::mutex mutex;
  static VkInstance instance = VK_NULL_HANDLE;
  const std::scoped_lock lock(mutex);
  if (instance != VK_NULL_HANDLE) return instance;
  const VkApplicationInfo application{.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                      .pEngineName = "hone",
                                      .apiVersion = kNewestApiVersion};
  const VkInstanceCreateInfo info{.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                  .pApplicationInfo = &application};
  VkInstance created = VK_NULL_HANDLE;
  const VkResult result = vkCreateInstance(&info, nullptr, &created);
  if (result == VK_SUCCESS) {
    instance = created;
  } else if (result != VK_ERROR_INCOMPATIBLE_DRIVER) {
    return Unavailable(result);
  }
  return instance;
}

class Drivers final : public Backend {
 public:
  // Null stands for the shared instance.
  explicit Drivers(VkInstance instance) : instance_(instance) {}

  Api api() const override { return Api::kVulkan; }

  absl::StatusOr<std::vector<DeviceInfo>> ListDevices() const override {
    HONE_ASSIGN_OR_RETURN(const std::vector<PhysicalDevice> devices, UsableDevices());
    std::vector<DeviceInfo> infos;
    infos.reserve(devices.size());
    for (const PhysicalDevice& device : devices) infos.push_back(device.info);
    return infos;
  }

  absl::StatusOr<std::unique_ptr<Device>> Open(int index) const override {
    HONE_ASSIGN_OR_RETURN(std::vector<PhysicalDevice> devices, UsableDevices());
    if (index < 0 || std::cmp_greater_equal(index, devices.size())) {
      return absl::UnavailableError(absl::StrCat("there is no device vulkan:", index));
    }
    const SupportedFeatures supported(devices[index]);
    const VkDeviceCreateInfo features = supported.create_info();
    HONE_ASSIGN_OR_RETURN(VulkanHandles handles, CreateLogicalDevice(devices[index], features));
    handles.create_info = &features;
    return VulkanDevice::Create(std::move(devices[index]), handles, /*owns_device=*/true);
  }

  // `unusable` gets a line for each of the others.
  absl::StatusOr<std::vector<PhysicalDevice>> UsableDevices(
      std::vector<std::string>* unusable = nullptr) const {
    HONE_ASSIGN_OR_RETURN(VkInstance instance,
                          instance_ != VK_NULL_HANDLE ? instance_ : SharedInstance());
    std::vector<PhysicalDevice> devices;
    if (instance == VK_NULL_HANDLE) return devices;
    uint32_t count = 0;
    VkResult result = vkEnumeratePhysicalDevices(instance, &count, nullptr);
    // The answer when drivers are installed without their hardware.
    if (result == VK_ERROR_INITIALIZATION_FAILED) return devices;
    std::vector<VkPhysicalDevice> handles(count);
    if (result == VK_SUCCESS) result = vkEnumeratePhysicalDevices(instance, &count, handles.data());
    if (result < VK_SUCCESS) return Unavailable(result);
    handles.resize(count);
    for (VkPhysicalDevice handle : handles) {
      absl::StatusOr<PhysicalDevice> device = PhysicalDevice::Query(handle, kNewestApiVersion);
      if (device.ok()) {
        device->info.index = static_cast<int>(devices.size());
        devices.push_back(*std::move(device));
      } else if (unusable != nullptr) {
        unusable->emplace_back(device.status().message());
      }
    }
    return devices;
  }

 private:
  VkInstance instance_;
};

}  // namespace
}  // namespace vulkan

const Backend& VulkanBackend() {
  static const vulkan::Drivers drivers(VK_NULL_HANDLE);
  return drivers;
}

std::vector<std::string> UnusableVulkanDevices() {
  std::vector<std::string> unusable;
  // ListDevices reports a driver that does not start.
  vulkan::Drivers(VK_NULL_HANDLE).UsableDevices(&unusable).IgnoreError();
  return unusable;
}

std::unique_ptr<Backend> VulkanBackendOn(VkInstance instance) {
  return std::make_unique<vulkan::Drivers>(instance);
}

absl::StatusOr<std::unique_ptr<Device>> AdoptVulkanDevice(const VulkanHandles& handles) {
  if (handles.physical_device == VK_NULL_HANDLE || handles.device == VK_NULL_HANDLE ||
      handles.queue == VK_NULL_HANDLE) {
    return absl::InvalidArgumentError("adopting needs a physical device, a device and a queue");
  }
  if (handles.api_version < VK_API_VERSION_1_2) {
    return absl::InvalidArgumentError("adopting needs Vulkan 1.2 or later as the api_version");
  }
  HONE_ASSIGN_OR_RETURN(
      vulkan::PhysicalDevice physical,
      vulkan::PhysicalDevice::Query(handles.physical_device, handles.api_version));
  if (handles.queue_family >= physical.queue_families.size() ||
      (physical.queue_families[handles.queue_family].queueFlags & VK_QUEUE_COMPUTE_BIT) == 0) {
    return absl::InvalidArgumentError(
        absl::StrCat("queue family ", handles.queue_family, " cannot compute"));
  }
  return vulkan::VulkanDevice::Create(std::move(physical), handles, /*owns_device=*/false);
}

void ReleaseDescriptorSets(Device& device, VkCommandBuffer commands) {
  if (auto* own = dynamic_cast<vulkan::VulkanDevice*>(&device))
    own->ReleaseDescriptorSets(commands);
}

}  // namespace hone
