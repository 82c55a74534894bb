// A libcuda.so.1 for machines with no GPU. It runs no machine code. It acts out the test's kernel
// `template <int MODE> fill(unsigned n, unsigned* y)` by its name, and other kernels do nothing.
// Its times are simulated, and the stream 0x77 is always being captured.

#include <cuda.h>

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <mutex>
#include <set>
#include <string>

namespace {

enum Mode : uint8_t { kRight, kFaster, kFaults, kWrong, kTooLarge };

constexpr size_t kMemoryBytes = size_t{1} << 30;

std::atomic<CUresult> fault = CUDA_SUCCESS;  // It sticks, as a real one does.
std::atomic<double> now_ms = 0;
int any_object = 0;

template <typename T = void>
T* Pointer(CUdeviceptr address) {
  return reinterpret_cast<T*>(address);  // NOLINT(performance-no-int-to-ptr)
}

// -1 for any other kernel.
int ModeOf(CUfunction function) {
  const char* found = std::strstr(reinterpret_cast<const char*>(function), "fillILi");
  return found == nullptr ? -1 : found[std::strlen("fillILi")] - '0';
}

bool IsCaptured(CUstream stream) { return reinterpret_cast<uintptr_t>(stream) == 0x77; }

template <typename T, typename U>
CUresult Answer(T* to, U value) {
  *to = value;
  return CUDA_SUCCESS;
}

template <typename Handle>
CUresult AnyHandle(Handle* to) {
  return Answer(to, reinterpret_cast<Handle>(&any_object));
}

CUresult Copy(void* to, const void* from, size_t bytes) {
  std::memcpy(to, from, bytes);
  return fault;
}

}  // namespace

#define HONE_QUOTED(name) #name
// For a function whose arguments do not matter.
#define RETURNS(result, name)                                   \
  extern "C" CUresult Stub_##name() __asm__(HONE_QUOTED(name)); \
  CUresult Stub_##name() { return result; }

// clang-format off
RETURNS(CUDA_SUCCESS, cuCtxPopCurrent) RETURNS(CUDA_SUCCESS, cuCtxPushCurrent)
RETURNS(CUDA_SUCCESS, cuDeviceGetUuid) RETURNS(CUDA_SUCCESS, cuDevicePrimaryCtxRelease)
RETURNS(CUDA_SUCCESS, cuFuncSetAttribute) RETURNS(CUDA_SUCCESS, cuInit)
RETURNS(CUDA_SUCCESS, cuModuleUnload) RETURNS(CUDA_SUCCESS, cuStreamDestroy)
RETURNS(CUDA_SUCCESS, cuThreadExchangeStreamCaptureMode) RETURNS(fault, cuStreamQuery)
#define UNSUPPORTED(name) extern "C" CUresult Stub_##name() __asm__(HONE_QUOTED(name)); \
  CUresult Stub_##name() { return CUDA_ERROR_NOT_SUPPORTED; }
UNSUPPORTED(cuArray3DCreate) UNSUPPORTED(cuArrayDestroy) UNSUPPORTED(cuCtxGetCurrent)
UNSUPPORTED(cuFuncGetName) UNSUPPORTED(cuFuncGetParamInfo) UNSUPPORTED(cuGetErrorString)
UNSUPPORTED(cuLaunchKernelEx) UNSUPPORTED(cuMemcpy3DAsync) UNSUPPORTED(cuMemsetD8Async)
UNSUPPORTED(cuModuleEnumerateFunctions) UNSUPPORTED(cuModuleGetFunctionCount)
UNSUPPORTED(cuModuleGetGlobal) UNSUPPORTED(cuOccupancyMaxActiveBlocksPerMultiprocessor)
UNSUPPORTED(cuOccupancyMaxActiveClusters) UNSUPPORTED(cuSurfObjectCreate)
UNSUPPORTED(cuSurfObjectDestroy) UNSUPPORTED(cuTensorMapEncodeTiled) UNSUPPORTED(cuTexObjectCreate)
UNSUPPORTED(cuTexObjectDestroy)
    // clang-format on

    CUresult cuDriverGetVersion(int* version) {
  return Answer(version, CUDA_VERSION);
}
CUresult cuDeviceGetCount(int* count) { return Answer(count, 1); }
CUresult cuDeviceGet(CUdevice* device, int index) { return Answer(device, index); }
CUresult cuCtxGetDevice(CUdevice* device) { return Answer(device, 0); }
CUresult cuDeviceTotalMem(size_t* bytes, CUdevice) { return Answer(bytes, kMemoryBytes); }
CUresult cuDeviceGetName(char* name, int, CUdevice) {
  return Copy(name, "Stand-in", sizeof("Stand-in"));
}

CUresult cuGetErrorName(CUresult result, const char** name) {
  return Answer(name,
                result == CUDA_ERROR_ILLEGAL_ADDRESS ? "CUDA_ERROR_ILLEGAL_ADDRESS" : nullptr);
}

CUresult cuDeviceGetAttribute(int* value, CUdevice_attribute attribute, CUdevice) {
  switch (attribute) {
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR:
      return Answer(value, 9);
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR:
    case CU_DEVICE_ATTRIBUTE_INTEGRATED:
      return Answer(value, 0);
    case CU_DEVICE_ATTRIBUTE_WARP_SIZE:
      return Answer(value, 32);
    default:
      return Answer(value, 65536);
  }
}

CUresult cuDevicePrimaryCtxRetain(CUcontext* context, CUdevice) {
  return std::getenv("STAND_IN_IS_BUSY") != nullptr ? CUDA_ERROR_DEVICE_UNAVAILABLE
                                                    : AnyHandle(context);
}
CUresult cuStreamCreate(CUstream* stream, unsigned) { return AnyHandle(stream); }
CUresult cuStreamIsCapturing(CUstream stream, CUstreamCaptureStatus* status) {
  return Answer(
      status, IsCaptured(stream) ? CU_STREAM_CAPTURE_STATUS_ACTIVE : CU_STREAM_CAPTURE_STATUS_NONE);
}
CUresult cuStreamSynchronize(CUstream stream) {
  return IsCaptured(stream) ? CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED : fault.load();
}

CUresult cuMemAlloc(CUdeviceptr* address, size_t bytes) {
  if (bytes > kMemoryBytes) return CUDA_ERROR_OUT_OF_MEMORY;
  return Answer(address, reinterpret_cast<CUdeviceptr>(std::malloc(bytes)));
}
CUresult cuMemHostAlloc(void** pointer, size_t bytes, unsigned) {
  return Answer(pointer, std::malloc(bytes));
}
CUresult cuMemFreeHost(void* pointer) {
  std::free(pointer);
  return CUDA_SUCCESS;
}
CUresult cuMemFree(CUdeviceptr address) { return cuMemFreeHost(Pointer(address)); }
CUresult cuMemcpyHtoDAsync(CUdeviceptr to, const void* from, size_t bytes, CUstream) {
  return Copy(Pointer(to), from, bytes);
}
CUresult cuMemcpyDtoHAsync(void* to, CUdeviceptr from, size_t bytes, CUstream) {
  return Copy(to, Pointer(from), bytes);
}
CUresult cuMemcpyDtoDAsync(CUdeviceptr to, CUdeviceptr from, size_t bytes, CUstream) {
  return Copy(Pointer(to), Pointer(from), bytes);
}
CUresult cuMemsetD32Async(CUdeviceptr to, unsigned word, size_t count, CUstream) {
  std::fill_n(Pointer<unsigned>(to), count, word);
  return fault;
}

CUresult cuEventCreate(CUevent* event, unsigned) {
  return Answer(event, reinterpret_cast<CUevent>(new double));
}
CUresult cuEventDestroy(CUevent event) {
  delete reinterpret_cast<double*>(event);
  return CUDA_SUCCESS;
}
CUresult cuEventRecord(CUevent event, CUstream) {
  return Answer(reinterpret_cast<double*>(event), now_ms.load());
}
#undef cuEventElapsedTime
extern "C" CUresult cuEventElapsedTime(float* milliseconds, CUevent start, CUevent end) {
  return Answer(milliseconds, *reinterpret_cast<double*>(end) - *reinterpret_cast<double*>(start));
}

CUresult cuModuleLoadDataEx(CUmodule* module, const void*, unsigned, CUjit_option*, void**) {
  return fault != CUDA_SUCCESS ? fault.load() : AnyHandle(module);
}
CUresult cuModuleGetFunction(CUfunction* function, CUmodule, const char* name) {
  static std::mutex mutex;
  static auto* const names = new std::set<std::string>();
  const std::scoped_lock lock(mutex);
  return Answer(function, reinterpret_cast<CUfunction>(
                              const_cast<char*>(names->insert(name).first->c_str())));
}
CUresult cuFuncGetAttribute(int* value, CUfunction_attribute attribute, CUfunction function) {
  const bool is_large = ModeOf(function) == kTooLarge;
  if (attribute == CU_FUNC_ATTRIBUTE_NUM_REGS) return Answer(value, is_large ? 255 : 16);
  if (attribute == CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK)
    return Answer(value, is_large ? 256 : 1024);
  return Answer(value, 0);
}

CUresult cuLaunchKernel(CUfunction function, unsigned, unsigned, unsigned, unsigned, unsigned,
                        unsigned, unsigned, CUstream, void** parameters, void**) {
  const int mode = ModeOf(function);
  now_ms += mode == kFaster ? 1 : 2;
  if (fault != CUDA_SUCCESS || mode < 0) return fault;
  if (mode == kTooLarge) std::abort();
  if (mode == kFaults) fault = CUDA_ERROR_ILLEGAL_ADDRESS;
  const unsigned count = *static_cast<unsigned*>(parameters[0]);
  unsigned* y = *static_cast<unsigned**>(parameters[1]);
  for (unsigned i = 0; i < count; ++i) y[i] = mode == kWrong ? i : i + 1;
  return CUDA_SUCCESS;
}
