#include "hone/tuner/host_reference.h"

#include <utility>

#include "hone/problem/plan.h"
#include "hone/util/errors.h"
#include "hone/util/status_macros.h"

namespace hone {

absl::Status AddExpectedOutputs(const Problem& problem, const Bindings& constants,
                                const HostReference& reference, Workload& workload) {
  HostBuffers buffers;
  for (const Argument& argument : problem.arguments) {
    if (!argument.is_input() && !argument.is_output()) continue;
    HONE_ASSIGN_OR_RETURN(const uint64_t size, BufferBytes(argument, constants));
    std::string& bytes = buffers.bytes[argument.name];
    HONE_ASSIGN_OR_RETURN(const SharedBytes data, workload.InputOf(argument, size));
    if (data != nullptr) {
      bytes = *data;
      continue;
    }
    bytes.resize(size);
    if (!argument.is_input()) continue;
    HONE_RETURN_IF_ERROR(FillInput(problem, argument, constants, workload.pattern,
                                   std::as_writable_bytes(std::span(bytes))));
  }
  HONE_RETURN_IF_ERROR(At("the host reference", reference(workload.shape, buffers)));
  for (const Argument& argument : problem.arguments) {
    if (!argument.is_output()) continue;
    workload.expected[argument.name] = Share(std::move(buffers.bytes[argument.name]));
  }
  return absl::OkStatus();
}

}  // namespace hone
