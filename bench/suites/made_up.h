#ifndef HONE_BENCH_SUITES_MADE_UP_H_
#define HONE_BENCH_SUITES_MADE_UP_H_

#include <unistd.h>

#include <cstdint>
#include <filesystem>
#include <string>

#include "absl/strings/str_cat.h"
#include "hone/cache/cache_folder.h"
#include "hone/cache/trial.h"
#include "hone/cache/tuner_cache.h"
#include "hone/keys/fingerprint.h"

// Inputs of any size for the suites. No time in them was measured.
namespace hone::made_up {

class ScratchFolder {
 public:
  ScratchFolder() { std::filesystem::create_directories(path_); }
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder() { std::filesystem::remove_all(path_); }

  std::string operator/(const std::string& name) const { return path_ / name; }
  CacheFolder cache() const { return CacheFolder(path_ / "cache"); }

 private:
  static inline int made_ = 0;
  const std::filesystem::path path_ =
      std::filesystem::temp_directory_path() / absl::StrCat("hone-suite-", getpid(), "-", made_++);
};

// As many as a matrix product has. Each is 1, 2, 4 or 8.
inline constexpr int kParameters = 10;
inline constexpr int64_t kConfigs = int64_t{1} << (2 * kParameters);

inline std::string ParameterName(int index) { return absl::StrCat("PARAMETER_", index); }

// Distinct below kConfigs, and scattered as a search's are.
inline Bindings ConfigNumber(int64_t number) {
  const int64_t digits = number * 648'391 % kConfigs;
  Bindings config;
  for (int i = 0; i < kParameters; ++i) config[ParameterName(i)] = 1 << (digits >> (2 * i) & 3);
  return config;
}

// One in ten has failed.
inline Trial TrialNumber(int64_t number, const std::string& reference = Fingerprinter().Finish()) {
  const double jitter = static_cast<double>(number * 7919 % 100'003) / 100'003;
  Trial trial = {.config = ConfigNumber(number),
                 .compile_ms = 150 + 40 * jitter,
                 .elapsed_s = static_cast<double>(number) / 59};
  if (number % 10 == 9) {
    trial.status = TrialStatus::kCompileFailed;
    trial.reason = "kernel.cl:12: error: the tile does not fit in local memory";
    return trial;
  }
  trial.time_ms = 100 + 900 * jitter;
  trial.margin_ms = jitter;
  trial.samples = 8;
  trial.reference = reference;
  trial.measure_ms = 8 * trial.time_ms;
  return trial;
}

// Each program has ten shapes.
inline TunerProgramKey ProgramNumber(int64_t entry) {
  return TunerProgramKey(Fingerprinter().Add(absl::StrCat(entry / 10)).Finish());
}
inline ShapeKey ShapeNumber(int64_t entry) {
  return ShapeKey().AddBucketed("n", 1 << (entry % 10)).AddExact("type", "float32");
}

inline Decision DecisionNumber(int64_t entry) {
  const auto choice = [&](int rank) {
    return Choice{ConfigNumber(entry + rank), 2.8174592 + rank};
  };
  const std::string problem = absl::StrCat("gemm", entry / 10);
  return {problem, choice(0), {choice(1), choice(2), choice(3)}, {{16, 16, 1}}};
}

inline AdapterKey Adapter() { return {Api::kVulkan, "Acme", "Model 1", "1.0"}; }

inline TunerCache Decisions(int64_t count, int64_t first = 0) {
  TunerCache cache;
  cache.set_adapter(Adapter());
  for (int64_t entry = first; entry < first + count; ++entry) {
    cache.SetDecision(ProgramNumber(entry), ShapeNumber(entry), DecisionNumber(entry));
  }
  return cache;
}

}  // namespace hone::made_up

#endif  // HONE_BENCH_SUITES_MADE_UP_H_
