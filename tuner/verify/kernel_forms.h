#ifndef HONE_TUNER_VERIFY_KERNEL_FORMS_H_
#define HONE_TUNER_VERIFY_KERNEL_FORMS_H_

#include <cstddef>
#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "hone/backends/device.h"
#include "hone/problem/problem.h"
#include "hone/tuner/verify/guarded_buffer.h"

namespace hone {

// A testbed fills and compares only buffers of plain elements. These are the images and the buffers
// of records that kernels take in their place, and the commands that copy between the two.
class KernelForms {
 public:
  // `elements` has the testbed's buffer for each input and output, by position.
  static absl::StatusOr<KernelForms> Create(Device& device, const Problem& problem,
                                            const Bindings& constants,
                                            const std::map<size_t, BufferView>& elements);

  // Empty for an argument that kernels take as it is.
  std::optional<KernelArgument> ArgumentAt(size_t position) const;
  const std::map<size_t, GuardedBuffer>& record_buffers() const { return record_buffers_; }

  // From the testbed's buffers: all of them, or those that a launch updates.
  const std::vector<Command>& load() const { return load_; }
  const std::vector<Command>& load_updated() const { return load_updated_; }
  // Back to them.
  const std::vector<Command>& store() const { return store_; }

 private:
  KernelForms() = default;

  absl::Status AddImage(Device& device, const Argument& image, size_t position,
                        const Bindings& constants, const BufferView& elements);
  absl::Status AddRecords(Device& device, const Problem& problem, size_t position,
                          const Bindings& constants, const std::map<size_t, BufferView>& elements);
  void AddCopies(const Argument& argument, Command load, Command store);

  std::map<size_t, std::unique_ptr<Image>> images_;
  std::map<size_t, GuardedBuffer> record_buffers_;
  std::unique_ptr<Kernel> strided_copy_;
  std::vector<Command> load_;
  std::vector<Command> load_updated_;
  std::vector<Command> store_;
};

}  // namespace hone

#endif  // HONE_TUNER_VERIFY_KERNEL_FORMS_H_
