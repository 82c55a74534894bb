#include "hone/cache/recordings/csv_cell.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"

namespace hone {
namespace {

bool NeedsApostrophe(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of('\''), text.size()));
  return text.empty() || text != absl::StripAsciiWhitespace(text) ||
         absl::StrContains("=+-@", text[0]) || ValueOfWord(text).AsNumber().has_value();
}

}  // namespace

std::string CsvCell(const Value& value) {
  std::string text = value.ToString();
  if (value.AsNumber()) return text;
  if (NeedsApostrophe(text)) text = absl::StrCat("'", text);
  // A table whose first name starts with a mark, such as {, could pass for another format.
  const bool starts_plainly = absl::ascii_isalnum(text[0]) || text[0] == '\'';
  if (starts_plainly && text.find_first_of(",;|\t\r\n\v\f\" ") == std::string::npos) return text;
  return absl::StrCat("\"", absl::StrReplaceAll(text, {{"\"", "\"\""}}), "\"");
}

bool IsMarkedAsText(std::string_view word) {
  return word.starts_with('\'') && NeedsApostrophe(word);
}

std::string Unmarked(const std::string& word) { return word.substr(IsMarkedAsText(word) ? 1 : 0); }

Value ValueOfWord(std::string_view word) {
  if (!absl::StrContains(word, ',')) return Value::FromWord(word);
  const Value number = Value::FromWord(absl::StrReplaceAll(word, {{",", "."}}));
  return number.AsNumber().has_value() ? number : Value(std::string(word));
}

std::string Normalised(std::string_view name) {
  return absl::StrReplaceAll(absl::AsciiStrToLower(name), {{" ", "_"}, {"-", "_"}});
}

}  // namespace hone
