#include <iostream>
#include <memory>
#include <string>

#include "absl/strings/str_cat.h"
#include "hone/bench/c_header.h"
#include "hone/bench/cache_commands.h"
#include "hone/bench/cache_selection.h"
#include "hone/util/files.h"
#include "hone/util/status_macros.h"

namespace hone {
namespace {

struct Flags : CacheFlags {
  std::string output;
  std::string prefix = "hone";
};

absl::Status Export(const Flags& flags) {
  if (flags.output.ends_with(".toml")) {
    return absl::InvalidArgumentError(absl::StrCat(
        flags.output,
        ": export writes a C header; for a decision file use `bench cache merge --into`"));
  }
  HONE_ASSIGN_OR_RETURN(const std::vector<CacheEntry> entries, flags.SelectedEntries());
  if (entries.empty())
    return absl::NotFoundError("no decision to export; `bench cache list` shows what is stored");
  HONE_ASSIGN_OR_RETURN(const std::string header, CHeader(entries, flags.prefix));
  if (!flags.output.empty()) return ReplaceFile(flags.output, header);
  std::cout << header;
  return absl::OkStatus();
}

}  // namespace

Subcommand ExportCommand() {
  const auto flags = std::make_shared<Flags>();
  return {"export",
          "Write decisions as a C header",
          "bench export gemm H100 --output tuned.h",
          {
              flags->PatternsFlag(),
              flags->FolderFlag(),
              flags->FileFlag(),
              {"--output", "The file to write, in place of standard output", &flags->output},
              {"--prefix", "What the header's names start with", &flags->prefix},
          },
          [=] { return Export(*flags); }};
}

}  // namespace hone
