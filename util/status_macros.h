#ifndef HONE_UTIL_STATUS_MACROS_H_
#define HONE_UTIL_STATUS_MACROS_H_

#include <utility>

#include "absl/status/status.h"

#define HONE_RETURN_IF_ERROR(expression)                              \
  do {                                                                \
    if (absl::Status hone_status = (expression); !hone_status.ok()) { \
      return hone_status;                                             \
    }                                                                 \
  } while (false)

#define HONE_CONCAT_INNER(a, b) a##b
#define HONE_CONCAT(a, b) HONE_CONCAT_INNER(a, b)

// HONE_ASSIGN_OR_RETURN(int count, Parse(text));
#define HONE_ASSIGN_OR_RETURN(target, ...)                          \
  auto HONE_CONCAT(hone_result_, __LINE__) = (__VA_ARGS__);         \
  if (!HONE_CONCAT(hone_result_, __LINE__).ok()) {                  \
    return std::move(HONE_CONCAT(hone_result_, __LINE__)).status(); \
  }                                                                 \
  target = *std::move(HONE_CONCAT(hone_result_, __LINE__))

#endif  // HONE_UTIL_STATUS_MACROS_H_
