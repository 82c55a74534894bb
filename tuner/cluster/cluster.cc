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
#include "hone/tuner/pipeline/evaluator_setup.h"
#include "hone/tuner/pipeline/tuning_pipeline.h"
#include "hone/tuner/workers/first_worker.h"
#include "hone/tuner/workers/pool_size.h"
#include "hone/util/status_macros.h"

namespace hone {
namespace {

// Priors are read once, at the start. So other models wait for this much of the first's journal.
constexpr int64_t kTrialsBeforeOthersStart = 50;
constexpr absl::Duration kLongestWaitForTrials = absl::Minutes(1);

// The servers that have one model of device.
struct Group {
  DeviceInfo device;
  std::vector<Link*> links;
  bool may_share_device = false;
  absl::StatusOr<Tuning> tuning = absl::UnknownError("not tuned yet");
};

struct FoundDevices {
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
    group->may_share_device |= report.may_share_device;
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

absl::StatusOr<FoundDevices> FindDevices(std::vector<Link*> unanswered, uint64_t round,
                                         const ClusterTimeouts& timeouts,
                                         const std::atomic<bool>* interrupt) {
  FoundDevices found;
  absl::Time deadline = absl::Now() + timeouts.all_silent;
  for (Backoff backoff; !unanswered.empty() && absl::Now() < deadline; backoff.Sleep()) {
    if (interrupt != nullptr && *interrupt) return absl::CancelledError("interrupted");
    std::erase_if(unanswered, [&](Link* link) {
      const std::optional<message::Report> report = AnswerIn(round, *link);
      if (report) found.Add(*link, *report);
      return report.has_value();
    });
    if (!found.groups.empty()) deadline = std::min(deadline, absl::Now() + timeouts.silent);
  }
  if (found.groups.empty()) {
    HONE_RETURN_IF_ERROR(found.first_failure);
    return absl::UnavailableError("no rank answers; check that all run the same program");
  }
  std::ranges::sort(found.groups, {}, [](const Group& group) {
    return std::tuple(-std::ssize(group.links), group.device.kind, group.device.adapter);
  });
  // A server that has not answered yet most likely has the commonest device. If not, it refuses.
  std::ranges::copy(unanswered, std::back_inserter(found.groups.front().links));
  return found;
}

absl::StatusOr<Tuning> TuneGroup(const Group& group, uint64_t round,
                                 const ClusterTimeouts& timeouts, const Problem& problem,
                                 const AutoTuningConfig& config) {
  HONE_ASSIGN_OR_RETURN(const std::unique_ptr<TuningPipeline> run,
                        TuningPipeline::Create(problem, config, group.device));
  PoolDemand demand = PoolDemandOf(*run, config);
  demand.trials /= std::ssize(group.links);
  SendToAll(group.links,
            message::StartWorkers{
                group.device.adapter, {run->problem(), ProfilerOptionsFor(config)}, demand});
  ClusterEvaluator evaluator(group.links, round, timeouts);
  HONE_ASSIGN_OR_RETURN(Tuning tuning, run->Run(evaluator));
  std::ranges::move(evaluator.Notes(), std::back_inserter(tuning.result.notes));
  if (group.may_share_device) {
    tuning.result.notes.emplace_back(
        "A machine has more ranks than each sees devices. Unless the scheduler gave each its own, "
        "they disturbed each other's timings, except the finalists'. Start one rank per device, "
        "plus rank 0.");
  }
  return tuning;
}

absl::StatusOr<Tuning> Gather(FoundDevices found) {
  std::vector<Tuning> tunings;
  for (Group& group : found.groups) {
    if (group.tuning.ok()) {
      tunings.push_back(*std::move(group.tuning));
    } else {
      found.notes.push_back(absl::StrCat("Nothing was decided for ", group.device.adapter.name,
                                         ": ", group.tuning.status().message()));
    }
  }
  if (tunings.empty()) return found.groups.front().tuning.status();
  Tuning first = std::move(tunings.front());
  std::move(tunings.begin() + 1, tunings.end(), std::back_inserter(first.other_devices));
  std::ranges::move(found.notes, std::back_inserter(first.result.notes));
  return first;
}

}  // namespace

absl::StatusOr<Tuning> Cluster::Autotune(const Problem& problem, const std::string& selector,
                                         const AutoTuningConfig& config) {
  HONE_RETURN_IF_ERROR(CheckTunableOn(selector, problem, config));
  SendToAll(links_, message::FindDevice{++round_, {selector, problem.Apis()}});
  absl::StatusOr<FoundDevices> found = FindDevices(links_, round_, timeouts_, config.interrupt);
  if (!found.ok()) {
    SendToAll(links_, message::EndRound());
    return found.status();
  }

  const auto tune = [&](Group& group, const AutoTuningConfig& own) {
    group.tuning = TuneGroup(group, round_, timeouts_, problem, own);
    SendToAll(group.links, message::EndRound());
  };
  std::atomic<bool> may_follow =
      !config.priors_from_cache || std::holds_alternative<Exhaustive>(config.strategy);
  AutoTuningConfig first = config;
  first.on_progress = [&](const Progress& progress) {
    if (progress.trials >= kTrialsBeforeOthersStart) may_follow = true;
    if (config.on_progress) config.on_progress(progress);
  };
  AutoTuningConfig others = config;
  others.on_progress = nullptr;
  const absl::Time latest_start = absl::Now() + kLongestWaitForTrials;
  std::vector<std::thread> threads;
  for (size_t index = 1; index < found->groups.size(); ++index) {
    threads.emplace_back([&, index] {
      for (Backoff backoff; !may_follow && absl::Now() < latest_start;) backoff.Sleep();
      tune(found->groups[index], others);
    });
  }
  tune(found->groups.front(), first);
  may_follow = true;
  for (std::thread& thread : threads) thread.join();
  return Gather(*std::move(found));
}

absl::StatusOr<Tuning> AutotuneOnDevices(const Problem& problem, const std::string& selector,
                                         const AutoTuningConfig& config) {
  int count = 1;
  if (AsksForSeveral(selector)) {
    HONE_RETURN_IF_ERROR(CheckTunableOn(selector, problem, config));
    HONE_ASSIGN_OR_RETURN(const FirstWorker finder,
                          FirstWorker::Start({selector, problem.Apis()}, config.worker_program));
    count = finder.devices_selected;
  }
  if (count == 1) return AutotuneInWorkers(problem, selector, config);
  std::list<DeviceServerThread> servers;
  std::vector<Link*> links;
  for (int index = 0; index < count; ++index) {
    const ServerOptions options = {index, count, std::max(1, UsefulCompilers() / count),
                                   config.worker_program};
    links.push_back(
        &servers.emplace_back(absl::StrCat("device ", index + 1, " of ", count), options).link());
  }
  return Cluster(std::move(links)).Autotune(problem, selector, config);
}

}  // namespace hone
