#include "hone/tests/backends/application.h"

#include <vulkan/vulkan_core.h>

#include <cstdint>
#include <memory>
#include <mutex>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "gtest/gtest.h"
#include "hone/backends/cuda/cuda_backend.h"
#include "hone/backends/cuda/driver.h"
#include "hone/backends/device.h"
#include "hone/backends/device_info.h"
#include "hone/backends/opencl/cl.h"
#include "hone/backends/opencl/describe.h"
#include "hone/backends/opencl/handles.h"
#include "hone/backends/opencl/opencl_backend.h"
#include "hone/backends/vulkan/physical_device.h"
#include "hone/backends/vulkan/vulkan_backend.h"
#include "hone/keys/api.h"
#include "hone/tests/support/drivers.h"

namespace hone {
namespace {

class OpenClApplication final : public Application {
 public:
  explicit OpenClApplication(const DeviceInfo& info) {
    cl_device_id device = opencl::AllDevices().value().at(info.index);
    context_.reset(clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr));
    queue_.reset(clCreateCommandQueue(context_.get(), device, 0, nullptr));
  }

  absl::StatusOr<std::unique_ptr<Device>> Adopt() override {
    return AdoptOpenClDevice(context_.get(), queue_.get());
  }

  void Submit(absl::FunctionRef<void(void*)> record) override { record(queue_.get()); }

 private:
  opencl::OwnedContext context_;
  opencl::OwnedQueue queue_;
};

class CudaApplication final : public Application {
 public:
  explicit CudaApplication(const DeviceInfo& info) : index_(info.index) {
    driver_.cuDevicePrimaryCtxRetain(&context_, index_);
    driver_.cuCtxPushCurrent(context_);
    driver_.cuStreamCreate(&stream_, CU_STREAM_NON_BLOCKING);
    // hone must cope with a thread that has no current context.
    driver_.cuCtxPopCurrent(&context_);
  }
  ~CudaApplication() override {
    driver_.cuStreamDestroy(stream_);
    driver_.cuDevicePrimaryCtxRelease(index_);
  }

  absl::StatusOr<std::unique_ptr<Device>> Adopt() override {
    return AdoptCudaDevice(context_, stream_);
  }

  void Submit(absl::FunctionRef<void(void*)> record) override { record(stream_); }

 private:
  const cuda::Driver& driver_ = *cuda::Driver::Load().value();
  const int index_;
  CUcontext context_ = nullptr;
  CUstream stream_ = nullptr;
};

class VulkanApplication final : public Application {
 public:
  explicit VulkanApplication(const DeviceInfo& info) {
    uint32_t count = 0;
    vkEnumeratePhysicalDevices(TestVulkanInstance(), &count, nullptr);
    std::vector<VkPhysicalDevice> devices(count);
    vkEnumeratePhysicalDevices(TestVulkanInstance(), &count, devices.data());
    bool can_push = false;
    for (VkPhysicalDevice device : devices) {
      const auto physical = vulkan::PhysicalDevice::Query(device, handles_.api_version);
      if (!physical.ok() || physical->info.adapter != info.adapter) continue;
      handles_.physical_device = device;
      handles_.queue_family = physical->compute_family;
      can_push = physical->HasExtension(VK_KHR_PUSH_DESCRIPTOR_EXTENSION_NAME);
    }
    const float priority = 1;
    const VkDeviceQueueCreateInfo queue{.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                        .queueFamilyIndex = handles_.queue_family,
                                        .queueCount = 1,
                                        .pQueuePriorities = &priority};
    const char* const extension = VK_KHR_PUSH_DESCRIPTOR_EXTENSION_NAME;
    const VkDeviceCreateInfo device{.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                    .queueCreateInfoCount = 1,
                                    .pQueueCreateInfos = &queue,
                                    .enabledExtensionCount = can_push ? 1U : 0U,
                                    .ppEnabledExtensionNames = &extension};
    EXPECT_EQ(vkCreateDevice(handles_.physical_device, &device, nullptr, &handles_.device),
              VK_SUCCESS);
    vkGetDeviceQueue(handles_.device, handles_.queue_family, 0, &handles_.queue);
    const VkCommandPoolCreateInfo pool{.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                       .queueFamilyIndex = handles_.queue_family};
    EXPECT_EQ(vkCreateCommandPool(handles_.device, &pool, nullptr, &pool_), VK_SUCCESS);
  }

  ~VulkanApplication() override {
    vkDeviceWaitIdle(handles_.device);
    vkDestroyCommandPool(handles_.device, pool_, nullptr);
    vkDestroyDevice(handles_.device, nullptr);
  }

  absl::StatusOr<std::unique_ptr<Device>> Adopt() override { return AdoptVulkanDevice(handles_); }

  void Submit(absl::FunctionRef<void(void*)> record) override {
    const VkCommandBufferAllocateInfo allocation{
        .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
        .commandPool = pool_,
        .commandBufferCount = 1};
    VkCommandBuffer commands = VK_NULL_HANDLE;
    ASSERT_EQ(vkAllocateCommandBuffers(handles_.device, &allocation, &commands), VK_SUCCESS);
    const VkCommandBufferBeginInfo begin{.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
    vkBeginCommandBuffer(commands, &begin);
    record(commands);
    vkEndCommandBuffer(commands);
    const VkSubmitInfo submit{.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                              .commandBufferCount = 1,
                              .pCommandBuffers = &commands};
    const std::scoped_lock lock(queue_mutex_);
    EXPECT_EQ(vkQueueSubmit(handles_.queue, 1, &submit, VK_NULL_HANDLE), VK_SUCCESS);
  }

 private:
  std::mutex queue_mutex_;
  VulkanHandles handles_{.queue_mutex = &queue_mutex_};
  VkCommandPool pool_ = VK_NULL_HANDLE;
};

}  // namespace

std::unique_ptr<Application> Application::Start(Api api) {
  const DeviceInfo info = TestDeviceInfo(api).value_or(DeviceInfo());
  if (api == Api::kOpenCl) return std::make_unique<OpenClApplication>(info);
  if (api == Api::kCuda) return std::make_unique<CudaApplication>(info);
  return std::make_unique<VulkanApplication>(info);
}

}  // namespace hone
