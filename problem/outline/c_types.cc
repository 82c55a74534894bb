#include "hone/problem/outline/c_types.h"

#include <algorithm>
#include <iterator>
#include <set>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "hone/util/errors.h"
#include "hone/util/status_macros.h"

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

absl::Status NoLayout(const CType& type) {
  return absl::InvalidArgumentError(
      absl::StrCat("the layout of ", type.opaque.empty() ? "an empty struct" : type.opaque,
                   " is not known; write the problem file by hand"));
}

const Token& TakeFirst(TokenSpan& tokens) { return std::exchange(tokens, tokens.subspan(1))[0]; }

// Whether it is a struct or a union with no name, which lends its members to the one around it.
bool IsAnonymous(TokenSpan declaration) {
  const auto body = std::ranges::find(declaration, std::string_view("{"), &Token::text);
  return body != declaration.begin() && body != declaration.end() &&
         IsOneOf(body[-1], " struct union ) ");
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

absl::StatusOr<KernelOutline::Argument> CTypes::Declarator::ToArgument() const {
  using Kind = DeclaredArgument::Kind;
  KernelOutline::Argument argument = {.name = name, .type = {type.layout}};
  if (type.is_pointer) {
    argument.kind = type.is_local ? Kind::kLocalMemory : Kind::kBuffer;
    argument.access = type.is_local       ? Access::kLocal
                      : type.is_read_only ? Access::kRead
                                          : Access::kReadWrite;
  } else if (type.layout.fields.empty()) {
    return At(absl::StrCat("argument ", name), NoLayout(type));
  }
  return argument;
}

CTypes::CTypes(const CDialect& dialect, const KernelCode& code)
    : dialect_(dialect), constants_(code.constants()) {
  for (const TokenSpan tokens : code.declarations()) {
    if (!ReadAliases(tokens, 0)) ReadDeclaration(tokens, Role::kVariable, 0).IgnoreError();
  }
}

void CTypes::Alias(const std::string& name, TokenSpan type) { Alias(name, type, 0); }

void CTypes::Alias(const std::string& name, TokenSpan type, int depth) {
  const auto declared = ReadDeclaration(type, Role::kMember, depth);
  types_.insert_or_assign(
      name, declared.ok() ? absl::StatusOr<CType>(declared->front().type) : declared.status());
}

bool CTypes::ReadAliases(TokenSpan tokens, int depth) {
  if (tokens[0] == "using") {
    if (tokens.size() > 3 && tokens[2] == "=") Alias(tokens[1].text, tokens.subspan(3), depth);
    return true;
  }
  if (tokens[0] != "typedef") return false;
  const auto declared = ReadDeclaration(tokens, Role::kMember, depth);
  if (!declared.ok()) {
    types_.insert_or_assign(tokens.back().text, declared.status());
    return true;
  }
  for (const Declarator& alias : *declared) {
    if (!alias.name.empty()) types_.insert_or_assign(alias.name, alias.type);
  }
  return true;
}

absl::StatusOr<std::vector<CTypes::Declarator>> CTypes::ReadParameters(TokenSpan list) {
  const std::vector<TokenSpan> parts = SplitList(list);
  if (parts.size() > kMaxArguments) {
    return absl::InvalidArgumentError(
        absl::StrCat("more arguments than the limit of ", kMaxArguments));
  }
  std::vector<Declarator> parameters;
  for (const TokenSpan tokens : parts) {
    if (tokens.size() == 1 && tokens[0] == "void") continue;
    auto declared = ReadDeclaration(tokens, Role::kParameter, 0);
    if (!declared.ok())
      return At(absl::StrCat("argument `", Spelling(tokens), "`"), declared.status());
    parameters.push_back(std::move(declared->front()));
  }
  return parameters;
}

absl::StatusOr<std::vector<CTypes::Declarator>> CTypes::ReadVariables(TokenSpan declaration) {
  return ReadDeclaration(declaration, Role::kVariable, 0);
}

absl::StatusOr<std::vector<CTypes::Declarator>> CTypes::ReadDeclaration(TokenSpan tokens, Role role,
                                                                        int depth) {
  if (depth > kMaxDepth) return TooLarge();
  HONE_ASSIGN_OR_RETURN(const CType type, TakeSpecifiers(tokens, depth));
  std::vector<Declarator> declared;
  for (const TokenSpan declarator : SplitList(tokens)) {
    HONE_ASSIGN_OR_RETURN(declared.emplace_back(), ReadDeclarator(declarator, type, role));
  }
  if (declared.empty()) declared.push_back({"", type});
  return declared;
}

bool CTypes::Qualify(const Token& token, CType& type) const {
  if (!IsOneOf(token, dialect_.qualifiers) &&
      !IsOneOf(token, " const extern static typedef volatile __const __restrict __restrict__ ")) {
    return false;
  }
  const std::string_view word = absl::StripSuffix(absl::StripPrefix(token.text, "__"), "__");
  type.is_local |= word == "local";
  type.is_read_only |=
      word == "constant" || word == "read_only" || (word == "const" && !type.is_pointer);
  type.is_write_only |= word == "write_only";
  type.is_read_write |= word == "read_write";
  return true;
}

void CTypes::TakeAttributes(TokenSpan& tokens, Attributes& attributes) const {
  const auto align = [&](TokenSpan bytes) {
    attributes.alignment =
        std::clamp<int64_t>(constants_.Evaluate(bytes).value_or(1), 1, kMaxTypeBytes);
  };
  while (tokens.size() > 1 && IsAttribute(tokens[0]) && tokens[1] == "(") {
    const TokenSpan inside = InsideBrackets(tokens, 1);
    if (absl::StrContains(tokens[0].text, "align")) align(inside);
    for (const TokenSpan attribute : SplitTokens(InsideBrackets(inside, 0), ",")) {
      if (attribute.empty()) continue;
      attributes.is_packed |= absl::StrContains(attribute[0].text, "packed");
      if (absl::StrContains(attribute[0].text, "aligned")) align(InsideBrackets(attribute, 1));
    }
    tokens = tokens.subspan(std::min(inside.size() + 3, tokens.size()));
  }
}

absl::StatusOr<CType> CTypes::TakeSpecifiers(TokenSpan& tokens, int depth) {
  Tokens qualifiers;
  std::optional<CType> type;
  IntegerWords integer;
  Attributes attributes;
  for (TakeAttributes(tokens, attributes); !tokens.empty(); TakeAttributes(tokens, attributes)) {
    const Token& token = tokens[0];
    if (CType ignored; Qualify(token, ignored)) {
      qualifiers.push_back(TakeFirst(tokens));
    } else if (token == "::" || token.kind == Token::Kind::kQuoted ||  // As in extern "C".
               (!type && integer.Add(token.text))) {
      TakeFirst(tokens);
    } else if (type || integer.any() || !token.is_name()) {
      break;
    } else if (IsOneOf(token, " struct class union enum ")) {
      HONE_ASSIGN_OR_RETURN(type, TakeTagged(tokens, depth));
    } else {
      HONE_ASSIGN_OR_RETURN(type, TakeNamed(tokens));
    }
  }
  if (integer.any()) type = dialect_.built_in_type(integer.name());
  if (!type) return absl::InvalidArgumentError("it has no type");
  for (const Token& token : qualifiers) Qualify(token, *type);
  type->alignment = std::max(type->alignment, attributes.alignment);
  return *type;
}

// A type is known by the last part of its name. Templates are not instantiated.
absl::StatusOr<CType> CTypes::TakeNamed(TokenSpan& tokens) {
  size_t end = 1;
  bool has_template = false;
  while (end + 1 < tokens.size() && IsOneOf(tokens[end], " :: < ")) {
    has_template |= tokens[end] == "<";
    end = tokens[end] == "<" ? PastAngles(tokens, end) : end + 2;
  }
  const TokenSpan name = std::exchange(tokens, tokens.subspan(end)).first(end);
  if (has_template) return CType{.opaque = Spelling(name)};
  return Named(name.back().text);
}

absl::StatusOr<CType> CTypes::TakeTagged(TokenSpan& tokens, int depth) {
  const Token& keyword = TakeFirst(tokens);
  if (!tokens.empty() && IsOneOf(tokens[0], " class struct ")) TakeFirst(tokens);
  Attributes attributes;
  TakeAttributes(tokens, attributes);
  std::string name = "struct ";
  if (!tokens.empty() && tokens[0].is_name()) name += TakeFirst(tokens).text;
  // It may be used before its body, as in `typedef struct Node Node;`, and inside it.
  types_.try_emplace(name,
                     keyword == "enum" ? *dialect_.built_in_type("int") : CType{.opaque = name});
  if (tokens.empty() || !IsOneOf(tokens[0], " { : final ")) return Named(name);

  const size_t open =
      std::ranges::find(tokens, std::string_view("{"), &Token::text) - tokens.begin();
  TokenSpan bases = tokens.first(open);
  while (!bases.empty() && IsOneOf(bases[0], " : final ")) TakeFirst(bases);
  const TokenSpan body = InsideBrackets(tokens, open);
  tokens = tokens.subspan(std::min(open + body.size() + 2, tokens.size()));
  TakeAttributes(tokens, attributes);
  if (keyword == "enum") {
    types_.insert_or_assign(name, *dialect_.built_in_type("int"));
    if (!bases.empty()) Alias(name, bases, depth + 1);
  } else if (const auto members = ReadMembers(bases, body, depth + 1); members.ok()) {
    types_.insert_or_assign(name, LayOut(*members, keyword == "union", attributes));
  } else {
    types_.insert_or_assign(name, members.status());
  }
  return Named(name);
}

// Those that take room, after the bases, which have no name.
absl::StatusOr<std::vector<CTypes::Declarator>> CTypes::ReadMembers(TokenSpan bases, TokenSpan body,
                                                                    int depth) {
  std::vector<Declarator> members;
  for (TokenSpan base : SplitList(bases)) {
    if (!base.empty() && IsOneOf(base[0], " public protected private ")) TakeFirst(base);
    HONE_ASSIGN_OR_RETURN(const auto declared, ReadDeclaration(base, Role::kMember, depth));
    const CType& type = declared.front().type;
    if (!type.layout.fields.empty() || !type.opaque.empty()) members.push_back({"", type});
  }
  const ScopeContents contents = SplitScope(body);
  for (const TokenSpan declaration : contents.declarations) {
    if (IsOneOf(declaration[0], " static constexpr enum ")) constants_.Declare(declaration);
    if (ReadAliases(declaration, depth) ||
        IsOneOf(declaration[0], " static constexpr static_assert friend template ")) {
      continue;
    }
    HONE_ASSIGN_OR_RETURN(auto declared, ReadDeclaration(declaration, Role::kMember, depth));
    if (!declared.front().name.empty() || IsAnonymous(declaration))
      std::ranges::move(declared, std::back_inserter(members));
  }
  return members;
}

absl::StatusOr<CType> CTypes::LayOut(const std::vector<Declarator>& members, bool is_union,
                                     Attributes attributes) const {
  const CType address = *dialect_.built_in_type("ulong");
  CType whole = {.alignment = attributes.alignment};
  for (const Declarator& member : members) {
    const CType& type = member.type.is_pointer ? address : member.type;
    if (type.layout.fields.empty()) return NoLayout(type);
    const uint32_t alignment = attributes.is_packed ? 1 : type.alignment;
    whole.alignment = std::max(whole.alignment, alignment);
    whole.holds_pointers |= member.type.is_pointer || member.type.holds_pointers;
    // A union is filled and compared as its first largest member.
    if (is_union && type.layout.size <= whole.layout.size) continue;
    if (is_union) whole.layout = {};
    HONE_RETURN_IF_ERROR(
        AddFields(type.layout, member.name, RoundUp(whole.layout.size, alignment), whole.layout));
  }
  std::set<std::string_view> names = {""};
  for (const Field& field : whole.layout.fields) {
    if (names.insert(field.name).second) continue;
    return absl::InvalidArgumentError("each member of its struct needs a name of its own");
  }
  whole.layout.size = RoundUp(whole.layout.size, whole.alignment);
  return whole;
}

absl::StatusOr<CTypes::Declarator> CTypes::ReadDeclarator(TokenSpan tokens, CType type, Role role) {
  Declarator declared;
  std::vector<TokenSpan> lengths;
  Attributes attributes;
  for (TakeAttributes(tokens, attributes); !tokens.empty() && !IsOneOf(tokens[0], " = { ");
       TakeAttributes(tokens, attributes)) {
    size_t used = 1;
    if (tokens[0] == "[") {
      lengths.push_back(InsideBrackets(tokens, 0));
      used = std::min(lengths.back().size() + 2, tokens.size());
    } else if (tokens[0] == "*") {
      type.holds_pointers |= std::exchange(type.is_pointer, true);
    } else if (tokens[0] == ":") {
      return absl::InvalidArgumentError(
          absl::StrCat(declared.name,
                       " is a bit-field, which has no place of its own; make it a whole integer"));
    } else if (tokens[0].is_name() && !Qualify(tokens[0], type) && declared.name.empty()) {
      declared.name = tokens[0].text;
    }
    tokens = tokens.subspan(used);
  }
  if (role == Role::kParameter && !type.is_pointer && !lengths.empty()) {
    type.is_pointer = true;
    lengths.erase(lengths.begin());
  }
  for (; !lengths.empty(); lengths.pop_back()) {
    const bool is_kept = role == Role::kVariable && lengths.size() == 1;
    if (is_kept && lengths.back().empty()) continue;
    const int64_t count = constants_.Evaluate(lengths.back()).value_or(0);
    if (count < 1) {
      return absl::InvalidArgumentError(absl::StrCat("the length of ", declared.name, "[",
                                                     Spelling(lengths.back()),
                                                     "] is not known; define its macros with -D"));
    }
    if (is_kept) {
      if (std::cmp_greater(count, kMaxTypeBytes)) return TooLarge();
      declared.length = count;
    } else if (!type.layout.fields.empty()) {
      HONE_ASSIGN_OR_RETURN(type.layout, ArrayOf(type.layout, count));
      HONE_RETURN_IF_ERROR(Charge(type));
    }
  }
  type.alignment = std::max(type.alignment, attributes.alignment);
  HONE_RETURN_IF_ERROR(Charge(type));
  declared.type = std::move(type);
  return declared;
}

absl::StatusOr<CType> CTypes::Named(const std::string& name) {
  if (std::optional<CType> type = dialect_.built_in_type(name); type && !types_.contains(name))
    return *type;
  auto found = types_.find(name);
  if (found == types_.end()) found = types_.find("struct " + name);
  if (found == types_.end()) {
    return absl::InvalidArgumentError(
        absl::StrCat("nothing defines the type ", name, "; give it with -D, as in -D ", name,
                     "=float, or name the file that defines it before this one"));
  }
  if (!found->second.ok()) return found->second;
  CType type = *found->second;
  HONE_RETURN_IF_ERROR(Charge(type));
  if (const auto later = types_.find(type.opaque); later != types_.end() && later->second.ok()) {
    type.layout = later->second->layout;
    type.alignment = later->second->alignment;
    type.holds_pointers |= later->second->holds_pointers;
    type.opaque = later->second->opaque;
  }
  return type;
}

// Types are copied where they are used, so a short source could make very many fields.
absl::Status CTypes::Charge(const CType& type) {
  for (const Field& field : type.layout.fields) cost_ += sizeof(field) + field.name.size();
  cost_ += type.opaque.size();
  return cost_ <= kMaxFieldBytes ? absl::OkStatus() : TooLarge();
}

}  // namespace hone
