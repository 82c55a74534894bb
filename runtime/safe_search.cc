#include "hone/runtime/safe_search.h"

#include <filesystem>
#include <memory>

#include "hone/cache/cache_folder.h"
#include "hone/problem/problem_keys.h"
#include "hone/runtime/crashes/crash_record.h"
#include "hone/runtime/crashes/watched_device.h"
#include "hone/util/status_macros.h"

namespace hone {

absl::StatusOr<Tuning> AutotuneWithCrashRecord(const Problem& problem, Device& device,
                                               AutoTuningConfig config) {
  HONE_ASSIGN_OR_RETURN(const std::filesystem::path root,
                        config.cache_dir ? *config.cache_dir : CacheFolder::DefaultRoot());
  const AdapterKey& adapter = device.info().adapter;
  HONE_ASSIGN_OR_RETURN(const std::unique_ptr<CrashRecord> record,
                        CrashRecord::Open(CacheFolder(root), adapter,
                                          ProgramKey(problem, adapter.api), config.retry_failures));
  if (record->wants_one_at_a_time()) config.compilers = 1;
  WatchedDevice watched(device, config.search_space ? *config.search_space : problem.space,
                        *record);
  HONE_ASSIGN_OR_RETURN(Tuning tuning, Autotune(problem, watched, config));
  if (tuning.result.stop_reason != StopReason::kInterrupted) record->CloseCases();
  return tuning;
}

}  // namespace hone
