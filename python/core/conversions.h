#ifndef HONE_PYTHON_CORE_CONVERSIONS_H_
#define HONE_PYTHON_CORE_CONVERSIONS_H_

#include <nanobind/nanobind.h>
#include <nanobind/stl/optional.h>  // IWYU pragma: export
#include <nanobind/stl/string.h>    // IWYU pragma: export
#include <nanobind/stl/vector.h>    // IWYU pragma: export

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "hone/backends/device_info.h"
#include "hone/cache/trial.h"
#include "hone/space/value.h"
#include "hone/tuner/auto_tuning_config.h"

// Between hone's values and Python's built-in ones. Only Check, Take and WithoutGil's function may
// run without the GIL.

namespace hone::python {

namespace nb = nanobind;

// Raises a status as one of the exceptions of hone/_errors.py.
void Check(const absl::Status& status);

template <typename T>
T Take(absl::StatusOr<T> result) {
  Check(result.status());
  return *std::move(result);
}

auto WithoutGil(const auto& function) {
  const nb::gil_scoped_release released;
  return function();
}

// A compiler's log need not be UTF-8.
nb::object ToPython(const std::string& text);
nb::object ToPython(const Value& value);
nb::object ToPython(const Bindings& values);
nb::object ToPython(const Trial& trial);
nb::object ToPython(const DeviceInfo& device);

template <typename T>
nb::object ToPython(const std::optional<T>& item) {
  return item ? ToPython(*item) : nb::none();
}

template <typename T>
nb::object ToPython(const std::vector<T>& items) {
  nb::list list;
  for (const T& item : items) list.append(ToPython(item));
  return list;
}

std::string BytesOf(nb::handle bytes);
Value ValueOf(nb::handle value);
Bindings BindingsOf(nb::handle values);
// Each is a recording's path, or a list of (configuration, cost or None).
std::vector<std::vector<Trial>> PriorsOf(nb::handle priors);
Trial TrialOf(Bindings config, std::optional<double> cost);
// From the dict that hone/_settings.py makes.
AutoTuningConfig ConfigOf(nb::handle settings);

}  // namespace hone::python

#endif  // HONE_PYTHON_CORE_CONVERSIONS_H_
