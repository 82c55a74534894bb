#ifndef HONE_BENCH_COMMANDS_COMMAND_H_
#define HONE_BENCH_COMMANDS_COMMAND_H_

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "absl/status/status.h"
#include "absl/time/time.h"

namespace hone {

// A whole number with a lowest value.
struct Count {
  std::optional<int64_t>* value;
  int64_t lowest = 1;
};

struct Flag {
  // "--json", or an upper-case word for a positional argument. A positional string is required.
  std::string name;
  std::string help;
  std::variant<bool*, std::string*, std::vector<std::string>*, Count,
               std::optional<absl::Duration>*>
      target;
};

inline Flag JsonFlag(bool& json) { return {"--json", "Print one JSON object", &json}; }

// A subcommand as data, so that only one file compiles the argument parser.
struct Subcommand {
  std::string name;
  std::string summary;
  std::string example;
  std::vector<Flag> flags;
  // Owns what the flags point to. A bad-input error gives exit status 2, and any other 1.
  std::function<absl::Status()> run;
  std::vector<Subcommand> children;
};

// The program's name as it was started, such as "hone" once it is installed.
std::string StartedAs();
// A message for the user, with the commands that it quotes under that name.
std::string ForUser(std::string_view message);

// Parses the arguments, runs the command that they name, and returns the exit status.
int RunCommandLine(const Subcommand& root, int argc, char** argv);

}  // namespace hone

#endif  // HONE_BENCH_COMMANDS_COMMAND_H_
