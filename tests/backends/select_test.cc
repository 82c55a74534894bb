#include "hone/backends/select.h"

#include <array>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "hone/backends/device.h"
#include "hone/backends/device_info.h"
#include "hone/keys/api.h"
#include "hone/tests/support/testing.h"

namespace hone {
namespace {

using enum DeviceKind;
using testing::HasSubstr;

struct ListingBackend final : Backend {
  explicit ListingBackend(Api api) : own_api(api) {}

  void Add(const std::string& name, DeviceKind kind) {
    devices->push_back({.adapter = {.api = own_api, .name = name, .driver = "1.0"},
                        .index = static_cast<int>(devices->size()),
                        .kind = kind});
  }

  Api api() const override { return own_api; }
  absl::StatusOr<std::vector<DeviceInfo>> ListDevices() const override {
    started = true;
    return devices;
  }
  absl::StatusOr<std::unique_ptr<Device>> Open(int /*index*/) const override {
    ADD_FAILURE() << "selecting must open nothing";
    return nullptr;
  }

  Api own_api;
  absl::StatusOr<std::vector<DeviceInfo>> devices = std::vector<DeviceInfo>();
  mutable bool started = false;
};

class SelectTest : public testing::Test {
 protected:
  absl::StatusOr<DeviceInfo> Select(std::string_view selector) {
    return SelectDevice(std::array<const Backend*, 2>{&vulkan_, &opencl_}, selector);
  }
  std::string NameOf(std::string_view selector) { return Select(selector).value().adapter.name; }

  ListingBackend vulkan_{Api::kVulkan};
  ListingBackend opencl_{Api::kOpenCl};
};

TEST_F(SelectTest, AGpuComesBeforeACpuAndThenTheEarlierBackend) {
  vulkan_.Add("llvmpipe", kCpu);
  opencl_.Add("pthread", kCpu);
  EXPECT_EQ(NameOf(""), "llvmpipe");
  opencl_.Add("Iris", kIntegratedGpu);
  EXPECT_EQ(NameOf(""), "Iris");
  EXPECT_EQ(NameOf("opencl"), "Iris");
}

TEST_F(SelectTest, NoDriverStartsThatTheAnswerDoesNotNeed) {
  vulkan_.Add("llvmpipe", kCpu);
  EXPECT_EQ(NameOf("vulkan"), "llvmpipe");
  vulkan_.Add("H100", kDiscreteGpu);
  EXPECT_EQ(NameOf(""), "H100");
  EXPECT_EQ(NameOf(" Vulkan:0 "), "llvmpipe");
  EXPECT_FALSE(opencl_.started);
}

TEST_F(SelectTest, APatternOrAPastedNameMatchesInAnyCase) {
  vulkan_.Add("NVIDIA H100", kDiscreteGpu);
  opencl_.Add("Intel(R) Arc(TM)", kDiscreteGpu);
  opencl_.Add("NVIDIA H100 PCIe", kDiscreteGpu);
  EXPECT_EQ(NameOf("nvidia.*100"), "NVIDIA H100");
  EXPECT_EQ(NameOf("opencl:h100"), "NVIDIA H100 PCIe");
  EXPECT_EQ(NameOf("intel(r) arc"), "Intel(R) Arc(TM)");
  EXPECT_TRUE(absl::IsInvalidArgument(Select("(").status()));
}

TEST_F(SelectTest, NoMatchListsWhatWasFoundAndWhatToInstall) {
  vulkan_.Add("llvmpipe", kCpu);
  const absl::Status status = Select("radeon").status();
  EXPECT_TRUE(absl::IsNotFound(status));
  EXPECT_THAT(status.message(), HasSubstr("vulkan:0 llvmpipe (a CPU, not a GPU"));
  EXPECT_THAT(status.message(), HasSubstr("pocl-opencl-icd"));
  EXPECT_TRUE(absl::IsNotFound(Select("vulkan:1").status()));
}

TEST_F(SelectTest, SeveralDevicesAreOfOneKindUnlessTheyAreListed) {
  vulkan_.Add("H100", kDiscreteGpu);
  vulkan_.Add("llvmpipe", kCpu);
  vulkan_.Add("A100", kDiscreteGpu);
  opencl_.Add("H100", kDiscreteGpu);
  const auto indexes = [&](std::string_view selector) {
    const auto devices = SelectDevices(std::array<const Backend*, 2>{&vulkan_, &opencl_}, selector);
    std::string text;
    for (const DeviceInfo& device : devices.value()) text += std::to_string(device.index);
    return text;
  };
  EXPECT_EQ(indexes("all"), "02");
  EXPECT_EQ(indexes("opencl:ALL"), "0");
  EXPECT_EQ(indexes("vulkan:1, 0,"), "01");
  EXPECT_THAT(Select("vulkan:0,3"), FailsWith("not all of \"vulkan:0,3\" exist"));
  EXPECT_TRUE(AsksForSeveral("all") && AsksForSeveral("vulkan:0,2"));
  EXPECT_FALSE(AsksForSeveral("vulkan") || AsksForSeveral("vulkan:0,0") || AsksForSeveral("H100"));
}

TEST_F(SelectTest, ABrokenDriverDoesNotHideTheOtherApi) {
  vulkan_.devices = absl::UnavailableError("broken");
  opencl_.Add("pthread", kCpu);
  EXPECT_EQ(NameOf(""), "pthread");
  EXPECT_THAT(Select("vulkan"), FailsWith("broken"));
}

}  // namespace
}  // namespace hone
