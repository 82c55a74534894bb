#include "hone/backends/opencl/image.h"

#include <array>
#include <cstddef>
#include <tuple>

#include "hone/backends/checks.h"
#include "hone/util/status_macros.h"

namespace hone::opencl {
namespace {

cl_image_format FormatOf(const ImageFormat& format) {
  constexpr auto kOrders = std::to_array<cl_channel_order>({CL_R, CL_RG, CL_RGBA});
  // In the order of ChannelType.
  constexpr auto kTypes = std::to_array<cl_channel_type>(
      {CL_UNORM_INT8, CL_UNORM_INT16, CL_SNORM_INT8, CL_SNORM_INT16, CL_UNSIGNED_INT8,
       CL_UNSIGNED_INT16, CL_UNSIGNED_INT32, CL_SIGNED_INT8, CL_SIGNED_INT16, CL_SIGNED_INT32,
       CL_HALF_FLOAT, CL_FLOAT});
  return {kOrders[format.channels / 2], kTypes[static_cast<size_t>(format.channel)]};
}

cl_mem_object_type ObjectTypeOf(const ImageShape& shape) {
  if (shape.dimensions == 3) return CL_MEM_OBJECT_IMAGE3D;
  if (shape.dimensions == 2)
    return shape.is_array ? CL_MEM_OBJECT_IMAGE2D_ARRAY : CL_MEM_OBJECT_IMAGE2D;
  return shape.is_array ? CL_MEM_OBJECT_IMAGE1D_ARRAY : CL_MEM_OBJECT_IMAGE1D;
}

absl::Status CheckLimits(cl_device_id device, const ImageType& type, const Dimensions& extent) {
  if (Query<cl_bool>(clGetDeviceInfo, device, CL_DEVICE_IMAGE_SUPPORT) == CL_FALSE) {
    return NoSuchImage(type);
  }
  const auto limit = [device](cl_device_info name) {
    return static_cast<uint32_t>(Query<size_t>(clGetDeviceInfo, device, name));
  };
  const bool is_3d = type.shape.dimensions == 3;
  return CheckExtent(type, extent,
                     {limit(is_3d ? CL_DEVICE_IMAGE3D_MAX_WIDTH : CL_DEVICE_IMAGE2D_MAX_WIDTH),
                      limit(is_3d ? CL_DEVICE_IMAGE3D_MAX_HEIGHT : CL_DEVICE_IMAGE2D_MAX_HEIGHT),
                      limit(CL_DEVICE_IMAGE3D_MAX_DEPTH)},
                     limit(CL_DEVICE_IMAGE_MAX_ARRAY_SIZE));
}

}  // namespace

absl::StatusOr<std::unique_ptr<Image>> OpenClImage::Allocate(const Context& context,
                                                             const ImageType& type,
                                                             const Dimensions& extent) {
  HONE_RETURN_IF_ERROR(CheckImageType(type));
  HONE_RETURN_IF_ERROR(CheckLimits(context.device, type, extent));
  const cl_image_format format = FormatOf(type.format);
  const auto [dimensions, is_array] = type.shape;
  const cl_image_desc description{.image_type = ObjectTypeOf(type.shape),
                                  .image_width = extent[0],
                                  .image_height = dimensions >= 2 ? extent[1] : 0,
                                  .image_depth = dimensions == 3 ? extent[2] : 0,
                                  .image_array_size = is_array ? extent[dimensions] : 0};
  cl_int code = CL_SUCCESS;
  OwnedMemory memory(clCreateImage(context.handle.get(), CL_MEM_READ_WRITE, &format, &description,
                                   nullptr, &code));
  if (code == CL_IMAGE_FORMAT_NOT_SUPPORTED || code == CL_INVALID_IMAGE_FORMAT_DESCRIPTOR) {
    return NoSuchImage(type);
  }
  HONE_RETURN_IF_ERROR(ToStatus(code, "allocating an image"));
  return std::unique_ptr<Image>(new OpenClImage(context, std::move(memory), extent,
                                                Product(extent) * type.format.texel_bytes()));
}

OpenClImage::~OpenClImage() {
  if (context_.health.hung()) std::ignore = memory_.release();
}

absl::StatusOr<OwnedSampler> CreateSampler(const Context& context, const SamplerState& state) {
  // In the order of SamplerState::Address.
  constexpr auto kModes = std::to_array<cl_addressing_mode>(
      {CL_ADDRESS_CLAMP_TO_EDGE, CL_ADDRESS_CLAMP, CL_ADDRESS_REPEAT, CL_ADDRESS_MIRRORED_REPEAT});
  cl_int code = CL_SUCCESS;
  OwnedSampler sampler(clCreateSampler(
      context.handle.get(), state.normalized ? CL_TRUE : CL_FALSE,
      kModes[static_cast<size_t>(state.address)],
      state.filter == SamplerState::Filter::kLinear ? CL_FILTER_LINEAR : CL_FILTER_NEAREST, &code));
  HONE_RETURN_IF_ERROR(ToStatus(code, "creating a sampler"));
  return sampler;
}

}  // namespace hone::opencl
