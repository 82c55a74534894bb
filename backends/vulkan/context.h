#ifndef HONE_BACKENDS_VULKAN_CONTEXT_H_
#define HONE_BACKENDS_VULKAN_CONTEXT_H_

#include <vulkan/vulkan_core.h>

#include <utility>

#include "hone/backends/device_health.h"
#include "hone/backends/vulkan/descriptor_sets.h"
#include "hone/backends/vulkan/feature_set.h"
#include "hone/backends/vulkan/physical_device.h"
#include "hone/backends/vulkan/vulkan_backend.h"

namespace hone::vulkan {

// What a launch records with. They are the driver's own functions, which skip the loader.
struct LaunchFunctions {
  static LaunchFunctions Of(VkDevice device) {
    const auto find = [device]<typename Function>(Function& function, const char* name) {
      function = reinterpret_cast<Function>(vkGetDeviceProcAddr(device, name));
    };
    LaunchFunctions functions;
    find(functions.bind_pipeline, "vkCmdBindPipeline");
    find(functions.push_descriptors, "vkCmdPushDescriptorSetWithTemplateKHR");
    find(functions.push_constants, "vkCmdPushConstants");
    find(functions.dispatch, "vkCmdDispatch");
    return functions;
  }

  PFN_vkCmdBindPipeline bind_pipeline = nullptr;
  PFN_vkCmdPushDescriptorSetWithTemplateKHR push_descriptors = nullptr;  // Null if not enabled.
  PFN_vkCmdPushConstants push_constants = nullptr;
  PFN_vkCmdDispatch dispatch = nullptr;
};

// What a device shares with its kernels, buffers and queue.
struct Context {
  ~Context() {
    if (health.hung()) return;
    descriptor_sets.ReleaseAll();
    if (owns_device) vkDestroyDevice(handles.device, nullptr);
  }

  VkDevice device() const { return handles.device; }
  bool pushes_descriptors() const { return launch.push_descriptors != nullptr; }

  PhysicalDevice physical;
  VulkanHandles handles;
  FeatureSet features;
  bool owns_device = false;
  LaunchFunctions launch;
  DeviceHealth health;
  mutable DescriptorSets descriptor_sets{handles.device};
};

// Owns an object of a device.
template <typename Handle, void (*Destroy)(VkDevice, Handle, const VkAllocationCallbacks*)>
class Owned {
 public:
  explicit Owned(const Context& context) : context_(context) {}
  Owned(const Owned&) = delete;
  Owned& operator=(const Owned&) = delete;
  ~Owned() { Reset(); }

  Handle get() const { return handle_; }

  // Calls a vkCreate* function, in place of the object so far.
  VkResult Create(auto create, const auto& info) {
    Reset();
    Handle handle = VK_NULL_HANDLE;
    const VkResult result = create(context_.device(), &info, nullptr, &handle);
    if (result == VK_SUCCESS) handle_ = handle;
    return result;
  }

 private:
  void Reset() {
    if (handle_ == VK_NULL_HANDLE || context_.health.hung()) return;
    Destroy(context_.device(), std::exchange(handle_, VK_NULL_HANDLE), nullptr);
  }

  const Context& context_;
  Handle handle_ = VK_NULL_HANDLE;
};

}  // namespace hone::vulkan

#endif  // HONE_BACKENDS_VULKAN_CONTEXT_H_
