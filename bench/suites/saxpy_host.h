#ifndef HONE_BENCH_SUITES_SAXPY_HOST_H_
#define HONE_BENCH_SUITES_SAXPY_HOST_H_

#include <cstdint>
#include <memory>

#include "hone/backends/device.h"
#include "hone/keys/api.h"
#include "hone/problem/problem.h"

namespace hone {

// y += a x, with the arguments count, a, x and y. The default GROUP is the one launched by hand.
Problem SaxpyProblem();

// An application that has y += a x on an API's best device, and can launch it without hone.
class SaxpyHost {
 public:
  static constexpr int64_t kLength = 1000;

  // Null if the API has no device.
  static std::unique_ptr<SaxpyHost> Start(Api api);
  virtual ~SaxpyHost() = default;

  virtual std::unique_ptr<Device> Adopt() = 0;

  // Returns the queue, or a command buffer that is being recorded.
  virtual void* Begin() = 0;
  // Sets all that one launch needs, as a caller must who knows nothing of the launch before.
  virtual void LaunchByHand(void* stream, uint32_t count, float a) = 0;
  virtual void Finish() = 0;

  BufferView x;
  BufferView y;
};

}  // namespace hone

#endif  // HONE_BENCH_SUITES_SAXPY_HOST_H_
