#include "hone/tuner/verify/device_comparison.h"

#include <algorithm>
#include <cstdint>
#include <limits>
#include <string>
#include <string_view>

#include "absl/time/time.h"
#include "hone/backends/portable_kernel.h"
#include "hone/util/status_macros.h"

namespace hone {
namespace {

constexpr uint32_t kGroupSize = 128;  // The most that Vulkan guarantees.
constexpr uint64_t kMostGroups = 8192;
constexpr uint64_t kMostWords = std::numeric_limits<uint32_t>::max() - kGroupSize * kMostGroups;
// Keeps the device's own rounding from clearing what the host would not.
constexpr double kSafety = 0.99;

// Words from `first` to `last` are floats, with the bounds of Bounds::At. NaN is found by its bits,
// because a shader compiler may assume there is none.
constexpr std::string_view kBody = R"(
  for (uint i = GLOBAL_ID; i < words; i += GLOBAL_SIZE) {
    const uint a = actual[i], b = wanted[i];
    if (a == b) continue;
    const bool finite = (~a & 0x7F800000u) != 0u && (~b & 0x7F800000u) != 0u;
    const float error = FLOAT_ABS(FLOAT_OF(a) - FLOAT_OF(b)), size = FLOAT_ABS(FLOAT_OF(b));
    bool within = i >= first && i < last && finite && error < absolute + relative * size;
    if (within && rounding > 0.0f) {
      const float update = FLOAT_ABS(FLOAT_OF(b) - FLOAT_OF(before[i]));
      within = error < update_absolute + relative * update + rounding * size;
    }
    if (!within) doubts[slot] = 1u;
  }
)";

Scalar Safely(double bound) { return Scalar::Of(static_cast<float>(bound * kSafety)); }

}  // namespace

absl::StatusOr<std::unique_ptr<DeviceComparison>> DeviceComparison::Create(Device& device) {
  const PortableKernel comparison = {.name = "compare",
                                     .scalars = {{"uint", "words"},
                                                 {"uint", "first"},
                                                 {"uint", "last"},
                                                 {"uint", "slot"},
                                                 {"float", "relative"},
                                                 {"float", "absolute"},
                                                 {"float", "update_absolute"},
                                                 {"float", "rounding"}},
                                     .buffers = {{"uint", "actual"},
                                                 {"uint", "wanted"},
                                                 {"uint", "before"},
                                                 {"uint", "doubts", true}},
                                     .group_size = kGroupSize,
                                     .body = kBody};
  HONE_ASSIGN_OR_RETURN(std::unique_ptr<Kernel> kernel,
                        device.Compile(comparison.SourceFor(device.info().adapter.api)));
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
    const auto& [actual, wanted, before, type, bounds] = pairs[slot];
    const Bounds::Update update = bounds.update.value_or(Bounds::Update());
    const uint64_t words = actual->whole().size / 4;
    // With its guards, a buffer may be more than a kernel can be given. The host compares that.
    if (words > kMostWords || actual->whole().size > device_.info().limits.max_buffer_bytes) {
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
                      Safely(bounds.relative), Safely(bounds.absolute), Safely(update.absolute),
                      Safely(update.rounding), actual->whole(), wanted->whole(), before->whole(),
                      doubts_->view()}});
  }
  HONE_RETURN_IF_ERROR(device_.Run(commands, absl::Minutes(1)).status());
  HONE_RETURN_IF_ERROR(device_.Read(doubts_->view(), doubt_bytes));
  std::vector<bool> cleared(doubts.begin(), doubts.end());
  cleared.flip();
  return cleared;
}

}  // namespace hone
