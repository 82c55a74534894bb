#ifndef HONE_TUNER_VERIFY_SENSITIVITY_H_
#define HONE_TUNER_VERIFY_SENSITIVITY_H_

#include <span>

#include "absl/status/status.h"
#include "hone/tuner/timing/stopwatch.h"
#include "hone/tuner/verify/comparison.h"
#include "hone/tuner/verify/testbed.h"

namespace hone {

// Finds how far each element of the outputs moves when the float inputs move by the usual rounding
// error. An element whose terms cancel, or that lies at a threshold, moves far more than its size
// suggests, and right kernels differ there by as much.
//
// `outputs` are the testbed's, in order, and `slack` has room for all their elements. It launches
// `kernel` nine times, and leaves the testbed's inputs as they were.
absl::Status MeasureSensitivity(Testbed& testbed, const BoundExecutable& kernel,
                                const CommandRunner& run, std::span<const Expectation> outputs,
                                std::span<float> slack);

}  // namespace hone

#endif  // HONE_TUNER_VERIFY_SENSITIVITY_H_
