#include "hone/bench/output/c_header.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/substitute.h"
#include "re2/re2.h"

namespace hone {
namespace {

// $0 is the prefix, $1 the same in capitals, $2 the macros, $3 the parameters and $4 the rows.
constexpr std::string_view kTemplate = R"(/* Tuned configurations, written by `bench export`. */
#ifndef $1_DECISIONS_INCLUDED_
#define $1_DECISIONS_INCLUDED_

#include <stddef.h>
#include <string.h>
$2
typedef struct {
  const char* name;
  const char* text; /* The value as a macro would hold it. */
  double number;    /* 0 if it is not a finite number. */
} $0_parameter;

typedef struct {
  const char* problem;
  const char* shape;
  const char* api; /* These three are empty if the cache named no device. */
  const char* device;
  const char* driver;
  const char* program;
  double time_ms;
  unsigned workgroup_size[3];     /* Zeros if it is not known. */
  const $0_parameter* parameters; /* Ends with a null name. */
} $0_decision;

$3
static const $0_decision $0_decisions[] = {
$4};

/* The first decision that matches, or NULL. A NULL argument matches anything. */
static inline const $0_decision* $0_find(const char* problem, const char* shape, const char* api,
                                         const char* device) {
  for (size_t i = 0; i < sizeof $0_decisions / sizeof *$0_decisions; ++i) {
    const $0_decision* d = &$0_decisions[i];
    if ((!problem || !strcmp(problem, d->problem)) && (!shape || !strcmp(shape, d->shape)) &&
        (!api || !strcmp(api, d->api)) && (!device || !strcmp(device, d->device))) {
      return d;
    }
  }
  return NULL;
}

#endif
)";

bool IsIdentifier(std::string_view name) {
  static constexpr LazyRE2 kIdentifier = {R"([A-Za-z_]\w*)"};
  return RE2::FullMatch(name, *kIdentifier);
}

// Question marks are escaped because C reads some pairs of them as trigraphs.
std::string CString(std::string_view text) {
  return absl::StrCat("\"", absl::StrReplaceAll(absl::CEscape(text), {{"?", "\\?"}}), "\"");
}

std::string CNumber(const Value& value) {
  const double number = value.AsNumber().value_or(0);
  return Value(std::isfinite(number) ? number : 0.0).ToString();
}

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

std::string Parameters(const Bindings& config, std::string_view prefix, std::string_view array) {
  std::string text = absl::StrCat("static const ", prefix, "_parameter ", array, "[] = {\n");
  for (const auto& [name, value] : config) {
    absl::StrAppend(&text, "  {", CString(name), ", ", CString(value.ToString()), ", ",
                    CNumber(value), "},\n");
  }
  return text + "  {NULL, NULL, 0},\n};\n";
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

}  // namespace

absl::StatusOr<std::string> CHeader(const std::vector<CacheEntry>& entries,
                                    std::string_view prefix) {
  if (!IsIdentifier(prefix)) {
    return absl::InvalidArgumentError(
        absl::StrCat("the prefix ", CString(prefix), " is not a C identifier"));
  }
  std::string parameters;
  std::string rows;
  for (size_t i = 0; i < entries.size(); ++i) {
    const std::string array = absl::StrCat(prefix, "_parameters_", i);
    parameters += Parameters(entries[i].decision.winner.config, prefix, array);
    rows += Row(entries[i], array);
  }
  const std::string capitals = absl::AsciiStrToUpper(prefix);
  return absl::Substitute(kTemplate, prefix, capitals, Macros(entries, capitals), parameters, rows);
}

}  // namespace hone
