#include "hone/backends/vulkan/reflection.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "hone/backends/vulkan/binding.h"
#include "hone/backends/vulkan/spirv_module.h"
#include "hone/backends/vulkan/type_layout.h"
#include "hone/util/errors.h"
#include "hone/util/status_macros.h"

namespace hone::vulkan {
namespace {

using spv::Decoration;
using spv::Op;
using spv::StorageClass;
using Instruction = SpirvModule::Instruction;

struct EntryPoint {
  std::string name;
  uint32_t function = 0;
  std::span<const uint32_t> local_size;  // Literals, unless `local_size_is_ids`.
  bool local_size_is_ids = false;
};

absl::StatusOr<EntryPoint> FindEntryPoint(const SpirvModule& spirv, std::string_view wanted) {
  std::vector<std::string> names;
  EntryPoint entry;
  for (const Instruction& declared : spirv.declarations()) {
    if (declared.op != Op::OpEntryPoint ||
        declared.operands[0] != Word(spv::ExecutionModel::GLCompute))
      continue;
    names.push_back(SpirvModule::Text(declared.operands.subspan(2)));
    if (names.size() == 1 || names.back() == wanted) entry = {names.back(), declared.operands[1]};
  }
  if (names.empty()) return absl::InvalidArgumentError("there is no compute shader in the SPIR-V");
  if (names.size() > 1 && entry.name != wanted) {
    return absl::InvalidArgumentError(
        absl::StrCat("there is no entry point named \"", wanted, "\"", Suggestion(wanted, names)));
  }
  // The built-in, which comes later in a module, overrides the execution modes.
  for (const Instruction& declared : spirv.declarations()) {
    if ((declared.op == Op::OpExecutionMode || declared.op == Op::OpExecutionModeId) &&
        declared.operands[0] == entry.function &&
        (declared.operands[1] == Word(spv::ExecutionMode::LocalSize) ||
         declared.operands[1] == Word(spv::ExecutionMode::LocalSizeId))) {
      entry.local_size = declared.operands.subspan(2);
      entry.local_size_is_ids = declared.operands[1] == Word(spv::ExecutionMode::LocalSizeId);
    } else if ((declared.op == Op::OpConstantComposite ||
                declared.op == Op::OpSpecConstantComposite) &&
               spirv.Decoration(declared.result, Decoration::BuiltIn) ==
                   Word(spv::BuiltIn::WorkgroupSize)) {
      entry.local_size = declared.operands;
      entry.local_size_is_ids = true;
    }
  }
  if (entry.local_size.size() != 3) {
    return absl::InvalidArgumentError("the shader declares no workgroup size");
  }
  return entry;
}

// The ids that an entry point reaches.
struct Uses {
  absl::flat_hash_set<uint32_t> used;
  absl::flat_hash_set<uint32_t> measured;
  bool measures_indirectly = false;  // Through a pointer, which may be to any buffer.
};

Uses UsesOf(const SpirvModule& spirv, uint32_t entry_function) {
  Uses uses;
  for (std::vector<uint32_t> pending = {entry_function}; !pending.empty();) {
    const uint32_t id = pending.back();
    pending.pop_back();
    const SpirvModule::Function* function = spirv.FindFunction(id);
    if (!uses.used.insert(id).second || function == nullptr) continue;
    pending.insert(pending.end(), function->used_ids.begin(), function->used_ids.end());
    for (const uint32_t block : function->measured_ids) {
      uses.measured.insert(block);
      uses.measures_indirectly |= spirv.Declaration(block).op != Op::OpVariable;
    }
  }
  return uses;
}

// Several variables may view one buffer as different types.
absl::Status AddBinding(Binding binding, std::vector<Binding>& bindings) {
  const auto place_of = [](const Binding& each) { return std::pair(each.set, each.index); };
  const auto place = std::ranges::lower_bound(bindings, place_of(binding), {}, place_of);
  if (place == bindings.end() || place_of(*place) != place_of(binding)) {
    bindings.insert(place, std::move(binding));
    return absl::OkStatus();
  }
  if (place->kind != binding.kind) {
    return absl::InvalidArgumentError(absl::StrCat(
        PlaceText(binding), " is both ", Describe(place->kind), " and ", Describe(binding.kind)));
  }
  place->length_is_read |= binding.length_is_read;
  place->may_read |= binding.may_read;
  place->may_write |= binding.may_write;
  place->types.insert(place->types.end(), binding.types.begin(), binding.types.end());
  return absl::OkStatus();
}

bool TakesBinding(const Instruction& variable) {
  const auto storage = static_cast<StorageClass>(variable.operands[0]);
  return storage == StorageClass::StorageBuffer || storage == StorageClass::Uniform ||
         storage == StorageClass::UniformConstant;
}

// A view that only other constants use still tells what the buffer may hold. Whatever hone cannot
// bind does no harm here.
void AddUnusedBindings(const SpirvModule& spirv, const Uses& uses, ShaderInterface& shader) {
  for (const Instruction& variable : spirv.declarations()) {
    if (variable.op != Op::OpVariable || uses.used.contains(variable.result) ||
        !TakesBinding(variable)) {
      continue;
    }
    absl::StatusOr<Binding> binding = ReflectBinding(spirv, variable);
    if (!binding.ok()) continue;
    const bool is_used =
        PositionOf(binding->set, binding->index, shader.bindings) < shader.bindings.size();
    AddBinding(*std::move(binding), is_used ? shader.bindings : shader.unused_bindings)
        .IgnoreError();
  }
}

absl::Status AddVariables(const SpirvModule& spirv, const Uses& uses, ShaderInterface& shader) {
  Extent shared;
  for (const Instruction& variable : spirv.declarations()) {
    if (variable.op != Op::OpVariable || !uses.used.contains(variable.result)) continue;
    const auto storage = static_cast<StorageClass>(variable.operands[0]);
    const uint32_t type = spirv.ValueType(variable);
    if (storage == StorageClass::Workgroup) {
      HONE_ASSIGN_OR_RETURN(const Extent extent, ExtentOf(spirv, type));
      shared.Append(extent);
    } else if (storage == StorageClass::PushConstant) {
      HONE_ASSIGN_OR_RETURN(shader.push_constants, ScalarsOf(spirv, type));
    } else if (TakesBinding(variable)) {
      HONE_ASSIGN_OR_RETURN(Binding binding, ReflectBinding(spirv, variable));
      binding.length_is_read = uses.measures_indirectly || uses.measured.contains(variable.result);
      HONE_RETURN_IF_ERROR(AddBinding(std::move(binding), shader.bindings));
    }
  }
  AddUnusedBindings(spirv, uses, shader);
  shader.shared_bytes = shared.size;
  for (const PushConstant& constant : shader.push_constants) {
    shader.push_bytes =
        std::max(shader.push_bytes, (constant.offset + constant.size() + 3) / 4 * 4);
  }
  return absl::OkStatus();
}

// Devices have wide and floating-point atomics for each kind of memory separately, which the
// capabilities do not tell apart. Such as "shaderSharedFloat32AtomicAdd".
std::optional<std::string> FeatureFor(const SpirvModule& spirv, const SpirvModule::Atomic& atomic) {
  const Instruction& pointer = spirv.Declaration(atomic.pointer_type);
  if (pointer.op != Op::OpTypePointer) return std::nullopt;
  const auto storage = static_cast<StorageClass>(pointer.operands[0]);
  const std::string_view memory = storage == StorageClass::Workgroup ? "Shared"
                                  : storage == StorageClass::Image   ? "Image"
                                                                     : "Buffer";
  const Instruction& value = spirv.Declaration(pointer.operands[1]);
  if (value.op == Op::OpTypeInt && value.operands[0] == 64) {
    return absl::StrCat("shader", memory, "Int64Atomics");
  }
  if (value.op != Op::OpTypeFloat) return std::nullopt;
  const bool is_extreme = atomic.op == Op::OpAtomicFMinEXT || atomic.op == Op::OpAtomicFMaxEXT;
  const std::string_view operation = atomic.op == Op::OpAtomicFAddEXT ? "AtomicAdd"
                                     : is_extreme                     ? "AtomicMinMax"
                                                                      : "Atomics";
  return absl::StrCat("shader", memory, "Float", value.operands[0], operation);
}

SpecConstant::Type TypeOf(const Instruction& type) {
  if (type.op == Op::OpTypeBool) return SpecConstant::Type::kBool;
  if (type.op == Op::OpTypeFloat) return SpecConstant::Type::kFloat;
  return type.operands[1] != 0 ? SpecConstant::Type::kSigned : SpecConstant::Type::kUnsigned;
}

}  // namespace

absl::StatusOr<ShaderConstants> ReflectConstants(const SpirvModule& spirv, std::string_view entry) {
  HONE_ASSIGN_OR_RETURN(const EntryPoint entry_point, FindEntryPoint(spirv, entry));
  ShaderConstants constants;
  for (const Instruction& declared : spirv.declarations()) {
    const std::optional<uint32_t> id = spirv.Decoration(declared.result, Decoration::SpecId);
    if (!id.has_value()) continue;
    const Instruction& type = spirv.Declaration(declared.type);
    constants.all.push_back({*id, spirv.Name(declared.result), TypeOf(type),
                             type.op == Op::OpTypeBool ? 1 : type.operands[0]});
  }
  for (size_t axis = 0; entry_point.local_size_is_ids && axis < 3; ++axis) {
    constants.local_size_ids[axis] =
        spirv.Decoration(entry_point.local_size[axis], Decoration::SpecId);
  }
  return constants;
}

absl::StatusOr<ShaderInterface> ReflectInterface(const SpirvModule& spirv, std::string_view entry) {
  HONE_ASSIGN_OR_RETURN(const EntryPoint entry_point, FindEntryPoint(spirv, entry));
  ShaderInterface shader{.entry = entry_point.name, .version = spirv.version()};
  for (size_t axis = 0; axis < 3; ++axis) {
    const uint32_t size = entry_point.local_size[axis];
    HONE_ASSIGN_OR_RETURN(shader.local[axis],
                          entry_point.local_size_is_ids ? SizeConstant(spirv, size) : size);
  }
  for (const Instruction& declared : spirv.declarations()) {
    if (declared.op == Op::OpCapability) {
      shader.capabilities.push_back(static_cast<spv::Capability>(declared.operands[0]));
    } else if (declared.op == Op::OpExtension) {
      shader.extensions.push_back(SpirvModule::Text(declared.operands));
    } else if (declared.op == Op::OpExecutionModeId &&
               declared.operands[1] == Word(spv::ExecutionMode::LocalSizeId)) {
      shader.features.emplace_back("maintenance4");
    } else if (declared.op == Op::OpTypeArray &&
               spirv.Declaration(declared.operands[1]).op == Op::OpConstant) {
      // Constants can empty any array, which drivers answer with a crash.
      HONE_RETURN_IF_ERROR(SizeConstant(spirv, declared.operands[1]).status());
    }
  }
  for (const SpirvModule::Atomic& atomic : spirv.atomics()) {
    if (auto feature = FeatureFor(spirv, atomic)) shader.features.push_back(*std::move(feature));
  }
  HONE_RETURN_IF_ERROR(AddVariables(spirv, UsesOf(spirv, entry_point.function), shader));
  return shader;
}

}  // namespace hone::vulkan
