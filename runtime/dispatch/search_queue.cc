#include "hone/runtime/dispatch/search_queue.h"

#include <utility>

#include "absl/cleanup/cleanup.h"

namespace hone {
namespace {

// Each may hold copies of a call's inputs.
constexpr size_t kMostWaiting = 64;

struct Turns {
  std::mutex mutex;
  std::condition_variable changed;
  bool taken = false;
};

// Never destroyed, because a dispatcher may be a static object too.
Turns& ProcessTurns() {
  static auto* const turns = new Turns();
  return *turns;
}

}  // namespace

SearchQueue::~SearchQueue() {
  if (!thread_.joinable()) return;
  Turns& turns = ProcessTurns();
  {
    const std::scoped_lock lock(mutex_, turns.mutex);
    closing_ = true;
  }
  changed_.notify_all();
  turns.changed.notify_all();
  thread_.join();
}

void SearchQueue::RunNow(const Search& search) {
  Turns& turns = ProcessTurns();
  {
    std::unique_lock lock(turns.mutex);
    turns.changed.wait(lock, [&] { return closing_ || !turns.taken; });
    if (closing_) return;
    turns.taken = true;
  }
  const absl::Cleanup pass_on = [&turns] {
    const std::scoped_lock lock(turns.mutex);
    turns.taken = false;
    turns.changed.notify_all();
  };
  search();
}

void SearchQueue::RunInBackground(Search search) {
  const std::scoped_lock lock(mutex_);
  searches_.push_back(std::move(search));
  if (!thread_.joinable()) thread_ = std::thread([this] { Work(); });
  changed_.notify_all();
}

bool SearchQueue::IsFull() {
  const std::scoped_lock lock(mutex_);
  return searches_.size() >= kMostWaiting;
}

void SearchQueue::Wait() {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return searches_.empty(); });
}

void SearchQueue::Work() {
  std::unique_lock lock(mutex_);
  while (true) {
    changed_.wait(lock, [&] { return closing_ || !searches_.empty(); });
    if (closing_) return;
    const Search search = std::move(searches_.front());
    lock.unlock();
    RunNow(search);
    lock.lock();
    searches_.pop_front();
    changed_.notify_all();
  }
}

}  // namespace hone
