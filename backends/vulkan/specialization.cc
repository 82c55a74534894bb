#include "hone/backends/vulkan/specialization.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "absl/numeric/int128.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/strip.h"
#include "hone/backends/kernel_source.h"
#include "hone/backends/vulkan/reflection.h"
#include "hone/backends/vulkan/spirv_module.h"
#include "hone/keys/fingerprint.h"
#include "hone/util/errors.h"
#include "hone/util/status_macros.h"
#include "spirv-tools/libspirv.h"
#include "spirv-tools/optimizer.hpp"

namespace hone::vulkan {
namespace {

// By constant id, in the notation of SPIR-V's assembly.
using Values = std::unordered_map<uint32_t, std::string>;

std::optional<std::string> IntegerText(const SpecConstant& constant, std::string_view text) {
  absl::ConsumeSuffix(&text, "u");
  absl::ConsumeSuffix(&text, ".0");
  absl::int128 value = 0;
  if (!(text.starts_with("0x") ? absl::SimpleHexAtoi(text, &value)
                               : absl::SimpleAtoi(text, &value))) {
    return std::nullopt;
  }
  const absl::int128 count = absl::int128{1} << static_cast<int>(constant.bits);
  const absl::int128 lowest = constant.type == SpecConstant::Type::kSigned ? -count / 2 : 0;
  if (value < lowest || value >= lowest + count) return std::nullopt;
  return absl::StrCat(value);
}

std::optional<std::string> FloatText(std::string_view text) {
  absl::ConsumeSuffix(&text, "f");
  double value = 0;
  if (!absl::SimpleAtod(text, &value) || !std::isfinite(value)) return std::nullopt;
  return absl::StrFormat("%.17g", value);
}

absl::StatusOr<std::string> ValueFor(const SpecConstant& constant, const Definition& definition) {
  const std::string text = absl::AsciiStrToLower(absl::StripAsciiWhitespace(definition.value));
  std::optional<std::string> value;
  std::string type;
  if (constant.type == SpecConstant::Type::kBool) {
    type = "bool";
    if (bool flag = false; absl::SimpleAtob(text, &flag)) value = flag ? "true" : "false";
  } else if (constant.type == SpecConstant::Type::kFloat) {
    type = absl::StrCat("float", constant.bits);
    value = FloatText(text);
  } else {
    type =
        absl::StrCat(constant.type == SpecConstant::Type::kSigned ? "int" : "uint", constant.bits);
    value = IntegerText(constant, text);
  }
  if (value.has_value()) return *value;
  return absl::InvalidArgumentError(absl::StrCat(definition.name, " = ", definition.value,
                                                 " does not fit its specialization constant, a ",
                                                 type));
}

// How a definition reaches a constant whose name was stripped.
std::string NameById(const SpecConstant& constant) {
  return absl::StrCat("CONSTANT_ID_", constant.id);
}

// Vulkan would ignore it, and every value of it would be the same kernel.
absl::Status CheckUnclaimed(const Definition& definition, const Shader& shader,
                            const Dimensions& local) {
  if (shader.is_from_glsl || definition.used_elsewhere) return absl::OkStatus();
  for (size_t axis = 0; axis < local.size(); ++axis) {
    if (shader.constants.local_size_ids[axis].has_value() &&
        definition.value == absl::StrCat(local[axis])) {
      return absl::OkStatus();
    }
  }
  std::vector<std::string> names;
  names.reserve(shader.constants.all.size());
  for (const SpecConstant& constant : shader.constants.all) {
    names.push_back(constant.name.empty() ? NameById(constant) : constant.name);
  }
  return absl::InvalidArgumentError(absl::StrCat(
      "the SPIR-V has no specialization constant named ", definition.name,
      names.empty() ? "" : Suggestion(definition.name, names), "; macros need the GLSL source"));
}

absl::StatusOr<Values> ValuesFor(const Shader& shader, const KernelSource& source,
                                 std::map<std::string, uint32_t>& ids) {
  Values values;
  for (size_t axis = 0; axis < source.local.size(); ++axis) {
    if (const std::optional<uint32_t> id = shader.constants.local_size_ids[axis]) {
      values[*id] = absl::StrCat(source.local[axis]);
      ids[std::string("local_size_") + "xyz"[axis]] = *id;
    }
  }
  for (const Definition& definition : source.definitions) {
    const auto constant = std::ranges::find_if(shader.constants.all, [&](const SpecConstant& c) {
      return c.name == definition.name || NameById(c) == definition.name;
    });
    if (constant == shader.constants.all.end()) {
      HONE_RETURN_IF_ERROR(CheckUnclaimed(definition, shader, source.local));
    } else {
      HONE_ASSIGN_OR_RETURN(values[constant->id], ValueFor(*constant, definition));
      ids[definition.name] = constant->id;
    }
  }
  return values;
}

absl::StatusOr<SpirvWords> RunPasses(spvtools::Optimizer& optimizer, const SpirvWords& words) {
  std::string log;
  optimizer.SetMessageConsumer(
      [&log](spv_message_level_t, const char*, const spv_position_t&, const char* message) {
        absl::StrAppend(&log, ": ", message);
      });
  spvtools::OptimizerOptions options;
  options.set_run_validator(false);
  SpirvWords result;
  if (optimizer.Run(words.data(), words.size(), &result, options)) return result;
  return absl::InvalidArgumentError(absl::StrCat("specializing failed", log));
}

absl::StatusOr<SpirvWords> Freeze(const Shader& shader, const Values& values) {
  spvtools::Optimizer optimizer(SPV_ENV_UNIVERSAL_1_6);
  optimizer.RegisterPass(spvtools::CreateSetSpecConstantDefaultValuePass(values))
      .RegisterPass(spvtools::CreateFreezeSpecConstantValuePass())
      .RegisterPass(spvtools::CreateFoldSpecConstantOpAndCompositePass())
      .RegisterPass(spvtools::CreateDeadBranchElimPass())
      .RegisterPass(spvtools::CreateEliminateDeadFunctionsPass());
  if (shader.optimize) optimizer.RegisterPerformancePasses();
  return RunPasses(optimizer, shader.words);
}

}  // namespace

absl::StatusOr<SpecializedShader> Specialize(const Shader& shader, const KernelSource& source) {
  SpecializedShader specialized;
  HONE_ASSIGN_OR_RETURN(const Values values, ValuesFor(shader, source, specialized.constant_ids));
  HONE_ASSIGN_OR_RETURN(specialized.words, Freeze(shader, values));
  HONE_ASSIGN_OR_RETURN(const SpirvModule spirv, SpirvModule::Parse(specialized.words));
  HONE_ASSIGN_OR_RETURN(specialized.interface, ReflectInterface(spirv, source.entry));
  return specialized;
}

std::string FingerprintOf(const SpirvWords& specialized) {
  // Only for hashing: the first pass also drops the constant that holds the workgroup size.
  spvtools::Optimizer optimizer(SPV_ENV_UNIVERSAL_1_6);
  optimizer.RegisterPass(spvtools::CreateEliminateDeadConstantPass())
      .RegisterPass(spvtools::CreateCompactIdsPass());
  const SpirvWords words = RunPasses(optimizer, specialized).value_or(specialized);
  return Fingerprinter()
      .Add({reinterpret_cast<const char*>(words.data()), words.size() * sizeof(uint32_t)})
      .Finish();
}

}  // namespace hone::vulkan
