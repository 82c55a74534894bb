#ifndef HONE_TUNER_VERIFY_CONVERTED_BUFFER_H_
#define HONE_TUNER_VERIFY_CONVERTED_BUFFER_H_

#include <cstddef>
#include <cstdint>
#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "hone/problem/problem.h"
#include "hone/tuner/verify/guarded_buffer.h"

namespace hone {

// An input or output as one executable takes it, where parameters give it another type or a greater
// length than the testbed's buffer has. The host converts between the two.
class ConvertedBuffer {
 public:
  // `working` is the kernel's buffer. It and `argument` must outlive this one.
  static absl::StatusOr<ConvertedBuffer> Create(const Argument& argument, ElementType type,
                                                const GuardedBuffer& working);

  // Converts what the testbed's buffer starts as. Restore() then gives that to the kernel.
  absl::Status Load(const GuardedBuffer& from) const;
  Command Restore() const { return CopyCommand{initial_.whole(), working_->whole()}; }
  // Converts back the elements that the kernel changed, so that the others keep their bits.
  absl::Status Store(const GuardedBuffer& to) const;

 private:
  ConvertedBuffer(const Argument& argument, ElementType type, const GuardedBuffer& working,
                  GuardedBuffer initial)
      : argument_(&argument), type_(type), working_(&working), initial_(std::move(initial)) {}

  const Argument* argument_;
  ElementType type_;
  const GuardedBuffer* working_;
  GuardedBuffer initial_;
};

}  // namespace hone

#endif  // HONE_TUNER_VERIFY_CONVERTED_BUFFER_H_
