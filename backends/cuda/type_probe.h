#ifndef HONE_BACKENDS_CUDA_TYPE_PROBE_H_
#define HONE_BACKENDS_CUDA_TYPE_PROBE_H_

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "hone/backends/data_type.h"
#include "hone/backends/declared_argument.h"
#include "hone/backends/value_arguments.h"

namespace hone::cuda {

// Neither NVRTC nor the driver tells a parameter's type. So hone appends templates to the source,
// which describe the types in tables of constants, and reads those from the PTX.

// A parameter, a variable, or a field of a struct. Arrays count as their elements.
struct ProbedType {
  uint32_t offset = 0;  // Of a field.
  uint32_t size = 0;    // 0 if there is no such thing.
  uint32_t is_pointer = 0;
  // These describe what a pointer points to.
  uint32_t number = 0;  // 1 + the ElementType of a number or a vector, and otherwise 0.
  uint32_t element_size = 0;
  uint32_t alignment = 0;

  std::optional<ElementType> element_type() const {
    return number == 0 ? std::nullopt : std::optional(static_cast<ElementType>(number - 1));
  }
};

// The arguments that can be parameters. Local memory and samplers cannot.
std::vector<WholeArgument> Passable(std::span<const DeclaredArgument> declared);

// The fields that the argument names, as a buffer of records or a struct by value.
std::vector<Field> NamedFields(WholeArgument whole);

struct ProbedTypes {
  std::vector<ProbedType> parameters;
  // For each of Passable: its variable if it is a symbol, and then each of its NamedFields.
  std::vector<ProbedType> parts;
};

// What to append to a source. `variables` are the names of those symbols that the source declares.
std::string ProbeText(std::string_view entry, std::span<const DeclaredArgument> declared,
                      std::span<const std::string> variables);

ProbedTypes ReadProbe(std::string_view ptx);

}  // namespace hone::cuda

#endif  // HONE_BACKENDS_CUDA_TYPE_PROBE_H_
