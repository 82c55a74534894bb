#ifndef HONE_UTIL_PARALLEL_H_
#define HONE_UTIL_PARALLEL_H_

#include <algorithm>
#include <cstddef>
#include <thread>
#include <vector>

namespace hone {

// Calls work(first, end) on ranges that together cover [0, count), on several threads where there
// is enough to do. The work should take a few nanoseconds an item.
void ForEachRange(size_t count, const auto& work) {
  constexpr size_t kFewestForAThread = size_t{1} << 18;
  constexpr size_t kMostThreads = 8;
  const size_t parts = std::clamp<size_t>(
      std::min<size_t>(count / kFewestForAThread, std::thread::hardware_concurrency()), 1,
      kMostThreads);
  std::vector<std::jthread> threads;
  for (size_t part = 1; part < parts; ++part) {
    threads.emplace_back([&, part] { work(count * part / parts, count * (part + 1) / parts); });
  }
  work(size_t{0}, count / parts);
}

}  // namespace hone

#endif  // HONE_UTIL_PARALLEL_H_
