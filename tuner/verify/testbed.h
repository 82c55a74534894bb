#ifndef HONE_TUNER_VERIFY_TESTBED_H_
#define HONE_TUNER_VERIFY_TESTBED_H_

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "hone/backends/device.h"
#include "hone/cache/trial.h"
#include "hone/tuner/executable.h"
#include "hone/tuner/timing/stopwatch.h"
#include "hone/tuner/verify/comparison.h"
#include "hone/tuner/verify/device_comparison.h"
#include "hone/tuner/verify/guarded_buffer.h"
#include "hone/tuner/verify/shared_blobs.h"
#include "hone/tuner/workload.h"

namespace hone {

// What a run of a candidate showed.
struct Finding {
  TrialStatus status = TrialStatus::kOk;
  std::string reason;
  double time_ms = 0;

  bool ok() const { return status == TrialStatus::kOk; }
};

// An executable bound to a testbed's buffers.
struct BoundExecutable {
  Routine routine;
  std::map<size_t, GuardedBuffer> scratch;  // By position among the arguments.
};

// One workload on one device: the buffers that candidates run on, and what they must hold
// afterwards. Uses the device's queue, so it is for one thread at a time.
class Testbed {
 public:
  struct Options {
    uint64_t workload_id = 0;
    SharedBlobs* blobs = nullptr;

    DeviceComparison* device_comparison = nullptr;  // Without one, the host compares everything.
    std::optional<BufferView> cache_flush;
  };

  static absl::StatusOr<std::unique_ptr<Testbed>> Create(Device& device, const Problem& problem,
                                                         std::shared_ptr<const Workload> workload,
                                                         Options options);

  absl::StatusOr<BoundExecutable> Enter(const Executable& executable);

  // Whether the right outputs are known. Until they are, nothing can be checked.
  bool has_expected() const { return has_expected_; }

  // Takes the right outputs from another worker, or else from a run of the reference. A finding
  // that is not ok is the reference's own fault.
  absl::StatusOr<Finding> Establish(const std::function<absl::StatusOr<Executable>()>& reference,
                                    const CommandRunner& run);

  // Launches once on fresh buffers, and judges what is in them then.
  absl::StatusOr<Finding> Check(const BoundExecutable& candidate, const CommandRunner& run);

 private:
  struct Slot {
    const Argument* argument;
    GuardedBuffer working;
    GuardedBuffer initial;  // What `working` starts as: the input, or poison.
    Blob input;
    Blob expected;
    Bounds bounds;
    std::optional<GuardedBuffer> expected_on_device;
  };

  Testbed(Device& device, const Problem& problem, std::shared_ptr<const Workload> workload,
          Options options)
      : device_(device), problem_(problem), workload_(std::move(workload)), options_(options) {}

  absl::Status AddSlot(size_t position, const Bindings& constants);
  absl::Status FindGivenOutputs();
  void AdoptOutputs(const Blob& outputs);
  absl::Status Upload();
  absl::Status UploadExpected();
  absl::StatusOr<double> LaunchAfresh(const BoundExecutable& candidate, const CommandRunner& run);
  absl::StatusOr<Finding> RunReference(const BoundExecutable& reference, const CommandRunner& run,
                                       std::span<std::byte> outputs);
  absl::StatusOr<Finding> FindUnwritten(Slot& slot, Bytes written, const BoundExecutable& reference,
                                        const CommandRunner& run);
  absl::StatusOr<Finding> Inspect(const BoundExecutable& candidate);
  absl::StatusOr<Finding> InspectContents(const Slot& slot);
  absl::StatusOr<bool> InitialImagesAreIntact();
  absl::StatusOr<Bytes> Fetch(const GuardedBuffer& buffer);

  Device& device_;
  const Problem& problem_;
  const std::shared_ptr<const Workload> workload_;
  const Options options_;
  std::map<size_t, Slot> slots_;  // Inputs and outputs, by position among the arguments.
  bool has_expected_ = false;
  std::vector<std::byte> fetched_;
};

// About how much device memory a testbed takes.
uint64_t TestbedBytes(const Problem& problem, const Bindings& constants);

}  // namespace hone

#endif  // HONE_TUNER_VERIFY_TESTBED_H_
