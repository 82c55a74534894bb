#ifndef HONE_TESTS_CACHE_FIXTURES_H_
#define HONE_TESTS_CACHE_FIXTURES_H_

#include <linux/capability.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <filesystem>
#include <functional>
#include <limits>
#include <string>

#include "hone/keys/adapter_key.h"
#include "hone/space/value.h"
#include "hone/util/files.h"

namespace hone {

inline AdapterKey SampleAdapter() { return {Api::kVulkan, "Acme", "Model 1", "1.0"}; }

inline Bindings ValuesOfEveryType() {
  return {{"int", std::numeric_limits<int64_t>::min()},
          {"whole", 2.0},
          {"tiny", 5e-324},
          {"large", 1e22},
          {"third", 1.0 / 3},
          {"infinite", -std::numeric_limits<double>::infinity()},
          {"bool", true},
          {"digits", "64"},
          {"list", Value::List{1, 1.0, false, Value::List{}, "]"}}};
}

inline std::string Contents(const std::filesystem::path& path) {
  return ReadFile(path, 1 << 30).value_or("(unreadable)");
}

inline pid_t StartChild(const std::function<bool()>& body) {
  const pid_t child = fork();
  if (child == 0) _exit(body() ? 0 : 1);
  return child;
}

inline bool Succeeded(pid_t child) {
  int status = -1;
  return waitpid(child, &status, 0) == child && status == 0;
}

// For a child process: writes fail part way, as on a full disk, once a file has `bytes`.
inline bool LimitFileSize(rlim_t bytes) {
  const rlimit limit{bytes, RLIM_INFINITY};
  return signal(SIGXFSZ, SIG_IGN) != SIG_ERR && setrlimit(RLIMIT_FSIZE, &limit) == 0;
}

// For a child process: makes permissions count even for root.
inline bool DropPrivileges() {
  __user_cap_header_struct header{_LINUX_CAPABILITY_VERSION_3, 0};
  std::array<__user_cap_data_struct, 2> none{};
  return syscall(SYS_capset, &header, none.data()) == 0;
}

}  // namespace hone

#endif  // HONE_TESTS_CACHE_FIXTURES_H_
