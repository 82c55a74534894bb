#include "hone/runtime/dispatch/search_queue.h"

#include <utility>

#include "hone/tuner/timing/timing_turn.h"

namespace hone {
namespace {

// Each may hold copies of a call's inputs.
constexpr size_t kMostWaiting = 64;

}  // namespace

SearchQueue::~SearchQueue() {
  if (!thread_.joinable()) return;
  {
    const std::scoped_lock lock(mutex_);
    closing_ = true;
  }
  changed_.notify_all();
  TimingTurn::WakeWaiters();
  thread_.join();
}

void SearchQueue::RunNow(const Search& search) {
  const TimingTurn turn(&closing_);
  if (turn.granted()) search();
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
