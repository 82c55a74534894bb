#include "hone/backends/image_type.h"

#include <array>
#include <vector>

#include "absl/status/status.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "hone/util/errors.h"

namespace hone {
namespace {

using enum ElementType;

struct Channel {
  std::string_view suffix;
  ElementType stored;
  ElementType sampled;
};
// In the order of ChannelType.
constexpr auto kChannels = std::to_array<Channel>({{"8", kUint8, kFloat32},
                                                   {"16", kUint16, kFloat32},
                                                   {"8_snorm", kInt8, kFloat32},
                                                   {"16_snorm", kInt16, kFloat32},
                                                   {"8ui", kUint8, kUint32},
                                                   {"16ui", kUint16, kUint32},
                                                   {"32ui", kUint32, kUint32},
                                                   {"8i", kInt8, kInt32},
                                                   {"16i", kInt16, kInt32},
                                                   {"32i", kInt32, kInt32},
                                                   {"16f", kFloat16, kFloat32},
                                                   {"32f", kFloat32, kFloat32}});

const Channel& ChannelOf(const ImageFormat& format) {
  return kChannels[static_cast<size_t>(format.channel)];
}

}  // namespace

ElementType ImageFormat::stored_type() const { return ChannelOf(*this).stored; }
ElementType ImageFormat::sampled_type() const { return ChannelOf(*this).sampled; }

double ImageFormat::one() const {
  if (!is_normalized()) return 1;
  const size_t bits = (8 * SizeOf(stored_type())) - (channel >= ChannelType::kSnorm8 ? 1 : 0);
  return (1 << bits) - 1;
}

std::string FormatName(const ImageFormat& format) {
  return absl::StrCat(std::string_view("rgba").substr(0, format.channels),
                      ChannelOf(format).suffix);
}

absl::StatusOr<ImageFormat> FormatNamed(std::string_view name) {
  std::vector<std::string> known;
  for (const uint8_t channels : {4, 2, 1}) {
    for (size_t channel = 0; channel < kChannels.size(); ++channel) {
      const ImageFormat format = {static_cast<ChannelType>(channel), channels};
      if (absl::EqualsIgnoreCase(name, known.emplace_back(FormatName(format)))) return format;
    }
  }
  return absl::InvalidArgumentError(
      absl::StrCat("unknown image format ", name, Suggestion(name, known)));
}

std::string Describe(const ImageShape& shape) {
  return absl::StrCat(shape.is_array ? "an array of " : "a ", int{shape.dimensions},
                      shape.is_array ? "D images" : "D image");
}

}  // namespace hone
