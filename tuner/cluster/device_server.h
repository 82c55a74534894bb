#ifndef HONE_TUNER_CLUSTER_DEVICE_SERVER_H_
#define HONE_TUNER_CLUSTER_DEVICE_SERVER_H_

#include <filesystem>
#include <optional>

#include "hone/tuner/cluster/link.h"

namespace hone {

struct ServerOptions {
  // Its place among the servers of its machine, which decides the device that it takes.
  int local_rank = 0;
  int local_count = 1;
  int compilers = 1;                                    // For its share of the cores.
  std::optional<std::filesystem::path> worker_program;  // As FindWorkerProgram takes it.
};

// Runs what comes over `link` on one device, in worker processes, until it is told to quit. It
// reads and writes no file.
void ServeDevice(Link& link, const ServerOptions& options);

}  // namespace hone

#endif  // HONE_TUNER_CLUSTER_DEVICE_SERVER_H_
