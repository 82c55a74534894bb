#include "hone/cache/miss.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "hone/cache/shipped.h"
#include "hone/cache/storage/folder_listing.h"
#include "hone/cache/tuner_cache.h"

namespace hone {
namespace {

bool HasProblem(const TunerCache& cache, std::string_view problem) {
  return !problem.empty() &&
         std::ranges::any_of(cache.Programs(), [&](const TunerProgramKey& program) {
           const std::vector<ShapeKey> shapes = cache.Shapes(program);
           return !shapes.empty() &&
                  cache.GetDecision(program, shapes[0]).value_or(Decision()).problem == problem;
         });
}

MissExplanation ExplainBy(const TunerCache& cache, const AdapterKey& adapter,
                          const TunerProgramKey& program, const ShapeKey& shape,
                          std::string_view problem) {
  const AdapterKey stored_for = cache.adapter().value_or(adapter);
  const AdapterKey& owner = stored_for.Covers(adapter) ? adapter : stored_for;
  const std::vector<ShapeKey> shapes = cache.Shapes(program);
  if (shapes.empty() && !cache.GetBareSize(program.fingerprint())) {
    if (owner != adapter || !HasProblem(cache, problem)) return {};
    return {MissCause::kProgramChanged,
            "the kernel's source, options, launch sizes or arguments changed since it was tuned"};
  }
  if (owner == adapter) {
    if (shapes.empty()) return {};
    if (std::ranges::binary_search(shapes, shape)) {
      return {MissCause::kProgramChanged,
              "it was tuned with another reference, tolerance, objective or inputs"};
    }
    const auto nearest = std::ranges::min_element(
        shapes, {}, [&](const ShapeKey& other) { return shape.DistanceTo(other); });
    return {MissCause::kNewShape,
            absl::StrCat("shape ", shape.ToString(), " is new; the nearest tuned one is ",
                         nearest->ToString())};
  }
  AdapterKey with_this_driver = owner;
  with_this_driver.driver = adapter.driver;
  if (with_this_driver.Covers(adapter)) {
    return {MissCause::kDriverChanged,
            absl::StrCat("driver changed from ", owner.driver, " to ", adapter.driver)};
  }
  if (with_this_driver.WithoutSize() == adapter.WithoutSize()) {
    return {MissCause::kOtherDevice, absl::StrCat("tuned on another model or size of ",
                                                  adapter.name, ": ", owner.ToString())};
  }
  return {MissCause::kOtherDevice,
          absl::StrCat("tuned on ", owner.name, " (", ApiName(owner.api), "), not on ",
                       adapter.name, " (", ApiName(adapter.api), ")")};
}

}  // namespace

std::string_view MissCauseName(MissCause cause) {
  constexpr std::array<std::string_view, 5> kNames = {
      "new_shape", "driver_changed", "program_changed", "other_device", "never_tuned"};
  return kNames.at(static_cast<size_t>(cause));
}

MissExplanation ExplainMiss(const CacheFolder& folder, const AdapterKey& adapter,
                            const TunerProgramKey& program, const ShapeKey& shape,
                            std::string_view problem) {
  MissExplanation best{MissCause::kNeverTuned, "never tuned"};
  const auto consider = [&](const TunerCache& cache) {
    MissExplanation found = ExplainBy(cache, adapter, program, shape, problem);
    if (found.cause < best.cause) best = std::move(found);
  };
  // Newest first, so that of several earlier drivers the last one is named.
  std::vector<std::filesystem::path> files = folder.DecisionFiles();
  SortNewestFirst(files);
  for (const std::filesystem::path& path : files) {
    if (const absl::StatusOr<TunerCache> cache = TunerCache::Load(path); cache.ok())
      consider(*cache);
  }
  for (const TunerCache& cache : ShippedDecisions()) consider(cache);
  return best;
}

}  // namespace hone
