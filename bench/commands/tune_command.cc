#include <algorithm>
#include <atomic>
#include <csignal>
#include <filesystem>
#include <iostream>
#include <memory>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "hone/backends/vulkan/vulkan_backend.h"
#include "hone/bench/commands/commands.h"
#include "hone/bench/commands/output_file.h"
#include "hone/bench/commands/problem_flags.h"
#include "hone/bench/output/json_output.h"
#include "hone/bench/output/result_formats.h"
#include "hone/bench/output/text_output.h"
#include "hone/cache/recording.h"
#include "hone/space/space.h"
#include "hone/tuner/autotuner.h"
#include "hone/util/errors.h"
#include "hone/util/files.h"
#include "hone/util/status_macros.h"

namespace hone {
namespace {

constexpr absl::Duration kDemoTime = absl::Seconds(30);

std::atomic<bool> interrupted = false;

// The first signal ends the search with its best result. A second ends the process.
void CatchInterruptions() {
  struct sigaction action = {};
  action.sa_handler = [](int) { interrupted = true; };
  action.sa_flags = SA_RESETHAND | SA_RESTART;
  for (const int signal : {SIGINT, SIGTERM}) sigaction(signal, &action, nullptr);
}

struct TuneFlags {
  ProblemFlags problem;
  std::string device;
  std::string strategy;
  std::string benchmark_out;
  std::string cache_dir;
  std::vector<std::string> priors;
  std::vector<std::string> mix;
  std::vector<std::string> each_shape;
  std::optional<int64_t> seed;
  std::optional<int64_t> compilers;
  std::optional<absl::Duration> target;
  bool no_priors = false;
  bool json = false;
  AutoTuningConfig config;
  Tuner tuner = AutotuneOnDevices;

  std::vector<Flag> Flags() {
    return {
        DeviceFlag(device),
        {"--strategy", "bayesian (the default), exhaustive, random, genetic or annealing",
         &strategy},
        {"--max-trials", "Stop after this many trials, earlier runs' included",
         Count{&config.max_trials}},
        {"--max-time", "Stop after this long, earlier runs included", &config.max_tuning_time},
        {"--target", "Stop once a configuration is this fast, such as 2.5ms", &target},
        {"--trial-timeout", "The limit for one compile, and for one run", &config.trial_timeout},
        {"--retry-failures", "Run the journal's failed trials again", &config.retry_failures},
        {"--seed", "Seeds the strategy", Count{&seed, 0}},
        problem.ShapeFlag(),
        {"--for-shape", "One of several shapes to tune in turn, each with the whole budget",
         &each_shape},
        {"--mix", "One of several weighted shapes to find one configuration for: n=64:3", &mix},
        problem.PinFlag(),
        problem.ChangesResultFlag(),
        {"--prior", "A recording from another device or shape, to learn from", &priors},
        {"--no-priors", "Do not learn from this program's other journals", &no_priors},
        {"--compilers", "How many compile at once; by default, by cores and memory",
         Count{&compilers}},
        {"--cache-dir", "Where journals and decisions are kept", &cache_dir},
        BenchmarkOutFlag(benchmark_out),
        JsonFlag(json),
    };
  }
};

absl::StatusOr<WeightedShape> ParseMix(const std::string& word) {
  const std::pair<std::string, std::string> sides = absl::StrSplit(word, absl::MaxSplits(':', 1));
  WeightedShape mix;
  HONE_ASSIGN_OR_RETURN(mix.shape, ParseAssignments("--mix", {sides.first}));
  if (sides.second.empty() || absl::SimpleAtod(sides.second, &mix.weight)) return mix;
  return absl::InvalidArgumentError(absl::StrCat("--mix ", word, ": the weight is not a number"));
}

absl::StatusOr<TuningStrategy> StrategyOf(const absl::StatusOr<T1Strategy>& wanted) {
  HONE_RETURN_IF_ERROR(wanted.status());
  if (wanted->name.empty()) return TuningStrategy();
  HONE_ASSIGN_OR_RETURN(TuningStrategy strategy, StrategyNamed(wanted->name));
  if (auto* genetic = std::get_if<Genetic>(&strategy)) {
    *genetic = {wanted->population.value_or(genetic->population), wanted->generations};
  } else if (auto* annealing = std::get_if<SimulatedAnnealing>(&strategy)) {
    *annealing = {wanted->temperature.value_or(annealing->temperature),
                  wanted->cooling_rate.value_or(annealing->cooling_rate)};
  }
  return strategy;
}

absl::StatusOr<std::vector<Trial>> ReadPrior(const std::string& path, const Problem& problem) {
  HONE_ASSIGN_OR_RETURN(std::vector<Trial> trials, ReadRecording(path));
  // The constraints wait for the device.
  const SearchSpace values = {problem.space.parameters};
  const Bindings constants = Constants(problem.shape, {});
  const auto check = [&](const Trial& trial) {
    return CheckConfig(values, constants, trial.config);
  };
  if (std::ranges::any_of(trials, &absl::Status::ok, check)) return trials;
  return absl::InvalidArgumentError(
      absl::StrCat("--prior ", path, ": has no configuration in common with ", problem.name, ": ",
                   check(trials.front()).message()));
}

// A flag goes before what the problem's file asks for.
absl::StatusOr<AutoTuningConfig> ConfigOf(const TuneFlags& flags, const T1Problem& loaded) {
  constexpr int64_t kMostCompilers = 256;
  AutoTuningConfig config = flags.config;
  const T1Settings& settings = loaded.settings;
  HONE_ASSIGN_OR_RETURN(config.strategy, flags.strategy.empty() ? StrategyOf(settings.strategy)
                                                                : StrategyNamed(flags.strategy));
  if (!config.max_trials) config.max_trials = settings.max_trials;
  if (!config.max_tuning_time && settings.max_seconds) {
    config.max_tuning_time = absl::Seconds(*settings.max_seconds);
  }
  for (const std::string& path : flags.priors) {
    HONE_ASSIGN_OR_RETURN(config.priors.emplace_back(), ReadPrior(path, loaded.problem));
  }
  HONE_ASSIGN_OR_RETURN(config.filter, flags.problem.Filter());
  for (const std::string& word : flags.mix) {
    HONE_ASSIGN_OR_RETURN(config.shapes.emplace_back(), ParseMix(word));
  }

  if (flags.compilers > kMostCompilers) {
    return absl::InvalidArgumentError(absl::StrCat("--compilers: the limit is ", kMostCompilers));
  }
  config.compilers = flags.compilers;
  config.priors_from_cache = !flags.no_priors;
  config.seed = flags.seed.value_or(0);
  if (flags.target) config.target_ms = absl::ToDoubleMilliseconds(*flags.target);
  if (!flags.cache_dir.empty()) config.cache_dir = flags.cache_dir;
  config.interrupt = &interrupted;
  return config;
}

struct Tuned {
  Problem problem;
  Tuning tuning;
};

void WriteTuning(JsonWriter& json, const Problem& problem, const Tuning& tuning,
                 std::span<const Tuned> other_shapes = {}) {
  const TuneResult& result = tuning.result;
  const auto write_device = [&](JsonWriter& writer, const Tuning& other) {
    WriteTuning(writer, problem, other);
  };
  const auto write_shape = [](JsonWriter& writer, const Tuned& other) {
    WriteTuning(writer, other.problem, other.tuning);
  };
  json.Object({{"problem", problem.name},
               {"shape", problem.shape},
               {"device", tuning.device},
               {"best", result.best},
               {"default", result.default_trial},
               {"runners_up", result.runners_up},
               {"ties", result.ties},
               {"verified_shapes", result.verified_shapes},
               {"covers_bucket", result.covers_bucket},
               {"reference", result.reference},
               {"stop_reason", StopReasonName(result.stop_reason)},
               {"notes", result.notes},
               {"journal", tuning.journal.string()},
               {"stored", tuning.stored},
               {"started_unix_s", absl::ToDoubleSeconds(tuning.started - absl::UnixEpoch())},
               {"other_devices", JsonArray(tuning.other_devices, write_device)},
               {"other_shapes", JsonArray(other_shapes, write_shape)},
               {"measured", result.measured},
               {"trials", result.trials}});
}

absl::StatusOr<Tuning> TuneWithProgress(const T1Problem& loaded, const TuneFlags& flags) {
  HONE_ASSIGN_OR_RETURN(AutoTuningConfig config, ConfigOf(flags, loaded));
  HONE_ASSIGN_OR_RETURN(const std::string device,
                        flags.device.empty() ? loaded.settings.device : flags.device);
  ProgressBar bar;
  config.on_progress = [&](const Progress& progress) { bar.Update(progress); };
  CatchInterruptions();
  HONE_ASSIGN_OR_RETURN(Tuning tuning, flags.tuner(loaded.problem, device, config));
  const std::vector<std::string>& notes = loaded.settings.notes;
  tuning.result.notes.insert(tuning.result.notes.begin(), notes.begin(), notes.end());
  // Asking starts the drivers, which a run that measures nothing need not wait for.
  if (device.empty() && tuning.device.kind == DeviceKind::kCpu && tuning.result.measured > 0) {
    for (const std::string& why : UnusableVulkanDevices()) {
      tuning.result.notes.push_back(absl::StrCat("This ran on a CPU, and not on ", why, "."));
    }
  }
  for (std::string& note : tuning.result.notes) note = ForUser(note);
  return tuning;
}

absl::Status WriteBenchmarks(const std::string& path, const std::vector<Tuned>& shapes) {
  const DeviceInfo& device = shapes.front().tuning.device;
  std::vector<BenchmarkResult> results;
  for (const auto& [problem, tuning] : shapes) {
    if (tuning.device.adapter != device.adapter) continue;
    for (const auto& [role, trial] :
         {std::pair("winner", tuning.result.best), {"default", tuning.result.default_trial}}) {
      if (trial) results.push_back({problem.name, problem.shape, role, *trial});
    }
  }
  return ReplaceFile(path, GoogleBenchmarkText(device, results));
}

absl::Status RequireWinner(const Tuning& tuning) {
  if (tuning.config) return absl::OkStatus();
  if (tuning.result.stop_reason == StopReason::kDefaultInDoubt) {
    return absl::FailedPreconditionError(
        "the default is in doubt as the reference, so no winner can be trusted");
  }
  return absl::FailedPreconditionError("no configuration worked");
}

// All at once, so that a mistyped shape is refused before the first is tuned.
absl::StatusOr<std::vector<T1Problem>> LoadEachShape(const TuneFlags& flags) {
  std::vector<T1Problem> problems;
  if (flags.each_shape.empty()) {
    HONE_ASSIGN_OR_RETURN(problems.emplace_back(), flags.problem.LoadWithSettings());
  }
  for (const std::string& shape : flags.each_shape) {
    ProblemFlags shaped = flags.problem;
    shaped.shape.push_back(shape);
    absl::StatusOr<T1Problem> loaded = shaped.LoadWithSettings();
    HONE_RETURN_IF_ERROR(At("--for-shape " + shape, loaded.status()));
    problems.push_back(*std::move(loaded));
  }
  return problems;
}

absl::Status TuneOneShape(const T1Problem& loaded, const TuneFlags& flags,
                          std::vector<Tuned>& done) {
  HONE_ASSIGN_OR_RETURN(Tuning tuning, TuneWithProgress(loaded, flags));
  if (flags.json) {
    for (const std::string& note : tuning.result.notes) std::cerr << "Note: " << note << "\n";
  } else {
    std::cout << (done.empty() ? "" : "\n") << Summary(loaded.problem, tuning) << std::flush;
  }
  return RequireWinner(done.emplace_back(Tuned{loaded.problem, std::move(tuning)}).tuning);
}

absl::Status RunTune(const TuneFlags& flags) {
  HONE_ASSIGN_OR_RETURN(const std::vector<T1Problem> problems, LoadEachShape(flags));
  if (!flags.benchmark_out.empty()) {
    std::vector<std::filesystem::path> inputs = flags.problem.Files();
    inputs.insert(inputs.end(), flags.priors.begin(), flags.priors.end());
    HONE_RETURN_IF_ERROR(CheckOutputFile("--benchmark-out", flags.benchmark_out, std::move(inputs),
                                         flags.cache_dir));
  }
  std::vector<Tuned> done;
  absl::Status failure;
  // A shape that fails does not stop the rest.
  for (const T1Problem& loaded : problems) {
    const absl::Status status = TuneOneShape(loaded, flags, done);
    if (!status.ok() && !failure.ok()) std::cerr << "error: " << ForUser(failure.message()) << "\n";
    if (!status.ok())
      failure = At(problems.size() > 1 ? ToString(loaded.problem.shape) : "", status);
    if (interrupted) break;
  }
  if (done.empty()) return failure;
  if (flags.json) {
    JsonWriter json;
    WriteTuning(json, done.front().problem, done.front().tuning, std::span(done).subspan(1));
    std::cout << std::move(json).Finish();
  }
  if (!flags.benchmark_out.empty())
    HONE_RETURN_IF_ERROR(WriteBenchmarks(flags.benchmark_out, done));
  return failure;
}

}  // namespace

Subcommand TuneCommand(Tuner tuner) {
  const auto flags = std::make_shared<TuneFlags>();
  flags->tuner = std::move(tuner);
  Subcommand command = {
      "tune", "Find a problem's fastest correct configuration, and store it",
      "bench tune gemm --shape m=1024,n=1024,k=1024 --device vulkan --max-time 30s", flags->Flags(),
      [=] { return RunTune(*flags); }};
  command.flags.insert(command.flags.begin(), flags->problem.NameFlag());
  return command;
}

Subcommand DemoCommand() {
  const auto flags = std::make_shared<TuneFlags>();
  flags->problem.name = "gemm";
  return {StartedAs(),
          "hone, a GPU kernel autotuner. With no subcommand, it tunes the built-in gemm briefly.",
          "bench tune saxpy.toml", flags->Flags(), [=] {
            if (!flags->config.max_trials && !flags->config.max_tuning_time) {
              flags->config.max_tuning_time = kDemoTime;
              flags->config.until_converged = true;
            }
            return RunTune(*flags);
          }};
}

}  // namespace hone
