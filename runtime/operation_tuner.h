#ifndef HONE_RUNTIME_OPERATION_TUNER_H_
#define HONE_RUNTIME_OPERATION_TUNER_H_

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <type_traits>
#include <unordered_map>
#include <utility>

#include "absl/hash/hash.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "hone/keys/adapter_key.h"
#include "hone/runtime/lookup/word_table.h"
#include "hone/runtime/operation.h"                    // IWYU pragma: export
#include "hone/runtime/operations/operation_ranker.h"  // IWYU pragma: export
#include "hone/util/status_macros.h"

namespace hone {

// Chooses among the operations of sets, and remembers the choice for each set and key. Thread-safe,
// and a hit takes no lock. Keys should be bucketed, since each is tuned, and its decision kept.
template <typename Key>
class OperationTuner {
 public:
  // `adapter` names what the operations run on.
  static absl::StatusOr<std::unique_ptr<OperationTuner>> Create(AdapterKey adapter,
                                                                OperationOptions options = {}) {
    HONE_ASSIGN_OR_RETURN(std::unique_ptr<OperationRanker> ranker,
                          OperationRanker::Create(std::move(adapter), std::move(options)));
    return std::unique_ptr<OperationTuner>(new OperationTuner(std::move(ranker)));
  }

  // Runs nothing.
  template <typename Out>
  TuneCacheResult<Key, Out> TryCache(AutotuneOperationSet<Key, Out> set) {
    using Result = TuneCacheResult<Key, Out>;
    Entry* found = EntryOf(set, /*will_be_tuned=*/false);
    if (found == nullptr) return typename Result::Miss{std::move(set)};
    Entry& entry = *found;
    if (entry.state.load(std::memory_order_acquire) == State::kUnknown) {
      const std::scoped_lock lock(entry.mutex);
      Recall(set, entry);
    }
    if (entry.state.load(std::memory_order_acquire) == State::kDecided) {
      for (const std::string& name : entry.ranking) {
        if (const std::optional<size_t> index = IndexOf(set, name)) {
          return typename Result::Hit{std::move(set).Take(*index)};
        }
      }
    }
    return typename Result::Miss{std::move(set)};
  }

  // Runs the best operation once, after tuning if the policy says so. If that one fails, the
  // runners-up follow.
  template <typename Out>
  typename AutotuneOperation<Out>::Result Execute(const AutotuneOperationSet<Key, Out>& set) {
    Entry* entry = EntryOf(set, ranker_->tunes());
    if (entry == nullptr) {
      HONE_ASSIGN_OR_RETURN(const Ranking guess, ranker_->Decide(Erase(set)));
      return RunFirstThatWorks(set, guess);
    }
    if (entry->state.load(std::memory_order_acquire) == State::kUnknown) {
      HONE_RETURN_IF_ERROR(Decide(set, *entry));
    }
    return RunFirstThatWorks(set, entry->ranking);
  }

  Counters counters() const { return ranker_->counters(); }

 private:
  enum class State : uint8_t { kUnknown, kGuessed, kDecided };

  struct Entry {
    explicit Entry(Key key) : key(std::move(key)) {}

    const Key key;
    std::mutex mutex;
    std::atomic<State> state = State::kUnknown;
    Ranking ranking;  // Never changes once the state is known.
  };

  using Identity = std::pair<Key, size_t>;  // With the hash of a set's operations.

  static constexpr size_t kKeysAtHand = 16384;

  explicit OperationTuner(std::unique_ptr<OperationRanker> ranker) : ranker_(std::move(ranker)) {}

  static const absl::Status& StatusOf(const absl::Status& status) { return status; }
  template <typename Out>
  static const absl::Status& StatusOf(const absl::StatusOr<Out>& result) {
    return result.status();
  }

  template <typename Set>
  static std::optional<size_t> IndexOf(const Set& set, const std::string& name) {
    for (size_t index = 0; index < set.operations().size(); ++index) {
      if (set.operations()[index].name == name && set.priorities()[index] >= 0) return index;
    }
    return std::nullopt;
  }

  template <typename Set>
  static typename Set::Operation::Result RunFirstThatWorks(const Set& set, const Ranking& ranking) {
    absl::Status failure;
    for (const std::string& name : ranking) {
      const std::optional<size_t> index = IndexOf(set, name);
      if (!index) continue;
      auto result = set.operations()[*index].Execute();
      if (result.ok()) return result;
      failure.Update(StatusOf(result));
    }
    if (!failure.ok()) return failure;
    return absl::FailedPreconditionError(
        absl::StrCat(set.name(), ": priorities must depend on nothing but the key"));
  }

  // Readers take no lock, so an entry is never freed. Once there are many, only a key that has or
  // will get a decision is given one.
  template <typename Set>
  Entry* EntryOf(const Set& set, bool will_be_tuned) {
    const std::array hashes = {static_cast<int64_t>(absl::HashOf(set.key())),
                               static_cast<int64_t>(set.operations_hash())};
    uint64_t found = 0;
    if (at_hand_.Find(hashes, {&found, 1}) && PointerIn<Entry>(found)->key == set.key()) {
      return PointerIn<Entry>(found);
    }
    const Identity identity(set.key(), set.operations_hash());
    const std::scoped_lock lock(mutex_);
    if (entries_.size() >= kKeysAtHand && !will_be_tuned && !entries_.contains(identity) &&
        !ranker_->Recall(Erase(set))) {
      return nullptr;
    }
    Entry* entry = &entries_.try_emplace(identity, set.key()).first->second;
    found = WordOf(entry);
    at_hand_.Put(hashes, {&found, 1});
    return entry;
  }

  template <typename Set>
  static ErasedOperationSet Erase(const Set& set) {
    ErasedOperationSet erased = {.name = set.name()};
    if constexpr (requires { set.key().ToString(); }) {
      erased.key = set.key().ToString();
    } else {
      erased.key = absl::StrCat(set.key());
    }
    const auto reference = std::make_shared<std::optional<typename Set::Rehearsed>>();
    for (const auto& operation : set.operations()) {
      const auto rehearse = [&set, &operation, reference](bool verify) -> absl::Status {
        if (!operation.rehearse && std::is_same_v<typename Set::Rehearsed, absl::Status>) {
          return absl::InvalidArgumentError(
              "it has no result, so it needs `rehearse`, which may be `run` if that can be "
              "repeated");
        }
        auto result = operation.rehearse ? operation.rehearse() : operation.run();
        if (!result.ok() || !verify) return StatusOf(result);
        if (!*reference) {
          reference->emplace(std::move(result));
        } else if (!set.Agree(**reference, result)) {
          return absl::FailedPreconditionError(
              "its result differs from the first operation's; AgreeIf can allow for rounding");
        }
        return absl::OkStatus();
      };
      erased.operations.push_back({operation.name, operation.version,
                                   set.priorities()[erased.operations.size()], rehearse});
    }
    return erased;
  }

  // The caller holds the entry's mutex. Returns whether its state is known now.
  template <typename Set>
  bool Recall(const Set& set, Entry& entry) {
    if (entry.state != State::kUnknown) return true;
    std::optional<Ranking> ranking = ranker_->Recall(Erase(set));
    if (!ranking) return false;
    entry.ranking = *std::move(ranking);
    entry.state = State::kDecided;
    return true;
  }

  template <typename Set>
  absl::Status Decide(const Set& set, Entry& entry) {
    const std::scoped_lock lock(entry.mutex);
    if (Recall(set, entry)) return absl::OkStatus();
    HONE_ASSIGN_OR_RETURN(entry.ranking, ranker_->Decide(Erase(set)));
    entry.state = ranker_->tunes() ? State::kDecided : State::kGuessed;
    return absl::OkStatus();
  }

  const std::unique_ptr<OperationRanker> ranker_;
  WordTable at_hand_{2, 1, kKeysAtHand};
  std::mutex mutex_;
  std::unordered_map<Identity, Entry, absl::Hash<Identity>> entries_;
};

}  // namespace hone

#endif  // HONE_RUNTIME_OPERATION_TUNER_H_
