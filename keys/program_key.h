#ifndef HONE_KEYS_PROGRAM_KEY_H_
#define HONE_KEYS_PROGRAM_KEY_H_

#include <compare>
#include <ostream>
#include <string>
#include <string_view>
#include <utility>

#include "absl/status/statusor.h"

namespace hone {

// The fingerprint of a program, typed so that no other string is taken for one. ProgramKey() in
// problem/problem_keys.h makes a problem's.
class TunerProgramKey {
 public:
  explicit TunerProgramKey(std::string fingerprint) : fingerprint_(std::move(fingerprint)) {}

  const std::string& fingerprint() const { return fingerprint_; }
  std::string TakeFingerprint() && { return std::move(fingerprint_); }

  // The text of a key is its fingerprint, which can be any text.
  std::string ToString() const { return fingerprint_; }
  static absl::StatusOr<TunerProgramKey> Parse(std::string_view text) {
    return TunerProgramKey(std::string(text));
  }

  friend auto operator<=>(const TunerProgramKey&, const TunerProgramKey&) = default;
  friend std::ostream& operator<<(std::ostream& out, const TunerProgramKey& key) {
    return out << key.fingerprint_;
  }
  template <typename H>
  friend H AbslHashValue(H hash, const TunerProgramKey& key) {
    return H::combine(std::move(hash), key.fingerprint_);
  }

 private:
  std::string fingerprint_;
};

}  // namespace hone

#endif  // HONE_KEYS_PROGRAM_KEY_H_
