#ifndef HONE_TUNER_EVALUATORS_WEIGHTED_EVALUATOR_H_
#define HONE_TUNER_EVALUATORS_WEIGHTED_EVALUATOR_H_

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "hone/tuner/evaluator.h"
#include "hone/tuner/evaluators/answer_queue.h"

namespace hone {

// Runs each request at several shapes in turn. A trial's time is their weighted mean, and a failure
// at any shape is its failure.
class WeightedEvaluator : public Evaluator {
 public:
  struct Part {
    Workload workload;
    double weight = 1;
    std::function<bool(const Bindings& config)> admits;
  };

  WeightedEvaluator(Evaluator& inner, std::vector<Part> parts);

  int capacity() const override { return inner_.capacity(); }
  absl::Status Submit(Request request) override;
  absl::StatusOr<std::optional<Answer>> Next(absl::Time deadline) override;
  void Cancel() override;

 private:
  // A request on its way through the shapes.
  struct Job {
    Request request;
    size_t part = 0;          // The one that is being run.
    std::vector<Trial> sums;  // Over the parts so far. One that has failed is not run again.
  };

  absl::Status SubmitPart(const Job& job);
  void AddPart(Job& job, std::vector<Trial> trials) const;

  Evaluator& inner_;
  std::vector<Part> parts_;
  std::map<uint64_t, Job> jobs_;  // By their requests' ids.
  AnswerQueue refused_;           // Of requests that the constraints rule out altogether.
  // The parts' workloads, with the reference of this one.
  std::shared_ptr<const Workload> source_;
  std::vector<std::shared_ptr<const Workload>> workloads_;
};

}  // namespace hone

#endif  // HONE_TUNER_EVALUATORS_WEIGHTED_EVALUATOR_H_
