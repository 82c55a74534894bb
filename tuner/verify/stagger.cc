#include "hone/tuner/verify/stagger.h"

#include <algorithm>
#include <string>
#include <string_view>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/substitute.h"
#include "hone/backends/source_text.h"
#include "hone/tuner/executable.h"
#include "re2/re2.h"

namespace hone {
namespace {

// A pause is up to three times a read from device memory. Only the first workgroups pause, which
// bounds the cost. The fence is all but never reached, but keeps the compiler from dropping the
// loop.
constexpr std::string_view kStall = R"(
#define HONE_STALL(thread, group, line, fence) { \
  uint hone_x = ((thread) / $0u + 1u) * 2654435761u + (group) * 40503u + (line) * 69069u; \
  hone_x = (hone_x ^ (hone_x >> 15u)) * 2246822519u; \
  uint hone_rounds = (group) < 64u ? (hone_x >> 30u) * 128u : 0u; \
  for (uint hone_i = 0u; hone_i < hone_rounds; ++hone_i) hone_x = (hone_x ^ (hone_x >> 7u)) * 1664525u; \
  if (hone_x == 1u) fence; }
)";

// Code may rely on the threads of a subgroup running in step, and none is wider than this.
uint64_t LanesOf(const KernelSource& source, uint64_t subgroup_size) {
  constexpr uint64_t kWidestSubgroup = 128;
  if (source.subgroup_size != 0) return source.subgroup_size;
  return subgroup_size > 1 ? subgroup_size : kWidestSubgroup;
}

bool CanStagger(const KernelSource& source, Api api, uint64_t subgroup_size) {
  const uint64_t threads = uint64_t{source.local[0]} * source.local[1] * source.local[2];
  if (threads <= LanesOf(source, subgroup_size) || IsBinary(*source.code)) return false;
  const auto words = Identifiers(WithoutComments(*source.code));
  return std::ranges::any_of(TraitsOf(api).dialect.shared_memory_words,
                             [&](std::string_view word) { return words.contains(word); });
}

}  // namespace

bool CanStagger(const Plan& plan, Api api, uint64_t subgroup_size) {
  return std::ranges::any_of(plan.launches, [&](const PlannedLaunch& launch) {
    return CanStagger(SourceOf(launch), api, subgroup_size);
  });
}

KernelSource Staggered(KernelSource source, Api api, uint64_t subgroup_size) {
  static constexpr LazyRE2 kVersion = {R"(^(\s*#\s*version[^\n]*)?)", RE2::Latin1};
  if (!CanStagger(source, api, subgroup_size)) return source;
  const KernelDialect& dialect = TraitsOf(api).dialect;
  std::string code = WithoutComments(*source.code);
  const std::string entry = RE2::QuoteMeta(dialect.fixed_entry.empty() ? FunctionName(source.entry)
                                                                       : dialect.fixed_entry);
  RE2::GlobalReplace(&code, RE2(absl::StrCat(R"(\b)", entry, R"(\s*\([^{};]*\{)"), RE2::Latin1),
                     R"(\0 HONE_STALL_HERE )");
  std::string_view rest = code;
  RE2::Consume(&rest, *kVersion);
  code.insert(code.size() - rest.size(),
              absl::StrCat(absl::Substitute(kStall, LanesOf(source, subgroup_size)),
                           dialect.staggered_barriers));
  source.code = Share(std::move(code));
  return source;
}

}  // namespace hone
