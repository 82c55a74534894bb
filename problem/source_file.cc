#include "hone/problem/source_file.h"

#include <algorithm>
#include <map>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "hone/util/errors.h"
#include "hone/util/status_macros.h"
#include "re2/re2.h"

namespace hone {
namespace {

namespace fs = std::filesystem;

constexpr size_t kMaxSourceBytes = size_t{16} << 20;
constexpr size_t kMaxIncludeDepth = 64;
constexpr int kMaxIncludes = 10'000;
constexpr std::string_view kSpirvMagic = "\x03\x02\x23\x07";

// Whether a block comment is open at the end of `line`.
bool EndsInComment(std::string_view line, bool in_comment) {
  for (size_t at = 0; at + 1 < line.size(); ++at) {
    const std::string_view pair = line.substr(at, 2);
    if (!in_comment && pair == "//") break;
    if (!in_comment && pair[0] == '"') {
      at = std::min(line.find('"', at + 1), line.size());
    } else if (pair == (in_comment ? "*/" : "/*")) {
      in_comment = !in_comment;
      ++at;
    }
  }
  return in_comment;
}

std::string LineDirective(int line, const fs::path& file) {
  return absl::StrCat("#line ", line, " \"", absl::Utf8SafeCEscape(file.filename().string()),
                      "\"\n");
}

class IncludeExpander {
 public:
  IncludeExpander(const FileReader& read, std::vector<fs::path> folders)
      : read_(read), folders_(std::move(folders)) {}

  // Appends the file. Conditionals stay for the compiler, which also deals with include guards.
  absl::Status Expand(const fs::path& file, std::string_view bytes) {
    static constexpr LazyRE2 kInclude = {R"(\s*#\s*include\b\s*(?:["<]([^">]+)[">])?(.*))",
                                         RE2::Latin1};
    static constexpr LazyRE2 kPragmaOnce = {R"(\s*#\s*pragma\s+once\b.*)", RE2::Latin1};
    absl::StatusOr<std::string> text = DecodeText(bytes);
    if (!text.ok()) return At(file.string(), text.status());
    open_.push_back(file);
    std::string closing;
    bool in_comment = false;
    int number = 0;
    for (const std::string_view line : absl::StrSplit(*text, '\n')) {
      ++number;
      const bool directive =
          !in_comment && absl::StripLeadingAsciiWhitespace(line).starts_with('#');
      std::string name;
      std::string rest;
      if (directive && RE2::FullMatch(line, *kInclude, &name, &rest)) {
        HONE_RETURN_IF_ERROR(At(absl::StrCat(file.string(), ":", number), Include(name)));
        absl::StrAppend(&code_, LineDirective(number, file), name.empty() ? "" : rest, "\n");
      } else if (directive && closing.empty() && RE2::FullMatch(line, *kPragmaOnce)) {
        const std::string guard = absl::StrCat("HONE_ONCE_", Number(file));
        absl::StrAppend(&code_, "#ifndef ", guard, "\n#define ", guard, "\n",
                        LineDirective(number + 1, file));
        closing = "#endif\n";
      } else {
        absl::StrAppend(&code_, line, "\n");
      }
      in_comment = EndsInComment(line, in_comment);
    }
    code_ += closing;
    open_.pop_back();
    return absl::OkStatus();
  }

  std::string& code() { return code_; }

 private:
  size_t Number(const fs::path& file) {
    return numbers_.try_emplace(file, numbers_.size()).first->second;
  }

  // An include that cannot be expanded becomes an #error, since it may stand in a branch that is
  // never compiled.
  absl::Status Include(const std::string& name) {
    if (open_.size() >= kMaxIncludeDepth || ++includes_ > kMaxIncludes ||
        code_.size() > kMaxSourceBytes) {
      return absl::InvalidArgumentError(
          absl::StrCat("includes exceed the limits: ", kMaxIncludeDepth, " deep, ", kMaxIncludes,
                       " in all, and ", kMaxSourceBytes, " bytes"));
    }
    if (name.empty()) {
      code_ += "#error an include must name its file, not a macro\n";
      return absl::OkStatus();
    }
    std::vector<fs::path> folders = folders_;
    folders.insert(folders.begin(), open_.back().parent_path());
    for (const fs::path& folder : folders) {
      const fs::path file = (folder / name).lexically_normal();
      // A file inside itself is either guarded, and so empty, or endless.
      if (std::ranges::find(open_, file) != open_.end()) return absl::OkStatus();
      const absl::StatusOr<std::string> bytes = read_(file, kMaxSourceBytes);
      if (absl::IsNotFound(bytes.status())) continue;
      if (!bytes.ok()) return bytes.status();
      code_ += LineDirective(1, file);
      return Expand(file, *bytes);
    }
    absl::StrAppend(&code_, "#error cannot find the include \"", absl::Utf8SafeCEscape(name),
                    "\"\n");
    return absl::OkStatus();
  }

  const FileReader& read_;
  const std::vector<fs::path> folders_;
  std::vector<fs::path> open_;
  std::map<fs::path, size_t> numbers_;
  int includes_ = 0;
  std::string code_;
};

}  // namespace

std::optional<Api> ApiOfSource(const fs::path& file) {
  const std::string ending = absl::AsciiStrToLower(file.extension().string());
  if (ending == ".cl" || ending == ".opencl" || ending == ".ocl") return Api::kOpenCl;
  if (ending == ".comp" || ending == ".glsl" || ending == ".spv") return Api::kVulkan;
  return {};
}

absl::StatusOr<Source> ReadSource(const fs::path& folder, const std::string& name,
                                  const std::vector<std::string>& options, const FileReader& read) {
  const fs::path file = (folder / name).lexically_normal();
  Source source = {.name = file.filename().string()};
  std::vector<fs::path> include_folders;
  for (size_t at = 0; at < options.size(); ++at) {
    if (options[at] == "-I" && at + 1 < options.size()) {
      include_folders.push_back(folder / options[++at]);
    } else if (options[at].starts_with("-I")) {
      include_folders.push_back(folder / absl::StripAsciiWhitespace(options[at].substr(2)));
    } else {
      source.options.push_back(options[at]);
    }
  }
  HONE_ASSIGN_OR_RETURN(std::string bytes, read(file, kMaxSourceBytes));
  if (bytes.substr(0, kSpirvMagic.size()) == kSpirvMagic) {
    source.code = Share(std::move(bytes));
    return source;
  }
  IncludeExpander expander(read, std::move(include_folders));
  HONE_RETURN_IF_ERROR(expander.Expand(file, bytes));
  source.code = Share(std::move(expander.code()));
  return source;
}

}  // namespace hone
