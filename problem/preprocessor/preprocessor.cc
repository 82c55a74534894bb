#include "hone/problem/preprocessor/preprocessor.h"

#include <algorithm>
#include <iterator>
#include <utility>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/strip.h"
#include "hone/backends/source_text.h"
#include "hone/problem/preprocessor/constant_expression.h"
#include "hone/problem/preprocessor/macro_table.h"
#include "hone/util/errors.h"
#include "hone/util/status_macros.h"

namespace hone {
namespace {

// Enough to name in a message.
constexpr size_t kMostLacking = 8;

Token Number(bool truth) { return {.kind = Token::Kind::kNumber, .text = truth ? "1" : "0"}; }

class Preprocessor {
 public:
  absl::Status Read(std::string_view name, std::string_view code) {
    file_ = name;
    for (TokenLine& line : Tokenize(code)) {
      if (line.tokens[0] != "#") {
        if (IsActive()) std::ranges::move(line.tokens, std::back_inserter(unexpanded_));
      } else if (line.tokens.size() > 1) {
        const std::string place = absl::StrCat(file_, ":", line.number + line_offset_);
        HONE_RETURN_IF_ERROR(At(place, Directive(line)));
      }
    }
    if (branches_.empty()) return At(name, Flush());
    return At(name, absl::InvalidArgumentError("an #if has no #endif"));
  }

  // What has been read so far was the command line's.
  void StartSource() { result_ = {}; }
  PreprocessedSource Finish() && { return std::move(result_); }

 private:
  struct Branch {
    bool is_active = false;
    bool is_settled = false;     // No later branch of this #if can be taken.
    std::string unless_defined;  // NAME, in the first branch of an `#ifndef NAME`.
    std::set<std::string> lacking;
  };

  bool IsActive() const { return branches_.empty() || branches_.back().is_active; }

  absl::Status Directive(const TokenLine& line) {
    const std::string& word = line.tokens[1].text;
    const TokenSpan rest = TokenSpan(line.tokens).subspan(2);
    if (word == "if" || word == "ifdef" || word == "ifndef") {
      branches_.push_back(
          {.is_settled = !IsActive(),
           .lacking = IsActive() ? std::set<std::string>() : branches_.back().lacking});
      return EnterBranch(word, rest);
    }
    if (word == "elif" || word == "else" || word == "endif") {
      if (branches_.empty())
        return absl::InvalidArgumentError(absl::StrCat("#", word, " has no #if"));
      if (word != "endif") return EnterBranch(word, rest);
      branches_.pop_back();
    } else if (word == "line") {
      // Also where it is skipped, since there it ends an include whose start was skipped too.
      SetLine(rest, line.next_number);
    } else if (!IsActive()) {
      if (word == "define" && !rest.empty() && !branches_.back().lacking.empty()) {
        result_.skipped_for_lack_of[rest[0].text].merge(std::set(branches_.back().lacking));
      }
    } else if (word == "define") {
      return Define(rest);
    } else if (word == "undef" && !rest.empty()) {
      HONE_RETURN_IF_ERROR(Flush());
      macros_.Undefine(rest[0].text);
    } else if (word == "pragma" && rest.size() > 1 && rest[0] == "unroll") {
      unexpanded_.push_back({.kind = Token::Kind::kName, .text = "_Pragma", .follows_space = true});
      unexpanded_.push_back({.text = "("});
      unexpanded_.insert(unexpanded_.end(), rest.begin() + 1, rest.end());
      unexpanded_.push_back({.text = ")"});
    } else if (word == "error") {
      const bool lacks = !branches_.empty() && !branches_.back().lacking.empty();
      return absl::InvalidArgumentError(
          absl::StrCat("#error ", Spelling(rest),
                       lacks ? absl::StrCat("; its #if tests what nothing defines: ",
                                            absl::StrJoin(branches_.back().lacking, ", "))
                             : ""));
    }
    return absl::OkStatus();
  }

  void SetLine(TokenSpan rest, int next_number) {
    if (int number = 0; !rest.empty() && absl::SimpleAtoi(rest[0].text, &number)) {
      line_offset_ = int64_t{number} - next_number;
    }
    if (rest.size() > 1) file_ = absl::StripSuffix(absl::StripPrefix(rest[1].text, "\""), "\"");
  }

  absl::Status Define(TokenSpan rest) {
    HONE_RETURN_IF_ERROR(Flush());
    HONE_RETURN_IF_ERROR(macros_.Define(rest));
    const std::string& name = rest[0].text;
    const bool is_new = result_.defined.insert(name).second;
    if (is_new && !branches_.empty() && branches_.back().unless_defined == name &&
        rest.size() > 1 && rest[1].follows_space) {
      result_.fallbacks.push_back({name, Spelling(rest.subspan(1))});
    }
    return absl::OkStatus();
  }

  absl::Status EnterBranch(std::string_view word, TokenSpan rest) {
    Branch& branch = branches_.back();
    branch.is_active = !branch.is_settled;
    branch.unless_defined.clear();
    if (branch.is_active && word != "else") {
      Tokens condition;
      if (word == "ifndef") condition.push_back({.text = "!"});
      if (word.ends_with("def")) {
        condition.push_back({.kind = Token::Kind::kName, .text = "defined"});
        rest = rest.first(std::min<size_t>(rest.size(), 1));
      }
      condition.insert(condition.end(), rest.begin(), rest.end());
      branch.lacking.clear();
      HONE_ASSIGN_OR_RETURN(branch.is_active, Evaluate(condition, branch));
    }
    branch.is_settled |= branch.is_active;
    return absl::OkStatus();
  }

  // The condition with a number in place of each `defined`.
  Tokens AnswerDefined(TokenSpan condition, Branch& branch) {
    Tokens answered;
    for (size_t at = 0; at < condition.size(); ++at) {
      const bool is_bracketed = at + 1 < condition.size() && condition[at + 1] == "(";
      const size_t name_at = at + (is_bracketed ? 2 : 1);
      if (condition[at] != "defined" || name_at >= condition.size()) {
        answered.push_back(condition[at]);
        continue;
      }
      const std::string& name = condition[name_at].text;
      const size_t last = name_at + (is_bracketed ? 1 : 0);
      if (at == 1 && condition[0] == "!" && last + 1 == condition.size())
        branch.unless_defined = name;
      Record({.name = name, .asks_if_defined = true}, branch);
      answered.push_back(Number(macros_.IsDefined(name)));
      at = last;
    }
    return answered;
  }

  absl::StatusOr<bool> Evaluate(TokenSpan condition, Branch& branch) {
    HONE_ASSIGN_OR_RETURN(const Tokens expanded, macros_.Expand(AnswerDefined(condition, branch)));
    Tokens tokens = AnswerDefined(expanded, branch);
    for (size_t at = 0; at < tokens.size(); ++at) {
      Token& token = tokens[at];
      if (!token.is_name() && token.macro.empty()) continue;
      MacroTest test = {.name = token.is_name() ? token.text : token.macro};
      if (at + 2 < tokens.size() && (tokens[at + 1] == "==" || tokens[at + 1] == "!=")) {
        test.compared_with = EvaluateConstant(TokenSpan(tokens).subspan(at + 2, 1));
      }
      Record(std::move(test), branch);
      if (token.is_name()) token = Number(token == "true");
    }
    if (const std::optional<int64_t> value = EvaluateConstant(tokens)) return *value != 0;
    return absl::InvalidArgumentError(absl::StrCat("cannot evaluate #if ", Spelling(condition)));
  }

  // The test's position is known only once the text before it is expanded, so a token marks it.
  void Record(MacroTest test, Branch& branch) {
    if (!macros_.IsDefined(test.name) && branch.lacking.size() < kMostLacking) {
      branch.lacking.insert(test.name);
    }
    unexpanded_.push_back(
        {.kind = Token::Kind::kCondition, .macro = absl::StrCat(result_.tests.size())});
    result_.tests.push_back(std::move(test));
  }

  // Text waits until a macro is about to change, since a macro's arguments may span an #if.
  absl::Status Flush() {
    HONE_ASSIGN_OR_RETURN(Tokens tokens, macros_.Expand(std::exchange(unexpanded_, {})));
    for (Token& token : tokens) {
      if (size_t test = 0;
          token.kind == Token::Kind::kCondition && absl::SimpleAtoi(token.macro, &test)) {
        result_.tests[test].position = result_.tokens.size();
      } else {
        result_.tokens.push_back(std::move(token));
      }
    }
    return absl::OkStatus();
  }

  MacroTable macros_;
  std::vector<Branch> branches_;
  Tokens unexpanded_;
  std::string file_;
  int64_t line_offset_ = 0;
  PreprocessedSource result_;
};

}  // namespace

absl::StatusOr<PreprocessedSource> Preprocess(std::string_view name, std::string_view code,
                                              std::span<const Definition> macros) {
  Preprocessor preprocessor;
  HONE_RETURN_IF_ERROR(preprocessor.Read("-D", DefineLines(macros)));
  preprocessor.StartSource();
  HONE_RETURN_IF_ERROR(preprocessor.Read(name, code));
  return std::move(preprocessor).Finish();
}

}  // namespace hone
