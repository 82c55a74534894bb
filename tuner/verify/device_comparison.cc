#include "hone/tuner/verify/device_comparison.h"

#include <algorithm>
#include <cstdint>
#include <limits>
#include <string>
#include <string_view>

#include "absl/strings/str_cat.h"
#include "absl/time/time.h"
#include "hone/util/status_macros.h"

namespace hone {
namespace {

constexpr uint32_t kGroupSize = 128;  // The most that Vulkan guarantees.
constexpr uint64_t kMostGroups = 8192;
constexpr uint64_t kMostWords = std::numeric_limits<uint32_t>::max() - kGroupSize * kMostGroups;
// Keeps the device's own rounding from clearing what the host would not.
constexpr double kSafety = 0.99;

constexpr std::string_view kOpenClHead = R"(
#define magnitude fabs
__kernel void screen(uint words, uint first, uint last, uint slot, float relative, float absolute,
                     __global const uint* actual, __global const uint* wanted,
                     __global uint* doubts) {
  const uint start = get_global_id(0), stride = get_global_size(0);
)";

constexpr std::string_view kGlslHead = R"(#version 450
#define magnitude abs
#define as_float uintBitsToFloat
layout(local_size_x = 128) in;
layout(push_constant) uniform Scalars { uint words, first, last, slot; float relative, absolute; };
layout(binding = 0) readonly buffer Actual { uint actual[]; };
layout(binding = 1) readonly buffer Wanted { uint wanted[]; };
layout(binding = 2) buffer Doubts { uint doubts[]; };
void main() {
  const uint start = gl_GlobalInvocationID.x, stride = gl_NumWorkGroups.x * 128u;
)";

// Words from `first` to `last` are floats. NaN is found by its bits, because a shader compiler may
// assume there is none.
constexpr std::string_view kBody = R"(
  for (uint i = start; i < words; i += stride) {
    const uint a = actual[i], b = wanted[i];
    if (a == b) continue;
    const bool finite = (~a & 0x7F800000u) != 0u && (~b & 0x7F800000u) != 0u;
    const float error = magnitude(as_float(a) - as_float(b));
    if (i < first || i >= last || !finite || error >= absolute + relative * magnitude(as_float(b))) {
      doubts[slot] = 1u;
    }
  }
}
)";

}  // namespace

absl::StatusOr<std::unique_ptr<DeviceComparison>> DeviceComparison::Create(Device& device) {
  const std::string_view head = device.info().adapter.api == Api::kOpenCl ? kOpenClHead : kGlslHead;
  HONE_ASSIGN_OR_RETURN(
      std::unique_ptr<Kernel> kernel,
      device.Compile({.name = "screen",
                      .code = std::make_shared<const std::string>(absl::StrCat(head, kBody)),
                      .entry = "screen",
                      .local = {kGroupSize, 1, 1}}));
  return std::unique_ptr<DeviceComparison>(new DeviceComparison(device, std::move(kernel)));
}

absl::StatusOr<std::vector<bool>> DeviceComparison::Clear(std::span<const Pair> pairs) {
  std::vector<uint32_t> doubts(pairs.size());
  const std::span<std::byte> doubt_bytes = std::as_writable_bytes(std::span(doubts));
  if (doubts_ == nullptr || doubts_->view().size != doubt_bytes.size()) {
    HONE_ASSIGN_OR_RETURN(doubts_, device_.Allocate(doubt_bytes.size()));
  }
  std::vector<Command> commands = {FillCommand{doubts_->view(), 0}};
  for (uint32_t slot = 0; slot < pairs.size(); ++slot) {
    const auto& [actual, wanted, type, bounds] = pairs[slot];
    const uint64_t words = actual->whole().size / 4;
    if (words > kMostWords) {
      commands.emplace_back(FillCommand{doubts_->view().Slice(uint64_t{slot} * 4, 4), 1});
      continue;
    }
    const uint32_t first = GuardedBuffer::kGuardBytes / 4;
    const uint64_t floats = type == ElementType::kFloat32 ? actual->bytes() / 4 : 0;
    commands.emplace_back(LaunchCommand{
        .kernel = kernel_.get(),
        .groups = {static_cast<uint32_t>(std::min(kMostGroups, words / kGroupSize)), 1, 1},
        .arguments = {Scalar::Of(static_cast<uint32_t>(words)), Scalar::Of(first),
                      Scalar::Of(static_cast<uint32_t>(first + floats)), Scalar::Of(slot),
                      Scalar::Of(static_cast<float>(bounds.relative * kSafety)),
                      Scalar::Of(static_cast<float>(bounds.absolute * kSafety)), actual->whole(),
                      wanted->whole(), doubts_->view()}});
  }
  HONE_RETURN_IF_ERROR(device_.Run(commands, absl::Minutes(1)).status());
  HONE_RETURN_IF_ERROR(device_.Read(doubts_->view(), doubt_bytes));
  std::vector<bool> cleared(doubts.begin(), doubts.end());
  cleared.flip();
  return cleared;
}

}  // namespace hone
