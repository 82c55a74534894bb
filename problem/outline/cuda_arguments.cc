#include "hone/problem/outline/cuda_arguments.h"

#include <algorithm>
#include <array>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "hone/problem/outline/c_syntax.h"
#include "hone/problem/outline/c_types.h"
#include "hone/util/errors.h"
#include "hone/util/status_macros.h"
#include "re2/re2.h"

namespace hone {
namespace {

using Kind = DeclaredArgument::Kind;
using OutlineArgument = KernelOutline::Argument;

// Bounds the search inside one call or subscript, so that nested ones do not take quadratic time.
constexpr size_t kMostNearTokens = 128;

TokenSpan TokensFrom(TokenSpan tokens, size_t at) {
  return tokens.subspan(at, std::min(kMostNearTokens, tokens.size() - at));
}

std::optional<CType> CudaType(const std::string& name) {
  static constexpr LazyRE2 kOpaque = {"void|cuda(Texture|Surface)Object_t|CUtensorMap"};
  static constexpr LazyRE2 kNumbers = {
      "(?:__)?(?:nv_)?(u?(?:char|short|int|long)|half|bfloat16|float|double|bool)(?:long)?([1-4]?)"
      "(?:_(16|32)a)?"};
  static constexpr auto kSynonyms = std::to_array<std::pair<std::string_view, std::string_view>>(
      {{"int8_t", "char"},
       {"uint8_t", "uchar"},
       {"int16_t", "short"},
       {"uint16_t", "ushort"},
       {"int32_t", "int"},
       {"uint32_t", "uint"},
       {"int64_t", "long"},
       {"uint64_t", "ulong"},
       {"ptrdiff_t", "long"},
       {"size_t", "ulong"},
       {"intptr_t", "long"},
       {"uintptr_t", "ulong"},
       {"dim3", "uint3"},
       {"cuComplex", "float2"},
       {"cuFloatComplex", "float2"},
       {"cuDoubleComplex", "double2"}});
  if (RE2::FullMatch(name, *kOpaque)) return CType{.opaque = name};
  if (name == "__nv_fp8_e4m3") return CType::Numbers(ElementType::kFloat8E4M3, 1, 1, 1);
  if (name == "__nv_fp8_e5m2") return CType::Numbers(ElementType::kFloat8E5M2, 1, 1, 1);
  std::string_view spelling = name;
  for (const auto& [synonym, meaning] : kSynonyms) {
    if (name == synonym) spelling = meaning;
  }
  std::string lane;
  std::string digit;
  std::string alignment;
  if (!RE2::FullMatch(spelling, *kNumbers, &lane, &digit, &alignment)) return {};
  const ElementType type = *TypeNamed(lane);
  const uint32_t lanes = digit.empty() ? 1 : std::stoi(digit);
  const auto size = static_cast<uint32_t>(lanes * SizeOf(type));
  // Unlike OpenCL's, a vector of three has no padding, and is aligned as one of its numbers.
  if (lanes == 3) return CType::Numbers(type, lanes, size, size / lanes);
  return CType::Numbers(type, lanes, size, std::min(size, alignment == "32" ? 32U : 16U));
}

constexpr CDialect kCudaCpp = {CudaType,
                               " constexpr inline mutable typename __constant__ __device__ "
                               "__grid_constant__ __managed__ __shared__ "};

// The type that `tokens` start with, if it can be a texel.
std::optional<ImageFormat> TexelFormat(TokenSpan tokens, CTypes& types) {
  const auto declared = types.ReadVariables(tokens);
  if (!declared.ok() || declared->front().type.layout.fields.size() != 1) return {};
  const Field& texel = declared->front().type.layout.fields[0];
  if (texel.count == 3 || texel.count > 4) return {};
  for (const ChannelType channel :
       {ChannelType::kUint8, ChannelType::kUint16, ChannelType::kUint32, ChannelType::kInt8,
        ChannelType::kInt16, ChannelType::kInt32, ChannelType::kFloat32}) {
    const ImageFormat format = {channel, static_cast<uint8_t>(texel.count)};
    if (format.stored_type() == texel.type) return format;
  }
  return {};
}

// A call such as tex2D<float4>(image, x, y) or surf2Dwrite(value, image, x * sizeof(float), y).
struct ImageCall {
  bool is_surface = false;
  ImageShape shape;
  TokenSpan type;  // Of a texel, if the call names it.
  TokenSpan arguments;
};

std::vector<ImageCall> ImageCalls(const KernelCode& code) {
  static constexpr LazyRE2 kName = {R"((tex|surf)([123])D(Layered)?\w*)"};
  std::vector<ImageCall> calls;
  for (const TokenSpan function : code.reached()) {
    for (size_t at = 0; at + 1 < function.size() && calls.size() < kMaxArguments; ++at) {
      std::string kind;
      int dimensions = 0;
      std::string layered;
      if (!RE2::FullMatch(function[at].text, *kName, &kind, &dimensions, &layered)) continue;
      const TokenSpan rest = TokensFrom(function, at + 1);
      const size_t open = rest[0] == "<" ? PastAngles(rest, 0) : 0;
      ImageCall call = {.is_surface = kind == "surf",
                        .shape = {static_cast<uint8_t>(dimensions), !layered.empty()},
                        .arguments = InsideBrackets(rest, open)};
      const auto size = std::ranges::find(call.arguments, std::string_view("sizeof"), &Token::text);
      call.type = open > 2 ? rest.subspan(1, open - 2)
                           : InsideBrackets(call.arguments, size - call.arguments.begin() + 1);
      calls.push_back(call);
    }
  }
  return calls;
}

// The object does not state its format. The call that uses it does, or else any of its kind, since
// a function may have it under another name.
OutlineArgument ImageOf(const CTypes::Declarator& parameter, const std::vector<ImageCall>& calls,
                        CTypes& types) {
  const bool is_surface = parameter.type.opaque == "cudaSurfaceObject_t";
  // With the largest texels, no guess makes a surface too narrow.
  OutlineArgument argument = {.name = parameter.name,
                              .kind = Kind::kImage,
                              .access = is_surface ? Access::kReadWrite : Access::kRead,
                              .image = {{ChannelType::kFloat32}},
                              .is_sampled_in_texels = !is_surface};
  auto call = std::ranges::find_if(calls, [&](const ImageCall& each) {
    return std::ranges::count(SplitTokens(each.arguments, ","), parameter.name, Spelling) > 0;
  });
  if (call == calls.end()) call = std::ranges::find(calls, is_surface, &ImageCall::is_surface);
  if (call != calls.end())
    argument.image = {TexelFormat(call->type, types).value_or(argument.image.format), call->shape};
  return argument;
}

absl::Status ReadParameters(const KernelCode& code, CTypes& types, KernelOutline& outline) {
  HONE_ASSIGN_OR_RETURN(const std::vector<CTypes::Declarator> parameters,
                        types.ReadParameters(code.parameters()));
  const std::vector<ImageCall> calls = ImageCalls(code);
  for (const CTypes::Declarator& parameter : parameters) {
    const CType& type = parameter.type;
    const bool is_object =
        type.opaque == "cudaTextureObject_t" || type.opaque == "cudaSurfaceObject_t";
    if (type.opaque == "CUtensorMap") {
      return absl::InvalidArgumentError(absl::StrCat(
          "argument ", parameter.name, " is a tensor map, whose box cannot be guessed; write the ",
          "problem file by hand, with tensor_maps"));
    }
    if (type.holds_pointers || (is_object && type.is_pointer)) {
      return absl::InvalidArgumentError(absl::StrCat(
          "argument ", parameter.name, " holds addresses, which a problem file cannot fill in; ",
          "give the kernel each pointer as a parameter of its own"));
    }
    if (is_object) {
      outline.arguments.push_back(ImageOf(parameter, calls, types));
    } else {
      HONE_ASSIGN_OR_RETURN(outline.arguments.emplace_back(), parameter.ToArgument());
    }
  }
  return absl::OkStatus();
}

// Whether the name at `at` is assigned to, or has its address taken.
bool MayBeWritten(TokenSpan tokens, size_t at) {
  if (at > 1 && (IsOneOf(tokens[at - 1], " ++ -- ") ||
                 (tokens[at - 1] == "&" && IsOneOf(tokens[at - 2], " ( , = ) ")))) {
    return true;
  }
  const TokenSpan rest = TokensFrom(tokens, at);
  size_t next = 1;
  while (next < rest.size() && (rest[next] == "[" || rest[next] == "."))
    next = rest[next] == "." ? next + 2 : ClosingBracket(rest, next) + 1;
  return next < rest.size() && IsOneOf(rest[next], " = += -= *= /= %= &= |= ^= <<= >>= ++ -- ");
}

// For each name in the kernel's code that could be a variable, whether it may be written.
using NameUses = std::map<std::string_view, bool>;

NameUses UsesIn(const KernelCode& code) {
  NameUses uses;
  for (const TokenSpan tokens : code.reached()) {
    for (size_t at = 1; at < tokens.size(); ++at) {
      if (tokens[at].is_name() && tokens[at - 1] != "." && tokens[at - 1] != "->")
        uses[tokens[at].text] |= MayBeWritten(tokens, at);
    }
  }
  return uses;
}

// The names that a declaration such as `__constant__ float a[4], b = 1` gives no value.
std::set<std::string_view> UninitializedNames(TokenSpan declaration) {
  std::set<std::string_view> names;
  for (const TokenSpan part : SplitList(declaration)) {
    const auto end = std::ranges::find(part, std::string_view("["), &Token::text);
    if (end != part.begin() && !HasToken(part, "=") && part.back() != "}")
      names.insert(end[-1].text);
  }
  return names;
}

// A __constant__ variable that no function names is probably read where an #if skips now. It needs
// contents for the configurations in which that #if holds.
void AddSkippedUses(const KernelCode& code, const KernelOutline& outline, NameUses& uses) {
  using Knob = KernelOutline::Knob;
  if (std::ranges::count(outline.knobs, Knob::Origin::kTested, &Knob::origin) == 0) return;
  std::set<std::string_view> unnamed;
  for (const TokenSpan declaration : code.declarations()) {
    if (HasToken(declaration, "__constant__") && !code.IsInNamespace(declaration))
      unnamed.merge(UninitializedNames(declaration));
  }
  for (const FunctionText& function : code.functions()) {
    for (const Token& token : function.whole) unnamed.erase(token.text);
  }
  for (const std::string_view name : unnamed) uses.emplace(name, false);
}

absl::StatusOr<OutlineArgument> SymbolOf(const CTypes::Declarator& variable) {
  HONE_ASSIGN_OR_RETURN(OutlineArgument argument, variable.ToArgument());
  argument.binding.is_symbol = true;
  const Field& first = variable.type.layout.fields.front();
  if (!variable.length && first.name.empty() && first.count == 1) return argument;
  argument.kind = Kind::kBuffer;
  argument.access = Access::kRead;
  argument.length = variable.length.value_or(1);
  if (!variable.length) argument.type.form = BufferType::Form::kOne;
  return argument;
}

absl::Status ReadSymbols(const KernelCode& code, const NameUses& uses, CTypes& types,
                         KernelOutline& outline) {
  for (const TokenSpan declaration : code.declarations()) {
    const bool is_constant = HasToken(declaration, "__constant__");
    // A struct's functions say __device__ too.
    if ((!is_constant && !HasToken(declaration, "__device__")) || declaration.back() == "}")
      continue;
    std::set<std::string_view> inputs = UninitializedNames(declaration);
    std::erase_if(inputs, [&](std::string_view name) {
      const auto use = uses.find(name);
      return use == uses.end() || (use->second && !is_constant) ||
             std::ranges::count(outline.arguments, name, &OutlineArgument::name) > 0;
    });
    if (inputs.empty()) continue;
    const auto variables = types.ReadVariables(declaration);
    HONE_RETURN_IF_ERROR(At(absl::StrCat("variable ", *inputs.begin()), variables.status()));
    for (const CTypes::Declarator& variable : *variables) {
      if (!inputs.contains(variable.name)) continue;
      if (code.IsInNamespace(declaration) || variable.type.is_pointer ||
          variable.type.holds_pointers) {
        return absl::InvalidArgumentError(
            absl::StrCat("the kernel reads the variable ", variable.name,
                         ", but a problem file cannot fill one ",
                         "that holds addresses or is in a namespace; make it a parameter"));
      }
      HONE_ASSIGN_OR_RETURN(outline.arguments.emplace_back(), SymbolOf(variable));
      if (outline.arguments.size() <= kMaxArguments) continue;
      return absl::InvalidArgumentError(
          absl::StrCat("more arguments than the limit of ", kMaxArguments));
    }
  }
  return absl::OkStatus();
}

// The first `extern __shared__ TYPE NAME[]`, or nothing.
TokenSpan DynamicSharedDeclaration(TokenSpan tokens) {
  for (size_t at = 0; at < tokens.size(); ++at) {
    if (tokens[at] != "extern") continue;
    const TokenSpan rest = TokensFrom(tokens, at);
    const TokenSpan declaration(rest.begin(),
                                std::ranges::find(rest, std::string_view(";"), &Token::text));
    if (HasToken(declaration, "__shared__")) return declaration;
  }
  return {};
}

// All such arrays start at the same address, so one argument serves them.
void ReadDynamicSharedMemory(const KernelCode& code, const NameUses& uses, CTypes& types,
                             KernelOutline& outline) {
  std::vector<TokenSpan> places = code.reached();
  for (const TokenSpan declaration : code.declarations()) {
    // The kernel may use it by its name, or by that of a struct that hands it out.
    const auto end = std::ranges::find_if(
        declaration, [](const Token& token) { return token == "[" || token == "{"; });
    if (end != declaration.begin() && uses.contains(end[-1].text)) places.push_back(declaration);
  }
  for (const TokenSpan place : places) {
    const TokenSpan declaration = DynamicSharedDeclaration(place);
    if (declaration.empty()) continue;
    OutlineArgument& argument = outline.arguments.emplace_back(
        OutlineArgument{.name = "shared", .kind = Kind::kLocalMemory, .access = Access::kLocal});
    if (const auto variables = types.ReadVariables(declaration); variables.ok()) {
      const auto& [name, type, length] = variables->front();
      argument.name = name;
      // An array of bytes or of structs gets the guess for raw bytes.
      if (type.layout.size > 1 && type.layout.fields[0].name.empty()) argument.type = {type.layout};
    }
    return;
  }
}

}  // namespace

absl::Status ReadCudaArguments(const KernelCode& code, std::span<const TemplateType> template_types,
                               KernelOutline& outline) {
  CTypes types(kCudaCpp, code);
  for (const auto& [name, type] : template_types) types.Alias(name, type);
  HONE_RETURN_IF_ERROR(ReadParameters(code, types, outline));
  NameUses uses = UsesIn(code);
  AddSkippedUses(code, outline, uses);
  HONE_RETURN_IF_ERROR(ReadSymbols(code, uses, types, outline));
  ReadDynamicSharedMemory(code, uses, types, outline);
  return absl::OkStatus();
}

}  // namespace hone
