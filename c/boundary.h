#ifndef HONE_C_BOUNDARY_H_
#define HONE_C_BOUNDARY_H_

#include <cxxabi.h>

#include <initializer_list>
#include <utility>

#include "absl/status/status.h"
#include "hone/hone.h"

// What every function of the C interface does on the way in and out.

namespace hone::c {

// Keeps the message for hone_last_error().
[[gnu::cold]] hone_status Fail(const absl::Status& status);
// The same for the exception that is being handled.
[[gnu::cold]] hone_status FailWithException();

// Runs `body`, which returns an absl::Status, and lets no exception out.
[[gnu::always_inline]] inline hone_status Guard(const auto& body) {
  try {
    const absl::Status status = body();
    return status.ok() ? HONE_OK : Fail(status);
  } catch (const abi::__forced_unwind&) {
    throw;  // A cancelled thread, which aborts the process if it is stopped.
  } catch (...) {
    return FailWithException();
  }
}

// An error for the first of these named pointers that is null.
absl::Status Require(std::initializer_list<std::pair<const char*, const void*>> pointers);

// So that the caller can free what it asked for even after a failure.
template <typename T>
void Clear(T** result) {
  if (result != nullptr) *result = nullptr;
}

}  // namespace hone::c

#endif  // HONE_C_BOUNDARY_H_
