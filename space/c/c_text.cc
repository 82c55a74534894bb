#include "hone/space/c/c_text.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "hone/space/value.h"

namespace hone {

// Question marks are escaped because C reads some pairs of them as trigraphs.
std::string CString(std::string_view text) {
  const auto is_plain = [](char letter) { return absl::ascii_isalnum(letter) || letter == '_'; };
  if (std::ranges::all_of(text, is_plain)) return absl::StrCat("\"", text, "\"");
  return absl::StrCat("\"", absl::StrReplaceAll(absl::CEscape(text), {{"?", "\\?"}}), "\"");
}

std::string CInteger(int64_t value) {
  if (value == std::numeric_limits<int64_t>::min()) return absl::StrCat("(", value + 1, "LL - 1)");
  return absl::StrCat(value, "LL");
}

std::string CDouble(double value) { return Value(std::isfinite(value) ? value : 0.0).ToString(); }

}  // namespace hone
