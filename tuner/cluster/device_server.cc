#include "hone/tuner/cluster/device_server.h"

#include <utility>
#include <variant>

#include "hone/tuner/cluster/cluster_messages.h"
#include "hone/tuner/cluster/job_server.h"
#include "hone/tuner/workers/pool_size.h"
#include "hone/tuner/workers/worker_pool.h"

namespace hone {
namespace {

message::ToServer AwaitOrder(Link& link) {
  message::ToServer order;
  if (!message::Decode(AwaitMessage(link), order)) return message::Quit();
  return order;
}

AfterRound ServeRound(Link& link, message::FindDevice find, const ServerOptions& options) {
  const auto fail = [&](absl::Status why) {
    link.Send(message::Encode(message::Report{.round = find.round, .status = std::move(why)}));
    return AfterRound::kGoOn;
  };
  find.query.position = options.local_rank;
  absl::StatusOr<FirstWorker> first = FirstWorker::Start(find.query, options.worker_program);
  if (!first.ok()) return fail(first.status());
  const int devices = first->devices_selected;
  link.Send(message::Encode(message::Report{.round = find.round,
                                            .device = first->device,
                                            .may_share_device = options.local_count > devices}));

  message::ToServer order = AwaitOrder(link);
  auto* start = std::get_if<message::StartWorkers>(&order);
  if (start == nullptr) {
    return std::holds_alternative<message::Quit>(order) ? AfterRound::kQuit : AfterRound::kGoOn;
  }
  if (first->device.adapter != start->adapter) {
    return fail(absl::UnavailableError("it answered late, with another device"));
  }
  DeviceInfo share = first->device;
  share.memory_bytes /= (options.local_count + devices - 1) / devices;
  start->demand.compilers = start->demand.compilers.value_or(options.compilers);
  start->setup.size = ChoosePoolSize(share, start->demand);
  WorkerPool pool(*std::move(first), std::move(start->setup));
  return ServeJobs(link, pool, find.round);
}

}  // namespace

void ServeDevice(Link& link, const ServerOptions& options) {
  while (true) {
    message::ToServer order = AwaitOrder(link);
    if (std::holds_alternative<message::Quit>(order)) return;
    // Any other order is left over from a round that this server has dropped out of.
    auto* find = std::get_if<message::FindDevice>(&order);
    if (find != nullptr && ServeRound(link, std::move(*find), options) == AfterRound::kQuit) return;
  }
}

}  // namespace hone
