#ifndef HONE_BACKENDS_IMAGE_TYPE_H_
#define HONE_BACKENDS_IMAGE_TYPE_H_

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "hone/backends/data_type.h"

namespace hone {

// A kernel reads a normalized channel as a float from 0 to 1, or from -1 to 1 if it is signed.
enum class ChannelType : uint8_t {
  kUnorm8,
  kUnorm16,
  kSnorm8,
  kSnorm16,
  kUint8,
  kUint16,
  kUint32,
  kInt8,
  kInt16,
  kInt32,
  kFloat16,
  kFloat32,
};

struct ImageFormat {
  ChannelType channel = ChannelType::kUnorm8;
  uint8_t channels = 4;  // 1, 2 or 4.

  // How a channel lies in memory, and what a kernel reads it as: float32, int32 or uint32.
  ElementType stored_type() const;
  ElementType sampled_type() const;
  bool is_normalized() const { return channel <= ChannelType::kSnorm16; }
  // What a channel holds where the kernel reads 1.
  double one() const;
  size_t texel_bytes() const { return channels * SizeOf(stored_type()); }

  friend bool operator==(const ImageFormat&, const ImageFormat&) = default;
};

// By GLSL's names: rgba8, rg16_snorm, r32ui, rgba16f.
std::string FormatName(const ImageFormat& format);
absl::StatusOr<ImageFormat> FormatNamed(std::string_view name);

// An image's extent has its width, height and depth, as far as it has them, and then an array's
// layers. What is left is 1.
struct ImageShape {
  uint8_t dimensions = 2;
  bool is_array = false;

  friend bool operator==(const ImageShape&, const ImageShape&) = default;
};

// Such as "a 2D image" or "an array of 1D images".
std::string Describe(const ImageShape& shape);

struct ImageType {
  ImageFormat format;
  ImageShape shape;
};

struct SamplerState {
  enum class Filter : uint8_t { kNearest, kLinear };
  // What lies outside the image. The border is zeros.
  enum class Address : uint8_t { kClampToEdge, kClampToBorder, kRepeat, kMirroredRepeat };

  Filter filter = Filter::kNearest;
  Address address = Address::kClampToEdge;
  bool normalized = true;  // Whether coordinates run from 0 to 1, and not in texels.
};

}  // namespace hone

#endif  // HONE_BACKENDS_IMAGE_TYPE_H_
