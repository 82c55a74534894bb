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
      workload.must_discriminate = source_->must_discriminate;
      workload.pattern = source_->pattern;
      workloads_.push_back(std::make_shared<const Workload>(std::move(workload)));
    }
  }
  Job job = {.request = std::move(request)};
  for (const Bindings& config : job.request.configs) {
    Trial& sum = job.sums.emplace_back(Trial{.config = config});
    const auto refusing =
        std::ranges::find_if(parts_, [&](const Part& part) { return !part.admits(config); });
    if (refusing == parts_.end()) continue;
    sum.status = TrialStatus::kLaunchFailed;
    sum.reason = "the constraints rule it out at " + ToString(refusing->workload.shape);
  }
  const uint64_t id = job.request.id;
  if (std::ranges::any_of(job.sums, &Trial::ok)) return SubmitPart(jobs_[id] = std::move(job));
  refused_.Push({id, std::move(job.sums)});
  return absl::OkStatus();
}

absl::Status WeightedEvaluator::SubmitPart(const Job& job) {
  Request request = job.request;
  request.configs.clear();
  for (const Trial& sum : job.sums) {
    if (sum.ok()) request.configs.push_back(sum.config);
  }
  request.workload = workloads_[job.part];
  // Losing at one shape is not losing overall.
  request.time_to_beat_ms = kNoTimeToBeat;
  request.may_lose = false;
  return inner_.Submit(std::move(request));
}

void WeightedEvaluator::AddPart(Job& job, std::vector<Trial> trials) const {
  const Part& part = parts_[job.part++];
  auto next = trials.begin();
  for (Trial& sum : job.sums) {
    if (!sum.ok()) continue;
    Trial& trial = *next++;
    if (!trial.ok()) {
      sum = std::move(trial);
      sum.reason = absl::StrCat("at ", ToString(part.workload.shape), ": ", sum.reason);
      continue;
    }
    sum.time_ms += part.weight * trial.time_ms;
    sum.margin_ms = std::hypot(sum.margin_ms, part.weight * trial.margin_ms);
    sum.samples += trial.samples;
    sum.compile_ms += trial.compile_ms;
    sum.measure_ms += trial.measure_ms;
    for (const auto& [name, value] : trial.measurements) {
      sum.measurements[name] += part.weight * value;
    }
  }
}

absl::StatusOr<std::optional<Answer>> WeightedEvaluator::Next(absl::Time deadline) {
  if (refused_.CanPop()) return refused_.Pop();
  while (true) {
    absl::StatusOr<std::optional<Answer>> next = inner_.Next(deadline);
    if (!next.ok()) jobs_.clear();
    HONE_ASSIGN_OR_RETURN(std::optional<Answer> answer, std::move(next));
    if (!answer) return std::nullopt;
    Job& job = jobs_.at(answer->id);
    AddPart(job, std::move(answer->trials));
    if (job.part == parts_.size() || std::ranges::none_of(job.sums, &Trial::ok)) {
      return Answer{answer->id, std::move(jobs_.extract(answer->id).mapped().sums)};
    }
    HONE_RETURN_IF_ERROR(SubmitPart(job));
  }
}

void WeightedEvaluator::Cancel() {
  inner_.Cancel();
  jobs_.clear();
  refused_.Clear();
}

}  // namespace hone
