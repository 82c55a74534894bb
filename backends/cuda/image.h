#ifndef HONE_BACKENDS_CUDA_IMAGE_H_
#define HONE_BACKENDS_CUDA_IMAGE_H_

#include <cstdint>
#include <map>
#include <memory>
#include <tuple>

#include "absl/status/statusor.h"
#include "hone/backends/cuda/context.h"
#include "hone/backends/device.h"

namespace hone::cuda {

// A CUDA array. Kernels get a texture or a surface object for it, which is made on first use.
class CudaImage final : public Image {
 public:
  static absl::StatusOr<std::unique_ptr<Image>> Allocate(const Context& context,
                                                         const ImageType& type,
                                                         const Dimensions& extent);
  ~CudaImage() override;

  // What a kernel that declares `argument` gets. Any other handle is the application's own object.
  static absl::StatusOr<uint64_t> ObjectFor(const Context& context, const ImageView& view,
                                            const DeclaredArgument& argument);

  ImageView view() const override { return {.handle = array_, .extent = extent_}; }
  uint64_t bytes() const override;

  CUresult EnqueueCopy(CUstream stream, const ImageCopyCommand& copy) const;

 private:
  CudaImage(const Context& context, const ImageType& type, const Dimensions& extent, CUarray array)
      : context_(context), type_(type), extent_(extent), array_(array) {}

  // The caller holds the context's `images_mutex`.
  absl::StatusOr<uint64_t> Surface();
  absl::StatusOr<uint64_t> Texture(const SamplerState& sampler);

  const Context& context_;
  const ImageType type_;
  const Dimensions extent_;
  CUarray array_;
  CUsurfObject surface_ = 0;
  std::map<std::tuple<SamplerState::Filter, SamplerState::Address, bool>, CUtexObject> textures_;
};

}  // namespace hone::cuda

#endif  // HONE_BACKENDS_CUDA_IMAGE_H_
