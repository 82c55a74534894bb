// `bench init`: a first problem file, from what a kernel's source tells.

#include <filesystem>
#include <iostream>
#include <memory>
#include <system_error>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "hone/backends/compiler_options.h"
#include "hone/backends/source_text.h"
#include "hone/bench/commands/commands.h"
#include "hone/problem/outline/outline_reader.h"
#include "hone/problem/outline/starter_file.h"
#include "hone/problem/source_file.h"
#include "hone/util/files.h"
#include "hone/util/status_macros.h"

namespace hone {
namespace {

namespace fs = std::filesystem;

struct InitFlags {
  std::vector<std::string> files;
  std::vector<std::string> macros;
  std::vector<std::string> include_folders;
  std::string entry;
  std::string output;
};

// The paths as a file at `output` must write them.
std::vector<std::string> SeenFrom(const fs::path& output, std::vector<std::string> paths) {
  std::error_code ignored;
  const fs::path folder = fs::absolute(output, ignored).parent_path();
  for (std::string& path : paths) {
    path = fs::proximate(fs::absolute(path, ignored), folder, ignored).generic_string();
  }
  return paths;
}

absl::StatusOr<KernelOutline> Outline(const InitFlags& flags, std::span<const Definition> macros) {
  const std::optional<Api> api = ApiOfSource(flags.files.back());
  if (!api) {
    return absl::InvalidArgumentError(
        absl::StrCat(flags.files.back(),
                     ": give CUDA in a .cu file, OpenCL C in a .cl file, GLSL in a .comp or .glsl ",
                     "file, HLSL in a .hlsl file, or SPIR-V in a .spv file"));
  }
  std::vector<std::string> options;
  for (const std::string& folder : flags.include_folders)
    options.insert(options.end(), {"-I", folder});
  HONE_ASSIGN_OR_RETURN(const Source source, ReadSources("", flags.files, options));
  return OutlineKernel(source, *api, flags.entry, macros);
}

void PrintUndefined(const KernelOutline& outline) {
  std::vector<std::string> names;
  for (const KernelOutline::Knob& knob : outline.knobs) {
    if (knob.origin == KernelOutline::Knob::Origin::kUndefined) names.push_back(knob.name);
  }
  if (names.empty()) return;
  std::cout << "Nothing defines " << absl::StrJoin(names, ", ")
            << ", so each is a parameter. To fix one's value, give it with -D.\n";
}

absl::Status Init(const InitFlags& flags) {
  if (flags.files.empty()) return absl::InvalidArgumentError("KERNEL is required");
  const fs::path kernel = flags.files.back();
  std::vector<Definition> macros;
  for (const std::string& assignment : flags.macros) macros.push_back(DefinitionOf(assignment));
  HONE_ASSIGN_OR_RETURN(const KernelOutline outline, Outline(flags, macros));
  const fs::path output =
      flags.output.empty() ? fs::path(kernel).replace_extension(".toml") : fs::path(flags.output);
  if (std::error_code ignored; fs::exists(fs::symlink_status(output, ignored))) {
    return absl::InvalidArgumentError(
        absl::StrCat(output.string(), " exists already; remove it, or give another --output"));
  }
  const StarterSource source = {
      flags.entry.empty() ? kernel.stem().string() : std::string(FunctionName(flags.entry)),
      SeenFrom(output, flags.files), SeenFrom(output, flags.include_folders), macros};
  HONE_RETURN_IF_ERROR(ReplaceFile(output, StarterFile(outline, source)));
  PrintUndefined(outline);
  std::cout << "Wrote " << output.string()
            << ForUser(". Check its guesses, then give it to `bench tune`.\n");
  return absl::OkStatus();
}

}  // namespace

Subcommand InitCommand() {
  const auto flags = std::make_shared<InitFlags>();
  return {
      "init",
      "Write a starter problem file for a kernel",
      "bench init softmax.comp -D A_TYPE=float -I include",
      {
          {"KERNEL",
           "CUDA, OpenCL C, GLSL, HLSL or SPIR-V. Several files are compiled as one, in order",
           &flags->files},
          {"-D", "Defines a macro: NAME=VALUE, or NAME", &flags->macros},
          {"-I", "A folder to look for includes in", &flags->include_folders},
          {"--entry", "Which kernel, if the source has several, or a template's types: 'k<float>'",
           &flags->entry},
          {"--output", "The file to write; by default the kernel's, as .toml", &flags->output},
      },
      [=] { return Init(*flags); }};
}

}  // namespace hone
