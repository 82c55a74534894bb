#include "hone/backends/opencl/opencl_backend.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <span>
#include <string_view>
#include <tuple>
#include <utility>
#include <variant>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "absl/time/time.h"
#include "hone/backends/checks.h"
#include "hone/backends/device.h"
#include "hone/backends/device_info.h"
#include "hone/backends/kernel_source.h"
#include "hone/backends/opencl/batch.h"
#include "hone/backends/opencl/cl.h"
#include "hone/backends/opencl/context.h"
#include "hone/backends/opencl/describe.h"
#include "hone/backends/opencl/handles.h"
#include "hone/backends/opencl/image.h"
#include "hone/backends/opencl/kernel.h"
#include "hone/backends/opencl/sub_buffers.h"
#include "hone/backends/opencl/wait.h"
#include "hone/keys/api.h"
#include "hone/util/errors.h"
#include "hone/util/status_macros.h"

namespace hone {
namespace opencl {
namespace {

absl::Status CannotOpen(cl_int code, std::string_view action) {
  return absl::UnavailableError(Error(code, action).message());
}

class OpenClBuffer final : public Buffer {
 public:
  OpenClBuffer(const Context& context, OwnedMemory memory, uint64_t bytes)
      : context_(context), memory_(std::move(memory)), bytes_(bytes) {}
  ~OpenClBuffer() override {
    if (context_.health.hung()) std::ignore = memory_.release();
  }

  BufferView view() const override { return {.handle = memory_.get(), .size = bytes_}; }

 private:
  const Context& context_;
  OwnedMemory memory_;
  uint64_t bytes_;
};

class OpenClDevice final : public Device {
 public:
  // hone always works on a queue of its own, since it needs order and profiling.
  static absl::StatusOr<std::unique_ptr<Device>> Create(OwnedContext context, cl_device_id device,
                                                        int index, OwnedQueue application_queue) {
    cl_int code = CL_SUCCESS;
    OwnedQueue queue(clCreateCommandQueue(context.get(), device, CL_QUEUE_PROFILING_ENABLE, &code));
    if (code != CL_SUCCESS) return CannotOpen(code, "creating a queue");
    return std::unique_ptr<Device>(new OpenClDevice(
        std::move(context), device, index, std::move(queue), std::move(application_queue)));
  }

  ~OpenClDevice() override {
    if (!context_.health.hung()) return;
    std::ignore = queue_.release();
    std::ignore = context_.handle.release();
  }

  const DeviceInfo& info() const override { return context_.info; }

  absl::StatusOr<std::unique_ptr<Kernel>> Compile(const KernelSource& source) override {
    return Load(source, "");
  }

  absl::StatusOr<std::unique_ptr<Kernel>> Load(const KernelSource& source,
                                               std::string_view binary) override {
    HONE_RETURN_IF_ERROR(context_.health.Check());
    absl::StatusOr<std::unique_ptr<Kernel>> kernel = OpenClKernel::Create(context_, source, binary);
    if (!kernel.ok()) return At(source.name, kernel.status());
    return kernel;
  }

  absl::StatusOr<std::unique_ptr<Buffer>> Allocate(uint64_t bytes) override {
    HONE_RETURN_IF_ERROR(context_.health.Check());
    cl_int code = CL_SUCCESS;
    OwnedMemory memory(clCreateBuffer(context_.handle.get(), CL_MEM_READ_WRITE,
                                      std::max<uint64_t>(bytes, 1), nullptr, &code));
    if (code != CL_SUCCESS) return Error(code, absl::StrCat("allocating ", bytes, " bytes"));
    return std::make_unique<OpenClBuffer>(context_, std::move(memory), bytes);
  }

  absl::StatusOr<std::unique_ptr<Image>> AllocateImage(const ImageType& type,
                                                       const Dimensions& extent) override {
    HONE_RETURN_IF_ERROR(context_.health.Check());
    return OpenClImage::Allocate(context_, type, extent);
  }

  absl::Status Write(std::span<const std::byte> from, const BufferView& to) override {
    return Transfer(clEnqueueWriteBuffer, to, from, "writing a buffer");
  }

  absl::Status Read(const BufferView& from, std::span<std::byte> to) override {
    return Transfer(clEnqueueReadBuffer, from, to, "reading a buffer");
  }

  absl::StatusOr<std::vector<absl::Duration>> Run(std::span<const Command> commands,
                                                  absl::Duration timeout) override {
    HONE_RETURN_IF_ERROR(CheckCommands(commands));
    const std::scoped_lock lock(queue_mutex_);
    HONE_RETURN_IF_ERROR(AwaitApplication());
    auto batch = std::make_unique<Batch>(queue_.get());
    absl::Status enqueued;
    for (const Command& command : commands) {
      enqueued = std::visit(*batch, command);
      if (!enqueued.ok()) break;
    }
    // Even after a refusal, the earlier commands must end before their buffers may go.
    const WaitStyle style =
        info().kind == DeviceKind::kCpu ? WaitStyle::kCallback : WaitStyle::kPoll;
    absl::Status finished = context_.health.Note(batch->Finish(timeout, style));
    if (context_.health.hung()) {
      std::ignore = batch.release();
      return finished;
    }
    HONE_RETURN_IF_ERROR(finished);
    HONE_RETURN_IF_ERROR(context_.health.Note(enqueued));
    return batch->Timers();
  }

  absl::Status EnqueueBarrier(void* stream) override {
    auto* queue = static_cast<cl_command_queue>(stream);
    const auto properties =
        Query<cl_command_queue_properties>(clGetCommandQueueInfo, queue, CL_QUEUE_PROPERTIES);
    if ((properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) == 0) return absl::OkStatus();
    return ToStatus(clEnqueueBarrierWithWaitList(queue, 0, nullptr, nullptr), "adding a barrier");
  }

 private:
  OpenClDevice(OwnedContext context, cl_device_id device, int index, OwnedQueue queue,
               OwnedQueue application_queue)
      : context_{.handle = std::move(context),
                 .device = device,
                 .info = DescribeDevice(device, index),
                 .view_alignment = std::max<cl_uint>(
                     Query<cl_uint>(clGetDeviceInfo, device, CL_DEVICE_MEM_BASE_ADDR_ALIGN) / 8, 1),
                 .is_nvidia = IsNvidiaDriver(device)},
        queue_(std::move(queue)),
        application_queue_(std::move(application_queue)) {}

  absl::Status AwaitApplication() {
    HONE_RETURN_IF_ERROR(context_.health.Check());
    if (application_queue_ == nullptr) return absl::OkStatus();
    return context_.health.Note(
        ExecutionStatus(clFinish(application_queue_.get()), "the application's earlier work"));
  }

  absl::Status Transfer(auto enqueue, const BufferView& view, auto host, std::string_view action) {
    if (host.empty()) return absl::OkStatus();
    HONE_RETURN_IF_ERROR(CheckTransfer(view, host.size()));
    const std::scoped_lock lock(queue_mutex_);
    HONE_RETURN_IF_ERROR(AwaitApplication());
    const cl_int code = enqueue(queue_.get(), MemoryOf(view), CL_TRUE, view.offset, host.size(),
                                host.data(), 0, nullptr, nullptr);
    // A blocking write only promises that the host's bytes were taken.
    HONE_RETURN_IF_ERROR(context_.health.Note(ExecutionStatus(clFinish(queue_.get()), action)));
    return context_.health.Note(ToStatus(code, action));
  }

  Context context_;
  std::mutex queue_mutex_;
  OwnedQueue queue_;
  OwnedQueue application_queue_;  // Null unless adopted.
};

class Platforms final : public Backend {
 public:
  Api api() const override { return Api::kOpenCl; }

  absl::StatusOr<std::vector<DeviceInfo>> ListDevices() const override {
    HONE_ASSIGN_OR_RETURN(const std::vector<cl_device_id> devices, AllDevices());
    std::vector<DeviceInfo> infos;
    infos.reserve(devices.size());
    for (cl_device_id device : devices) {
      infos.push_back(DescribeDevice(device, static_cast<int>(infos.size())));
    }
    return infos;
  }

  absl::StatusOr<std::unique_ptr<Device>> Open(int index) const override {
    HONE_ASSIGN_OR_RETURN(const std::vector<cl_device_id> devices, AllDevices());
    if (index < 0 || std::cmp_greater_equal(index, devices.size())) {
      return absl::UnavailableError(absl::StrCat("there is no device opencl:", index));
    }
    cl_device_id device = devices[index];
    cl_int code = CL_SUCCESS;
    OwnedContext context(clCreateContext(nullptr, 1, &device, nullptr, nullptr, &code));
    if (code != CL_SUCCESS) return CannotOpen(code, absl::StrCat("opening opencl:", index));
    return OpenClDevice::Create(std::move(context), device, index, nullptr);
  }
};

}  // namespace
}  // namespace opencl

const Backend& OpenClBackend() {
  static const opencl::Platforms platforms;
  return platforms;
}

absl::StatusOr<std::unique_ptr<Device>> AdoptOpenClDevice(cl_context context,
                                                          cl_command_queue queue) {
  using opencl::Query;
  if (context == nullptr || queue == nullptr ||
      Query<cl_context>(clGetCommandQueueInfo, queue, CL_QUEUE_CONTEXT) != context) {
    return absl::InvalidArgumentError("adopting a device needs a context and a queue of it");
  }
  auto* device = Query<cl_device_id>(clGetCommandQueueInfo, queue, CL_QUEUE_DEVICE);
  HONE_ASSIGN_OR_RETURN(const std::vector<cl_device_id> devices, opencl::AllDevices());
  // A sub-device has no index of its own, and takes its parent's.
  cl_device_id root = device;
  while (auto* parent = Query<cl_device_id>(clGetDeviceInfo, root, CL_DEVICE_PARENT_DEVICE)) {
    root = parent;
  }
  const auto index = static_cast<int>(std::ranges::find(devices, root) - devices.begin());
  clRetainContext(context);
  clRetainCommandQueue(queue);
  return opencl::OpenClDevice::Create(opencl::OwnedContext(context), device, index,
                                      opencl::OwnedQueue(queue));
}

}  // namespace hone
