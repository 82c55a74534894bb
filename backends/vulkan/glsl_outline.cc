#include "hone/backends/vulkan/glsl_outline.h"

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "hone/backends/kernel_source.h"
#include "hone/backends/source_text.h"
#include "hone/backends/vulkan/glsl.h"
#include "re2/re2.h"

namespace hone::vulkan {
namespace {

constexpr LazyRE2 kDeclaration = {R"(\bconstant_id\b[^;]*?\)[\]\s\w]*\s(\w+)\s*=)"};
constexpr LazyRE2 kCondition = {R"(\s*#\s*(ifdef|ifndef|if|elif)\b(.*))"};
constexpr LazyRE2 kDefined = {R"(\bdefined\b[\s(]*\w+)"};
constexpr LazyRE2 kMarker = {R"(\bhone_tests\s+(\w+))"};

GlslOutline::Names FindAll(std::string_view text, const RE2& pattern) {
  GlslOutline::Names names;
  for (std::string name; RE2::FindAndConsume(&text, pattern, &name);) names.insert(name);
  return names;
}

}  // namespace

GlslOutline::GlslOutline(std::string_view code) : filter_(code) {
  const std::string text = WithoutComments(code);
  if (!absl::StrContains(text, "constant_id")) return;
  plainly_declared_ = FindAll(text, *kDeclaration);
  for (const std::string_view line : absl::StrSplit(text, '\n')) {
    std::string directive;
    std::string condition;
    if (RE2::FullMatch(line, *kCondition, &directive, &condition)) {
      in_conditions_.merge(Identifiers(condition));
      RE2::GlobalReplace(&condition, *kDefined, "");
      for (const std::string& name : Identifiers(directive.ends_with("def") ? "" : condition)) {
        if (plainly_declared_.contains(name)) absl::StrAppend(&probe_, "hone_tests ", name, "\n");
      }
    }
    absl::StrAppend(&probe_, line, "\n");
  }
}

std::vector<Definition> GlslOutline::Mentioned(const KernelSource& source) const {
  return filter_.Mentioned(source.definitions, source.options);
}

std::vector<Definition> GlslOutline::Conditions(std::vector<Definition> mentioned) const {
  std::erase_if(mentioned, [this](const Definition& definition) {
    return !in_conditions_.contains(definition.name) || plainly_declared_.contains(definition.name);
  });
  return mentioned;
}

GlslOutline::Constants GlslOutline::FindConstants(KernelSource source,
                                                  const std::vector<Definition>& conditions,
                                                  uint32_t api_version) const {
  if (probe_.empty()) return {};
  source.code = std::make_shared<const std::string>(probe_);
  const absl::StatusOr<std::string> text = PreprocessGlsl(source, conditions, api_version);
  // Compiling will report the error, with the right line.
  if (!text.ok()) return {.declared = plainly_declared_};
  return {FindAll(*text, *kDeclaration), FindAll(*text, *kMarker)};
}

}  // namespace hone::vulkan
