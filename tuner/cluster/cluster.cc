#include "hone/tuner/cluster/cluster.h"

#include <algorithm>
#include <atomic>
#include <functional>
#include <list>
#include <memory>
#include <optional>
#include <thread>
#include <variant>

#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "hone/backends/select.h"
#include "hone/tuner/cluster/device_server_thread.h"
#include "hone/tuner/pipeline/tuning_pipeline.h"
#include "hone/tuner/workers/pool_size.h"
#include "hone/tuner/workers/worker_pool.h"
#include "hone/util/status_macros.h"

namespace hone {
namespace {

// Priors are read once, at the start. So other models wait for this much of the first's journal.
constexpr int64_t kHeadStartTrials = 50;
constexpr absl::Duration kLongestHeadStart = absl::Minutes(1);

// The servers that have one model of device.
struct Group {
  DeviceInfo device;
  std::vector<Link*> links;
  bool crowded = false;
  absl::StatusOr<Tuning> tuning = absl::UnknownError("not tuned yet");
};

struct Roll {
  std::vector<Group> groups;
  std::vector<std::string> notes;
  absl::Status first_failure;

  void Add(Link& link, const message::Report& report) {
    if (!report.device) {
      first_failure.Update(report.status);
      notes.push_back(LeftOutNote(link, report.status));
      return;
    }
    auto group = std::ranges::find(groups, report.device->adapter,
                                   [](const Group& known) { return known.device.adapter; });
    if (group == groups.end()) group = groups.insert(group, {.device = *report.device});
    group->links.push_back(&link);
    group->crowded |= report.crowded;
  }
};

void SendToAll(const std::vector<Link*>& links, message::ToServer order) {
  const std::string bytes = message::EncodeOrder(std::move(order));
  for (Link* link : links) link->Send(bytes);
}

std::optional<message::Report> AnswerIn(uint64_t round, Link& link) {
  while (const std::optional<std::string> bytes = link.Receive()) {
    message::Report report;
    if (message::Decode(*bytes, report) && report.round == round) return report;
  }
  return std::nullopt;
}

absl::StatusOr<Roll> CallRoll(std::vector<Link*> absent, uint64_t round, const Patience& patience,
                              const std::atomic<bool>* interrupt) {
  Roll roll;
  absl::Time deadline = absl::Now() + patience.deserted;
  for (Backoff backoff; !absent.empty() && absl::Now() < deadline; backoff.Sleep()) {
    if (interrupt != nullptr && *interrupt) return absl::CancelledError("interrupted");
    std::erase_if(absent, [&](Link* link) {
      const std::optional<message::Report> report = AnswerIn(round, *link);
      if (report) roll.Add(*link, *report);
      return report.has_value();
    });
    if (!roll.groups.empty()) deadline = std::min(deadline, absl::Now() + patience.silent);
  }
  if (roll.groups.empty()) {
    HONE_RETURN_IF_ERROR(roll.first_failure);
    return absl::UnavailableError("no rank answers; check that all run the same program");
  }
  std::ranges::sort(roll.groups, {}, [](const Group& group) {
    return std::tuple(-std::ssize(group.links), group.device.kind, group.device.adapter);
  });
  // A latecomer most likely has the commonest device, and refuses the work if not.
  std::ranges::copy(absent, std::back_inserter(roll.groups.front().links));
  return roll;
}

absl::StatusOr<Tuning> TuneGroup(const Group& group, uint64_t round, const Patience& patience,
                                 const Problem& problem, const AutoTuningConfig& config) {
  HONE_ASSIGN_OR_RETURN(const std::unique_ptr<TuningPipeline> run,
                        TuningPipeline::Create(problem, config, group.device));
  SendToAll(group.links, message::Equip{.adapter = group.device.adapter,
                                        .problem = run->problem(),
                                        .options = ProfilerOptionsFor(config),
                                        .compilers = config.compilers,
                                        .testbed_bytes = run->DeviceBytes(),
                                        .trials = run->TrialsToCome() / std::ssize(group.links)});
  ClusterEvaluator team(group.links, round, patience);
  HONE_ASSIGN_OR_RETURN(Tuning tuning, run->Run(team));
  std::ranges::move(team.Notes(), std::back_inserter(tuning.result.notes));
  if (group.crowded) {
    tuning.result.notes.emplace_back(
        "A machine has more ranks than each sees devices. Unless the scheduler gave each its own, "
        "they disturbed each other's timings, except the finalists'. Start one rank per device, "
        "plus rank 0.");
  }
  return tuning;
}

absl::StatusOr<Tuning> Gather(Roll roll) {
  std::vector<Tuning> tunings;
  for (Group& group : roll.groups) {
    if (group.tuning.ok()) {
      tunings.push_back(*std::move(group.tuning));
    } else {
      roll.notes.push_back(absl::StrCat("Nothing was decided for ", group.device.adapter.name, ": ",
                                        group.tuning.status().message()));
    }
  }
  if (tunings.empty()) return roll.groups.front().tuning.status();
  Tuning first = std::move(tunings.front());
  std::move(tunings.begin() + 1, tunings.end(), std::back_inserter(first.other_devices));
  std::ranges::move(roll.notes, std::back_inserter(first.result.notes));
  return first;
}

}  // namespace

absl::StatusOr<Tuning> Cluster::Autotune(const Problem& problem, const std::string& selector,
                                         const AutoTuningConfig& config) {
  // Bad input is refused before any driver starts.
  HONE_RETURN_IF_ERROR(CheckTunable(problem, config));
  HONE_RETURN_IF_ERROR(RequireSourceForSelector(problem, selector));
  SendToAll(links_, message::Enlist{++round_, {selector, problem.Apis()}});
  absl::StatusOr<Roll> roll = CallRoll(links_, round_, patience_, config.interrupt);
  if (!roll.ok()) {
    SendToAll(links_, message::Dismiss());
    return roll.status();
  }

  const auto tune = [&](Group& group, const AutoTuningConfig& own) {
    group.tuning = TuneGroup(group, round_, patience_, problem, own);
    SendToAll(group.links, message::Dismiss());
  };
  std::atomic<bool> may_follow =
      !config.priors_from_cache || std::holds_alternative<Exhaustive>(config.strategy);
  AutoTuningConfig first = config;
  first.on_progress = [&](const Progress& progress) {
    if (progress.trials >= kHeadStartTrials) may_follow = true;
    if (config.on_progress) config.on_progress(progress);
  };
  AutoTuningConfig others = config;
  others.on_progress = nullptr;
  const absl::Time latest_start = absl::Now() + kLongestHeadStart;
  std::vector<std::thread> threads;
  for (size_t index = 1; index < roll->groups.size(); ++index) {
    threads.emplace_back([&, index] {
      for (Backoff backoff; !may_follow && absl::Now() < latest_start;) backoff.Sleep();
      tune(roll->groups[index], others);
    });
  }
  tune(roll->groups.front(), first);
  may_follow = true;
  for (std::thread& thread : threads) thread.join();
  return Gather(*std::move(roll));
}

absl::StatusOr<Tuning> AutotuneOnDevices(const Problem& problem, const std::string& selector,
                                         const AutoTuningConfig& config) {
  int count = 1;
  if (AsksForSeveral(selector)) {
    HONE_RETURN_IF_ERROR(RequireSourceForSelector(problem, selector));
    HONE_ASSIGN_OR_RETURN(const auto pool, WorkerPool::Create(selector, problem.Apis()));
    count = pool->devices_selected();
  }
  if (count == 1) return AutotuneInWorkers(problem, selector, config);
  std::list<DeviceServerThread> servers;
  std::vector<Link*> links;
  for (int index = 0; index < count; ++index) {
    const Seat seat = {index, count, std::max(1, UsefulCompilers() / count)};
    links.push_back(
        &servers.emplace_back(absl::StrCat("device ", index + 1, " of ", count), seat).link());
  }
  return Cluster(std::move(links)).Autotune(problem, selector, config);
}

}  // namespace hone
