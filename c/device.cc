// Devices and their buffers.

#include <span>
#include <utility>

#include "absl/strings/str_cat.h"
#include "hone/backends/linked/all_backends.h"
#include "hone/backends/opencl/opencl_backend.h"
#include "hone/backends/select.h"
#include "hone/backends/vulkan/vulkan_backend.h"
#include "hone/c/boundary.h"
#include "hone/c/objects.h"
#include "hone/util/status_macros.h"

#ifdef HONE_HAS_CUDA
#include "hone/backends/cuda/cuda_backend.h"
#endif

namespace {

using hone::c::Clear;
using hone::c::Guard;
using hone::c::Require;
using DeviceOrError = absl::StatusOr<std::unique_ptr<hone::Device>>;

// `open` takes the queue's mutex.
hone_status NewDevice(hone_device** device, const auto& open) {
  Clear(device);
  return Guard([&]() -> absl::Status {
    HONE_RETURN_IF_ERROR(Require({{"device", device}}));
    auto made = std::make_unique<hone_device>();
    HONE_ASSIGN_OR_RETURN(made->device, open(made->queue_mutex));
    made->description = Describe(made->device->info());
    *device = made.release();
    return absl::OkStatus();
  });
}

absl::StatusOr<hone::BufferView> RangeOf(const hone_buffer* buffer, uint64_t offset,
                                         const void* bytes, size_t size) {
  HONE_RETURN_IF_ERROR(Require({{"buffer", buffer}, {"the host's memory", bytes}}));
  const hone::BufferView whole = buffer->buffer->view();
  if (offset > whole.size || size > whole.size - offset) {
    return absl::InvalidArgumentError(
        absl::StrCat(size, " bytes at offset ", offset, " do not fit a buffer of ", whole.size));
  }
  return whole.Slice(offset, size);
}

}  // namespace

hone_status hone_device_open(const char* selector, hone_device** device) {
  return NewDevice(device, [&](std::mutex& /*queue_mutex*/) {
    return hone::OpenDevice(hone::AllBackends(), selector != nullptr ? selector : "");
  });
}

hone_status hone_device_adopt_opencl(void* context, void* queue, hone_device** device) {
  return NewDevice(device, [&](std::mutex& /*queue_mutex*/) -> DeviceOrError {
    HONE_RETURN_IF_ERROR(Require({{"context", context}, {"queue", queue}}));
    return hone::AdoptOpenClDevice(static_cast<cl_context>(context),
                                   static_cast<cl_command_queue>(queue));
  });
}

hone_status hone_device_adopt_cuda([[maybe_unused]] void* context, [[maybe_unused]] void* stream,
                                   hone_device** device) {
  return NewDevice(device, [&](std::mutex& /*queue_mutex*/) -> DeviceOrError {
#ifdef HONE_HAS_CUDA
    return hone::AdoptCudaDevice(static_cast<CUctx_st*>(context),
                                 static_cast<CUstream_st*>(stream));
#else
    return absl::UnavailableError("this hone was built without CUDA's headers");
#endif
  });
}

hone_status hone_device_adopt_vulkan(const hone_vulkan_device* handles, hone_device** device) {
  return NewDevice(device, [&](std::mutex& queue_mutex) -> DeviceOrError {
    HONE_RETURN_IF_ERROR(Require({{"handles", handles}}));
    HONE_RETURN_IF_ERROR(Require({{"create_info", handles->create_info}}));
    return hone::AdoptVulkanDevice(
        {.physical_device = static_cast<VkPhysicalDevice>(handles->physical_device),
         .device = static_cast<VkDevice>(handles->device),
         .queue = static_cast<VkQueue>(handles->queue),
         .queue_family = handles->queue_family,
         .api_version = handles->api_version,
         .queue_mutex = &queue_mutex,
         .create_info = static_cast<const VkDeviceCreateInfo*>(handles->create_info)});
  });
}

void hone_device_lock_queue(hone_device* device) {
  if (device != nullptr) device->queue_mutex.lock();
}

void hone_device_unlock_queue(hone_device* device) {
  if (device != nullptr) device->queue_mutex.unlock();
}

const char* hone_device_description(const hone_device* device) {
  return device != nullptr ? device->description.c_str() : "";
}

void hone_device_free(hone_device* device) { delete device; }

hone_status hone_buffer_create(hone_device* device, uint64_t size, hone_buffer** buffer) {
  Clear(buffer);
  return Guard([&]() -> absl::Status {
    HONE_RETURN_IF_ERROR(Require({{"device", device}, {"buffer", buffer}}));
    HONE_ASSIGN_OR_RETURN(std::unique_ptr<hone::Buffer> made, device->device->Allocate(size));
    *buffer = new hone_buffer{device->device.get(), std::move(made)};
    return absl::OkStatus();
  });
}

hone_status hone_buffer_write(hone_buffer* buffer, uint64_t offset, const void* from, size_t size) {
  return Guard([&]() -> absl::Status {
    HONE_ASSIGN_OR_RETURN(const hone::BufferView range, RangeOf(buffer, offset, from, size));
    return buffer->device->Write({static_cast<const std::byte*>(from), size}, range);
  });
}

hone_status hone_buffer_read(const hone_buffer* buffer, uint64_t offset, void* to, size_t size) {
  return Guard([&]() -> absl::Status {
    HONE_ASSIGN_OR_RETURN(const hone::BufferView range, RangeOf(buffer, offset, to, size));
    return buffer->device->Read(range, {static_cast<std::byte*>(to), size});
  });
}

hone_argument hone_buffer_as_argument(const hone_buffer* buffer) {
  const hone::BufferView view = buffer != nullptr ? buffer->buffer->view() : hone::BufferView();
  return hone_buffer_argument(view.handle, view.offset, view.size);
}

void hone_buffer_free(hone_buffer* buffer) { delete buffer; }
