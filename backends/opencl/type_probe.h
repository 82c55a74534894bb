#ifndef HONE_BACKENDS_OPENCL_TYPE_PROBE_H_
#define HONE_BACKENDS_OPENCL_TYPE_PROBE_H_

#include <cstdint>
#include <map>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <string_view>

#include "hone/backends/data_type.h"
#include "hone/backends/opencl/cl.h"

namespace hone::opencl {

// A driver names a parameter's type as the source spells it, such as `real` or `Particle*`. To
// learn more, hone appends empty kernels to the source, and puts a constant expression such as
// `sizeof(real)` into the required workgroup size of each. The driver reports that size, so the
// compiler answers, and nothing has to run.

// Constant expressions of OpenCL C.
using Questions = std::set<std::string>;

// The names of those kernels, and of the file that the compiler's log places them in, begin so.
inline constexpr std::string_view kProbeName = "hone_probe";

// What to append to a source. Empty if there are no questions.
std::string ProbeText(const Questions& questions);

// A number, a vector, or an array of either.
struct Numbers {
  ElementType type;
  uint32_t count = 1;

  // A vector of three has the size of one of four.
  uint32_t size() const { return (count == 3 ? 4 : count) * SizeOf(type); }
};

// For a type that is one of OpenCL C's own, such as "float4".
std::optional<Numbers> BuiltInNumbers(std::string_view type);

// Asks one program's compiler about types. An answer is empty unless the program was built with the
// question, and then `asked()` tells what a second build needs.
class TypeProbe {
 public:
  TypeProbe(cl_program program, cl_device_id device) : program_(program), device_(device) {}

  // `member` is a path such as "place" or "lights[1].colour", or empty for the type itself.
  std::optional<uint32_t> SizeOf(std::string_view type, std::string_view member = "");
  std::optional<uint32_t> OffsetOf(std::string_view type, std::string_view member);
  std::optional<uint32_t> AlignmentOf(std::string_view type);
  // Also empty for a struct.
  std::optional<Numbers> NumbersOf(std::string_view type, std::string_view member = "");

  const Questions& asked() const { return asked_; }
  bool answered_all() const { return answered_all_; }
  // Whether a question names a member, which the struct may lack.
  bool asked_for_members() const { return asked_for_members_; }

 private:
  std::optional<uint32_t> Ask(const std::string& question);

  cl_program program_;
  cl_device_id device_;
  Questions asked_;
  bool answered_all_ = true;
  bool asked_for_members_ = false;
};

// The questions that each kernel needed last. A sweep builds them into every later candidate, so
// only its first is built twice. Thread-safe.
class QuestionMemory {
 public:
  struct Entry {
    Questions questions;
    bool compiles = true;  // A compiler that is not Clang may not know the built-ins in them.
  };

  Entry Get(const std::string& kernel) const;
  void Set(const std::string& kernel, Entry entry);

 private:
  mutable std::mutex mutex_;
  std::map<std::string, Entry> entries_;
};

}  // namespace hone::opencl

#endif  // HONE_BACKENDS_OPENCL_TYPE_PROBE_H_
