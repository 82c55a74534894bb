#include <algorithm>
#include <iostream>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "hone/backends/linked/all_backends.h"
#include "hone/backends/select.h"
#include "hone/bench/commands/commands.h"
#include "hone/bench/commands/problem_flags.h"
#include "hone/bench/output/json_output.h"
#include "hone/bench/output/text_output.h"
#include "hone/tuner/autotuner.h"
#include "hone/tuner/calibration.h"
#include "hone/util/errors.h"
#include "hone/util/status_macros.h"

namespace hone {
namespace {

constexpr absl::Duration kDefaultSearchTime = absl::Seconds(10);

struct CalibrateFlags {
  ProblemFlags problem;
  std::string device;
  std::vector<std::string> by;
  std::vector<std::string> vary;
  std::string cache_dir;
  bool json = false;
  AutoTuningConfig config;

  std::vector<Flag> Flags() {
    return {
        problem.NameFlag(),
        {"--by", "Tune the others for each value of this parameter; by default READER or ROUTINE",
         &by},
        {"--vary", "Change only this parameter of the tuner's choice", &vary},
        {"--device", "As for tune", &device},
        {"--max-trials", "The limit for each search", Count{&config.max_trials}},
        {"--max-time", "The limit for each search; 10s if there is no other",
         &config.max_tuning_time},
        problem.ShapeFlag(),
        problem.PinFlag(),
        {"--cache-dir", "Where journals are kept", &cache_dir},
        JsonFlag(json),
    };
  }
};

// A plan for each value of one parameter.
struct ValueTable {
  std::string parameter;
  bool others_tuned;
  Calibration calibration;
};

// Settles which parameters to show, and finds a wrong name before any search starts.
absl::Status ChooseParameters(const Problem& problem, const PlanFilter& filter,
                              CalibrateFlags& flags) {
  std::vector<std::string> known;
  for (const Parameter& parameter : problem.space.parameters) known.push_back(parameter.name);
  const auto is_known = [&](const std::string& name) {
    return std::ranges::count(known, name) > 0;
  };
  if (flags.by.empty() && flags.vary.empty()) {
    if (!is_known("READER") && !is_known("ROUTINE")) {
      return absl::InvalidArgumentError("name a parameter with --by or --vary");
    }
    flags.by = {is_known("READER") ? "READER" : "ROUTINE"};
  }
  for (const auto* names : {&flags.by, &flags.vary}) {
    for (const std::string& name : *names) {
      if (!is_known(name)) {
        return absl::InvalidArgumentError(
            absl::StrCat(problem.name, " has no parameter ", name, Suggestion(name, known)));
      }
      if (filter.pins().contains(name)) {
        return absl::InvalidArgumentError(
            absl::StrCat(name, " is pinned, so it has no values to compare; drop its --pin"));
      }
    }
  }
  return absl::OkStatus();
}

absl::StatusOr<Bindings> TunersChoice(const Problem& problem, Device& device,
                                      AutoTuningConfig config) {
  config.store_decision = false;
  HONE_ASSIGN_OR_RETURN(const Tuning tuning, Autotune(problem, device, config));
  if (tuning.config) return *tuning.config;
  return absl::FailedPreconditionError(
      absl::StrCat("no configuration won; see ", tuning.journal.string()));
}

absl::StatusOr<Calibration> VaryAlone(const Problem& problem, Device& device, Bindings choice,
                                      const std::string& parameter, const AutoTuningConfig& base) {
  const Value chosen = choice.at(parameter);
  choice.erase(parameter);
  const AutoTuningConfig config = {.strategy = Exhaustive(),
                                   .filter = PlanFilter(std::move(choice)),
                                   .cache_dir = base.cache_dir};
  HONE_ASSIGN_OR_RETURN(Calibration calibration, Calibrate(problem, device, parameter, config));
  // The others are measured against the plan that they differ from, even if one now beats it.
  const auto own = std::ranges::find(calibration.plans, chosen, &CalibratedPlan::value);
  if (own != calibration.plans.end()) calibration.choice = *own;
  return calibration;
}

std::string Text(const ValueTable& table) {
  const Trial& choice = table.calibration.choice.trial;
  const auto label = [&](const Value& value) {
    return absl::StrCat(table.parameter, "=", value.ToString());
  };
  const auto row = [&](const std::string& name, const Trial& trial) {
    Bindings shown;
    for (const auto& [parameter, value] : trial.config) {
      const bool news = parameter != table.parameter && value != choice.config.at(parameter);
      if (news || &trial == &choice) shown.emplace(parameter, value);
    }
    return absl::StrFormat("  %-18s %10s +-%4.1f%% %6.2fx  %s\n", name, FormatTime(trial.time_ms),
                           100 * trial.margin_ms / trial.time_ms, trial.time_ms / choice.time_ms,
                           ToString(shown));
  };
  std::string text = absl::StrCat(
      "\n", table.others_tuned ? "The best plan for each " : "The tuner's choice with each ",
      table.parameter, ":\n", row("tuner's choice", choice));
  for (const CalibratedPlan& plan : table.calibration.plans) {
    text += row(label(plan.value), plan.trial);
  }
  for (const auto& [value, reason] : table.calibration.gaps) {
    absl::StrAppendFormat(&text, "  %-18s none: %s\n", label(value), reason);
  }
  return text;
}

void WriteJson(JsonWriter& json, const ValueTable& table) {
  const auto plan = [](JsonWriter& writer, const CalibratedPlan& one) { writer.Write(one.trial); };
  const auto gap = [](JsonWriter& writer, const auto& one) {
    writer.Object({{"reason", one.reason}, {"value", one.value}});
  };
  json.Object({{"parameter", table.parameter},
               {"others_tuned", table.others_tuned},
               {"choice", table.calibration.choice.trial},
               {"plans", JsonArray(table.calibration.plans, plan)},
               {"gaps", JsonArray(table.calibration.gaps, gap)}});
}

absl::Status RunCalibrate(CalibrateFlags flags) {
  HONE_ASSIGN_OR_RETURN(const Problem problem, flags.problem.Load());
  AutoTuningConfig& config = flags.config;
  HONE_ASSIGN_OR_RETURN(config.filter, flags.problem.Filter());
  HONE_RETURN_IF_ERROR(ChooseParameters(problem, config.filter, flags));
  if (!config.max_trials && !config.max_tuning_time) config.max_tuning_time = kDefaultSearchTime;
  if (!flags.cache_dir.empty()) config.cache_dir = flags.cache_dir;
  HONE_ASSIGN_OR_RETURN(const std::unique_ptr<Device> device,
                        OpenDevice(AllBackends(), flags.device));

  std::string text = absl::StrCat(problem.name, " ", ToString(problem.shape), "\non ",
                                  Describe(device->info()), "\n");
  std::vector<ValueTable> tables;
  const auto add = [&](ValueTable table) {
    if (!flags.json) std::cout << Printable(std::exchange(text, "") + Text(table)) << std::flush;
    tables.push_back(std::move(table));
  };
  HONE_ASSIGN_OR_RETURN(const Bindings choice, TunersChoice(problem, *device, config));
  for (const std::string& name : flags.by) {
    HONE_ASSIGN_OR_RETURN(Calibration calibration, Calibrate(problem, *device, name, config));
    add({name, true, std::move(calibration)});
  }
  for (const std::string& name : flags.vary) {
    HONE_ASSIGN_OR_RETURN(Calibration calibration,
                          VaryAlone(problem, *device, choice, name, config));
    add({name, false, std::move(calibration)});
  }
  if (flags.json) {
    std::cout << JsonText({{"problem", problem.name},
                           {"shape", problem.shape},
                           {"device", device->info()},
                           {"tables", tables}});
  }
  return absl::OkStatus();
}

}  // namespace

Subcommand CalibrateCommand() {
  const auto flags = std::make_shared<CalibrateFlags>();
  return {"calibrate", "Time the tuner's choice beside the best plan for each value of a parameter",
          "bench calibrate gemm --shape m=1024,n=1024,k=1024 --by READER --vary DEPTH",
          flags->Flags(), [=] { return RunCalibrate(*flags); }};
}

}  // namespace hone
