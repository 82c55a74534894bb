#include "hone/bench/commands/command.h"

#include <cerrno>
#include <iostream>
#include <new>
#include <string_view>

#include "CLI/CLI.hpp"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "hone/util/errors.h"
#include "hone/util/product.h"

namespace hone {
namespace {

constexpr int kRunFailed = 1;
constexpr int kBadInput = 2;

void AddFlag(CLI::App& app, const Flag& flag) {
  const bool positional = !flag.name.starts_with('-');
  const auto add = [&](const std::function<void(const std::string&)>& parse) {
    return app.add_option_function<std::string>(flag.name, parse, flag.help);
  };
  if (auto* const* truth = std::get_if<bool*>(&flag.target)) {
    app.add_flag(flag.name, **truth, flag.help);
  } else if (auto* const* text = std::get_if<std::string*>(&flag.target)) {
    app.add_option(flag.name, **text, flag.help)->required(positional);
  } else if (auto* const* texts = std::get_if<std::vector<std::string>*>(&flag.target)) {
    // Or `--pin A=1 gemm` would take the problem for a pin.
    app.add_option(flag.name, **texts, flag.help)->allow_extra_args(positional);
  } else if (const auto* count = std::get_if<Count>(&flag.target)) {
    add([&flag, count](const std::string& word) {
      if (!absl::SimpleAtoi(word, &count->value->emplace()) || *count->value < count->lowest) {
        throw CLI::ValidationError(
            flag.name, absl::StrCat(word, " is not a whole number of ", count->lowest, " or more"));
      }
    })->type_name("N");
  } else {
    add([&flag](const std::string& word) {
      absl::Duration& duration = std::get<std::optional<absl::Duration>*>(flag.target)->emplace();
      if (!absl::ParseDuration(word, &duration) || duration <= absl::ZeroDuration() ||
          duration == absl::InfiniteDuration()) {
        throw CLI::ValidationError(
            flag.name, absl::StrCat(word, " is not a time with a unit, such as 500ms, 30s or 2m"));
      }
    })->type_name("TIME");
  }
}

void AddCommand(CLI::App& app, const Subcommand& command) {
  app.description(command.summary);
  std::string_view example = command.example;
  const std::string name = absl::ConsumePrefix(&example, "bench ") ? StartedAs() + " " : "";
  app.footer(absl::StrCat("Example: ", name, example));
  for (const Flag& flag : command.flags) AddFlag(app, flag);
  for (const Subcommand& child : command.children)
    AddCommand(*app.add_subcommand(child.name), child);
  app.require_subcommand(command.run ? 0 : 1, 1);
}

absl::Status RunChosen(const CLI::App& app, const Subcommand& command) {
  for (const Subcommand& child : command.children) {
    if (!app.got_subcommand(child.name)) continue;
    for (const Flag& flag : command.flags) {
      if (app.count(flag.name) == 0) continue;
      return absl::InvalidArgumentError(absl::StrCat("put ", flag.name, " after ", child.name));
    }
    return RunChosen(*app.get_subcommand(child.name), child);
  }
  return command.run();
}

}  // namespace

std::string StartedAs() { return program_invocation_short_name; }

std::string ForUser(std::string_view message) {
  // The program for MPI has few of the subcommands that messages name.
  return RenameCommand(message, StartedAs() == "mpi" ? "bench" : StartedAs());
}

int RunCommandLine(const Subcommand& root, int argc, char** argv) {
  CLI::App app("", root.name);
  AddCommand(app, root);
  app.set_version_flag("--version", absl::StrCat(kInstalledCommand, " ", Version()),
                       "Print the version");
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : kBadInput;
  }
  absl::Status status;
  try {
    status = RunChosen(app, root);
  } catch (const std::bad_alloc&) {
    status = absl::ResourceExhaustedError("out of memory; use a smaller input, or allow more");
  }
  if (!std::cout.flush()) status.Update(absl::UnavailableError("cannot write to standard output"));
  if (status.ok()) return 0;
  std::cerr << "error: " << ForUser(status.message()) << "\n";
  return IsBadInput(status) ? kBadInput : kRunFailed;
}

}  // namespace hone
