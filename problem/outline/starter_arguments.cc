#include "hone/problem/outline/starter_arguments.h"

#include <algorithm>
#include <array>
#include <map>
#include <set>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "hone/keys/quoting.h"
#include "hone/problem/outline/parameter_guesses.h"
#include "re2/re2.h"

namespace hone {
namespace {

using Kind = DeclaredArgument::Kind;
using OutlineArgument = KernelOutline::Argument;

// As TOML. A wrong guess should leave the kernel inside its buffers, and with some work to do.
std::string GuessValue(const std::string& path, ElementType type, const KernelOutline& outline) {
  static constexpr LazyRE2 kZero = {
      R"((?i)(has|use|is|base)_.*|.*(offsets?|flags?|mode|start|first|padding)|(.*_)?(off|pad)(_.*)?|offset.*)"};
  static constexpr LazyRE2 kSize = {
      R"((?i)[nmkwh]|n[xyz]|ne|n_.*|num.*|(.*_)?ld[a-d]?|.*(count|len|length|width|height|rows|cols|elements|pitch)|)"
      R"(.*(limits?|extents?|resolution)|(.*_|k|image|array|input|output)?size.?)"};
  const std::string name = path.substr(path.rfind('.') + 1);
  if (type == ElementType::kBool) return "false";
  if (IsFloat(type)) return RE2::PartialMatch(name, "(?i)^eps") ? "1e-5" : "0.5";
  if (RE2::FullMatch(name, *kZero)) return "0";
  const bool is_size = outline.bounds.contains(name) || RE2::FullMatch(name, *kSize);
  return is_size && SizeOf(type) >= sizeof(int32_t) ? "\"n\"" : "1";
}

std::string GuessValues(const std::string& name, const Field& field, const KernelOutline& outline) {
  const std::string one = GuessValue(name, field.type, outline);
  // One value also serves a whole array.
  if (field.count == 1 || field.count > 4) return one;
  return absl::StrCat("[", absl::StrJoin(std::vector(field.count, one), ", "), "]");
}

std::string FieldValues(const RecordType& record, const KernelOutline& outline) {
  const auto append = [&](std::string* out, const Field& field) {
    const bool is_bare = RE2::FullMatch(field.name, R"(\w+)");
    absl::StrAppend(out, is_bare ? field.name : Quoted(field.name), " = ",
                    GuessValues(field.name, field, outline));
  };
  return absl::StrCat("{ ", absl::StrJoin(record.fields, ", ", append), " }");
}

bool IsPlain(const RecordType& record) {
  return record.fields.size() == 1 && record.fields[0].name.empty();
}

std::string ValueKeys(const OutlineArgument& argument, const KernelOutline& outline) {
  const RecordType& record = argument.type.record;
  if (!IsPlain(record))
    return absl::StrCat("type = ", TypeText(record), ", value = ", FieldValues(record, outline));
  return absl::StrCat("type = ", Quoted(TypeText(record.fields[0])),
                      ", value = ", GuessValues(argument.name, record.fields[0], outline));
}

std::string BufferKeys(const OutlineArgument& argument, const KernelOutline& outline) {
  const auto& [record, form] = argument.type;
  std::vector<std::string> factors = WorkgroupFactors(outline);
  if (argument.kind == Kind::kBuffer) factors.assign(outline.local.size(), "n");
  const auto length = [&](uint32_t each) {
    if (argument.length || factors.empty())
      return absl::StrCat("length = ", argument.length.value_or(1) * each);
    const std::string product = absl::StrJoin(factors, " * ");
    return absl::StrCat("length = ",
                        Quoted(each > 1 ? absl::StrCat(each, " * ", product) : product));
  };
  if (record.fields.empty()) return absl::StrCat("type = \"bytes\", ", length(sizeof(float)));
  const ElementType first = record.fields[0].type;
  const bool is_of_one_type =
      std::ranges::all_of(record.fields, [&](const Field& field) { return field.type == first; });
  if (IsPlain(record) || (form == BufferType::Form::kHeaderAndArray && is_of_one_type)) {
    return absl::StrCat("type = ", Quoted(TypeName(first)), ", ",
                        length(record.size / SizeOf(first)));
  }
  if (form == BufferType::Form::kHeaderAndArray) {
    return absl::StrCat("type = \"bytes\", ", length(record.size),
                        argument.access == Access::kWrite ? "" : ", value = 0");
  }
  std::string keys = absl::StrCat("type = ", TypeText(record));
  if (record.size != record.fields.back().end()) absl::StrAppend(&keys, ", stride = ", record.size);
  if (form == BufferType::Form::kArray) return absl::StrCat(keys, ", ", length(1));
  // A block of settings may hold sizes, which random numbers would make unsafe.
  absl::StrAppend(&keys, ", length = 1");
  return argument.access == Access::kWrite
             ? keys
             : absl::StrCat(keys, ", value = ", FieldValues(record, outline));
}

std::string ImageKeys(const ImageType& image, const KernelOutline& outline) {
  const auto side = [&](size_t axis) { return axis < outline.local.size() ? "\"n\"" : "1"; };
  std::vector<std::string> size;
  for (size_t axis = 0; axis < image.shape.dimensions; ++axis) size.emplace_back(side(axis));
  return absl::StrCat("format = ", Quoted(FormatName(image.format)), ", size = [",
                      absl::StrJoin(size, ", "), "]",
                      image.shape.is_array ? absl::StrCat(", layers = ", side(size.size())) : "");
}

// Leaves out what follows from the argument before.
class BindingWriter {
 public:
  std::string Keys(const BindingPoint& binding) {
    if (binding.is_symbol) return ", binding = \"symbol\"";
    if (binding.by_address) return ", binding = \"address\"";
    if (!binding.set || !binding.number) return "";
    std::string keys =
        std::exchange(set_, *binding.set) == *binding.set ? "" : absl::StrCat(", set = ", set_);
    if (std::exchange(next_[set_], *binding.number + 1) != *binding.number)
      absl::StrAppend(&keys, ", binding = ", *binding.number);
    return keys;
  }

 private:
  uint32_t set_ = 0;
  std::map<uint32_t, uint32_t> next_;
};

// Reflection gives names such as "p.size", or none, and may give one twice.
std::string UniqueName(std::string name, std::set<std::string>& taken) {
  RE2::GlobalReplace(&name, RE2(R"(\W+)", RE2::Latin1), "_");
  if (name.empty()) name = "argument";
  std::string unique = name;
  for (int number = 2; !taken.insert(unique).second; ++number)
    unique = absl::StrCat(name, "_", number);
  return unique;
}

}  // namespace

std::string StarterArguments(const KernelOutline& outline) {
  constexpr auto kAccesses =
      std::to_array<std::string_view>({"", "read", "write", "read_write", "scratch", "local"});
  std::string text = "# Values, lengths and sizes are guesses.\nargument = [\n";
  std::set<std::string> names;
  BindingWriter bindings;
  for (const OutlineArgument& argument : outline.arguments) {
    absl::StrAppend(&text, "  { name = ", Quoted(UniqueName(argument.name, names)), ", ");
    if (argument.kind == Kind::kScalar) {
      text += ValueKeys(argument, outline);
    } else if (argument.kind == Kind::kSampler) {
      text += "sampler = {}";
    } else {
      absl::StrAppend(&text,
                      argument.kind == Kind::kImage ? ImageKeys(argument.image, outline)
                                                    : BufferKeys(argument, outline),
                      ", access = ", Quoted(kAccesses[static_cast<size_t>(argument.access)]));
    }
    if (argument.is_sampled_in_texels) text += ", sampler = { normalized = false }";
    absl::StrAppend(&text, bindings.Keys(argument.binding), " },\n");
  }
  return text + "]\n";
}

}  // namespace hone
