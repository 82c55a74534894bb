#ifndef HONE_CACHE_SPECIALIZATION_IDS_H_
#define HONE_CACHE_SPECIALIZATION_IDS_H_

#include <string>

#include "hone/space/value.h"

namespace hone {

// The specialization constants of one compiled shader.
struct SpecializationIds {
  std::string source;  // The file's name.
  // By the constant's name. Those of the workgroup size are local_size_x, _y and _z.
  Bindings ids;

  friend bool operator==(const SpecializationIds&, const SpecializationIds&) = default;
};

}  // namespace hone

#endif  // HONE_CACHE_SPECIALIZATION_IDS_H_
