#include "hone/tuner/profiler/profiler.h"

#include <algorithm>
#include <set>

#include "absl/strings/str_cat.h"
#include "hone/tuner/executable.h"
#include "hone/tuner/profiler/constant_ids.h"
#include "hone/tuner/profiler/control_kernel.h"
#include "hone/tuner/profiler/reference_choice.h"
#include "hone/tuner/profiler/vendor.h"
#include "hone/tuner/profiler/watchdog.h"
#include "hone/tuner/timing/trial_timer.h"
#include "hone/util/errors.h"
#include "hone/util/status_macros.h"

namespace hone {
namespace {

constexpr absl::Duration kCompileTimeout = absl::Seconds(60);
constexpr absl::Duration kFirstLaunchTimeout = absl::Seconds(30);
constexpr absl::Duration kShortestLaunchTimeout = absl::Seconds(10);
constexpr int kReferenceTimeoutFactor = 4;  // A reference is plain, and so slow.
constexpr absl::Duration kHousekeepingTimeout = absl::Minutes(5);
// Below this, fetching the buffers is quicker than compiling a comparison is worth.
constexpr uint64_t kFewestBytesComparedOnDevice = 4 << 20;
constexpr int kFewestRepeats = 3;
constexpr int kMostRepeats = 2000;
// A CPU runs few workgroups at once, so that a lost update shows in about one launch of 500.
constexpr int kRepeatFactorForRareRaces = 6;
constexpr size_t kLongestReason = 4000;

// Marks the trial as failed by a device error. `rejected` is what the driver's refusal means.
void Fail(const absl::Status& error, TrialStatus rejected, Trial& trial) {
  trial.reason = error.message().substr(0, kLongestReason);
  trial.status = absl::IsInvalidArgument(error)    ? rejected
                 : absl::IsDeadlineExceeded(error) ? TrialStatus::kTimedOut
                 : absl::IsAborted(error)          ? TrialStatus::kCrashed
                                                   : TrialStatus::kLaunchFailed;
  trial.transient = absl::IsResourceExhausted(error) || absl::IsUnavailable(error);
}

// The most that any of its launches takes of each.
NameMap<double> ResourcesOf(const Executable& executable) {
  NameMap<double> most;
  for (size_t index = 0; index < executable.kernels.size(); ++index) {
    std::map<std::string, double> resources = executable.kernels[index]->Resources();
    const PlannedLaunch& launch = executable.plan.launches[index];
    for (size_t place = 0; place < launch.arguments.size() && !resources.empty(); ++place) {
      if (launch.declared[place].kind != DeclaredArgument::Kind::kLocalMemory) continue;
      resources["shared_bytes"] += executable.plan.arguments[launch.arguments[place]];
    }
    for (const auto& [name, amount] : resources) most[name] = std::max(most[name], amount);
  }
  return most;
}

double Milliseconds(absl::Duration duration) { return absl::ToDoubleMilliseconds(duration); }

constexpr uint64_t kMiB = 1 << 20;

// A GPU's driver may report its first level of cache only, or none. So this covers the largest
// that a GPU of its kind has.
uint64_t LeastGpuFlushBytes(const DeviceInfo& device) {
  constexpr uint64_t kUnitsOfAnH100 = 132;  // Larger models have up to 128 MiB, and it has 50.
  const Vendor vendor = VendorOf(device);
  if (vendor == Vendor::kNvidia) {
    return (device.limits.compute_units > kUnitsOfAnH100 ? 256 : 128) * kMiB;
  }
  // An MI325X has 256 MiB.
  const bool may_be_large = device.kind == DeviceKind::kDiscreteGpu && vendor != Vendor::kOther;
  return (may_be_large ? 512 : 128) * kMiB;
}

}  // namespace

uint64_t CacheFlushBytes(const DeviceInfo& device) {
  const uint64_t wanted = device.kind == DeviceKind::kCpu
                              ? std::clamp(device.cache_bytes, 32 * kMiB, 64 * kMiB)
                              : std::max(2 * device.cache_bytes, LeastGpuFlushBytes(device));
  return std::max(
      kMiB,
      std::min({wanted, device.memory_bytes / 16, device.limits.max_buffer_bytes}) / kMiB * kMiB);
}

// One request, from its configurations to its trials.
class Profiler::ProfileRun {
 public:
  ProfileRun(Profiler& profiler, const Request& request, Supervisor& supervisor)
      : profiler_(profiler),
        device_(profiler.device_),
        problem_(profiler.problem_),
        request_(request),
        supervisor_(supervisor),
        constants_(Constants(request.workload->shape, FactsOf(device_.info()))),
        exclusive_(!profiler.options_.overlap_checks || request.kind == Request::Kind::kCompare) {}

  absl::StatusOr<Outcome> Run(uint64_t workload_id) {
    if (request_.kind == Request::Kind::kControl) return RunControl();
    for (const Bindings& config : request_.configs) outcome_.trials.push_back({.config = config});
    // Where threads compile side by side, the second makes the buffers while the first compiles.
    const bool prepares_first =
        request_.kind == Request::Kind::kMeasure && ++profiler_.measurements_begun_ == 2;
    if (prepares_first) HONE_RETURN_IF_ERROR(Prepare(workload_id));
    if (!CompileAll() || request_.kind == Request::Kind::kCompile) return Conclude();
    HONE_RETURN_IF_ERROR(Prepare(workload_id));

    turn_ = supervisor_.WaitForTurn(exclusive_, request_.kind == Request::Kind::kMeasure
                                                    ? executables_.front().Fingerprint()
                                                    : "");
    if (turn_.cancelled) return Outcome();
    const std::scoped_lock lock(profiler_.queue_lock_);
    const absl::Time start = profiler_.now_();
    HONE_ASSIGN_OR_RETURN(const bool all_passed, CheckAll());
    if (all_passed) {
      const absl::Status timed = request_.kind == Request::Kind::kMeasure   ? Measure()
                                 : request_.kind == Request::Kind::kCompare ? Compare()
                                                                            : absl::OkStatus();
      if (turn_.cancelled) return Outcome();
      if (!timed.ok()) FailOnDevice(timed, outcome_.trials.front());
    }
    for (Trial& trial : outcome_.trials) trial.measure_ms = Milliseconds(profiler_.now_() - start);
    return Conclude();
  }

 private:
  absl::Status Prepare(uint64_t workload_id) {
    supervisor_.Begin(Phase::kPreparing, kHousekeepingTimeout);
    HONE_ASSIGN_OR_RETURN(verifier_, profiler_.VerifierFor(request_, workload_id));
    return absl::OkStatus();
  }

  absl::Duration CompileTimeout() const {
    return profiler_.options_.timeout.value_or(kCompileTimeout);
  }

  absl::Duration LaunchTimeout() const {
    if (profiler_.options_.timeout) return *profiler_.options_.timeout;
    // A comparison has the default in it, however slow that is.
    const double best =
        request_.kind == Request::Kind::kMeasure ? turn_.time_to_beat_ms : kNoTimeToBeat;
    if (best == kNoTimeToBeat) return kFirstLaunchTimeout;
    return std::max(kShortestLaunchTimeout, absl::Milliseconds(100 * best));
  }

  CommandRunner Runner(Phase phase, absl::Duration timeout) {
    if (!watchdog_) return DeviceRunner(phase, timeout);
    return [this, run = InShortSubmissions(DeviceRunner(phase, timeout))](
               std::span<const Command> commands) -> absl::StatusOr<std::vector<double>> {
      for (size_t position = 0; position < commands.size(); ++position) {
        const auto* launch = std::get_if<LaunchCommand>(&commands[position]);
        const auto is_it = [&](const auto& kernel) { return kernel.get() == launch->kernel; };
        if (launch == nullptr || std::erase_if(untried_, is_it) == 0) continue;
        HONE_RETURN_IF_ERROR(CheckEndsInTime(run, commands, position, *watchdog_));
      }
      absl::StatusOr<std::vector<double>> times = run(commands);
      if (!absl::IsAborted(times.status())) return times;
      return absl::AbortedError(absl::StrCat(
          times.status().message(), ". It may only be slow: ", WatchdogAdvice(*watchdog_)));
    };
  }

  CommandRunner DeviceRunner(Phase phase, absl::Duration timeout) {
    return [=, this](std::span<const Command> commands) -> absl::StatusOr<std::vector<double>> {
      supervisor_.Begin(phase, timeout);
      // The device's own clock does not stop while its process is paused, so where that can
      // happen the supervisor alone keeps the time.
      HONE_ASSIGN_OR_RETURN(const std::vector<absl::Duration> durations,
                            device_.Run(commands, exclusive_ ? timeout : absl::Hours(24)));
      supervisor_.Begin(phase, kHousekeepingTimeout);
      std::vector<double> times(durations.size());
      std::ranges::transform(durations, times.begin(), Milliseconds);
      return times;
    };
  }

  absl::StatusOr<Executable> Build(const absl::StatusOr<Plan>& plan, Phase phase) {
    absl::StatusOr<Executable> executable = CompilePlan(plan, phase);
    // Those that are compared have run before. A later launch needs all that the first one writes.
    if (watchdog_ && executable.ok() && request_.kind != Request::Kind::kCompare &&
        !plan->launches.empty() && CanRunInPart(plan->launches.front())) {
      untried_.insert(executable->kernels.front());
    }
    return executable;
  }

  absl::StatusOr<Executable> CompilePlan(const absl::StatusOr<Plan>& plan, Phase phase) {
    // An expression that fails for this configuration is not the compiler's refusal.
    if (!plan.ok()) return absl::FailedPreconditionError(plan.status().message());
    supervisor_.Begin(phase, CompileTimeout());
    // A candidate in a search is compiled once, and need not be kept.
    if (phase == Phase::kCompiling && request_.kind == Request::Kind::kMeasure)
      return Compile(device_, *plan);
    const bool staggered = phase == Phase::kCompiling && request_.staggers;
    return Compile(
        [&](const KernelSource& source) {
          return profiler_.recent_kernels_.Compile(source, staggered);
        },
        *plan);
  }

  Outcome RunControl() {
    outcome_.trials.resize(1);
    supervisor_.Begin(Phase::kCompiling, CompileTimeout());
    control_ = ControlKernel::Create(device_);
    if (!control_.ok()) {
      Fail(control_.status(), TrialStatus::kCompileFailed, outcome_.trials.front());
      return Conclude();
    }
    turn_ = supervisor_.WaitForTurn(exclusive_, "");
    if (turn_.cancelled) return {};
    const std::scoped_lock lock(profiler_.queue_lock_);
    const Command launch = control_->Launch();
    const absl::Status ran = Runner(Phase::kRunning, LaunchTimeout())({&launch, 1}).status();
    if (!ran.ok()) FailOnDevice(ran, outcome_.trials.front());
    return Conclude();
  }

  // Whether the request goes on after one of its configurations has failed in this way.
  bool GoesOnAfter(const Trial& failure) const {
    return request_.kind == Request::Kind::kVerify && failure.status != TrialStatus::kCrashed &&
           failure.status != TrialStatus::kTimedOut;
  }

  bool CompileAll() {
    for (Trial& trial : outcome_.trials) {
      const absl::Time start = profiler_.now_();
      absl::StatusOr<Executable> executable = Build(
          Lower(problem_, device_.info().adapter.api, constants_, trial.config), Phase::kCompiling);
      trial.compile_ms = Milliseconds(profiler_.now_() - start);
      if (!executable.ok()) Fail(executable.status(), TrialStatus::kCompileFailed, trial);
      if (trial.status == TrialStatus::kTimedOut) {
        trial.timeout_s = absl::ToDoubleSeconds(CompileTimeout());
        compiler_timed_out_ = true;
      }
      if (!trial.ok() && !GoesOnAfter(trial)) return false;
      if (executable.ok()) trial.measurements = ResourcesOf(*executable);
      executables_.push_back(std::move(executable).value_or(Executable()));
    }
    return true;
  }

  void FailOnDevice(const absl::Status& error, Trial& trial) {
    Fail(error, TrialStatus::kLaunchFailed, trial);
    if (trial.status == TrialStatus::kTimedOut) {
      trial.timeout_s = absl::ToDoubleSeconds(LaunchTimeout());
    }
  }

  // Whether the finding is ok.
  bool Record(const absl::StatusOr<Finding>& finding, Trial& trial) {
    if (!finding.ok()) {
      FailOnDevice(finding.status(), trial);
      return false;
    }
    trial.status = finding->status;
    trial.reason = finding->reason;
    first_launch_ms_ = finding->time_ms;
    return finding->ok();
  }

  // Whether the candidate itself computes the right outputs, so that a fault there is its own.
  bool IsOwnReference(const ReferenceChoice& choice, const Trial& trial) const {
    return request_.kind == Request::Kind::kMeasure && choice.config == trial.config;
  }

  Reference ReferenceOf(const ReferenceChoice& choice, size_t index) {
    const std::string name = ToString(choice.variant);
    if (IsOwnReference(choice, outcome_.trials[index])) {
      return {name, [=, this] { return executables_[index]; },
              Runner(Phase::kRunning, LaunchTimeout())};
    }
    Reference reference = {.name = name,
                           .run = Runner(Phase::kReference, kReferenceTimeoutFactor *
                                                                profiler_.options_.timeout.value_or(
                                                                    kFirstLaunchTimeout))};
    if (choice.lower)
      reference.compile = [this, lower = choice.lower] {
        return Build(lower(), Phase::kReference);
      };
    return reference;
  }

  // False if the trial has failed for want of the right outputs.
  absl::StatusOr<bool> Expect(const ReferenceChoice& choice, const Reference& reference,
                              Trial& trial) {
    const bool is_own = IsOwnReference(choice, trial);
    supervisor_.Begin(is_own ? Phase::kRunning : Phase::kReference, kHousekeepingTimeout);
    const absl::StatusOr<Finding> finding = verifier_->Expect(reference);
    if (finding.ok() && finding->ok()) return true;
    // Where each variant has its reference, the failure of one must not end the others' search.
    const bool is_variant = !choice.variant.empty() && request_.kind == Request::Kind::kMeasure;
    if (absl::IsOutOfRange(finding.status()) && !is_variant)
      return At(problem_.name, finding.status());
    if (is_own) return Record(finding, trial);
    const absl::Status failure =
        At(choice.description + " failed",
           finding.ok() ? absl::InvalidArgumentError(finding->reason) : finding.status());
    if (!is_variant) return failure;
    return Record(failure, trial);
  }

  // Whether workgroups probably meet in an updated buffer, on a device where they seldom do.
  bool RacesAreRare(const Plan& plan) const {
    if (device_.info().kind != DeviceKind::kCpu) return false;
    return std::ranges::any_of(plan.launches, [&](const PlannedLaunch& launch) {
      double threads = 1;
      for (size_t axis = 0; axis < 3; ++axis)
        threads *= 1.0 * launch.local[axis] * launch.groups[axis];
      return std::ranges::any_of(launch.arguments, [&](size_t position) {
        const Argument& argument = problem_.arguments[position];
        return argument.access == Access::kReadWrite && !argument.image &&
               2.0 * plan.arguments[position] <= threads * SizeOf(argument.type);
      });
    });
  }

  // Launches it, again and again if the request says so, and compares the outputs each time.
  void Check(const Plan& plan, const Reference& reference, Trial& trial) {
    const int factor = RacesAreRare(plan) ? kRepeatFactorForRareRaces : 1;
    const bool is_timed = request_.kind == Request::Kind::kMeasure;
    const int fewest = request_.repeat_for > absl::ZeroDuration() ? kFewestRepeats : 1;
    const absl::Time end = absl::Now() + factor * request_.repeat_for;
    for (int launches = 0;
         launches < fewest || (launches < factor * kMostRepeats && absl::Now() < end); ++launches) {
      if (!Record(verifier_->Check(candidates_.back(), Runner(Phase::kRunning, LaunchTimeout()),
                                   is_timed ? Testbed::Timing::kWanted : Testbed::Timing::kUnwanted,
                                   reference),
                  trial)) {
        return;
      }
    }
  }

  absl::Status BindAndCheck(size_t index) {
    Trial& trial = outcome_.trials[index];
    // Those that are compared have been verified, and need no reference.
    std::optional<Reference> reference;
    if (request_.kind != Request::Kind::kCompare) {
      const ReferenceChoice choice = ChooseReference(problem_, device_.info().adapter.api,
                                                     constants_, *request_.workload, trial.config);
      reference = ReferenceOf(choice, index);
      reference->is_candidate = choice.config == trial.config;
      HONE_ASSIGN_OR_RETURN(const bool is_expected, Expect(choice, *reference, trial));
      if (!is_expected) return absl::OkStatus();
      candidates_.clear();
    }
    supervisor_.Begin(Phase::kRunning, kHousekeepingTimeout);
    absl::StatusOr<BoundExecutable> candidate = verifier_->testbed().Bind(executables_[index]);
    if (!candidate.ok()) {
      FailOnDevice(candidate.status(), trial);
      return absl::OkStatus();
    }
    candidates_.push_back(*std::move(candidate));
    if (reference) {
      Check(executables_[index].plan, *reference, trial);
    } else if (const auto launched = verifier_->testbed().Launch(
                   candidates_.back(), Runner(Phase::kRunning, LaunchTimeout()));
               !launched.ok()) {
      FailOnDevice(launched.status(), trial);
    }
    return absl::OkStatus();
  }

  absl::StatusOr<bool> CheckAll() {
    for (size_t index = 0; index < executables_.size(); ++index) {
      const Trial& trial = outcome_.trials[index];
      if (trial.ok()) HONE_RETURN_IF_ERROR(BindAndCheck(index));
      if (!trial.ok() && !GoesOnAfter(trial)) return false;
    }
    return true;
  }

  static void Record(const Estimate& estimate, Trial& trial) {
    trial.time_ms = estimate.mean;
    trial.margin_ms = estimate.margin;
    trial.samples = estimate.samples;
  }

  TrialTimer MakeTimer() {
    return {Stopwatch(Runner(Phase::kRunning, LaunchTimeout()), device_.info().timer_tick_ns * 1e-6,
                      profiler_.now_),
            device_, profiler_.clock_probe_,
            profiler_.options_.may_keep_busy ? &profiler_.queue_lock_ : nullptr, turn_.conditions};
  }

  absl::Status Measure() {
    if (!std::exchange(exclusive_, true)) turn_ = supervisor_.WaitForTurn(exclusive_, "");
    if (turn_.cancelled) return absl::OkStatus();
    TrialTimer timer = MakeTimer();
    HONE_ASSIGN_OR_RETURN(
        const Estimate estimate,
        timer.Measure(candidates_.front().routine, first_launch_ms_, turn_.time_to_beat_ms));
    outcome_.conditions = timer.conditions();
    Record(estimate, outcome_.trials.front());
    return absl::OkStatus();
  }

  absl::Status Compare() {
    std::vector<Routine> routines;
    for (const BoundExecutable& candidate : candidates_) routines.push_back(candidate.routine);
    TrialTimer timer = MakeTimer();
    HONE_ASSIGN_OR_RETURN(const std::vector<Estimate> estimates,
                          timer.Compare(routines, absl::Seconds(request_.compare_seconds)));
    outcome_.conditions = timer.conditions();
    for (size_t index = 0; index < estimates.size(); ++index) {
      Record(estimates[index], outcome_.trials[index]);
      if (TraitsOf(device_.info().adapter.api).specializes) {
        outcome_.trials[index].specialization_ids = ConstantIdsOf(executables_[index]);
      }
    }
    return absl::OkStatus();
  }

  Outcome Conclude() {
    std::vector<Trial>& trials = outcome_.trials;
    outcome_.device_is_unusable = std::ranges::any_of(trials, [&](const Trial& trial) {
      return trial.status == TrialStatus::kCrashed ||
             (trial.status == TrialStatus::kTimedOut && !compiler_timed_out_) ||
             (trial.status == TrialStatus::kOutOfBounds && device_.info().kind == DeviceKind::kCpu);
    });
    // A failure that ends the request leaves the others unfinished, so they share it.
    const auto failed = std::ranges::find_if(
        trials, [&](const Trial& trial) { return !trial.ok() && !GoesOnAfter(trial); });
    if (failed != trials.end()) trials = FailAll(request_, *failed);
    return std::move(outcome_);
  }

  Profiler& profiler_;
  Device& device_;
  const Problem& problem_;
  const Request& request_;
  Supervisor& supervisor_;
  const Bindings constants_;
  bool exclusive_;
  const std::optional<absl::Duration> watchdog_ = WatchdogLimit(device_.info());
  // Kernels whose first launch is to be predicted from a part of its grid.
  std::set<std::shared_ptr<const Kernel>> untried_;

  std::shared_ptr<Verifier> verifier_;
  absl::StatusOr<ControlKernel> control_;
  std::vector<Executable> executables_;
  std::vector<BoundExecutable> candidates_;
  Turn turn_;
  double first_launch_ms_ = 0;
  bool compiler_timed_out_ = false;  // In a process of its own, which does the device no harm.
  Outcome outcome_;
};

absl::StatusOr<Outcome> Profiler::Profile(const Request& request, uint64_t workload_id,
                                          Supervisor& supervisor) {
  auto run = std::make_unique<ProfileRun>(*this, request, supervisor);
  absl::StatusOr<Outcome> outcome = run->Run(workload_id);
  const bool still_running = outcome.ok() ? outcome->device_is_unusable &&
                                                outcome->trials[0].status == TrialStatus::kTimedOut
                                          : absl::IsDeadlineExceeded(outcome.status());
  if (still_running) {
    // Freeing what an endless kernel uses would wait for it, or pull its memory from under it.
    static auto* const abandoned = new std::vector<std::unique_ptr<ProfileRun>>();
    static std::mutex mutex;
    const std::scoped_lock lock(mutex);
    abandoned->push_back(std::move(run));
  } else if (outcome.ok() && !outcome->device_is_unusable) {
    supervisor.Begin(Phase::kFinishing, kHousekeepingTimeout);
  }
  return outcome;
}

absl::StatusOr<std::shared_ptr<Verifier>> Profiler::VerifierFor(const Request& request,
                                                                uint64_t workload_id) {
  const std::scoped_lock lock(testbed_mutex_);
  for (const auto& [id, verifier] : verifiers_) {
    if (id == workload_id) return verifier;
  }
  if (verifiers_.size() >= options_.workloads_kept) verifiers_.pop_front();

  const DeviceInfo& info = device_.info();
  const uint64_t bytes = TestbedBytes(problem_, Constants(request.workload->shape, FactsOf(info)));
  Testbed::Options options = {
      .workload_id = workload_id,
      .blobs = &blobs_,
  };
  DeviceComparison* comparison = nullptr;
  if (options_.compare_on_device.value_or(info.kind != DeviceKind::kCpu &&
                                          bytes >= kFewestBytesComparedOnDevice)) {
    if (device_comparison_ == nullptr) {
      HONE_ASSIGN_OR_RETURN(device_comparison_, DeviceComparison::Create(device_));
    }
    comparison = device_comparison_.get();
  }
  if (!problem_.warm_cache) {
    if (cache_flush_ == nullptr) {
      HONE_ASSIGN_OR_RETURN(cache_flush_, device_.Allocate(CacheFlushBytes(info)));
    }
    options.cache_flush = cache_flush_->view();
  }
  if (info.kind != DeviceKind::kCpu && clock_probe_.kernel == nullptr) {
    HONE_ASSIGN_OR_RETURN(clock_probe_, ClockProbe::Create(device_));
  }
  const std::scoped_lock queue_lock(queue_lock_);
  HONE_ASSIGN_OR_RETURN(std::unique_ptr<Testbed> testbed,
                        Testbed::Create(device_, problem_, request.workload, options));
  return verifiers_
      .emplace_back(workload_id, std::make_shared<Verifier>(std::move(testbed), comparison))
      .second;
}

}  // namespace hone
