#include "hone/tuner/pipeline/verification_plan.h"

#include <algorithm>
#include <string>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "hone/keys/fingerprint.h"
#include "hone/problem/problem_keys.h"
#include "hone/tuner/decisions/default_config.h"
#include "hone/tuner/executable.h"
#include "hone/tuner/search/bucket_shapes.h"
#include "hone/tuner/verify/testbed.h"
#include "hone/util/status_macros.h"

namespace hone {
namespace {

bool AnyArgumentHas(const Problem& problem, SharedBytes Argument::* file) {
  return std::ranges::any_of(problem.arguments,
                             [&](const Argument& argument) { return argument.*file != nullptr; });
}

AuditScope ScopeOf(const Problem& problem, const DeviceInfo& device,
                   const AutoTuningConfig& config) {
  // Data from files is for one shape, and expected files are for one set of inputs too.
  const bool has_expected = AnyArgumentHas(problem, &Argument::expected);
  const bool is_mix = !config.shapes.empty();
  const bool other_shapes = BucketHasOtherShapes(problem) && !is_mix && !has_expected &&
                            !AnyArgumentHas(problem, &Argument::data);
  const bool has_random_input =
      std::ranges::any_of(problem.arguments, [&](const Argument& argument) {
        return FollowsPatterns(problem, argument) &&
               (other_shapes || !config.inputs.contains(argument.name));
      });
  return {.problem = &problem,
          .other_shapes = other_shapes,
          .other_inputs = has_random_input && !has_expected && !(is_mix && config.host_reference),
          .device = FactsOf(device),
          .bytes = TestbedBytes(problem, Constants(problem.shape, FactsOf(device))),
          .make_workload = [&](const Bindings& shape, const InputPattern& pattern) {
            return MakeWorkload(problem, device, config, shape, pattern);
          }};
}

std::string ReferenceInWords(const Problem& problem, const AutoTuningConfig& config,
                             const Verification& verification, const TuneResult& result) {
  if (config.host_reference) return "the host function";
  if (AnyArgumentHas(problem, &Argument::expected)) return "the expected outputs";
  std::string words = "the reference launches";
  if (verification.default_is_reference) {
    if (!result.reference_config) return "nothing, since no configuration ran";
    words = absl::StrCat(result.reference_config == verification.default_config
                             ? "the default configuration ("
                             : "the first configuration that runs (",
                         ToString(*result.reference_config), ")");
  }
  if (problem.changes_result.empty()) return words;
  return absl::StrCat(words, ", once for each value of ",
                      absl::StrJoin(problem.changes_result, " and "));
}

}  // namespace

absl::StatusOr<Workload> MakeWorkload(const Problem& problem, const DeviceInfo& device,
                                      const AutoTuningConfig& config, const Bindings& shape,
                                      const InputPattern& pattern) {
  Workload workload = {.shape = shape, .pattern = pattern};
  if (shape == problem.shape) workload.inputs = config.inputs;
  // Nothing guards the host's memory, so only a kernel tries the edges of the inputs' range.
  if (config.host_reference && pattern.kind != InputPattern::Kind::kStretched) {
    HONE_RETURN_IF_ERROR(AddExpectedOutputs(problem, Constants(shape, FactsOf(device)),
                                            config.host_reference, workload));
  }
  return workload;
}

absl::StatusOr<Verification> PlanVerification(const Problem& problem, const DeviceInfo& device,
                                              const AutoTuningConfig& config) {
  const bool outputs_are_given =
      config.host_reference || AnyArgumentHas(problem, &Argument::expected);
  if (outputs_are_given && !problem.changes_result.empty()) {
    return absl::InvalidArgumentError(absl::StrCat(
        problem.name,
        ": changes_result needs a reference for each value, which expected outputs and ",
        "a host function cannot give; use a [[reference]], or the default"));
  }
  Verification verification = {
      .default_is_reference = !outputs_are_given && problem.reference.empty(),
      .audit = ScopeOf(problem, device, config)};
  HONE_ASSIGN_OR_RETURN(verification.workload,
                        MakeWorkload(problem, device, config, problem.shape));
  verification.workload.must_discriminate = true;
  // A function has no text to hash, so what it computes stands for it.
  Fingerprinter reference;
  reference.Add(ReferenceFingerprint(problem, device.adapter.api));
  for (const auto& [name, bytes] : verification.workload.expected) reference.Add(*bytes);
  verification.reference_fingerprint = reference.Finish();

  const Bindings constants = Constants(problem.shape, FactsOf(device));
  HONE_ASSIGN_OR_RETURN(verification.default_config, DeclaredDefault(problem, constants));
  if (verification.default_is_reference && !config.filter.empty()) {
    verification.unpinned_space = [&problem, constants] {
      return Space::Create(problem.space, {constants});
    };
  }
  return verification;
}

void DescribeVerification(const Problem& problem, const AutoTuningConfig& config,
                          const Verification& verification, TuneResult& result) {
  result.reference = ReferenceInWords(problem, config, verification, result);
  result.covers_bucket = !result.verified_shapes.empty() || !BucketHasOtherShapes(problem);
  if (!verification.default_config && !problem.defaults.empty()) {
    result.notes.emplace(
        result.notes.begin(),
        "The defaults are not valid at this shape on this device, so the first configuration that "
        "runs stands in.");
  }
}

}  // namespace hone
