#ifndef HONE_BACKENDS_CUDA_SHARED_LIBRARY_H_
#define HONE_BACKENDS_CUDA_SHARED_LIBRARY_H_

#include <dlfcn.h>

#include <filesystem>
#include <string>

namespace hone::cuda {

// The library or program that holds the address, behind any links. Empty if that cannot be told.
inline std::filesystem::path FileOf(const void* address) {
  Dl_info info = {};
  std::error_code ignored;
  return dladdr(address, &info) == 0 ? "" : std::filesystem::canonical(info.dli_fname, ignored);
}

// A library that is loaded at run time, for good.
class SharedLibrary {
 public:
  explicit SharedLibrary(const std::string& name) : handle_(dlopen(name.c_str(), RTLD_NOW)) {}

  bool is_loaded() const { return handle_ != nullptr; }

  template <typename Function>
  void Find(const char* name, Function*& function) {
    void* address = dlsym(handle_, name);
    function = reinterpret_cast<Function*>(address);
    if (address == nullptr) missing_ = name;
    if (address != nullptr) any_address_ = address;
  }
  // A function that Find did not find, or nothing.
  const std::string& missing() const { return missing_; }

  // Find must have found something.
  std::filesystem::path File() const { return FileOf(any_address_); }

 private:
  void* handle_;
  void* any_address_ = nullptr;
  std::string missing_;
};

}  // namespace hone::cuda

#endif  // HONE_BACKENDS_CUDA_SHARED_LIBRARY_H_
