#include "hone/backends/opencl/type_probe.h"

#include <array>
#include <cstddef>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "absl/strings/substitute.h"
#include "hone/backends/opencl/handles.h"
#include "hone/keys/fingerprint.h"

namespace hone::opencl {
namespace {

// In the order of ElementType.
constexpr auto kScalars =
    std::to_array<std::string_view>({"char", "uchar", "short", "ushort", "int", "uint", "long",
                                     "ulong", "half", "float", "double"});

// An answer is split over two axes, which keeps a usual one within every device's limits.
constexpr uint32_t kFirstAxis = 64;
// HONE_KIND is 0 for other types, or else 1 + the ElementType, plus this for a vector of three.
constexpr uint32_t kVectorOfThree = 16;

constexpr std::string_view kMacros = R"(
#define HONE_IS(T, U) (__builtin_types_compatible_p(T, U) + __builtin_types_compatible_p(T, U[]))
#define HONE_AS(T, S, kind) (__builtin_types_compatible_p(T, S##3) * 16 + kind * (HONE_IS(T, S) + \
  HONE_IS(T, S##2) + HONE_IS(T, S##3) + HONE_IS(T, S##4) + HONE_IS(T, S##8) + HONE_IS(T, S##16)))
#ifdef cl_khr_fp16
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#define HONE_AS_HALF(T) HONE_AS(T, half, 9)
#else
#define HONE_AS_HALF(T) (9 * __builtin_types_compatible_p(T, half))
#endif
#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#define HONE_AS_DOUBLE(T) HONE_AS(T, double, 11)
#else
#define HONE_AS_DOUBLE(T) 0
#endif
#define HONE_KIND(T) (HONE_IS(T, signed char) + HONE_AS(T, char, 1) + HONE_AS(T, uchar, 2) + \
  HONE_AS(T, short, 3) + HONE_AS(T, ushort, 4) + HONE_AS(T, int, 5) + HONE_AS(T, uint, 6) + \
  HONE_AS(T, long, 7) + HONE_AS(T, ulong, 8) + HONE_AS_HALF(T) + HONE_AS(T, float, 10) + \
  HONE_AS_DOUBLE(T))
)";

std::string KernelName(const std::string& question) {
  return absl::StrCat(kProbeName, "_", Fingerprinter().Add(question).Finish().substr(0, 12));
}

std::string TypeOf(std::string_view type, std::string_view member) {
  if (member.empty()) return std::string(type);
  return absl::Substitute("__typeof__((($0*)0)->$1)", type, member);
}

}  // namespace

std::string ProbeText(const Questions& questions) {
  if (questions.empty()) return "";
  std::string text = absl::StrCat("\n\n#line 1 \"", kProbeName, "\"", kMacros);
  for (const std::string& question : questions) {
    absl::SubstituteAndAppend(&text,
                              "enum { $0_is = $1 };\n__kernel __attribute__((reqd_work_group_size("
                              "$0_is % $2 + 1, $0_is / $2 + 1, 1))) void $0(void) {}\n",
                              KernelName(question), question, kFirstAxis);
  }
  return text;
}

std::optional<Numbers> BuiltInNumbers(std::string_view type) {
  absl::ConsumePrefix(&type, "atomic_");
  if (type == "bool") return Numbers{ElementType::kBool};
  for (size_t index = 0; index < kScalars.size(); ++index) {
    std::string_view lanes = type;
    if (!absl::ConsumePrefix(&lanes, kScalars[index])) continue;
    for (const uint32_t count : {1, 2, 3, 4, 8, 16}) {
      if (lanes == (count == 1 ? "" : absl::StrCat(count))) {
        return Numbers{static_cast<ElementType>(index), count};
      }
    }
  }
  return std::nullopt;
}

std::optional<uint32_t> TypeProbe::Ask(const std::string& question) {
  asked_.insert(question);
  const std::string name = KernelName(question);
  std::array<size_t, 3> size{};
  // Asking for a kernel that is not there is an error, which checking tools report.
  if (absl::StrContains(QueryText(clGetProgramInfo, program_, CL_PROGRAM_KERNEL_NAMES), name)) {
    const OwnedKernel kernel(clCreateKernel(program_, name.c_str(), nullptr));
    size = Query<std::array<size_t, 3>>(clGetKernelWorkGroupInfo, kernel.get(), device_,
                                        CL_KERNEL_COMPILE_WORK_GROUP_SIZE);
  }
  if (size[0] != 0) return size[0] - 1 + ((size[1] - 1) * kFirstAxis);
  answered_all_ = false;
  return std::nullopt;
}

std::optional<uint32_t> TypeProbe::SizeOf(std::string_view type, std::string_view member) {
  if (const std::optional<Numbers> numbers = member.empty() ? BuiltInNumbers(type) : std::nullopt) {
    return numbers->size();
  }
  return Ask(absl::StrCat("sizeof(", TypeOf(type, member), ")"));
}

std::optional<uint32_t> TypeProbe::OffsetOf(std::string_view type, std::string_view member) {
  if (member.empty()) return 0;
  asked_for_members_ = true;
  return Ask(absl::StrCat("__builtin_offsetof(", type, ", ", member, ")"));
}

std::optional<uint32_t> TypeProbe::AlignmentOf(std::string_view type) {
  return Ask(absl::StrCat("__alignof__(", type, ")"));
}

std::optional<Numbers> TypeProbe::NumbersOf(std::string_view type, std::string_view member) {
  if (const std::optional<Numbers> numbers = member.empty() ? BuiltInNumbers(type) : std::nullopt) {
    return numbers;
  }
  const uint32_t kind = Ask(absl::StrCat("HONE_KIND(", TypeOf(type, member), ")")).value_or(0);
  const std::optional<uint32_t> size = SizeOf(type, member);
  if (kind == 0 || !size) return std::nullopt;
  const auto element = static_cast<ElementType>((kind % kVectorOfThree) - 1);
  return Numbers{element,
                 kind > kVectorOfThree ? 3 : static_cast<uint32_t>(*size / hone::SizeOf(element))};
}

QuestionMemory::Entry QuestionMemory::Get(const std::string& kernel) const {
  const std::scoped_lock lock(mutex_);
  const auto found = entries_.find(kernel);
  return found == entries_.end() ? Entry() : found->second;
}

void QuestionMemory::Set(const std::string& kernel, Entry entry) {
  constexpr size_t kMostKernels = 1024;
  const std::scoped_lock lock(mutex_);
  if (entries_.size() >= kMostKernels) entries_.clear();
  entries_[kernel] = std::move(entry);
}

}  // namespace hone::opencl
