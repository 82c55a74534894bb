// A strategy whose caller owns the loop, with its priors and its journal.

#include <algorithm>
#include <memory>
#include <set>

#include "absl/strings/str_cat.h"
#include "hone/cache/journal.h"
#include "hone/python/core/bindings.h"
#include "hone/python/core/conversions.h"
#include "hone/space/space.h"
#include "hone/strategies/convergence.h"
#include "hone/strategies/tuning_strategy.h"
#include "hone/tuner/search/priors.h"

namespace hone::python {
namespace {

SearchSpace SpaceOf(const nb::dict& parameters, const std::vector<std::string>& constraints) {
  SearchSpace space;
  for (const auto [key, values] : parameters) {
    const auto name = nb::cast<std::string>(key);
    const std::string origin = "parameter " + name;
    space.parameters.push_back({name, nb::isinstance<nb::str>(values)
                                          ? Expression(nb::cast<std::string>(values), origin)
                                          : Expression::Literal(ValueOf(values), origin)});
  }
  for (const std::string& constraint : constraints) space.Require(constraint);
  return space;
}

// Not thread-safe: hone.Search holds a lock around it.
class AskTellSearch {
 public:
  AskTellSearch(const nb::dict& parameters, const std::vector<std::string>& constraints,
                nb::handle shape, nb::handle settings)
      : definition_(SpaceOf(parameters, constraints)),
        shape_(BindingsOf(shape)),
        space_(WithoutGil([&] { return Take(Space::Create(definition_, {shape_})); })),
        convergence_(space_) {
    if (const auto why = space_.WhyEmpty()) Check(absl::InvalidArgumentError(*why));
    const AutoTuningConfig config = ConfigOf(settings);
    StrategyContext context = {space_, config.seed};
    for (const std::vector<Trial>& trials : config.priors) {
      if (context.priors.emplace_back(PriorOfTrials(trials, space_)).empty()) {
        Check(absl::InvalidArgumentError(absl::StrCat("priors[", context.priors.size() - 1,
                                                      "] has no configuration of this space")));
      }
    }
    strategy_ = Take(CreateStrategy(config.strategy, context));
  }

  // Returns the journal's trials that lie in the space.
  nb::object Resume(const std::string& path, const std::string& name) {
    journal_ = Take(Journal::Open(path, {.problem = name, .program = name, .shape = shape_}));
    std::vector<Trial> trials = journal_->TakeEarlierTrials();
    KeepLatest(trials);
    std::erase_if(trials, [&](const Trial& trial) { return !space_.Find(trial.config); });
    for (const Trial& trial : trials) {
      Learn(*space_.Find(trial.config), trial);
      started_ = std::min(started_, absl::Now() - absl::Seconds(trial.elapsed_s));
    }
    return ToPython(trials);
  }

  nb::list Ask(int count) {
    nb::list configs;
    for (const Config& point : WithoutGil([&] { return strategy_->Ask(count); })) {
      configs.append(ToPython(space_.Bind(point)));
    }
    return configs;
  }

  nb::object Tell(nb::handle values, std::optional<double> cost) {
    const Bindings config = BindingsOf(values);
    const std::optional<Config> point = space_.Find(config);
    if (!point) {
      Check(absl::InvalidArgumentError(absl::StrCat(
          ToString(config),
          " is not in the space: ", CheckConfig(definition_, shape_, config).message())));
    }
    if (told_.contains(*point)) {
      Check(absl::InvalidArgumentError(absl::StrCat(ToString(config), " was told already")));
    }
    Trial trial = TrialOf(space_.Bind(*point), cost);
    trial.elapsed_s = absl::ToDoubleSeconds(absl::Now() - started_);
    if (journal_) Check(journal_->Append(trial));
    Learn(*point, trial);
    return ToPython(trial);
  }

  std::optional<size_t> size() const { return space_.size(); }
  bool converged() const { return convergence_.converged(); }

 private:
  void Learn(const Config& point, const Trial& trial) {
    const std::optional<double> cost = trial.ok() ? std::optional(trial.time_ms) : std::nullopt;
    told_.insert(point);
    strategy_->Tell(point, cost);
    convergence_.Add(cost);
  }

  const SearchSpace definition_;
  const Bindings shape_;
  const Space space_;
  ConvergenceRule convergence_;
  std::unique_ptr<Strategy> strategy_;
  std::unique_ptr<Journal> journal_;
  std::set<Config> told_;
  absl::Time started_ = absl::Now();  // Earlier by the time that the journal's runs took.
};

}  // namespace

void BindSearch(nb::module_& module) {
  nb::class_<AskTellSearch>(module, "Search")
      .def(nb::init<const nb::dict&, const std::vector<std::string>&, nb::handle, nb::handle>())
      .def("resume", &AskTellSearch::Resume)
      .def("ask", &AskTellSearch::Ask)
      .def("tell", &AskTellSearch::Tell, nb::arg("config"), nb::arg("cost").none())
      .def_prop_ro("size", &AskTellSearch::size)
      .def_prop_ro("converged", &AskTellSearch::converged);
}

}  // namespace hone::python
