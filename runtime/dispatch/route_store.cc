#include "hone/runtime/dispatch/route_store.h"

#include <algorithm>
#include <bitset>
#include <cstdint>
#include <optional>
#include <utility>

namespace hone {

void RouteStore::Fill(const Executable& executable, const Bindings& config, bool is_provisional,
                      Row& row) {
  Route route = {.is_provisional = is_provisional};
  for (const PlannedLaunch& launch : executable.plan.launches) {
    row.SetGroups(problem_.arguments.size(), route.steps.size(), launch.groups);
    Step step = {.kernel = executable.kernels[route.steps.size()].get()};
    for (const size_t position : launch.arguments) {
      row.arguments()[position] = executable.plan.arguments[position];
      const Feed& feed =
          step.feeds.emplace_back(FeedOf(position, launch.declared[step.feeds.size()].type, row));
      if (feed.kind == Feed::Kind::kScratch) route.scratch.push_back(feed.position);
    }
    route.steps.push_back(std::move(step));
  }
  std::tuple key(ToString(config), is_provisional, route.steps);
  const auto [entry, is_new] = routes_.try_emplace(std::move(key), std::move(route));
  Route& kept = entry->second;
  if (is_new) kept.config = config;
  if (is_new && IsPlain(kept)) {
    kept.only_kernel = kept.steps.front().kernel;
    kept.only_feeds = kept.steps.front().feeds;
  }
  row.words()[0] = WordOf(&kept);
}

Feed RouteStore::FeedOf(size_t position, ElementType type, Row& row) const {
  const Argument& argument = problem_.arguments[position];
  std::optional<size_t> place = form_.PlaceOf(position);
  Feed::Kind kind = argument.image ? Feed::Kind::kCallersImage : Feed::Kind::kCallersBuffer;
  if (argument.access == Access::kScalar) {
    kind = place ? Feed::Kind::kCallersScalar : Feed::Kind::kScalar;
  } else if (argument.access == Access::kSampler) {
    kind = place ? Feed::Kind::kCallersSampler : Feed::Kind::kSampler;
  } else if (argument.access == Access::kLocal) {
    kind = Feed::Kind::kLocalMemory;
  } else if (argument.access == Access::kScratch) {
    uint64_t& bytes = row.arguments()[position];
    if (bytes == 0) place = PlaceOfAnOutputBuffer(row);
    kind = place ? Feed::Kind::kEmpty : Feed::Kind::kScratch;
    if (!place) bytes = std::max<uint64_t>(bytes, 1);
  }
  return {kind, static_cast<uint8_t>(position), static_cast<uint8_t>(place.value_or(0)),
          static_cast<uint8_t>(SizeOf(type)), FamilyOf(argument)};
}

std::optional<size_t> RouteStore::PlaceOfAnOutputBuffer(const Row& row) const {
  for (size_t position = 0; position < problem_.arguments.size(); ++position) {
    const Argument& argument = problem_.arguments[position];
    if (!argument.is_output() || argument.image || row.arguments()[position] == 0) continue;
    if (const std::optional<size_t> place = form_.PlaceOf(position)) return place;
  }
  return std::nullopt;
}

bool RouteStore::IsPlain(const Route& route) const {
  if (route.steps.size() != 1 || !route.scratch.empty()) return false;
  // An argument that it does not take would go unchecked.
  std::bitset<kMostArguments> taken;
  for (const Feed& feed : route.steps.front().feeds) {
    if (form_.PlaceOf(feed.position)) taken.set(feed.place);
  }
  return taken.count() == form_.argument_count();
}

}  // namespace hone
