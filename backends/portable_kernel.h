#ifndef HONE_BACKENDS_PORTABLE_KERNEL_H_
#define HONE_BACKENDS_PORTABLE_KERNEL_H_

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "hone/backends/kernel_source.h"
#include "hone/keys/api.h"

namespace hone {

// One of hone's own kernels, written once for every API. Its code keeps to what C and GLSL share,
// with the types uint, int, float and bool, and may use these words:
//
//   GLOBAL_ID, GLOBAL_SIZE             the thread's index, and the number of threads
//   TO(type, value)                    a conversion
//   FLOAT_OF(bits), BITS_OF(value)     the same 32 bits as the other type
//   FLOAT_ABS(value)
//   ATOMIC_ADD(word, value), ATOMIC_MAX(word, value)     on an integer in a buffer
//   FUNCTION                           starts the definition of a helper
struct PortableKernel {
  struct Parameter {
    std::string_view type;
    std::string_view name;
    bool is_written = false;  // Of a buffer.
  };

  std::string name;
  // A launch gives the scalars and then the buffers. There is at least one of each.
  std::vector<Parameter> scalars;
  std::vector<Parameter> buffers;
  uint32_t group_size = 1;
  std::string_view helpers;  // Functions, which see no argument.
  std::string_view body;     // Without its braces.

  KernelSource SourceFor(Api api) const;
};

}  // namespace hone

#endif  // HONE_BACKENDS_PORTABLE_KERNEL_H_
