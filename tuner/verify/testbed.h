#ifndef HONE_TUNER_VERIFY_TESTBED_H_
#define HONE_TUNER_VERIFY_TESTBED_H_

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "hone/backends/device.h"
#include "hone/tuner/executable.h"
#include "hone/tuner/timing/stopwatch.h"
#include "hone/tuner/verify/converted_buffer.h"
#include "hone/tuner/verify/elements.h"
#include "hone/tuner/verify/guarded_buffer.h"
#include "hone/tuner/verify/kernel_forms.h"
#include "hone/tuner/verify/shared_blobs.h"
#include "hone/tuner/workload.h"

namespace hone {

// An executable with a testbed's buffers as its arguments.
struct BoundExecutable {
  Routine routine;
  std::vector<Command> finish;  // The launches that are not timed.
  // By position among the arguments. `scratch` also owns the kernel's side of `converted`.
  std::map<size_t, GuardedBuffer> scratch;
  std::map<size_t, ConvertedBuffer> converted;
};

// One workload's buffers on one device. It uses the device's queue, so it is for one thread at a
// time.
class Testbed {
 public:
  struct Options {
    uint64_t workload_id = 0;
    SharedBlobs* blobs = nullptr;
    std::optional<BufferView> cache_flush;
  };

  // One input or output.
  struct Slot {
    const Argument* argument;
    GuardedBuffer working;
    GuardedBuffer initial;  // What `working` starts as: the input, or poison.
    Blob input;
    SharedBytes given;  // An output's right elements in canonical form, if they are given.
  };

  // Whether a launch's time is wanted, and so whether caches are flushed before it.
  enum class Timing : uint8_t { kUnwanted, kWanted };

  static absl::StatusOr<std::unique_ptr<Testbed>> Create(Device& device, const Problem& problem,
                                                         std::shared_ptr<const Workload> workload,
                                                         Options options);

  const Problem& problem() const { return problem_; }
  const Workload& workload() const { return *workload_; }
  const std::map<size_t, Slot>& slots() const { return slots_; }  // By position.
  const Slot& SlotOf(const Argument& argument) const;
  const KernelForms& forms() const { return *forms_; }
  uint64_t LongestInput() const;  // In elements.

  // The pattern of the inputs that are loaded, which is at first the workload's.
  const InputPattern& pattern() const { return pattern_; }
  absl::Status LoadInputs(const InputPattern& pattern);
  // Writes the loaded inputs to the device again.
  absl::Status UploadInputs();
  // Whether they and all guards of the initial buffers are as they were written.
  absl::StatusOr<bool> InitialBuffersAreIntact();

  absl::StatusOr<BoundExecutable> Bind(const Executable& executable);
  // Restores every buffer, launches once, and leaves the outputs in canonical form. Returns the
  // launch's milliseconds.
  absl::StatusOr<double> Launch(const BoundExecutable& executable, const CommandRunner& run,
                                Timing timing = Timing::kUnwanted);
  // The bytes last until the next call.
  absl::StatusOr<Bytes> Fetch(const GuardedBuffer& buffer);

  // Memory of this workload that is made once, for all workers. `name` tells its parts apart.
  absl::StatusOr<Blob> Share(const std::string& name, size_t bytes,
                             const SharedBlobs::Filler& fill);

 private:
  Testbed(Device& device, const Problem& problem, std::shared_ptr<const Workload> workload,
          Options options)
      : device_(device),
        problem_(problem),
        workload_(std::move(workload)),
        options_(options),
        constants_(Constants(workload_->shape, FactsOf(device.info()))) {}

  absl::Status AddSlots();
  absl::Status TakeGivenOutputs();
  // The scratch and converted buffers of one of the executable's arguments.
  absl::Status AddOwnBuffers(size_t position, ElementType type, uint64_t bytes,
                             BoundExecutable& bound);
  absl::Status CanonicalizeOutputs();

  Device& device_;
  const Problem& problem_;
  const std::shared_ptr<const Workload> workload_;
  const Options options_;
  const Bindings constants_;
  std::map<size_t, Slot> slots_;
  std::optional<KernelForms> forms_;
  InputPattern pattern_;
  std::vector<std::byte> fetched_;
};

// About how much device memory a testbed and its expected outputs take.
uint64_t TestbedBytes(const Problem& problem, const Bindings& constants);

}  // namespace hone

#endif  // HONE_TUNER_VERIFY_TESTBED_H_
