// Runs a search without the GIL, while another Python thread watches it.

#include <atomic>
#include <mutex>

#include "hone/bench/output/text_output.h"
#include "hone/problem/problem.h"
#include "hone/python/core/bindings.h"
#include "hone/python/core/conversions.h"
#include "hone/tuner/cluster/cluster.h"
#include "hone/tuner/decisions/variant_of.h"

namespace hone::python {
namespace {

// Python polls it, so that the search never waits for the GIL to report a trial.
class Monitor {
 public:
  void Watch(AutoTuningConfig& config) {
    config.interrupt = &interrupted_;
    config.on_progress = [this](const Progress& progress) {
      const std::scoped_lock lock(mutex_);
      trials_ = progress.trials;
      fraction_ = progress.fraction;
      best_ = progress.best == nullptr ? "none" : FormatTime(progress.best->time_ms);
    };
  }

  void Interrupt() { interrupted_ = true; }

  nb::tuple Read() {
    const std::scoped_lock lock(mutex_);
    return nb::make_tuple(trials_, fraction_, best_);
  }

 private:
  std::atomic<bool> interrupted_ = false;
  std::mutex mutex_;
  int64_t trials_ = 0;
  double fraction_ = 0;
  std::string best_ = "none";
};

nb::dict Describe(const Problem& problem, const Tuning& tuning) {
  const TuneResult& result = tuning.result;
  nb::dict dict;
  dict["device"] = ToPython(tuning.device);
  dict["best"] = ToPython(result.best);
  dict["default"] = ToPython(result.default_trial);
  dict["runners_up"] = ToPython(result.runners_up);
  dict["ties"] = result.ties;
  dict["trials"] = ToPython(result.trials);
  dict["measured"] = result.measured;
  dict["space_size"] = tuning.space_size;
  dict["stop_reason"] = std::string(StopReasonName(result.stop_reason));
  dict["verified_shapes"] = ToPython(result.verified_shapes);
  dict["reference"] = ToPython(result.reference);
  dict["notes"] = ToPython(result.notes);
  dict["journal"] = ToPython(tuning.journal.string());
  dict["stored"] = tuning.stored;
  dict["summary"] = ToPython(Summary(problem, tuning));
  return dict;
}

nb::dict TuneProblem(const Problem& problem, const std::string& device, nb::handle settings,
                     const nb::dict& inputs, Monitor& monitor) {
  AutoTuningConfig config = ConfigOf(settings);
  for (const auto [name, bytes] : inputs) {
    config.inputs[nb::cast<std::string>(name)] = Share(BytesOf(bytes));
  }
  monitor.Watch(config);
  const Tuning tuning = WithoutGil([&] {
    // A dispatcher needs this name to find the decision, and it is the same on every API.
    config.names.inputs = CriteriaOf(problem, Api(), config).inputs;
    return Take(AutotuneOnDevices(problem, device, config));
  });
  nb::dict dict = Describe(problem, tuning);
  dict["data_name"] = config.names.inputs;
  return dict;
}

}  // namespace

void BindTuning(nb::module_& module) {
  nb::class_<Monitor>(module, "Monitor")
      .def(nb::init<>())
      .def("interrupt", &Monitor::Interrupt)
      .def("read", &Monitor::Read);
  module.def("tune", TuneProblem);
}

}  // namespace hone::python
