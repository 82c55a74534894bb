#include "hone/keys/key_text.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/strip.h"
#include "hone/keys/quoting.h"

namespace hone {
namespace {

// The length of the word that starts `text`.
size_t WordLength(std::string_view text) {
  const auto is_in_word = [](char letter) {
    return absl::ascii_isalnum(letter) || letter == '_' || letter == '.' || letter == '+' ||
           letter == '-';
  };
  return std::ranges::find_if_not(text, is_in_word) - text.begin();
}

void AppendWordOrQuoted(const std::string& text, std::string& to) {
  if (!text.empty() && WordLength(text) == text.size()) {
    to += text;
  } else {
    to += Quoted(text);
  }
}

std::optional<std::string> ConsumeWordOrQuoted(std::string_view& text) {
  const std::string_view word = text.substr(0, WordLength(text));
  if (word.empty()) return ConsumeQuoted(text);
  text.remove_prefix(word.size());
  return std::string(word);
}

}  // namespace

std::string JoinKeyFields(const std::vector<KeyField>& fields) {
  return absl::StrJoin(fields, " ", [](std::string* out, const KeyField& field) {
    AppendWordOrQuoted(field.name, *out);
    *out += field.bucketed ? "<=" : "=";
    AppendWordOrQuoted(field.value, *out);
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
