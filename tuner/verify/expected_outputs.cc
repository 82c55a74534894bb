#include "hone/tuner/verify/expected_outputs.h"

#include <algorithm>
#include <optional>

#include "absl/strings/str_cat.h"
#include "hone/tuner/verify/poison.h"
#include "hone/tuner/verify/self_check.h"
#include "hone/util/status_macros.h"

namespace hone {
namespace {

using Kind = InputPattern::Kind;
using Slot = Testbed::Slot;

// Tells an unwritten element from one whose right value has the bits of the first poison. As a
// guard, it tells a kernel that reads there from one that does not.
constexpr uint32_t kSecondPoison = 0x5A5A5A5A;

// Inputs that may show what plain ones hide. None goes far outside the range, as nothing has tested
// its edges yet.
constexpr InputPattern kSharperInputs[] = {
    {Kind::kSmallState}, {Kind::kWide}, {Kind::kSpikes}, {Kind::kStretched, 0, true}};

bool IsAudit(const Testbed& testbed) { return testbed.workload().pattern.kind != Kind::kPlain; }

Expectation ExpectationOf(const Testbed& testbed, const Slot& slot, Bytes expected) {
  const OutputData data = {expected, slot.input.bytes, testbed.LongestInput(), IsAudit(testbed)};
  return {slot.argument, expected, slot.input.bytes, BoundsFor(*slot.argument, data)};
}

std::optional<BlindSpot> BlindSpotOf(const Testbed& testbed, std::span<const Expectation> outputs) {
  if (!testbed.workload().must_discriminate) return std::nullopt;
  return FindBlindSpot(outputs, std::ranges::any_of(testbed.slots(), [](const auto& slot) {
                         return slot.second.argument->access == Access::kRead;
                       }));
}

absl::StatusOr<Finding> FindUnwritten(Testbed& testbed, const BoundReference& reference,
                                      const Slot& slot, Bytes written) {
  const Argument& argument = *slot.argument;
  const std::vector<bool> poisoned = FindPattern(argument.type, written, kPoison);
  if (poisoned.empty()) return Finding();
  HONE_RETURN_IF_ERROR(slot.initial.Fill(kSecondPoison));
  HONE_RETURN_IF_ERROR(testbed.Launch(reference.executable, reference.run).status());
  HONE_RETURN_IF_ERROR(slot.initial.Fill(kPoison));
  HONE_ASSIGN_OR_RETURN(const Bytes again, testbed.Fetch(slot.working));
  // An element that differs between the two runs depends on what was there before.
  const size_t size = SizeOf(argument.type);
  for (size_t index = 0; index < poisoned.size(); ++index) {
    if (!poisoned[index] ||
        SameBytes(written.subspan(index * size, size), again.subspan(index * size, size))) {
      continue;
    }
    return Finding{
        TrialStatus::kWrongOutput,
        absl::StrCat(argument.name, "[", index, "] was never written, or was read first ",
                     "(if that is meant, its access must be read_write)")};
  }
  return Finding();
}

absl::StatusOr<Finding> RunOnce(Testbed& testbed, const BoundReference& reference,
                                std::span<std::byte> outputs) {
  for (const auto& [position, slot] : testbed.slots()) {
    if (!slot.argument->is_input()) HONE_RETURN_IF_ERROR(slot.initial.Fill(kPoison));
  }
  HONE_RETURN_IF_ERROR(testbed.Launch(reference.executable, reference.run).status());
  HONE_ASSIGN_OR_RETURN(Finding finding, reference.find_damage());
  for (const auto& [position, slot] : testbed.slots()) {
    if (!finding.ok() || !slot.argument->is_output()) continue;
    const std::span<std::byte> written = outputs.first(slot.working.bytes());
    outputs = outputs.subspan(written.size());
    HONE_RETURN_IF_ERROR(slot.working.Load(written));
    if (slot.argument->is_input()) continue;
    HONE_ASSIGN_OR_RETURN(finding, FindUnwritten(testbed, reference, slot, written));
  }
  return finding;
}

// Guards show writes. Reads show in outputs that change with what the guards hold.
absl::Status CheckReadsStayInside(Testbed& testbed, const BoundReference& reference,
                                  std::span<const Expectation> outputs) {
  for (const auto& [position, slot] : testbed.slots()) {
    if (slot.argument->is_input())
      HONE_RETURN_IF_ERROR(slot.initial.Store(slot.input.bytes, kSecondPoison));
  }
  HONE_RETURN_IF_ERROR(testbed.Launch(reference.executable, reference.run).status());
  HONE_RETURN_IF_ERROR(testbed.UploadInputs());
  for (const Expectation& output : outputs) {
    HONE_ASSIGN_OR_RETURN(const Bytes actual,
                          testbed.Fetch(testbed.SlotOf(*output.output).working));
    if (FindMismatch(output, actual)) return absl::OutOfRangeError("it reads outside its buffers");
  }
  return absl::OkStatus();
}

Finding FindMostlyNan(std::span<const Expectation> outputs) {
  for (const Expectation& output : outputs) {
    if (!IsMostlyNotFinite(output.output->type, output.expected)) continue;
    return {
        TrialStatus::kWrongOutput,
        absl::StrCat("all or nearly all of ", output.output->name, " is NaN or infinite, which ",
                     "verifies nothing; give the inputs values that suit the kernel")};
  }
  return {};
}

// Leaves the testbed and `outputs` with the first inputs that have no blind spot, if there are any.
absl::StatusOr<bool> Sharpen(Testbed& testbed, const BoundReference& reference,
                             std::span<std::byte> outputs) {
  for (const InputPattern& pattern : kSharperInputs) {
    HONE_RETURN_IF_ERROR(testbed.LoadInputs(pattern));
    HONE_ASSIGN_OR_RETURN(const Finding finding, RunOnce(testbed, reference, outputs));
    if (!finding.ok()) continue;
    const std::vector<Expectation> expectations = ExpectationsOf(testbed, outputs);
    if (FindMostlyNan(expectations).ok() && !BlindSpotOf(testbed, expectations)) return true;
  }
  return false;
}

}  // namespace

size_t OutputBytes(const Testbed& testbed) {
  size_t bytes = 0;
  for (const auto& [position, slot] : testbed.slots()) {
    if (slot.argument->is_output()) bytes += slot.working.bytes();
  }
  return bytes;
}

std::vector<Expectation> ExpectationsOf(const Testbed& testbed, Bytes outputs) {
  std::vector<Expectation> expectations;
  for (const auto& [position, slot] : testbed.slots()) {
    if (!slot.argument->is_output()) continue;
    expectations.push_back(ExpectationOf(testbed, slot, outputs.first(slot.working.bytes())));
    outputs = outputs.subspan(slot.working.bytes());
  }
  return expectations;
}

std::vector<Expectation> GivenExpectations(const Testbed& testbed) {
  std::vector<Expectation> expectations;
  for (const auto& [position, slot] : testbed.slots()) {
    if (slot.given == nullptr) continue;
    expectations.push_back(ExpectationOf(testbed, slot, std::as_bytes(std::span(*slot.given))));
  }
  return expectations;
}

absl::Status CheckVerifiable(const Testbed& testbed, std::span<const Expectation> expectations) {
  for (const Expectation& output : expectations) {
    if (IsAudit(testbed) && IsAnyNotFinite(output.output->type, output.expected)) {
      return absl::OutOfRangeError(absl::StrCat(output.output->name, " is not finite"));
    }
  }
  if (const Finding nan = FindMostlyNan(expectations); !nan.ok())
    return absl::OutOfRangeError(nan.reason);
  const std::optional<BlindSpot> blind = BlindSpotOf(testbed, expectations);
  if (!blind || !blind->is_total) return absl::OkStatus();
  return absl::OutOfRangeError(
      absl::StrCat("nothing can be verified: ", blind->reason,
                   "; check the scalars' values, the inputs' contents and any stated tolerance"));
}

absl::StatusOr<Finding> RunReference(Testbed& testbed, const BoundReference& reference,
                                     std::span<std::byte> outputs) {
  const InputPattern own = testbed.workload().pattern;
  if (testbed.pattern() != own) HONE_RETURN_IF_ERROR(testbed.LoadInputs(own));
  HONE_ASSIGN_OR_RETURN(Finding finding, RunOnce(testbed, reference, outputs));
  if (!finding.ok()) return finding;
  std::vector<Expectation> expectations = ExpectationsOf(testbed, outputs);
  // Another configuration may do better, so this is a fault and no error.
  if (finding = FindMostlyNan(expectations); !finding.ok() && !IsAudit(testbed)) return finding;

  if (BlindSpotOf(testbed, expectations)) {
    HONE_ASSIGN_OR_RETURN(const bool sharpened, Sharpen(testbed, reference, outputs));
    if (sharpened) return Finding();
    HONE_RETURN_IF_ERROR(testbed.LoadInputs(own));
    HONE_RETURN_IF_ERROR(RunOnce(testbed, reference, outputs).status());
    expectations = ExpectationsOf(testbed, outputs);
  }
  HONE_RETURN_IF_ERROR(CheckVerifiable(testbed, expectations));
  if (own.kind == Kind::kStretched) {
    HONE_RETURN_IF_ERROR(CheckReadsStayInside(testbed, reference, expectations));
  }
  return Finding();
}

}  // namespace hone
