// Records a tuned y += a x into an application's own Vulkan command buffer.
// Usage: dispatch_vulkan saxpy/saxpy.toml

#include <iostream>

#include "absl/log/check.h"
#include "hone/backends/vulkan/sample/vulkan_application.h"
#include "hone/backends/vulkan/vulkan_backend.h"
#include "hone/problem/problem_file.h"
#include "hone/runtime/dispatcher.h"

int main(int argc, char** argv) {
  QCHECK(argc == 2) << "usage: dispatch_vulkan saxpy/saxpy.toml";
  // What the application has already.
  sample::VulkanApplication app;
  constexpr int64_t kLength = 10'000;
  const sample::MappedBuffer x = app.NewBuffer(kLength, 1);
  const sample::MappedBuffer y = app.NewBuffer(kLength, 1);

  const auto device = hone::AdoptVulkanDevice({.physical_device = app.gpu,
                                               .device = app.device,
                                               .queue = app.queue,
                                               .queue_family = app.queue_family,
                                               .queue_mutex = &app.queue_mutex})
                          .value();
  // No frame waits for a search: the default serves until there is a winner.
  const hone::DispatchOptions options = {.arguments = {"a", "x", "y"},
                                         .policy = hone::Policy::kTuneInBackground,
                                         .tuning = {.max_tuning_time = absl::Seconds(1)}};
  const auto saxpy =
      hone::Dispatcher::Create(hone::ReadProblem(argv[1]).value(), *device, options).value();

  for (int frame = 0; frame < 10; ++frame) {
    VkCommandBuffer commands = app.Begin();
    CHECK_OK(
        saxpy->Launch(commands, {kLength},
                      {hone::Scalar::Of(2.F), hone::BufferView{x.buffer, 0, x.values.size_bytes()},
                       hone::BufferView{y.buffer, 0, y.values.size_bytes()}}));
    app.SubmitAndWait();
  }
  saxpy->WaitForTuning();
  std::cout << "y = " << y.values.back() << " with " << ToString(saxpy->Prepare({kLength}).value())
            << ", tunings: " << saxpy->counters().tunings << "\n";
}
