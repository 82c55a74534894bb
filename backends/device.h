#ifndef HONE_BACKENDS_DEVICE_H_
#define HONE_BACKENDS_DEVICE_H_

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <variant>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "hone/backends/device_info.h"
#include "hone/backends/image_type.h"
#include "hone/backends/kernel_source.h"

// Status codes tell failures apart throughout this interface:
//   kInvalidArgument     the source does not compile, or the arguments do not fit the kernel
//   kFailedPrecondition  the launch exceeds a limit of the device, or the driver refuses it
//   kResourceExhausted   out of device or host memory, which may pass
//   kDeadlineExceeded    the work did not end in time; the device is unusable
//   kAborted             the device is lost, for good
//   kUnavailable         no driver, or the device cannot be opened now

namespace hone {

// Offsets of views that kernels get are multiples of this, which suits every driver.
inline constexpr uint64_t kViewAlignment = 4096;

// A range of a cl_mem, of a VkBuffer, or after a CUDA device pointer. Owns nothing.
struct BufferView {
  void* handle = nullptr;
  uint64_t offset = 0;
  uint64_t size = 0;
  // Guard bytes after the range. A backend whose driver drops writes past the end of a binding
  // binds these too, unless the kernel asks for the buffer's length.
  uint64_t slack = 0;

  BufferView Slice(uint64_t from, uint64_t bytes) const { return {handle, offset + from, bytes}; }
};

struct Scalar {
  // What a dispatcher checks besides the size. A narrow float may well be passed as an integer.
  enum class Family : uint8_t { kUnknown, kInteger, kFloat };

  uint64_t bits = 0;
  uint32_t size = 0;
  Family family = Family::kUnknown;

  template <typename T>
  static Scalar Of(T value) {
    static_assert(sizeof(T) <= sizeof(bits));
    Scalar scalar{.size = sizeof(T)};
    if (std::is_floating_point_v<T>) scalar.family = Family::kFloat;
    if (std::is_integral_v<T> && sizeof(T) >= sizeof(float)) scalar.family = Family::kInteger;
    std::memcpy(&scalar.bits, &value, sizeof(T));
    return scalar;
  }
};

// An OpenCL __local argument. CUDA adds these up as its dynamic shared memory, and Vulkan skips
// them.
struct LocalMemory {
  uint64_t bytes = 0;
};

// A cl_mem that is an image, a VkImageView, or a CUDA texture or surface object. Owns nothing.
struct ImageView {
  void* handle = nullptr;
  Dimensions extent = {1, 1, 1};  // As ImageShape says.
  // Vulkan only: the image's VkImageLayout, where 0 stands for GENERAL, and a VkSampler for a
  // combined image sampler, where null stands for the declared one.
  uint32_t layout = 0;
  void* sampler = nullptr;
};

// A cl_sampler or a VkSampler. Null stands for the declared one.
struct Sampler {
  void* handle = nullptr;
};

// OpenCL and CUDA take them in order. In Vulkan, scalars are the push constants in order, and the
// others are bindings 0, 1, ... of set 0 unless KernelSource::arguments places them elsewhere.
using KernelArgument = std::variant<BufferView, Scalar, LocalMemory, ImageView, Sampler>;

// Device memory. Must not outlive its device.
class Buffer {
 public:
  virtual ~Buffer() = default;
  virtual BufferView view() const = 0;
};

// An image in device memory. Must not outlive its device.
class Image {
 public:
  virtual ~Image() = default;
  virtual ImageView view() const = 0;
  // Of all its texels, side by side.
  virtual uint64_t bytes() const = 0;
};

// A compiled kernel with a fixed workgroup size. Must not outlive its device.
class Kernel {
 public:
  virtual ~Kernel() = default;

  // Equal for two kernels only if they run the same code with the same workgroup size.
  virtual std::string CodeFingerprint() const = 0;

  // What Device::Load makes this kernel from again. Empty where the driver gives nothing.
  virtual std::string Binary() const { return ""; }

  // The ID of each specialization constant that compiling has set, by its definition's name. Those
  // of the workgroup size are local_size_x, _y and _z. Empty for a kernel from Device::Load.
  virtual std::map<std::string, uint32_t> ConstantIds() const { return {}; }

  // What the compiler says that it takes, such as "registers". Empty where the driver does not say.
  virtual std::map<std::string, double> Resources() const { return {}; }

  // Whether the arguments fit the kernel, and the launch fits the device. Launches nothing.
  virtual absl::Status Check(const Dimensions& groups,
                             std::span<const KernelArgument> arguments) const = 0;

  // The hot path: enqueues on a cl_command_queue or a CUstream, or records into a VkCommandBuffer,
  // without checking or waiting. Thread-safe for different streams.
  virtual absl::Status Enqueue(void* stream, const Dimensions& groups,
                               std::span<const KernelArgument> arguments) const = 0;
};

struct LaunchCommand {
  const Kernel* kernel = nullptr;
  Dimensions groups = {1, 1, 1};
  std::vector<KernelArgument> arguments;
};
struct CopyCommand {
  BufferView from;
  BufferView to;
};
// All of an image's texels, to or from the start of a view where they lie row by row with no gaps.
struct ImageCopyCommand {
  enum class Direction : uint8_t { kToImage, kToBuffer };

  const Image* image = nullptr;
  BufferView buffer;  // Its offset is a multiple of 16.
  Direction direction = Direction::kToImage;
};
struct FillCommand {
  BufferView buffer;  // Its offset and size are multiples of 4.
  uint32_t pattern = 0;
};
// These come in pairs that do not nest, around at least one command.
struct StartTimer {};
struct StopTimer {};
using Command =
    std::variant<LaunchCommand, CopyCommand, ImageCopyCommand, FillCommand, StartTimer, StopTimer>;

// A device that hone opened or adopted. Thread-safe. Write, Read and Run take turns on the queue,
// and return when the device has finished.
class Device {
 public:
  virtual ~Device() = default;

  virtual const DeviceInfo& info() const = 0;

  // A compile error carries the compiler's log. A kernel whose workgroup or shared memory exceeds
  // the device's limits may be refused here already.
  virtual absl::StatusOr<std::unique_ptr<Kernel>> Compile(const KernelSource& source) = 0;
  // The same, from the Binary() that this source gave on this adapter. After an error, Compile.
  virtual absl::StatusOr<std::unique_ptr<Kernel>> Load(const KernelSource& source,
                                                       std::string_view /*binary*/) {
    return Compile(source);
  }

  virtual absl::StatusOr<std::unique_ptr<Buffer>> Allocate(uint64_t bytes) = 0;
  // Images are optional in every API, and so are most formats.
  virtual absl::StatusOr<std::unique_ptr<Image>> AllocateImage(const ImageType& /*type*/,
                                                               const Dimensions& /*extent*/) {
    return absl::FailedPreconditionError("the device has no images");
  }
  virtual absl::Status Write(std::span<const std::byte> from, const BufferView& to) = 0;
  virtual absl::Status Read(const BufferView& from, std::span<std::byte> to) = 0;

  // Checks every launch, then runs the commands in order, each after the one before has ended.
  // Returns the device's time for each timer. No timer counts code that a driver generates lazily.
  virtual absl::StatusOr<std::vector<absl::Duration>> Run(std::span<const Command> commands,
                                                          absl::Duration timeout) = 0;

  // Makes the kernels that a stream gets from now on wait for the earlier ones, and see what they
  // wrote. A stream that is in order needs nothing.
  virtual absl::Status EnqueueBarrier(void* /*stream*/) { return absl::OkStatus(); }

  // Whether the stream's work is going into a graph, so that nothing may be timed or waited for.
  virtual bool IsCapturing(void* /*stream*/) const { return false; }

  // Whether hone may use the queue at moments that the application does not know of.
  virtual absl::Status CheckBackgroundUse() const { return absl::OkStatus(); }
};

// A compiler that needs no open device, so that it can run in a process of its own. Thread-safe.
class OfflineCompiler {
 public:
  virtual ~OfflineCompiler() = default;

  // A binary for Device::Load. It fails as Device::Compile does.
  virtual absl::StatusOr<std::string> Compile(const DeviceInfo& device,
                                              const KernelSource& source) const = 0;
};

// One API's drivers.
class Backend {
 public:
  virtual ~Backend() = default;

  virtual Api api() const = 0;
  // Empty, not an error, where no driver is installed.
  virtual absl::StatusOr<std::vector<DeviceInfo>> ListDevices() const = 0;
  virtual absl::StatusOr<std::unique_ptr<Device>> Open(int index) const = 0;
  // Null where only a device can compile.
  virtual const OfflineCompiler* offline_compiler() const { return nullptr; }
};

}  // namespace hone

#endif  // HONE_BACKENDS_DEVICE_H_
