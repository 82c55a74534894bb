#ifndef HONE_TUNER_WORKERS_FIRST_WORKER_H_
#define HONE_TUNER_WORKERS_FIRST_WORKER_H_

#include <filesystem>
#include <memory>
#include <optional>

#include "absl/status/statusor.h"
#include "hone/backends/device_info.h"
#include "hone/tuner/workers/messages.h"
#include "hone/tuner/workers/worker_process.h"
#include "hone/util/files.h"

namespace hone {

// How often in a row a worker may fail to start before that is an error.
inline constexpr int kMostFailedStarts = 3;

// A worker that has found its device, and goes on to open it. That is how this process learns about
// a device without starting a driver. A WorkerPool takes it over.
struct FirstWorker {
  // `named_program` is as FindWorkerProgram takes it.
  static absl::StatusOr<FirstWorker> Start(
      const DeviceQuery& query, const std::optional<std::filesystem::path>& named_program = {});

  std::filesystem::path program;
  FileDescriptor blobs;
  std::unique_ptr<WorkerProcess> process;
  DeviceInfo device;
  int devices_selected = 1;  // How many the query allowed.
};

}  // namespace hone

#endif  // HONE_TUNER_WORKERS_FIRST_WORKER_H_
