#ifndef HONE_TUNER_EVALUATORS_WEIGHTED_EVALUATOR_H_
#define HONE_TUNER_EVALUATORS_WEIGHTED_EVALUATOR_H_

#include <cstddef>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "hone/tuner/evaluator.h"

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
  absl::StatusOr<std::vector<Trial>> Next(absl::Time deadline) override;
  void Cancel() override;

 private:
  struct Tour {
    Request request;
    size_t part = 0;
    std::vector<Trial> sums;
  };

  absl::Status SubmitPart(const Tour& tour);
  // Whether the tour has ended.
  bool Add(Tour& tour, const std::vector<Trial>& trials) const;

  Evaluator& inner_;
  std::vector<Part> parts_;
  std::map<std::string, Tour> tours_;  // By their first configuration.
  std::vector<std::vector<Trial>> refused_;
  // The parts' workloads, with the reference of this one.
  std::shared_ptr<const Workload> source_;
  std::vector<std::shared_ptr<const Workload>> workloads_;
};

}  // namespace hone

#endif  // HONE_TUNER_EVALUATORS_WEIGHTED_EVALUATOR_H_
