#include "hone/problem/t1/field.h"

#include "absl/strings/str_join.h"
#include "re2/re2.h"

namespace hone {

std::optional<std::string> T1Reading::Translate(std::string_view expression) {
  static constexpr LazyRE2 kSpecial = {
      R"((?s)(.*?)\b((max|min|len|sum)\s*\(\s*(\w+)\s*\)|ProblemSize\b(?:\s*\[\s*([0-2])\s*\])?))"};
  std::string text;
  std::string before, found, function, argument, index;
  while (translated_bytes + text.size() <= kMaxProblemBytes &&
         RE2::Consume(&expression, *kSpecial, &before, &found, &function, &argument, &index)) {
    const auto sizes = [&] { return absl::StrCat("[", absl::StrJoin(problem_size, ", "), "]"); };
    const auto list = values.find(argument);
    if (list != values.end()) {
      found = function + list->second;
    } else if (argument == "ProblemSize") {
      found = absl::StrCat(function, "(", sizes(), ")");
    } else if (function.empty() && !index.empty()) {
      const size_t axis = index[0] - '0';
      if (axis < problem_size.size()) found = problem_size[axis];
    } else if (function.empty() && !problem_size.empty()) {
      found = problem_size.size() == 1 ? problem_size.front() : sizes();
    }
    absl::StrAppend(&text, before, found);
  }
  text += expression;
  translated_bytes += text.size();
  if (translated_bytes > kMaxProblemBytes) return {};
  return text;
}

}  // namespace hone
