#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "hone/space/space.h"
#include "hone/strategies/convergence.h"
#include "hone/strategies/tuning_strategy.h"
#include "hone/tests/support/testing.h"

namespace hone {
namespace {

using CostFunction = std::function<std::optional<double>(const Config&)>;

// p0, p1 and so on, each with the same values.
Space Grid(int axes, const char* values, std::vector<Expression> constraints = {}) {
  SearchSpace definition{.constraints = std::move(constraints)};
  for (int i = 0; i < axes; ++i) definition.parameters.push_back({"p" + std::to_string(i), values});
  return Space::Create(definition, {}).value();
}

// Its lowest cost is 1, at positions 2, 5, 2, 5 and so on.
std::optional<double> Bowl(const Config& config) {
  double cost = 1;
  for (size_t axis = 0; axis < config.size(); ++axis) {
    cost += 0.2 * std::abs(config[axis] - (axis % 2 == 0 ? 2.0 : 5.0));
  }
  return cost;
}

std::vector<Config> Drive(Strategy& strategy, size_t trials, size_t pending = 1,
                          const CostFunction& cost = Bowl) {
  std::vector<Config> proposed;
  for (size_t told = 0; told < trials; ++told) {
    const size_t room = std::min(told + pending, trials) - proposed.size();
    for (const Config& config : strategy.Ask(static_cast<int>(room))) proposed.push_back(config);
    if (told == proposed.size()) break;
    strategy.Tell(proposed[told], cost(proposed[told]));
  }
  return proposed;
}

std::unique_ptr<Strategy> Make(const TuningStrategy& choice, const StrategyContext& context) {
  return CreateStrategy(choice, context).value();
}

double Lowest(const std::vector<Config>& configs) {
  double lowest = std::numeric_limits<double>::infinity();
  for (const Config& config : configs) lowest = std::min(lowest, Bowl(config).value_or(lowest));
  return lowest;
}

void ExpectDistinctAndValid(const Space& space, const std::vector<Config>& configs, size_t count) {
  EXPECT_EQ(configs.size(), count);
  EXPECT_EQ(std::set(configs.begin(), configs.end()).size(), count);
  for (const Config& config : configs) ASSERT_EQ(space.Find(space.Bind(config)), config);
}

class EveryStrategyTest : public testing::TestWithParam<const char*> {
 protected:
  static std::unique_ptr<Strategy> For(const Space& space, uint64_t seed = 1) {
    return Make(StrategyNamed(GetParam()).value(), {space, seed});
  }
};

INSTANTIATE_TEST_SUITE_P(, EveryStrategyTest,
                         testing::Values("bayesian", "exhaustive", "random", "genetic",
                                         "annealing"),
                         [](const auto& test) { return test.param; });

TEST_P(EveryStrategyTest, CoversASmallSpaceExactlyOnceAndFinishes) {
  for (const size_t size : {0, 1, 2, 19}) {
    for (const size_t pending : {1, 4, 50}) {
      const Space space = Grid(2, "range(5)", {"p0 * 5 + p1 < " + std::to_string(size)});
      ExpectDistinctAndValid(space, Drive(*For(space), 100, pending), size);
    }
  }
}

TEST_P(EveryStrategyTest, HandlesSpacesWithNothingToVary) {
  EXPECT_EQ(Drive(*For(Grid(0, "1")), 5).size(), 1);
  EXPECT_EQ(Drive(*For(Grid(2, "7")), 5).size(), 1);
  EXPECT_EQ(Drive(*For(Grid(2, "[]")), 5).size(), 0);
}

TEST_P(EveryStrategyTest, HandlesStringsBooleansAndOddNumbers) {
  const SearchSpace definition = {{{"LAYOUT", "['row', 'column', 4]"},
                                   {"CACHE", "[True, False]"},
                                   {"BIAS", "[-1.5, 0, 1e300]"}},
                                  {"LAYOUT != 'row' or CACHE"}};
  ASSERT_OK_AND_ASSIGN(const Space space,
                       Space::Create(definition, {.hints = {"1 / BIAS", "LAYOUT"}}));
  ExpectDistinctAndValid(space, Drive(*For(space), 100), 15);
}

TEST_P(EveryStrategyTest, GoesOnWhenCostsSayNothing) {
  const Space space = Grid(2, "range(1, 7)");
  for (const std::optional<double> cost :
       std::vector<std::optional<double>>{std::nullopt, 0, -1, std::nan("")}) {
    ExpectDistinctAndValid(space, Drive(*For(space), 100, 3, [&](const Config&) { return cost; }),
                           36);
  }
}

TEST_P(EveryStrategyTest, NeverProposesWhatItWasTold) {
  const Space space = Grid(4, "range(10)");
  const std::unique_ptr<Strategy> strategy = For(space);
  std::set<Config> untold;
  for (size_t i = 0; i < 10'000; ++i) {
    if (i % 1000 == 999) {
      untold.insert(space[i]);
    } else {
      strategy->Tell(space[i], Bowl(space[i]));
    }
  }
  EXPECT_THAT(Drive(*strategy, 100), testing::UnorderedElementsAreArray(untold));
}

TEST_P(EveryStrategyTest, ASeedReproducesTheSearch) {
  const Space space = Grid(4, "range(1, 9)");
  const std::vector<Config> first = Drive(*For(space, 7), 30, 4);
  EXPECT_EQ(Drive(*For(space, 7), 30, 4), first);
  EXPECT_EQ(Drive(*For(space, 8), 30, 4) == first, GetParam() == std::string("exhaustive"));
}

TEST_P(EveryStrategyTest, SearchesASpaceTooLargeToList) {
  static const Space space = Grid(13, "range(1, 11)", {"p0 * p1 <= 40", "p2 % p3 == 0"});
  ASSERT_EQ(space.size(), std::nullopt);
  ExpectDistinctAndValid(space, Drive(*For(space), 30, 8), 30);
}

TEST(StrategyTest, GuidedSearchFindsAnOptimumThatRandomSearchMisses) {
  const StrategyContext context = {Grid(6, "range(1, 9)", {"p0 * p1 <= 40"}), 1};
  EXPECT_EQ(Lowest(Drive(*Make(Bayesian{}, context), 100)), 1);
  EXPECT_EQ(Lowest(Drive(*Make(Bayesian{}, context), 150, 15)), 1);
  EXPECT_EQ(Lowest(Drive(*Make(Genetic{}, context), 400)), 1);
  EXPECT_EQ(Lowest(Drive(*Make(SimulatedAnnealing{}, context), 400)), 1);
  EXPECT_GT(Lowest(Drive(*Make(Random{}, context), 400)), 1);
}

TEST(StrategyTest, AStrategysOwnBudgetEndsIt) {
  const StrategyContext context = {Grid(3, "range(9)")};
  EXPECT_EQ(Drive(*Make(Random{.samples = 7}, context), 100, 3).size(), 7);
  EXPECT_EQ(Drive(*Make(Genetic{.population = 5, .generations = 4}, context), 100).size(), 20);
}

TEST(StrategyTest, BadSettingsAreRefused) {
  const StrategyContext context = {Grid(1, "[1, 2]")};
  const auto create = [&](const TuningStrategy& choice) {
    return CreateStrategy(choice, context).status();
  };
  EXPECT_THAT(create(Random{0}), FailsWith("samples"));
  EXPECT_THAT(create(Bayesian{-1}), FailsWith("initial_samples"));
  EXPECT_THAT(create(Genetic{1}), FailsWith("population"));
  EXPECT_THAT(create(SimulatedAnnealing{1, 1.5}), FailsWith("cooling_rate"));
  EXPECT_THAT(create(StrategyFactory()), FailsWith("made no strategy"));
  EXPECT_THAT(StrategyNamed("bayesain"), FailsWith("did you mean bayesian?"));
}

TEST(BayesianTest, MoreProposalsThanItModelsMayBePending) {
  const Space space = Grid(4, "range(1, 9)");
  ExpectDistinctAndValid(space, Drive(*Make(Bayesian{}, {space}), 420, 400), 420);
}

TEST(BayesianTest, ResumesFromManyEarlierTrials) {
  const Space space = Grid(6, "range(1, 9)");
  const std::unique_ptr<Strategy> strategy = Make(Bayesian{}, {space});
  for (const Config& config : Drive(*Make(Random{}, {space}), 10'000)) {
    if (Bowl(config) > 1.5) strategy->Tell(config, Bowl(config));
  }
  EXPECT_EQ(Lowest(Drive(*strategy, 15)), 1);
}

Prior SampledPrior(const Space& space, const std::function<double(double)>& distort) {
  Prior prior;
  for (const Config& config : Drive(*Make(Random{}, {space, 5}), 300)) {
    prior.push_back({config, distort(Bowl(config).value_or(0))});
  }
  return prior;
}

TEST(BayesianTest, APriorLeadsBeyondItsOwnBestTrial) {
  const Space space = Grid(6, "range(1, 9)");
  const Prior prior = SampledPrior(space, [](double cost) { return 40 * cost; });
  const double priors_best = std::ranges::min(prior, {}, &Observation::cost).cost.value_or(0) / 40;
  const double informed = Lowest(Drive(*Make(Bayesian{}, {space, 1, {prior}}), 12));
  EXPECT_LT(informed, priors_best);
  EXPECT_LT(informed, Lowest(Drive(*Make(Bayesian{}, {space, 1}), 12)));
}

TEST(BayesianTest, MisleadingAndUselessPriorsAreOutgrown) {
  const Space space = Grid(6, "range(1, 9)");
  const Prior reversed = SampledPrior(space, [](double cost) { return 1 / cost; });
  const Prior failures = {{space[0], std::nullopt}};
  EXPECT_EQ(Lowest(Drive(*Make(Bayesian{}, {space, 1, {reversed, failures, {}}}), 120)), 1);
}

int TrialsUntilConverged(ConvergenceRule& rule,
                         const std::function<std::optional<double>(int)>& cost) {
  int trials = 0;
  while (!rule.converged() && trials < 100'000) rule.Add(cost(trials++));
  return trials;
}

TEST(ConvergenceRuleTest, OnlyRealGainsProlongTheSearch) {
  const auto trials = [](const std::function<std::optional<double>(int)>& cost) {
    ConvergenceRule rule(Grid(4, "range(10)"));
    return TrialsUntilConverged(rule, cost);
  };
  const int flat = trials([](int) { return 1; });
  EXPECT_EQ(trials([](int i) { return 1 - 1e-6 * i; }), flat);
  EXPECT_EQ(trials([](int i) { return i < 50 ? 1 : 0.9; }), flat + 50);
  EXPECT_EQ(trials([](int i) { return i < 50 ? -1 : -1.1; }), flat + 50);
  EXPECT_THAT(trials([](int) { return std::nullopt; }),
              testing::AllOf(testing::Gt(flat), testing::Lt(10 * flat)));
}

TEST(ConvergenceRuleTest, ARestartWaitsAgainButKeepsTheBest) {
  ConvergenceRule rule(Grid(4, "range(10)"));
  const int first = TrialsUntilConverged(rule, [](int) { return 1; });
  rule.Restart();
  EXPECT_EQ(TrialsUntilConverged(rule, [](int i) { return 5 - 0.02 * i; }), first - 1);
}

}  // namespace
}  // namespace hone
