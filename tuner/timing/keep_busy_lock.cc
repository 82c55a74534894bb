#include "hone/tuner/timing/keep_busy_lock.h"

#include <utility>

namespace hone {

KeepBusyLock::~KeepBusyLock() {
  lock();
  closing_ = true;
  unlock();
  if (thread_.joinable()) thread_.join();
}

void KeepBusyLock::lock() {
  ++wanted_;
  mutex_.lock();
}

void KeepBusyLock::unlock() {
  --wanted_;
  mutex_.unlock();
  released_.notify_one();
}

void KeepBusyLock::Start(std::function<bool()> burst) {
  if (thread_.joinable()) return;
  thread_ = std::thread([this, burst = std::move(burst)] {
    std::unique_lock lock(mutex_);
    do {
      released_.wait(lock, [&] { return closing_ || wanted_ == 0; });
    } while (!closing_ && burst());
  });
}

}  // namespace hone
