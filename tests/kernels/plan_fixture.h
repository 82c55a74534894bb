#ifndef HONE_TESTS_KERNELS_PLAN_FIXTURE_H_
#define HONE_TESTS_KERNELS_PLAN_FIXTURE_H_

#include <memory>
#include <random>
#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "gtest/gtest.h"
#include "hone/backends/device.h"
#include "hone/keys/api.h"
#include "hone/problem/plan.h"
#include "hone/problem/problem.h"
#include "hone/space/plan_filter.h"
#include "hone/space/space.h"
#include "hone/space/value.h"
#include "hone/tests/kernels/guarded_array.h"
#include "hone/tests/support/drivers.h"
#include "hone/tuner/executable.h"

namespace hone {

// By default on a GPU with 48 KiB of shared memory.
inline Space SpaceOf(const Problem& problem, Bindings pins = {}, const DeviceFacts& device = {}) {
  return Space::Create(problem.space, {.constants = Constants(problem.shape, device),
                                       .filter = PlanFilter(std::move(pins))})
      .value();
}

// For tests that run a problem's plans on each API's driver.
class PlanFixture : public testing::TestWithParam<Api> {
 protected:
  void SetUp() override {
    HONE_REQUIRE_DRIVER(GetParam());
    device_ = OpenTestDevice(GetParam());
    ASSERT_NE(device_, nullptr);
  }

  Bindings ConstantsOf(const Problem& problem) const {
    return Constants(problem.shape, FactsOf(device_->info()));
  }

  absl::StatusOr<Plan> PlanOf(const Problem& problem, const Bindings& config) const {
    return Lower(problem, GetParam(), ConstantsOf(problem), config);
  }

  absl::StatusOr<Bindings> RandomConfig(const Problem& problem, Bindings pins) {
    const Space space = SpaceOf(problem, std::move(pins), FactsOf(device_->info()));
    if (const auto why = space.WhyEmpty()) return absl::NotFoundError(*why);
    return space.Bind(space[random_() % space.size().value_or(1)]);
  }

  std::unique_ptr<Device> device_;
  std::mt19937 random_ = SeededRandom(static_cast<int>(GetParam()));
};

}  // namespace hone

#endif  // HONE_TESTS_KERNELS_PLAN_FIXTURE_H_
