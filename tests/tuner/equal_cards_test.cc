// Workers on a machine with eight equal cards.

#include <memory>
#include <string>
#include <vector>

#include "hone/runtime/dispatcher.h"
#include "hone/tests/support/fake_device.h"
#include "hone/tests/support/testing.h"
#include "hone/tuner/autotuner.h"
#include "hone/tuner/workers/worker_main.h"

namespace hone {
namespace {

constexpr int kOnlyFreeCard = 5;

// The last two have a driver that gives no id.
std::unique_ptr<FakeDevice> Card(int index) {
  auto card = std::make_unique<FakeDevice>();
  card->mutable_info().index = index;
  card->mutable_info().hardware_id = index < 6 ? "card " + std::to_string(index) : "";
  return card;
}

class EightCards : public Backend {
 public:
  Api api() const override { return Api::kOpenCl; }
  absl::StatusOr<std::vector<DeviceInfo>> ListDevices() const override {
    std::vector<DeviceInfo> cards(8);
    for (int index = 0; index < 8; ++index) cards[index] = Card(index)->info();
    return cards;
  }
  absl::StatusOr<std::unique_ptr<Device>> Open(int index) const override {
    if (index != kOnlyFreeCard) return absl::UnavailableError(std::to_string(index) + " is busy");
    return Card(index);
  }
};

TEST(EqualCardsTest, ADispatchersWorkersTuneOnTheCardThatItAdopted) {
  const auto card = Card(kOnlyFreeCard);
  card->mutable_info().index = 0;  // As for an adopted Vulkan device, which does not know its own.
  ASSERT_OK_AND_ASSIGN(
      const auto dispatcher,
      Dispatcher::Create(FakeProblem({"ok"}, {200, 100}), *card,
                         {.tuning = {.cache_dir = NewFolder()}, .use_workers = true}));
  ASSERT_OK_AND_ASSIGN(const Bindings config, dispatcher->Prepare({64}));
  EXPECT_EQ(config.at("TIME"), Value(100));
}

TEST(EqualCardsTest, WithoutAnIdTheIndexDecidesAndACardThatIsGoneIsAnError) {
  const auto tune = [](const DeviceInfo& card) {
    return AutotuneInWorkersLike(FakeProblem({"ok"}, {100}), card, {.cache_dir = NewFolder()});
  };
  DeviceInfo card = Card(7)->info();
  EXPECT_THAT(tune(card), FailsWith("7 is busy"));
  card.hardware_id = "card 9";
  EXPECT_THAT(tune(card), FailsWith("a worker does not see"));
}

}  // namespace
}  // namespace hone

int main(int argc, char** argv) {
  const hone::EightCards backend;
  hone::ServeIfWorker(argc, argv, {&backend});
  testing::InitGoogleTest(&argc, argv);
  return RUN_ALL_TESTS();
}
