#include "hone/backends/declared_argument.h"

#include <array>
#include <cstddef>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "hone/keys/fingerprint.h"

namespace hone {

std::string_view Describe(DeclaredArgument::Kind kind) {
  constexpr auto kKinds = std::to_array<std::string_view>(
      {"a buffer", "a scalar", "local memory", "an image", "a sampler"});
  return kKinds[static_cast<size_t>(kind)];
}

std::string FingerprintOf(std::span<const DeclaredArgument> arguments) {
  Fingerprinter fingerprint;
  for (const auto& [name, kind, type, record, reinterpret, binding, image, sampler, is_written,
                    map] : arguments) {
    // Of a name, only the path to a field matters.
    fingerprint.Add(std::string_view(name).substr(WholeName(name).size()));
    fingerprint.Add(absl::StrCat(kind, " ", type, " ", reinterpret, " ", binding.set.value_or(~0U),
                                 " ", binding.number.value_or(~0U), " ", binding.by_address));
    if (!record.fields.empty()) fingerprint.Add(absl::StrCat(TypeText(record), record.size));
    if (binding.is_symbol) fingerprint.Add("symbol").Add(name);
    if (map) {
      for (const auto* sizes : {&map->size, &map->strides, &map->box}) {
        fingerprint.Add(absl::StrJoin(*sizes, " "));
      }
      fingerprint.Add(absl::StrCat(map->swizzle_bytes));
    }
    if (is_written) fingerprint.Add("written");
    if (kind < DeclaredArgument::Kind::kImage) continue;
    fingerprint.Add(FormatName(image.format)).Add(Describe(image.shape));
    fingerprint.Add(absl::StrCat(sampler.filter, " ", sampler.address, " ", sampler.normalized));
  }
  return fingerprint.Finish();
}

}  // namespace hone
