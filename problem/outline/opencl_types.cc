#include "hone/problem/outline/opencl_types.h"

#include <algorithm>
#include <bit>
#include <set>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "hone/problem/preprocessor/constant_expression.h"
#include "hone/util/status_macros.h"
#include "re2/re2.h"

namespace hone {
namespace {

constexpr int kMaxDepth = 64;
constexpr size_t kMaxFields = 4096;
constexpr size_t kMaxFieldBytes = size_t{64} << 20;  // Of all types together.
constexpr uint64_t kMaxTypeBytes = uint64_t{1} << 30;

absl::Status TooLarge() {
  return absl::InvalidArgumentError(absl::StrCat("its type is past the limit of ", kMaxDepth,
                                                 " levels, ", kMaxFields, " fields or ",
                                                 kMaxTypeBytes, " bytes"));
}

uint64_t RoundUp(uint64_t size, uint64_t alignment) {
  return (size + alignment - 1) / alignment * alignment;
}

OpenClType Numbers(ElementType type, uint32_t lanes = 1) {
  const auto size = static_cast<uint32_t>(std::bit_ceil(lanes) * SizeOf(type));
  return {.layout = {{{"", type, lanes}}, size}, .alignment = size};
}

std::optional<OpenClType> BuiltInType(const std::string& name) {
  static constexpr LazyRE2 kNumbers = {
      "(?:atomic_)?(u?(?:char|short|int|long)|half|float|double|bool)(2|3|4|8|16|)"};
  static constexpr LazyRE2 kOpaque = {R"(void|sampler_t|image[123]d\w*_t)"};
  if (RE2::FullMatch(name, *kOpaque)) return OpenClType{.opaque = name};
  std::string lane;
  std::string lanes;
  if (!RE2::FullMatch(name, *kNumbers, &lane, &lanes)) return {};
  return Numbers(*TypeNamed(lane), lanes.empty() ? 1 : std::stoi(lanes));
}

// False if the word is no qualifier.
bool Qualify(std::string_view word, OpenClType& type) {
  absl::ConsumePrefix(&word, "__");
  absl::ConsumeSuffix(&word, "__");
  type.is_local |= word == "local";
  type.is_read_only |=
      word == "constant" || word == "read_only" || (word == "const" && !type.is_pointer);
  type.is_write_only |= word == "write_only";
  type.is_read_write |= word == "read_write";
  return absl::StrContains(
      " const constant global local private read_only read_write restrict static typedef volatile "
      "write_only ",
      absl::StrCat(" ", word, " "));
}

// Words such as `unsigned` and `long int` make one type together.
class IntegerWords {
 public:
  bool Add(const std::string& word) {
    if (!absl::StrContains(" signed unsigned char short int long ", " " + word + " ")) return false;
    any_ = true;
    if (word.ends_with("signed")) {
      is_unsigned_ = word == "unsigned";
    } else if (word != "int") {
      width_ = word;
    }
    return true;
  }

  bool any() const { return any_; }
  std::string name() const { return (is_unsigned_ ? "u" : "") + width_; }

 private:
  bool any_ = false;
  bool is_unsigned_ = false;
  std::string width_ = "int";
};

// Appends the fields of `part`, as the member or element `name` at `offset`.
absl::Status AddFields(const RecordType& part, const std::string& name, uint64_t offset,
                       RecordType& whole) {
  if (offset + part.size > kMaxTypeBytes || whole.fields.size() + part.fields.size() > kMaxFields)
    return TooLarge();
  for (Field field : part.fields) {
    const bool needs_dot = !name.empty() && !field.name.empty() && field.name[0] != '[';
    field.name = absl::StrCat(name, needs_dot ? "." : "", field.name);
    field.offset += offset;
    whole.fields.push_back(std::move(field));
  }
  whole.size = std::max<uint64_t>(whole.size, offset + part.size);
  return absl::OkStatus();
}

absl::StatusOr<RecordType> ArrayOf(const RecordType& element, int64_t count) {
  if (element.size == 0 || std::cmp_greater(count, kMaxTypeBytes / element.size)) return TooLarge();
  RecordType array;
  if (element.fields.size() == 1 && element.fields[0].name.empty() &&
      element.fields[0].end() == element.size) {
    array = element;
    array.fields[0].count *= count;
    array.size *= count;
    return array;
  }
  for (int64_t index = 0; index < count; ++index) {
    HONE_RETURN_IF_ERROR(
        AddFields(element, absl::StrCat("[", index, "]"), index * element.size, array));
  }
  return array;
}

}  // namespace

OpenClTypes::OpenClTypes(const std::vector<TokenSpan>& declarations) {
  for (const TokenSpan tokens : declarations) {
    if (tokens.empty()) continue;
    const absl::StatusOr<std::vector<Declarator>> declared = ReadDeclaration(tokens, 0);
    if (tokens[0] != "typedef") continue;
    if (!declared.ok()) {
      types_.insert_or_assign(tokens.back().text, declared.status());
      continue;
    }
    for (const auto& [name, type] : *declared) types_.insert_or_assign(name, type);
  }
}

absl::StatusOr<OpenClTypes::Declarator> OpenClTypes::ReadParameter(TokenSpan tokens) {
  HONE_ASSIGN_OR_RETURN(std::vector<Declarator> declared, ReadDeclaration(tokens, 0, true));
  if (declared.size() == 1 && !declared[0].name.empty()) return std::move(declared[0]);
  return absl::InvalidArgumentError("it needs a type and a name");
}

absl::StatusOr<std::vector<OpenClTypes::Declarator>> OpenClTypes::ReadDeclaration(
    TokenSpan tokens, int depth, bool is_parameter) {
  if (depth > kMaxDepth) return TooLarge();
  HONE_ASSIGN_OR_RETURN(const OpenClType type, TakeSpecifiers(tokens, depth));
  std::vector<Declarator> declared;
  for (const TokenSpan declarator : SplitTokens(tokens, ",")) {
    HONE_ASSIGN_OR_RETURN(declared.emplace_back(), ReadDeclarator(declarator, type, is_parameter));
  }
  // A struct or a union with no name lends its members to the one around it.
  if (declared.empty()) declared.push_back({"", type});
  return declared;
}

void OpenClTypes::TakeAttributes(TokenSpan& tokens, Attributes& attributes) {
  while (!tokens.empty() && tokens[0] == "__attribute__") {
    const TokenSpan inside = InsideBrackets(tokens, 1);
    for (const TokenSpan attribute : SplitTokens(InsideBrackets(inside, 0), ",")) {
      if (attribute.empty()) continue;
      attributes.is_packed |= absl::StrContains(attribute[0].text, "packed");
      if (!absl::StrContains(attribute[0].text, "aligned")) continue;
      attributes.alignment = std::clamp<int64_t>(
          EvaluateConstant(InsideBrackets(attribute, 1)).value_or(1), 1, kMaxTypeBytes);
    }
    tokens = tokens.subspan(std::min(inside.size() + 3, tokens.size()));
  }
}

absl::StatusOr<OpenClType> OpenClTypes::TakeSpecifiers(TokenSpan& tokens, int depth) {
  std::vector<std::string> qualifiers;
  std::optional<OpenClType> type;
  IntegerWords integer;
  Attributes attributes;
  for (TakeAttributes(tokens, attributes); !tokens.empty() && tokens[0].is_name();
       TakeAttributes(tokens, attributes)) {
    const std::string& word = tokens[0].text;
    if (OpenClType ignored; Qualify(word, ignored)) {
      qualifiers.push_back(word);
    } else if (type || (!integer.Add(word) && integer.any())) {
      break;
    } else if (word == "struct" || word == "union" || word == "enum") {
      HONE_ASSIGN_OR_RETURN(type, TakeTagged(tokens, depth));
      continue;
    } else if (!integer.any()) {
      HONE_ASSIGN_OR_RETURN(type, Named(word));
    }
    tokens = tokens.subspan(1);
  }
  if (integer.any()) type = BuiltInType(integer.name());
  if (!type) return absl::InvalidArgumentError("it has no type");
  for (const std::string& word : qualifiers) Qualify(word, *type);
  type->alignment = std::max(type->alignment, attributes.alignment);
  return *type;
}

absl::StatusOr<OpenClType> OpenClTypes::TakeTagged(TokenSpan& tokens, int depth) {
  const std::string keyword = std::exchange(tokens, tokens.subspan(1))[0].text;
  Attributes attributes;
  TakeAttributes(tokens, attributes);
  std::string name = keyword + " ";
  if (!tokens.empty() && tokens[0].is_name())
    name += std::exchange(tokens, tokens.subspan(1))[0].text;
  const bool has_body = !tokens.empty() && tokens[0] == "{";
  const TokenSpan body = has_body ? InsideBrackets(tokens, 0) : TokenSpan();
  if (has_body) tokens = tokens.subspan(std::min(body.size() + 2, tokens.size()));
  if (keyword == "enum") return Numbers(ElementType::kInt32);
  if (has_body) {
    TakeAttributes(tokens, attributes);
    types_.insert_or_assign(name, ReadMembers(body, keyword == "union", attributes, depth));
  }
  // `typedef struct Node Node;` may come before the struct.
  if (!types_.contains(name)) return OpenClType{.opaque = name};
  return Named(name);
}

absl::StatusOr<OpenClType> OpenClTypes::ReadMembers(TokenSpan body, bool is_union,
                                                    Attributes attributes, int depth) {
  OpenClType whole = {.alignment = attributes.alignment};
  for (const TokenSpan declaration : SplitTokens(body, ";")) {
    if (declaration.empty()) continue;
    HONE_ASSIGN_OR_RETURN(const std::vector<Declarator> members,
                          ReadDeclaration(declaration, depth + 1));
    for (const auto& [name, declared] : members) {
      const OpenClType& type = declared.is_pointer ? Numbers(ElementType::kUint64) : declared;
      const uint32_t alignment = attributes.is_packed ? 1 : type.alignment;
      whole.alignment = std::max(whole.alignment, alignment);
      // A union is filled and compared as its first largest member.
      if (is_union && type.layout.size <= whole.layout.size) continue;
      if (is_union) whole.layout = {};
      HONE_RETURN_IF_ERROR(
          AddFields(type.layout, name, RoundUp(whole.layout.size, alignment), whole.layout));
    }
  }
  std::set<std::string_view> names = {""};
  for (const Field& field : whole.layout.fields) {
    if (names.insert(field.name).second) continue;
    return absl::InvalidArgumentError("each member of its struct needs a name of its own");
  }
  whole.layout.size = RoundUp(whole.layout.size, whole.alignment);
  return whole;
}

absl::StatusOr<OpenClTypes::Declarator> OpenClTypes::ReadDeclarator(TokenSpan tokens,
                                                                    OpenClType type,
                                                                    bool is_parameter) {
  std::string name;
  std::vector<TokenSpan> lengths;
  Attributes attributes;
  for (TakeAttributes(tokens, attributes); !tokens.empty() && tokens[0] != "=";
       TakeAttributes(tokens, attributes)) {
    size_t used = 1;
    if (tokens[0] == "[") {
      lengths.push_back(InsideBrackets(tokens, 0));
      used = std::min(lengths.back().size() + 2, tokens.size());
    } else if (tokens[0] == "*") {
      type.is_pointer = true;
    } else if (tokens[0].is_name() && !Qualify(tokens[0].text, type)) {
      name = tokens[0].text;
    }
    tokens = tokens.subspan(used);
  }
  if (is_parameter && !type.is_pointer && !lengths.empty()) {
    type.is_pointer = true;
    lengths.erase(lengths.begin());
  }
  for (; !lengths.empty(); lengths.pop_back()) {
    const int64_t count = EvaluateConstant(lengths.back()).value_or(0);
    if (count < 1) {
      return absl::InvalidArgumentError(absl::StrCat("the length of ", name, "[",
                                                     Spelling(lengths.back()),
                                                     "] is not known; define its macros with -D"));
    }
    HONE_ASSIGN_OR_RETURN(type.layout, ArrayOf(type.layout, count));
    HONE_RETURN_IF_ERROR(Charge(type));
  }
  type.alignment = std::max(type.alignment, attributes.alignment);
  HONE_RETURN_IF_ERROR(Charge(type));
  return Declarator{std::move(name), std::move(type)};
}

absl::StatusOr<OpenClType> OpenClTypes::Named(const std::string& name) {
  if (std::optional<OpenClType> type = BuiltInType(name)) return *type;
  const auto found = types_.find(name);
  if (found == types_.end()) {
    return absl::InvalidArgumentError(
        absl::StrCat("nothing defines the type ", name, "; give it with -D, as in -D ", name,
                     "=float, or name the file that defines it before this one"));
  }
  if (!found->second.ok()) return found->second;
  OpenClType type = *found->second;
  HONE_RETURN_IF_ERROR(Charge(type));
  if (const auto later = types_.find(type.opaque); later != types_.end() && later->second.ok()) {
    type.layout = later->second->layout;
    type.alignment = later->second->alignment;
    type.opaque.clear();
  }
  return type;
}

// Types are copied where they are used, so a short source could make very many fields.
absl::Status OpenClTypes::Charge(const OpenClType& type) {
  for (const Field& field : type.layout.fields) cost_ += sizeof(field) + field.name.size();
  return cost_ <= kMaxFieldBytes ? absl::OkStatus() : TooLarge();
}

}  // namespace hone
