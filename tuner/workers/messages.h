#ifndef HONE_TUNER_WORKERS_MESSAGES_H_
#define HONE_TUNER_WORKERS_MESSAGES_H_

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "absl/status/status.h"
#include "absl/time/time.h"
#include "hone/backends/device_info.h"
#include "hone/backends/kernel_source.h"
#include "hone/problem/problem.h"
#include "hone/tuner/evaluator.h"
#include "hone/tuner/profiler/profiler.h"
#include "hone/tuner/profiler/supervisor.h"
#include "hone/tuner/workers/pool_size.h"

// What a pool and its workers say to each other. Nothing stores it.

namespace hone {

// The device that a worker is to open.
struct DeviceQuery {
  std::string selector;  // As SelectDevices takes it.
  std::vector<Api> apis;
  // Which of the selected devices to take. Past the last, it starts again at the first.
  int position = 0;
  std::optional<DeviceInfo> same_as;  // In place of all the above.
};

// All that a pool's workers need besides their device.
struct WorkerSetup {
  Problem problem;
  ProfilerOptions profiler;
  PoolSize size;
};

// For other protocols that carry these.
class Archive;
void Fields(Archive& archive, DeviceQuery& whole);
void Fields(Archive& archive, WorkerSetup& whole);
void Fields(Archive& archive, AdapterKey& whole);
void Fields(Archive& archive, DeviceInfo& whole);
void Fields(Archive& archive, Trial& whole);

}  // namespace hone

namespace hone::message {

// The first message in each direction, as plain text: "hone worker protocol 2, layout HASH". A
// worker may be another build, and then neither side reads on unless the two are equal.
const std::string& Handshake();

struct Job {
  uint64_t id = 0;
  uint64_t workload_id = 0;
  Request request;  // With no workload if that is the last job's.
};
void Fields(Archive& archive, Job& whole);
struct Grant {
  uint64_t job = 0;
  Turn turn;
};
// Nobody wants the job's result, so its compiler may stop.
struct Interrupt {
  uint64_t job = 0;
};
using ToWorker = std::variant<DeviceQuery, WorkerSetup, Job, Grant, Interrupt>;

struct Found {
  DeviceInfo device;
  int devices_selected = 1;
};
struct Ready {};
struct Unusable {
  absl::Status why;
};
struct Began {
  uint64_t job = 0;
  Phase phase = Phase::kCompiling;
  absl::Duration allowance;
};
struct WantsTurn {
  uint64_t job = 0;
  bool exclusive = false;
  std::string code;
};
struct Finished {
  uint64_t job = 0;
  absl::Status status;
  Outcome outcome;
};
using FromWorker = std::variant<Found, Ready, Unusable, Began, WantsTurn, Finished>;

// Between a worker and its compilers, which are the same program.
struct Compile {
  DeviceInfo device;
  KernelSource source;
};
struct Compiled {
  absl::Status status;
  std::string binary;
};

std::string Encode(Compile message);
std::string Encode(Compiled message);
std::string Encode(ToWorker message);
std::string Encode(FromWorker message);
// False if the bytes are no message.
bool Decode(std::string_view bytes, Compile& message);
bool Decode(std::string_view bytes, Compiled& message);
bool Decode(std::string_view bytes, ToWorker& message);
bool Decode(std::string_view bytes, FromWorker& message);

}  // namespace hone::message

#endif  // HONE_TUNER_WORKERS_MESSAGES_H_
