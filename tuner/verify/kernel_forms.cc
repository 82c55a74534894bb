#include "hone/tuner/verify/kernel_forms.h"

#include <algorithm>
#include <cstdint>
#include <string_view>
#include <utility>

#include "absl/strings/str_cat.h"
#include "hone/backends/portable_kernel.h"
#include "hone/problem/arguments.h"
#include "hone/problem/plan.h"
#include "hone/util/errors.h"
#include "hone/util/status_macros.h"

namespace hone {
namespace {

constexpr uint32_t kCopyGroupSize = 128;  // The most that Vulkan guarantees.
constexpr uint64_t kMostCopyGroups = 8192;
constexpr uint64_t kMaxRecordBufferBytes = (uint64_t{1} << 32) - 4;

// Copies `count` runs of `width` bytes, which lie at a stride and an offset on either side. A field
// need not fill whole words, so each thread merges bytes into a word of its own.
constexpr std::string_view kStridedCopy = R"(
  const uint words = (count * to_stride + 3u) / 4u;
  for (uint i = GLOBAL_ID; i < words; i += GLOBAL_SIZE) {
    uint word = to[i];
    for (uint lane = 0u; lane < 4u; ++lane) {
      const uint run = (4u * i + lane) / to_stride;
      const uint within = (4u * i + lane) % to_stride - to_offset;
      if (run >= count || within >= width) continue;
      const uint at = run * from_stride + from_offset + within;
      const uint bits = (from[at / 4u] >> (at % 4u * 8u)) & 255u;
      word = (word & ~(255u << (8u * lane))) | (bits << (8u * lane));
    }
    to[i] = word;
  }
)";

struct Strided {
  BufferView view;
  uint32_t stride;
  uint32_t offset;
};

LaunchCommand StridedCopy(const Kernel& kernel, uint32_t count, uint32_t width, const Strided& from,
                          const Strided& to) {
  const uint64_t groups = std::min(kMostCopyGroups, (to.view.size / 4 / kCopyGroupSize) + 1);
  return {&kernel,
          {static_cast<uint32_t>(groups), 1, 1},
          {Scalar::Of(count), Scalar::Of(width), Scalar::Of(from.stride), Scalar::Of(from.offset),
           Scalar::Of(to.stride), Scalar::Of(to.offset), from.view, to.view}};
}

absl::StatusOr<std::unique_ptr<Kernel>> CompileStridedCopy(Device& device) {
  const PortableKernel kernel = {.name = "strided_copy",
                                 .scalars = {{"uint", "count"},
                                             {"uint", "width"},
                                             {"uint", "from_stride"},
                                             {"uint", "from_offset"},
                                             {"uint", "to_stride"},
                                             {"uint", "to_offset"}},
                                 .buffers = {{"uint", "from"}, {"uint", "to", /*is_written=*/true}},
                                 .group_size = kCopyGroupSize,
                                 .body = kStridedCopy};
  return device.Compile(kernel.SourceFor(device.info().adapter.api));
}

}  // namespace

absl::StatusOr<KernelForms> KernelForms::Create(Device& device, const Problem& problem,
                                                const Bindings& constants,
                                                const std::map<size_t, BufferView>& elements) {
  KernelForms forms;
  for (size_t position = 0; position < problem.arguments.size(); ++position) {
    const Argument& argument = problem.arguments[position];
    absl::Status status;
    if (argument.image) {
      status = forms.AddImage(device, argument, position, constants, elements.at(position));
    } else if (argument.access == Access::kRecords) {
      status = forms.AddRecords(device, problem, position, constants, elements);
    }
    if (!status.ok()) return At(argument.origin, At("argument " + argument.name, status));
  }
  return forms;
}

std::optional<KernelArgument> KernelForms::ArgumentAt(size_t position) const {
  if (const auto image = images_.find(position); image != images_.end())
    return image->second->view();
  const auto records = record_buffers_.find(position);
  if (records == record_buffers_.end()) return std::nullopt;
  return records->second.contents();
}

absl::Status KernelForms::AddImage(Device& device, const Argument& image, size_t position,
                                   const Bindings& constants, const BufferView& elements) {
  HONE_ASSIGN_OR_RETURN(const Dimensions extent, ExtentOf(*image.image, constants));
  HONE_ASSIGN_OR_RETURN(images_[position], device.AllocateImage(image.image->type, extent));
  using enum ImageCopyCommand::Direction;
  AddCopies(image, ImageCopyCommand{images_[position].get(), elements, kToImage},
            ImageCopyCommand{images_[position].get(), elements, kToBuffer});
  return absl::OkStatus();
}

absl::Status KernelForms::AddRecords(Device& device, const Problem& problem, size_t position,
                                     const Bindings& constants,
                                     const std::map<size_t, BufferView>& elements) {
  const Argument& records = problem.arguments[position];
  HONE_ASSIGN_OR_RETURN(const uint64_t bytes, BufferBytes(records, constants));
  if (bytes > kMaxRecordBufferBytes) {
    return absl::InvalidArgumentError(absl::StrCat(
        bytes, " bytes of records are more than the limit of ", kMaxRecordBufferBytes));
  }
  if (strided_copy_ == nullptr) {
    HONE_ASSIGN_OR_RETURN(strided_copy_, CompileStridedCopy(device));
  }
  HONE_ASSIGN_OR_RETURN(GuardedBuffer buffer, GuardedBuffer::Create(device, bytes, position));
  const auto count = static_cast<uint32_t>(bytes / records.record.size);
  for (const Field& field : records.record.fields) {
    const size_t own = problem.PositionsOf(FieldArgumentName(records.name, field)).front();
    const auto width = static_cast<uint32_t>(field.end() - field.offset);
    const Strided together = {buffer.contents(), records.record.size, field.offset};
    const Strided apart = {elements.at(own), width, 0};
    AddCopies(problem.arguments[own], StridedCopy(*strided_copy_, count, width, apart, together),
              StridedCopy(*strided_copy_, count, width, together, apart));
  }
  record_buffers_.emplace(position, std::move(buffer));
  return absl::OkStatus();
}

void KernelForms::AddCopies(const Argument& argument, Command load, Command store) {
  if (argument.access == Access::kReadWrite) load_updated_.push_back(load);
  load_.push_back(std::move(load));
  store_.push_back(std::move(store));
}

}  // namespace hone
