#ifndef HONE_KEYS_API_H_
#define HONE_KEYS_API_H_

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace hone {

enum class Api : uint8_t { kOpenCl, kVulkan, kCuda };

// How an API's language declares a kernel. backends/portable_kernel.h fills in the $WORDS.
struct KernelDialect {
  // All that precedes the body, with $NAME, $GROUP_SIZE, $HELPERS, $SCALARS and $BUFFERS. It
  // defines the words that portable_kernel.h lists.
  std::string_view prologue;
  // One argument, with $TYPE, $NAME and its $INDEX among the buffers.
  std::string_view scalar;
  std::string_view input_buffer;
  std::string_view output_buffer;
  std::string_view between_buffers;

  // For tuner/verify/stagger.h, which edits users' kernels. The words that declare shared memory:
  std::span<const std::string_view> shared_memory_words;
  // The entry point's name where the launch does not choose it.
  std::string_view fixed_entry;
  // Defines HONE_STALL_HERE as a use of HONE_STALL(thread, workgroup, line, fence), and makes every
  // barrier end in one. It goes after any #version line.
  std::string_view staggered_barriers;
};

// All that differs between APIs outside their backends. Code reads a row, and never branches on
// which API it has.
struct ApiTraits {
  Api api;
  std::string_view name;   // In files, flags and keys: "opencl".
  std::string_view title;  // In prose, and as a T1 file's Language: "OpenCL".
  std::span<const std::string_view> source_endings;
  std::string_view what_to_install;  // Where it has no device.
  bool needs_entry;                  // Whether a launch must name its kernel.
  // Whether many threads of one process can compile well for a GPU.
  bool compiles_in_parallel;
  // Whether parameters can be specialization constants, which take far less time than a compile.
  bool specializes;
  bool has_system_headers = false;  // Whether its compiler looks for includes that hone lacks.
  bool has_null_stream = false;     // Whether a null handle is a stream too.
  KernelDialect dialect;
};

// In the order of the enumerators.
std::span<const ApiTraits> AllApis();

inline const ApiTraits& TraitsOf(Api api) { return AllApis()[static_cast<size_t>(api)]; }
inline std::string_view ApiName(Api api) { return TraitsOf(api).name; }

std::optional<Api> ApiNamed(std::string_view name);
std::vector<std::string> ApiNames();

}  // namespace hone

#endif  // HONE_KEYS_API_H_
