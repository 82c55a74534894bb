#ifndef HONE_TESTS_BACKENDS_SIMULATED_GPU_H_
#define HONE_TESTS_BACKENDS_SIMULATED_GPU_H_

#include <vulkan/vulkan_core.h>

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace hone {

// While it lives, every Vulkan device answers as it says. Its source file stands between the
// program and the Vulkan loader, as a layer would.
struct SimulatedGpu {
  SimulatedGpu();
  SimulatedGpu(const SimulatedGpu&) = delete;
  SimulatedGpu& operator=(const SimulatedGpu&) = delete;
  ~SimulatedGpu();

  std::optional<uint32_t> api_version;
  std::string hidden_extension;
  std::vector<VkQueueFamilyProperties> queue_families;  // Such a device cannot be opened.
  // Keeps shaders from the driver, which may lack what they use. Creating a pipeline then fails.
  bool withholds_shaders = false;

  std::optional<VkPipelineShaderStageCreateFlags> last_stage_flags;
};

}  // namespace hone

#endif  // HONE_TESTS_BACKENDS_SIMULATED_GPU_H_
