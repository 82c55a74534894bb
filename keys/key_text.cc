#include "hone/keys/key_text.h"

#include <optional>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/strip.h"
#include "hone/keys/quoting.h"
#include "re2/re2.h"

namespace hone {
namespace {

constexpr LazyRE2 kWord = {R"([\w.+-]+)", RE2::Latin1};

std::string WordOrQuoted(const std::string& text) {
  return RE2::FullMatch(text, *kWord) ? text : Quoted(text);
}

std::optional<std::string> ConsumeWordOrQuoted(std::string_view& text) {
  const std::string_view start = text;
  if (!RE2::Consume(&text, *kWord)) return ConsumeQuoted(text);
  return std::string(start.substr(0, start.size() - text.size()));
}

}  // namespace

std::string JoinKeyFields(const std::vector<KeyField>& fields) {
  return absl::StrJoin(fields, " ", [](std::string* out, const KeyField& field) {
    absl::StrAppend(out, WordOrQuoted(field.name), field.bucketed ? "<=" : "=",
                    WordOrQuoted(field.value));
  });
}

absl::StatusOr<std::vector<KeyField>> SplitKeyFields(std::string_view text) {
  std::vector<KeyField> fields;
  for (std::string_view rest = absl::StripAsciiWhitespace(text); !rest.empty();) {
    std::optional<std::string> name = ConsumeWordOrQuoted(rest);
    const bool bucketed = absl::ConsumePrefix(&rest, "<");
    const bool joined = absl::ConsumePrefix(&rest, "=");
    std::optional<std::string> value = ConsumeWordOrQuoted(rest);
    if (!name || !joined || !value || !(rest.empty() || absl::ascii_isspace(rest[0]))) {
      return NotAKey(text, R"(size<=1024 type=f32 name="two words")");
    }
    fields.push_back({*std::move(name), *std::move(value), bucketed});
    rest = absl::StripLeadingAsciiWhitespace(rest);
  }
  return fields;
}

absl::Status NotAKey(std::string_view text, std::string_view example) {
  return absl::InvalidArgumentError(
      absl::StrCat(Quoted(text), " is not a key of the form: ", example));
}

}  // namespace hone
