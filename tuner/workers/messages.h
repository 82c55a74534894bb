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
#include "hone/problem/problem.h"
#include "hone/tuner/evaluator.h"
#include "hone/tuner/profiler/profiler.h"
#include "hone/tuner/profiler/supervisor.h"

// What a pool and its workers say to each other. Both run the same binary, so the encoding has no
// version, and nothing stores it.

namespace hone::message {

struct Open {
  std::string selector;
  std::vector<Api> apis;
  int seat = 0;  // Which of the selected devices to take, counting round.
};
struct Setup {
  Problem problem;
  ProfilerOptions options;
  int threads = 1;
};
struct Job {
  uint64_t id = 0;
  uint64_t workload_id = 0;
  Request request;  // With no workload if that is the last job's.
};
struct Grant {
  uint64_t job = 0;
  Turn turn;
};
using ToWorker = std::variant<Open, Setup, Job, Grant>;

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

std::string Encode(ToWorker message);
std::string Encode(FromWorker message);
// False if the bytes are no message.
bool Decode(std::string_view bytes, ToWorker& message);
bool Decode(std::string_view bytes, FromWorker& message);

}  // namespace hone::message

#endif  // HONE_TUNER_WORKERS_MESSAGES_H_
