#ifndef HONE_TUNER_WORKERS_WORKER_PROGRAM_H_
#define HONE_TUNER_WORKERS_WORKER_PROGRAM_H_

#include <filesystem>
#include <optional>
#include <string_view>

#include "absl/status/statusor.h"

namespace hone {

// A program is started as a worker with this as its only argument.
inline constexpr std::string_view kWorkerFlag = "--hone-worker";
inline constexpr std::string_view kThisProgram = "/proc/self/exe";

// The program to run as a worker. It is the first there is of:
//   1. `named`;
//   2. this program, if it has called ServeIfWorker;
//   3. $HONE_WORKER;
//   4. hone-worker beside the program or shared library that holds hone, or in ../bin from there;
//   5. hone-worker among this program's Bazel runfiles.
// One that is named, but cannot be run, is an error.
absl::StatusOr<std::filesystem::path> FindWorkerProgram(
    const std::optional<std::filesystem::path>& named);

// For ServeIfWorker.
void NoteThatThisProgramServes();

}  // namespace hone

#endif  // HONE_TUNER_WORKERS_WORKER_PROGRAM_H_
