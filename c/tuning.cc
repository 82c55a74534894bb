// Problems, searches and their results.

#include <cmath>
#include <filesystem>
#include <optional>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/time/time.h"
#include "hone/c/boundary.h"
#include "hone/c/objects.h"
#include "hone/cache/shipped.h"
#include "hone/kernels/builtin.h"
#include "hone/problem/problem_file.h"
#include "hone/runtime/policy.h"
#include "hone/runtime/safe_search.h"
#include "hone/tuner/autotuner.h"
#include "hone/util/status_macros.h"

namespace {

using hone::c::Clear;
using hone::c::Guard;
using hone::c::Require;

absl::Status NoWinner(const hone::Problem& problem, const hone::TuneResult& result) {
  std::string why = absl::StrCat(problem.name, ": no configuration works");
  if (result.default_trial) absl::StrAppend(&why, "; the default: ", result.default_trial->reason);
  return absl::FailedPreconditionError(why + "; `bench tune` says more");
}

}  // namespace

absl::StatusOr<hone::AutoTuningConfig> hone::c::ConfigFrom(const hone_tune_options& options) {
  if (!std::isfinite(options.max_seconds) || options.max_seconds < 0 || options.max_trials < 0) {
    return absl::InvalidArgumentError("max_seconds and max_trials must be positive, or 0 for none");
  }
  AutoTuningConfig config = {.seed = options.seed};
  if (options.max_seconds > 0) config.max_tuning_time = absl::Seconds(options.max_seconds);
  if (options.max_trials > 0) config.max_trials = options.max_trials;
  if (options.cache_dir != nullptr) config.cache_dir = options.cache_dir;
  HONE_ASSIGN_OR_RETURN(config.cache_dir, ChooseCacheRoot(config.cache_dir));
  return config;
}

hone_status hone_problem_read(const char* path, hone_problem** problem) {
  Clear(problem);
  return Guard([&]() -> absl::Status {
    HONE_RETURN_IF_ERROR(Require({{"path", path}, {"problem", problem}}));
    HONE_ASSIGN_OR_RETURN(hone::Problem read, hone::ReadProblem(path));
    *problem = new hone_problem{std::move(read)};
    return absl::OkStatus();
  });
}

hone_status hone_problem_builtin(const char* name, const char* type, hone_problem** problem) {
  Clear(problem);
  return Guard([&]() -> absl::Status {
    HONE_RETURN_IF_ERROR(Require({{"name", name}, {"problem", problem}}));
    hone::Bindings changes;
    if (type != nullptr) changes["type"] = type;
    HONE_ASSIGN_OR_RETURN(hone::Problem found, hone::BuiltinProblem(name, changes));
    *problem = new hone_problem{std::move(found)};
    return absl::OkStatus();
  });
}

hone_status hone_problem_set_shape(hone_problem* problem, const char* name, int64_t value) {
  return Guard([&]() -> absl::Status {
    HONE_RETURN_IF_ERROR(Require({{"problem", problem}, {"name", name}}));
    return problem->problem.SetShape({{name, value}});
  });
}

void hone_problem_free(hone_problem* problem) { delete problem; }

hone_status hone_tune(const hone_problem* problem, hone_device* device,
                      const hone_tune_options* options, hone_config** best) {
  Clear(best);
  return Guard([&]() -> absl::Status {
    HONE_RETURN_IF_ERROR(Require({{"problem", problem}, {"device", device}}));
    const hone_tune_options given = options != nullptr ? *options : hone_tune_options{};
    HONE_ASSIGN_OR_RETURN(const hone::AutoTuningConfig config, hone::c::ConfigFrom(given));
    HONE_ASSIGN_OR_RETURN(
        hone::Tuning tuning,
        given.in_process != 0
            ? AutotuneWithCrashRecord(problem->problem, *device->device, config)
            : AutotuneInWorkersLike(problem->problem, device->device->info(), config));
    if (!tuning.config) return NoWinner(problem->problem, tuning.result);
    if (best != nullptr) *best = new hone_config(*std::move(tuning.config));
    return absl::OkStatus();
  });
}

hone_status hone_lookup(const hone_problem* problem, hone_device* device, const char* cache_dir,
                        hone_config** config) {
  Clear(config);
  return Guard([&]() -> absl::Status {
    HONE_RETURN_IF_ERROR(Require({{"problem", problem}, {"device", device}, {"config", config}}));
    HONE_ASSIGN_OR_RETURN(hone::AutoTuningConfig recall,
                          hone::c::ConfigFrom({.cache_dir = cache_dir}));
    recall.enabled = false;
    HONE_ASSIGN_OR_RETURN(hone::Tuning tuning, Autotune(problem->problem, *device->device, recall));
    if (!tuning.stored || !tuning.config) {
      return absl::NotFoundError(absl::StrCat(problem->problem.name, " has no decision for ",
                                              ToString(problem->problem.shape), " on ",
                                              device->description, "; hone_tune makes one"));
    }
    *config = new hone_config(*std::move(tuning.config));
    return absl::OkStatus();
  });
}

hone_status hone_ship_decisions(const char* path) {
  return Guard([&]() -> absl::Status {
    HONE_RETURN_IF_ERROR(Require({{"path", path}}));
    return hone::ShipDecisionFile(path);
  });
}

const char* hone_config_text(const hone_config* config) {
  return config != nullptr ? config->text.c_str() : "";
}

size_t hone_config_count(const hone_config* config) {
  return config != nullptr ? config->values.size() : 0;
}

const char* hone_config_name(const hone_config* config, size_t index) {
  if (index >= hone_config_count(config)) return nullptr;
  return config->values.begin()[static_cast<ptrdiff_t>(index)].first.c_str();
}

const char* hone_config_value(const hone_config* config, size_t index) {
  return index < hone_config_count(config) ? config->value_texts[index].c_str() : nullptr;
}

hone_status hone_config_integer(const hone_config* config, const char* name, int64_t* value) {
  return Guard([&]() -> absl::Status {
    HONE_RETURN_IF_ERROR(Require({{"config", config}, {"name", name}, {"value", value}}));
    if (!config->values.contains(name)) {
      return absl::NotFoundError(absl::StrCat("there is no ", name, " in ", config->text));
    }
    const std::optional<int64_t> integer = config->values.at(name).AsInteger();
    if (!integer) {
      return absl::InvalidArgumentError(
          absl::StrCat(name, " is no whole number; hone_config_value gives its text"));
    }
    *value = *integer;
    return absl::OkStatus();
  });
}

void hone_config_free(hone_config* config) { delete config; }
