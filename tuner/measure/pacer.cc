#include "hone/tuner/measure/pacer.h"

#include <utility>

namespace hone {

Pacer::~Pacer() {
  lock();
  closing_ = true;
  unlock();
  if (thread_.joinable()) thread_.join();
}

void Pacer::lock() {
  ++wanted_;
  mutex_.lock();
}

void Pacer::unlock() {
  --wanted_;
  mutex_.unlock();
  released_.notify_one();
}

void Pacer::Start(std::function<bool()> burst) {
  if (thread_.joinable()) return;
  thread_ = std::thread([this, burst = std::move(burst)] {
    std::unique_lock lock(mutex_);
    do {
      released_.wait(lock, [&] { return closing_ || wanted_ == 0; });
    } while (!closing_ && burst());
  });
}

}  // namespace hone
