#include "hone/runtime/operations/operation_search.h"

#include <algorithm>
#include <limits>
#include <optional>
#include <utility>

#include "hone/runtime/crashes/crash_record.h"
#include "hone/tuner/timing/sampling.h"
#include "hone/tuner/timing/timing_turn.h"
#include "hone/util/errors.h"

namespace hone {
namespace {

constexpr double kClockResolutionMs = 50e-6;
// Past the budget too, so that neither a first run nor one stall decides.
constexpr int kFewestRounds = 2;

struct Candidate {
  const ErasedOperation* operation;  // Null once it has failed.
  SamplingRule rule;
  bool sampling = true;

  double time_ms() const { return rule.estimate().mean; }
};

class OperationSearch {
 public:
  explicit OperationSearch(const std::function<absl::Time()>& now) : now_(now) {}

  // This does not hold the timing turn. A first run may wait for a search of its own, as through a
  // dispatcher, and that search needs the turn.
  void Verify(std::span<const ErasedOperation* const> operations, CrashRecord* record) {
    for (const ErasedOperation* operation : operations) {
      if (!candidates_.empty() && operation->priority < candidates_[0].operation->priority) break;
      if (record != nullptr && !Passes(*operation, record->Admit(operation->name))) continue;
      std::optional<double> time_ms;
      const auto run = [&] { time_ms = Run(*operation, /*verify=*/true); };
      record == nullptr ? run()
                        : record->Watch(CrashRecord::Activity::kRunning, operation->name, run);
      if (!time_ms) continue;
      candidates_.push_back(
          {operation, SamplingRule(std::numeric_limits<double>::infinity(), kClockResolutionMs)});
      candidates_.back().rule.AddFirstLaunch(*time_ms);
    }
  }

  // In rounds, so that a slow spell of the machine falls on all alike.
  void Time(absl::Duration budget) {
    if (candidates_.size() < 2) return;
    const TimingTurn turn;
    const absl::Time deadline = now_() + budget;
    for (int round = 0; round < kFewestRounds || now_() < deadline; ++round) {
      if (std::ranges::none_of(candidates_, &Candidate::sampling)) break;
      const double best_ms =
          std::ranges::min_element(candidates_, {}, &Candidate::time_ms)->time_ms();
      for (Candidate& candidate : candidates_) {
        if (candidate.sampling) Sample(candidate, best_ms);
      }
      std::erase_if(candidates_, [](const Candidate& one) { return one.operation == nullptr; });
    }
  }

  OperationTimes Finish() && {
    for (const Candidate& candidate : candidates_) {
      times_.fastest_first.push_back({candidate.operation, candidate.time_ms()});
    }
    std::ranges::stable_sort(times_.fastest_first, {}, &OperationTimes::Timed::time_ms);
    return std::move(times_);
  }

 private:
  void Sample(Candidate& candidate, double best_ms) {
    const std::optional<double> time_ms = Run(*candidate.operation, /*verify=*/false);
    if (!time_ms) candidate.operation = nullptr;
    candidate.rule.set_time_to_beat(best_ms);
    candidate.sampling =
        time_ms && candidate.rule.Add(*time_ms) == SamplingRule::Verdict::kKeepSampling;
  }

  // Its time, unless it fails.
  std::optional<double> Run(const ErasedOperation& operation, bool verify) {
    const absl::Time start = now_();
    const absl::Status status = operation.rehearse(verify);
    const double time_ms = absl::ToDoubleMilliseconds(now_() - start);
    return Passes(operation, status) ? std::optional(time_ms) : std::nullopt;
  }

  bool Passes(const ErasedOperation& operation, const absl::Status& status) {
    if (!status.ok()) times_.failures.push_back(At(operation.name, status));
    return status.ok();
  }

  const std::function<absl::Time()>& now_;
  std::vector<Candidate> candidates_;
  OperationTimes times_;
};

}  // namespace

OperationTimes SearchOperations(std::span<const ErasedOperation* const> operations,
                                absl::Duration budget, const std::function<absl::Time()>& now,
                                CrashRecord* record) {
  OperationSearch search(now);
  search.Verify(operations, record);
  search.Time(budget);
  return std::move(search).Finish();
}

}  // namespace hone
