// Times `bench` as a user meets it: a whole process, on small, large and ten times larger inputs.
// HONE_BENCH names the program where it is not Bazel's.

#include <fcntl.h>
#include <malloc.h>
#include <spawn.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <functional>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "absl/log/check.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "absl/time/time.h"
#include "benchmark/benchmark.h"
#include "hone/backends/linked/all_backends.h"
#include "hone/backends/select.h"
#include "hone/bench/suites/made_up.h"
#include "hone/cache/journal.h"
#include "hone/cache/journal/journal_line.h"
#include "hone/util/files.h"

namespace hone {
namespace {

using made_up::ScratchFolder;

constexpr std::string_view kOpenOnly = "--only-open";

// The program's and its workers' use of the machine. `line` has words apart by spaces: "bench" or
// "self" first, and @ for the folder.
rusage Run(std::string_view line, const ScratchFolder& folder) {
  std::vector<std::string> words = absl::StrSplit(line, ' ');
  for (std::string& word : words) absl::StrReplaceAll({{"@", folder / ""}}, &word);
  const char* bench = std::getenv("HONE_BENCH");
  words[0] = words[0] == "self" ? "/proc/self/exe" : (bench != nullptr ? bench : "bench/bench");
  std::vector<char*> arguments;
  for (std::string& word : words) arguments.push_back(word.data());
  arguments.push_back(nullptr);

  setenv("HONE_CACHE_DIR", folder.cache().root().c_str(), 1);
  const std::string errors = folder / "errors";
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
  posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, errors.c_str(), O_WRONLY | O_CREAT,
                                   0600);
  pid_t child = 0;
  CHECK_EQ(posix_spawn(&child, arguments[0], &actions, nullptr, arguments.data(), environ), 0)
      << "cannot start " << words[0] << "; use `bazel run`, or set HONE_BENCH";
  posix_spawn_file_actions_destroy(&actions);
  int status = 0;
  rusage usage = {};
  wait4(child, &status, 0, &usage);
  CHECK_EQ(status, 0) << line << ": " << ReadFile(errors, 1 << 20).value_or("");
  return usage;
}

void Time(benchmark::State& state, std::string_view line, const ScratchFolder& folder) {
  // A child's peak starts from its parent's, so give back what making the inputs took.
  malloc_trim(0);
  std::ofstream("/proc/self/clear_refs") << 5;
  double cpu_ms = 0;
  double peak_mib = 0;
  for (auto _ : state) {
    const rusage usage = Run(line, folder);
    cpu_ms += absl::ToDoubleMilliseconds(absl::DurationFromTimeval(usage.ru_utime) +
                                         absl::DurationFromTimeval(usage.ru_stime));
    peak_mib = std::max(peak_mib, static_cast<double>(usage.ru_maxrss) / 1024);
  }
  state.counters["cpu_ms"] = {cpu_ms, benchmark::Counter::kAvgIterations};
  state.counters["peak_MiB"] = peak_mib;
}

// p.toml, whose kernel ignores its parameters.
void WriteProblem(const ScratchFolder& folder, const std::string& space) {
  CHECK_OK(ReplaceFile(folder / "k.cl", "__kernel void k(__global int* out) { out[0] = 1; }"));
  CHECK_OK(ReplaceFile(folder / "k.comp", R"(#version 450
layout(local_size_x = 1) in;
layout(binding = 0) buffer Out { int first; };
void main() { first = 1; })"));
  CHECK_OK(ReplaceFile(folder / "p.toml", space + R"(
[shape]
n = 1
[[argument]]
name = "out"
type = "int32"
length = 1
access = "write"
[[launch]]
source = { opencl = "k.cl", vulkan = "k.comp" }
entry = "k"
local = [1]
groups = [1]
)"));
}

// Tunes for one real trial, and makes up the rest. Another shape has such a journal too, as a
// prior.
void MakeSearch(const ScratchFolder& folder, int64_t trials) {
  std::string space = "[parameters]\n";
  for (int i = 0; i < made_up::kParameters; ++i)
    absl::StrAppend(&space, made_up::ParameterName(i), " = [1, 2, 4, 8]\n");
  WriteProblem(folder, space);
  Run("bench tune @p.toml --max-trials 1", folder);
  const std::filesystem::path path = folder.cache().JournalFiles().at(0);
  JournalContents first = Journal::Read(path).value();
  first.header.shape["n"] = 2;
  std::ofstream own(path, std::ios::app);
  std::ofstream other(folder.cache().JournalPath(first.header));
  other << JournalLine(first.header);
  for (int64_t number = 1; number < trials; ++number) {
    const std::string line =
        JournalLine(made_up::TrialNumber(number, first.trials.at(0).reference));
    own << line;
    other << line;
  }
  own.close();
  other.close();
  std::filesystem::create_symlink(path, folder / "trials.jsonl");
  Run(absl::StrCat("bench tune @p.toml --max-trials ", trials), folder);
}

// The cache's decisions, and a file with as many, of which half are new.
void MakeDecisions(const ScratchFolder& folder, int64_t count) {
  CHECK_OK(made_up::Decisions(count).Save(folder.cache().DecisionsPath(made_up::Adapter())));
  CHECK_OK(made_up::Decisions(count, count / 2).Save(folder / "other.toml"));
}

void MakeJournals(const ScratchFolder& folder, int64_t count) {
  for (int64_t n = 0; n < count; ++n) {
    const JournalHeader header = {"p", "program", made_up::Adapter(), {{"n", n}}};
    CHECK_OK(Journal::Open(folder.cache().JournalPath(header), header)
                 .value()
                 ->Append(made_up::TrialNumber(n)));
  }
}

// About half are valid, and the constraint reads every parameter.
void MakeSpace(const ScratchFolder& folder, int64_t combinations) {
  WriteProblem(folder, absl::StrCat("constraints = ['(A * B + C) % 7 < 4']\n[parameters]\n",
                                    "A = 'range(10)'\nB = 'range(100)'\nC = 'range(",
                                    combinations / 1000, ")'"));
}

struct Input {
  const char* unit;
  void (*make)(const ScratchFolder&, int64_t);
  std::vector<int64_t> sizes;
  // By name. # stands for the size.
  std::vector<std::pair<std::string, std::string>> commands;
};

std::vector<Input> Inputs() {
  return {{"combinations", MakeSpace, {1000, 100'000, 1'000'000}, {{"Space", "space @p.toml"}}},
          {"trials",
           MakeSearch,
           {1000, 100'000, 1'000'000},
           {{"Resume", "tune @p.toml --max-trials #"},
            {"ResumeAsJson", "tune @p.toml --max-trials # --json"},
            {"Replay", "replay @trials.jsonl --max-trials 200"},
            {"ReplayAll", "replay @trials.jsonl --strategy exhaustive"},
            {"Report", "report @trials.jsonl --output /dev/null"},
            {"ExportT4", "export @trials.jsonl --format t4"},
            {"ExportCsv", "export @trials.jsonl --format csv"}}},
          {"decisions",
           MakeDecisions,
           {100, 10'000, 100'000},
           {{"CacheList", "cache list"},
            {"CacheShowAsJson", "cache show --json"},
            {"CachePrune", "cache prune n<=64 --dry-run"},
            {"ExportHeader", "export"},
            {"CacheMerge", "cache merge @other.toml"}}},
          {"journals", MakeJournals, {10, 1000, 10'000}, {{"CacheList", "cache list"}}}};
}

void Register(const std::string& name, const std::function<void(benchmark::State&)>& body) {
  benchmark::RegisterBenchmark(name, body)->Unit(benchmark::kMillisecond)->UseRealTime();
}

// An input is made once for all its commands, and only if one of them is chosen.
void RegisterOnInputs() {
  static std::string made;
  static std::unique_ptr<ScratchFolder> folder;
  for (const Input& input : Inputs()) {
    for (const int64_t size : input.sizes) {
      const std::string label = absl::StrCat(input.unit, ":", size);
      for (const auto& [name, line] : input.commands) {
        const std::string command =
            "bench " + absl::StrReplaceAll(line, {{"#", absl::StrCat(size)}});
        Register(absl::StrCat(name, "/", label), [=, make = input.make](benchmark::State& state) {
          if (std::exchange(made, label) != label) {
            folder = std::make_unique<ScratchFolder>();
            make(*folder, size);
          }
          Time(state, command, *folder);
        });
      }
    }
  }
}

// Each runs once before it is timed, after `first` if there is one.
void RegisterRepeated(const std::string& name, const std::string& line,
                      const std::string& first = "") {
  Register(name, [=, folder = std::shared_ptr<ScratchFolder>()](benchmark::State& state) mutable {
    if (folder == nullptr) {
      folder = std::make_shared<ScratchFolder>();
      WriteProblem(*folder, "[parameters]\nA = [1, 2]");
      Run(first.empty() ? line : first, *folder);
    }
    Time(state, line, *folder);
  });
}

void RegisterAll() {
  RegisterRepeated("StartUp", "bench --help");
  RegisterRepeated("Problems", "bench problems");
  RegisterRepeated("Devices", "bench devices");
  RegisterRepeated("Space/gemm", "bench space gemm");
  for (const std::string api : {"vulkan", "opencl"}) {
    const std::string tune = "bench tune @p.toml --device " + api;
    RegisterRepeated("OnlyOpenDevice/" + api, absl::StrCat("self ", kOpenOnly, " ", api));
    RegisterRepeated("CachedTune/" + api, tune);
    RegisterRepeated("CachedTune/gemm/" + api,
                     "bench tune gemm --shape m=64,n=64,k=64 --max-trials 1 --device " + api);
    RegisterRepeated("Check/" + api, "bench check @p.toml --margin 1000000% --device " + api, tune);
  }
  RegisterOnInputs();
}

}  // namespace
}  // namespace hone

int main(int argc, char** argv) {
  // What a cached `tune` cannot avoid. Like a worker, it ends without closing the device.
  if (argc == 3 && argv[1] == hone::kOpenOnly) {
    _exit(hone::OpenDevice(hone::AllBackends(), argv[2]).ok() ? 0 : 1);
  }
  benchmark::Initialize(&argc, argv);
  if (benchmark::ReportUnrecognizedArguments(argc, argv)) return 2;
  hone::RegisterAll();
  benchmark::RunSpecifiedBenchmarks();
  benchmark::Shutdown();
}
