#include "hone/runtime/dispatch/router.h"

#include <algorithm>
#include <array>
#include <utility>

#include "absl/strings/str_cat.h"
#include "hone/problem/plan.h"
#include "hone/problem/problem_keys.h"
#include "hone/runtime/safe_search.h"
#include "hone/tuner/decisions/default_config.h"
#include "hone/tuner/decisions/variant_of.h"
#include "hone/tuner/executable.h"
#include "hone/util/errors.h"
#include "hone/util/status_macros.h"

namespace hone {
namespace {

// To forget a miss costs only its line in the log, should it come again.
constexpr size_t kMostMissesKept = 4096;

// In the order of KnownChoices::Origin.
constexpr std::array kCounterOfOrigin = {&Counters::winners, &Counters::runners_up,
                                         &Counters::nearest_shapes, &Counters::defaults};

// Each start of an application copies other values, but they all stand for the same inputs.
DispatchOptions WithInputsNamed(DispatchOptions options) {
  std::string& name = options.tuning.names.inputs;
  if (options.copy_inputs && name.empty()) name = kCopiedInputs;
  return options;
}

}  // namespace

Router::Router(const Problem& problem, Device& device, const CallForm& form,
               DispatchOptions options, WordTable& table)
    : problem_(problem),
      device_(device),
      form_(form),
      options_(WithInputsNamed(std::move(options))),
      folder_(*options_.tuning.cache_dir),
      log_(options_.log),
      kernels_(device, BinaryCache(folder_.BinariesFolder()), options_.most_kernels, log_),
      table_(table),
      choices_(
          StoredDecisions(problem, device.info(),
                          CriteriaOf(problem, device.info().adapter.api, options_.tuning), folder_),
          form.shape_names()),
      routes_(problem, form) {}

absl::Status Router::LoadDecisions() {
  HONE_ASSIGN_OR_RETURN(TunerCache decisions,
                        log_.LoadOrGoOn(folder_, device_.info().adapter, options_.policy));
  const std::scoped_lock lock(mutex_);
  choices_.Add(std::move(decisions));
  return absl::OkStatus();
}

void Router::ReleaseKernels() {
  const std::scoped_lock lock(mutex_);
  table_.ForgetIf([](auto) { return true; });
  routes_.Clear();
  kernels_.Clear();
}

absl::Status Router::Resolve(std::span<const int64_t> values, const Arguments& arguments,
                             bool is_capturing, Row& row) {
  HONE_ASSIGN_OR_RETURN(Bindings named, form_.Shape(values));
  const CallShape shape = choices_.Describe(std::move(named));
  row = {};
  HONE_ASSIGN_OR_RETURN(const bool has_output, form_.Measure(shape.constants, row.arguments()));
  if (arguments) HONE_RETURN_IF_ERROR(form_.Check(*arguments, row.arguments()));
  const bool defers_tuning = is_capturing && Tunes(options_.policy);
  if (has_output && !defers_tuning) HONE_RETURN_IF_ERROR(HandleMiss(shape, arguments));

  const std::span words(row.words(),
                        Row::Words(problem_.arguments.size(), problem_.launches.size()));
  const std::scoped_lock lock(mutex_);
  // Another thread may have been here first.
  if (Row found; table_.Find(values, {found.words(), words.size()})) {
    std::copy_n(found.words(), words.size(), words.begin());
    return absl::OkStatus();
  }
  if (has_output) {
    HONE_RETURN_IF_ERROR(Choose(shape, row));
  } else {
    routes_.Fill({}, problem_.defaults, /*is_provisional=*/false, row);
  }
  if (!defers_tuning || !row.route().is_provisional) table_.Put(values, words);
  return absl::OkStatus();
}

absl::Status Router::HandleMiss(const CallShape& shape, const Arguments& arguments) {
  std::unique_lock lock(mutex_);
  if (choices_.IsTuned(shape) || (!Tunes(options_.policy) && choices_.HasDecision(shape))) {
    return absl::OkStatus();
  }
  // The shape comes back here when a search has ended, since its row is provisional.
  if (searches_.IsFull()) return absl::OkStatus();
  if (misses_.size() >= kMostMissesKept) misses_.clear();
  const std::shared_ptr<Miss> miss =
      misses_.try_emplace(shape.bucket, std::make_shared<Miss>()).first->second;
  lock.unlock();

  std::call_once(miss->handled, [&] {
    miss->explanation =
        log_.Miss(folder_, device_.info().adapter, choices_.program(), shape.bucket, problem_.name);
    if (!Tunes(options_.policy)) return;
    absl::StatusOr<Inputs> inputs = Inputs();
    if (options_.copy_inputs && arguments)
      inputs = form_.ReadInputs(device_, *arguments, shape.constants);
    if (!inputs.ok()) {
      log_.Count(&Counters::tunings);
      return NoteFailedTuning(shape.values, inputs.status().message());
    }
    const auto search = [this, shape, copies = *std::move(inputs)] { Tune(shape, copies); };
    if (options_.policy == Policy::kTuneInBackground) return searches_.RunInBackground(search);
    searches_.RunNow(search);
  });
  return options_.policy == Policy::kFrozen ? FrozenMiss(miss->explanation) : absl::OkStatus();
}

void Router::Tune(const CallShape& shape, Inputs inputs) {
  const auto forget_provisional_rows = [this] {
    table_.ForgetIf([](auto row) { return PointerIn<const Route>(row[0])->is_provisional; });
  };
  // Another process, or another dispatcher, may have done the work since the cache was read.
  LoadDecisions().IgnoreError();
  Problem problem = problem_;
  {
    const std::scoped_lock lock(mutex_);
    if (choices_.IsTuned(shape)) return forget_provisional_rows();
    problem.shape = inputs.empty() ? choices_.ShapeToTune(shape) : shape.values;
  }
  AutoTuningConfig config = options_.tuning;
  config.inputs = std::move(inputs);
  config.interrupt = &searches_.closing();
  log_.Count(&Counters::tunings);
  const absl::StatusOr<Tuning> tuning = options_.use_workers
                                            ? AutotuneInWorkersLike(problem, device_.info(), config)
                                            : AutotuneWithCrashRecord(problem, device_, config);
  if (searches_.closing()) return;
  if (!tuning.ok()) return NoteFailedTuning(shape.values, tuning.status().message());
  for (const std::string& note : tuning->result.notes) {
    log_.Say(absl::StrCat(problem_.name, ": ", note));
  }
  if (tuning->config) {
    // Here, so that no call has to wait for the compiler.
    Build(choices_.Describe(problem.shape).constants, *tuning->config).IgnoreError();
  } else {
    NoteFailedTuning(shape.values,
                     absl::StrCat("no configuration won; see ", tuning->journal.string()));
  }
  const std::scoped_lock lock(mutex_);
  if (choices_.Add(problem.shape, tuning->result)) table_.ForgetIf([](auto) { return true; });
  forget_provisional_rows();
}

void Router::NoteFailedTuning(const Bindings& shape, std::string_view cause) {
  log_.Count(&Counters::failed_tunings);
  log_.Say(absl::StrCat(problem_.name, " runs untuned at ", ToString(shape), ": ", cause));
}

absl::StatusOr<Executable> Router::Build(const Bindings& constants, const Bindings& config) {
  const DeviceInfo& info = device_.info();
  HONE_ASSIGN_OR_RETURN(Plan plan, Lower(problem_, info.adapter.api, constants, config));
  if (plan.launches.empty()) {
    return absl::FailedPreconditionError("it launches no workgroup at this shape");
  }
  HONE_ASSIGN_OR_RETURN(Executable executable, kernels_.Get(std::move(plan)));
  // A check looks at sizes, and never at what a handle stands for.
  const auto stand_in = [&](size_t position) -> KernelArgument {
    if (problem_.arguments[position].image) return ImageView{.handle = this};
    return BufferView{.handle = this, .size = executable.plan.arguments[position]};
  };
  for (const LaunchCommand& launch : executable.Bind(stand_in)) {
    HONE_RETURN_IF_ERROR(launch.kernel->Check(launch.groups, launch.arguments));
  }
  for (size_t position = 0; position < problem_.arguments.size(); ++position) {
    if (problem_.arguments[position].access == Access::kScratch &&
        executable.plan.arguments[position] > info.limits.max_buffer_bytes) {
      return absl::FailedPreconditionError("its scratch exceeds the device's largest buffer");
    }
  }
  return executable;
}

absl::Status Router::Choose(const CallShape& shape, Row& row) {
  const bool is_tuned = choices_.IsTuned(shape);
  absl::Status refusal;
  bool gave_up = false;
  const bool chosen = choices_.Offer(shape, [&](const Bindings& config, auto origin) {
    const absl::StatusOr<Executable> executable = Build(shape.constants, config);
    if (!executable.ok()) {
      // What runs under a frozen policy must not depend on luck.
      gave_up = options_.policy == Policy::kFrozen && IsTransient(executable.status());
      if (gave_up || refusal.ok()) refusal = At(ToString(config), executable.status());
      return gave_up;
    }
    log_.Count(kCounterOfOrigin[static_cast<size_t>(origin)]);
    const bool is_own =
        origin == KnownChoices::Origin::kWinner || origin == KnownChoices::Origin::kRunnerUp;
    routes_.Fill(*executable, config, !is_own || !is_tuned, row);
    return true;
  });
  if (chosen && !gave_up) return absl::OkStatus();
  if (refusal.ok()) {
    refusal = DefaultConfig(problem_, shape.constants).status();
  }
  if (refusal.ok()) {
    refusal = absl::FailedPreconditionError(
        "the default failed in tuning, and no verified configuration fits; `bench tune` says why");
  }
  return At(absl::StrCat(problem_.name, " cannot run at ", ToString(shape.values)), refusal);
}

}  // namespace hone
