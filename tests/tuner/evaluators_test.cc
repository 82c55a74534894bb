#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "hone/tests/support/testing.h"
#include "hone/tuner/evaluators/answer_queue.h"
#include "hone/tuner/evaluators/weighted_evaluator.h"

namespace hone {
namespace {

uint64_t IdOf(const std::optional<Answer>& answer) { return answer ? answer->id : 0; }

TEST(AnswerQueueTest, FollowersWaitUntilTheCallerHasSeenTheLeadersAnswer) {
  const Request leader = {.leads = true, .id = 1};
  const Request follower = {.id = 2};
  AnswerQueue answers;
  answers.Expect(leader);
  answers.Expect(follower);
  EXPECT_TRUE(answers.MayRun(leader));
  answers.Push({.id = 3});  // As a follower that fails to compile does.
  EXPECT_FALSE(answers.CanPop());
  answers.Push({.id = 1});
  EXPECT_FALSE(answers.ReleaseFollowers());
  EXPECT_EQ(IdOf(answers.Pop()), 1);
  EXPECT_FALSE(answers.MayRun(follower));
  EXPECT_TRUE(answers.ReleaseFollowers());
  EXPECT_TRUE(answers.MayRun(follower));
  EXPECT_EQ(IdOf(answers.Pop()), 3);
}

// A configuration takes n milliseconds and 2n joules, and is wrong where n is its BAD.
class ShapeEvaluator : public Evaluator {
 public:
  int capacity() const override { return 2; }
  absl::Status Submit(Request request) override {
    const Value& n = request.workload->shape.at("n");
    Answer answer = {request.id};
    for (const Bindings& config : request.configs) {
      answer.trials.push_back(
          {.config = config,
           .status = config.at("BAD") == n ? TrialStatus::kWrongOutput : TrialStatus::kOk,
           .time_ms = n.AsNumber().value_or(0),
           .measurements = {{"energy_j", 2 * n.AsNumber().value_or(0)}}});
    }
    answers_.Push(std::move(answer));
    return absl::OkStatus();
  }
  absl::StatusOr<std::optional<Answer>> Next(absl::Time) override { return answers_.Pop(); }
  void Cancel() override { answers_.Clear(); }

 private:
  AnswerQueue answers_;
};

TEST(WeightedEvaluatorTest, RequestsThatStartAlikeAreKeptApartAndEachTrialHasItsOwnStatus) {
  const auto admits = [](const Bindings& config) { return config.at("BAD") != Value(-1); };
  ShapeEvaluator inner;
  WeightedEvaluator weighted(
      inner, {{{.shape = {{"n", 4}}}, 1, admits}, {{.shape = {{"n", 8}}}, 3, admits}});
  const auto workload = std::make_shared<const Workload>();
  ASSERT_OK(weighted.Submit({.configs = {{{"BAD", 4}}}, .workload = workload, .id = 1}));
  ASSERT_OK(weighted.Submit({.kind = Request::Kind::kVerify,
                             .configs = {{{"BAD", 4}}, {{"BAD", -1}}, {{"BAD", 0}}, {{"BAD", 8}}},
                             .workload = workload,
                             .id = 2}));
  std::map<uint64_t, std::vector<Trial>> trials;
  while (auto answer = weighted.Next(absl::InfinitePast()).value()) {
    trials[answer->id] = answer->trials;
  }
  ASSERT_EQ(trials[1].size(), 1);
  ASSERT_EQ(trials[2].size(), 4);
  EXPECT_EQ(trials[2][0].reason, "at n=4: ");
  EXPECT_EQ(trials[2][1].status, TrialStatus::kLaunchFailed);
  EXPECT_EQ(trials[2][2].time_ms, 7);
  EXPECT_EQ(trials[2][2].measurements.at("energy_j"), 14);
  EXPECT_EQ(trials[2][3].reason, "at n=8: ");
}

}  // namespace
}  // namespace hone
