#ifndef HONE_PROBLEM_PROBLEM_H_
#define HONE_PROBLEM_PROBLEM_H_

#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "hone/backends/declared_argument.h"
#include "hone/keys/api.h"
#include "hone/problem/element_type.h"
#include "hone/space/expression.h"
#include "hone/space/search_space.h"
#include "hone/space/value.h"

namespace hone {

inline constexpr size_t kMaxShapeValues = 256;
inline constexpr size_t kMaxArguments = 1024;
inline constexpr size_t kMaxLaunches = 64;
inline constexpr size_t kMaxDefines = 256;  // Of one launch.

using SharedBytes = std::shared_ptr<const std::string>;

inline SharedBytes Share(std::string bytes) {
  return std::make_shared<const std::string>(std::move(bytes));
}

enum class Access : uint8_t {
  kScalar,
  kRead,
  kWrite,  // Every element must be written.
  kReadWrite,
  kScratch,  // Passes data between launches. Starts undefined, and is never compared.
  kLocal,    // An OpenCL __local argument, or CUDA's dynamic shared memory.
  kSampler,
  // A buffer of records. Each field is an input or output of its own, named "buffer.field", which
  // launches do not take.
  kRecords,
};

// An element passes if |actual - expected| <= absolute + relative * |expected|.
struct Tolerance {
  std::optional<double> relative;  // By default, from the type.
  std::optional<double> absolute;  // By default, `relative` times a typical expected magnitude.

  bool stated() const { return relative || absolute; }
};

struct ImageSpec {
  ImageType type;
  std::vector<Expression> extent;  // One for each dimension, and then an array's layers.
};

// arguments.h makes those that are images or records.
struct Argument {
  std::string name;
  ElementType type = ElementType::kFloat32;
  Access access = Access::kScalar;
  std::optional<Expression> length;  // In elements. A scalar has none.
  // A scalar's value, or an input's elements by their index `i`.
  std::optional<Expression> value;
  // An input's elements, for the problem's own shape.
  SharedBytes data;
  // The range [low, high) of an input with neither `value` nor `data`.
  std::optional<std::array<double, 2>> random;
  // An output's right elements, for the problem's own shape.
  SharedBytes expected;
  Tolerance tolerance;
  std::string origin;                      // Such as "gemm.toml:12", for messages.
  std::optional<int64_t> seed;             // Of a random input. By default, made from its name.
  std::optional<Expression> random_range;  // In place of `random`: [low, high], from the shape.
  // How many elements make one vector or texel. `value` gives so many, or one for all, and `i` and
  // `count` count in those.
  uint32_t lanes = 1;

  // Only so many of an output's first elements matter. It may read the shape, and the first
  // element of an integer output by that output's name.
  std::optional<Expression> count;
  // Outputs that share this name may come in any order, as long as it is the same for all of them.
  std::string order;

  // What the kernel gets, where that depends on parameters: the name of a type that the elements
  // are converted to, and a length of which `length` is the start.
  std::optional<Expression> kernel_type;
  std::optional<Expression> kernel_length;

  bool reinterpret = false;  // Whether the kernel may declare another type.
  BindingPoint binding;
  RecordType record;               // With fields, `length` counts these, and `type` means nothing.
  std::optional<ImageSpec> image;  // The elements are then its channels, row by row.
  SamplerState sampler;            // Of a sampler, or of an image that a shader samples itself.

  bool states_range() const { return random || random_range; }
  bool is_input() const { return access == Access::kRead || access == Access::kReadWrite; }
  bool is_output() const { return access == Access::kWrite || access == Access::kReadWrite; }
};

struct Source {
  std::string name;
  SharedBytes code;  // With its includes expanded.
  std::vector<std::string> options;
};

// A buffer as a CUDA kernel's CUtensorMap. TensorMap says what the parts mean.
struct TensorMapSpec {
  std::string buffer;
  std::vector<Expression> size;
  std::vector<Expression> strides;  // None if there are no gaps.
  std::vector<Expression> box;
  std::optional<Expression> swizzle_bytes;
};

struct LaunchSpec {
  std::map<Api, Source> sources;
  std::string entry;               // {NAME} stands for a parameter's value.
  std::vector<Expression> local;   // The workgroup size, in one to three dimensions.
  std::vector<Expression> groups;  // The number of workgroups.
  std::optional<Expression> when;
  std::optional<Expression> subgroup_size;
  std::map<std::string, Expression> defines;  // Reach the kernel as parameters do.
  // By default all of them, though for a reference none that is scratch or local.
  std::optional<std::vector<std::string>> arguments;
  std::string origin;
  bool timed = true;  // If not, it only finishes the result, and follows all that are.

  // For CUDA only.
  std::vector<Expression> cluster;  // In workgroups.
  bool cooperative = false;
  // A launch passes each in place of the argument of its name, or where `arguments` names it.
  std::map<std::string, TensorMapSpec> tensor_maps;

  // All that gives its geometry: the sizes of workgroups, grid, cluster, subgroups and tensor maps.
  std::vector<const Expression*> Sizes() const;
};

// A kernel problem as plain data, so that it can travel to other processes.
struct Problem {
  std::string name;
  Bindings shape;
  // Shape values for which a result says nothing about their neighbours.
  std::vector<std::string> exact;
  SearchSpace space;
  Bindings defaults;  // Of all parameters, of some, or of none.
  std::string defaults_origin;
  std::vector<Argument> arguments;
  std::vector<LaunchSpec> launches;
  std::vector<LaunchSpec> reference;  // Launches that compute the right outputs.
  bool warm_cache = false;            // Whether caches keep their contents between timed launches.
  // Parameters that are meant to change the outputs. Each of their values has its own reference.
  std::vector<std::string> changes_result;

  const Argument* FindArgument(std::string_view argument) const;
  // The positions of the argument of this name or, for a vector or struct by value, of its numbers.
  std::vector<size_t> PositionsOf(std::string_view argument) const;
  // The buffer of records that this is a field of, or null.
  const Argument* RecordsOf(const Argument& field) const;
  // The APIs that every launch has a source for.
  std::vector<Api> Apis() const;
  // Changes some of the shape's values.
  absl::Status SetShape(const Bindings& changes);
};

// What expressions can know about the device. The defaults stand in where there is no device.
struct DeviceFacts {
  Api api = Api::kOpenCl;
  bool is_cpu = false;
  uint64_t max_group_size = 1024;
  uint64_t local_memory_bytes = 49152;
  uint64_t subgroup_size = 32;
  uint64_t min_subgroup_size = 32;
  uint64_t max_subgroup_size = 32;
  uint64_t compute_units = 0;
  uint64_t dynamic_local_memory_bytes = 49152;
};

// All that expressions can read besides the parameters.
Bindings Constants(const Bindings& shape, const DeviceFacts& device);

}  // namespace hone

#endif  // HONE_PROBLEM_PROBLEM_H_
