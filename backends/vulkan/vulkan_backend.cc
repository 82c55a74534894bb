#include "hone/backends/vulkan/vulkan_backend.h"

#include <vulkan/vulkan_core.h>

#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "hone/backends/device.h"
#include "hone/backends/device_info.h"
#include "hone/backends/vulkan/device.h"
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
    HONE_ASSIGN_OR_RETURN(const VulkanHandles handles, CreateLogicalDevice(devices[index]));
    return VulkanDevice::Create(std::move(devices[index]), handles, /*owns_device=*/true);
  }

 private:
  absl::StatusOr<std::vector<PhysicalDevice>> UsableDevices() const {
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
      if (std::optional<PhysicalDevice> device = PhysicalDevice::Query(handle, kNewestApiVersion)) {
        device->info.index = static_cast<int>(devices.size());
        devices.push_back(*std::move(device));
      }
    }
    return devices;
  }

  VkInstance instance_;
};

}  // namespace
}  // namespace vulkan

const Backend& VulkanBackend() {
  static const vulkan::Drivers drivers(VK_NULL_HANDLE);
  return drivers;
}

std::unique_ptr<Backend> VulkanBackendOn(VkInstance instance) {
  return std::make_unique<vulkan::Drivers>(instance);
}

absl::StatusOr<std::unique_ptr<Device>> AdoptVulkanDevice(const VulkanHandles& handles) {
  if (handles.physical_device == VK_NULL_HANDLE || handles.device == VK_NULL_HANDLE ||
      handles.queue == VK_NULL_HANDLE) {
    return absl::InvalidArgumentError("adopting needs a physical device, a device and a queue");
  }
  std::optional<vulkan::PhysicalDevice> physical =
      vulkan::PhysicalDevice::Query(handles.physical_device, handles.api_version);
  if (!physical.has_value()) {
    return absl::InvalidArgumentError("adopting needs Vulkan 1.2 and VK_KHR_push_descriptor");
  }
  if (handles.queue_family >= physical->queue_families.size() ||
      (physical->queue_families[handles.queue_family].queueFlags & VK_QUEUE_COMPUTE_BIT) == 0) {
    return absl::InvalidArgumentError(
        absl::StrCat("queue family ", handles.queue_family, " cannot compute"));
  }
  return vulkan::VulkanDevice::Create(*std::move(physical), handles, /*owns_device=*/false);
}

}  // namespace hone
