#ifndef HONE_RUNTIME_OPERATION_H_
#define HONE_RUNTIME_OPERATION_H_

#include <concepts>
#include <functional>
#include <string>
#include <type_traits>
#include <utility>
#include <variant>
#include <vector>

#include "absl/hash/hash.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"

namespace hone {

// One way to do something.
template <typename Out>
struct AutotuneOperation {
  using Result = std::conditional_t<std::is_void_v<Out>, absl::Status, absl::StatusOr<Out>>;

  Result Execute() const { return run(); }

  std::string name;
  // Returns when the work has ended. After an error it has changed nothing, and the next is tried.
  std::function<Result()> run;
  // The same work on data of its own, for tuning to repeat. Without it tuning repeats `run`, which
  // must then do nothing but compute its result. An operation that has no result needs it.
  std::function<Result()> rehearse;
  // Change it with the code, and stored results are no longer used.
  std::string version;
};

// Alternative ways to do one thing, for one key. The key has ToString(), ==, and an Abseil hash, or
// is a number or a string.
template <typename Key, typename Out>
class AutotuneOperationSet {
 public:
  using Operation = AutotuneOperation<Out>;
  // The operations of the highest priority compete, and lower ones only if none of those works. One
  // below zero never runs for this key.
  using Priority = std::function<int(const Key&)>;
  using Rehearsed = typename Operation::Result;
  using Agreement = std::function<bool(const Rehearsed& reference, const Rehearsed& result)>;

  AutotuneOperationSet(std::string name, Key key)
      : name_(std::move(name)), key_(std::move(key)), operations_hash_(absl::HashOf(name_)) {}

  // The first of the highest priority is the default, and the first that works is the reference.
  AutotuneOperationSet& Add(Operation operation, const Priority& priority = nullptr) {
    priorities_.push_back(priority ? priority(key_) : 0);
    operations_hash_ += absl::HashOf(operation.name, operation.version);
    operations_.push_back(std::move(operation));
    return *this;
  }
  AutotuneOperationSet& Add(std::string name, std::function<typename Operation::Result()> run,
                            const Priority& priority = nullptr) {
    return Add({std::move(name), std::move(run)}, priority);
  }

  // Says when a result is as good as the reference's. By default it must be equal, where Out has
  // ==. Rounding calls for a tolerance.
  template <typename Function>
  AutotuneOperationSet& AgreeIf(Function agree) {
    agreement_ = [agree = std::move(agree)](const Rehearsed& reference, const Rehearsed& result) {
      return agree(*reference, *result);
    };
    return *this;
  }

  bool Agree(const Rehearsed& reference, const Rehearsed& result) const {
    if (agreement_) return agreement_(reference, result);
    if constexpr (std::equality_comparable<Out>) return *reference == *result;
    return true;
  }

  const std::string& name() const { return name_; }
  const Key& key() const { return key_; }
  const std::vector<Operation>& operations() const { return operations_; }
  const std::vector<int>& priorities() const { return priorities_; }
  // Tells sets apart within one process, whatever their order.
  size_t operations_hash() const { return operations_hash_; }

  Operation Take(size_t index) && { return std::move(operations_[index]); }

 private:
  std::string name_;
  Key key_;
  size_t operations_hash_;
  std::vector<Operation> operations_;
  std::vector<int> priorities_;
  Agreement agreement_;
};

// What trying the cache with a set gives.
template <typename Key, typename Out>
class TuneCacheResult {
 public:
  struct Hit {
    AutotuneOperation<Out> operation;
  };
  struct Miss {
    AutotuneOperationSet<Key, Out> set;
  };

  TuneCacheResult(Hit hit) : outcome_(std::move(hit)) {}
  TuneCacheResult(Miss miss) : outcome_(std::move(miss)) {}

  // One of the two is null.
  Hit* hit() { return std::get_if<Hit>(&outcome_); }
  Miss* miss() { return std::get_if<Miss>(&outcome_); }

 private:
  std::variant<Hit, Miss> outcome_;
};

}  // namespace hone

#endif  // HONE_RUNTIME_OPERATION_H_
