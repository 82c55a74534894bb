#include "hone/bench/commands/completions.h"

#include <iostream>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"

namespace hone {
namespace {

// Both scripts follow the words so far down the tree of subcommands, and offer what comes next.
// @CASES sets `flags` and `children` for a path such as "/cache/list". Any other word is a file.
constexpr std::string_view kBash = R"(# bash completions for @NAME
_hone_offers() {
  case $1 in
@CASES  esac
}

_hone() {
  local node='' word flags children current=${COMP_WORDS[COMP_CWORD]}
  _hone_offers ''
  for word in "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
    [[ " ${children[*]} " == *" $word "* ]] && _hone_offers "${node:=}/$word" && node+=/$word
  done
  [[ $current == -* ]] && children=("${flags[@]}")
  mapfile -t COMPREPLY < <(compgen -W "${children[*]}" -- "$current")
}

complete -o default -F _hone @NAME
)";

constexpr std::string_view kZsh = R"(#compdef @NAME
_hone_offers() {
  case $1 in
@CASES  esac
}

local node='' word
local -a flags children
_hone_offers ''
for word in "${(@)words[2,CURRENT-1]}"; do
  (( ${${(@)children%%:*}[(Ie)$word]} )) && node+=/$word && _hone_offers $node
done
if [[ $PREFIX == -* ]]; then
  _describe flag flags
else
  _describe command children || _files
fi
)";

std::string ShellWord(std::string_view text) {
  return absl::StrCat("'", absl::StrReplaceAll(text, {{"'", R"('\'')"}}), "'");
}

// zsh shows each word's help beside it.
void AppendCases(const Subcommand& command, const std::string& path, bool with_help,
                 std::string& cases) {
  const auto offer = [&](std::string_view word, std::string_view help) {
    return ShellWord(with_help ? absl::StrCat(word, ":", help) : std::string(word));
  };
  std::vector<std::string> flags = {offer("--help", "Print the help")};
  if (path.empty()) flags.push_back(offer("--version", "Print the version"));
  for (const Flag& flag : command.flags) {
    for (const std::string_view name : absl::StrSplit(flag.name, ',')) {
      if (name.starts_with('-')) flags.push_back(offer(name, flag.help));
    }
  }
  std::vector<std::string> children;
  for (const Subcommand& child : command.children) {
    children.push_back(offer(child.name, child.summary));
    AppendCases(child, absl::StrCat(path, "/", child.name), with_help, cases);
  }
  absl::StrAppend(&cases, "    ", ShellWord(path), ") flags=(", absl::StrJoin(flags, " "),
                  ") children=(", absl::StrJoin(children, " "), ") ;;\n");
}

absl::Status PrintCompletions(const Subcommand& root, const std::string& shell) {
  if (shell != "bash" && shell != "zsh") {
    return absl::InvalidArgumentError(
        absl::StrCat("there are no completions for ", shell, "; give bash or zsh"));
  }
  std::string cases;
  AppendCases(root, "", /*with_help=*/shell == "zsh", cases);
  std::cout << absl::StrReplaceAll(shell == "zsh" ? kZsh : kBash,
                                   {{"@NAME", root.name}, {"@CASES", cases}});
  return absl::OkStatus();
}

}  // namespace

Subcommand CompletionsCommand(const Subcommand& root) {
  const auto shell = std::make_shared<std::string>();
  return {"completions",
          "Print completions for a shell",
          "bench completions bash",
          {{"SHELL", "bash or zsh", shell.get()}},
          [&root, shell] { return PrintCompletions(root, *shell); }};
}

}  // namespace hone
