#include "hone/python/core/conversions.h"

#include <array>
#include <exception>
#include <memory>

#include "absl/strings/str_cat.h"
#include "hone/cache/recording.h"
#include "hone/keys/api.h"
#include "hone/python/core/bindings.h"

namespace hone::python {
namespace {

struct StatusError : std::exception {
  explicit StatusError(absl::Status status) : status(std::move(status)) {}
  absl::Status status;
};

void Raise(const absl::Status& status) {
  const char* name = absl::IsInvalidArgument(status) ? "InvalidInputError"
                     : absl::IsNotFound(status)      ? "NotFoundError"
                                                     : "Error";
  const nb::object type = nb::module_::import_("hone._errors").attr(name);
  PyErr_SetObject(type.ptr(), ToPython(std::string(status.message())).ptr());
}

template <typename T>
std::optional<T> Setting(nb::handle settings, const char* name) {
  const nb::object value = settings.attr("get")(name);
  if (std::optional<T> result; nb::try_cast(value, result)) return result;
  throw nb::type_error(absl::StrCat(name, " cannot be ", nb::repr(value).c_str()).c_str());
}

std::optional<absl::Duration> Seconds(nb::handle settings, const char* name) {
  const std::optional<double> seconds = Setting<double>(settings, name);
  return seconds ? std::optional(absl::Seconds(*seconds)) : std::nullopt;
}

// `function` gives the outputs' bytes by name, or the text of its failure.
absl::Status CallReference(nb::handle function, const Bindings& shape, HostBuffers& buffers) {
  const nb::dict given;
  for (const auto& [name, bytes] : buffers.bytes) {
    given[name.c_str()] = nb::bytearray(bytes.data(), bytes.size());
  }
  const nb::object outputs = function(ToPython(shape), given);
  if (nb::isinstance<nb::str>(outputs)) {
    return absl::InvalidArgumentError(nb::cast<std::string>(outputs));
  }
  for (const auto [name, bytes] : nb::cast<nb::dict>(outputs)) {
    buffers.bytes[nb::cast<std::string>(name)] = BytesOf(bytes);
  }
  return absl::OkStatus();
}

// The tuner copies, calls and drops it on threads that do not hold the GIL.
HostReference ReferenceOf(nb::handle function) {
  const std::shared_ptr<PyObject> held(function.inc_ref().ptr(), [](PyObject* object) {
    const nb::gil_scoped_acquire gil;
    Py_DECREF(object);
  });
  return [held](const Bindings& shape, HostBuffers& buffers) {
    const nb::gil_scoped_acquire gil;
    try {
      return CallReference(held.get(), shape, buffers);
    } catch (const std::exception& error) {
      return absl::InvalidArgumentError(error.what());
    }
  };
}

}  // namespace

void BindErrors() {
  nb::register_exception_translator([](const std::exception_ptr& thrown, void*) {
    try {
      std::rethrow_exception(thrown);
    } catch (const StatusError& error) {
      Raise(error.status);
    }
  });
}

void Check(const absl::Status& status) {
  if (!status.ok()) throw StatusError(status);
}

nb::object ToPython(const std::string& text) {
  return nb::steal(PyUnicode_DecodeUTF8(text.data(), std::ssize(text), "replace"));
}

nb::object ToPython(const Value& value) {
  if (const auto* text = value.get_if<std::string>()) return ToPython(*text);
  if (const auto* list = value.get_if<Value::List>()) return ToPython(*list);
  if (const auto* truth = value.get_if<bool>()) return nb::bool_(*truth);
  if (const auto* real = value.get_if<double>()) return nb::float_(*real);
  return nb::int_(*value.get_if<int64_t>());
}

nb::object ToPython(const Bindings& values) {
  nb::dict dict;
  for (const auto& [name, value] : values) dict[ToPython(name)] = ToPython(value);
  return dict;
}

nb::object ToPython(const Trial& trial) {
  nb::dict dict;
  dict["config"] = ToPython(trial.config);
  dict["status"] = std::string(StatusName(trial.status));
  dict["time_ms"] = trial.ok() ? std::optional(trial.time_ms) : std::nullopt;
  dict["margin_ms"] = trial.margin_ms;
  dict["samples"] = trial.samples;
  dict["reason"] = ToPython(trial.reason);
  dict["compile_ms"] = trial.compile_ms;
  dict["measure_ms"] = trial.measure_ms;
  dict["elapsed_s"] = trial.elapsed_s;
  return dict;
}

nb::object ToPython(const DeviceInfo& device) {
  constexpr std::array kKinds = {"discrete_gpu", "integrated_gpu", "other", "cpu"};
  nb::dict dict;
  dict["api"] = std::string(ApiName(device.adapter.api));
  dict["index"] = device.index;
  dict["name"] = ToPython(device.adapter.name);
  dict["vendor"] = ToPython(device.adapter.vendor);
  dict["driver"] = ToPython(device.adapter.driver);
  dict["kind"] = kKinds.at(static_cast<size_t>(device.kind));
  dict["max_group_size"] = device.limits.max_group_size;
  dict["local_memory_bytes"] = device.limits.local_memory_bytes;
  return dict;
}

std::string BytesOf(nb::handle bytes) {
  const auto object = nb::cast<nb::bytes>(bytes);
  return {object.c_str(), object.size()};
}

Value ValueOf(nb::handle value) {
  if (nb::isinstance<nb::bool_>(value)) return nb::cast<bool>(value);
  if (nb::isinstance<nb::str>(value)) return nb::cast<std::string>(value);
  if (nb::isinstance<nb::float_>(value)) return nb::cast<double>(value);
  if (int64_t integer = 0; nb::try_cast(value, integer, /*convert=*/false)) return integer;
  if (!nb::isinstance<nb::list>(value)) {
    Check(absl::InvalidArgumentError(absl::StrCat(
        nb::repr(value).c_str(), " is no 64-bit integer, float, boolean, string or list")));
  }
  Value::List list;
  for (const nb::handle item : value) list.push_back(ValueOf(item));
  return list;
}

Bindings BindingsOf(nb::handle values) {
  Bindings bindings;
  for (const auto [name, value] : nb::cast<nb::dict>(values)) {
    bindings[nb::str(name).c_str()] = ValueOf(value);
  }
  return bindings;
}

Trial TrialOf(Bindings config, std::optional<double> cost) {
  return {.config = std::move(config),
          .status = cost ? TrialStatus::kOk : TrialStatus::kLaunchFailed,
          .time_ms = cost.value_or(0),
          .samples = cost ? 1 : 0};
}

std::vector<std::vector<Trial>> PriorsOf(nb::handle priors) {
  std::vector<std::vector<Trial>> all;
  for (const nb::handle prior : priors) {
    if (nb::isinstance<nb::str>(prior)) {
      all.push_back(Take(ReadRecording(nb::cast<std::string>(prior))));
      continue;
    }
    std::vector<Trial>& trials = all.emplace_back();
    for (const nb::handle pair : prior) {
      trials.push_back(TrialOf(BindingsOf(pair[0]), nb::cast<std::optional<double>>(pair[1])));
    }
  }
  return all;
}

AutoTuningConfig ConfigOf(nb::handle settings) {
  AutoTuningConfig config;
  if (const auto name = Setting<std::string>(settings, "strategy")) {
    config.strategy = Take(StrategyNamed(*name));
  }
  config.max_trials = Setting<int64_t>(settings, "max_trials");
  config.max_tuning_time = Seconds(settings, "max_time");
  config.target_ms = Setting<double>(settings, "target_ms");
  config.trial_timeout = Seconds(settings, "trial_timeout");
  config.seed = Setting<uint64_t>(settings, "seed").value_or(0);
  config.compilers = Setting<int>(settings, "compilers");
  config.retry_failures = Setting<bool>(settings, "retry_failures").value_or(false);
  config.cache_dir = Setting<std::string>(settings, "cache_dir");
  config.filter = PlanFilter(BindingsOf(settings.attr("get")("pin", nb::dict())));
  config.priors = PriorsOf(settings.attr("get")("priors", nb::list()));
  config.names.inputs = Setting<std::string>(settings, "data_name").value_or("");
  config.names.host_reference = Setting<std::string>(settings, "reference_name").value_or("");
  if (const nb::object function = settings.attr("get")("reference"); !function.is_none()) {
    config.host_reference = ReferenceOf(function);
  }
  return config;
}

}  // namespace hone::python
