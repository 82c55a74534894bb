#ifndef HONE_TESTS_BACKENDS_APPLICATION_H_
#define HONE_TESTS_BACKENDS_APPLICATION_H_

#include <memory>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "hone/backends/device.h"
#include "hone/keys/api.h"

namespace hone {

// Stands for a program that opened a device itself, with no optional feature.
class Application {
 public:
  static std::unique_ptr<Application> Start(Api api);
  virtual ~Application() = default;

  virtual absl::StatusOr<std::unique_ptr<Device>> Adopt() = 0;

  // Lets `record` use the program's queue or command buffer, and submits that without waiting.
  virtual void Submit(absl::FunctionRef<void(void* stream)> record) = 0;
};

}  // namespace hone

#endif  // HONE_TESTS_BACKENDS_APPLICATION_H_
