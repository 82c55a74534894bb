#include "hone/tuner/workers/worker_program.h"

#include <dlfcn.h>
#include <unistd.h>

#include <atomic>
#include <cstdlib>
#include <system_error>
#include <vector>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"

namespace hone {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kProgramName = "hone-worker";

std::atomic<bool> this_program_serves = false;

bool CanRun(const fs::path& path) {
  std::error_code error;
  return fs::is_regular_file(path, error) && access(path.c_str(), X_OK) == 0;
}

std::optional<fs::path> PathIn(const char* variable) {
  const char* value = std::getenv(variable);
  if (value == nullptr || *value == '\0') return std::nullopt;
  return value;
}

absl::StatusOr<fs::path> Named(std::string_view by, const fs::path& path) {
  std::error_code error;
  if (CanRun(path)) return fs::absolute(path, error);
  return absl::InvalidArgumentError(absl::StrCat(
      by, ": ", path.string(), " is no program that can be run; give the path of ", kProgramName));
}

std::vector<fs::path> FoldersToSearch() {
  std::error_code error;
  const fs::path program = fs::read_symlink(kThisProgram, error);
  std::vector<fs::path> holders = {program};
  // For the main program, this gives the name that it was started under, which may be no path.
  if (Dl_info library; dladdr(&this_program_serves, &library) != 0 &&
                       library.dli_fname != nullptr &&
                       std::string_view(library.dli_fname) != program_invocation_name) {
    holders.insert(holders.begin(), fs::canonical(library.dli_fname, error));
  }
  std::vector<fs::path> folders;
  for (const fs::path& holder : holders) {
    if (holder.empty()) continue;
    folders.push_back(holder.parent_path());
    folders.push_back(holder.parent_path().parent_path() / "bin");
  }
  // The folder of hone's repository has a name that the application's build chooses.
  const fs::path runfiles = PathIn("RUNFILES_DIR").value_or(program.string() + ".runfiles");
  for (fs::directory_iterator repository(runfiles, error);
       !error && repository != fs::directory_iterator(); repository.increment(error)) {
    folders.push_back(repository->path() / "tuner/workers");
  }
  return folders;
}

}  // namespace

absl::StatusOr<fs::path> FindWorkerProgram(const std::optional<fs::path>& named) {
  if (named) return Named("worker_program", *named);
  if (this_program_serves) return kThisProgram;
  if (const std::optional<fs::path> path = PathIn("HONE_WORKER"))
    return Named("HONE_WORKER", *path);
  for (const fs::path& folder : FoldersToSearch()) {
    if (CanRun(folder / kProgramName)) return folder / kProgramName;
  }
  return absl::FailedPreconditionError(
      absl::StrCat("there is no program to run as a worker; put ", kProgramName,
                   " beside this one, set HONE_WORKER to its path, or call hone::ServeIfWorker "
                   "first in main()"));
}

void NoteThatThisProgramServes() { this_program_serves = true; }

}  // namespace hone
