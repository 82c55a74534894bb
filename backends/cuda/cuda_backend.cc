#include "hone/backends/cuda/cuda_backend.h"

#include <algorithm>
#include <mutex>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "hone/backends/checks.h"
#include "hone/backends/cuda/compiler.h"
#include "hone/backends/cuda/context.h"
#include "hone/backends/cuda/describe.h"
#include "hone/backends/cuda/image.h"
#include "hone/backends/cuda/kernel.h"
#include "hone/backends/cuda/queue.h"
#include "hone/util/errors.h"
#include "hone/util/status_macros.h"

namespace hone {
namespace cuda {
namespace {

absl::Status CannotOpen(const absl::Status& cause) {
  return absl::UnavailableError(cause.message());
}

class CudaBuffer final : public Buffer {
 public:
  CudaBuffer(const Context& context, CUdeviceptr address, uint64_t bytes)
      : context_(context), address_(address), bytes_(bytes) {}
  ~CudaBuffer() override {
    if (context_.health.hung()) return;
    const ScopedContext current(context_);
    context_.driver.cuMemFree(address_);
  }

  BufferView view() const override { return {.handle = AsPointer(address_), .size = bytes_}; }

 private:
  const Context& context_;
  const CUdeviceptr address_;
  const uint64_t bytes_;
};

class CudaDevice final : public Device {
 public:
  // `retained` is the device whose primary context this is, if hone holds that.
  static absl::StatusOr<std::unique_ptr<Device>> Create(
      const Driver& driver, CUcontext handle, DeviceInfo info, std::optional<CUdevice> retained,
      std::optional<CUstream> application_stream) {
    std::unique_ptr<CudaDevice> device(
        new CudaDevice(driver, handle, std::move(info), retained, application_stream));
    const ScopedContext current(device->context_);
    absl::StatusOr<std::unique_ptr<Queue>> queue = Queue::Create(device->context_);
    if (!queue.ok()) return CannotOpen(queue.status());
    device->queue_ = *std::move(queue);
    // A device that hone opens is for timing, and a worker opens it while the first kernels
    // compile.
    if (const absl::Status prepared = retained ? device->queue_->PrepareTiming() : absl::OkStatus();
        !prepared.ok()) {
      return CannotOpen(prepared);
    }
    return device;
  }

  ~CudaDevice() override {
    {
      const ScopedContext current(context_);
      queue_.reset();
    }
    if (retained_ && !context_.health.hung()) context_.driver.cuDevicePrimaryCtxRelease(*retained_);
  }

  const DeviceInfo& info() const override { return context_.info; }

  absl::StatusOr<std::unique_ptr<Kernel>> Compile(const KernelSource& source) override {
    return CreateKernel(source, cuda::Compile(info(), source));
  }

  absl::StatusOr<std::unique_ptr<Kernel>> Load(const KernelSource& source,
                                               std::string_view binary) override {
    return CreateKernel(source, CompiledKernel::Decode(source, binary));
  }

  absl::StatusOr<std::unique_ptr<Buffer>> Allocate(uint64_t bytes) override {
    HONE_RETURN_IF_ERROR(context_.health.Check());
    const ScopedContext current(context_);
    CUdeviceptr address = 0;
    HONE_RETURN_IF_ERROR(
        context_.Note(context_.driver.cuMemAlloc(&address, std::max<uint64_t>(bytes, 1)),
                      absl::StrCat("allocating ", bytes, " bytes")));
    return std::make_unique<CudaBuffer>(context_, address, bytes);
  }

  absl::StatusOr<std::unique_ptr<Image>> AllocateImage(const ImageType& type,
                                                       const Dimensions& extent) override {
    HONE_RETURN_IF_ERROR(context_.health.Check());
    return CudaImage::Allocate(context_, type, extent);
  }

  absl::Status Write(std::span<const std::byte> from, const BufferView& to) override {
    if (from.empty()) return absl::OkStatus();
    HONE_RETURN_IF_ERROR(CheckTransfer(to, from.size()));
    return InTurn([&] { return queue_->Write(from, to); });
  }

  absl::Status Read(const BufferView& from, std::span<std::byte> to) override {
    if (to.empty()) return absl::OkStatus();
    HONE_RETURN_IF_ERROR(CheckTransfer(from, to.size()));
    return InTurn([&] { return queue_->Read(from, to); });
  }

  absl::StatusOr<std::vector<absl::Duration>> Run(std::span<const Command> commands,
                                                  absl::Duration timeout) override {
    HONE_RETURN_IF_ERROR(CheckCommands(commands));
    return InTurn([&] { return queue_->Run(commands, timeout); });
  }

  bool IsCapturing(void* stream) const override {
    const ScopedContext current(context_);
    CUstreamCaptureStatus status = CU_STREAM_CAPTURE_STATUS_NONE;
    const CUresult result =
        context_.driver.cuStreamIsCapturing(static_cast<CUstream>(stream), &status);
    // That is the null stream's answer while a stream that it waits for is captured.
    return result == CUDA_ERROR_STREAM_CAPTURE_IMPLICIT || status != CU_STREAM_CAPTURE_STATUS_NONE;
  }

  absl::Status CheckBackgroundUse() const override {
    if (!application_stream_) return absl::OkStatus();
    return absl::FailedPreconditionError(
        "waiting for the application's stream could break a graph capture there; set use_workers, "
        "or "
        "adopt the context with no stream");
  }

 private:
  CudaDevice(const Driver& driver, CUcontext handle, DeviceInfo info,
             std::optional<CUdevice> retained, std::optional<CUstream> application_stream)
      : context_{.driver = driver, .handle = handle, .info = std::move(info)},
        retained_(retained),
        application_stream_(application_stream) {}

  absl::StatusOr<std::unique_ptr<Kernel>> CreateKernel(const KernelSource& source,
                                                       absl::StatusOr<CompiledKernel> compiled) {
    HONE_RETURN_IF_ERROR(context_.health.Check());
    if (!compiled.ok()) return At(source.name, compiled.status());
    absl::StatusOr<std::unique_ptr<Kernel>> kernel =
        CudaKernel::Create(context_, source, *std::move(compiled));
    if (!kernel.ok()) return At(source.name, kernel.status());
    return kernel;
  }

  template <typename Work>
  std::invoke_result_t<Work> InTurn(Work work) {
    const std::scoped_lock lock(queue_mutex_);
    HONE_RETURN_IF_ERROR(context_.health.Check());
    const ScopedContext current(context_);
    // Work that is being captured does not run, and waiting for it would end the capture.
    if (application_stream_ && !IsCapturing(*application_stream_)) {
      HONE_RETURN_IF_ERROR(context_.Note(context_.driver.cuStreamSynchronize(*application_stream_),
                                         "the application's earlier work"));
    }
    return work();
  }

  Context context_;
  const std::optional<CUdevice> retained_;
  const std::optional<CUstream> application_stream_;
  std::mutex queue_mutex_;
  std::unique_ptr<Queue> queue_;
};

absl::StatusOr<DeviceInfo> DescribeDevice(int index) {
  absl::StatusOr<std::vector<DeviceInfo>> devices = DescribeDevices();
  if (!devices.ok()) return CannotOpen(devices.status());
  if (index >= 0 && index < std::ssize(*devices)) return std::move((*devices)[index]);
  return absl::UnavailableError(absl::StrCat("there is no device cuda:", index));
}

class Gpus final : public Backend, public OfflineCompiler {
 public:
  Api api() const override { return Api::kCuda; }

  absl::StatusOr<std::vector<DeviceInfo>> ListDevices() const override { return DescribeDevices(); }

  absl::StatusOr<std::unique_ptr<Device>> Open(int index) const override {
    HONE_ASSIGN_OR_RETURN(DeviceInfo info, DescribeDevice(index));
    const Driver& driver = **Driver::Load();
    CUdevice device = 0;
    driver.cuDeviceGet(&device, index);
    CUcontext context = nullptr;
    if (const CUresult result = driver.cuDevicePrimaryCtxRetain(&context, device);
        result != CUDA_SUCCESS) {
      return CannotOpen(driver.Error(result, absl::StrCat("opening cuda:", index)));
    }
    return CudaDevice::Create(driver, context, std::move(info), device, std::nullopt);
  }

  const OfflineCompiler* offline_compiler() const override { return this; }

  absl::StatusOr<std::string> Compile(const DeviceInfo& device,
                                      const KernelSource& source) const override {
    const absl::StatusOr<CompiledKernel> compiled = cuda::Compile(device, source);
    if (!compiled.ok()) return At(source.name, compiled.status());
    return compiled->Encode(source);
  }
};

}  // namespace
}  // namespace cuda

const Backend& CudaBackend() {
  static const cuda::Gpus gpus;
  return gpus;
}

absl::StatusOr<std::unique_ptr<Device>> AdoptCudaDevice(CUcontext context,
                                                        std::optional<CUstream> stream) {
  const absl::StatusOr<const cuda::Driver*> loaded = cuda::Driver::Load();
  if (!loaded.ok()) return cuda::CannotOpen(loaded.status());
  const cuda::Driver& driver = **loaded;
  if (context == nullptr) driver.cuCtxGetCurrent(&context);
  if (context == nullptr) {
    return absl::InvalidArgumentError(
        "this thread has no CUDA context to adopt; pass one, or call cudaSetDevice first");
  }
  CUdevice device = 0;
  {
    const cuda::Context adopted = {.driver = driver, .handle = context};
    const cuda::ScopedContext current(adopted);
    HONE_RETURN_IF_ERROR(driver.ToStatus(driver.cuCtxGetDevice(&device), "adopting the context"));
  }
  // The driver numbers its devices as it lists them.
  HONE_ASSIGN_OR_RETURN(DeviceInfo info, cuda::DescribeDevice(device));
  return cuda::CudaDevice::Create(driver, context, std::move(info), std::nullopt, stream);
}

}  // namespace hone
