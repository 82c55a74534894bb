#ifndef HONE_BENCH_COMMANDS_RETRIAL_H_
#define HONE_BENCH_COMMANDS_RETRIAL_H_

#include <string>

#include "absl/status/statusor.h"
#include "hone/backends/device_info.h"
#include "hone/cache/decision.h"
#include "hone/cache/trial.h"
#include "hone/problem/problem.h"

namespace hone {

struct Retrial {
  Trial trial;
  std::string reference;  // What its outputs were compared with, in words.
};

// Times and audits a stored winner as a search of that one configuration does, with a cache of its
// own. Where the winner would be its own reference, another configuration is.
absl::StatusOr<Retrial> Retry(const Problem& problem, const Decision& decision,
                              const DeviceInfo& device);

}  // namespace hone

#endif  // HONE_BENCH_COMMANDS_RETRIAL_H_
