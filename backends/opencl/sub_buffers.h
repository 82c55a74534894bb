#ifndef HONE_BACKENDS_OPENCL_SUB_BUFFERS_H_
#define HONE_BACKENDS_OPENCL_SUB_BUFFERS_H_

#include <vector>

#include "absl/status/statusor.h"
#include "hone/backends/device.h"
#include "hone/backends/opencl/cl.h"
#include "hone/backends/opencl/handles.h"

namespace hone::opencl {

inline cl_mem MemoryOf(const BufferView& view) { return static_cast<cl_mem>(view.handle); }

// A kernel argument cannot have an offset, so views that have one become sub-buffers.
class SubBuffers {
 public:
  // A buffer that starts where the view does, and lasts as long as this object.
  absl::StatusOr<cl_mem> For(const BufferView& view) {
    if (view.offset == 0 || view.size + view.slack == 0) return MemoryOf(view);
    return FindOrCreate(view);
  }

 private:
  struct Entry {
    BufferView view;
    OwnedMemory memory;
  };

  absl::StatusOr<cl_mem> FindOrCreate(const BufferView& view);

  std::vector<Entry> entries_;
};

}  // namespace hone::opencl

#endif  // HONE_BACKENDS_OPENCL_SUB_BUFFERS_H_
