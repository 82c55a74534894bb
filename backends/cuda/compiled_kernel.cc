#include "hone/backends/cuda/compiled_kernel.h"

#include <vector>

#include "absl/status/status.h"
#include "absl/strings/escaping.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"

namespace hone::cuda {
namespace {

// A binary is these lines of text, and then the image.
enum Line : uint8_t { kHeading, kEntry, kVariables, kParameters, kParts, kSpills, kImage };

constexpr std::string_view kUnknown = "?";

// The answers of the type probe hold only for the arguments that it asked about.
std::string Heading(const KernelSource& source) {
  return "hone CUDA kernel 1 " + FingerprintOf(source.arguments);
}

std::string TableText(const std::vector<ProbedType>& table) {
  return absl::BytesToHexString(
      {reinterpret_cast<const char*>(table.data()), table.size() * sizeof(ProbedType)});
}

bool ParseTable(std::string_view text, std::vector<ProbedType>& table) {
  std::string bytes;
  if (!absl::HexStringToBytes(text, &bytes) || bytes.size() % sizeof(ProbedType) != 0) return false;
  table.resize(bytes.size() / sizeof(ProbedType));
  bytes.copy(reinterpret_cast<char*>(table.data()), bytes.size());
  return true;
}

}  // namespace

std::string CompiledKernel::Encode(const KernelSource& source) const {
  return absl::StrJoin(
      {Heading(source), entry, absl::StrJoin(variables, " ", absl::PairFormatter("=")),
       types ? TableText(types->parameters) : std::string(kUnknown),
       types ? TableText(types->parts) : "",
       spill_bytes ? absl::StrCat(*spill_bytes) : std::string(kUnknown), image},
      "\n");
}

absl::StatusOr<CompiledKernel> CompiledKernel::Decode(const KernelSource& source,
                                                      std::string_view binary) {
  const absl::Status foreign = absl::InvalidArgumentError("the binary is not this kernel's");
  const std::vector<std::string_view> lines = absl::StrSplit(binary, absl::MaxSplits('\n', kImage));
  if (lines.size() <= kImage || lines[kHeading] != Heading(source)) return foreign;
  CompiledKernel kernel = {.image = std::string(lines[kImage]),
                           .entry = std::string(lines[kEntry])};
  for (const std::string_view pair : absl::StrSplit(lines[kVariables], ' ', absl::SkipEmpty())) {
    kernel.variables.insert(absl::StrSplit(pair, '='));
  }
  if (uint32_t bytes = 0; absl::SimpleAtoi(lines[kSpills], &bytes)) kernel.spill_bytes = bytes;
  if (lines[kParameters] == kUnknown) return kernel;
  ProbedTypes& types = kernel.types.emplace();
  if (!ParseTable(lines[kParameters], types.parameters) ||
      !ParseTable(lines[kParts], types.parts)) {
    return foreign;
  }
  return kernel;
}

}  // namespace hone::cuda
