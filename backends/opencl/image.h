#ifndef HONE_BACKENDS_OPENCL_IMAGE_H_
#define HONE_BACKENDS_OPENCL_IMAGE_H_

#include <cstdint>
#include <memory>
#include <utility>

#include "absl/status/statusor.h"
#include "hone/backends/device.h"
#include "hone/backends/opencl/context.h"
#include "hone/backends/opencl/handles.h"

namespace hone::opencl {

class OpenClImage final : public Image {
 public:
  static absl::StatusOr<std::unique_ptr<Image>> Allocate(const Context& context,
                                                         const ImageType& type,
                                                         const Dimensions& extent);
  ~OpenClImage() override;

  ImageView view() const override { return {memory_.get(), extent_}; }
  uint64_t bytes() const override { return bytes_; }

 private:
  OpenClImage(const Context& context, OwnedMemory memory, const Dimensions& extent, uint64_t bytes)
      : context_(context), memory_(std::move(memory)), extent_(extent), bytes_(bytes) {}

  const Context& context_;
  OwnedMemory memory_;
  Dimensions extent_;
  uint64_t bytes_;
};

absl::StatusOr<OwnedSampler> CreateSampler(const Context& context, const SamplerState& state);

}  // namespace hone::opencl

#endif  // HONE_BACKENDS_OPENCL_IMAGE_H_
