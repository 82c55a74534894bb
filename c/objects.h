#ifndef HONE_C_OBJECTS_H_
#define HONE_C_OBJECTS_H_

#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "hone/backends/device.h"
#include "hone/hone.h"
#include "hone/problem/problem.h"
#include "hone/runtime/dispatcher.h"
#include "hone/space/value.h"

// What the C interface's pointers point to.

struct hone_problem {
  hone::Problem problem;
};

struct hone_device {
  std::mutex queue_mutex;  // Outlives the device, which points to it.
  std::unique_ptr<hone::Device> device;
  std::string description;
};

struct hone_buffer {
  hone::Device* device;
  std::unique_ptr<hone::Buffer> buffer;
};

struct hone_config {
  explicit hone_config(hone::Bindings config) : values(std::move(config)), text(ToString(values)) {
    for (const auto& [name, value] : values) value_texts.push_back(value.ToString());
  }

  hone::Bindings values;
  std::string text;
  std::vector<std::string> value_texts;
};

struct hone_dispatcher {
  hone::Device* device;
  std::unique_ptr<hone::Dispatcher> dispatcher;
};

namespace hone::c {

absl::StatusOr<AutoTuningConfig> ConfigFrom(const hone_tune_options& options);

}  // namespace hone::c

#endif  // HONE_C_OBJECTS_H_
