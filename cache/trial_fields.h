#ifndef HONE_CACHE_TRIAL_FIELDS_H_
#define HONE_CACHE_TRIAL_FIELDS_H_

#include <concepts>
#include <cstdint>
#include <string_view>
#include <type_traits>

#include "hone/cache/trial.h"

// The one list of a trial's fields. The journal, the workers' messages, --json, CSV, T4 and the
// report all go through it, so a field that is added here reaches them all.

namespace hone {

struct TrialField {
  enum class Kind : uint8_t {
    kCommon,    // Other tuners' formats have a place of their own for it.
    kDetail,    // Exported under its name.
    kInternal,  // Only for the journal and the workers.
  };
  // Which trials have a value for it. The others have their type's zero.
  enum class Presence : uint8_t { kAll, kOk, kFailed, kFew };

  std::string_view name;
  Kind kind = Kind::kInternal;
  Presence presence = Presence::kAll;

  // Whether it is one column of a table. The parameters and the measurements have a column each.
  bool IsSingleResult() const {
    return kind != Kind::kInternal && name != "config" && name != "measurements";
  }

  // Whether users are shown `value`, which is this field of `trial`.
  template <typename T>
  bool IsShown(const Trial& trial, const T& value) const {
    if (kind == Kind::kInternal) return false;
    if (presence == Presence::kFew) return value != T{};
    return presence == Presence::kAll || (presence == Presence::kOk) == trial.ok();
  }
};

// Calls `visit(TrialField, value)` for each field, in the journal's order.
template <typename T>
  requires std::same_as<std::remove_const_t<T>, Trial>
void ForEachField(T& trial, auto&& visit) {
  using enum TrialField::Kind;
  using enum TrialField::Presence;
  // This stops compiling when Trial gains a member.
  auto& [config, status, time_ms, margin_ms, samples, reason, transient, timeout_s, reference,
         compile_ms, measure_ms, elapsed_s, measurements, failed_shape, specialization_ids] = trial;
  visit(TrialField{"config", kCommon}, config);
  visit(TrialField{"status", kCommon}, status);
  visit(TrialField{"time_ms", kCommon, kOk}, time_ms);
  visit(TrialField{"margin_ms", kDetail, kOk}, margin_ms);
  visit(TrialField{"samples", kDetail, kOk}, samples);
  visit(TrialField{"reason", kDetail, kFailed}, reason);
  visit(TrialField{"transient"}, transient);
  visit(TrialField{"timeout_s"}, timeout_s);
  visit(TrialField{"reference"}, reference);
  visit(TrialField{"compile_ms", kCommon}, compile_ms);
  visit(TrialField{"measure_ms", kCommon}, measure_ms);
  visit(TrialField{"elapsed_s", kDetail}, elapsed_s);
  visit(TrialField{"measurements", kCommon, kFew}, measurements);
  visit(TrialField{"failed_shape", kDetail, kFew}, failed_shape);
  visit(TrialField{"specialization_ids"}, specialization_ids);
}

// The same for the fields of kind kDetail.
void ForEachDetail(auto& trial, auto&& visit) {
  ForEachField(trial, [&](const TrialField& field, auto& value) {
    if (field.kind == TrialField::Kind::kDetail) visit(field, value);
  });
}

}  // namespace hone

#endif  // HONE_CACHE_TRIAL_FIELDS_H_
