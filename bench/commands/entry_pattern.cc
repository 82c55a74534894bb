#include "hone/bench/commands/entry_pattern.h"

#include <algorithm>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "hone/keys/key_text.h"
#include "hone/keys/quoting.h"

namespace hone {
namespace {

constexpr size_t kShortestFingerprint = 8;

bool DescribesDevice(const KeyField& field) {
  return std::ranges::count(
             std::initializer_list<std::string_view>{"api", "vendor", "name", "driver", "model"},
             field.name) > 0;
}

}  // namespace

absl::StatusOr<EntryPattern> EntryPattern::Create(const std::string& text) {
  RE2::Options options(RE2::Quiet);
  options.set_case_sensitive(false);
  EntryPattern pattern;
  pattern.plain_ = std::make_unique<RE2>(text, options);
  if (!pattern.plain_->ok()) {
    return absl::InvalidArgumentError(
        absl::StrCat(Quoted(text), " is not an RE2 pattern: ", pattern.plain_->error()));
  }
  pattern.whole_fields_ =
      std::make_unique<RE2>(absl::StrCat("(?:^| )(?:", text, ")(?: |$)"), options);
  // A number's digits after a point do not start a word.
  pattern.whole_words_ =
      std::make_unique<RE2>(absl::StrCat(R"((?:^|[^\w.])(?:)", text, R"()(?:\W|$))"), options);
  return pattern;
}

void EntryPattern::SetProblems(const std::set<std::string>& problems) {
  is_a_problem_ = std::ranges::any_of(
      problems, [&](const std::string& name) { return RE2::FullMatch(name, *plain_); });
}

bool EntryPattern::Names(const std::string& label) const {
  const std::string& text = plain_->pattern();
  const bool has_field_name = absl::StrContains(text, '=');
  if (text == "." || (has_field_name && RE2::PartialMatch(label, *whole_fields_))) return true;
  const auto is_all_of = [&](const std::string& name) { return RE2::FullMatch(name, *plain_); };
  return std::ranges::any_of(
      SplitKeyFields(label).value_or(std::vector<KeyField>()), [&](const KeyField& field) {
        const std::string start = has_field_name ? field.name + "=" : "";
        if (field.name == "problem") return is_all_of(start + field.value);
        if (is_a_problem_) return false;
        if (field.name == "program") {
          return is_all_of(start + field.value) ||
                 (text.size() >= start.size() + kShortestFingerprint &&
                  absl::StartsWithIgnoreCase(start + field.value, text));
        }
        if (!DescribesDevice(field)) return false;
        const auto [verdict, is_new] = device_verdicts_.try_emplace({field.name, field.value});
        if (is_new) {
          verdict->second =
              RE2::PartialMatch(start + field.value, *whole_words_) ||
              (has_field_name && RE2::PartialMatch(JoinKeyFields({field}), *whole_words_));
        }
        return verdict->second;
      });
}

}  // namespace hone
