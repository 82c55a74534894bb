#include "hone/c/boundary.h"

#include <exception>
#include <new>
#include <string>
#include <string_view>

#include "absl/strings/str_cat.h"
#include "hone/util/product.h"

namespace hone::c {
namespace {

constexpr const char* kOutOfMemory = "out of memory";

thread_local std::string message_storage;
thread_local const char* last_message = "";

hone_status Report(hone_status code, std::string_view message) {
  try {
    message_storage = message;
    last_message = message_storage.c_str();
  } catch (const std::bad_alloc&) {
    last_message = kOutOfMemory;
  }
  return code;
}

hone_status CodeOf(const absl::Status& status) {
  switch (status.code()) {
    case absl::StatusCode::kInvalidArgument:
      return HONE_INVALID_ARGUMENT;
    case absl::StatusCode::kNotFound:
      return HONE_NOT_FOUND;
    case absl::StatusCode::kResourceExhausted:
      return HONE_OUT_OF_MEMORY;
    case absl::StatusCode::kAborted:
    case absl::StatusCode::kDeadlineExceeded:
      return HONE_DEVICE_LOST;
    default:
      return HONE_FAILED;
  }
}

}  // namespace

hone_status Fail(const absl::Status& status) {
  return Report(CodeOf(status), RenameCommand(status.message(), kInstalledCommand));
}

hone_status FailWithException() {
  try {
    throw;
  } catch (const std::bad_alloc&) {
    return Report(HONE_OUT_OF_MEMORY, kOutOfMemory);
  } catch (const std::exception& error) {
    return Report(HONE_FAILED, error.what());
  } catch (...) {
    return Report(HONE_FAILED, "a driver or a callback threw an exception");
  }
}

absl::Status Require(std::initializer_list<std::pair<const char*, const void*>> pointers) {
  for (const auto& [name, pointer] : pointers) {
    if (pointer == nullptr) return absl::InvalidArgumentError(absl::StrCat(name, " is NULL"));
  }
  return absl::OkStatus();
}

}  // namespace hone::c

const char* hone_version() { return hone::Version(); }

const char* hone_last_error() { return hone::c::last_message; }
