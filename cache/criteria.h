#ifndef HONE_CACHE_CRITERIA_H_
#define HONE_CACHE_CRITERIA_H_

#include <optional>
#include <string>

#include "hone/space/value.h"

namespace hone {

// Criteria::inputs for copies of whatever an application's first call held.
inline constexpr char kCopiedInputs[] = "copied";

// What decides the right answer besides the program, the shape and the device. Empty where it is
// not known, as in files of format 1.
struct Criteria {
  std::string reference;  // ReferenceFingerprint: the problem's reference and its tolerances.
  // The problem's defaults, if the default configuration stood in for a reference.
  std::optional<Bindings> defaults;
  // The names of what AutoTuningConfig put in place of the problem's own.
  std::string host_reference;
  std::string objective;
  std::string inputs;

  bool known() const { return !reference.empty(); }

  // Whether an output that is right or wrong by these criteria is the same by `other`. A real
  // reference overrules a default that stands in for one.
  bool JudgeFor(const Criteria& other) const {
    return reference == other.reference && inputs == other.inputs &&
           ((host_reference == other.host_reference && defaults == other.defaults) ||
            (!host_reference.empty() && other.defaults.has_value()));
  }

  // Whether a decision that was reached by these criteria answers the question of `wanted`. An
  // application's copied inputs stand for those that the problem describes.
  bool Serve(Criteria wanted) const {
    if (wanted.inputs == kCopiedInputs && inputs.empty()) wanted.inputs.clear();
    return objective == wanted.objective && JudgeFor(wanted);
  }

  friend bool operator==(const Criteria&, const Criteria&) = default;
};

}  // namespace hone

#endif  // HONE_CACHE_CRITERIA_H_
