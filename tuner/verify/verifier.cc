#include "hone/tuner/verify/verifier.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "absl/strings/str_cat.h"
#include "hone/tuner/verify/expected_outputs.h"
#include "hone/tuner/verify/poison.h"
#include "hone/tuner/verify/sensitivity.h"
#include "hone/util/status_macros.h"

namespace hone {

absl::StatusOr<Finding> Verifier::Expect(const Reference& reference) {
  if (expected_from_ == reference.name) return Finding();
  expected_from_.reset();
  Known& known = known_[reference.name];
  expectations_ = GivenExpectations(*testbed_);
  if (!expectations_.empty()) {
    HONE_RETURN_IF_ERROR(CheckVerifiable(*testbed_, expectations_));
  } else {
    if (known.outputs.owner == nullptr) {
      HONE_ASSIGN_OR_RETURN(Finding finding, ComputeOutputs(reference, known));
      if (!finding.ok()) return finding;
    }
    const auto pattern = ElementAt<InputPattern>(known.outputs.bytes.last(sizeof(InputPattern)), 0);
    if (pattern != testbed_->pattern()) HONE_RETURN_IF_ERROR(testbed_->LoadInputs(pattern));
    expectations_ = ExpectationsOf(*testbed_, known.outputs.bytes);
  }
  if (known.slack.owner != nullptr) ApplySlack(known.slack.bytes);
  HONE_RETURN_IF_ERROR(Upload());
  expected_from_ = reference.name;
  return Finding();
}

absl::StatusOr<Finding> Verifier::ComputeOutputs(const Reference& reference, Known& known) {
  if (!reference.compile) return absl::FailedPreconditionError("there is no reference");
  const size_t bytes = OutputBytes(*testbed_);
  Finding finding;
  const absl::StatusOr<Blob> outputs = testbed_->Share(
      "outputs of " + reference.name, bytes + sizeof(InputPattern),
      [&](std::span<std::byte> to) -> absl::Status {
        HONE_ASSIGN_OR_RETURN(const Executable executable, reference.compile());
        HONE_ASSIGN_OR_RETURN(const BoundExecutable bound, testbed_->Bind(executable));
        const auto find_damage = [&]() -> absl::StatusOr<Finding> {
          HONE_ASSIGN_OR_RETURN(const std::vector<const Testbed::Slot*> slots, SlotsInDoubt());
          return FindDamage(*testbed_, bound, slots);
        };
        HONE_ASSIGN_OR_RETURN(
            finding, RunReference(*testbed_, {bound, reference.run, find_damage}, to.first(bytes)));
        SetElement(to.subspan(bytes), 0, testbed_->pattern());
        return finding.ok() ? absl::OkStatus() : absl::CancelledError();
      });
  if (!finding.ok()) return finding;
  HONE_ASSIGN_OR_RETURN(known.outputs, outputs);
  return finding;
}

absl::Status Verifier::Upload() {
  for (const Expectation& expectation : expectations_) {
    const Argument& output = *expectation.output;
    const Testbed::Slot& slot = testbed_->SlotOf(output);
    if (!output.is_input()) {
      const auto poison = SpecialPoison(expectation);
      HONE_RETURN_IF_ERROR(poison ? slot.initial.Store(*poison) : slot.initial.Fill(kPoison));
    }
    if (device_comparison_ == nullptr) continue;
    if (!expected_on_device_.contains(&output)) {
      HONE_ASSIGN_OR_RETURN(GuardedBuffer buffer, slot.working.CreateAlike());
      expected_on_device_.emplace(&output, std::move(buffer));
    }
    HONE_RETURN_IF_ERROR(expected_on_device_.at(&output).Store(expectation.expected));
  }
  return absl::OkStatus();
}

absl::Status Verifier::MeasureSlack(const Reference& reference) {
  size_t elements = 0;
  for (const Expectation& expectation : expectations_) {
    elements += expectation.expected.size() / SizeOf(expectation.output->type);
  }
  Blob& slack = known_[reference.name].slack;
  HONE_ASSIGN_OR_RETURN(
      slack,
      testbed_->Share("slack of " + reference.name, elements * sizeof(float),
                      [&](std::span<std::byte> to) -> absl::Status {
                        const absl::StatusOr<Executable> executable = reference.compile();
                        const absl::StatusOr<BoundExecutable> bound =
                            executable.ok() ? testbed_->Bind(*executable) : executable.status();
                        // Beside given outputs the default need not work. Then nothing widens the
                        // bounds.
                        if (!bound.ok()) return absl::OkStatus();
                        return MeasureSensitivity(*testbed_, *bound, reference.run, expectations_,
                                                  {reinterpret_cast<float*>(to.data()), elements});
                      }));
  ApplySlack(slack.bytes);
  return absl::OkStatus();
}

void Verifier::ApplySlack(Bytes slack) {
  const auto* next = reinterpret_cast<const float*>(slack.data());
  for (Expectation& expectation : expectations_) {
    const size_t count = expectation.expected.size() / SizeOf(expectation.output->type);
    if (expectation.bounds.may_widen) expectation.slack = {next, count};
    next += count;
  }
}

absl::StatusOr<Finding> Verifier::Check(const BoundExecutable& candidate, const CommandRunner& run,
                                        Testbed::Timing timing, const Reference& reference) {
  for (bool repaired = false;; repaired = true) {
    HONE_ASSIGN_OR_RETURN(const double time_ms, testbed_->Launch(candidate, run, timing));
    HONE_ASSIGN_OR_RETURN(Finding finding, Inspect(candidate, reference));
    finding.time_ms = time_ms;
    if (finding.ok() || repaired) return finding;
    // An earlier candidate's wild write, beyond the guards, must not count against this one.
    HONE_ASSIGN_OR_RETURN(const bool intact, testbed_->InitialBuffersAreIntact());
    if (intact) return finding;
    HONE_RETURN_IF_ERROR(testbed_->UploadInputs());
    HONE_RETURN_IF_ERROR(Upload());
  }
}

absl::StatusOr<std::vector<const Testbed::Slot*>> Verifier::SlotsInDoubt() {
  std::vector<const Testbed::Slot*> slots;
  std::vector<DeviceComparison::Pair> pairs;
  for (const auto& [position, slot] : testbed_->slots()) {
    slots.push_back(&slot);
    DeviceComparison::Pair& pair = pairs.emplace_back(
        DeviceComparison::Pair{&slot.working, &slot.initial, &slot.initial, slot.argument->type});
    const auto expectation = std::ranges::find(expectations_, slot.argument, &Expectation::output);
    if (device_comparison_ != nullptr && expectation != expectations_.end()) {
      pair.wanted = &expected_on_device_.at(slot.argument);
      pair.bounds = expectation->bounds;
    }
  }
  if (device_comparison_ == nullptr) return slots;
  HONE_ASSIGN_OR_RETURN(const std::vector<bool> cleared, device_comparison_->Clear(pairs));
  for (size_t index = 0; index < cleared.size(); ++index) {
    if (cleared[index]) slots[index] = nullptr;
  }
  std::erase(slots, nullptr);
  return slots;
}

Finding Verifier::WrongOutput(const std::string& mismatch, const Reference& reference) {
  if (!reference.is_candidate || known_[reference.name].outputs.owner == nullptr) {
    return {TrialStatus::kWrongOutput, mismatch};
  }
  return {
      TrialStatus::kWrongOutput,
      absl::StrCat("it disagrees with itself from one launch to the next: ", mismatch,
                   ". If that is no race, give the output order = \"any\", or a count of the ",
                   "elements that matter, or finish the result in a launch with timed = false")};
}

absl::StatusOr<Finding> Verifier::Inspect(const BoundExecutable& candidate,
                                          const Reference& reference) {
  HONE_ASSIGN_OR_RETURN(const std::vector<const Testbed::Slot*> slots, SlotsInDoubt());
  // A stray write explains a wrong output, so it is looked for first.
  HONE_ASSIGN_OR_RETURN(Finding damage, FindDamage(*testbed_, candidate, slots));
  if (!damage.ok()) return damage;

  // Sensitivity costs nine runs of the reference, so it is measured only once it may matter. Those
  // runs overwrite the outputs.
  std::vector<std::pair<const Expectation*, std::vector<std::byte>>> doubts;
  const bool may_measure =
      reference.compile && known_[reference.name].slack.owner == nullptr &&
      std::ranges::any_of(testbed_->slots(), [](const auto& slot) {
        return slot.second.argument->is_input() && IsFloat(slot.second.argument->type);
      });
  for (const Expectation& expectation : expectations_) {
    const Testbed::Slot& slot = testbed_->SlotOf(*expectation.output);
    if (std::ranges::find(slots, &slot) == slots.end()) continue;
    HONE_ASSIGN_OR_RETURN(const Bytes actual, testbed_->Fetch(slot.working));
    const std::optional<Mismatch> mismatch = FindMismatch(expectation, actual);
    if (!mismatch) continue;
    if (!may_measure || !expectation.bounds.may_widen || !std::isfinite(mismatch->worst_error)) {
      return WrongOutput(DescribeMismatch(expectation, actual, *mismatch), reference);
    }
    doubts.emplace_back(&expectation, std::vector(actual.begin(), actual.end()));
  }
  if (!doubts.empty()) HONE_RETURN_IF_ERROR(MeasureSlack(reference));
  for (const auto& [expectation, actual] : doubts) {
    if (const std::optional<Mismatch> mismatch = FindMismatch(*expectation, actual)) {
      return WrongOutput(DescribeMismatch(*expectation, actual, *mismatch), reference);
    }
  }
  return Finding();
}

}  // namespace hone
