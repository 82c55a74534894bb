#include "hone/tuner/profiler/watchdog.h"

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "absl/log/log.h"
#include "absl/strings/str_cat.h"
#include "hone/backends/compiler_options.h"
#include "hone/problem/preprocessor/preprocessor.h"
#include "hone/tuner/executable.h"
#include "hone/tuner/profiler/vendor.h"
#include "hone/util/status_macros.h"
#include "re2/re2.h"

namespace hone {
namespace {

// The first part is this many times smaller than the grid.
constexpr uint32_t kFirstDivisor = 256;
// The rest of a submission, and a slow clock, need room too.
constexpr double kUsableShare = 0.8;

constexpr LazyRE2 kSharesWork = {
    R"(\b(gl_NumWorkGroups|get_num_groups|get_global_size|gridDim|atom(ic|_)\w+|Interlocked\w+)\b)"};

bool IsTimer(const Command& command) {
  return std::holds_alternative<StartTimer>(command) || std::holds_alternative<StopTimer>(command);
}

}  // namespace

std::optional<absl::Duration> WatchdogLimit(const DeviceInfo& device) {
  if (const char* setting = std::getenv("HONE_WATCHDOG"); setting != nullptr && *setting != '\0') {
    if (std::string_view(setting) == "off") return std::nullopt;
    absl::Duration limit;
    if (absl::ParseDuration(setting, &limit) && limit > absl::ZeroDuration()) return limit;
    LOG_FIRST_N(WARNING, 1) << "HONE_WATCHDOG: " << setting
                            << " is neither a time, such as 10s, nor off; going on without it";
  }
  if (device.kind != DeviceKind::kDiscreteGpu && device.kind != DeviceKind::kIntegratedGpu) {
    return std::nullopt;
  }
  switch (VendorOf(device)) {
    case Vendor::kAmd:
      return absl::Seconds(2);
    case Vendor::kIntel:
      return absl::Milliseconds(640);
    case Vendor::kNvidia:  // Only while it drives a display, and then several seconds.
      return std::nullopt;
    case Vendor::kOther:
      break;
  }
  if (device.kind == DeviceKind::kDiscreteGpu) return std::nullopt;
  return absl::Milliseconds(500);  // Adreno's, the shortest that is known.
}

std::string WatchdogAdvice(absl::Duration limit) {
  return absl::StrCat("this GPU's driver resets it after about ", absl::FormatDuration(limit),
                      "; use a smaller shape, or set HONE_WATCHDOG if yours allows more");
}

CommandRunner InShortSubmissions(CommandRunner run) {
  return [run = std::move(run)](
             std::span<const Command> commands) -> absl::StatusOr<std::vector<double>> {
    std::vector<double> all;
    while (!commands.empty()) {
      const auto stop = std::ranges::find_if(
          commands, [](const Command& each) { return std::holds_alternative<StopTimer>(each); });
      const size_t count = std::min<size_t>(stop - commands.begin() + 1, commands.size());
      HONE_ASSIGN_OR_RETURN(const std::vector<double> times, run(commands.first(count)));
      all.insert(all.end(), times.begin(), times.end());
      commands = commands.subspan(count);
    }
    return all;
  };
}

bool CanRunInPart(const PlannedLaunch& launch) {
  const KernelSource source = SourceOf(launch);
  if (IsSpirv(*source.code)) return false;
  absl::StatusOr<CompilerOptions> options = CompilerOptions::Parse(source.options);
  if (!options.ok()) return false;
  std::vector<Definition> macros = source.definitions;
  macros.insert(macros.end(), options->macros.begin(), options->macros.end());
  // A shared header often mentions such a word in a macro that this kernel does not use.
  const auto is_free_of_it = [&] {
    const absl::StatusOr<PreprocessedSource> text = Preprocess(source.name, *source.code, macros);
    return text.ok() && std::ranges::none_of(text->tokens, [](const Token& token) {
             return token.is_name() && RE2::FullMatch(token.text, *kSharesWork);
           });
  };
  if (!is_free_of_it()) return false;
  // The branches that are for one compiler only.
  for (const char* name : {"VULKAN", "__OPENCL_VERSION__", "__CUDA_ARCH__"}) {
    macros.push_back({name, "900"});
    if (!is_free_of_it()) return false;
    macros.pop_back();
  }
  return true;
}

absl::Status CheckEndsInTime(const CommandRunner& run, std::span<const Command> commands,
                             size_t position, absl::Duration limit) {
  const double allowed_ms = kUsableShare * absl::ToDoubleMilliseconds(limit);
  LaunchCommand part = std::get<LaunchCommand>(commands[position]);
  const Dimensions whole = part.groups;
  const auto groups_in = [](const Dimensions& grid) { return 1.0 * grid[0] * grid[1] * grid[2]; };
  // Each is about half of the one before it.
  std::vector<Dimensions> grids = {whole};
  while (groups_in(grids.back()) > std::max(1.0, groups_in(whole) / kFirstDivisor)) {
    Dimensions& half = grids.emplace_back(Dimensions(grids.back()));
    uint32_t& longest = *std::ranges::max_element(half);
    longest -= longest / 2;
  }
  for (; grids.size() > 1; grids.pop_back()) {
    part.groups = grids.back();
    std::vector<Command> trial(commands.begin(), commands.begin() + position);
    std::erase_if(trial, IsTimer);
    trial.insert(trial.end(), {StartTimer{}, part, StopTimer{}});
    HONE_ASSIGN_OR_RETURN(const std::vector<double> times, run(trial));
    // More workgroups take at most proportionally longer, and less while the GPU is not yet full.
    const double ms_per_group = times.front() / groups_in(part.groups);
    if (ms_per_group * groups_in(whole) <= allowed_ms) break;
    if (ms_per_group * groups_in(grids[grids.size() - 2]) > allowed_ms) {
      return absl::FailedPreconditionError(
          absl::StrCat(groups_in(part.groups), " of its ", groups_in(whole), " workgroups take ",
                       static_cast<int64_t>(times.front()), " ms, and ", WatchdogAdvice(limit)));
    }
  }
  return absl::OkStatus();
}

}  // namespace hone
