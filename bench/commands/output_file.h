#ifndef HONE_BENCH_COMMANDS_OUTPUT_FILE_H_
#define HONE_BENCH_COMMANDS_OUTPUT_FILE_H_

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"

namespace hone {

// kInvalidArgument if writing `output`, which `flag` gave, would replace one of `inputs`, or a
// decision file or journal of the cache in `cache_dir`, which is by default the user's.
absl::Status CheckOutputFile(std::string_view flag, const std::string& output,
                             std::vector<std::filesystem::path> inputs,
                             const std::string& cache_dir);

}  // namespace hone

#endif  // HONE_BENCH_COMMANDS_OUTPUT_FILE_H_
