#ifndef HONE_TUNER_PROFILER_CONSTANT_IDS_H_
#define HONE_TUNER_PROFILER_CONSTANT_IDS_H_

#include <algorithm>
#include <string>
#include <vector>

#include "hone/cache/specialization_ids.h"
#include "hone/tuner/executable.h"

namespace hone {

// For each of the executable's shaders.
inline std::vector<SpecializationIds> ConstantIdsOf(const Executable& executable) {
  std::vector<SpecializationIds> shaders;
  for (size_t index = 0; index < executable.kernels.size(); ++index) {
    const std::string& source = executable.plan.launches[index].source.name;
    auto shader = std::ranges::find(shaders, source, &SpecializationIds::source);
    if (shader == shaders.end()) shader = shaders.insert(shader, {source});
    for (const auto& [name, id] : executable.kernels[index]->ConstantIds())
      shader->ids.emplace(name, id);
  }
  return shaders;
}

}  // namespace hone

#endif  // HONE_TUNER_PROFILER_CONSTANT_IDS_H_
