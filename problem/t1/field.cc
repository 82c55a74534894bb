#include "hone/problem/t1/field.h"

#include <set>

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

void T1Field::AllowKeys(const Words& keys, const Words& unused) const {
  constexpr size_t kMostNotes = 100;
  if (*this && json_->get_if<Json::Object>() == nullptr) Fail("must be an object");
  std::set<std::string_view> seen;
  Words unknown;
  for (const auto& [key, value] : json_->members()) {
    if (std::ranges::count(keys, key) == 0) {
      if (std::ranges::count(unused, key) == 0) unknown.push_back(key);
    } else if (!seen.insert(key).second) {
      return Fail(absl::StrCat("the key ", key, " is given twice"));
    }
  }
  Words missing = keys;
  std::erase_if(missing, [&](const std::string& key) { return seen.contains(key); });
  for (const std::string& key : unknown) {
    if (const std::string advice = Suggestion(key, missing);
        absl::StrContains(advice, "did you mean")) {
      return Fail(absl::StrCat("unknown key ", key, advice));
    }
    if (reading_->notes.size() < kMostNotes) Note(absl::StrCat("hone does not use the key ", key));
  }
}

}  // namespace hone
