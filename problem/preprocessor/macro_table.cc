#include "hone/problem/preprocessor/macro_table.h"

#include <algorithm>
#include <iterator>
#include <utility>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "hone/util/status_macros.h"

namespace hone {
namespace {

constexpr int kMaxExpansionDepth = 200;
constexpr size_t kMaxTokens = 2'000'000;
// A long token counts as several.
constexpr size_t kBytesPerToken = 16;

// Appends `right`, with its first token joined to the last one so far.
void Paste(Tokens& left, TokenSpan right) {
  if (right.empty()) return;
  const Token last = left.back();
  left.pop_back();
  // C leaves it open what becomes of two that do not make one token.
  for (TokenLine& line : Tokenize(last.text + right.front().text)) {
    line.tokens.front().follows_space = last.follows_space;
    std::ranges::move(line.tokens, std::back_inserter(left));
  }
  left.insert(left.end(), right.begin() + 1, right.end());
}

}  // namespace

absl::Status MacroTable::Define(TokenSpan definition) {
  if (definition.empty() || !definition[0].is_name()) {
    return absl::InvalidArgumentError("#define needs a name");
  }
  Macro macro;
  TokenSpan body = definition.subspan(1);
  if (!body.empty() && body[0] == "(" && !body[0].follows_space) {
    const TokenSpan list = InsideBrackets(body, 0);
    macro.parameters.emplace();
    for (const TokenSpan parameter : SplitTokens(list, ",")) {
      macro.is_variadic = !parameter.empty() && parameter.back() == "...";
      const bool is_named = !parameter.empty() && parameter[0].is_name();
      macro.parameters->try_emplace(is_named ? parameter[0].text : "__VA_ARGS__",
                                    macro.parameters->size());
    }
    body = body.subspan(std::min(list.size() + 2, body.size()));
  }
  macro.body.assign(body.begin(), body.end());
  const bool is_bracketed = body.size() == 3 && body[0] == "(" && body[2] == ")";
  if (!macro.parameters && (body.size() == 1 || is_bracketed)) {
    macro.body[is_bracketed ? 1 : 0].macro = definition[0].text;
  }
  macros_.insert_or_assign(definition[0].text, std::move(macro));
  return absl::OkStatus();
}

void MacroTable::DropEndsOfMacros(Tokens& pending) {
  for (; !pending.empty() && pending.back().kind == Token::Kind::kEndOfMacro; pending.pop_back()) {
    macros_.at(pending.back().macro).is_expanding = false;
  }
}

std::optional<Token> MacroTable::Next(Tokens& pending) {
  DropEndsOfMacros(pending);
  if (pending.empty()) return {};
  Token token = std::move(pending.back());
  pending.pop_back();
  const auto macro = macros_.find(token.text);
  token.never_expands |= macro != macros_.end() && macro->second.is_expanding;
  return token;
}

absl::StatusOr<std::vector<Tokens>> MacroTable::TakeArguments(const std::string& name,
                                                              const Macro& macro, Tokens& pending) {
  const size_t wanted = macro.parameters->size();
  std::vector<Tokens> arguments(1);
  pending.pop_back();
  int depth = 0;
  for (std::optional<Token> token = Next(pending); !token || depth > 0 || *token != ")";
       token = Next(pending)) {
    if (!token)
      return absl::InvalidArgumentError(absl::StrCat("the macro ", name, "( is never closed"));
    depth += (*token == "(") - (*token == ")");
    if (depth == 0 && *token == "," && (!macro.is_variadic || arguments.size() < wanted)) {
      arguments.emplace_back();
    } else {
      arguments.back().push_back(*std::move(token));
    }
  }
  if (wanted == 0 && arguments.size() == 1 && arguments[0].empty()) arguments.clear();
  if (macro.is_variadic && arguments.size() + 1 == wanted) arguments.emplace_back();
  if (arguments.size() == wanted) return arguments;
  return absl::InvalidArgumentError(absl::StrCat("the macro ", name, " takes ", wanted,
                                                 " arguments, and is given ", arguments.size()));
}

absl::StatusOr<Tokens> MacroTable::Substitute(const Macro& macro,
                                              const std::vector<Tokens>& arguments, int depth) {
  const Tokens& body = macro.body;
  const auto argument_at = [&](size_t at) -> const Tokens* {
    if (!macro.parameters || at >= body.size()) return nullptr;
    const auto found = macro.parameters->find(body[at].text);
    return found == macro.parameters->end() ? nullptr : &arguments[found->second];
  };
  Tokens result;
  size_t operand_start = 0;  // In `result`, of what a ## would join to.
  bool pastes = false;
  for (size_t at = 0; at < body.size(); ++at) {
    if (body[at] == "##") {
      pastes = true;
      continue;
    }
    const bool follows_space = body[at].follows_space;
    Tokens piece = {body[at]};
    if (body[at] == "#" && argument_at(at + 1) != nullptr) {
      piece = {{Token::Kind::kQuoted,
                absl::StrCat("\"", absl::CEscape(Spelling(*argument_at(++at))), "\"")}};
    } else if (const Tokens* argument = argument_at(at)) {
      piece = *argument;
      if (!pastes && (at + 1 == body.size() || body[at + 1] != "##")) {
        HONE_RETURN_IF_ERROR(Charge(piece));
        HONE_ASSIGN_OR_RETURN(piece, Expand(std::move(piece), depth + 1));
      }
    }
    HONE_RETURN_IF_ERROR(Charge(piece));
    if (!piece.empty()) piece.front().follows_space = follows_space;
    if (!pastes) operand_start = result.size();
    if (std::exchange(pastes, false) && result.size() > operand_start) {
      HONE_RETURN_IF_ERROR(Charge(TokenSpan(result).last(1)));
      Paste(result, piece);
    } else {
      std::ranges::move(piece, std::back_inserter(result));
    }
  }
  return result;
}

absl::Status MacroTable::Charge(TokenSpan tokens) {
  ++cost_;
  for (const Token& token : tokens)
    cost_ += 1 + (token.text.size() + token.macro.size()) / kBytesPerToken;
  if (cost_ <= kMaxTokens) return absl::OkStatus();
  return absl::InvalidArgumentError(
      absl::StrCat("its macros make more tokens than the limit of ", kMaxTokens));
}

absl::StatusOr<Tokens> MacroTable::Expand(Tokens tokens, int depth) {
  if (depth > kMaxExpansionDepth) {
    return absl::InvalidArgumentError(absl::StrCat(
        "its macros' arguments are nested deeper than the limit of ", kMaxExpansionDepth));
  }
  Tokens pending = std::move(tokens);
  std::ranges::reverse(pending);
  Tokens result;
  while (std::optional<Token> token = Next(pending)) {
    const auto found = token->never_expands ? macros_.end() : macros_.find(token->text);
    const bool takes_arguments = found != macros_.end() && found->second.parameters;
    if (takes_arguments) DropEndsOfMacros(pending);
    if (found == macros_.end() || (takes_arguments && (pending.empty() || pending.back() != "("))) {
      result.push_back(*std::move(token));
      continue;
    }
    Macro& macro = found->second;
    std::vector<Tokens> arguments;
    if (takes_arguments) {
      HONE_ASSIGN_OR_RETURN(arguments, TakeArguments(token->text, macro, pending));
    }
    HONE_ASSIGN_OR_RETURN(Tokens replacement, Substitute(macro, arguments, depth));
    if (!replacement.empty()) replacement.front().follows_space = token->follows_space;
    macro.is_expanding = true;
    pending.push_back({.kind = Token::Kind::kEndOfMacro, .macro = token->text});
    std::move(replacement.rbegin(), replacement.rend(), std::back_inserter(pending));
  }
  return result;
}

}  // namespace hone
