#include "hone/backends/data_type.h"

#include <algorithm>

#include "absl/status/status.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "hone/keys/quoting.h"
#include "hone/util/errors.h"

namespace hone {
namespace {

struct Names {
  std::string_view own;
  std::string_view other;  // OpenCL C's, or else another in common use.
};
constexpr auto kNames = std::to_array<Names>({{"int8", "char"},
                                              {"uint8", "uchar"},
                                              {"int16", "short"},
                                              {"uint16", "ushort"},
                                              {"int32", "int"},
                                              {"uint32", "uint"},
                                              {"int64", "long"},
                                              {"uint64", "ulong"},
                                              {"float16", "half"},
                                              {"float32", "float"},
                                              {"float64", "double"},
                                              {"bfloat16", "bf16"},
                                              {"float8_e4m3", "float8_e4m3fn"},
                                              {"float8_e5m2", "bf8"},
                                              {"bool", "boolean"},
                                              {"bytes", "byte"}});

std::string TomlKey(const std::string& name) {
  const auto is_bare = [](char c) { return absl::ascii_isalnum(c) || c == '_'; };
  return std::ranges::all_of(name, is_bare) ? name : Quoted(name);
}

}  // namespace

std::string_view TypeName(ElementType type) { return kNames[static_cast<size_t>(type)].own; }

absl::StatusOr<ElementType> TypeNamed(std::string_view name) {
  std::vector<std::string> known;
  for (const auto& [own, other] : kNames) {
    if (absl::EqualsIgnoreCase(name, own) || absl::EqualsIgnoreCase(name, other)) {
      return static_cast<ElementType>(known.size());
    }
    known.emplace_back(own);
  }
  return absl::InvalidArgumentError(absl::StrCat("unknown type ", name, Suggestion(name, known)));
}

std::string TypeText(const Field& field) {
  if (field.count == 1) return std::string(TypeName(field.type));
  return absl::StrCat(TypeName(field.type), "[", field.count, "]");
}

std::string TypeText(const RecordType& record) {
  uint64_t end = 0;
  const auto append = [&end](std::string* out, const Field& field) {
    absl::StrAppend(out, TomlKey(field.name), " = \"", TypeText(field));
    if (field.offset != end) absl::StrAppend(out, " @ ", field.offset);
    absl::StrAppend(out, "\"");
    end = field.end();
  };
  return absl::StrCat("{ ", absl::StrJoin(record.fields, ", ", append), " }");
}

}  // namespace hone
