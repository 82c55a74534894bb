#ifndef HONE_SPACE_STANDARD_SPACE_H_
#define HONE_SPACE_STANDARD_SPACE_H_

#include <string>
#include <vector>

#include "hone/space/expression.h"
#include "hone/space/search_space.h"
#include "hone/space/value.h"

namespace hone {

// The parameters that most kernels have. An empty list leaves its parameter out.
struct StandardSpace {
  // All four kinds of parameter, with values that suit most devices.
  static StandardSpace Full(int dimensions = 1);

  // Its constraints read the device's max_group_size and local_memory_bytes, as a problem's may.
  SearchSpace ToSearchSpace() const;
  // For LaunchSpec::local.
  std::vector<Expression> WorkgroupSize() const;

  // WORKGROUP_X, and WORKGROUP_Y and WORKGROUP_Z in two and three dimensions: powers of two whose
  // product is from `fewest_threads` to the device's limit.
  int dimensions = 1;
  int fewest_threads = 32;
  std::vector<Value> vector_widths;        // VECTOR_WIDTH
  std::vector<Value> unroll_factors;       // UNROLL
  std::vector<Value> shared_memory_sizes;  // SHARED_BYTES
};

}  // namespace hone

#endif  // HONE_SPACE_STANDARD_SPACE_H_
