#ifndef HONE_TUNER_VERIFY_VERIFIER_H_
#define HONE_TUNER_VERIFY_VERIFIER_H_

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "hone/tuner/verify/comparison.h"
#include "hone/tuner/verify/device_comparison.h"
#include "hone/tuner/verify/inspection.h"
#include "hone/tuner/verify/testbed.h"

namespace hone {

// The kernel that computes the right outputs. Where those are given, it only shows their
// sensitivity.
struct Reference {
  // Tells the references of one workload apart, where parameters may change the result.
  std::string name;
  // Empty if there is no such kernel.
  std::function<absl::StatusOr<Executable>()> compile;
  CommandRunner run;
  bool is_candidate = false;  // Whether it is the very configuration that is checked.
};

// Checks candidates on one testbed against the right outputs. For one thread at a time.
class Verifier {
 public:
  // Without `device_comparison`, the host compares everything.
  Verifier(std::unique_ptr<Testbed> testbed, DeviceComparison* device_comparison)
      : testbed_(std::move(testbed)), device_comparison_(device_comparison) {}

  Testbed& testbed() { return *testbed_; }

  // Gets the right outputs for the checks that follow: those that are given, those that another
  // worker has computed, or else a run of the reference. A finding that is not ok is the
  // reference's own fault. kOutOfRange means that these inputs cannot verify anything.
  absl::StatusOr<Finding> Expect(const Reference& reference);

  // Launches once on fresh buffers, and checks what is in them then. `reference` is that of the
  // last Expect.
  absl::StatusOr<Finding> Check(const BoundExecutable& candidate, const CommandRunner& run,
                                Testbed::Timing timing, const Reference& reference);

 private:
  // What is known of one reference.
  struct Known {
    Blob outputs;  // All of them, then the InputPattern that they are for. Empty if they are given.
    Blob slack;
  };

  absl::StatusOr<Finding> ComputeOutputs(const Reference& reference, Known& known);
  absl::Status Upload();
  absl::Status MeasureSlack(const Reference& reference);
  void ApplySlack(Bytes slack);
  absl::StatusOr<std::vector<const Testbed::Slot*>> SlotsInDoubt();
  Finding WrongOutput(const std::string& mismatch, const Reference& reference);
  absl::StatusOr<Finding> Inspect(const BoundExecutable& candidate, const Reference& reference);

  const std::unique_ptr<Testbed> testbed_;
  DeviceComparison* const device_comparison_;
  std::map<std::string, Known> known_;
  std::optional<std::string> expected_from_;  // The reference that the members below are for.
  std::vector<Expectation> expectations_;
  std::map<const Argument*, GuardedBuffer> expected_on_device_;
};

}  // namespace hone

#endif  // HONE_TUNER_VERIFY_VERIFIER_H_
