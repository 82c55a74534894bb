#ifndef HONE_BACKENDS_CUDA_TENSOR_MAP_H_
#define HONE_BACKENDS_CUDA_TENSOR_MAP_H_

#include "absl/status/status.h"
#include "hone/backends/cuda/context.h"
#include "hone/backends/declared_argument.h"
#include "hone/backends/device.h"

namespace hone::cuda {

// Whether the hardware has such a map, and whether it stays inside a buffer of `bytes`.
absl::Status CheckTensorMap(const DeclaredArgument& buffer, uint64_t bytes);

absl::Status EncodeTensorMap(const Context& context, const DeclaredArgument& buffer,
                             const BufferView& view, CUtensorMap& encoded);

}  // namespace hone::cuda

#endif  // HONE_BACKENDS_CUDA_TENSOR_MAP_H_
