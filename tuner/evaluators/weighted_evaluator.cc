#include "hone/tuner/evaluators/weighted_evaluator.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "absl/strings/str_cat.h"
#include "hone/util/status_macros.h"

namespace hone {

WeightedEvaluator::WeightedEvaluator(Evaluator& inner, std::vector<Part> parts)
    : inner_(inner), parts_(std::move(parts)) {
  double total = 0;
  for (const Part& part : parts_) total += part.weight;
  for (Part& part : parts_) part.weight /= total;
}

absl::Status WeightedEvaluator::Submit(Request request) {
  if (request.workload != source_) {
    source_ = request.workload;
    workloads_.clear();
    for (const Part& part : parts_) {
      Workload workload = part.workload;
      workload.reference_config = source_->reference_config;
      workload.reference_must_write = source_->reference_must_write;
      workloads_.push_back(std::make_shared<const Workload>(std::move(workload)));
    }
  }
  Tour tour = {.request = std::move(request)};
  for (const Bindings& config : tour.request.configs) tour.sums.push_back({.config = config});
  // Those that are compared have been measured, so only a single one can be refused.
  for (const Part& part : parts_) {
    if (part.admits(tour.request.configs.front())) continue;
    tour.sums.front().status = TrialStatus::kLaunchFailed;
    tour.sums.front().reason = "the constraints rule it out at " + ToString(part.workload.shape);
    refused_.push_back(std::move(tour.sums));
    return absl::OkStatus();
  }
  const std::string key = ToString(tour.request.configs.front());
  return SubmitPart(tours_[key] = std::move(tour));
}

absl::Status WeightedEvaluator::SubmitPart(const Tour& tour) {
  Request request = tour.request;
  request.workload = workloads_[tour.part];
  // Losing at one shape is not losing overall.
  request.time_to_beat_ms = kNoTimeToBeat;
  request.may_lose = false;
  return inner_.Submit(std::move(request));
}

bool WeightedEvaluator::Add(Tour& tour, const std::vector<Trial>& trials) const {
  const Part& part = parts_[tour.part];
  if (!std::ranges::all_of(trials, &Trial::ok)) {
    tour.sums = trials;
    for (Trial& trial : tour.sums) {
      trial.reason = absl::StrCat("at ", ToString(part.workload.shape), ": ", trial.reason);
    }
    return true;
  }
  for (size_t index = 0; index < trials.size(); ++index) {
    Trial& sum = tour.sums[index];
    sum.time_ms += part.weight * trials[index].time_ms;
    sum.margin_ms = std::hypot(sum.margin_ms, part.weight * trials[index].margin_ms);
    sum.samples += trials[index].samples;
    sum.compile_ms += trials[index].compile_ms;
    sum.measure_ms += trials[index].measure_ms;
  }
  return ++tour.part == parts_.size();
}

absl::StatusOr<std::vector<Trial>> WeightedEvaluator::Next(absl::Time deadline) {
  if (!refused_.empty()) {
    std::vector<Trial> trials = std::move(refused_.front());
    refused_.erase(refused_.begin());
    return trials;
  }
  while (true) {
    absl::StatusOr<std::vector<Trial>> trials = inner_.Next(deadline);
    if (!trials.ok()) tours_.clear();
    if (!trials.ok() || trials->empty()) return trials;
    const auto tour = tours_.find(ToString(trials->front().config));
    if (Add(tour->second, *trials)) return std::move(tours_.extract(tour).mapped().sums);
    HONE_RETURN_IF_ERROR(SubmitPart(tour->second));
  }
}

void WeightedEvaluator::Cancel() {
  inner_.Cancel();
  tours_.clear();
  refused_.clear();
}

}  // namespace hone
