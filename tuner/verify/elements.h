#ifndef HONE_TUNER_VERIFY_ELEMENTS_H_
#define HONE_TUNER_VERIFY_ELEMENTS_H_

#include <cstddef>
#include <cstring>
#include <span>

namespace hone {

using Bytes = std::span<const std::byte>;

template <typename T>
T ElementAt(Bytes bytes, size_t index) {
  T element;
  std::memcpy(&element, bytes.data() + index * sizeof(T), sizeof(T));
  return element;
}

template <typename T>
double NumberAt(Bytes bytes, size_t index) {
  return static_cast<double>(ElementAt<T>(bytes, index));
}

template <typename T>
void SetElement(std::span<std::byte> bytes, size_t index, T element) {
  std::memcpy(bytes.data() + index * sizeof(T), &element, sizeof(T));
}

inline bool SameBytes(Bytes a, Bytes b) {
  return a.empty() || std::memcmp(a.data(), b.data(), a.size()) == 0;
}

}  // namespace hone

#endif  // HONE_TUNER_VERIFY_ELEMENTS_H_
