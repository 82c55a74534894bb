#include "hone/tuner/verify/inspection.h"

#include <algorithm>
#include <cstdint>
#include <optional>

#include "absl/strings/str_cat.h"
#include "hone/problem/arguments.h"
#include "hone/util/status_macros.h"

namespace hone {
namespace {

absl::StatusOr<Finding> InspectGuards(const Argument& argument, const GuardedBuffer& buffer) {
  HONE_ASSIGN_OR_RETURN(const std::optional<int64_t> offset, buffer.FindStrayWrite());
  if (!offset) return Finding();
  const auto size = static_cast<int64_t>(ElementBytes(argument));
  const int64_t index = (*offset < 0 ? *offset - size + 1 : *offset) / size;
  return Finding{TrialStatus::kOutOfBounds,
                 absl::StrCat("wrote ", argument.name, "[", index, "], but ", argument.name,
                              " has ", buffer.bytes() / size, " elements")};
}

}  // namespace

absl::StatusOr<Finding> FindDamage(Testbed& testbed, const BoundExecutable& executable,
                                   std::span<const Testbed::Slot* const> slots) {
  for (const auto* buffers : {&executable.scratch, &testbed.forms().record_buffers()}) {
    for (const auto& [position, buffer] : *buffers) {
      HONE_ASSIGN_OR_RETURN(Finding finding,
                            InspectGuards(testbed.problem().arguments[position], buffer));
      if (!finding.ok()) return finding;
    }
  }
  for (const Testbed::Slot* slot : slots) {
    HONE_ASSIGN_OR_RETURN(Finding finding, InspectGuards(*slot->argument, slot->working));
    if (!finding.ok()) return finding;
  }
  for (const Testbed::Slot* slot : slots) {
    const Argument& argument = *slot->argument;
    if (argument.is_output()) continue;
    HONE_ASSIGN_OR_RETURN(const Bytes actual, testbed.Fetch(slot->working));
    if (SameBytes(actual, slot->input.bytes)) continue;
    const auto changed = std::ranges::mismatch(actual, slot->input.bytes).in1 - actual.begin();
    return Finding{TrialStatus::kWrongOutput,
                   absl::StrCat("changed ", argument.name, "[", changed / SizeOf(argument.type),
                                "], but ", argument.name, " is a read-only input")};
  }
  return Finding();
}

}  // namespace hone
