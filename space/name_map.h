#ifndef HONE_SPACE_NAME_MAP_H_
#define HONE_SPACE_NAME_MAP_H_

#include <algorithm>
#include <cstddef>
#include <initializer_list>
#include <iterator>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace hone {

// A few values, sorted by name, with the interface of std::map. They share one allocation, since a
// journal holds millions of these. So adding or erasing a name moves the others.
template <typename T>
class NameMap {
 public:
  using key_type = std::string;
  using mapped_type = T;
  using value_type = std::pair<std::string, T>;
  using iterator = typename std::vector<value_type>::iterator;
  using const_iterator = typename std::vector<value_type>::const_iterator;

  NameMap() = default;
  NameMap(std::initializer_list<value_type> entries) { insert(entries); }

  iterator begin() { return entries_.begin(); }
  iterator end() { return entries_.end(); }
  const_iterator begin() const { return entries_.begin(); }
  const_iterator end() const { return entries_.end(); }
  size_t size() const { return entries_.size(); }
  bool empty() const { return entries_.empty(); }
  void clear() { entries_.clear(); }
  void reserve(size_t count) { entries_.reserve(count); }

  iterator find(std::string_view name) { return begin() + IndexOf(name); }
  const_iterator find(std::string_view name) const { return begin() + IndexOf(name); }
  bool contains(std::string_view name) const { return find(name) != end(); }
  const T& at(std::string_view name) const { return entries_.at(IndexOf(name)).second; }
  T& operator[](std::string_view name) { return emplace(name).first->second; }

  // These leave a name that is there already alone. Names that come in order are added quickest.
  std::pair<iterator, bool> emplace(std::string_view name, T value = {}) {
    const bool last = empty() || entries_.back().first < name;
    const auto place = last ? end() : begin() + Rank(name);
    if (!last && place->first == name) return {place, false};
    return {entries_.emplace(place, name, std::move(value)), true};
  }
  void insert(const value_type& entry) { emplace(entry.first, entry.second); }
  void insert(std::initializer_list<value_type> entries) { insert(entries.begin(), entries.end()); }
  template <std::input_iterator Iterator>
  void insert(Iterator first, Iterator last) {
    for (; first != last; ++first) emplace(first->first, first->second);
  }

  void insert_or_assign(std::string_view name, T value) { (*this)[name] = std::move(value); }
  iterator erase(const_iterator entry) { return entries_.erase(entry); }
  void erase(std::string_view name) {
    if (const auto entry = find(name); entry != end()) erase(entry);
  }

  friend bool operator==(const NameMap&, const NameMap&) = default;
  template <typename H>
  friend H AbslHashValue(H hash, const NameMap& map) {
    // Maps that share a table nearly always have the same names.
    for (const auto& [name, value] : map) hash = H::combine(std::move(hash), value);
    return H::combine(std::move(hash), map.size());
  }

 private:
  std::ptrdiff_t Rank(std::string_view name) const {
    const auto before = [](const value_type& entry, std::string_view key) {
      return entry.first < key;
    };
    return std::lower_bound(begin(), end(), name, before) - begin();
  }
  // The size, if the name is absent.
  std::ptrdiff_t IndexOf(std::string_view name) const {
    const std::ptrdiff_t rank = Rank(name);
    return rank < std::ssize(entries_) && entries_[rank].first == name ? rank
                                                                       : std::ssize(entries_);
  }

  std::vector<value_type> entries_;
};

}  // namespace hone

#endif  // HONE_SPACE_NAME_MAP_H_
