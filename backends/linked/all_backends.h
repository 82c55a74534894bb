#ifndef HONE_BACKENDS_LINKED_ALL_BACKENDS_H_
#define HONE_BACKENDS_LINKED_ALL_BACKENDS_H_

#include <vector>

#include "hone/backends/device.h"
#include "hone/backends/opencl/opencl_backend.h"
#include "hone/backends/vulkan/vulkan_backend.h"

namespace hone {

// Vulkan is first because it opens and compiles several times faster.
inline std::vector<const Backend*> AllBackends() { return {&VulkanBackend(), &OpenClBackend()}; }

}  // namespace hone

#endif  // HONE_BACKENDS_LINKED_ALL_BACKENDS_H_
