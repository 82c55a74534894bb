#include "hone/backends/cuda/type_probe.h"

#include <algorithm>
#include <cstring>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/substitute.h"

namespace hone::cuda {
namespace {

// C++11, since a kernel's options may ask for that. Every name has a prefix, since a parameter's
// macro may have any other.
constexpr std::string_view kTemplates = R"(
#line 1 "hone_probe"
struct __half; struct __half2; struct __nv_bfloat16; struct __nv_bfloat162;
struct __nv_fp8_e4m3; struct __nv_fp8_e5m2;
struct hone_type { unsigned hone_words[6]; };
template <class hone_T> struct hone_number { enum { hone_is = 0 }; };
#define HONE_ONE(hone_T, hone_n) template <> struct hone_number<hone_T> { enum { hone_is = hone_n }; };
#define HONE_THREE(hone_T, hone_V, hone_n) HONE_ONE(hone_T, hone_n) HONE_ONE(hone_V##1, hone_n) \
  HONE_ONE(hone_V##2, hone_n) HONE_ONE(hone_V##3, hone_n)
#define HONE_FOUR(hone_T, hone_V, hone_n) HONE_THREE(hone_T, hone_V, hone_n) HONE_ONE(hone_V##4, hone_n)
HONE_ONE(char, 1) HONE_FOUR(signed char, char, 1) HONE_FOUR(unsigned char, uchar, 2)
HONE_FOUR(short, short, 3) HONE_FOUR(unsigned short, ushort, 4) HONE_FOUR(int, int, 5)
HONE_FOUR(unsigned, uint, 6) HONE_THREE(long, long, 7) HONE_THREE(long long, longlong, 7)
HONE_THREE(unsigned long, ulong, 8) HONE_THREE(unsigned long long, ulonglong, 8)
HONE_ONE(__half, 9) HONE_ONE(__half2, 9) HONE_FOUR(float, float, 10) HONE_THREE(double, double, 11)
HONE_ONE(__nv_bfloat16, 12) HONE_ONE(__nv_bfloat162, 12) HONE_ONE(__nv_fp8_e4m3, 13)
HONE_ONE(__nv_fp8_e5m2, 14) HONE_ONE(bool, 15)
template <class hone_T> struct hone_bare { typedef hone_T hone_is; };
template <class hone_T> struct hone_bare<hone_T const> { typedef hone_T hone_is; };
template <class hone_T> struct hone_bare<hone_T volatile> { typedef hone_T hone_is; };
template <class hone_T> struct hone_bare<hone_T const volatile> { typedef hone_T hone_is; };
template <class hone_T> struct hone_item : hone_bare<hone_T> {};
template <class hone_T, size_t hone_n> struct hone_item<hone_T[hone_n]> : hone_item<hone_T> {};
template <class hone_T> struct hone_item<hone_T&> : hone_item<hone_T> {};
template <class hone_T> struct hone_target : hone_item<hone_T> { enum { hone_points = 0 }; };
template <class hone_T> struct hone_target<hone_T*> : hone_item<hone_T> { enum { hone_points = 1 }; };
template <class hone_T, class = void> struct hone_extent { enum { hone_size = 0, hone_alignment = 0 }; };
template <class hone_T> struct hone_extent<hone_T, decltype(void(sizeof(hone_T)))> {
  enum { hone_size = sizeof(hone_T), hone_alignment = alignof(hone_T) };
};
template <class hone_T, class hone_E = typename hone_target<hone_T>::hone_is>
constexpr hone_type hone_describe(unsigned hone_offset = 0) {
  return {{hone_offset, unsigned(sizeof(hone_T)), hone_target<hone_T>::hone_points, hone_number<hone_E>::hone_is,
           hone_extent<hone_E>::hone_size, hone_extent<hone_E>::hone_alignment}};
}
template <unsigned hone_i, class... hone_P> struct hone_at { typedef void hone_is; };
template <class hone_T, class... hone_P> struct hone_at<0, hone_T, hone_P...> : hone_target<hone_T> {};
template <unsigned hone_i, class hone_T, class... hone_P>
struct hone_at<hone_i, hone_T, hone_P...> : hone_at<hone_i - 1, hone_P...> {};
template <class hone_F> struct hone_kernel;
template <class... hone_P> struct hone_kernel<void (*)(hone_P...)> {
  enum { hone_count = sizeof...(hone_P) };
  template <unsigned hone_i> using hone_parameter = typename hone_at<hone_i, hone_P...>::hone_is;
  struct hone_table { hone_type hone_types[sizeof...(hone_P) + 1]; };
  static constexpr hone_table hone_make() { return {{hone_describe<hone_P>()...}}; }
};
)";

// Describes the field $1 of any type, with zeros for a type that lacks it.
constexpr std::string_view kField = R"(
template <class hone_T, class = void> struct hone_field$0 { static constexpr hone_type hone_make() { return {}; } };
template <class hone_T> struct hone_field$0<hone_T, decltype(void(sizeof(((hone_T*)0)->$1)))> {
  enum { hone_offset = __INTADDR__(&((hone_T*)0)->$1) };
  static constexpr hone_type hone_make() { return hone_describe<decltype(((hone_T*)0)->$1)>(hone_offset); }
};)";

// Reads `.b8 NAME[N] = {1, 0, ...};`, which leaves out zeros at its end. Each table ends in a
// blank.
std::vector<ProbedType> ReadTable(std::string_view ptx, std::string_view name) {
  const std::string opening = absl::StrCat(" ", name, "[");
  const size_t start = ptx.find(opening);
  if (start == std::string_view::npos) return {};
  ptx.remove_prefix(start + opening.size());
  std::vector<uint8_t> bytes;
  size_t size = 0;
  for (const std::string_view word :
       absl::StrSplit(ptx.substr(0, ptx.find(';')), absl::ByAnyChar("] ={,}"), absl::SkipEmpty())) {
    size_t number = 0;
    if (!absl::SimpleAtoi(word, &number)) return {};
    if (size == 0) {
      size = number;
    } else {
      bytes.push_back(static_cast<uint8_t>(number));
    }
  }
  bytes.resize(size);
  std::vector<ProbedType> table(std::max<size_t>(size / sizeof(ProbedType), 1) - 1);
  std::copy_n(bytes.begin(), table.size() * sizeof(ProbedType),
              reinterpret_cast<uint8_t*>(table.data()));
  return table;
}

}  // namespace

std::vector<WholeArgument> Passable(std::span<const DeclaredArgument> declared) {
  std::vector<WholeArgument> wholes = WholeArguments(declared);
  std::erase_if(wholes, [](WholeArgument whole) {
    return whole.front().kind == DeclaredArgument::Kind::kLocalMemory ||
           whole.front().kind == DeclaredArgument::Kind::kSampler;
  });
  return wholes;
}

std::vector<Field> NamedFields(WholeArgument whole) {
  if (whole.front().kind != DeclaredArgument::Kind::kScalar) return whole.front().record.fields;
  std::vector<Field> fields = FieldsOf(whole).fields;
  if (fields.front().name.empty()) fields.clear();
  return fields;
}

std::string ProbeText(std::string_view entry, std::span<const DeclaredArgument> declared,
                      std::span<const std::string> variables) {
  std::string text =
      absl::StrCat(kTemplates, "typedef hone_kernel<decltype(&", entry, ")> hone_entry;");
  const std::vector<WholeArgument> wholes = Passable(declared);
  std::string parts;
  size_t symbols = 0;
  size_t fields = 0;
  for (size_t index = 0; index < wholes.size(); ++index) {
    const DeclaredArgument& first = wholes[index].front();
    // Symbols are parameters too only if the kernel has enough of those.
    std::string owner =
        absl::Substitute("hone_entry::hone_parameter<hone_entry::hone_count == $0 ? $1 : $2>",
                         wholes.size(), index, index - symbols);
    if (first.binding.is_symbol) {
      ++symbols;
      const bool exists = std::ranges::count(variables, first.name) > 0;
      absl::StrAppend(&parts,
                      exists ? absl::StrCat("hone_describe<decltype(", first.name, ")>()") : "{}",
                      ", ");
      if (exists) owner = absl::StrCat("hone_target<decltype(", first.name, ")>::hone_is");
    }
    for (const Field& field : NamedFields(wholes[index])) {
      absl::SubstituteAndAppend(&text, kField, ++fields, field.name);
      absl::StrAppend(&parts, "hone_field", fields, "<", owner, " >::hone_make(), ");
    }
  }
  return absl::StrCat(
      text, "\nextern \"C\" {\n",
      "__device__ hone_entry::hone_table hone_parameters = hone_entry::hone_make();\n",
      "__device__ hone_type hone_parts[] = {", parts, "{}};\n}\n");
}

ProbedTypes ReadProbe(std::string_view ptx) {
  return {ReadTable(ptx, "hone_parameters"), ReadTable(ptx, "hone_parts")};
}

}  // namespace hone::cuda
