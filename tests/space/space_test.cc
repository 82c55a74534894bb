#include "hone/space/space.h"

#include <algorithm>
#include <set>
#include <string>
#include <vector>

#include "hone/space/navigator.h"
#include "hone/space/rng.h"
#include "hone/tests/support/testing.h"

namespace hone {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

SearchSpace Saxpy() {
  return {{{"GROUP", "[32, 64, 128, 256]"}, {"ITEMS", "[2**i for i in range(4)]"}},
          {"GROUP * ITEMS <= 1024"}};
}

// p0, p1 and so on, each from 1 to 10.
SearchSpace Digits(int count, std::vector<Expression> constraints) {
  SearchSpace definition{.constraints = std::move(constraints)};
  for (int i = 0; i < count; ++i) {
    definition.parameters.push_back({"p" + std::to_string(i), "range(1, 11)"});
  }
  return definition;
}

SearchSpace RandomDefinition(Rng& rng) {
  const std::vector<std::string> operators = {" + ", " * ", " % ", " // ", " - ", " / "};
  const std::vector<std::string> relations = {" < ", " != ", " >= ", " or "};
  SearchSpace definition = Digits(static_cast<int>(1 + rng.Below(4)), {});
  for (Parameter& parameter : definition.parameters) {
    parameter.values = Expression("range(" + std::to_string(1 + rng.Below(5)) + ", 0, -1)");
  }
  const auto name = [&] { return "p" + std::to_string(rng.Below(definition.parameters.size())); };
  for (size_t i = rng.Below(4); i > 0; --i) {
    std::string text = name();
    text += operators[rng.Below(operators.size())];
    text += name();
    text += relations[rng.Below(relations.size())];
    definition.Require(text + name());
  }
  return definition;
}

std::vector<Bindings> BruteForce(const SearchSpace& definition, const std::vector<Axis>& axes) {
  std::vector<Bindings> all(1);
  for (const Axis& axis : axes) {
    std::vector<Bindings> longer;
    for (const Bindings& config : all) {
      for (const Value& value : axis.values) longer.emplace_back(config)[axis.name] = value;
    }
    all = longer;
  }
  for (const Expression& constraint : definition.constraints) {
    std::erase_if(all,
                  [&](const Bindings& config) { return !*constraint.EvaluateCondition(config); });
  }
  return all;
}

TEST(SpaceTest, ListsWhatBruteForceFindsInTheSameOrder) {
  Rng rng(1);
  for (int round = 0; round < 200; ++round) {
    const SearchSpace definition = RandomDefinition(rng);
    ASSERT_OK_AND_ASSIGN(const Space space, Space::Create(definition, {}));
    const std::vector<Bindings> expected = BruteForce(definition, space.axes());
    ASSERT_EQ(space.size(), expected.size());
    EXPECT_EQ(space.WhyEmpty().has_value(), expected.empty());
    for (size_t i = 0; i < expected.size(); ++i) {
      ASSERT_EQ(space.Bind(space[i]), expected[i]);
      ASSERT_EQ(space.Find(expected[i]), space[i]);
    }
  }
}

// So many combinations have the solver set the axes in an order of its own.
TEST(SpaceTest, ReorderedAxesAndPinsAgreeWithBruteForce) {
  Rng rng(2);
  for (int round = 0; round < 100; ++round) {
    const SearchSpace small = RandomDefinition(rng);
    const PlanFilter filter = round % 2 == 0 ? PlanFilter() : PlanFilter().Pin("p0", 1);
    std::vector<Bindings> expected = BruteForce(small, Space::Create(small, {}).value().axes());
    std::erase_if(expected, [&](const Bindings& config) { return !filter.Admits(config); });
    SearchSpace padded = small;
    for (const std::string name : {"q", "r", "s", "t", "u"}) {
      const auto place = padded.parameters.begin() + rng.Below(padded.parameters.size() + 1);
      padded.parameters.insert(place, {name, "range(30)"});
      const std::string& twin = small.parameters[rng.Below(small.parameters.size())].name;
      padded.Require(name + " == " + twin);
      for (Bindings& config : expected) config.insert_or_assign(name, config.at(twin));
    }
    ASSERT_OK_AND_ASSIGN(const Space space, Space::Create(padded, {.filter = filter}));
    ASSERT_EQ(space.size(), expected.size());
    for (const Bindings& config : expected) ASSERT_TRUE(space.Find(config)) << ToString(config);
  }
}

TEST(SpaceTest, ListsTheFewValidPointsOfAHugeProductInOrder) {
  std::vector<Expression> chain;
  for (int i = 12; i > 1; --i) {
    chain.emplace_back("p" + std::to_string(i) + " == p" + std::to_string(i - 1));
  }
  ASSERT_OK_AND_ASSIGN(const Space space, Space::Create(Digits(13, chain), {}));
  ASSERT_EQ(space.size(), 100);
  for (size_t i = 1; i < 100; ++i) EXPECT_LT(space[i - 1], space[i]);
}

TEST(SpaceTest, ASpaceTooLargeToListIsSampled) {
  const SearchSpace definition = Digits(13, {"p0 * p1 <= 12", "p2 == p3 == p4 == p5 == p6"});
  ASSERT_OK_AND_ASSIGN(const Space space, Space::Create(definition, {}));
  EXPECT_EQ(space.size(), std::nullopt);
  EXPECT_EQ(space.cartesian_size(), 1e13);
  Navigator navigator(space);
  Rng rng(1);
  std::set<Config> drawn;
  for (int i = 0; i < 50; ++i) {
    for (const std::optional<Config>& config : {navigator.Sample(rng), navigator.Next()}) {
      const Bindings bindings = space.Bind(config.value_or(Config()));
      EXPECT_OK(CheckConfig(definition, {}, bindings));
      EXPECT_EQ(space.Find(bindings), config);
      drawn.insert(config.value_or(Config()));
    }
  }
  EXPECT_EQ(drawn.size(), 100);
  EXPECT_EQ(space.Find(space.Bind(Config(13, 9))), std::nullopt);
}

TEST(SpaceTest, AHugeSpaceWithNothingValidIsRefused) {
  const Expression never = "len(range(5000)) < p0+p1+p2+p3+p4+p5+p6+p7+p8+p9+p10+p11+p12";
  EXPECT_THAT(Space::Create(Digits(13, {never}), {}),
              FailsWith("no valid configuration was found"));
}

TEST(SpaceTest, ExpressionsThatAreEachWithinTheLimitShareOne) {
  const Space::Options options = {.constants = {{"s", std::string(1'000'000, 'b')}}};
  const Expression costly = "'b' in s";
  EXPECT_OK(Space::Create(Digits(1, std::vector(9, costly)), options));
  EXPECT_THAT(Space::Create(Digits(1, std::vector(11, costly)), options),
              FailsWith("its share of the limit of 10000000 steps"));
  SearchSpace definition = Digits(40, {});
  for (Parameter& parameter : definition.parameters) parameter.values = costly;
  EXPECT_THAT(Space::Create(definition, options), FailsWith("the limit of 30000000 steps"));
}

TEST(SpaceTest, AConstraintMayFailOnlyWhereAnotherRulesOut) {
  SearchSpace definition{{{"A", "[0, 2]"}, {"B", "[1, 2]"}}, {"8 % A == 0"}};
  EXPECT_THAT(Space::Create(definition, {}), FailsWith("division by zero, with A=0"));
  definition.Require("A * B > 0");
  ASSERT_OK_AND_ASSIGN(const Space space, Space::Create(definition, {}));
  EXPECT_EQ(space.size(), 2);
  EXPECT_THAT(CheckConfig(definition, {}, {{"A", 0}, {"B", 1}}), FailsWith("is not met"));
}

TEST(SpaceTest, MaxOfAParameterIsOverAllItsValuesEvenWhenPinned) {
  SearchSpace definition = Saxpy().Require("GROUP * ITEMS == max(GROUP)");
  ASSERT_OK_AND_ASSIGN(const Space space,
                       Space::Create(definition, {.filter = PlanFilter().Pin("GROUP", 64)}));
  ASSERT_EQ(space.size(), 1);
  EXPECT_EQ(ToString(space.Bind(space[0])), "GROUP=64 ITEMS=4");
  EXPECT_OK(CheckConfig(definition, {}, space.Bind(space[0])));
}

TEST(SpaceTest, BadDefinitionsAndPinsAreExplained) {
  EXPECT_THAT(Space::Create(Saxpy().Add("2D", {1}), {}), FailsWith("cannot name a parameter"));
  EXPECT_THAT(Space::Create(Saxpy().Add("if", {1}), {}), FailsWith("cannot name a parameter"));
  EXPECT_THAT(Space::Create(Saxpy().Add("ITEMS", {1}), {}),
              FailsWith("two parameters named ITEMS"));
  EXPECT_THAT(Space::Create(Saxpy(), {.constants = {{"ITEMS", 1}}}), FailsWith("names a constant"));
  EXPECT_THAT(Space::Create({{{"A", "[[1, 2], [3]]"}}}, {}), FailsWith("must be a number"));
  EXPECT_THAT(Space::Create({{{"A", "range(10**6)"}}}, {}), FailsWith("limit of 100000"));
  EXPECT_THAT(Space::Create(Saxpy().Require("GRUOP > 1"), {}), FailsWith("did you mean GROUP?"));
  EXPECT_THAT(Space::Create(Saxpy(), {.filter = PlanFilter().Pin("ITEM", 1)}),
              FailsWith("did you mean ITEMS?"));
  EXPECT_THAT(Space::Create(Saxpy(), {.filter = PlanFilter().Pin("ITEMS", 3)}),
              FailsWith("3 is not among the values of ITEMS (1, 2, 4, 8)"));
}

TEST(SpaceTest, AnEmptySpaceSaysWhy) {
  const auto why = [](const SearchSpace& definition, const Space::Options& options) {
    return Space::Create(definition, options).value().WhyEmpty().value_or("");
  };
  EXPECT_THAT(why(Saxpy().Require("GROUP > n"), {.constants = {{"n", 999}}}),
              testing::AllOf(HasSubstr("\"GROUP > n\": rules out every"), HasSubstr("n=999")));
  EXPECT_THAT(why(Saxpy(), {.filter = PlanFilter().Pin("GROUP", 256).Pin("ITEMS", 8)}),
              HasSubstr("pinning GROUP=256 ITEMS=8"));
  EXPECT_THAT(why(Saxpy().Add("NONE", {}), {}),
              HasSubstr("parameter NONE \"[]\": gives no values"));
}

TEST(SpaceTest, NoParametersMakeOneConfiguration) {
  ASSERT_OK_AND_ASSIGN(const Space space, Space::Create({}, {}));
  EXPECT_EQ(space.size(), 1);
  EXPECT_EQ(space.Find({}), Config());
}

TEST(SpaceTest, RepeatedValuesCountOnce) {
  ASSERT_OK_AND_ASSIGN(const Space space,
                       Space::Create({{{"A", "[2, 1, 2.0, '2']"}, {"B", "7"}}}, {}));
  EXPECT_THAT(space.axes()[0].values, ElementsAre(2, 1, "2"));
  EXPECT_EQ(space.size(), 3);
}

TEST(SpaceTest, TheSignatureFollowsTheValidSet) {
  const auto signature = [](const char* constraint) {
    return Space::Create(Saxpy().Require(constraint), {}).value().Signature();
  };
  EXPECT_EQ(signature("ITEMS > 1"), signature("ITEMS != 1"));
  EXPECT_NE(signature("ITEMS != 1"), signature("ITEMS != 2"));
}

TEST(SpaceTest, CheckingAConfigurationGivesTheReason) {
  EXPECT_THAT(CheckConfig(Saxpy(), {}, {{"GROUP", 64}}), FailsWith("ITEMS has no value"));
  EXPECT_THAT(CheckConfig(Saxpy(), {}, {{"GROUP", 65}, {"ITEMS", 1}}), FailsWith("not among"));
  EXPECT_EQ(CheckConfig(Saxpy(), {}, {{"GROUP", 256}, {"ITEMS", 8}}).code(),
            absl::StatusCode::kFailedPrecondition);
}

TEST(SpaceTest, ExplicitRowsAreTheWholeSpace) {
  const std::vector<Axis> axes = {{"A", {1, 2}}, {"B", {"x", "y"}}};
  ASSERT_OK_AND_ASSIGN(const Space space, Space::FromRows(axes, {{1, 0}, {0, 1}, {1, 0}}));
  EXPECT_EQ(space.size(), 2);
  EXPECT_EQ(space.Find({{"A", 2}, {"B", "x"}}), space[1]);
  EXPECT_EQ(space.Find({{"A", 1}, {"B", "x"}}), std::nullopt);
  EXPECT_THAT(Space::FromRows(axes, {{2, 0}}), FailsWith("one position on each axis"));
}

TEST(NavigatorTest, QuantitiesAreTheHintsAndTheConstraintsTerms) {
  ASSERT_OK_AND_ASSIGN(const Space space, Space::Create(Saxpy().Require("n % (GROUP + ITEMS) >= 0"),
                                                        {.constants = {{"n", 640}},
                                                         .hints = {"n / GROUP", "typo", "n"}}));
  EXPECT_THAT(Navigator(space).Quantities({1, 2}), ElementsAre(10, 256, 68));
}

}  // namespace
}  // namespace hone
