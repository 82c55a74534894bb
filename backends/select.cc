#include "hone/backends/select.h"

#include <algorithm>
#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "hone/backends/device.h"
#include "hone/backends/device_info.h"
#include "hone/keys/api.h"
#include "hone/util/status_macros.h"
#include "re2/re2.h"

namespace hone {
namespace {

struct Selector {
  std::optional<Api> api;
  std::function<bool(const DeviceInfo&)> matches = [](const DeviceInfo&) { return true; };
  std::set<int> indexes;
  bool all = false;
};

// None unless the text is numbers apart by commas.
std::set<int> ParseIndexes(std::string_view text) {
  std::set<int> indexes;
  for (const std::string_view word : absl::StrSplit(text, ',', absl::SkipWhitespace())) {
    int index = 0;
    if (!absl::SimpleAtoi(word, &index)) return {};
    indexes.insert(index);
  }
  return indexes;
}

absl::StatusOr<Selector> ParseSelector(std::string_view text) {
  const size_t colon = text.find(':');
  Selector selector{.api = ApiNamed(absl::AsciiStrToLower(text.substr(0, colon)))};
  if (selector.api.has_value()) {
    if (colon == std::string_view::npos) return selector;
    text.remove_prefix(colon + 1);
    selector.indexes = ParseIndexes(text);
    if (!selector.indexes.empty()) {
      selector.matches = [indexes = selector.indexes](const DeviceInfo& device) {
        return indexes.contains(device.index);
      };
      return selector;
    }
  }
  selector.all = absl::EqualsIgnoreCase(text, "all");
  if (selector.all) return selector;
  RE2::Options options(RE2::Quiet);
  options.set_case_sensitive(false);
  const auto pattern = std::make_shared<const RE2>(text, options);
  if (!pattern->ok()) {
    return absl::InvalidArgumentError(absl::StrCat("device \"", text, "\" is not ",
                                                   absl::StrJoin(ApiNames(), ", "),
                                                   ", API:N or a pattern: ", pattern->error()));
  }
  // A name pasted from a listing, such as "Intel(R) Arc(TM)", does not match itself as a pattern.
  selector.matches = [pattern](const DeviceInfo& device) {
    return RE2::PartialMatch(device.adapter.name, *pattern) ||
           absl::StrContainsIgnoreCase(device.adapter.name, pattern->pattern());
  };
  return selector;
}

std::string_view KindText(DeviceKind kind) {
  switch (kind) {
    case DeviceKind::kDiscreteGpu:
      return "discrete GPU";
    case DeviceKind::kIntegratedGpu:
      return "integrated GPU";
    case DeviceKind::kCpu:
      return "a CPU, not a GPU";
    case DeviceKind::kOther:
      break;
  }
  return "accelerator";
}

}  // namespace

absl::StatusOr<std::vector<DeviceInfo>> SelectDevices(std::span<const Backend* const> backends,
                                                      std::string_view selector) {
  selector = absl::StripAsciiWhitespace(selector);
  HONE_ASSIGN_OR_RETURN(const Selector wanted, ParseSelector(selector));
  std::vector<DeviceInfo> allowed;
  std::string found;
  for (const Backend* backend : backends) {
    if (wanted.api.has_value() && wanted.api != backend->api()) continue;
    // One API's broken driver must not hide the other's devices.
    const absl::StatusOr<std::vector<DeviceInfo>> devices = backend->ListDevices();
    if (!devices.ok() || devices->empty()) {
      absl::StrAppend(&found, "\n  ", ApiName(backend->api()), ": ",
                      devices.ok() ? "no device" : devices.status().message(), "; install ",
                      TraitsOf(backend->api()).what_to_install);
      continue;
    }
    for (const DeviceInfo& device : *devices) {
      absl::StrAppend(&found, "\n  ", Describe(device));
      if (wanted.matches(device)) allowed.push_back(device);
    }
    std::ranges::stable_sort(allowed, {}, &DeviceInfo::kind);
    if (!allowed.empty() && allowed.front().kind == DeviceKind::kDiscreteGpu) break;
  }
  if (!allowed.empty() && wanted.indexes.empty()) {
    std::erase_if(allowed, [best = allowed.front()](const DeviceInfo& device) {
      return device.kind != best.kind || device.adapter.api != best.adapter.api;
    });
  }
  if (!allowed.empty() && allowed.size() >= wanted.indexes.size()) return allowed;
  if (!allowed.empty()) {
    return absl::NotFoundError(absl::StrCat("not all of \"", selector, "\" exist:", found));
  }
  return absl::NotFoundError(
      absl::StrCat(selector.empty() ? "there is no device"
                                    : absl::StrCat("no device matches \"", selector, "\""),
                   found.empty() ? ": this program was built without that API" : ":", found));
}

absl::StatusOr<DeviceInfo> SelectDevice(std::span<const Backend* const> backends,
                                        std::string_view selector) {
  HONE_ASSIGN_OR_RETURN(const std::vector<DeviceInfo> devices, SelectDevices(backends, selector));
  return devices.front();
}

absl::StatusOr<DeviceInfo> FindSameDevice(std::span<const Backend* const> backends,
                                          const DeviceInfo& wanted) {
  std::vector<DeviceInfo> devices;
  if (const auto backend = std::ranges::find(backends, wanted.adapter.api, &Backend::api);
      backend != backends.end()) {
    HONE_ASSIGN_OR_RETURN(devices, (*backend)->ListDevices());
  }
  // Not by the whole adapter key, which for a sub-device differs from its parent's.
  std::erase_if(devices, [&](const DeviceInfo& device) {
    return device.hardware_id != wanted.hardware_id || device.adapter.name != wanted.adapter.name ||
           device.adapter.driver != wanted.adapter.driver;
  });
  if (devices.size() == 1) return devices.front();
  const auto same = std::ranges::find(devices, wanted.index, &DeviceInfo::index);
  if (same != devices.end()) return *same;
  return absl::NotFoundError(
      absl::StrCat("a worker does not see ", Describe(wanted),
                   "; it needs the same drivers and environment as the application"));
}

bool AsksForSeveral(std::string_view selector) {
  const absl::StatusOr<Selector> parsed = ParseSelector(absl::StripAsciiWhitespace(selector));
  return parsed.ok() && (parsed->all || parsed->indexes.size() > 1);
}

absl::StatusOr<std::unique_ptr<Device>> OpenDevice(std::span<const Backend* const> backends,
                                                   std::string_view selector) {
  HONE_ASSIGN_OR_RETURN(const DeviceInfo info, SelectDevice(backends, selector));
  return (*std::ranges::find(backends, info.adapter.api, &Backend::api))->Open(info.index);
}

std::string Describe(const DeviceInfo& device) {
  return absl::StrCat(ApiName(device.adapter.api), ":", device.index, " ", device.adapter.name,
                      " (", KindText(device.kind), ", driver ", device.adapter.driver, ")");
}

}  // namespace hone
