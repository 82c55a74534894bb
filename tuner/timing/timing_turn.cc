#include "hone/tuner/timing/timing_turn.h"

#include <condition_variable>
#include <deque>
#include <mutex>

namespace hone {
namespace {

struct Queue {
  std::mutex mutex;
  std::condition_variable changed;
  std::deque<const TimingTurn*> waiting;  // The first has the turn.
};

// Never destroyed, because a dispatcher may be a static object too.
Queue& ProcessQueue() {
  static auto* const queue = new Queue();
  return *queue;
}

thread_local int turns_held = 0;

}  // namespace

TimingTurn::TimingTurn(const std::atomic<bool>* cancelled) {
  if (turns_held == 0) {
    Queue& queue = ProcessQueue();
    const auto is_cancelled = [&] { return cancelled != nullptr && *cancelled; };
    std::unique_lock lock(queue.mutex);
    queue.waiting.push_back(this);
    queue.changed.wait(lock, [&] { return queue.waiting.front() == this || is_cancelled(); });
    granted_ = !is_cancelled();
  }
  if (granted_) ++turns_held;
}

TimingTurn::~TimingTurn() {
  if (granted_) --turns_held;
  Queue& queue = ProcessQueue();
  const std::scoped_lock lock(queue.mutex);
  std::erase(queue.waiting, this);
  queue.changed.notify_all();
}

void TimingTurn::WakeWaiters() {
  Queue& queue = ProcessQueue();
  const std::scoped_lock lock(queue.mutex);
  queue.changed.notify_all();
}

}  // namespace hone
