#ifndef HONE_TUNER_TIMING_TIMING_TURN_H_
#define HONE_TUNER_TIMING_TIMING_TURN_H_

#include <atomic>

namespace hone {

// Permission to time things. The searches of one process would disturb each other's timings, so
// they take turns, in the order in which they ask. A thread that has the turn may take it again.
class TimingTurn {
 public:
  // Waits for the turn. It gives up once `cancelled` is true and WakeWaiters has been called.
  explicit TimingTurn(const std::atomic<bool>* cancelled = nullptr);
  TimingTurn(const TimingTurn&) = delete;
  TimingTurn& operator=(const TimingTurn&) = delete;
  ~TimingTurn();

  // False if the wait was cancelled.
  bool granted() const { return granted_; }

  static void WakeWaiters();

 private:
  bool granted_ = true;
};

}  // namespace hone

#endif  // HONE_TUNER_TIMING_TIMING_TURN_H_
