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
  kLocal,    // An OpenCL __local argument.
};

// An element passes if |actual - expected| <= absolute + relative * |expected|.
struct Tolerance {
  std::optional<double> relative;  // By default, from the type.
  std::optional<double> absolute;  // By default, `relative` times a typical expected magnitude.

  bool stated() const { return relative || absolute; }
};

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
  std::string origin;           // Such as "gemm.toml:12", for messages.
  std::optional<int64_t> seed;  // Of a random input. By default, made from its name.

  bool is_input() const { return access == Access::kRead || access == Access::kReadWrite; }
  bool is_output() const { return access == Access::kWrite || access == Access::kReadWrite; }
};

struct Source {
  std::string name;
  SharedBytes code;  // With its includes expanded.
  std::vector<std::string> options;
};

struct LaunchSpec {
  std::map<Api, Source> sources;
  std::string entry;
  std::vector<Expression> local;   // The workgroup size, in one to three dimensions.
  std::vector<Expression> groups;  // The number of workgroups.
  std::optional<Expression> when;
  std::optional<Expression> subgroup_size;
  std::map<std::string, Expression> defines;  // Reach the kernel as parameters do.
  // By default all of them, though for a reference none that is scratch or local.
  std::optional<std::vector<std::string>> arguments;
  std::string origin;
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
};

// All that expressions can read besides the parameters.
Bindings Constants(const Bindings& shape, const DeviceFacts& device);

}  // namespace hone

#endif  // HONE_PROBLEM_PROBLEM_H_
