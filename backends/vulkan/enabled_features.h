#ifndef HONE_BACKENDS_VULKAN_ENABLED_FEATURES_H_
#define HONE_BACKENDS_VULKAN_ENABLED_FEATURES_H_

namespace hone {

// The optional features that a VkDevice was created with, which Vulkan cannot be asked for later.
// A shader that needs one that is off is refused. The names are Vulkan's.
// VulkanHandles::create_info says more, with less work.
struct VulkanFeatures {
  bool shader_float16 = false;
  bool shader_float64 = false;
  bool shader_int8 = false;
  bool shader_int16 = false;
  bool shader_int64 = false;
  bool storage_buffer_8bit_access = false;
  bool storage_buffer_16bit_access = false;
  bool shader_buffer_int64_atomics = false;
  bool shader_buffer_float32_atomic_add = false;
  bool vulkan_memory_model = false;
  bool cooperative_matrix = false;
  bool subgroup_size_control = false;  // Counts on Vulkan 1.3 and later.
  bool maintenance4 = false;           // Likewise.
  bool buffer_device_address = false;
  bool shader_storage_image_read_without_format = false;
  bool shader_storage_image_write_without_format = false;
  bool shader_bfloat16_type = false;
  bool shader_float8 = false;
};

}  // namespace hone

#endif  // HONE_BACKENDS_VULKAN_ENABLED_FEATURES_H_
