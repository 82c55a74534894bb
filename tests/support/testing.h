#ifndef HONE_TESTS_SUPPORT_TESTING_H_
#define HONE_TESTS_SUPPORT_TESTING_H_

#include <unistd.h>

#include <filesystem>
#include <string>
#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "hone/util/status_macros.h"

namespace hone {

inline const absl::Status& StatusOf(const absl::Status& status) { return status; }
template <typename T>
const absl::Status& StatusOf(const absl::StatusOr<T>& result) {
  return result.status();
}

// Matches a Status or StatusOr that failed with `text` in its message.
MATCHER_P(FailsWith, text, std::string("fails with \"") + text + "\"") {
  const absl::Status& status = StatusOf(arg);
  *result_listener << status;
  return !status.ok() && status.message().find(text) != std::string_view::npos;
}

// A new, empty folder that Bazel removes after the test.
inline std::filesystem::path NewFolder() {
  static int count = 0;
  std::filesystem::path folder = std::filesystem::path(testing::TempDir()) /
                                 (std::to_string(getpid()) + "-" + std::to_string(count++));
  std::filesystem::remove_all(folder);
  std::filesystem::create_directories(folder);
  return folder;
}

}  // namespace hone

#define EXPECT_OK(expression) \
  EXPECT_EQ(absl::Status(::hone::StatusOf(expression)), absl::OkStatus())
#define ASSERT_OK(expression) \
  ASSERT_EQ(absl::Status(::hone::StatusOf(expression)), absl::OkStatus())

#define ASSERT_OK_AND_ASSIGN(target, ...)                   \
  auto HONE_CONCAT(hone_result_, __LINE__) = (__VA_ARGS__); \
  ASSERT_OK(HONE_CONCAT(hone_result_, __LINE__));           \
  target = *std::move(HONE_CONCAT(hone_result_, __LINE__))

#endif  // HONE_TESTS_SUPPORT_TESTING_H_
