#ifndef HONE_TUNER_CLUSTER_CLUSTER_MESSAGES_H_
#define HONE_TUNER_CLUSTER_CLUSTER_MESSAGES_H_

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "hone/tuner/workers/messages.h"
#include "hone/tuner/workers/pool_size.h"

// What a cluster and its servers say to each other. All of them run the same build. A round tunes
// one problem at one shape: FindDevice, StartWorkers, jobs, EndRound.

namespace hone::message {

struct FindDevice {
  uint64_t round = 0;
  DeviceQuery query;
};
struct StartWorkers {
  AdapterKey adapter;  // A server that has another must refuse.
  WorkerSetup setup;   // Each server chooses the pool's size itself, from `demand`.
  PoolDemand demand;
};
struct ForgetWorkload {
  uint64_t id = 0;
};
struct CancelJobs {};
struct EndRound {};
struct Quit {};
// A job carries its workload only the first time that a server needs it.
using ToServer =
    std::variant<FindDevice, StartWorkers, Job, ForgetWorkload, CancelJobs, EndRound, Quit>;

// With nothing to say, it shows that the server is alive.
struct Report {
  uint64_t round = 0;
  int capacity = 0;
  uint64_t job = 0;
  absl::Status status;  // Of the job, or with no job, of the server.
  std::vector<Trial> trials;
  std::optional<DeviceInfo> device;  // The answer to FindDevice.
  bool may_share_device = false;     // Whether its machine has more servers than it sees devices.
};

std::string EncodeOrder(ToServer message);
std::string Encode(Report message);
// False if the bytes are no message.
bool Decode(std::string_view bytes, ToServer& message);
bool Decode(std::string_view bytes, Report& message);

}  // namespace hone::message

#endif  // HONE_TUNER_CLUSTER_CLUSTER_MESSAGES_H_
