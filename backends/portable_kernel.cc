#include "hone/backends/portable_kernel.h"

#include <memory>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"

namespace hone {
namespace {

std::string Declare(std::string_view pattern, const PortableKernel::Parameter& parameter,
                    size_t index) {
  return absl::StrReplaceAll(
      pattern,
      {{"$TYPE", parameter.type}, {"$NAME", parameter.name}, {"$INDEX", absl::StrCat(index)}});
}

}  // namespace

KernelSource PortableKernel::SourceFor(Api api) const {
  const KernelDialect& dialect = TraitsOf(api).dialect;
  std::string declared_scalars;
  for (const Parameter& scalar : scalars) declared_scalars += Declare(dialect.scalar, scalar, 0);
  std::vector<std::string> declared_buffers;
  declared_buffers.reserve(buffers.size());
  for (const Parameter& buffer : buffers) {
    declared_buffers.push_back(
        Declare(buffer.is_written ? dialect.output_buffer : dialect.input_buffer, buffer,
                declared_buffers.size()));
  }
  const std::string prologue = absl::StrReplaceAll(
      dialect.prologue, {{"$NAME", name},
                         {"$GROUP_SIZE", absl::StrCat(group_size)},
                         {"$HELPERS", helpers},
                         {"$SCALARS", declared_scalars},
                         {"$BUFFERS", absl::StrJoin(declared_buffers, dialect.between_buffers)}});
  return {.name = name,
          .code = std::make_shared<const std::string>(absl::StrCat(prologue, " {", body, "}\n")),
          .entry = name,
          .local = {group_size, 1, 1}};
}

}  // namespace hone
