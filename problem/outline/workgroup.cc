#include "hone/problem/outline/workgroup.h"

#include <algorithm>
#include <array>
#include <optional>
#include <string>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "hone/backends/source_text.h"
#include "hone/problem/outline/c_syntax.h"
#include "hone/problem/preprocessor/constant_expression.h"
#include "re2/re2.h"

namespace hone {
namespace {

using Knob = KernelOutline::Knob;
using Sizes = std::array<TokenSpan, 3>;

// The size in hone's expression language, or nothing if it is not plain arithmetic on knobs.
std::string SizeExpression(TokenSpan tokens, const std::vector<Knob>& knobs) {
  constexpr size_t kMostTokens = 64;
  while (tokens.size() <= kMostTokens && tokens.size() > 2 &&
         ClosingBracket(tokens, 0) + 1 == tokens.size()) {
    tokens = InsideBrackets(tokens, 0);
  }
  if (tokens.size() > kMostTokens) return "";
  std::string text;
  for (const Token& token : tokens) {
    const auto knob =
        std::ranges::find(knobs, token.is_name() ? token.text : token.macro, &Knob::name);
    if (knob != knobs.end() && (tokens.size() == 1 || knob->origin != Knob::Origin::kFixed)) {
      text += knob->name;
    } else if (const std::optional<int64_t> number = EvaluateConstant({&token, 1})) {
      absl::StrAppend(&text, *number);
    } else if (token == "(" || token == ")") {
      text += token.text;
    } else if (absl::StrContains(" + - * / % << >> ", " " + token.text + " ")) {
      absl::StrAppend(&text, token == "/" ? " /" : " ", token.text, " ");
    } else {
      return "";
    }
  }
  return text;
}

// From reqd_work_group_size(X, Y, Z) or numthreads(X, Y, Z).
std::optional<Sizes> SizesInAttribute(TokenSpan head) {
  const auto attribute = std::ranges::find_if(head, [](const Token& token) {
    return token == "reqd_work_group_size" || token == "numthreads";
  });
  const std::vector<TokenSpan> sizes =
      SplitTokens(InsideBrackets(head, attribute - head.begin() + 1), ",");
  if (sizes.size() != 3) return {};
  return Sizes{sizes[0], sizes[1], sizes[2]};
}

// From layout(local_size_x = X, ...).
Sizes SizesInLayout(const std::vector<TokenSpan>& declarations) {
  Sizes sizes;
  for (const TokenSpan declaration : declarations) {
    for (const TokenSpan qualifier : SplitTokens(InsideBrackets(declaration, 1), ",")) {
      for (size_t axis = 0; axis < sizes.size() && qualifier.size() > 2; ++axis) {
        if (qualifier[0].text == std::string("local_size_") + "xyz"[axis])
          sizes[axis] = qualifier.subspan(2);
      }
    }
  }
  return sizes;
}

// By calls such as get_global_id(1), and members such as gl_GlobalInvocationID.xy.
size_t AxesThatAreRead(const KernelCode& code) {
  int64_t highest = 0;
  for (const TokenSpan tokens : code.reached()) {
    for (size_t at = 0; at + 2 < tokens.size(); ++at) {
      const std::string& name = tokens[at].text;
      if (name.starts_with("get_") && name.ends_with("_id")) {
        highest = std::max(highest, EvaluateConstant(tokens.subspan(at + 2, 1)).value_or(0));
      } else if (name == "gl_GlobalInvocationID") {
        const std::string members = tokens[at + 1] == "." ? tokens[at + 2].text : "xyz";
        highest = std::max<int64_t>(highest, *std::ranges::max_element(members) - 'x');
      }
    }
  }
  return std::min<int64_t>(highest, 2) + 1;
}

// Whether threads can tell anything but their global position.
bool SeesWorkgroup(const KernelCode& code) {
  static constexpr LazyRE2 kName = {
      R"((?i)(group)?shared|(__)?local|\w*barrier\w*|\w*sub_?group\w*|wave\w+|work_group_\w+|)"
      R"(gl_(local|workgroup|numworkgroups)\w*|sv_group\w+|get_(local|group|num_groups)\w*)"};
  const auto sees = [](TokenSpan tokens) {
    return std::ranges::any_of(
        tokens, [](const Token& token) { return RE2::FullMatch(token.text, *kName); });
  };
  return std::ranges::any_of(code.reached(), sees);
}

// A CUDA launch chooses the size, but __launch_bounds__ usually has the one that is meant.
void ReadLaunchBounds(const KernelCode& code, KernelOutline& outline) {
  const TokenSpan head = code.head();
  const auto word = std::ranges::find(head, std::string_view("__launch_bounds__"), &Token::text);
  const std::vector<TokenSpan> bounds =
      SplitTokens(InsideBrackets(head, word - head.begin() + 1), ",");
  if (bounds.empty()) return;
  std::string& most = outline.most_threads;
  most = SizeExpression(bounds[0], outline.knobs);
  if (Identifiers(most).empty()) {
    const int64_t number = code.constants().Evaluate(bounds[0]).value_or(0);
    most = number > 0 ? absl::StrCat(number) : "";
    return;
  }
  const auto open_axes = std::ranges::count(outline.local, "");
  std::vector<std::string> factors = {most};
  if (open_axes > 1) factors = absl::StrSplit(most, " * ");
  const auto is_knob = [&](const std::string& factor) {
    return std::ranges::count(outline.knobs, factor, &Knob::name) > 0;
  };
  if (open_axes > 1 && (std::ssize(factors) != open_axes || !std::ranges::all_of(factors, is_knob)))
    return;
  for (const std::string& factor : factors) *std::ranges::find(outline.local, "") = factor;
  most.clear();
}

void ReadThreadBlock(const KernelCode& code, KernelOutline& outline) {
  outline.local = {"", "1", "1"};
  for (const TokenSpan tokens : code.reached()) {
    for (size_t at = 0; at + 2 < tokens.size(); ++at) {
      if (tokens[at + 1] != "." || !IsOneOf(tokens[at], " threadIdx blockIdx ") ||
          !IsOneOf(tokens[at + 2], " y z ")) {
        continue;
      }
      const size_t axis = tokens[at + 2].text[0] - 'x';
      outline.axes = std::max(outline.axes, axis + 1);
      // Where only blocks are told apart, further threads would repeat the work.
      if (tokens[at] == "threadIdx") outline.local[axis].clear();
    }
  }
  ReadLaunchBounds(code, outline);
}

}  // namespace

void ReadWorkgroup(const KernelCode& code, Api api, KernelOutline& outline) {
  if (api == Api::kCuda) return ReadThreadBlock(code, outline);
  std::optional<Sizes> sizes = SizesInAttribute(code.head());
  if (!sizes && api == Api::kOpenCl) {
    outline.local.resize(AxesThatAreRead(code));
    return;
  }
  if (!sizes) sizes = SizesInLayout(code.declarations());
  const auto declares_size = [](TokenSpan tokens) {
    return std::ranges::any_of(
        tokens, [](const Token& token) { return token.text.starts_with("local_size_"); });
  };
  // Some programs, such as ncnn, patch the size into the compiled shader.
  if (sizes->front().empty() && std::ranges::none_of(code.declarations(), declares_size))
    outline.axes = AxesThatAreRead(code);
  for (const TokenSpan size : *sizes) {
    std::string& text = outline.local.emplace_back(SizeExpression(size, outline.knobs));
    if (const std::optional<int64_t> number = EvaluateConstant(size); number && text.empty()) {
      text = absl::StrCat(*number);
    }
  }
  outline.can_override_local = !SeesWorkgroup(code);
}

}  // namespace hone
