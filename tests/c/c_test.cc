#include <vulkan/vulkan_core.h>

#include <array>
#include <cstdint>
#include <stdexcept>
#include <string>
#include <thread>
#include <vector>

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "hone/backends/opencl/cl.h"
#include "hone/backends/vulkan/sample/vulkan_application.h"
#include "hone/hone.h"
#include "hone/keys/api.h"
#include "hone/tests/support/drivers.h"
#include "hone/tests/support/testing.h"

#define ASSERT_HONE_OK(call) ASSERT_EQ(call, HONE_OK) << hone_last_error()

namespace hone {
namespace {

using testing::HasSubstr;

constexpr int64_t kLength = 1000;
constexpr uint64_t kBytes = kLength * sizeof(float);
constexpr std::array<const char*, 4> kNames = {"a", "x", "y", nullptr};

MATCHER_P2(FailsInC, code, text, "") {
  *result_listener << hone_last_error();
  return arg == code && std::string(hone_last_error()).find(text) != std::string::npos;
}

class CInterfaceTest : public testing::Test {
 protected:
  void SetUp() override {
    ASSERT_HONE_OK(hone_problem_read("examples/saxpy/saxpy.toml", &problem_));
    ASSERT_HONE_OK(hone_problem_set_shape(problem_, "n", kLength));
  }
  void TearDown() override {
    FreeDevice();
    hone_problem_free(problem_);
  }

  void FreeDevice() {
    hone_dispatcher_free(std::exchange(dispatcher_, nullptr));
    hone_device_free(std::exchange(device_, nullptr));
  }

  hone_status Dispatch(hone_policy policy) {
    options_.policy = policy;
    return hone_dispatcher_create(problem_, device_, &options_, &dispatcher_);
  }

  const std::string cache_ = NewFolder();
  hone_dispatch_options options_ = {.arguments = kNames.data(),
                                    .tuning = {.cache_dir = cache_.c_str(), .max_trials = 2}};
  hone_problem* problem_ = nullptr;
  hone_device* device_ = nullptr;
  hone_dispatcher* dispatcher_ = nullptr;
};

TEST_F(CInterfaceTest, ALookupFindsWhatTuningStored) {
  HONE_REQUIRE_DRIVER(Api::kVulkan);
  ASSERT_HONE_OK(hone_device_open("vulkan", &device_));
  hone_config* found = nullptr;
  EXPECT_THAT(hone_lookup(problem_, device_, cache_.c_str(), &found),
              FailsInC(HONE_NOT_FOUND, "n=1000"));
  hone_config* best = nullptr;
  options_.tuning.in_process = 1;
  ASSERT_HONE_OK(hone_tune(problem_, device_, &options_.tuning, &best));
  ASSERT_HONE_OK(hone_lookup(problem_, device_, cache_.c_str(), &found));
  EXPECT_STREQ(hone_config_text(found), hone_config_text(best));

  int64_t value = 0;
  ASSERT_HONE_OK(hone_config_integer(found, hone_config_name(found, 0), &value));
  EXPECT_EQ(hone_config_value(found, 0), std::to_string(value));
  EXPECT_EQ(hone_config_name(found, hone_config_count(found)), nullptr);
  EXPECT_THAT(hone_config_integer(found, "GRUOP", &value), FailsInC(HONE_NOT_FOUND, "GROUP="));
  hone_config_free(found);
  hone_config_free(best);
}

TEST_F(CInterfaceTest, AFirstLaunchOnAnOpenClQueueTunesInWorkers) {
  HONE_REQUIRE_DRIVER(Api::kOpenCl);
  cl_platform_id platform = nullptr;
  cl_device_id gpu = nullptr;
  clGetPlatformIDs(1, &platform, nullptr);
  clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &gpu, nullptr);
  cl_context context = clCreateContext(nullptr, 1, &gpu, nullptr, nullptr, nullptr);
  cl_command_queue queue = clCreateCommandQueue(context, gpu, 0, nullptr);
  std::vector<float> values(kLength, 1);
  cl_mem x = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, kBytes, values.data(), nullptr);
  cl_mem y = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, kBytes, values.data(), nullptr);

  ASSERT_HONE_OK(hone_device_adopt_opencl(context, queue, &device_));
  options_.tuning.max_trials = 1;
  ASSERT_HONE_OK(Dispatch(HONE_POLICY_TUNE));
  const std::array arguments = {hone_float_argument(2), hone_buffer_argument(x, 0, kBytes),
                                hone_buffer_argument(y, 0, kBytes)};
  ASSERT_HONE_OK(hone_launch(dispatcher_, queue, &kLength, 1, arguments.data(), 3));
  clEnqueueReadBuffer(queue, y, CL_TRUE, 0, kBytes, values.data(), 0, nullptr, nullptr);
  EXPECT_THAT(values, testing::Each(3));
  hone_config* stored = nullptr;
  EXPECT_EQ(hone_lookup(problem_, device_, cache_.c_str(), &stored), HONE_OK);
  hone_config_free(stored);
  clReleaseMemObject(x);
  clReleaseMemObject(y);
  clReleaseCommandQueue(queue);
  clReleaseContext(context);
}

TEST_F(CInterfaceTest, ALaunchIsRecordedIntoTheApplicationsCommandBuffer) {
  HONE_REQUIRE_DRIVER(Api::kVulkan);
  sample::VulkanApplication app;
  const sample::MappedBuffer x = app.NewBuffer(kLength, 1);
  const sample::MappedBuffer y = app.NewBuffer(kLength, 1);
  const VkDeviceCreateInfo no_features = {.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO};
  const hone_vulkan_device handles = {app.gpu,          app.device,         app.queue,
                                      app.queue_family, VK_API_VERSION_1_2, &no_features};
  ASSERT_HONE_OK(hone_device_adopt_vulkan(&handles, &device_));
  std::string log;
  options_.log = [](void* data, const char* line) { *static_cast<std::string*>(data) += line; };
  options_.log_data = &log;
  ASSERT_HONE_OK(Dispatch(HONE_POLICY_CACHE_ONLY));

  std::array arguments = {hone_float_argument(2), hone_buffer_argument(x.buffer, 0, kBytes),
                          hone_buffer_argument(y.buffer, 0, kBytes)};
  VkCommandBuffer commands = app.Begin();
  const auto launch = [&] {
    return hone_launch(dispatcher_, commands, &kLength, 1, arguments.data(), 3);
  };
  EXPECT_EQ(launch(), HONE_OK) << hone_last_error();
  arguments[0] = hone_int32_argument(2);
  EXPECT_THAT(launch(), FailsInC(HONE_INVALID_ARGUMENT, "float"));
  arguments[0].kind = 0;
  EXPECT_THAT(launch(), FailsInC(HONE_INVALID_ARGUMENT, "arguments[0].kind"));
  app.SubmitAndWait();
  EXPECT_THAT(std::vector(y.values.begin(), y.values.end()), testing::Each(3));
  EXPECT_THAT(log, HasSubstr("has no decision"));
  EXPECT_EQ(hone_dispatcher_release_stream(dispatcher_, commands), HONE_OK);
  FreeDevice();
}

TEST_F(CInterfaceTest, AnExceptionBecomesAnError) {
  HONE_REQUIRE_DRIVER(Api::kVulkan);
  ASSERT_HONE_OK(hone_device_open("vulkan", &device_));
  options_.log = [](void*, const char*) { throw std::runtime_error("from the log"); };
  ASSERT_HONE_OK(Dispatch(HONE_POLICY_CACHE_ONLY));
  EXPECT_THAT(hone_dispatcher_prepare(dispatcher_, &kLength, 1, nullptr),
              FailsInC(HONE_FAILED, "from the log"));
}

TEST_F(CInterfaceTest, BadInputIsNamedAndCreatesNothing) {
  hone_problem* other = problem_;
  EXPECT_THAT(hone_problem_read("absent.toml", &other), FailsInC(HONE_NOT_FOUND, "absent.toml"));
  EXPECT_EQ(other, nullptr);
  EXPECT_THAT(hone_problem_builtin("gem", nullptr, &other), FailsInC(HONE_NOT_FOUND, "gemm"));
  EXPECT_THAT(hone_problem_set_shape(problem_, "m", 1), FailsInC(HONE_INVALID_ARGUMENT, "value m"));
  EXPECT_THAT(hone_tune(problem_, nullptr, nullptr, nullptr),
              FailsInC(HONE_INVALID_ARGUMENT, "device is NULL"));
  EXPECT_THAT(hone_launch_blocking(nullptr, nullptr, 0, nullptr, 0),
              FailsInC(HONE_INVALID_ARGUMENT, "dispatcher is NULL"));
  std::thread([] { EXPECT_STREQ(hone_last_error(), ""); }).join();

  HONE_REQUIRE_DRIVER(Api::kVulkan);
  ASSERT_HONE_OK(hone_device_open("vulkan", &device_));
  hone_buffer* buffer = nullptr;
  ASSERT_HONE_OK(hone_buffer_create(device_, 8, &buffer));
  EXPECT_THAT(hone_buffer_write(buffer, 4, &kLength, 8), FailsInC(HONE_INVALID_ARGUMENT, "fit"));
  hone_buffer_free(buffer);
  ASSERT_HONE_OK(Dispatch(HONE_POLICY_FROZEN));
  EXPECT_THAT(hone_dispatcher_prepare(dispatcher_, &kLength, 1, nullptr),
              FailsInC(HONE_NOT_FOUND, "saxpy"));
}

}  // namespace
}  // namespace hone
