#include "hone/backends/cuda/image.h"

#include <algorithm>
#include <array>
#include <limits>
#include <mutex>

#include "hone/backends/checks.h"
#include "hone/util/status_macros.h"

namespace hone::cuda {
namespace {

CUarray_format FormatOf(ElementType type) {
  switch (type) {
    case ElementType::kInt8:
      return CU_AD_FORMAT_SIGNED_INT8;
    case ElementType::kInt16:
      return CU_AD_FORMAT_SIGNED_INT16;
    case ElementType::kInt32:
      return CU_AD_FORMAT_SIGNED_INT32;
    case ElementType::kUint16:
      return CU_AD_FORMAT_UNSIGNED_INT16;
    case ElementType::kUint32:
      return CU_AD_FORMAT_UNSIGNED_INT32;
    case ElementType::kFloat16:
      return CU_AD_FORMAT_HALF;
    case ElementType::kFloat32:
      return CU_AD_FORMAT_FLOAT;
    default:
      return CU_AD_FORMAT_UNSIGNED_INT8;
  }
}

// CUDA always has the layers as the depth.
Dimensions ArrayExtent(const ImageShape& shape, const Dimensions& extent) {
  return shape.dimensions == 1 ? Dimensions{extent[0], 1, extent[1]} : extent;
}

CUDA_RESOURCE_DESC ResourceOf(CUarray array) {
  CUDA_RESOURCE_DESC resource = {.resType = CU_RESOURCE_TYPE_ARRAY};
  resource.res.array.hArray = array;
  return resource;
}

}  // namespace

absl::StatusOr<std::unique_ptr<Image>> CudaImage::Allocate(const Context& context,
                                                           const ImageType& type,
                                                           const Dimensions& extent) {
  // The driver checks the real limits.
  constexpr uint32_t kAny = std::numeric_limits<int32_t>::max();
  HONE_RETURN_IF_ERROR(CheckImageType(type));
  HONE_RETURN_IF_ERROR(CheckExtent(type, extent, {kAny, kAny, kAny}, kAny));
  const auto [dimensions, is_array] = type.shape;
  const auto [width, height, depth] = ArrayExtent(type.shape, extent);
  const CUDA_ARRAY3D_DESCRIPTOR description = {
      .Width = width,
      .Height = dimensions > 1 ? height : 0,
      .Depth = dimensions > 2 || is_array ? depth : 0,
      .Format = FormatOf(type.format.stored_type()),
      .NumChannels = type.format.channels,
      .Flags = CUDA_ARRAY3D_SURFACE_LDST | (is_array ? CUDA_ARRAY3D_LAYERED : 0U)};
  const ScopedContext current(context);
  CUarray array = nullptr;
  HONE_RETURN_IF_ERROR(context.Note(context.driver.cuArray3DCreate(&array, &description),
                                    "making " + Describe(type.shape) + " of this size"));
  std::unique_ptr<CudaImage> image(new CudaImage(context, type, extent, array));
  const std::scoped_lock lock(context.images_mutex);
  context.images[array] = image.get();
  return image;
}

CudaImage::~CudaImage() {
  const std::scoped_lock lock(context_.images_mutex);
  context_.images.erase(array_);
  if (context_.health.hung()) return;
  const ScopedContext current(context_);
  for (const auto& [sampler, texture] : textures_) context_.driver.cuTexObjectDestroy(texture);
  if (surface_ != 0) context_.driver.cuSurfObjectDestroy(surface_);
  context_.driver.cuArrayDestroy(array_);
}

uint64_t CudaImage::bytes() const { return Product(extent_) * type_.format.texel_bytes(); }

absl::StatusOr<uint64_t> CudaImage::ObjectFor(const Context& context, const ImageView& view,
                                              const DeclaredArgument& argument) {
  const std::scoped_lock lock(context.images_mutex);
  const auto own = context.images.find(view.handle);
  if (own == context.images.end()) return reinterpret_cast<uintptr_t>(view.handle);
  return argument.is_written ? own->second->Surface() : own->second->Texture(argument.sampler);
}

absl::StatusOr<uint64_t> CudaImage::Surface() {
  if (surface_ != 0) return surface_;
  const ScopedContext current(context_);
  const CUDA_RESOURCE_DESC resource = ResourceOf(array_);
  HONE_RETURN_IF_ERROR(
      context_.Note(context_.driver.cuSurfObjectCreate(&surface_, &resource), "making a surface"));
  return surface_;
}

absl::StatusOr<uint64_t> CudaImage::Texture(const SamplerState& sampler) {
  // In the order of SamplerState::Address.
  constexpr std::array kModes = {CU_TR_ADDRESS_MODE_CLAMP, CU_TR_ADDRESS_MODE_BORDER,
                                 CU_TR_ADDRESS_MODE_WRAP, CU_TR_ADDRESS_MODE_MIRROR};
  const std::tuple key(sampler.filter, sampler.address, sampler.normalized);
  if (const auto found = textures_.find(key); found != textures_.end()) return found->second;
  CUDA_TEXTURE_DESC description = {};
  std::ranges::fill(description.addressMode, kModes[static_cast<size_t>(sampler.address)]);
  if (sampler.filter == SamplerState::Filter::kLinear)
    description.filterMode = CU_TR_FILTER_MODE_LINEAR;
  if (sampler.normalized) description.flags |= CU_TRSF_NORMALIZED_COORDINATES;
  if (!IsFloat(type_.format.sampled_type())) description.flags |= CU_TRSF_READ_AS_INTEGER;
  const ScopedContext current(context_);
  const CUDA_RESOURCE_DESC resource = ResourceOf(array_);
  CUtexObject texture = 0;
  HONE_RETURN_IF_ERROR(
      context_.Note(context_.driver.cuTexObjectCreate(&texture, &resource, &description, nullptr),
                    "making a texture"));
  return textures_[key] = texture;
}

CUresult CudaImage::EnqueueCopy(CUstream stream, const ImageCopyCommand& copy) const {
  const auto [width, height, depth] = ArrayExtent(type_.shape, extent_);
  CUDA_MEMCPY3D transfer = {
      .WidthInBytes = width * type_.format.texel_bytes(), .Height = height, .Depth = depth};
  const bool to_image = copy.direction == ImageCopyCommand::Direction::kToImage;
  (to_image ? transfer.dstMemoryType : transfer.srcMemoryType) = CU_MEMORYTYPE_ARRAY;
  (to_image ? transfer.dstArray : transfer.srcArray) = array_;
  (to_image ? transfer.srcMemoryType : transfer.dstMemoryType) = CU_MEMORYTYPE_DEVICE;
  (to_image ? transfer.srcDevice : transfer.dstDevice) = AddressOf(copy.buffer);
  (to_image ? transfer.srcPitch : transfer.dstPitch) = transfer.WidthInBytes;
  (to_image ? transfer.srcHeight : transfer.dstHeight) = height;
  return context_.driver.cuMemcpy3DAsync(&transfer, stream);
}

}  // namespace hone::cuda
