#include "hone/backends/opencl/sub_buffers.h"

#include <cstddef>
#include <utility>

#include "absl/status/statusor.h"
#include "hone/backends/device.h"
#include "hone/backends/opencl/cl.h"
#include "hone/backends/opencl/handles.h"
#include "hone/util/status_macros.h"

namespace hone::opencl {

absl::StatusOr<cl_mem> SubBuffers::FindOrCreate(const BufferView& view) {
  for (const auto& [known, memory] : entries_) {
    if (known.handle == view.handle && known.offset == view.offset && known.size == view.size &&
        known.slack == view.slack) {
      return memory.get();
    }
  }
  cl_mem parent = MemoryOf(view);
  cl_buffer_region region = {view.offset, view.size + view.slack};
  // Sub-buffers do not nest.
  if (auto* root = Query<cl_mem>(clGetMemObjectInfo, parent, CL_MEM_ASSOCIATED_MEMOBJECT)) {
    region.origin += Query<size_t>(clGetMemObjectInfo, parent, CL_MEM_OFFSET);
    parent = root;
  }
  cl_int code = CL_SUCCESS;
  OwnedMemory memory(clCreateSubBuffer(parent, 0, CL_BUFFER_CREATE_TYPE_REGION, &region, &code));
  HONE_RETURN_IF_ERROR(ToStatus(code, "making a sub-buffer"));
  entries_.push_back({view, std::move(memory)});
  return entries_.back().memory.get();
}

}  // namespace hone::opencl
