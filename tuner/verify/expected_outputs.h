#ifndef HONE_TUNER_VERIFY_EXPECTED_OUTPUTS_H_
#define HONE_TUNER_VERIFY_EXPECTED_OUTPUTS_H_

#include <cstddef>
#include <functional>
#include <span>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "hone/tuner/verify/comparison.h"
#include "hone/tuner/verify/inspection.h"
#include "hone/tuner/verify/testbed.h"

namespace hone {

// Where a workload's right outputs come from, and whether they can verify anything.

// The bytes of all outputs of a testbed.
size_t OutputBytes(const Testbed& testbed);

// What each output must hold, given the bytes of all, one after another.
std::vector<Expectation> ExpectationsOf(const Testbed& testbed, Bytes outputs);
// The same from the workload's or the problem's own data. Empty if there is none.
std::vector<Expectation> GivenExpectations(const Testbed& testbed);

// kOutOfRange if these expectations would let a kernel pass that does nothing of use, or if they
// are an audit's and not finite.
absl::Status CheckVerifiable(const Testbed& testbed, std::span<const Expectation> expectations);

// A reference that is ready to run on a testbed.
struct BoundReference {
  const BoundExecutable& executable;
  const CommandRunner& run;
  std::function<absl::StatusOr<Finding>()> find_damage;  // After a launch, as FindDamage does.
};

// Runs the reference, and puts its outputs in `outputs`. Where the workload must tell right from
// wrong and its inputs do not, it leaves the testbed with sharper ones. A finding that is not ok is
// the reference's own fault, and the errors are those of the device and of CheckVerifiable.
absl::StatusOr<Finding> RunReference(Testbed& testbed, const BoundReference& reference,
                                     std::span<std::byte> outputs);

}  // namespace hone

#endif  // HONE_TUNER_VERIFY_EXPECTED_OUTPUTS_H_
