#ifndef HONE_TUNER_WORKERS_CLUSTER_MESSAGES_H_
#define HONE_TUNER_WORKERS_CLUSTER_MESSAGES_H_

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "hone/tuner/workers/messages.h"

// What a cluster and its servers say to each other, in the encoding of messages.h. A round is one
// problem at one shape: Enlist, Equip, jobs, Dismiss.

namespace hone::message {

struct Enlist {
  uint64_t round = 0;
  Open open;
};
struct Equip {
  AdapterKey adapter;  // A server that has another must refuse.
  Problem problem;
  ProfilerOptions options;
  std::optional<int> compilers;
  uint64_t testbed_bytes = 0;
  int64_t trials = 0;
};
struct Recorded {
  TrialStatus status = TrialStatus::kOk;
  double time_ms = 0;
  absl::Duration wait;
};
// In place of Enlist and Equip, for a server that only sleeps.
struct Simulate {
  uint64_t round = 0;
  std::map<std::string, Recorded> by_config;
};
struct ForgetWorkload {
  uint64_t id = 0;
};
struct CancelJobs {};
struct Dismiss {};
struct Quit {};
// A job carries its workload only the first time that a server needs it.
using ToServer =
    std::variant<Enlist, Equip, Simulate, Job, ForgetWorkload, CancelJobs, Dismiss, Quit>;

// With nothing to say, it shows that the server is alive.
struct Report {
  uint64_t round = 0;
  int capacity = 0;
  uint64_t job = 0;
  absl::Status status;  // Of the job, or with no job, of the server.
  std::vector<Trial> trials;
  std::optional<DeviceInfo> device;  // The answer to Enlist.
  bool crowded = false;              // Whether its machine has more servers than it sees devices.
};

std::string EncodeOrder(ToServer message);
std::string Encode(Report message);
bool Decode(std::string_view bytes, ToServer& message);
bool Decode(std::string_view bytes, Report& message);

}  // namespace hone::message

#endif  // HONE_TUNER_WORKERS_CLUSTER_MESSAGES_H_
