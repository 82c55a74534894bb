#ifndef HONE_BACKENDS_CUDA_SHARED_LIBRARY_H_
#define HONE_BACKENDS_CUDA_SHARED_LIBRARY_H_

#include <dlfcn.h>

#include <filesystem>
#include <string>

namespace hone::cuda {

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

  // Its file, behind any links. Find must have found something.
  std::filesystem::path File() const {
    Dl_info info = {};
    std::error_code ignored;
    return dladdr(any_address_, &info) == 0 ? ""
                                            : std::filesystem::canonical(info.dli_fname, ignored);
  }

 private:
  void* handle_;
  void* any_address_ = nullptr;
  std::string missing_;
};

}  // namespace hone::cuda

#endif  // HONE_BACKENDS_CUDA_SHARED_LIBRARY_H_
