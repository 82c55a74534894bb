#include "hone/problem/outline/shader_interface.h"

#include <vulkan/vulkan_core.h>

#include <algorithm>
#include <bit>
#include <map>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "hone/backends/vulkan/argument_map.h"
#include "hone/backends/vulkan/shader_compiler.h"
#include "hone/backends/vulkan/spirv_module.h"
#include "hone/problem/outline/parameter_guesses.h"
#include "hone/util/status_macros.h"
#include "re2/re2.h"

namespace hone {
namespace {

using Kind = DeclaredArgument::Kind;
using Knob = KernelOutline::Knob;
using vulkan::Binding;
using vulkan::SpecConstant;

// Empty for a float of other than 32 bits.
std::optional<Value> DefaultOf(const SpecConstant& constant,
                               const vulkan::SpirvModule::Instruction& declared) {
  if (constant.type == SpecConstant::Type::kBool)
    return Value(declared.op == spv::Op::OpSpecConstantTrue);
  const uint32_t low = declared.operands[0];
  if (constant.type == SpecConstant::Type::kFloat) {
    return constant.bits == 32
               ? std::optional(Value::FromWord(absl::StrCat(std::bit_cast<float>(low))))
               : std::nullopt;
  }
  if (constant.bits == 64) return Value(low | (uint64_t{declared.operands[1]} << 32));
  return constant.type == SpecConstant::Type::kSigned ? Value(static_cast<int32_t>(low))
                                                      : Value(low);
}

// By id. Several constants may share one, as a named one does with local_size_x_id.
std::map<uint32_t, Knob> ConstantsOf(const vulkan::Shader& shader,
                                     const vulkan::SpirvModule& spirv) {
  std::map<uint32_t, Knob> knobs;
  auto constant = shader.constants.all.begin();
  for (const vulkan::SpirvModule::Instruction& declared : spirv.declarations()) {
    if (!spirv.Decoration(declared.result, spv::Decoration::SpecId)) continue;
    const std::optional<Value> value = DefaultOf(*constant, declared);
    // SPIR-V allows any text as a name, but a parameter's is an identifier.
    const bool is_named = RE2::FullMatch(constant->name, R"([A-Za-z_]\w*)");
    if (value && (is_named || !knobs.contains(constant->id))) {
      knobs[constant->id] = {.name = is_named ? constant->name : "",
                             .origin = Knob::Origin::kFallback,
                             .value = value,
                             .is_in_code = true,
                             .is_constant = true};
    }
    ++constant;
  }
  return knobs;
}

// A shader may view one buffer as A, A_PACKED16 and AV4. The shortest name is usually the plainest.
std::map<std::pair<uint32_t, uint32_t>, std::string> ShortestNames(
    const vulkan::SpirvModule& spirv) {
  std::map<std::pair<uint32_t, uint32_t>, std::string> names;
  for (const vulkan::SpirvModule::Instruction& variable : spirv.declarations()) {
    if (variable.op != spv::Op::OpVariable ||
        !spirv.Decoration(variable.result, spv::Decoration::Binding))
      continue;
    const absl::StatusOr<Binding> view = vulkan::ReflectBinding(spirv, variable);
    if (!view.ok()) continue;
    std::string& name = names[{view->set, view->index}];
    if (name.empty() || view->name.size() < name.size()) name = view->name;
  }
  return names;
}

// The view with the smallest elements, and of those the one with the narrowest numbers.
BufferType FinestType(const std::vector<BufferType>& views) {
  return std::ranges::min(views, {}, [](const BufferType& view) {
    const std::vector<Field>& fields = view.record.fields;
    return std::tuple(fields.empty(), view.record.size,
                      fields.empty() ? 0 : SizeOf(fields.back().type));
  });
}

KernelOutline::Argument ArgumentOf(const Binding& binding) {
  KernelOutline::Argument argument = {.name = binding.name,
                                      .kind = vulkan::ArgumentKind(binding),
                                      .binding = {binding.set, binding.index}};
  if (argument.kind == Kind::kSampler) return argument;
  argument.access = !binding.may_write ? Access::kRead
                    : binding.may_read ? Access::kReadWrite
                                       : Access::kWrite;
  if (!binding.types.empty()) argument.type = FinestType(binding.types);
  const ChannelType channel = IsFloat(binding.sampled_type)                 ? ChannelType::kFloat32
                              : binding.sampled_type == ElementType::kInt32 ? ChannelType::kInt32
                                                                            : ChannelType::kUint32;
  argument.image = {binding.format.value_or(ImageFormat{channel}), binding.image_shape};
  return argument;
}

// The scalars "tint[0]", "tint[1]" and "tint[2]" become one argument again.
void AddPushConstants(const std::vector<vulkan::PushConstant>& constants, KernelOutline& outline) {
  for (const vulkan::PushConstant& constant : constants) {
    const bool is_element = constant.name.ends_with(']');
    const std::string name =
        constant.name.substr(0, is_element ? constant.name.rfind('[') : std::string::npos);
    if (constant.pointee) {
      outline.arguments.push_back({constant.name,
                                   Kind::kBuffer,
                                   Access::kReadWrite,
                                   *constant.pointee,
                                   {},
                                   {.by_address = true}});
    } else if (is_element && !outline.arguments.empty() && outline.arguments.back().name == name) {
      ++outline.arguments.back().type.record.fields[0].count;
    } else {
      outline.arguments.push_back({.name = name, .type = {{{{"", constant.type}}}}});
    }
  }
}

absl::StatusOr<vulkan::Shader> Compile(KernelSource& source, std::span<const Definition> macros,
                                       const KernelOutline& outline) {
  if (outline.is_hlsl) source.options.emplace_back("-xhlsl");
  source.definitions.assign(macros.begin(), macros.end());
  for (const Knob& knob : outline.knobs) {
    if (knob.origin != Knob::Origin::kUndefined) continue;
    source.definitions.push_back({knob.name, LikelyValues(knob, outline).front().ToString()});
  }
  absl::StatusOr<vulkan::Shader> shader =
      vulkan::ShaderCompiler(VK_API_VERSION_1_3).CompileUnspecialized(source);
  if (shader.ok() || IsSpirv(*source.code)) return shader;
  return absl::InvalidArgumentError(absl::StrCat(shader.status().message(),
                                                 "\nIf it needs macros, give them with -D, or name "
                                                 "the file that defines them before this one"));
}

}  // namespace

absl::Status ReadShaderInterface(const Source& source, std::span<const Definition> macros,
                                 KernelOutline& outline) {
  KernelSource kernel = {.name = source.name, .code = source.code, .entry = outline.entry};
  HONE_ASSIGN_OR_RETURN(const vulkan::Shader shader, Compile(kernel, macros, outline));
  HONE_ASSIGN_OR_RETURN(const vulkan::SpirvModule spirv, vulkan::SpirvModule::Parse(shader.words));
  std::map<uint32_t, Knob> constants = ConstantsOf(shader, spirv);
  const auto& size_ids = shader.constants.local_size_ids;
  outline.local.resize(size_ids.size());
  for (size_t axis = 0; axis < size_ids.size(); ++axis) {
    if (!size_ids[axis]) continue;
    const Knob& constant = constants[*size_ids[axis]];
    outline.local[axis] = constant.name;
    outline.can_override_local = false;
    kernel.local[axis] = std::max<int64_t>(1, constant.value.value_or(1).AsInteger().value_or(1));
  }
  for (auto& [id, constant] : constants) {
    if (constant.name.empty() && std::ranges::count(size_ids, id) > 0) continue;
    if (constant.name.empty()) constant.name = absl::StrCat("CONSTANT_ID_", id);
    if (const auto given = std::ranges::find(macros, constant.name, &Definition::name);
        given != macros.end()) {
      constant.origin = Knob::Origin::kGiven;
      constant.value = Value::FromWord(given->value);
    }
    std::erase_if(outline.knobs, [&](const Knob& knob) { return knob.name == constant.name; });
    outline.knobs.push_back(std::move(constant));
  }

  HONE_ASSIGN_OR_RETURN(vulkan::SpecializedShader specialized, vulkan::Specialize(shader, kernel));
  vulkan::ShaderInterface& interface = specialized.interface;
  for (size_t axis = 0; axis < size_ids.size(); ++axis) {
    if (outline.local[axis].empty() && !size_ids[axis])
      outline.local[axis] = absl::StrCat(interface.local[axis]);
  }
  AddPushConstants(interface.push_constants, outline);
  // Other values of the constants may use them.
  std::vector<Binding>& bindings = interface.bindings;
  bindings.insert(bindings.end(), interface.unused_bindings.begin(),
                  interface.unused_bindings.end());
  std::ranges::sort(bindings, {},
                    [](const Binding& each) { return std::pair(each.set, each.index); });
  auto names = ShortestNames(spirv);
  for (Binding& binding : bindings) {
    binding.name = names[{binding.set, binding.index}];
    outline.arguments.push_back(ArgumentOf(binding));
  }
  if (outline.arguments.size() <= kMaxArguments) return absl::OkStatus();
  return absl::InvalidArgumentError(
      absl::StrCat("more arguments than the limit of ", kMaxArguments));
}

}  // namespace hone
