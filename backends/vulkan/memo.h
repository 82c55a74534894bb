#ifndef HONE_BACKENDS_VULKAN_MEMO_H_
#define HONE_BACKENDS_VULKAN_MEMO_H_

#include <cstddef>
#include <memory>
#include <mutex>
#include <string>

#include "absl/container/flat_hash_map.h"

namespace hone::vulkan {

// Computes each key's value once. Threads wait only for a key that they share.
template <typename Value>
class Memo {
 public:
  std::shared_ptr<const Value> Get(const std::string& key, auto compute) {
    const std::shared_ptr<Entry> entry = Find(key);
    const std::scoped_lock lock(entry->mutex);
    if (entry->value == nullptr) entry->value = std::make_shared<const Value>(compute());
    return entry->value;
  }

 private:
  struct Entry {
    std::mutex mutex;
    std::shared_ptr<const Value> value;
  };

  std::shared_ptr<Entry> Find(const std::string& key) {
    // A sweep over macros has a key for each configuration, and never comes back to it.
    constexpr size_t kMostEntries = 1024;
    const std::scoped_lock lock(mutex_);
    if (entries_.size() >= kMostEntries && !entries_.contains(key)) entries_.clear();
    std::shared_ptr<Entry>& entry = entries_[key];
    if (entry == nullptr) entry = std::make_shared<Entry>();
    return entry;
  }

  std::mutex mutex_;
  absl::flat_hash_map<std::string, std::shared_ptr<Entry>> entries_;
};

}  // namespace hone::vulkan

#endif  // HONE_BACKENDS_VULKAN_MEMO_H_
