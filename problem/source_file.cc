#include "hone/problem/source_file.h"

#include <algorithm>
#include <map>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "hone/backends/compiler_options.h"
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
constexpr size_t kMaxFiles = 64;

// Whether a block comment is open at the end of `line`.
bool EndsInComment(std::string_view line, bool in_comment) {
  if (line.find('*') == std::string_view::npos) return in_comment;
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

// Whether the line only opens or closes a C++ raw string, as in kernels that a host program
// #includes. No such line is OpenCL C or GLSL.
bool IsRawStringWrapper(std::string_view line) {
  static constexpr LazyRE2 kWrapper = {R"re((?:\s*(?:R"\w*\(|\)\w*"[;,]?))+\s*(?://.*)?)re",
                                       RE2::Latin1};
  return (line.starts_with("R\"") || line.starts_with(')')) && RE2::FullMatch(line, *kWrapper);
}

class IncludeExpander {
 public:
  IncludeExpander(const FileReader& read, std::vector<fs::path> folders, bool has_system_headers)
      : read_(read), folders_(std::move(folders)), has_system_headers_(has_system_headers) {}

  // Appends one of several files. Its #version, which must come first, moves to the top.
  absl::Status ExpandPart(const fs::path& file, std::string_view bytes) {
    static constexpr LazyRE2 kVersion = {R"((?m)^[ \t]*(#[ \t]*version[ \t]+\d+[ \t]*\w*))",
                                         RE2::Latin1};
    HONE_RETURN_IF_ERROR(CheckSize(file, bytes));
    std::string before = std::exchange(code_, LineDirective(1, file));
    HONE_RETURN_IF_ERROR(Expand(file, bytes));
    if (std::string version; RE2::PartialMatch(code_, *kVersion, &version)) {
      RE2::Replace(&code_, *kVersion, "");
      if (!std::exchange(has_version_, true)) before.insert(0, version + "\n");
    }
    code_.insert(0, before);
    return absl::OkStatus();
  }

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
      } else if (!in_comment && IsRawStringWrapper(rest)) {
        code_ += '\n';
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

  absl::Status CheckSize(const fs::path& file, std::string_view bytes) const {
    if (bytes_ + bytes.size() <= kMaxSourceBytes) return absl::OkStatus();
    const std::string cause = absl::StrCat(
        "with its includes, the source is larger than the limit of ", kMaxSourceBytes, " bytes");
    return open_.empty() ? At(file.string(), absl::InvalidArgumentError(cause)) : Error(cause);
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
      HONE_RETURN_IF_ERROR(CheckSize(file, *bytes));
      code_ += LineDirective(1, file);
      return Expand(file, *bytes);
    }
    if (has_system_headers_) {
      absl::StrAppend(&code_, "#include <", name, ">\n");
      return absl::OkStatus();
    }
    absl::StrAppend(&code_, "#error cannot find the include \"", absl::Utf8SafeCEscape(name),
                    "\"\n");
    return absl::OkStatus();
  }

  const FileReader& read_;
  const std::vector<fs::path> folders_;
  const bool has_system_headers_;
  std::vector<OpenFile> open_;
  std::map<fs::path, size_t> numbers_;
  int includes_ = 0;
  size_t bytes_ = 0;
  bool has_version_ = false;
  std::string code_;
};

// Moves the folders of the -I options out of `options`. An item without -I stays as it is written,
// because the text is part of the program's fingerprint.
absl::StatusOr<std::vector<fs::path>> TakeIncludeFolders(const fs::path& base,
                                                         std::vector<std::string>& options) {
  std::vector<fs::path> folders;
  bool folder_follows = false;
  for (const std::string& option : std::exchange(options, {})) {
    // As in a list of a program's arguments, the item after a lone -I is one folder.
    if (std::exchange(folder_follows, false)) {
      folders.push_back(base / option);
      continue;
    }
    HONE_ASSIGN_OR_RETURN(const std::vector<std::string> words, ShellWords(option));
    std::vector<std::string> others;
    for (const std::string& word : words) {
      if (std::exchange(folder_follows, word == "-I")) {
        folders.push_back(base / word);
      } else if (!word.starts_with("-I")) {
        others.push_back(ShellQuoted(word));
      } else if (!folder_follows) {
        folders.push_back(base / word.substr(2));
      }
    }
    if (others.size() == words.size()) {
      options.push_back(option);
    } else if (!others.empty()) {
      options.push_back(absl::StrJoin(others, " "));
    }
  }
  if (folder_follows) return absl::InvalidArgumentError("the option -I needs a folder");
  if (folders.size() > kMaxIncludeFolders) {
    return absl::InvalidArgumentError(
        absl::StrCat("more -I options than the limit of ", kMaxIncludeFolders));
  }
  return folders;
}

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
                                  const std::vector<std::string>& options, const FileReader& read,
                                  std::optional<Api> api) {
  return ReadSources(folder, {name}, options, read, api);
}

absl::StatusOr<Source> ReadSources(const fs::path& folder, const std::vector<std::string>& names,
                                   const std::vector<std::string>& options, const FileReader& read,
                                   std::optional<Api> api) {
  if (names.empty()) return absl::InvalidArgumentError("a source needs a file");
  if (names.size() > kMaxFiles) {
    return absl::InvalidArgumentError(
        absl::StrCat("a source has more files than the limit of ", kMaxFiles));
  }
  Source source = {.name = fs::path(names.back()).filename().string(), .options = options};
  HONE_ASSIGN_OR_RETURN(std::vector<fs::path> folders, TakeIncludeFolders(folder, source.options));
  if (!api) api = ApiOfSource(names.back());
  IncludeExpander expander(read, std::move(folders), api && TraitsOf(*api).has_system_headers);
  for (const std::string& name : names) {
    const fs::path file = (folder / name).lexically_normal();
    HONE_ASSIGN_OR_RETURN(std::string bytes, read(file, kMaxSourceBytes));
    if (!IsBinary(bytes)) {
      HONE_RETURN_IF_ERROR(names.size() == 1 ? expander.Expand(file, bytes)
                                             : expander.ExpandPart(file, bytes));
    } else if (names.size() == 1) {
      expander.code() = std::move(bytes);
    } else {
      return absl::InvalidArgumentError(
          absl::StrCat(name, " is ", IsSpirv(bytes) ? "SPIR-V" : "a binary",
                       ", which cannot be joined with other files; give it alone"));
    }
  }
  source.code = Share(std::move(expander.code()));
  return source;
}

}  // namespace hone
