#include "hone/bench/header/c_header.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <unordered_map>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/substitute.h"
#include "hone/bench/header/choice_function.h"
#include "hone/space/c/c_function.h"
#include "hone/space/c/c_text.h"
#include "re2/re2.h"

namespace hone {
namespace {

struct File {
  std::string_view name;
  std::string_view text;  // With $ for the prefix, and @WORDS for what is filled in.
};

constexpr auto kTemplates = std::to_array<File>({
#include "bench/header/templates.inc"
});

// $0 is the prefix in capitals, $1 the macros and $2 the rest.
constexpr std::string_view kFrame = R"(/* Tuned configurations, written by `bench export`. */
#ifndef $0_DECISIONS_INCLUDED_
#define $0_DECISIONS_INCLUDED_

#include <float.h>
#include <limits.h>
#include <stddef.h>
#include <string.h>
$1
$2
#endif
)";

bool IsIdentifier(std::string_view name) {
  static constexpr LazyRE2 kIdentifier = {R"([A-Za-z_]\w*)"};
  return RE2::FullMatch(name, *kIdentifier);
}

std::string CNumber(const Value& value) { return CDouble(value.AsNumber().value_or(0)); }

// Text becomes a string, never code.
std::string CLiteral(const Value& value) {
  if (const auto* truth = value.get_if<bool>()) return *truth ? "1" : "0";
  const double number = value.AsNumber().value_or(std::numeric_limits<double>::quiet_NaN());
  if (!std::isfinite(number)) return CString(value.ToString());
  return std::signbit(number) ? absl::StrCat("(", value.ToString(), ")") : value.ToString();
}

std::string Macros(const std::vector<CacheEntry>& entries, std::string_view capitals) {
  const Bindings& config = entries[0].decision.winner.config;
  const auto agrees = [&](const CacheEntry& entry) {
    return entry.decision.winner.config == config;
  };
  if (!std::ranges::all_of(entries, agrees)) return "";
  std::string macros = "\n";
  for (const auto& [name, value] : config) {
    if (IsIdentifier(name))
      absl::StrAppend(&macros, "#define ", capitals, "_", name, " ", CLiteral(value), "\n");
  }
  return macros;
}

std::string Row(const CacheEntry& entry, std::string_view array) {
  const AdapterKey adapter = entry.adapter.value_or(AdapterKey());
  return absl::Substitute(
      "  {$0, $1, $2, $3, $4, $5, $6, {$7}, $8},\n", CString(entry.decision.problem),
      CString(entry.shape.value_or(ShapeKey()).ToString()),
      CString(entry.adapter ? ApiName(adapter.api) : ""), CString(adapter.name),
      CString(adapter.driver), CString(entry.program.fingerprint()),
      CNumber(entry.decision.winner.time_ms),
      absl::StrJoin(entry.decision.workgroup_size.value_or(TunerCache::WorkgroupSize()), ", "),
      array);
}

// The row of $_all_bounds_ for one field of a key. `value` is one that the field serves.
std::string BoundsOf(const KeyField& field, const Value& value) {
  int64_t highest = 0;
  if (value.get_if<int64_t>() == nullptr || !absl::SimpleAtoi(field.value, &highest)) {
    return absl::StrCat("  {", CString(field.name), ", 0, 0, ", CString(field.value), "},\n");
  }
  // The last bucket's top is the largest integer, which is one short of a power of two.
  const int64_t lowest = field.bucketed && highest > 1 ? (highest - 1) / 2 + 2 : highest;
  return absl::StrCat("  {", CString(field.name), ", ", CInteger(lowest), ", ", CInteger(highest),
                      ", NULL},\n");
}

// Gathers the header's tables and functions, each distinct one once.
class Tables {
 public:
  explicit Tables(std::string prefix) : prefix_(std::move(prefix)) {}

  void Add(const CacheEntry& entry) {
    decisions_ += Row(entry, ParametersOf(entry.decision.winner.config));
    if (entry.shape) AddCandidates(entry, *entry.shape);
    ++decision_count_;
  }

  std::string Text() const {
    return absl::StrReplaceAll(absl::StrCat(kTemplates[0].text, kTemplates[1].text),
                               {{"$", prefix_},
                                {"@PARAMETERS", parameters_},
                                {"@DECISIONS", decisions_},
                                {"@OPERATIONS", CFunction::Operations(prefix_, uses_math_library_)},
                                {"@FUNCTIONS", functions_},
                                {"@CASES", cases_},
                                {"@BOUNDS", bounds_},
                                {"@CANDIDATES", candidates_},
                                {"@MOST_DEFINITIONS", absl::StrCat(most_definitions_)},
                                {"@MOST_LAUNCHES", absl::StrCat(most_launches_)},
                                {"@MOST_SCRATCH", absl::StrCat(most_scratch_)},
                                {"@MOST_BOUNDS", absl::StrCat(most_bounds_)}});
  }

  std::vector<std::string> Notes() const {
    std::vector<std::string> notes;
    for (const auto& [omission, count] : omissions_) {
      notes.push_back(absl::StrCat(prefix_, "_select leaves out ", count, " configuration(s) of ",
                                   omission.first, ": ", omission.second));
    }
    if (uses_math_library_) notes.emplace_back("The header calls C's math library; link with -lm.");
    return notes;
  }

 private:
  // The array's name.
  std::string ParametersOf(const Bindings& config) {
    std::string rows;
    for (const auto& [name, value] : config) {
      absl::StrAppend(&rows, "  {", CString(name), ", ", CString(value.ToString()), ", ",
                      CNumber(value), "},\n");
    }
    const auto [array, is_new] =
        arrays_.try_emplace(rows, absl::StrCat(prefix_, "_parameters_", arrays_.size()));
    if (is_new) {
      absl::StrAppend(&parameters_, "static const ", prefix_, "_parameter ", array->second,
                      "[] = {\n", rows, "  {NULL, NULL, 0},\n};\n");
    }
    return array->second;
  }

  size_t NumberOf(const ChoiceFunction& function) {
    most_definitions_ = std::max(most_definitions_, function.most_definitions);
    uses_math_library_ |= function.uses_math_library;
    const auto [number, is_new] = numbers_.try_emplace(function.body, numbers_.size());
    if (is_new) {
      const std::string name = absl::StrCat(prefix_, "_fill_", number->second, "_");
      absl::StrAppend(&functions_, "static inline int ", name, "(const long long* shape, ", prefix_,
                      "_choice* choice) {\n", function.body, "}\n\n");
      absl::StrAppend(&cases_, "    case ", number->second, ": return ", name,
                      "(shape, choice);\n");
    }
    return number->second;
  }

  void AddCandidates(const CacheEntry& entry, const ShapeKey& key) {
    const Decision& decision = entry.decision;
    const std::vector<KeyField> fields = key.Fields();
    if (!entry.variant || !decision.evidence ||
        !key.Covers(ShapeKey::Exactly(decision.evidence->shape))) {
      omissions_[{decision.problem,
                  "they were stored without the problem's constraints; run "
                  "`bench tune` on it again, which repeats no trial"}] +=
          1 + decision.runners_up.size();
      return;
    }
    const Rules& rules = entry.variant->rules;
    const Bindings& shape = decision.evidence->shape;
    most_launches_ = std::max(most_launches_, rules.launches.size());
    most_scratch_ = std::max(most_scratch_, rules.lengths.size());
    most_bounds_ = std::max(most_bounds_, fields.size());
    for (const KeyField& field : fields) bounds_ += BoundsOf(field, shape.at(field.name));
    AdapterKey device = entry.adapter.value_or(AdapterKey());
    device.driver.clear();
    const size_t owner =
        owners_.try_emplace({decision.problem, device}, owners_.size()).first->second;
    for (const Choice& choice : decision.Choices()) {
      const absl::StatusOr<ChoiceFunction> function =
          FunctionOf(choice, rules, fields, shape, prefix_);
      if (!function.ok()) {
        ++omissions_[{decision.problem, std::string(function.status().message())}];
        continue;
      }
      absl::SubstituteAndAppend(&candidates_, "  {$0, $1, $2, $3, $4, $5, $6, $7, $8},\n", owner,
                                decision_count_, CString(device.model), device.compute_units,
                                device.memory_gib, bounds_count_, fields.size(),
                                ParametersOf(choice.config), NumberOf(*function));
    }
    bounds_count_ += fields.size();
  }

  const std::string prefix_;
  std::string parameters_;
  std::string decisions_;
  std::string functions_;
  std::string cases_;
  std::string bounds_;
  std::string candidates_;
  size_t decision_count_ = 0;
  size_t bounds_count_ = 0;
  // The sizes of arrays, which C does not allow to be empty.
  size_t most_definitions_ = 1;
  size_t most_launches_ = 1;
  size_t most_scratch_ = 1;
  size_t most_bounds_ = 1;
  bool uses_math_library_ = false;
  std::unordered_map<std::string, std::string> arrays_;  // Names by rows.
  std::map<std::string, size_t> numbers_;                // By the function's body.
  std::map<std::pair<std::string, AdapterKey>, size_t> owners_;
  std::map<std::pair<std::string, std::string>, size_t> omissions_;  // By problem and cause.
};

}  // namespace

absl::StatusOr<CHeader> WriteCHeader(const std::vector<CacheEntry>& entries,
                                     const std::string& prefix) {
  if (!IsIdentifier(prefix)) {
    return absl::InvalidArgumentError(
        absl::StrCat("the prefix ", CString(prefix), " is not a C identifier"));
  }
  Tables tables(prefix);
  for (const CacheEntry& entry : entries) tables.Add(entry);
  const std::string capitals = absl::AsciiStrToUpper(prefix);
  return CHeader{absl::Substitute(kFrame, capitals, Macros(entries, capitals), tables.Text()),
                 tables.Notes()};
}

}  // namespace hone
