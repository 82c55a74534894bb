#ifndef HONE_TESTS_SUPPORT_DRIVERS_H_
#define HONE_TESTS_SUPPORT_DRIVERS_H_

#include <vulkan/vulkan_core.h>

#include <memory>
#include <optional>
#include <ostream>

#include "gtest/gtest.h"
#include "hone/backends/device.h"
#include "hone/backends/device_info.h"
#include "hone/keys/api.h"

namespace hone {

// The backend for tests. Vulkan's runs under the validation layer, where it is installed, and any
// warning or error of the layer fails the current test.
const Backend& TestBackend(Api api);

// The instance behind TestBackend(Api::kVulkan). Null where there is no driver.
VkInstance TestVulkanInstance();

// The API's CPU device if it has one, since tests may hang or crash it, and otherwise its first.
std::optional<DeviceInfo> TestDeviceInfo(Api api);

// That device, opened. Null, after a test failure, if it cannot be.
std::unique_ptr<Device> OpenTestDevice(Api api);

// Whether the CI variable is set, where tests must not be skipped. CUDA has no driver for a CPU.
bool DriversAreRequired();

// For INSTANTIATE_TEST_SUITE_P(Apis, MyTest, EachApi(), testing::PrintToStringParamName()).
inline auto EachApi() { return testing::Values(Api::kOpenCl, Api::kVulkan); }
// For the tests that have CUDA sources too, and that never crash or hang a kernel on a GPU.
inline auto EachApiAndCuda() { return testing::Values(Api::kOpenCl, Api::kVulkan, Api::kCuda); }
inline void PrintTo(Api api, std::ostream* out) { *out << ApiName(api); }

}  // namespace hone

// Leaves a test, or its SetUp, where the API has no device: skipped, or failed in CI.
#define HONE_REQUIRE_DRIVER(api)                                                \
  do {                                                                          \
    if (!::hone::TestDeviceInfo(api).has_value()) {                             \
      ASSERT_FALSE(::hone::DriversAreRequired() && (api) != ::hone::Api::kCuda) \
          << "no driver: " << ApiName(api);                                     \
      GTEST_SKIP() << "no driver: " << ApiName(api);                            \
    }                                                                           \
  } while (false)

#endif  // HONE_TESTS_SUPPORT_DRIVERS_H_
