#ifndef HONE_TUNER_PIPELINE_OUTAGE_FILTER_H_
#define HONE_TUNER_PIPELINE_OUTAGE_FILTER_H_

#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "hone/tuner/evaluator.h"

namespace hone {

// What may keep any kernel from compiling in this process and its workers, in words: a limit on the
// size of files or memory, or a full disk where drivers keep their caches.
std::optional<std::string> HostShortage();

// Keeps failures whose cause may lie outside a candidate from being held against it. Drivers report
// those as compile errors or crashes, in any words, so it goes by evidence:
//
// - If a trivial kernel then fails too, the search ends with kUnavailable, and no trial is given.
// - While the host is short of something, such failures are transient.
// - So is such a failure of a configuration that worked at this shape in the last run.
class OutageFilter final : public Evaluator {
 public:
  // `proven` have worked at `shape`. `inner` must outlive it.
  OutageFilter(Evaluator& inner, Bindings shape, std::vector<Bindings> proven)
      : inner_(inner), shape_(std::move(shape)), proven_(std::move(proven)) {}

  int capacity() const override { return inner_.capacity(); }
  absl::Status Submit(Request request) override;
  absl::StatusOr<std::optional<Answer>> Next(absl::Time deadline) override;
  void Cancel() override;

 private:
  // Makes transient what needs no control. Returns whether any trial may have met an outage.
  bool Excuse(const Request& request, std::vector<Trial>& trials) const;
  void Receive(Answer answer);
  void StartControl(const Request& failed);
  void ReleaseSuspects();

  Evaluator& inner_;
  const Bindings shape_;
  const std::vector<Bindings> proven_;
  std::map<uint64_t, Request> in_flight_;
  std::vector<Request> postponed_;  // They followed a leader that has failed.
  std::vector<Answer> suspects_;    // They wait for the control, which is in flight.
  std::deque<Answer> answers_;
  absl::Time trusted_until_ = absl::InfinitePast();
  absl::Status error_;  // For after the answers.
};

}  // namespace hone

#endif  // HONE_TUNER_PIPELINE_OUTAGE_FILTER_H_
