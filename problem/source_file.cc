#include "hone/problem/source_file.h"

#include <algorithm>
#include <map>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "hone/backends/kernel_source.h"
#include "hone/util/errors.h"
#include "hone/util/status_macros.h"
#include "re2/re2.h"

namespace hone {
namespace {

namespace fs = std::filesystem;

constexpr size_t kMaxSourceBytes = size_t{16} << 20;
constexpr size_t kMaxIncludeDepth = 64;
constexpr int kMaxIncludes = 10'000;
constexpr size_t kMaxIncludeFolders = 64;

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
    static constexpr LazyRE2 kInclude = {R"(#\s*include\b\s*(?:["<]([^">]+)[">])?)", RE2::Latin1};
    static constexpr LazyRE2 kPragmaOnce = {R"(^#\s*pragma\s+once\b)", RE2::Latin1};
    absl::StatusOr<std::string> text = DecodeText(bytes);
    if (!text.ok()) return At(file.string(), text.status());
    bytes_ += bytes.size();
    open_.push_back({file});
    std::string closing;
    bool in_comment = false;
    for (const std::string_view line : absl::StrSplit(*text, '\n')) {
      const int number = ++open_.back().line;
      std::string_view rest = absl::StripLeadingAsciiWhitespace(line);
      const bool directive = !in_comment && rest.starts_with('#');
      const std::string_view word =
          directive ? absl::StripLeadingAsciiWhitespace(rest.substr(1)) : "";
      std::string name;
      if (word.starts_with("include") && RE2::Consume(&rest, *kInclude, &name)) {
        HONE_RETURN_IF_ERROR(Include(name));
        absl::StrAppend(&code_, LineDirective(number, file), name.empty() ? "" : rest, "\n");
      } else if (word.starts_with("pragma") && closing.empty() &&
                 RE2::PartialMatch(rest, *kPragmaOnce)) {
        const std::string guard = absl::StrCat("HONE_ONCE_", Number(file));
        absl::StrAppend(&code_, "#ifndef ", guard, "\n#define ", guard, "\n",
                        LineDirective(number + 1, file));
        closing = "#endif\n";
        ++open_.back().conditionals;
      } else {
        if (word.starts_with("if")) ++open_.back().conditionals;
        if (word.starts_with("endif")) --open_.back().conditionals;
        code_.append(line) += '\n';
      }
      in_comment = EndsInComment(line, in_comment);
    }
    code_ += closing;
    open_.pop_back();
    return absl::OkStatus();
  }

  std::string& code() { return code_; }

 private:
  struct OpenFile {
    fs::path path;
    int line = 0;
    int conditionals = 0;  // Those that are open at that line.
  };

  size_t Number(const fs::path& file) {
    return numbers_.try_emplace(file, numbers_.size()).first->second;
  }

  template <typename... Parts>
  absl::Status Error(const Parts&... parts) const {
    return absl::InvalidArgumentError(
        absl::StrCat(open_.back().path.string(), ":", open_.back().line, ": ", parts...));
  }

  // An include that cannot be expanded becomes an #error, since it may stand in a branch that is
  // never compiled.
  absl::Status Include(const std::string& name) {
    if (open_.size() > kMaxIncludeDepth) {
      return Error("includes are nested deeper than the limit of ", kMaxIncludeDepth);
    }
    if (++includes_ > kMaxIncludes) return Error("more includes than the limit of ", kMaxIncludes);
    if (name.empty()) {
      code_ += "#error an include must name its file, not a macro\n";
      return absl::OkStatus();
    }
    std::vector<fs::path> folders = folders_;
    folders.insert(folders.begin(), open_.back().path.parent_path());
    for (const fs::path& folder : folders) {
      const fs::path file = (folder / name).lexically_normal();
      if (const auto outer = std::ranges::find(open_, file, &OpenFile::path);
          outer != open_.end()) {
        // Inside itself, a guarded file is empty.
        if (std::ranges::any_of(outer, open_.end(), &OpenFile::conditionals))
          return absl::OkStatus();
        return Error(name, " includes itself without end; give it an include guard");
      }
      const absl::StatusOr<std::string> bytes = read_(file, kMaxSourceBytes);
      if (absl::IsNotFound(bytes.status())) continue;
      if (!bytes.ok()) return Error(bytes.status().message());
      if (bytes_ + bytes->size() > kMaxSourceBytes) {
        return Error("with its includes, the source is larger than the limit of ", kMaxSourceBytes,
                     " bytes");
      }
      code_ += LineDirective(1, file);
      return Expand(file, *bytes);
    }
    absl::StrAppend(&code_, "#error cannot find the include \"", absl::Utf8SafeCEscape(name),
                    "\"\n");
    return absl::OkStatus();
  }

  const FileReader& read_;
  const std::vector<fs::path> folders_;
  std::vector<OpenFile> open_;
  std::map<fs::path, size_t> numbers_;
  int includes_ = 0;
  size_t bytes_ = 0;
  std::string code_;
};

}  // namespace

absl::StatusOr<std::string> ReadProblemText(const fs::path& path, const FileReader& read) {
  HONE_ASSIGN_OR_RETURN(const std::string bytes, read(path, kMaxProblemBytes));
  absl::StatusOr<std::string> text = DecodeText(bytes);
  if (!text.ok()) return At(path.string(), text.status());
  return text;
}

std::optional<Api> ApiOfSource(const fs::path& file) {
  const std::string ending = absl::AsciiStrToLower(file.extension().string());
  for (const ApiTraits& traits : AllApis()) {
    if (std::ranges::count(traits.source_endings, ending) != 0) return traits.api;
  }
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
  if (include_folders.size() > kMaxIncludeFolders) {
    return absl::InvalidArgumentError(
        absl::StrCat("more -I options than the limit of ", kMaxIncludeFolders));
  }
  HONE_ASSIGN_OR_RETURN(std::string bytes, read(file, kMaxSourceBytes));
  if (IsSpirv(bytes)) {
    source.code = Share(std::move(bytes));
    return source;
  }
  IncludeExpander expander(read, std::move(include_folders));
  HONE_RETURN_IF_ERROR(expander.Expand(file, bytes));
  source.code = Share(std::move(expander.code()));
  return source;
}

}  // namespace hone
