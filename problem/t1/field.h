#ifndef HONE_PROBLEM_T1_FIELD_H_
#define HONE_PROBLEM_T1_FIELD_H_

#include <algorithm>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "hone/problem/source_file.h"
#include "hone/space/expression.h"
#include "hone/util/errors.h"
#include "hone/util/json.h"

namespace hone {

// The state of reading one T1 file. It remembers the first errors and reads on with blanks.
struct T1Reading {
  const std::filesystem::path& path;
  const FileReader& read;  // For the files that it names.
  absl::Status malformed;
  absl::Status cannot_run;  // No obstacle to counting.
  std::vector<std::string> notes;
  // Expression texts: each parameter's list of values, and each dimension of ProblemSize.
  std::map<std::string, std::string> values;
  std::vector<std::string> problem_size;
  size_t translated_bytes = 0;

  // The same expression in hone's terms, without ProblemSize[0] and max(PARAMETER). None once the
  // file's expressions together have grown past kMaxProblemBytes that way.
  std::optional<std::string> Translate(std::string_view expression);
};

// A place in a T1 file, which may be empty.
class T1Field {
 public:
  using Words = std::vector<std::string>;

  T1Field(const Json& json, T1Reading& reading, std::string place = "")
      : json_(&json), reading_(&reading), place_(std::move(place)) {}

  explicit operator bool() const { return !json_->is_null(); }
  const Json& json() const { return *json_; }
  T1Reading& reading() const { return *reading_; }

  // "gemm.json: KernelSpecification.Arguments[2]"
  std::string Origin() const {
    return absl::StrCat(reading_->path.string(), place_.empty() ? "" : ": ", place_);
  }
  absl::Status Error(std::string_view cause) const {
    return At(Origin(), absl::InvalidArgumentError(cause));
  }
  void Fail(std::string_view cause) const { reading_->malformed.Update(Error(cause)); }
  void CannotRun(std::string_view cause) const { reading_->cannot_run.Update(Error(cause)); }
  void Note(std::string_view text) const {
    reading_->notes.push_back(absl::StrCat(Origin(), ": ", text));
  }

  T1Field operator[](std::string_view key) const {
    return {(*json_)[key], *reading_, absl::StrCat(place_, place_.empty() ? "" : ".", key)};
  }
  T1Field Required(std::string_view key) const {
    if (!(*this)[key]) Fail(absl::StrCat("the key ", key, " is missing here"));
    return (*this)[key];
  }

  // T1 allows further keys, so an unknown one is a note. But one that is nearly a missing one of
  // `keys` is taken for a misspelling, which would change the result. `unused` are known to change
  // none.
  void AllowKeys(const Words& keys, const Words& unused = {}) const;

  // One item may stand for a list of one.
  std::vector<T1Field> Items(size_t most = kMaxArguments) const {
    if (json_->items().size() > most) {
      Fail(absl::StrCat("has more items than the limit of ", most));
      return {};
    }
    if (*this && json_->get_if<Json::Array>() == nullptr) return {*this};
    std::vector<T1Field> items;
    for (const Json& item : json_->items()) {
      items.emplace_back(item, *reading_, absl::StrCat(place_, "[", items.size(), "]"));
    }
    return items;
  }

  std::string Text() const {
    if (*this && json_->get_if<std::string>() == nullptr) Fail("must be a string");
    return std::string(json_->text());
  }

  // The one of `choices` that it is, in any letter case. Empty if there is none.
  std::string Choice(const Words& choices) const {
    const std::string word(absl::StripAsciiWhitespace(Text()));
    for (const std::string& choice : choices) {
      if (absl::EqualsIgnoreCase(word, choice)) return choice;
    }
    if (*this) Fail(absl::StrCat("unknown value ", word, Suggestion(word, choices)));
    return "";
  }

  std::optional<double> Number() const {
    const std::optional<double> number = json_->number();
    if (*this && !number) Fail("must be a number");
    return number;
  }

  Value Literal() const {
    const std::optional<Value> value = json_->As<Value>();
    if (*this && !value) Fail("must be a number, a boolean, a string or a list");
    return value.value_or(0);
  }

  // A string is an expression, and anything else stands for itself.
  Expression Formula() const {
    if (json_->get_if<std::string>() == nullptr) return Expression::Literal(Literal(), Origin());
    const std::optional<std::string> text = reading_->Translate(json_->text());
    if (!text) {
      Fail(
          absl::StrCat("with ProblemSize and the parameters' values written out, the expressions "
                       "are longer than the limit of ",
                       kMaxProblemBytes, " bytes"));
    }
    return {text.value_or("0"), Origin()};
  }

 private:
  const Json* json_;
  T1Reading* reading_;
  std::string place_;
};

}  // namespace hone

#endif  // HONE_PROBLEM_T1_FIELD_H_
