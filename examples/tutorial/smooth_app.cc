// The application of docs/tutorial.md. It runs in the folder that holds smooth.toml.

#include <array>
#include <cstdint>
#include <iostream>
#include <span>
#include <vector>

#include "absl/status/status.h"
#include "hone/backends/device.h"
#include "hone/backends/opencl/opencl_backend.h"
#include "hone/backends/select.h"
#include "hone/problem/problem_file.h"
#include "hone/runtime/dispatcher.h"
#include "hone/util/status_macros.h"

namespace {

absl::Status Smooth(hone::Device& device, std::vector<float>& values) {
  const auto n = static_cast<int64_t>(values.size());
  HONE_ASSIGN_OR_RETURN(const auto in, device.Allocate(n * sizeof(float)));
  HONE_ASSIGN_OR_RETURN(const auto out, device.Allocate(n * sizeof(float)));
  HONE_RETURN_IF_ERROR(device.Write(std::as_bytes(std::span(values)), in->view()));

  HONE_ASSIGN_OR_RETURN(const hone::Problem problem, hone::ReadProblem("smooth.toml"));
  HONE_ASSIGN_OR_RETURN(const auto smooth, hone::Dispatcher::Create(problem, device));
  HONE_RETURN_IF_ERROR(smooth->Launch(hone::Stream::Blocking(), {n}, {in->view(), out->view()}));

  std::cout << "launched " << hone::ToString(*smooth->Find({n})) << "\n";
  return device.Read(out->view(), std::as_writable_bytes(std::span(values)));
}

absl::Status Run() {
  const std::array backends = {&hone::OpenClBackend()};
  HONE_ASSIGN_OR_RETURN(const hone::DeviceInfo best, hone::SelectDevice(backends, ""));
  HONE_ASSIGN_OR_RETURN(const auto device, hone::OpenClBackend().Open(best.index));
  std::vector<float> values(900'000);
  values[1] = 3;
  HONE_RETURN_IF_ERROR(Smooth(*device, values));
  std::cout << "0 3 0 0 became";
  for (const float value : std::span(values).first(4)) std::cout << " " << value;
  std::cout << "\n";
  return absl::OkStatus();
}

}  // namespace

int main() {
  const absl::Status status = Run();
  if (!status.ok()) std::cerr << "error: " << status.message() << "\n";
  return status.ok() ? 0 : 1;
}
