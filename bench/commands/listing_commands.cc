// The commands that run no kernel: devices, problems and space.

#include <iostream>
#include <memory>

#include "absl/log/log.h"
#include "absl/strings/str_format.h"
#include "hone/backends/linked/all_backends.h"
#include "hone/backends/select.h"
#include "hone/backends/vulkan/vulkan_backend.h"
#include "hone/bench/commands/commands.h"
#include "hone/bench/commands/problem_flags.h"
#include "hone/bench/output/json_output.h"
#include "hone/kernels/builtin.h"
#include "hone/space/space.h"
#include "hone/util/status_macros.h"

namespace hone {
namespace {

absl::Status ListDevices(bool json) {
  std::vector<DeviceInfo> devices;
  for (const Backend* backend : AllBackends()) {
    // One broken driver must not hide the other API's devices.
    const absl::StatusOr<std::vector<DeviceInfo>> found = backend->ListDevices();
    if (found.ok()) devices.insert(devices.end(), found->begin(), found->end());
    LOG_IF(WARNING, !found.ok()) << ApiName(backend->api()) << ": " << found.status().message();
  }
  const std::vector<std::string> unusable = UnusableVulkanDevices();
  if (json) {
    std::cout << JsonText({{"devices", devices}, {"unusable", unusable}});
    return absl::OkStatus();
  }
  for (const DeviceInfo& device : devices) std::cout << Describe(device) << "\n";
  for (const std::string& why : unusable) std::cout << "unusable " << why << "\n";
  // Its message says what to install.
  if (devices.empty()) std::cerr << SelectDevice(AllBackends(), "").status().message() << "\n";
  return absl::OkStatus();
}

absl::Status ListProblems(bool json) {
  std::vector<std::pair<std::string, Bindings>> items;
  for (const std::string& name : BuiltinProblemNames()) {
    HONE_ASSIGN_OR_RETURN(const Problem problem, BuiltinProblem(name));
    items.emplace_back(name, problem.shape);
    if (!json) std::cout << absl::StreamFormat("%-12s %s\n", name, ToString(problem.shape));
  }
  const auto write_item = [](JsonWriter& writer, const auto& item) {
    writer.Object({{"name", item.first}, {"shape", item.second}});
  };
  if (json) std::cout << JsonText({{"problems", JsonArray(items, write_item)}});
  return absl::OkStatus();
}

absl::Status CountSpace(const ProblemFlags& flags, bool json) {
  HONE_ASSIGN_OR_RETURN(const Problem problem, flags.LoadSpace());
  HONE_ASSIGN_OR_RETURN(const PlanFilter filter, flags.Filter());
  HONE_ASSIGN_OR_RETURN(const Space space,
                        Space::Create(problem.space, {Constants(problem.shape, {}), filter}));
  if (const std::optional<std::string> why = space.WhyEmpty()) std::cerr << *why << "\n";
  const std::string cartesian = absl::StrFormat("%.0f", space.cartesian_size());
  if (json) {
    std::cout << JsonText({{"cartesian", JsonNumber{cartesian}}, {"valid", space.size()}});
    return absl::OkStatus();
  }
  for (const Axis& axis : space.axes()) {
    constexpr size_t kMostShown = 16;
    std::cout << absl::StreamFormat("%-16s %s\n", axis.name,
                                    axis.values.size() <= kMostShown
                                        ? Value(axis.values).ToString()
                                        : absl::StrFormat("%d values", axis.values.size()));
  }
  std::cout << cartesian << " combinations, "
            << (space.size() ? absl::StrFormat("%d valid", *space.size())
                             : "too many to count the valid ones")
            << "\n";
  return absl::OkStatus();
}

}  // namespace

Subcommand DevicesCommand() {
  const auto json = std::make_shared<bool>();
  return {"devices", "List the devices", "bench devices", {JsonFlag(*json)}, [=] {
            return ListDevices(*json);
          }};
}

Subcommand ProblemsCommand() {
  const auto json = std::make_shared<bool>();
  return {"problems", "List the built-in problems", "bench problems", {JsonFlag(*json)}, [=] {
            return ListProblems(*json);
          }};
}

Subcommand SpaceCommand() {
  const auto json = std::make_shared<bool>();
  const auto flags = std::make_shared<ProblemFlags>();
  return {"space",
          "Count a problem's configurations; needs no device",
          "bench space saxpy.toml",
          {flags->NameFlag(), flags->ShapeFlag(), flags->PinFlag(), JsonFlag(*json)},
          [=] { return CountSpace(*flags, *json); }};
}

}  // namespace hone
