#include "hone/problem/outline/kernel_outline.h"

#include <algorithm>
#include <map>
#include <set>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "hone/backends/source_text.h"
#include "hone/util/errors.h"
#include "hone/util/status_macros.h"
#include "re2/re2.h"

namespace hone {
namespace {

using Groups = std::vector<std::string>;

constexpr size_t kMaxCodeBytes = size_t{1} << 20;

absl::Status TooManyArguments() {
  return absl::InvalidArgumentError(
      absl::StrCat("more arguments than the limit of ", kMaxArguments));
}

// The groups of every match.
std::vector<Groups> FindAll(std::string_view text, const std::string& pattern) {
  const RE2 expression(pattern, RE2::Latin1);
  std::vector<Groups> matches;
  std::vector<std::string_view> groups(expression.NumberOfCapturingGroups() + 1);
  for (size_t at = 0; expression.Match(text, at, text.size(), RE2::UNANCHORED, groups.data(),
                                       static_cast<int>(groups.size()));
       at = groups[0].data() + groups[0].size() - text.data()) {
    matches.emplace_back(groups.begin() + 1, groups.end());
  }
  return matches;
}

bool Has(std::string_view text, const std::string& pattern) {
  return RE2::PartialMatch(text, RE2(pattern, RE2::Latin1));
}

std::string Stripped(std::string_view text) {
  return std::string(absl::StripAsciiWhitespace(text));
}

// 16u, (16) and 0.5f are numbers too.
Value ValueOf(std::string text) {
  text = Stripped(text);
  RE2::Replace(&text, R"(^\(?(-?[0-9.]+)[uUfFlL]*\)?$)", R"(\1)");
  return Value::FromWord(text);
}

class Outliner {
 public:
  explicit Outliner(std::string_view source) : code_(WithoutComments(source)) {
    // What is left of includes, and the names of extensions, would pass for macros.
    RE2::GlobalReplace(
        &code_,
        RE2(R"((?m)^\s*#\s*(line|error|version|extension|pragma\s+OPENCL).*|"[^"\n]*")",
            RE2::Latin1),
        "");
    for (const Groups& found : FindAll(code_, R"(#\s*define\s+(\w+)[ \t]*(.*))")) {
      meanings_.emplace(found[0], found[1]);
    }
    for (const Groups& found : FindAll(code_, R"(\btypedef\s+([\w\s]+?)\s+(\w+)\s*;)")) {
      meanings_.emplace(found[1], found[0]);
    }
  }

  absl::Status ReadOpenCl(std::string_view entry) {
    const std::string attribute = R"(__attribute__\s*\(\((?:[^()]|\((?:[^()]|\([^()]*\))*\))*\)\))";
    const std::string attributes = absl::StrCat(R"((?:\s*)", attribute, R"()*\s*)");
    std::vector<Groups> kernels =
        FindAll(code_, absl::StrCat("(", attributes, R"(\b(?:__)?kernel\b)", attributes, "void",
                                    attributes, R"()(\w+)\s*\(((?:[^()]|)", attribute, R"()*)\))"));
    std::vector<std::string> names;
    for (const Groups& kernel : kernels) names.push_back(kernel[1]);
    if (names.empty()) return absl::InvalidArgumentError("found no `__kernel void NAME(...)`");
    if (entry.empty() && std::ranges::count(names, names[0]) != std::ssize(names)) {
      return absl::InvalidArgumentError(
          absl::StrCat("choose a kernel with --entry: ", absl::StrJoin(names, ", ")));
    }
    const auto name = entry.empty() ? names.begin() : std::ranges::find(names, entry);
    if (name == names.end()) {
      return absl::NotFoundError(
          absl::StrCat("no kernel is named ", entry, Suggestion(entry, names)));
    }
    Groups& kernel = kernels[name - names.begin()];
    outline_.entry = *name;
    RE2::GlobalReplace(&kernel[2], absl::StrCat(attribute, "|#.*"), " ");
    size_t count = 0;
    for (const std::string_view text : absl::StrSplit(kernel[2], ',', absl::SkipWhitespace())) {
      if (Has(text, R"(\b(image\w+_t|sampler_t)\b)")) return NoImages();
      if (++count > kMaxArguments) return TooManyArguments();
      Access access = Access::kScalar;
      if (Has(text, R"([*\[])")) {
        access =
            Has(text, R"(\b(const|(__)?constant)\b.*[*\[])") ? Access::kRead : Access::kReadWrite;
        if (Has(text, R"(\b(__)?local\b)")) access = Access::kLocal;
      }
      AddArgument(text, access);
    }
    for (const Groups& sizes :
         FindAll(kernel[0], R"(reqd_work_group_size\s*\(([^,]*),([^,]*),([^,)]*)\))")) {
      outline_.local = {Stripped(sizes[0]), Stripped(sizes[1]), Stripped(sizes[2])};
    }
    for (const Groups& axis : FindAll(code_, R"(\bget_(?:global|local|group)_id\s*\(\s*([012]))")) {
      outline_.local.resize(std::max<size_t>(outline_.local.size(), axis[0][0] - '0' + 1));
    }
    return absl::OkStatus();
  }

  absl::Status ReadGlsl() {
    if (!Has(code_, R"(\bvoid\s+main\s*\()")) return absl::InvalidArgumentError("found no main()");
    if (Has(code_, R"(\buniform\b[\w\s]*\b[iu]?(image|sampler|texture)[123]D)")) return NoImages();
    HONE_RETURN_IF_ERROR(ReadBlocks());
    std::map<std::string, std::string> constants;
    for (const Groups& found :
         FindAll(code_, R"(\bconstant_id\s*=\s*(\w+)\s*\)\s*const\s+\w+\s+(\w+)\s*=([^;]*);)")) {
      constants[found[0]] = found[1];
      AddKnob({found[1], ValueOf(found[2])});
    }
    outline_.local = {"1"};
    for (const Groups& found :
         FindAll(code_, R"(\blocal_size_([xyz])(_id)?\s*=((?:[^,()]|\([^()]*\))*))")) {
      const size_t axis = found[0][0] - 'x';
      outline_.local.resize(std::max(outline_.local.size(), axis + 1), "1");
      outline_.local[axis] = found[1].empty() ? Stripped(found[2]) : constants[Stripped(found[2])];
    }
    for (const Groups& found :
         FindAll(code_, R"(\bgl_(?:GlobalInvocation|WorkGroup)ID\.x?y?([yz]))")) {
      outline_.local.resize(std::max<size_t>(outline_.local.size(), found[0][0] - 'x' + 1), "1");
    }
    return absl::OkStatus();
  }

  KernelOutline Finish() && {
    FindOpenMacros();
    for (std::string& size : outline_.local) {
      if (meanings_.contains(size) && !knobs_.contains(size)) size = Stripped(meanings_[size]);
    }
    while (outline_.local.size() > 1 && outline_.local.back() == "1" &&
           !UsesAxis(outline_.local.size() - 1)) {
      outline_.local.pop_back();
    }
    if (outline_.local.empty()) outline_.local.emplace_back();
    return std::move(outline_);
  }

 private:
  static absl::Status NoImages() {
    return absl::InvalidArgumentError("images and samplers are not supported; use a buffer");
  }

  bool UsesAxis(size_t axis) const {
    return Has(code_, absl::StrCat(R"(_id\s*\(\s*)", axis, R"(|ID\.x?y?)", axis == 1 ? "y" : "z"));
  }

  absl::Status ReadBlocks() {
    std::map<int, std::pair<std::string, Access>> bindings;
    size_t count = 0;
    for (
        const Groups& block : FindAll(
            code_,
            R"(([\w \t]*)\blayout\s*\(([^)]*)\)([\w\s]*\b(?:buffer|uniform)\b[\w\s]*)\{([^}]*)\}\s*(\w*))")) {
      const std::vector<std::string> members =
          absl::StrSplit(block[3], ';', absl::SkipWhitespace());
      if (++count > kMaxArguments) return TooManyArguments();
      if (Has(block[1], R"(\bpush_constant\b)")) {
        count += members.size() + std::ranges::count(block[3], ',');
        if (count > kMaxArguments) return TooManyArguments();
        for (const std::string& member : members) HONE_RETURN_IF_ERROR(AddPushConstants(member));
        continue;
      }
      int index = 0;
      RE2::PartialMatch(block[1], R"(\bbinding\s*=\s*(\d+))", &index);
      if (Has(block[1], R"(\bset\s*=\s*[1-9])") || members.empty()) {
        return absl::InvalidArgumentError("buffers must have members, and be in set 0");
      }
      const std::string qualifiers = absl::StrCat(block[0], " ", block[2]);
      Access access = Has(qualifiers, R"(\bwriteonly\b)") ? Access::kWrite : Access::kReadWrite;
      if (Has(qualifiers, R"(\b(readonly|uniform)\b)")) access = Access::kRead;
      // A block's own name, if it has one, is what tells `a.data` from `b.data`.
      std::string declaration = members.back();
      if (!block[4].empty())
        RE2::Replace(&declaration, RE2(R"(\w+\s*(\[.*)?$)", RE2::Latin1), block[4]);
      bindings.try_emplace(index, declaration, access);
    }
    int expected = 0;
    for (const auto& [index, binding] : bindings) {
      if (index != expected++) {
        return absl::InvalidArgumentError(absl::StrCat("there is no binding ", expected - 1,
                                                       "; number the buffers 0, 1, 2 and so on"));
      }
      AddArgument(binding.first, binding.second);
    }
    return absl::OkStatus();
  }

  // `uint m, n` declares two.
  absl::Status AddPushConstants(std::string member) {
    RE2::Replace(&member, R"(\blayout\s*\([^)]*\))", "");
    std::string type;
    for (const std::string_view declarator : absl::StrSplit(member, ',')) {
      const size_t first = outline_.arguments.size();
      AddArgument(absl::StrCat(type, " ", declarator), Access::kScalar);
      if (outline_.arguments.size() == first) break;
      KernelOutline::Argument whole = outline_.arguments.back();
      type = whole.written_type;
      int count = 1;
      RE2::PartialMatch(declarator, R"(\[\s*(\d{1,2})\s*\])", &count);
      count *= std::exchange(whole.lanes, 1);
      if (count == 1) continue;
      if (first + count > kMaxArguments) return TooManyArguments();
      // hone takes a scalar for each element.
      outline_.arguments.pop_back();
      for (int lane = 0; lane < count; ++lane) {
        outline_.arguments.push_back(whole);
        absl::StrAppend(&outline_.arguments.back().name, "_", lane);
      }
    }
    return absl::OkStatus();
  }

  void AddArgument(std::string_view declaration, Access access) {
    static constexpr LazyRE2 kQualifier = {
        "(__)?(global|local|constant|private|const|restrict|volatile|readonly|writeonly|coherent|"
        "(high|medium|low)p)(__)?"};
    Groups words;
    for (const Groups& word : FindAll(declaration.substr(0, declaration.find('[')), R"((\w+))")) {
      if (!RE2::FullMatch(word[0], *kQualifier)) words.push_back(word[0]);
    }
    if (words.size() < 2) return;
    KernelOutline::Argument argument = {.name = words.back(), .access = access};
    words.pop_back();
    argument.written_type = absl::StrJoin(words, " ");
    ResolveType(argument);
    outline_.arguments.push_back(std::move(argument));
  }

  void ResolveType(KernelOutline::Argument& argument) const {
    static constexpr std::pair<const char*, const char*> kSpellings[] = {
        {R"(^unsigned$|^bool$)", "uint"}, {R"(^unsigned\s+)", "u"},
        {R"(^signed\s+|^atomic_)", ""},   {R"(^vec(\d)$)", R"(float\1)"},
        {R"(^dvec(\d)$)", R"(double\1)"}, {R"(^ivec(\d)$)", R"(int\1)"},
        {R"(^uvec(\d)$)", R"(uint\1)"},   {R"(^f16vec(\d)$)", R"(half\1)"}};
    std::string name = argument.written_type;
    for (int hop = 0; hop < 8 && meanings_.contains(name); ++hop)
      name = Stripped(meanings_.at(name));
    for (const auto& [pattern, plain] : kSpellings) RE2::Replace(&name, pattern, plain);
    // int8_t is one byte, and int8 is eight ints.
    if (name.ends_with("_t")) {
      name.resize(name.size() - 2);
    } else if (std::string lane;
               RE2::FullMatch(name, R"(([a-z]+)(\d\d?))", &lane, &argument.lanes)) {
      name = lane;
      if (argument.lanes == 3 && argument.access != Access::kScalar) argument.lanes = 4;
    }
    const absl::StatusOr<ElementType> type = TypeNamed(name);
    if (type.ok() && name == absl::AsciiStrToLower(name)) argument.type = *type;
  }

  void AddKnob(KernelOutline::Knob knob) {
    if (knobs_.insert(knob.name).second) outline_.knobs.push_back(std::move(knob));
  }

  // Names that the source gives a meaning itself.
  std::set<std::string> Declared() const {
    std::set<std::string> names;
    for (const auto& [name, meaning] : meanings_) names.insert(name);
    for (const KernelOutline::Argument& argument : outline_.arguments) names.insert(argument.name);
    for (
        const char* pattern : {
            R"((\w+)\s*(?:=[^=]|\())",
            R"(\b(?:u?(?:char|short|int|long)|half|float|double|bool|[iud]?vec|struct|buffer|uniform)\d*(?:_t)?[\s*]+(\w+))",
            R"(\}\s*(\w+)\s*;)",
            R"(#\s*define\s+\w+(\([^)]*\)))",
            R"(\benum\b[^{]*\{([^}]*)\})",
        }) {
      for (const Groups& found : FindAll(code_, pattern)) {
        for (const std::string& name : Identifiers(found[0])) names.insert(name);
      }
    }
    return names;
  }

  void FindOpenMacros() {
    static constexpr LazyRE2 kOpen = {
        "[A-Z][A-Z0-9_]*|(block_size|tile_size|loop_unroll_factor)\\w*"};
    static constexpr LazyRE2 kBuiltIn = {
        "(CLK?|GL|FLT|DBL|HALF|M|FP|HONE_ONCE)_\\w+|[US]?(CHAR|SHRT|INT|LONG)_(MIN|MAX|BIT)|"
        "MAXFLOAT|HUGE_VALF?|INFINITY|NAN|NULL|VULKAN"};
    for (
        const Groups& found : FindAll(
            code_,
            R"(#\s*(?:ifndef\s+|if\s*!\s*defined[\s(]*)(\w+).*\s*#\s*define\s+(\w+)[ \t]+(\S.*))")) {
      if (found[0] == found[1]) AddKnob({found[0], ValueOf(found[2])});
    }
    // Any value would switch on a macro that is only asked whether it is defined.
    std::string used = code_;
    RE2::GlobalReplace(&used, R"((#\s*ifn?def|#\s*undef|\bdefined)[\s(]*\w+)", "");
    std::string outside_tests = used;
    RE2::GlobalReplace(&outside_tests, R"((?m)#\s*(el)?if\b[^<>=\n]*$)", "");
    const auto computed_with = Identifiers(outside_tests);
    const std::set<std::string> declared = Declared();
    for (const Groups& found : FindAll(used, R"((?:^|[^\w.])([A-Za-z]\w*))")) {
      const std::string& name = found[0];
      if (RE2::FullMatch(name, *kOpen) && !RE2::FullMatch(name, *kBuiltIn) &&
          !declared.contains(name)) {
        AddKnob({.name = name, .only_tested = !computed_with.contains(name)});
      }
    }
  }

  std::string code_;
  std::map<std::string, std::string> meanings_;  // Of macros and type names.
  std::set<std::string> knobs_;
  KernelOutline outline_;
};

}  // namespace

absl::StatusOr<KernelOutline> OutlineKernel(std::string_view code, Api api,
                                            std::string_view entry) {
  if (code.size() > kMaxCodeBytes) {
    return absl::InvalidArgumentError(
        absl::StrCat("with its includes, it is larger than the limit of ", kMaxCodeBytes,
                     " bytes; write its problem file by hand"));
  }
  Outliner outliner(code);
  switch (api) {
    case Api::kOpenCl:
      HONE_RETURN_IF_ERROR(outliner.ReadOpenCl(entry));
      break;
    case Api::kVulkan:
      HONE_RETURN_IF_ERROR(outliner.ReadGlsl());
      break;
  }
  return std::move(outliner).Finish();
}

}  // namespace hone
