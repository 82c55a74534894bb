#include "hone/backends/cuda/nvrtc_library.h"

#include <glob.h>

#include <cstdlib>
#include <map>
#include <mutex>
#include <string_view>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "hone/backends/cuda/shared_library.h"

namespace hone::cuda {
namespace {

namespace fs = std::filesystem;

constexpr int kEarliestMajor = 12;

std::string Variable(const char* name) {
  const char* value = std::getenv(name);  // NOLINT(concurrency-mt-unsafe)
  return value == nullptr ? "" : value;
}

void AddMatches(const std::string& pattern, std::vector<std::string>& files) {
  glob_t found = {};
  if (glob(pattern.c_str(), GLOB_BRACE, nullptr, &found) == 0) {  // NOLINT(concurrency-mt-unsafe)
    files.insert(files.end(), found.gl_pathv, found.gl_pathv + found.gl_pathc);
  }
  globfree(&found);
}

// Toolkits and conda keep the headers beside the library's folder. pip's wheels for CUDA 12 each
// have a folder of their own, and Debian's library lies one level deeper.
std::vector<fs::path> IncludeFolders(const fs::path& library) {
  std::vector<fs::path> folders;
  for (const char* relative :
       {"../include", "../include/cccl", "../../cuda_runtime/include", "../../cuda_cccl/include",
        "../../cuda_nvcc/include", "../../include"}) {
    const fs::path folder = (library.parent_path() / relative).lexically_normal();
    std::error_code ignored;
    if (fs::exists(folder / "cuda_fp16.h", ignored) || fs::exists(folder / "cub", ignored) ||
        fs::exists(folder / "crt", ignored)) {
      folders.push_back(folder);
    }
  }
  return folders;
}

absl::StatusOr<Nvrtc> Open(const std::string& file) {
  SharedLibrary library(file);
  if (!library.is_loaded()) return absl::NotFoundError(absl::StrCat("cannot load ", file));
  Nvrtc nvrtc;
#define HONE_FIND(name) library.Find(#name, nvrtc.name);
  HONE_NVRTC_FUNCTIONS(HONE_FIND)
#undef HONE_FIND
  if (!library.missing().empty()) {
    return absl::NotFoundError(absl::StrCat(file, " is not NVRTC: it has no ", library.missing()));
  }
  nvrtc.nvrtcVersion(&nvrtc.major, &nvrtc.minor);
  nvrtc.path = library.File();
  nvrtc.include_folders = IncludeFolders(nvrtc.path);
  // NVRTC loads this by its bare name, which fails outside the loader's path unless it is loaded.
  const SharedLibrary builtins(nvrtc.path.parent_path() / absl::StrCat("libnvrtc-builtins.so.",
                                                                       nvrtc.major, ".",
                                                                       nvrtc.minor));
  return nvrtc;
}

}  // namespace

std::vector<std::string> NvrtcPlaces(int major) {
  const std::string name = absl::StrCat("libnvrtc.so.", major);
  std::vector<std::string> files;
  const auto add_prefix = [&](const std::string& prefix) {
    if (prefix.empty()) return;
    AddMatches(
        absl::StrCat(prefix, "/{lib64,lib,lib/python3*/{site,dist}-packages/nvidia/*/lib}/", name),
        files);
  };
  for (const char* variable : {"CUDA_HOME", "CUDA_PATH", "CONDA_PREFIX", "VIRTUAL_ENV"}) {
    add_prefix(Variable(variable));
  }
  // hone's own wheel lies beside NVIDIA's, in an environment that need not be activated.
  for (const fs::path& own :
       {FileOf(reinterpret_cast<void*>(&NvrtcPlaces)), fs::path("/proc/self/exe")}) {
    std::error_code ignored;
    const fs::path folder = fs::canonical(own, ignored).parent_path();
    if (!folder.empty())
      AddMatches(absl::StrCat(folder.string(), "/{..,../..}/nvidia/*/lib/", name), files);
  }
  files.push_back(name);
  for (const char* toolkit : {"/usr/local/cuda", "/usr/local/cuda-*", "/opt/cuda"})
    add_prefix(toolkit);
  for (const std::string_view folder : absl::StrSplit(Variable("PATH"), ':')) {
    // A relative folder would load whatever lies where the command is run.
    if (folder.starts_with('/')) add_prefix(absl::StrCat(folder, "/.."));
  }
  if (const std::string home = Variable("HOME"); !home.empty()) add_prefix(home + "/.local");
  return files;
}

absl::StatusOr<const Nvrtc*> Nvrtc::Load(const std::string& file) {
  static std::mutex mutex;
  static auto* const loaded = new std::map<std::string, absl::StatusOr<Nvrtc>>();
  const std::scoped_lock lock(mutex);
  const auto [entry, is_new] = loaded->try_emplace(file);
  if (is_new) entry->second = Open(file);
  if (!entry->second.ok()) return entry->second.status();
  return &*entry->second;
}

absl::StatusOr<const Nvrtc*> Nvrtc::Find(int latest_major) {
  if (const std::string named = Variable("HONE_NVRTC"); !named.empty()) {
    absl::StatusOr<const Nvrtc*> nvrtc = Load(named);
    if (nvrtc.ok()) return nvrtc;
    return absl::NotFoundError(absl::StrCat("HONE_NVRTC: ", nvrtc.status().message()));
  }
  for (int major = latest_major; major >= kEarliestMajor; --major) {
    for (const std::string& file : NvrtcPlaces(major)) {
      if (absl::StatusOr<const Nvrtc*> nvrtc = Load(file); nvrtc.ok()) return nvrtc;
    }
  }
  return absl::NotFoundError(absl::StrCat(
      "NVRTC, CUDA's compiler, was not found; run `pip install 'cuda-toolkit[nvrtc,cudart,cccl]==",
      latest_major,
      ".*'` or `conda install -c conda-forge cuda-nvrtc cuda-cudart-dev cuda-version=",
      latest_major, "`, or set HONE_NVRTC to the path of libnvrtc.so.", latest_major));
}

}  // namespace hone::cuda
