#include "hone/tuner/cluster/cluster.h"

#include <deque>

#include "hone/tests/support/fake_device.h"
#include "hone/tests/support/testing.h"
#include "hone/tests/tuner/results.h"
#include "hone/tuner/cluster/cluster_evaluator.h"
#include "hone/tuner/cluster/device_server_thread.h"

namespace hone {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Pair;
using testing::SizeIs;
using testing::UnorderedElementsAre;

constexpr uint64_t kRound = 7;
constexpr absl::Duration kNever = absl::InfiniteDuration();

// A server that says only what the test tells it to.
struct FakeServer : Link {
  std::string name() const override { return "the fake server"; }
  void Send(std::string bytes) override {
    message::ToServer order;
    ASSERT_TRUE(message::Decode(bytes, order));
    if (auto* job = std::get_if<message::Job>(&order)) {
      workloads_received += job->request.workload != nullptr ? 1 : 0;
      jobs.push_back(std::move(*job));
    }
    if (const auto* ended = std::get_if<message::ForgetWorkload>(&order))
      forgotten.push_back(ended->id);
    cancellations += std::holds_alternative<message::CancelJobs>(order) ? 1 : 0;
  }
  std::optional<std::string> Receive() override {
    // One heartbeat in each pass over the servers.
    if (reports.empty()) beat_is_due = !beat_is_due;
    if (reports.empty() && beats && beat_is_due) Say({});
    if (reports.empty()) return std::nullopt;
    std::string bytes = std::move(reports.front());
    reports.pop_front();
    return bytes;
  }

  void Say(message::Report report, uint64_t round = kRound) {
    report.round = round;
    report.capacity = 1;
    reports.push_back(message::Encode(std::move(report)));
  }
  void Answer() { Say({.job = jobs.back().id, .trials = {{jobs.back().request.configs.front()}}}); }
  void Fail(absl::Status why) { Say({.job = jobs.back().id, .status = std::move(why)}); }

  bool beats = true;
  bool beat_is_due = false;
  std::vector<message::Job> jobs;
  std::deque<std::string> reports;
  std::vector<uint64_t> forgotten;
  int workloads_received = 0;
  int cancellations = 0;
};

class ClusterEvaluatorTest : public testing::Test {
 protected:
  void Start(ClusterTimeouts timeouts = {kNever, kNever, kNever}) {
    evaluator_.emplace(std::vector<Link*>{&first_, &second_}, kRound, timeouts);
    ASSERT_THAT(Take(), IsEmpty());
    ASSERT_EQ(evaluator_->capacity(), 2);
  }
  void Submit(int number, Request request = {}) {
    request.configs = {{{"N", number}}};
    request.workload = workload_;
    request.id = number;
    ASSERT_OK(evaluator_->Submit(std::move(request)));
  }
  absl::StatusOr<std::optional<Answer>> Poll() { return evaluator_->Next(absl::InfinitePast()); }
  std::vector<std::string> Take() {
    std::vector<std::string> configs;
    while (const std::optional<Answer> answer = Poll().value()) {
      configs.push_back(answer->trials.front().config.at("N").ToString());
      EXPECT_EQ(std::to_string(answer->id), configs.back());
    }
    return configs;
  }

  FakeServer first_;
  FakeServer second_;
  std::optional<ClusterEvaluator> evaluator_;
  std::shared_ptr<const Workload> workload_ = std::make_shared<Workload>();
};

TEST_F(ClusterEvaluatorTest, NothingRunsBeforeTheLeaderIsBackAndAWorkloadTravelsOnce) {
  Start();
  Submit(1, {.leads = true});
  Submit(2);
  Submit(3);
  first_.Answer();
  EXPECT_TRUE(Poll().value().has_value());
  EXPECT_THAT(first_.jobs, SizeIs(1));
  EXPECT_THAT(second_.jobs, IsEmpty());
  EXPECT_THAT(Take(), IsEmpty());
  first_.Answer();
  second_.Answer();
  EXPECT_THAT(Take(), UnorderedElementsAre("2", "3"));
  EXPECT_EQ(first_.workloads_received, 1);
  EXPECT_EQ(second_.workloads_received, 1);
}

TEST_F(ClusterEvaluatorTest, AServerIsToldOfAWorkloadThatHasEnded) {
  Start();
  for (const int number : {1, 2, 3}) {
    if (number == 3) workload_ = std::make_shared<Workload>();
    EXPECT_THAT(first_.forgotten, IsEmpty());
    Submit(number);
    first_.Answer();
    ASSERT_THAT(Take(), SizeIs(1));
  }
  EXPECT_THAT(first_.forgotten, ElementsAre(first_.jobs.front().workload_id));
  EXPECT_THAT(second_.forgotten, IsEmpty());
}

TEST_F(ClusterEvaluatorTest, ASlowServersWorkGoesToAnIdleOneAndCountsOnce) {
  Start({.slow = -kNever, .silent = kNever});
  Submit(1);
  absl::SleepFor(absl::Milliseconds(1));
  EXPECT_THAT(Take(), IsEmpty());
  ASSERT_THAT(second_.jobs, SizeIs(1));
  second_.Answer();
  EXPECT_THAT(Take(), ElementsAre("1"));
  EXPECT_EQ(first_.cancellations, 1);
  first_.Answer();
  EXPECT_THAT(Take(), IsEmpty());
}

TEST_F(ClusterEvaluatorTest, ASilentServerLosesItsWorkAndMayComeBack) {
  Start({.slow = kNever, .silent = absl::Milliseconds(100)});
  Submit(1);
  first_.beats = false;
  absl::SleepFor(absl::Milliseconds(110));
  EXPECT_THAT(Take(), IsEmpty());
  EXPECT_EQ(evaluator_->capacity(), 1);
  ASSERT_THAT(second_.jobs, SizeIs(1));
  first_.beats = true;
  first_.Answer();
  second_.Answer();
  EXPECT_THAT(Take(), ElementsAre("1"));
  EXPECT_EQ(evaluator_->capacity(), 2);
  EXPECT_THAT(evaluator_->Notes(), Contains(HasSubstr("fell silent")));
}

TEST_F(ClusterEvaluatorTest, EveryComparisonRunsOnOneServer) {
  Start();
  Submit(1, {.kind = Request::Kind::kCompare});
  first_.Answer();
  ASSERT_THAT(Take(), SizeIs(1));
  // The other becomes the one that has answered most.
  Submit(2);
  for (const int number : {3, 4, 5}) {
    Submit(number);
    second_.Answer();
    ASSERT_THAT(Take(), SizeIs(1));
  }
  first_.Answer();
  ASSERT_THAT(Take(), SizeIs(1));
  Submit(6, {.kind = Request::Kind::kCompare});
  EXPECT_EQ(first_.jobs.back().request.kind, Request::Kind::kCompare);
}

TEST_F(ClusterEvaluatorTest, ABrokenDeviceIsLeftOutUnlessItIsTheLast) {
  Start();
  Submit(1);
  first_.Fail(absl::UnavailableError("it is busy"));
  EXPECT_THAT(Take(), IsEmpty());
  EXPECT_THAT(evaluator_->Notes(), ElementsAre(HasSubstr("without the fake server: it is busy")));
  ASSERT_THAT(second_.jobs, SizeIs(1));
  second_.Fail(absl::UnavailableError("so is this"));
  EXPECT_THAT(Poll(), FailsWith("so is this"));
}

TEST_F(ClusterEvaluatorTest, AnswersFromBeforeACancelOrFromAnotherRoundAreDropped) {
  Start();
  Submit(1);
  evaluator_->Cancel();
  first_.Fail(absl::FailedPreconditionError("too late"));
  Submit(2);
  first_.Say({.job = first_.jobs.back().id, .trials = {{{{"N", 9}}}}}, kRound - 1);
  first_.Answer();
  EXPECT_THAT(Take(), ElementsAre("2"));
}

TEST_F(ClusterEvaluatorTest, WithNobodyLeftTheRunEnds) {
  Start({.all_silent = absl::Milliseconds(100)});
  Submit(1);
  first_.beats = second_.beats = false;
  EXPECT_THAT(evaluator_->Next(absl::InfiniteFuture()), FailsWith("no device is left"));
}

class ClusterTest : public testing::Test {
 protected:
  absl::StatusOr<Tuning> Run(const Problem& problem, const std::string& selector) {
    return cluster_.Autotune(problem, selector, config_);
  }

  AutoTuningConfig config_ = {.strategy = Exhaustive(), .cache_dir = NewFolder(), .compilers = 1};
  DeviceServerThread first_{"first", {0, 2}};
  DeviceServerThread second_{"second", {1, 2}};
  Cluster cluster_{{&first_.link(), &second_.link()}, {kNever, kNever, kNever}};
};

TEST_F(ClusterTest, FaultyCandidatesAreTrialsAndASecondRoundResumes) {
  const Problem problem = FakeProblem({"segfault", "a", "nan", "b", "compile_error"}, {200, 100});
  ASSERT_OK_AND_ASSIGN(const Tuning tuning, Run(problem, "fake GPU"));
  EXPECT_TRUE(tuning.other_devices.empty());
  EXPECT_THAT(
      StatusesBy("MODE", tuning),
      UnorderedElementsAre(Pair("a", "ok"), Pair("b", "ok"), Pair("segfault", "crashed"),
                           Pair("nan", "wrong_output"), Pair("compile_error", "compile_failed")));
  EXPECT_THAT(Winner(tuning), HasSubstr("TIME=100"));
  EXPECT_THAT(tuning.result.notes, Contains(HasSubstr("shared 2 ways")));
  EXPECT_THAT(tuning.result.notes, Contains(HasSubstr("more ranks than each sees devices")));
  ASSERT_OK_AND_ASSIGN(const auto again, Run(problem, "fake GPU"));
  EXPECT_EQ(again.result.measured, 0);
}

TEST_F(ClusterTest, WeightedShapesAreMeasuredOnServers) {
  config_.shapes = {{{{"n", 64}}, 1}, {{{"n", 128}}, 3}};
  ASSERT_OK_AND_ASSIGN(const Tuning tuning, Run(FakeProblem({"a"}, {300, 100, 200}), "fake GPU"));
  EXPECT_THAT(Winner(tuning), HasSubstr("TIME=100"));
}

TEST_F(ClusterTest, BadInputIsRefusedAndTheServersServeOn) {
  Problem problem = FakeProblem({"a", "b"}, {100});
  EXPECT_TRUE(absl::IsNotFound(Run(problem, "no such card").status()));
  problem.reference = problem.launches;
  problem.reference[0].defines.emplace("MODE", "'segfault'");
  EXPECT_THAT(Run(problem, ""), FailsWith("the reference failed"));
  EXPECT_OK(Run(FakeProblem({"a"}, {100}), ""));
}

TEST_F(ClusterTest, AServerThatNeverAnswersHoldsNothingUp) {
  FakeServer mute;
  mute.beats = false;
  Cluster cluster({&mute, &first_.link()}, {.silent = absl::Milliseconds(1500)});
  ASSERT_OK_AND_ASSIGN(const Tuning tuning,
                       cluster.Autotune(FakeProblem({"a"}, {200, 100}), "", config_));
  EXPECT_THAT(Winner(tuning), HasSubstr("TIME=100"));
  EXPECT_THAT(mute.jobs, IsEmpty());
}

TEST(AutotuneOnDevicesTest, EachModelHasItsOwnTrialsAndTheSecondLearnsFromTheFirst) {
  std::vector<size_t> priors;
  const StrategyFactory spy = [&](const StrategyContext& context) {
    priors.push_back(context.priors.size());
    return CreateStrategy(Exhaustive(), context).value();
  };
  ASSERT_OK_AND_ASSIGN(const Tuning tuning,
                       AutotuneOnDevices(FakeProblem({"a"}, {300, 100, 200}), "opencl:0,1",
                                         {.strategy = spy, .cache_dir = NewFolder()}));
  ASSERT_EQ(tuning.other_devices.size(), 1);
  EXPECT_EQ(tuning.device.adapter.name, "fake GPU");
  EXPECT_EQ(tuning.other_devices[0].device.adapter.name, "fake CPU");
  EXPECT_NE(tuning.journal, tuning.other_devices[0].journal);
  for (const Tuning& own : {tuning, tuning.other_devices[0]}) {
    EXPECT_TRUE(own.stored && own.result.measured == 3);
  }
  EXPECT_THAT(priors, ElementsAre(0, 1));
}

}  // namespace
}  // namespace hone
