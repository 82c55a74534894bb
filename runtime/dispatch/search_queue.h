#ifndef HONE_RUNTIME_DISPATCH_SEARCH_QUEUE_H_
#define HONE_RUNTIME_DISPATCH_SEARCH_QUEUE_H_

#include <atomic>
#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>

namespace hone {

// Runs one owner's searches. Each holds the process's TimingTurn. Thread-safe.
class SearchQueue {
 public:
  using Search = std::function<void()>;

  // Interrupts the search that is running in the background, and drops the others.
  ~SearchQueue();

  void RunNow(const Search& search);
  void RunInBackground(Search search);
  // Whether so many wait for the background that no more should.
  bool IsFull();
  // Until the background has nothing left to do.
  void Wait();

  // True once searches should end.
  const std::atomic<bool>& closing() const { return closing_; }

 private:
  void Work();

  std::atomic<bool> closing_ = false;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<Search> searches_;  // The first stays here while it runs.
  std::thread thread_;
};

}  // namespace hone

#endif  // HONE_RUNTIME_DISPATCH_SEARCH_QUEUE_H_
