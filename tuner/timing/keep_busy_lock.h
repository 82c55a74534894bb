#ifndef HONE_TUNER_TIMING_KEEP_BUSY_LOCK_H_
#define HONE_TUNER_TIMING_KEEP_BUSY_LOCK_H_

#include <atomic>
#include <condition_variable>
#include <functional>
#include <mutex>
#include <thread>

namespace hone {

// A lock on a device's queue that can keep the device busy while nobody holds it. A GPU that mostly
// waits for compilers lowers its clock every few seconds, and takes a third of one to raise it.
class KeepBusyLock {
 public:
  ~KeepBusyLock();

  void lock();
  void unlock();

  // From now on, runs `burst` over and over between holders, until it returns false. Call it with
  // the lock held. Only the first call counts.
  void Start(std::function<bool()> burst);

 private:
  std::mutex mutex_;
  std::condition_variable released_;
  std::atomic<int> wanted_ = 0;
  bool closing_ = false;
  std::thread thread_;
};

}  // namespace hone

#endif  // HONE_TUNER_TIMING_KEEP_BUSY_LOCK_H_
